// The Lab on real text, through its screen.
#include "app/formats/scene_file.hpp"
#include "app/formats/scene_link.hpp"
#include "app/views/lab/heads_pages.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("lab_text");

namespace {

struct CorpusUser : ScreenUser {
  CorpusUser() {
    open_model(fixture("gpt2-tiny").string());
    work(Action(actions::set_text, "the dog is a", TextOrigin::user));
  }
  void drop(const std::string& name, const std::string& contents) {
    write_atomically(folder / name, contents);
    use_file(FileRequest::Kind::open, (folder / name).string());
  }
  void drop_book() {
    open_page("sweep");
    std::string book;
    for (int times = 0; times < 6; ++times) book += "The <b>secret</b> dog, & the *other* one.\r\n";
    drop("book.txt", book);
  }
};

}  // namespace

TEST_CASE_FIXTURE(CorpusUser, "a subject is selected with the pointer, and then the usual questions run") {
  drop("set.csv", "prompt,answer\nthe dog is a,of\nof a dog and the,to\n");
  open_page("sweep");
  CHECK(menu("lab/Ask").items.size() == 2);
  open_page("prompts");
  const Drawing drawing = draw(screen);
  const auto dog = run().model->vocabulary.encode("the dog", true).size() - 1;
  work(control(drawing, "mark/token1").on_drag({control(drawing, fmt::format("mark/token{}", dog)).rect.centre()}));
  CHECK(results().prompts->table.cell(0, "subject") == "the dog");
  CHECK(results()[kMarked]->first == 1);
  press("mark/next");
  press("mark/token2");
  REQUIRE_FALSE(results().prompts->table.cell(1, "subject").empty());

  open_page("sweep");
  choose(menu("lab/Ask"), "Where is the fact?");
  CHECK(text("lab/map/title") == "Share recovered");
  choose(menu("lab/Ask"), "Which layers read it?");
  CHECK_HAS(text("lab/largest"), "Layers 0–1");
  choose(menu("lab/Ask"), "Which heads fetch it?");
  const lab::ResultPtr fetched = state().scene.lab.shown_run("sweep");
  REQUIRE(fetched->rows.size() == run().config().grid().all().size());
  press("lab/largest/1.2.scores");
  press("detail/page");
  CHECK_HAS(text("head/results"), number(fetched->rows[run().config().grid().place_of({1, 2})].effect.mean, 3));
  open_page("sweep");
  choose(menu("lab/Ask"), "Which heads matter?");
  CHECK(state().scene.lab.shown_run("sweep")->spec.knockout.empty());
}

TEST_CASE_FIXTURE(CorpusUser, "a click cuts a link where its effect is in sight, and the inspector does so elsewhere") {
  work([](AppState& edited) { actions::select(edited, {1, 2}); });
  const auto click_last_row = [&] {
    const Drawing drawing = draw(screen);
    const Control cells = control(drawing, "pattern2");
    work(cells.on_click({{cells.rect.x + 1, cells.rect.bottom() - 1}}));
  };
  const auto share_of_first = [&] { return run().shown_layer().patterns[2](run().length() - 1, 0); };
  open_page("sweep");
  press("reply/open");
  REQUIRE(share_of_first() > 0);
  click_last_row();
  CHECK(share_of_first() == 0);
  CHECK(results()[kReply]->now.interventions.edits == std::vector{Edit::cut({1, 2}, run().length() - 1, 0)});
  click_last_row();
  CHECK(share_of_first() > 0);

  press("reply/close");
  seek(lesson().end_of("softmax"));
  click_last_row();
  CHECK(share_of_first() > 0);
  press("inspector/cut");
  CHECK(share_of_first() == 0);
}

TEST_CASE_FIXTURE(CorpusUser, "plain text is scanned, its passages stay text, and no file names where it lies") {
  drop_book();
  REQUIRE(state().scene.lab.page == "corpus");
  CHECK_HAS(text("lab/run-title"), "book.txt");
  work([](AppState& edited) { actions::set_gain(edited, {0, 1}, 0); });
  CHECK_FALSE(text("corpus/passage0/token").empty());

  const std::string html = heads_html(state().words(), *run().model, head_findings(state().scene, results()), compute);
  CHECK_HAS(html, "id=\"head-1.2\"");
  CHECK_HAS(html, "&lt;");
  CHECK(html.find("<b>secret") == std::string::npos);
  CHECK(html.find("http") == std::string::npos);

  const float loss = lab::mean_loss(results()[kScan]->losses);
  use_file(FileRequest::Kind::save_scene, (folder / "scene.json").string());
  CHECK(read_bytes(folder / "scene.json").find((folder / "book").string()) == std::string::npos);
  fs::remove(folder / "book.txt");
  ScreenUser other;
  other.use_file(FileRequest::Kind::open, (folder / "scene.json").string());
  CHECK(lab::mean_loss(other.results()[kScan]->losses) == loss);

  open_page("heads");
  CHECK_FALSE(capture(state(), results()).lab.scan);  // the push on the prompts needs none of it
  drop("prompts.txt", "prompt\tanswer\nthe dog\tof\n");
  CHECK(results().prompts->name == "prompts.txt");
}

TEST_CASE_FIXTURE(CorpusUser, "the table sorts and filters by any score, and a row leads to its head") {
  drop_book();
  open_page("heads");
  press("lab/table");
  choose(menu("table/entropy"), "Lowest first");
  const HeadScores scores = HeadScores::of(head_findings(state().scene, results()));
  const std::vector<HeadId> order = sorted_heads(scores, HeadMeasure::entropy, true);
  CHECK(scores.at(order[0], HeadMeasure::entropy) < scores.at(order[1], HeadMeasure::entropy));
  CHECK(text("table/head/").starts_with(order[0].name()));
  work(menu("table/entropy").on_submit(fmt::format("> {}", scores.at(order[2], HeadMeasure::entropy))));
  CHECK_FALSE(has_control("table/head/" + order[1].name()));
  press("table/head/" + order[2].name());
  CHECK(run().head_id(run().head) == order[2]);
  CHECK_FALSE(text("head/example0").empty());
  CHECK_REFUSED(parse_filter("large"), "such as > 0.3");
}

TEST_CASE_FIXTURE(CorpusUser, "two models of different shapes stand side by side, and one needs no output head") {
  drop_book();
  open_page("models");
  choose(menu("lab/Show"), "Spread");
  press("lab/pin");
  open_model(fixture("families/bert-bare").string());
  CHECK(text("lab/map/title") == "gpt2-tiny");
  CHECK(text("lab/other-map/title") == "bert-bare");
  CHECK_HAS(text("lab/other-map/conditions"), "book.txt");
  CHECK_FALSE(text("lab/other-map/digits").empty());

  use_file(FileRequest::Kind::save_scene, (folder / "scene.json").string());
  ScreenUser other;
  other.use_file(FileRequest::Kind::open, (folder / "scene.json").string());
  CHECK(other.text("lab/map/digits") == text("lab/map/digits"));

  open_page("sweep");
  press("tab-explore");
  press("lab");
  CHECK(state().scene.lab.page == "heads");
  CHECK_FALSE(text("lab/map/digits").empty());
}

TEST_CASE_FIXTURE(CorpusUser, "a revision is typed after a model's id") {
  const fs::path repository = host.storage().hub.cache / "models--acme--tiny";
  make_folders(repository / "refs");
  make_folders(repository / "snapshots");
  for (const auto& [name, checkpoint] : {std::pair{"main", "gpt2-tiny"}, {"step1000", "families/gpt-neox"}}) {
    const std::string commit(40, name[0] == 'm' ? 'a' : 'b');
    fs::copy(fixture(checkpoint), repository / "snapshots" / commit);
    write_atomically(repository / "refs" / name, commit);
  }
  work(menu("model").on_submit("acme/tiny"));
  drop_book();
  open_page("models");
  press("lab/pin");
  work(menu("model").on_submit("acme/tiny@step1000"));
  CHECK(run().config().positions() == Positions::rotary);
  CHECK(text("lab/other-map/title") == "tiny@step1000");
  CHECK(capture(state(), results()).inputs.model.revision == std::string(40, 'b'));
  work(menu("model").on_submit("acme/tiny@step7"));
  CHECK_HAS(text("banner"), "step7");
  CHECK(text("model/") == "step1000");
  work(menu("model").on_submit("acme/tiny"));
  CHECK(run().config().positions() == Positions::learned);
}

TEST_SUITE_END();

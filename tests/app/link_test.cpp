// Links, and the rest of what differs in a browser but needs none to be tested.
#include "app/commands/commands.hpp"
#include "app/formats/scene_link.hpp"
#include "app/state/guide.hpp"
#include "app/views/shell/panels.hpp"
#include "core/base/http.hpp"
#include "core/math/random.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("link");

namespace {

constexpr const char* kSite = "https://example.org/course/";

AppState in_browser() {
  AppState state = first_state();
  state.work.bundle = state.work.shipped = std::make_shared<const ModelBundle>(read_shipped_models());
  return state;
}

Scene scene_of(const std::string& link) {
  return read_link(link.substr(link.find('#') + 1), *first_state().lesson).deck.slides.at(0).scene;
}

std::string refusal_of(const std::string& fragment) {
  try {
    read_link(fragment, *first_state().lesson);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

Action follow(const std::string& fragment) {
  return [fragment](AppState& state) { adopt_from_link(state, read_link(fragment, *state.lesson)); };
}

}  // namespace

TEST_CASE("a link that version 0.2 made opens its scene") {
  const Scene scene = scene_of(trimmed(read_bytes(fixture("../released/0.2/saved/link.txt"))));
  CHECK(scene.inputs.model.edits == WeightEdits{{{"blocks.0.attention.output.weight", 0, 7}, 2.0F}});
  CHECK(scene.inputs.input.text == "yesterday the keys near the dog");
  CHECK(scene.inputs.interventions.gains() == Gains{{{0, 1}, -0.5F}});
  CHECK(scene.moment.beat == "project");
}

TEST_CASE("percent-encoding gives any bytes back, and agrees with RFC 3986") {
  CHECK(percent_encoded("a b&c=d/é~_.-") == "a%20b%26c%3Dd%2F%C3%A9~_.-");
  CHECK(percent_decoded("100%+%2x%2b%2") == "100% %2x+%2");
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes(random.below(20), ' ');
    for (char& byte : bytes) byte = static_cast<char>(random.below(256));
    CHECK(percent_decoded(percent_encoded(bytes)) == bytes);
  }
}

TEST_CASE("a link of version 1 keeps its meaning, typed or copied") {
  const Scene scene = scene_of(R"(#text=the+cat%20%26%20%231&step=5&beat=3&head=0.2&gains={"0.2":0.25}&v=1)");
  CHECK(scene.inputs.input.text == "the cat & #1");
  CHECK(scene.moment.step == 5);
  CHECK(scene.inputs.head == 2);
  CHECK(scene.inputs.interventions.gains() == Gains{{{0, 2}, 0.25F}});
  CHECK(link_to(scene, {}, kSite) ==
        "https://example.org/course/#text=the%20cat%20%26%20%231&step=5&beat=project&head=0.2&"
        "gains=%7B%220.2%22%3A0.25%7D&v=1");
}

TEST_CASE("every scene of the shipped decks comes back from its link") {
  const AppState state = first_state();
  for (const char* deck : kShippedDecks) {
    for (const Slide& slide : read_scene_file(deck, *state.lesson).deck.slides) {
      if (slide.plain) continue;
      CAPTURE(slide.title);
      Scene expected = slide.scene;
      if (expected.inputs.model.training == Training::requested) expected.inputs.model.training = Training::automatic;
      CHECK((scene_of(link_to(slide.scene, {}, kSite)) == expected));
    }
  }
}

TEST_CASE("a link that is cut anywhere is refused, and a damaged one never gets past an Error") {
  const std::string whole =
      "text=after%20the%20rain&step=5&gains=%7B%220.2%22%3A0.5%7D&view=%7B%22code%22%3Atrue%7D&v=1";
  REQUIRE(refusal_of(whole).empty());
  for (std::size_t length = 0; length < whole.size(); ++length)
    CHECK(refusal_of(whole.substr(0, length)).starts_with("The link is not whole"));
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    std::string damaged = whole;
    damaged[random.below(static_cast<int>(whole.size()))] = static_cast<char>(random.below(256));
    CHECK_NOTHROW(refusal_of(damaged));
  }
}

TEST_CASE("a link has limits, and names no file") {
  const auto says = [](const std::string& fragment, const char* words) {
    CHECK_MESSAGE(refusal_of(fragment).find(words) != std::string::npos, refusal_of(fragment));
  };
  says("text=" + std::string(kLongestFragment, 'a') + "&step=1&v=1", "longer than the limit");
  says("text=a&step=1&view=" + std::string(5000, '[') + "&v=1", "view");
  says("text=%FF&step=1&v=1", "not UTF-8");
  says("text=a&step=1&colour=1&v=1", "colour");
  says("text=a&step=1&hide_prediction=3&v=1", "hide_prediction");
  says("text=a&step=1&v=2", "newer");
  for (const char* source : {"/etc", "../models", "~/model", "a/../../b", "https://example.org/m"})
    says(fmt::format(R"(text=a&step=1&model={{"source":"{}"}}&v=1)", source), "not a model's id");

  Scene scene = scene_of("#text=a&step=1&v=1");
  scene.inputs.input.text = std::string(kLongestFragment, 'a');
  CHECK_THROWS_WITH(link_to(scene, {}, kSite), doctest::Contains("save it as a file"));
  scene.inputs.model.source = fixture("gpt2-tiny").string();
  CHECK_THROWS_WITH(link_to(scene, {}, kSite), doctest::Contains("cannot lead to a folder"));
  scene.inputs.model.source = "a-folder-named-like-an-id";
  make_folders(scene.inputs.model.source);
  CHECK_REFUSED(link_to(scene, {}, kSite), "cannot lead to a folder");
  fs::remove(scene.inputs.model.source);
}

TEST_CASE("a site's address is taken as people copy it") {
  for (const char* typed : {" https://example.org/course ", "https://example.org/course/?deck=a.json#text=b"})
    CHECK(site_address(typed) == kSite);
  CHECK(site_address("http://127.0.0.1:8000/index.html") == "http://127.0.0.1:8000/index.html");
  for (const char* typed : {"", "example.org", "https://", "javascript:alert(1)"})
    CHECK_THROWS_AS(site_address(typed), Error);
}

TEST_CASE_FIXTURE(FileHarness, "the desktop asks for the site once, and then copies the link") {
  const Action copy = command_named("copy_link").action;
  work(copy);
  CHECK(state().window.files.shows_site);
  CHECK_FALSE(state().window.to_copy);
  work([](AppState& edited) {
    edited.settings.site = kSite;
    actions::set_gain(edited, {0, 1}, 0.5F);
  });
  work(copy);
  CHECK_FALSE(state().window.files.has_dialog());
  const Scene scene = scene_of(state().window.to_copy.value_or(""));
  CHECK(scene.inputs.input.text == state().scene.inputs.input.text);
  CHECK(scene.inputs.interventions.gain({0, 1}) == 0.5F);
}

TEST_CASE("a link to a stop makes that the learner's place on the path") {
  Harness app(in_browser(), {}, kBrowserAbilities);
  app.perform(follow("stop=mixing&text=yesterday+the+keys&v=1"));
  CHECK(app.lesson().stops().at(app.state().guide.stop).id == "mixing");
  CHECK(app.state().guide.seen.contains(app.state().guide.stop));
  CHECK(app.run().input.text == "yesterday the keys");
}

TEST_CASE("a link starts no long work unasked") {
  Harness app(in_browser(), {}, kBrowserAbilities);
  for (const char* costly :
       {R"(text=a&step=5&model={"sandbox":{"heads":2,"d_model":32,"d_k":16}}&compare={"contest":"heads"}&v=1)",
        R"(text=a&step=5&model={"sandbox":{"heads":32,"d_model":4096,"d_k":128}}&v=1)"}) {
    const Scene before = app.state().scene;
    app.perform(follow(costly));
    CHECK(app.state().window.files.confirmation);
    CHECK((app.state().scene == before));
  }

  app.perform(follow(R"(text=a&step=5&model={"sandbox":{"heads":8,"d_model":256,"d_k":32,"steps":20000}}&v=1)"));
  CHECK_FALSE(app.state().window.files.confirmation);
  CHECK(app.run().model->sandbox.value_or(sandbox::History()).untrained());
  CHECK(app.run().config().d_model == 256);

  CHECK_FALSE(scene_of(R"(#text=a&step=5&lab={"page":"act","acts_on":"0.1"}&v=1)").lab.acts);

  SceneFile deck = read_scene_file("attention-10", app.lesson());
  app.perform([&](AppState& state) { adopt_from_link(state, deck); });
  CHECK(app.state().deck.current);
  deck.deck.slides.push_back({.scene = scene_of(R"(#text=a&step=5&model={"sandbox":{"seed":3}}&v=1)")});
  app.perform([&](AppState& state) { adopt_from_link(state, deck); });
  CHECK(app.state().window.files.confirmation);
}

TEST_CASE("in a browser, a scene that names a model waits for the user, with the size where that is known") {
  Harness app(in_browser(), {}, kBrowserAbilities);
  Offscreen screen(1366, 768, 1);
  app.perform(follow(R"(text=a&step=5&model={"source":"openai-community/gpt2"}&v=1)"));
  CHECK(app.results().loading.download == 548'000'000);
  control(app.draw(screen), "banner/download");

  app.perform(follow(R"(text=a&step=5&model={"source":"acme/other"}&v=1)"));
  CHECK(app.results().loading.download == 0);
  app.perform(click(app.draw(screen), "banner/look-up"));
  CHECK(app.state().window.notice.value_or(Notice()).is_error);  // the harness has no hub
}

TEST_CASE("in a browser, the export offers only what a browser can write") {
  Harness app(in_browser(), {}, kBrowserAbilities);
  Offscreen screen(1366, 768, 1);
  app.perform(command_named("export_file").action);
  const Drawing drawing = app.draw(screen);
  CHECK(contains(drawing.passages, "export/desktop", &Passage::id));
  CHECK(contains(drawing.controls, "export/svg", &Control::id));
  CHECK_FALSE(contains(drawing.controls, "export/pdf", &Control::id));
}

TEST_SUITE_END();

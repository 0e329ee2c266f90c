// Nothing that a user typed or built goes without a question or an undo.
#include "app/formats/scene_file.hpp"
#include "app/state/guide.hpp"
#include "app/state/presenting.hpp"
#include "app/state/weight_edits.hpp"
#include "app/views/shell/screen.hpp"
#include "core/base/json.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("own_work");

namespace {

struct Author : ScreenUser {
  using ScreenUser::ScreenUser;

  void type(const std::string& typed) { work(draw(screen).text_box.value_or(TextBox()).on_change(typed)); }
  void type_in(const std::string& id, const std::string& typed) {
    press(id);
    type(typed);
    work([](AppState& edited) { edited.window.editing.clear(); });
  }
  void start_set(const std::string& prompt) {
    open_page("prompts");
    press("prompts/clear");
    press("prompts/add");
    type(prompt);
    work([](AppState& edited) { edited.window.editing.clear(); });
  }
  void tab(int direction = 1) { work(next_field(state(), results(), draw(screen), direction)); }
  const Table& table() const { return results().prompts->table; }

  void go_to_stop(const char* id) {
    work([&](AppState& edited) { guide::go_to(edited, lesson().find_stop(id).value_or(StopId()).index); });
    session.advance(10);
  }
  WeightEdits edit_a_weight() {
    open_model(worked::kSource);
    work(menu("w_o0/cell1.6").on_submit("7"));
    REQUIRE(weights().size() == 1);
    return weights();
  }
  const WeightEdits& weights() const { return state().scene.inputs.model.edits; }
};

long files_in(const fs::path& folder) { return std::ranges::distance(fs::directory_iterator(folder)); }

}  // namespace

TEST_CASE("each typed set has its own draft, which a restart and edits to other sets leave whole") {
  const TemporaryFolder home;
  const std::string odd = "  =a \"b\",\n\tc\r";
  Author first(home.path());
  first.start_set("the first set");
  first.type_in("prompts/0/answer", odd);
  first.choose(first.menu("lab/Join"), "As written");
  CHECK(files_in(home / "drafts") == 1);

  Author second(home.path(), first.next_start());
  second.work();
  CHECK(second.table() == first.table());
  second.start_set("the second set");
  second.choose(second.menu("lab/Prompts"), "Sandbox: tense");
  second.type_in("prompts/0/prompt", "a shipped set, edited");

  Author third(home.path());
  third.open_page("prompts");
  third.choose(third.menu("lab/Prompts"), "the first set");
  CHECK(third.table().cell(0, "answer") == odd);
  CHECK(third.results().prompts->join == lab::Join::exact);
  third.type_in("prompts/0/answer", "goes on");
  third.choose(third.menu("menu"), "the second set");
  CHECK(third.table().cell(0, "prompt") == "the second set");
  CHECK(files_in(home / "drafts") == 3);
}

TEST_CASE_FIXTURE(Author, "a set's draft follows undo, and not an older run of it") {
  start_set("today , the keys");
  type_in("prompts/0/answer", "are");
  const lab::ResultPtr older = sweep();
  open_page("prompts");
  type_in("prompts/0/wrong", "is");
  press("prompts/0/remove");
  work(Action::History::undo);
  const Table latest = table();
  CHECK(next_start().scene.inputs.prompts->table == latest);

  work([&](AppState& edited) { lab_actions::show(edited, older); });
  open_page("prompts");
  CHECK(table() != latest);
  choose(menu("lab/Prompts"), "today , the keys");
  CHECK(table() == latest);
}

TEST_CASE("two windows that go on with one set keep both versions") {
  const TemporaryFolder home;
  Author first(home.path());
  first.start_set("shared");
  Author second(home.path(), first.next_start());
  second.open_page("prompts");
  first.type_in("prompts/0/answer", "one");
  second.type_in("prompts/0/answer", "two");
  CHECK(first.next_start().scene.inputs.prompts->table.cell(0, "answer") == "one");
  CHECK(second.next_start().scene.inputs.prompts->table.cell(0, "answer") == "two");
}

TEST_CASE("the set that 0.2 kept opens with its join, and an edit leaves its file alone") {
  const TemporaryFolder home;
  const std::string csv = "\"prompt\",\"answer\"\n\"the year 17\",\"45\"\n";
  make_folders(home / "runs");
  write_atomically(home / "runs/edited-prompts.csv", csv);
  write_atomically(home / "runs/edited-prompts.join", "exact");
  Author author(home.path());
  author.start_set("another");
  author.choose(author.menu("lab/Prompts"), kEditedPrompts);
  CHECK(author.table().cell(0, "answer") == "45");
  CHECK(author.results().prompts->join == lab::Join::exact);
  author.type_in("prompts/0/answer", "46");
  CHECK(read_bytes(home / "runs/edited-prompts.csv") == csv);
}

TEST_CASE("prompts of which no draft can be kept say so, and closing asks until they are saved") {
  const TemporaryFolder home;
  write_atomically(home / "file", "");
  Author author(home / "file");
  author.work([](AppState& edited) { edited.settings.own_file_dialog = true; });
  author.start_set("unkept");
  CHECK_HAS(author.text("prompts/unkept"), "No draft");
  author.choose(author.menu("lab/Prompts"), "Sandbox: tense");
  author.files.ask_to_quit();
  author.work();
  CHECK_FALSE(author.files.has_quit());

  author.press("confirm/save");
  author.type((home / "mine.csv").string());
  author.press("chooser/accept");
  CHECK_HAS(read_bytes(home / "mine.csv"), "unkept");
  author.files.ask_to_quit();
  author.work();
  CHECK(author.files.has_quit());
}

TEST_CASE_FIXTURE(Author, "the menu reaches every draft, and none is deleted without a question") {
  for (int number = 1; number <= 7; ++number) {
    add_slide("Scene");
    type_in("deck/name", fmt::format("Talk {}", number));
    work(decks::close);
  }
  choose(menu("menu"), "Talk 1");
  CHECK(state().deck.current->title == "Talk 1");

  choose(menu("menu"), "Delete drafts…");
  press("drafts/all");
  press("confirm/keep");
  CHECK(files_in(folder / "drafts") == 7);
  press("drafts/0/delete");
  CHECK_HAS(text("confirm/text"), "Talk 7");
  press("confirm/delete");
  CHECK(files_in(folder / "drafts") == 6);
  press("drafts/all");
  press("confirm/delete");
  CHECK(files_in(folder / "drafts") == 1);
  CHECK(is_file(state().deck.kept_in));
}

TEST_CASE_FIXTURE(Author, "the deck's undo outlives the guided path, and scenes that show a stop") {
  add_slide("One");
  add_slide("Two");
  work(decks::remove_slide);
  go_to_stop("fill");
  press("guide/continue");
  press("tab-explore");
  work(Action::History::undo);
  CHECK(state().deck.current->slides.size() == 2);

  go_to_stop("mixing");
  add_slide("A stop");
  work(decks::remove_slide);
  CHECK_FALSE(state().scene.stop());
  work(Action::History::undo);
  CHECK(state().deck.current->slides.size() == 3);
}

TEST_CASE_FIXTURE(Author, "edited weights come back with the worked model, by any route") {
  const WeightEdits mine = edit_a_weight();
  open_model(kSandboxSource);
  Author later({}, next_start());
  later.open_model(worked::kSource);
  CHECK(later.weights() == mine);
  CHECK(next_start(/*returns_to_place=*/false).window.own_weights == mine);

  open_model(worked::kSource);
  go_to_stop("mixing");
  CHECK(weights().empty());
  work(guide::explore);
  CHECK(weights() == mine);

  // This stop has edits of its own, which it takes along.
  go_to_stop("fill");
  work(guide::explore);
  CHECK(weights() != mine);
  Author next_day({}, next_start());
  next_day.choose(next_day.menu("model"), "Worked, with my weights");
  CHECK(next_day.weights() == mine);
  press("banner/undo");
  CHECK(weights() == mine);

  press("worked/restore");
  CHECK(next_start().window.own_weights.empty());
  work(Action::History::undo);
  CHECK(next_start().window.own_weights == mine);
}

TEST_CASE_FIXTURE(Author, "the weights that 0.2 kept become the user's own") {
  const WeightEdits mine = edit_a_weight();
  next_start();
  Json json = read_json_file(folder / "state.json");
  json["format_version"] = 1;
  json.erase("own_weights");
  write_atomically(folder / "state.json", json.dump());
  AppState later = first_state();
  SavedSession(folder / "state.json").restore(later, false);
  CHECK(later.window.own_weights == mine);
}

TEST_CASE_FIXTURE(Author, "a start that is told where to go leaves the last text and gains to undo") {
  work([](AppState& edited) {
    actions::set_text(edited, "my own keys", TextOrigin::user);
    actions::set_gain(edited, {0, 3}, 0.25F);
  });
  Author later({}, next_start(/*returns_to_place=*/false));
  CHECK(later.run().gain(3) == 1);
  CHECK(later.state().window.own_text == "my own keys");
  later.work(Action::History::undo);
  CHECK(later.run().input.text == "my own keys");
  CHECK(later.run().gain(3) == 0.25F);
}

TEST_CASE_FIXTURE(Author, "every kind of click keeps what was just changed on screen") {
  add_slide("One");
  for (float gain = 0; const char* kind :
                       {"Ask my own question", "Reveal the answer", "Play the next beat", "Ask this step's question"}) {
    gain += 0.25F;
    work([&](AppState& edited) { actions::set_gain(edited, {0, 1}, 1 + gain); });
    choose(menu("deck/add-click"), kind);
    CHECK(run().gain(1) == 1 + gain);
    CHECK(state().deck.current->slides[0].script.back().gains == Gains{{{0, 1}, 1 + gain}});
  }
  press("deck/click0");
  work([](AppState& edited) { actions::set_gain(edited, {0, 2}, 0); });
  choose(menu("deck/more"), "Open with the prediction hidden");
  CHECK(run().gain(2) == 0);
}

TEST_CASE_FIXTURE(Author, "Tab walks through the prompts' cells, keeps each in view, and adds a row after the last") {
  open_page("prompts");
  press("prompts/0/prompt");
  const std::vector<std::string> columns = {"prompt", "answer", "wrong", "corrupted", "position", "group"};
  const auto is_in_view = [&](std::size_t cell) {
    const Drawing drawing = draw(screen);
    const TextBox box = drawing.text_box.value_or(TextBox());
    const Rect view = control(drawing, "prompts/table").rect;
    return box.id == lab_actions::cell_id(cell / columns.size(), columns[cell % columns.size()]) &&
           box.rect.y >= view.y && box.rect.bottom() <= view.bottom();
  };
  std::size_t cell = 0;
  for (const int direction : {1, -1}) {
    for (std::size_t presses = 0; presses < 18 * columns.size(); ++presses) {
      session.dispatch(next_field(state(), results(), draw(screen), direction));
      cell += direction;
      REQUIRE(is_in_view(cell));
    }
  }
  tab(-1);
  CHECK(is_in_view(0));

  start_set("one row");
  press(lab_actions::cell_id(0, lab_actions::columns_to_edit(*results().prompts).back()));
  tab();
  type("another");
  CHECK(table().cell(1, "prompt") == "another");

  // The user's own columns are among them, whatever their names, and those that have no room are not.
  work(lab_actions::paste_prompts(results().prompts,
                                  "prompt,answer,number,remove,a,b,c,d,e,f,g,h\nthe,keys,1,2\nthe,dog\n"));
  press("prompts/0/prompt");
  std::vector<std::string> visited;
  for (int presses = 0; presses < 16; ++presses) {
    tab();
    visited.push_back(draw(screen).text_box.value_or(TextBox()).id);
  }
  CHECK(visited[3] == lab_actions::cell_id(0, "remove"));
  CHECK(std::ranges::count(visited, "prompts/1/prompt") == 1);
  CHECK(std::ranges::count(visited, "") == 0);
}

TEST_CASE_FIXTURE(Author, "Tab walks through a scene's fields, and stays in the last") {
  add_slide("One");
  press("deck/title");
  for (const char* id : {"deck/notes", "deck/caption", "deck/caption"}) {
    tab();
    CHECK(draw(screen).text_box.value_or(TextBox()).id == id);
  }
}

TEST_SUITE_END();

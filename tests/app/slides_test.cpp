#include "app/commands/commands.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/presenting.hpp"
#include "app/views/figures.hpp"
#include "app/views/presenter/presenter.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("slides");

namespace {

std::string words_in(const Drawing& drawing, std::string_view prefix = "") {
  std::string words;
  for (const Element& element : drawing.elements) {
    const Text* text = std::get_if<Text>(&element.shape);
    if (text != nullptr && element.id.starts_with(prefix)) words += text->text + " ";
  }
  return words;
}

struct Room : FileHarness {
  void press(const std::string& key) {
    for (const Command& command : active_commands(state(), results())) {
      if (std::ranges::count(command.keys, key) > 0) work(command.action);
    }
  }
  void present(const std::string& deck, int slide) {
    use_file(FileRequest::Kind::open, deck);
    work([&](AppState& edited) { presenting::go_to(edited, slide, 0); });
    work(presenting::start);
  }
  Offscreen screen{1024, 768, presenter_scale({1024, 768})};
};

}  // namespace

TEST_CASE("a picture is upright and on white, however it was saved") {
  // Each is 32 × 16 when upright, red at its top left, and otherwise white or clear.
  std::size_t count = 0;
  for (const auto& entry : fs::directory_iterator(fixture("pictures"))) {
    INFO(entry.path().filename().string());
    const Image image = *read_picture(entry.path())->image;
    REQUIRE((image.width == 32 && image.height == 16));
    CHECK(to_color(image.pixels[2 * 32 + 4]).r > 0.9F);
    CHECK(to_color(image.pixels[2 * 32 + 4]).g < 0.1F);
    for (const int white : {2 * 32 + 28, 13 * 32 + 4}) CHECK(to_color(image.pixels[white]).g > 0.9F);
    ++count;
  }
  CHECK(count == 12);
}

TEST_CASE_FIXTURE(Room, "a picture that is damaged or too large is refused by name, and changes nothing") {
  const std::string png = read_bytes(fixture("pictures/clear.png"));
  const std::string jpeg = read_bytes(fixture("pictures/turned-1.jpg"));
  std::string huge = jpeg;
  huge.replace(huge.find("\xFF\xC0") + 5, 4, "\xF0\xF0\xF0\xF0");
  for (const auto& [bytes, cause] : {std::pair{png.substr(0, png.size() - 30), "damaged"},
                                     {jpeg.substr(0, jpeg.size() - 12), "damaged"},
                                     {huge, "limit is 64 million"},
                                     {png + std::string(kPictureFileLimit, 'x'), "limit of 16 MiB"},
                                     {"GIF89a", "neither a PNG nor a JPEG"}}) {
    write_atomically(folder / "my photo.png", bytes);
    use_file(FileRequest::Kind::open, (folder / "my photo.png").string());
    CHECK_HAS(notice(), "my photo.png");
    CHECK_HAS(notice(), cause);
    CHECK(state().deck.current == nullptr);
  }
}

TEST_CASE_FIXTURE(Room, "each kind of slide is kept in the deck's one file, and shows the same after opening") {
  for (const auto kind : {PlainSlide::Kind::title, PlainSlide::Kind::section, PlainSlide::Kind::points}) {
    work([&](AppState& edited) {
      decks::add_plain_slide(edited, kind);
      decks::edit_slide(
          edited, [&](Slide& slide) { slide = {.title = "A *b*", .plain = PlainSlide{kind, "<i> $x^2$\nmore"}}; });
    });
  }
  fs::copy(fixture("pictures/turned-6.jpg"), folder / "photo.jpg");
  use_file(FileRequest::Kind::open, (folder / "photo.jpg").string());
  fs::remove(folder / "photo.jpg");
  work(decks::duplicate_slide);
  const auto pictures = [&] {
    work(presenting::start);
    std::vector<std::vector<Pixel>> all;
    for (int slide = 0; slide < std::ssize(state().deck.current->slides); ++slide) {
      work([&](AppState& edited) { presenting::go_to(edited, slide, 0); });
      if (slide < 3) CHECK_HAS(words_in(draw(screen)), "A *b* <i>");
      all.push_back(screen.render(draw(screen), theme.panel).pixels);
    }
    work(presenting::stop);
    return all;
  };
  const auto before = pictures();
  REQUIRE(before.size() == 5);
  CHECK(to_color(before[4][250 * 1024 + 150]).g < 0.1F);
  use_file(FileRequest::Kind::save_deck, (folder / "deck.json").string());
  work(decks::close);
  use_file(FileRequest::Kind::open, (folder / "deck.json").string());
  CHECK((pictures() == before));

  work([](AppState& edited) { actions::open_step(edited, kAttentionStep); });
  CHECK(presenting::plain_slide(state()) == nullptr);
}

TEST_CASE_FIXTURE(Room, "while the prediction is hidden, no beat or map shows it") {
  work(presenting::start);
  const auto check_hidden = [&](const std::string& place) {
    work([](AppState& edited) { edited.presentation.opens_hidden = true; });
    const Drawing drawing = draw(screen);
    const std::string words = " " + words_in(drawing);
    CHECK_MESSAGE(
        words.find(" " + percent(run().prediction.top[0].probability) + " ", words.find(" were ")) == std::string::npos,
        place);
    CHECK_MESSAGE(words.find("“were”") == std::string::npos, place);
    // The worked model's tables name all four words alike.
    if (!run().model->worked) CHECK_MESSAGE(words.find(" were ") == std::string::npos, place);
  };
  const Inputs trained{.input = {.text = "recently , after the blizzard , Omar found that the ropes beside the chair",
                                 .origin = TextOrigin::listed}};
  for (const Inputs& inputs : {trained, on_worked()}) {
    work([&](AppState& edited) { edited.scene.inputs = inputs; });
    REQUIRE(top_word() == "were");
    for (int step = kFirstStep; step <= kLastStep; ++step) {
      for (const auto* beats : {&lesson().chapter(step).beats, &lesson().chapter(step).side_beats}) {
        for (const Page& beat : *beats) {
          if (beat.id == "why-heads") continue;  // about other models, which take long to train
          seek(lesson().end_of(beat.id));
          check_hidden(std::string(beat.id));
        }
      }
    }
    work([](AppState& edited) { edited.scene.screen = MapView(); });
    check_hidden("map");
  }
}

TEST_CASE_FIXTURE(Room, "a scene that opens hidden stays so through other clicks, until one reveals it") {
  add_slide("Guess");
  work([](AppState& edited) { decks::add_cue(edited, {.caption = "Think."}); });
  work([](AppState& edited) { decks::set_hides_prediction(edited, true); });
  use_file(FileRequest::Kind::save_deck, (folder / "deck.json").string());
  present((folder / "deck.json").string(), 0);
  for (const bool is_hidden : {true, true, false}) {
    CHECK((words_in(draw(screen), "prediction0/value") == "? ") == is_hidden);
    press("PgDn");
  }
  CHECK(state().scene.answers.empty());
  work([](AppState& edited) { decks::set_hides_prediction(edited, false); });
  CHECK(state().deck.current->slides[0].script == std::vector<Cue>{{.caption = "Think."}});
}

TEST_CASE_FIXTURE(Room, "digits go to a step, but after G to a scene; Esc puts down one thing at a time") {
  present("transformer-45", 0);
  for (const char* key : {"G", "1", "9", "Backspace", "7", "Enter"}) press(key);
  CHECK(state().deck.slide == 16);
  for (const char* key : {"G", "9", "9"}) press(key);
  CHECK_HAS(words_in(draw(screen)), "There is no scene");
  for (const char* key : {"Enter", "Esc", "2"}) press(key);
  CHECK(state().scene.moment.step == 2);

  press("U");
  work([](AppState& edited) { presenting::draw_to(edited, {0.5F, 0.5F}); });
  CHECK(state().presentation.strokes.at(0).highlights);
  for (const char* key : {"Z", "Esc"}) press(key);
  CHECK((state().presentation.is_on && state().presentation.strokes.size() == 1));
  for (const char* key : {"PgDn", "Esc"}) press(key);
  CHECK((!state().presentation.is_on && state().presentation.strokes.empty()));
}

TEST_CASE_FIXTURE(Room, "long notes and captions, and the whole of the usual sentence, can be read") {
  present(fixture("attention-10-v1.json").string(), 4);
  CHECK_HAS(words_in(draw(screen), "strip/token"), "recently , after");
  std::string notes;
  for (int point = 1; point <= 60; ++point)
    notes += fmt::format("Point {}: say something about attention, and pause.\n", point);
  const std::string caption = std::string(notes).substr(0, 390) + " END";
  work([&](AppState& edited) {
    decks::edit_slide(edited, [&](Slide& slide) { slide.notes = notes; });
    decks::set_caption(edited, caption);
  });
  for (const Element& element : draw(screen).elements) {
    if (element.id.starts_with("caption/")) CHECK(element.rect.bottom() <= element.clip.bottom());
  }
  std::string read;
  for (int page = 0; page < 8; ++page, press("J"))
    read += words_in(draw_notes({state(), results()}, {screen.fonts(), theme}, {960, 520}, 0, {}));
  for (int point = 1; point <= 60; ++point) CHECK_HAS(read, fmt::format("Point {}:", point));

  work(presenting::stop);
  Offscreen desk(1366, 768, 1);
  const Drawing editor = draw(desk);
  CHECK_HAS(words_in(editor, "caption"), "END");
  CHECK_HAS(words_in(draw_stage_alone({state(), results()}, {screen.fonts(), theme}, screen.size())), "END");
  CHECK_HAS(words_in(editor, "deck/notes"), "Point 60");
  const auto line = std::ranges::find_if(editor.elements, [](const Element& element) {
    const Text* text = std::get_if<Text>(&element.shape);
    return text != nullptr && element.id.starts_with("deck/notes") && text->text.starts_with("Point 3:");
  });
  work(control(editor, "deck/notes").on_click({line->rect.left_middle()}));
  CHECK(state().window.caret == notes.find("Point 3:"));
}

TEST_CASE_FIXTURE(Room, "the window's check marks the scene that would fail, until the deck is edited") {
  add_slide("Fine");
  work([](AppState& edited) {
    std::string text;
    while (text.size() < 4 * 600UL) text += "the ";
    actions::set_text(edited, text, TextOrigin::user);
  });
  add_slide("Too long");
  work([](AppState& edited) { presenting::go_to(edited, 0, 0); });
  work(command_named("check_deck").action);
  CHECK_HAS(notice(), "not ready. Scene 2");
  CHECK(state().deck.problems.size() == 1);
  work(decks::duplicate_slide);
  CHECK(state().deck.problems.empty());
}

TEST_CASE_FIXTURE(ScreenUser, "a lecturer's own question has choices, and only its reveal marks the right one") {
  add_slide("Asking");
  work(Action(decks::add_cue, {.quiz = Quiz::asked, .caption = "Which?"}));
  press("deck/choices");
  work(draw(screen).text_box.value_or(TextBox()).on_change("*one*\n\n<two>"));
  choose(menu("deck/right"), literal("<two>"));
  work(Action(decks::add_cue, {.quiz = Quiz::revealed}));
  work(Action(decks::add_cue, {.caption = "Later"}));
  use_file(FileRequest::Kind::save_deck, (folder / "asking.json").string());
  use_file(FileRequest::Kind::open, (folder / "asking.json").string());
  work(presenting::start);

  const auto is_marked = [&] { return text("right-choice").find("<two>") != std::string::npos; };
  CHECK(text("choice").empty());
  work(presenting::next);
  CHECK_HAS(text("choice0"), "*one*");
  CHECK_HAS(text("choice1"), "<two>");
  CHECK_FALSE(is_marked());
  work(presenting::next);
  CHECK(is_marked());
  work(presenting::next);
  CHECK_FALSE(is_marked());

  Json deck = read_json_file(folder / "asking.json");
  deck["scenes"][0]["clicks"][0]["right"] = 4;
  write_atomically(folder / "asking.json", deck.dump());
  CHECK_REFUSED(read_scene_file((folder / "asking.json").string(), lesson()), "right");
}

TEST_SUITE_END();

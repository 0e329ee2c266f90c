// Every word on screen comes from the text files, and every entry that the code names is there.
#include <doctest/doctest.h>

#include <set>

#include "app/commands/commands.hpp"
#include "app/formats/lesson_folder.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/file_dialog.hpp"
#include "app/state/guide.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/state/presenting.hpp"
#include "core/families/translator.hpp"
#include "core/sandbox/chat_task.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "tests/app/harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("words");

namespace {

bool is_latin(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

/// A translation with no Latin letter, but in the names of values and terms.
Words words_in_greek() {
  Words words;
  for (auto& [key, text] : words.entries) {
    std::string greek;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char last = text.compare(at, 2, "${") == 0 ? '}' : (text.compare(at, 2, "](") == 0 ? ')' : text[at]);
      const std::size_t end = text.find(last, at);
      greek += is_latin(text[at]) ? "ι" : text.substr(at, end + 1 - at);
      at = end;
    }
    text = greek;
  }
  return words;
}

struct GreekReader : Harness {
  GreekReader() : Harness(first_state(words_in_greek())) {}

  /// Three letters are a word; fewer are a symbol, such as Q or W^O.
  void read(const std::string& id, const std::string& markup) {
    std::string word;
    for (const char c : plain_text(markup) + ' ') {
      if (!is_latin(c) && word.size() > 2) found.emplace(word, id);
      word += c;
      if (!is_latin(c)) word.clear();
    }
  }

  /// With every tooltip and menu.
  void look_at(const Action& action) {
    perform(action);
    session.advance(10);
    const Drawing drawing = draw(screen);
    for (const Element& element : drawing.elements) {
      const Text* text = std::get_if<Text>(&element.shape);
      // A run's method is worded by the core, since its files and the command line have it too.
      const bool is_method = element.id.starts_with("lesson/lab/") && state().scene.lab.page == "sweep";
      if (text != nullptr && text->face != Face::mono && !text->shortened && !is_method)
        read(element.id, literal(text->text));
    }
    for (const Figure& figure : drawing.figures) read(figure.id, figure.title);
    for (const Control& control : drawing.controls) {
      if (control.tooltip) read(control.id, control.tooltip(control.rect.centre()));
      const Menu menu = control.menu && control.id != "examples" ? control.menu() : Menu();
      read(control.id, menu.prompt);
      for (const MenuItem& item : menu.items)
        read(control.id, item.label + " " + (control.id == "export/subject" ? "" : item.detail));
    }
  }

  void look_at_every_beat() {
    for (int step = kFirstStep; step <= kLastStep; ++step) {
      for (const auto* pages : {&lesson().chapter(step).beats, &lesson().chapter(step).side_beats}) {
        for (const Page& page : *pages)
          look_at([&](AppState& edited) { actions::seek(edited, lesson().end_of(page.id)); });
      }
    }
  }

  Offscreen screen{1600, 900, 1};
  std::map<std::string, std::string> found;  // each word, with where it was first seen
};

}  // namespace

TEST_CASE_FIXTURE(GreekReader, "under a translation, only the model's own words and proper names stay as they are") {
  look_at_every_beat();
  look_at(map_actions::open);
  look_at([](AppState& edited) { map_actions::fly_to(edited, {.part = MapPart::block}, 0); });
  look_at([](AppState& edited) { actions::seek(edited, {}); });
  look_at([](AppState& edited) { edited.scene.view.inspected = {{{Tensor::attn_out}, 3, 5}}; });
  look_at([](AppState& edited) { actions::enlarge(edited, {Tensor::w_o}); });
  look_at([](AppState& edited) { edited.scene.view = {.help = true}; });
  look_at([](AppState& edited) { edited.scene.view = {}; });
  for (const char* command : {"export_file", "delete_drafts"}) {
    look_at(command_named(command).action);
    perform([](AppState& edited) { edited.window.files.close_dialogs(); });
  }
  perform([](AppState& edited) {
    edited.scene.inputs.prompts = lab::generate_prompts(*lab::find_shipped_set("sandbox"), 8);
  });
  perform([](AppState& edited) { edited.scene.lab.group() = {Site::of({0, 1})}; });
  for (const char* kind : {"sweep", "dose", "prune", "circuit"})
    perform([&](AppState& edited) { lab_actions::start(edited, lab_actions::spec_of(edited, results(), kind)); });
  for (const std::string_view page : lab_pages())
    look_at([&](AppState& edited) { lab_actions::open_page(edited, std::string(page)); });
  for (int stop = 0; stop < std::ssize(lesson().stops()); ++stop)
    look_at([=](AppState& edited) { guide::go_to(edited, stop); });
  perform([](AppState& edited) { actions::open_step(edited, kMixingStep); });
  look_at([&](AppState& edited) { decks::add_slide(edited, edited.scene, ""); });
  look_at(presenting::start);

  // Names of products, formats and keys; symbols; what files and commands call a column or a site; words of examples.
  std::set<std::string> names = {"LLM", "Explorer", "GELU",        "ReLU",     "GIF",   "PDF",       "PNG",
                                 "SVG", "Ctrl",     "model",       "dmodel",   "heads", "embedding", "logits",
                                 "mlp", "spare",    "butterflies", "relation", "HTML"};
  names.insert(lab::kMappableColumns.begin(), lab::kMappableColumns.end());
  for (const KnownModel& known : kKnownModels) names.emplace(known.name, std::strcspn(known.name, " -0123456789"));
  const Vocabulary vocabulary = sandbox::make_vocabulary();
  for (TokenId id = 0; id < run().config().vocabulary; ++id) names.insert(trimmed(vocabulary.token_text(id)));
  names.insert({"SmolLM", "KiB", "MiB", "GiB", "system", "user", "assistant", "end"});
  const Vocabulary of_chats = sandbox::chatting::curriculum().vocabulary;
  for (TokenId id = 0; id < sandbox::vocabulary_size(of_chats); ++id) names.insert(trimmed(of_chats.token_text(id)));
  for (const translator::Word& word : translator::kWords)
    names.insert({std::string(word.english), std::string(word.french)});
  for (const auto& list : {std::span<const std::string_view>(worked::kWords),
                           {worked::kColumns},
                           {worked::kMatchColumns},
                           {worked::kValueColumns}})
    names.insert(list.begin(), list.end());
  for (const auto& [word, id] : found) CHECK_MESSAGE(names.contains(word), word, " in ", id);
}

TEST_CASE("every entry of the window that the code names is there, and gets its values") {
  const Words words;
  int named = 0;
  for (const auto& item : fs::recursive_directory_iterator(fs::path(LLMX_SOURCE_DIR) / "app")) {
    const std::string code = item.path().extension() == ".cpp" ? read_bytes(item.path()) : "";
    for (const std::string file : Words::kWindowFiles) {
      for (std::size_t at = 0; (at = code.find('"' + file + '.', at)) != std::string::npos; ++at) {
        const std::string key = code.substr(at + 1, code.find('"', at + 1) - at - 1);
        if (!words.has(key)) {
          const std::string group =
              key.ends_with('.') || key.find('{') != std::string::npos ? key.substr(0, key.find('{')) : key + '.';
          CHECK_MESSAGE(
              std::ranges::any_of(words.entries, [&](const auto& entry) { return entry.first.starts_with(group); }),
              key);
          continue;
        }
        ++named;
        const std::string statement = code.substr(at, code.find(';', at) - at);
        substitute(words.entries.at(key), [&](const std::string& value) {
          CHECK_MESSAGE(statement.find("{\"" + value + "\",") != std::string::npos, key, " needs ", value);
          return "";
        });
      }
    }
  }
  CHECK(named > 800);
}

TEST_CASE_FIXTURE(Machine, "a folder can reword the window, but not with values that it would not get") {
  write_atomically(folder / "window.txt", "file: Datei\n");
  write_atomically(folder / "path.txt",
                   "share.hint: Noch einmal.\npuzzle.choice1: ist\n");  // as version 0.2 names them
  const Words say = read_lesson_folder(folder.path());
  CHECK(say("window.file") == "Datei");
  CHECK(say("path.share.question.hint") == "Noch einmal.");
  CHECK(say("path.puzzle.question.choice1") == "ist");
  write_atomically(folder / "window.txt", "file: ${h} Dateien\n");
  CHECK_REFUSED(read_lesson_folder(folder.path()), "window.txt, line 1: ${h} is not a value");
}

TEST_SUITE_END();

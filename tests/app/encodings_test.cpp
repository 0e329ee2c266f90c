// A file that is not UTF-8 is shown in the encoding that the user chooses, and only then opened.
#include "app/formats/scene_file.hpp"
#include "core/lab/results/result_file.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("encodings");

namespace {

constexpr const char* kCatIn1251 = "\xEA\xEE\xF2";

struct Opener : ScreenUser {
  using ScreenUser::ScreenUser;

  void open(const std::string& name, const std::string& bytes, FileRequest::Kind kind = FileRequest::Kind::open) {
    write_atomically(folder / name, bytes);
    use_file(kind, (folder / name).string());
  }
  void confirm(const std::string& encoding) {
    choose(menu("encoding/menu"), encoding);
    press("encoding/open");
    CHECK_FALSE(state().window.files.has_dialog());
  }
};

}  // namespace

TEST_CASE_FIXTURE(Opener, "a text is refused by line, previewed in each encoding, and opened only on confirming") {
  const std::string before = state().scene.inputs.input.text;
  open("cat.txt", fmt::format("plain\nthe {} *x*\n", kCatIn1251));
  CHECK(text("encoding/error") == "Line 2 is not text in UTF-8.");
  CHECK(text("encoding/line2") == R"(the \xEA\xEE\xF2 *x*)");
  CHECK_FALSE(control(draw(screen), "encoding/open").on_click);
  choose(menu("encoding/menu"), "windows-1252");
  CHECK(text("encoding/line2") == "the êîò *x*");
  work(menu("encoding/menu").on_submit("no-such"));
  CHECK_HAS(text("encoding/error"), "no encoding called");
  CHECK(state().scene.inputs.input.text == before);
  confirm("windows-1251");
  CHECK(state().scene.inputs.input.text == "plain\nthe кот *x*");
}

TEST_CASE_FIXTURE(Opener, "every kind of file asks, and the Prompts page changes its encoding in the same way") {
  const std::string csv = fmt::format("prompt,answer,note\n\"today , the keys\",are,{}\n", kCatIn1251);
  open("set.csv", csv);
  confirm("windows-1252");
  CHECK(results().prompts->table.cell(0, "note") == "êîò");
  choose(menu("lab/Encoding"), "windows-1251");
  CHECK_HAS(text("encoding/line2"), "кот");
  press("encoding/open");
  CHECK(results().prompts->table.cell(0, "note") == "кот");
  choose(menu("lab/Join"), "One space");
  CHECK(results().prompts->table.cell(0, "note") == "кот");

  open("reference.csv", csv, FileRequest::Kind::open_reference);
  confirm("windows-1251");
  CHECK(state().scene.lab.setup.reference->table.cell(0, "note") == "кот");

  std::string stored = lab::describe_result(*sweep()).dump(1, ' ', /*ensure_ascii=*/true);
  const std::string_view cat = R"(\u043a\u043e\u0442)";
  stored.replace(stored.find(cat), cat.size(), "\x94\x4C");
  open("run.json", stored);
  confirm("cp932");
  CHECK(state().scene.lab.shown_run("sweep")->spec.prompts->table.cell(0, "note") == "猫");

  std::string wide = "\xFF\xFE";
  for (const char letter :
       std::string(R"({"format": "llm-explorer-scene", "format_version": 2, "scene": {"text": "the dog", "step": 2}})"))
    wide += {letter, '\0'};
  open("scene.json", wide);
  confirm("utf-16");
  CHECK(state().scene.inputs.input.text == "the dog");

  open("sheet.xlsx", std::string("PK\x03\x04\0\xFF", 6));
  CHECK_FALSE(state().window.files.has_dialog());
  CHECK_HAS(notice(), "CSV");
}

TEST_CASE_FIXTURE(Opener, "a deck in another encoding reopens after a restart, and is saved as UTF-8") {
  const std::string title = "Ключи лежат на";
  open("talk.json", read_bytes(fixture("deck-cp1251.json")));
  confirm("windows-1251");
  Opener later({}, next_start());
  later.work();
  REQUIRE(later.state().deck.current);
  CHECK(later.state().deck.current->title == title);

  later.press("deck/save");
  CHECK(read_scene_file((folder / "talk.json").string(), lesson()).deck.title == title);
  // Both windows know the file as one in Windows-1251, which it no longer is.
  for (const AppState& start : {next_start(), later.next_start()}) {
    Opener last({}, start);
    last.work();
    REQUIRE(last.state().deck.current);
    CHECK(last.state().deck.current->title == title);
  }
}

TEST_SUITE_END();

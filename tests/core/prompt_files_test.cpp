// Prompt sets as other programs write them.
#include <fmt/ranges.h>
#include "core/base/text_file.hpp"
#include "core/lab/prompt_sets.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("prompt_files");

namespace {

struct PromptFiles {
  lab::PromptsPtr read(const std::string& bytes, const lab::PromptOptions& options = {}) const {
    write_atomically(folder / "set", bytes, Durability::process);
    return lab::read_prompts((folder / "set").string(), options);
  }
  /// Rows end in a semicolon, and cells in a slash.
  std::string cells(const std::string& bytes, const std::vector<std::string>& columns,
                    const lab::PromptOptions& options = {}) const {
    const Table table = read(bytes, options)->table;
    std::string text;
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      for (const std::string& column : columns) text += table.cell(row, column) + '/';
      text += ';';
    }
    return text;
  }
  std::string notes(const std::string& bytes) const {
    return fmt::format("{}", fmt::join(read(bytes)->table.notes, "\n"));
  }

  TemporaryFolder folder;
};

}  // namespace

TEST_CASE_FIXTURE(PromptFiles, "JSON opens in each of the layouts that pandas writes") {
  const std::vector<std::string> files = {
      R"([{"prompt":"a b","answer":"c","wrong":"d"},{"prompt":"e","answer":7,"wrong":null}])",
      "{\"prompt\":\"a b\",\"answer\":\"c\",\"wrong\":\"d\"}\n{\"prompt\":\"e\",\"answer\":7,\"wrong\":NaN}\n",
      R"({"prompt":{"9":"a b","10":"e"},"answer":{"9":"c","10":7},"wrong":{"9":"d","10":null}})",
      R"({"9":{"prompt":"a b","answer":"c","wrong":"d"},"10":{"prompt":"e","answer":7,"wrong":null}})",
      R"({"columns":["prompt","answer","wrong"],"index":[0,1],"data":[["a b","c","d"],["e",7,null]]})",
      (R"({"schema":{"fields":[{"name":"index"},{"name":"prompt"},{"name":"answer"}]},)"
       R"("data":[{"index":0,"prompt":"a b","answer":"c","wrong":"d"},{"index":1,"prompt":"e","answer":7}]})"),
      "{\n \"prompt\": [\"a b\", \"e\"],\n \"answer\": [\"c\", 7],\n \"wrong\": [\"d\", null]\n}"};
  for (const std::string& file : files)
    CHECK_MESSAGE(cells(file, {"prompt", "answer", "wrong"}) == "a b/c/d/;e/7//;", file);
}

TEST_CASE_FIXTURE(PromptFiles, "the columns of EAP-IG, auto-circuit and BLiMP need no mapping") {
  CHECK(cells(",clean,corrupted,correct_idx,incorrect_idx\n0,a b,a c,12,13\n",
              {"prompt", "corrupted", "answer_id", "wrong_id"}) == "a b/a c/12/13/;");
  CHECK(cells(R"({"seq_labels": ["x", "y"], "word_idxs": {"end": 1},
                  "prompts": [{"clean": "a b", "corrupt": "a c", "answers": [" d"], "wrong_answers": [" e", " f"]}]})",
              {"prompt", "corrupted", "answer", "wrong"}) == R"(a b/a c/[" d"]/[" e"," f"]/;)");
  const std::string pair = R"({"sentence_good": "We go.", "sentence_bad": "We goes.", "simple_LM_method": true})";
  CHECK(cells(pair + '\n' + pair, {"good", "bad"}) == "We go./We goes./;We go./We goes./;");
  CHECK(read(pair)->holds_sentences());
  CHECK(cells("prompt,clean,answer\na,yes,b\n", {"prompt", "clean"}) == "a/yes/;");
}

TEST_CASE_FIXTURE(PromptFiles, "any column can be mapped, and an error lists those that there are") {
  const std::string file = "Text,prompt,Target\na b,template 1,c\n";
  CHECK(cells(file, {"prompt", "answer", "prompt_unused"}, {lab::parse_column_map("prompt=Text, answer=target")}) ==
        "a b/c/template 1/;");
  CHECK_REFUSED(read(file, {{{"answer", "label"}}}), R"(no column "label" to use as answer. Its columns are "text")");
  CHECK_REFUSED(read("sentence,label\na,b\n"), R"(Its columns are "sentence", "label")");
  CHECK_REFUSED(read("{\n\"rows\": [{\"sentence\": \"a\"}]}"), "--columns prompt=NAME");
  for (const char* map : {"prompt", "text=prompt", "prompt=a,prompt=b"})
    CHECK_REFUSED(lab::parse_column_map(map), "OURS=YOURS");
}

TEST_CASE_FIXTURE(PromptFiles, "the spaces around a cell count only when it is joined as written") {
  CHECK(cells("prompt,answer\na b , c\n", {"prompt", "answer"}) == "a b/c/;");
  CHECK(cells("prompt,answer\na b , c\n", {"prompt", "answer"}, {.join = lab::Join::exact}) == "a b / c/;");
}

TEST_CASE_FIXTURE(PromptFiles, "a file that is not UTF-8 says how it was read, and can be given its encoding") {
  const std::string cyrillic = "prompt,answer\none,two\n\xE4\xEE\xEC,\xEA\xEE\xF2\n";
  CHECK_HAS(notes(cyrillic), "is not UTF-8 at line 3, and was read as Windows-1252");
  CHECK_HAS(notes(cyrillic), "--encoding");
  CHECK(cells(cyrillic, {"prompt"}, {.encoding = "windows-1251"}) == "one/;дом/;");
  CHECK(read(cyrillic, {.encoding = "windows-1251"})->table.notes.empty());
  CHECK(cells("prompt\n\x93\xFA\x96\x7B\n", {"prompt"}, {.encoding = "shift_jis"}) == "日本/;");
  CHECK_HAS(notes("prompt,answer\ncafé,a\nb,c\ncaf\xE9,d\n"), "at line 4");
  CHECK_HAS(notes(std::string("\xFF\xFEp\0r\0o\0m\0p\0t\0\n\0a\0", 18)), "UTF-16LE");
  CHECK(notes("\xEF\xBB\xBFprompt\ncafé\n").empty());

  CHECK_REFUSED(read(cyrillic, {.encoding = "utf-8"}), "line 3");
  CHECK_REFUSED(read(cyrillic, {.encoding = "klingon"}), "no encoding called \"klingon\"");
  CHECK_REFUSED(read(std::string("PK\x03\x04\x14\0\0\0\x08\0", 10)), "Save it as CSV");
}

TEST_CASE_FIXTURE(PromptFiles, "no row is lost without a word") {
  const std::string quotes = "prompt\tanswer\n\"Go on\tsaid\nShe\tleft\nIt is 5\"\tlong\nWe\tare\n";
  CHECK_HAS(notes(quotes), "line 2: a quote joins several lines");
  CHECK_HAS(notes("prompt,answer\n\"Go on,said\nShe,left\nIt is 5\",long\n"), "line 2");
  CHECK(cells("prompt,answer\n#1 is,first\n", {"prompt"}) == "#1 is/;");
  CHECK(cells("prompt\nfirst\n#include <\n", {"prompt"}) == "first/;#include </;");
  CHECK_HAS(notes("prompt,answer\na,b\n#include <\n"), "line 3: left out as a comment");
}

TEST_CASE_FIXTURE(PromptFiles, "a damaged file of any layout is read or refused") {
  Random random(52);
  const std::vector<std::string> files = {R"({"prompt":{"0":"a b","1":"é"},"answer":{"0":["c","d"],"1":7}})",
                                          R"({"columns":["prompt","answer"],"data":[["a b","c"],["e",NaN]]})",
                                          "{\"prompts\": [\n{\"clean\": \"a\", \"answers\": [\"b\"]}]}",
                                          "prompt;answer\r\n\"a\xE9\";['b', 'c']\r\n"};
  int opened = 0;
  for (int trial = 0; trial < 600; ++trial) {
    const std::string& file = random.pick(files);
    opened += static_cast<int>(error_of([&] { read(damage(file, random, file.size())); }) == "no error");
  }
  CHECK(opened > 10);
}

TEST_SUITE_END();

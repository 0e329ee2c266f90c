// Prompt sets as other programs write them.
#include <fmt/ranges.h>
#include "core/base/text_file.hpp"
#include "core/lab/prompts/prompt_sets.hpp"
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

TEST_CASE_FIXTURE(PromptFiles, "a file that is not UTF-8 is refused by line, unless its encoding is named") {
  const std::string cyrillic = "prompt,answer\none,two\n\xE4\xEE\xEC,\xEA\xEE\xF2\n";
  CHECK_REFUSED(read(cyrillic), "line 3: this is not text in UTF-8");
  CHECK(cells(cyrillic, {"prompt"}, {.encoding = "windows-1251"}) == "one/;дом/;");
  CHECK(cells("prompt\n\x93\xFA\x96\x7B\n", {"prompt"}, {.encoding = "shift_jis"}) == "日本/;");
  CHECK_REFUSED(read(cyrillic, {.encoding = "klingon"}), "no encoding called \"klingon\"");
  CHECK_REFUSED(read(std::string("PK\x03\x04\x14\0\0\0\x08\0", 10)), "Save it as CSV");
}

TEST_CASE_FIXTURE(PromptFiles, "no row is lost: what may be one row or several, or a comment, is refused") {
  CHECK_REFUSED(read("prompt\tanswer\n\"Go on\tsaid\nShe\tleft\nIt is 5\"\tlong\nWe\tare\n"), "lines 2 to 4");
  const std::string rows = "\n\"Go on,said\nShe,left\nIt is 5\",long\n";
  CHECK_REFUSED(read("prompt,answer" + rows), "lines 2 to 4");
  CHECK(read(R"("prompt","answer")" + rows)->table.rows.size() == 1);
  CHECK(cells("prompt,answer\n#1 is,first\n", {"prompt"}) == "#1 is/;");
  CHECK(cells("prompt\nfirst\n#include <\n", {"prompt"}) == "first/;#include </;");
  CHECK_HAS(notes("prompt,answer\na,b\n# the hard ones\n"), "line 3: left out as a comment");
  CHECK_REFUSED(read("prompt,group\nimport\n#include <\n"), "line 3: this may be a comment or a row");
}

TEST_CASE_FIXTURE(PromptFiles, "an indent after a line end needs no quotes") {
  CHECK(cells("answer,prompt\n    pass,\"if x:\n\"\n  b , a \n", {"prompt", "answer"}) == "if x:\n/    pass/;a/b/;");
}

TEST_CASE_FIXTURE(PromptFiles, "prompts that a data set holds in parts are written out") {
  const auto mapped = [&](const std::string& bytes, const char* map) {
    return cells(bytes, {"prompt", "answer"}, {lab::parse_column_map(map)});
  };
  const std::string fact =
      R"({"edit": {"text": "{} lies in", "subject": "Oslo", "is": {"str": "Norway"}}, "more": [{"a": 1}]})";
  for (const std::string& file : {fact, '[' + fact + ']'})
    CHECK(mapped(file, "prompt=edit.text,answer=edit.is.str") == "Oslo lies in/Norway/;");
  CHECK(mapped("t,who,a\n{} is,Ida,here\n", "prompt=t,subject=who,answer=a") == "Ida is/here/;");
  CHECK(mapped("prompt,answer\nx = {},;\n", "") == "x = {}/;/;");
  CHECK(mapped("s,a\n\"['It is [MASK] .']\",red\n", "prompt=s,answer=a") == "It is [MASK] ./red/;");
  CHECK(mapped("Q\t#1 String\t#2 String\n1\tA b.\tC d.\n", "prompt=#1 String,pair=#2 String,answer=Q") ==
        "A b. ||| C d./1/;");
  CHECK(mapped("prompt,answer,pair\na,b,7\n", "") == "a/b/;");

  for (const char* pairs : {R"([["a", "b"], ["c", "d"]])", "[\"a\", \"b\"]\n[\"c\", \"d\"]\n"}) {
    CHECK_REFUSED(read(pairs), R"(Its columns are "0", "1")");
    CHECK(mapped(pairs, "prompt=0,answer=1") == "a/b/;c/d/;");
  }
  CHECK(mapped(R"({"prompt": ["a"], "answer": "b", "tags": [{"name": "x"}]})", "") == "a/b/;");
}

TEST_CASE_FIXTURE(PromptFiles,
                  "an answer that points into a list of choices is that choice, with the others as rivals") {
  const auto row = [](const std::string& list, const std::string& answer, const std::string& prompt = "It is") {
    return fmt::format(R"({{"prompt": "{}", {}, "answer": {}}})", prompt, list, answer);
  };
  const std::vector<std::string> sides = {"answer", "wrong"};
  const std::string colours = R"("choices": ["red", "blue", "green"])";
  CHECK(cells(row(colours, "2"), sides) == R"(green/["red","blue"]/;)");
  CHECK(cells(row(colours, R"("B")"), sides) == R"(blue/["red","green"]/;)");
  CHECK(cells(row(colours, R"("B")", "A red, B blue or C green?"), sides) == "B//;");
  CHECK(cells(row(colours, R"("red")"), sides) == "red//;");
  CHECK_REFUSED(read(row(colours, "3")), "row 1: the answer is not one of its choices");

  const std::string numbers = row(R"("choices": [3, 2, 1])", "2");
  CHECK_REFUSED(read(numbers), "both one of its choices and the index");
  CHECK(cells(numbers, {"answer"}, {lab::parse_column_map("choices=choices")}) == "1/;");
  CHECK(cells(numbers, {"answer"}, {lab::parse_column_map("choices=")}) == "2/;");
  CHECK(cells(row(R"("choices": [30, 20])", "20"), {"answer"}) == "20/;");

  const std::string endings = row(R"("endings": ["cold", "wet"])", R"("1")");
  CHECK_REFUSED(read(endings), "--columns choices=endings");
  CHECK(cells(endings, {"answer"}, {lab::parse_column_map("choices=endings")}) == "wet/;");
}

TEST_CASE_FIXTURE(PromptFiles, "a damaged file of any layout is read or refused") {
  Random random(52);
  const std::vector<std::string> files = {R"({"prompt":{"0":"a b","1":"é"},"answer":{"0":["c","d"],"1":7}})",
                                          R"({"columns":["prompt","answer"],"data":[["a b","c"],["e",NaN]]})",
                                          "{\"prompts\": [\n{\"clean\": \"a\", \"answers\": [\"b\"]}]}",
                                          "prompt;answer\r\n\"aé\";['b', 'c']\r\n"};
  int opened = 0;
  for (int trial = 0; trial < 600; ++trial) {
    const std::string& file = random.pick(files);
    opened += static_cast<int>(error_of([&] { read(damage(file, random, file.size())); }).empty());
  }
  CHECK(opened > 10);
}

TEST_SUITE_END();

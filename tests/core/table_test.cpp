#include "core/base/table.hpp"
#include "core/lab/prompts/prompt_sets.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("table");

TEST_CASE_FIXTURE(Machine, "a prompt set reads the same however it was saved") {
  const auto read = [&](const std::string& bytes) {
    write_atomically(folder / "set", bytes, Durability::process);
    const Table table = lab::read_prompts((folder / "set").string())->table;
    std::vector<std::string> cells;
    for (std::size_t row = 0; row < table.rows.size(); ++row)
      cells.insert(cells.end(), {table.cell(row, "prompt"), table.cell(row, "answer")});
    return cells;
  };
  const std::vector<std::string> expected = {"Zoé said, \"hi\"; then", "left", "=1+1 is", "2"};
  const std::vector<std::string> files = {
      "prompt,answer\n\"Zoé said, \"\"hi\"\"; then\",left\n=1+1 is,2\n",
      ("\xEF\xBB\xBFsep=;\r\nMy prompts;;\r\n;;\r\nID; Answer ;PROMPT;\r\n"
       "1;left;\"Zoé said, \"\"hi\"\"; then\";\r\n;;;\r\n\r\n2;2;'=1+1 is"),
      "prompt;answer\r\"Zoé said, \"\"hi\"\"; then\";left\r=1+1 is;2\r",
      "Prompt, Answer, notes\n \"Zoé said, \"\"hi\"\"; then\" , left\n# a remark\n=1+1 is, 2, \"two\nlines\"\n",
      "prompt\tanswer\nZoé said, \"hi\"; then\tleft\n=1+1 is\t2",
      ("# a remark\n{\"Prompt\": \"Zoé said, \\\"hi\\\"; then\", \"answer\": \"left\", \"tags\": []}\n\n"
       "{\"answer\": 2, \"prompt\": \"=1+1 is\", \"wrong\": null}\n")};
  for (const std::string& file : files) CHECK_MESSAGE(read(file) == expected, file);
}

TEST_CASE("what cannot be read surely is refused with its line") {
  const auto parse = [](const std::string& text) { return parse_table(text, "set.csv", "prompt"); };
  CHECK_REFUSED(parse("prompt,answer\na,b\n\none, two,three\n"), "line 4: the row has 3 cells");
  CHECK_REFUSED(parse("prompt,answer\n\"a,b\nc,d\n"), "line 2: a cell opens with a quote");
  CHECK_REFUSED(parse("text,answer\na,b\n"), "no column \"prompt\"");
  CHECK_REFUSED(parse("prompt,answer,Answer\n"), "two columns");
  CHECK_REFUSED(parse("{\"prompt\": \"a\"}\n{\"prompt\"\n"), "line 2");
  CHECK_REFUSED(parse(""), "no column");
  CHECK(parse("title\nprompt,answer\n\"a\nb\",c\n\nd,e\n").place_of(1) == "row 2 (line 6)");
  CHECK(parse("prompt\nOne, two\n").cell(0, "prompt") == "One, two");
}

TEST_CASE("in a tab-separated text, one quote that wraps no cell makes every quote text") {
  const auto first_cells = [](const std::string& rows) {
    const Table table = parse_table("prompt\tanswer\n" + rows, "set.tsv", "prompt");
    std::vector<std::string> cells;
    cells.reserve(table.rows.size());
    for (const auto& row : table.rows) cells.push_back(row[0]);
    return cells;
  };
  using Texts = std::vector<std::string>;
  CHECK(first_cells("\"Stop\"\ta\n\"We are late\tb\nNo\tc\n") == Texts{"\"Stop\"", "\"We are late", "No"});
  CHECK(first_cells("\"Go,\" he said\ta\n\"Now\tb\nor never\"\tc\n") ==
        Texts{"\"Go,\" he said", "\"Now", "or never\""});
  CHECK(first_cells("\"two\nlines\"\ta\n\"say \"\"b\"\"\"\tb\n") == Texts{"two\nlines", "say \"b\""});
  CHECK(parse_pasted_cells("\"Wait\ta\nfor me\tb").size() == 2);
}

TEST_CASE("a header is found below a long preamble, and a word far down a table is none") {
  std::string preamble;
  std::string rows = "text,label\n";
  for (int line = 0; line < 300; ++line) {
    preamble += "A note\n";
    rows += "a,b\n";
  }
  CHECK(parse_table(preamble + "prompt,answer\na,b\n", "", "prompt").place_of(0) == "row 1 (line 302)");
  CHECK_REFUSED(parse_table(rows + "be on time,prompt\nc,d\n", "", "prompt"), R"(Its columns are "text", "label")");
}

TEST_CASE("any table survives being written and read, and a damaged one is read or refused") {
  Random random(31);
  const std::vector<std::string> pieces = {"a", "é", " ", ",", ";", "\t", "\"", "\n", "=", "-", "@", "#", "{", "🙂"};
  for (int trial = 0; trial < 300; ++trial) {
    Table table{{"prompt", "answer"}, {}};
    for (int row = 0; row < 3; ++row) {
      table.rows.push_back({"", "x"});
      for (int count = random.below(6); count > 0; --count) table.rows.back()[0] += random.pick(pieces);
    }
    const std::string csv = table_csv(table).substr(3);
    CHECK(parse_table(csv, "", "prompt").rows == table.rows);
    CHECK_NOTHROW(error_of([&] { parse_table(damage(csv, random, csv.size()), "", "prompt"); }));
  }
}

TEST_SUITE_END();

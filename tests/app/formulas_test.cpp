#include "app/drawing/formulas/user_text.hpp"
#include "app/export/deck_walk.hpp"
#include "app/views/presenter/presenter.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("formulas");

namespace {

constexpr const char* kAttentionFormula =
    R"($$\mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left(\frac{QK^T}{\sqrt{d_k}}\right)V$$)";
constexpr const char* kMultiHeadFormula =
    R"($\mathrm{MultiHead}(Q, K, V) = \mathrm{Concat}(\mathrm{head_1}, \dots, \mathrm{head_h})W^O$
$\text{where } \mathrm{head_i} = \mathrm{Attention}(QW^Q_i, KW^K_i, VW^V_i)$)";

/// A slide of points on the narrowest screen.
struct Blackboard {
  void write(const std::string& text) {
    Canvas canvas(fonts, theme);
    fits = draw_plain_slide(canvas, {.plain = PlainSlide{PlainSlide::Kind::points, text}}, {0, 0, 720, 540});
    drawing = canvas.drawing;
  }
  Rect letters(const std::string& wanted) const {
    const auto found = std::ranges::find_if(drawing.elements, [&](const Element& element) {
      const Text* text = std::get_if<Text>(&element.shape);
      return text != nullptr && text->text == wanted;
    });
    REQUIRE_MESSAGE(found != drawing.elements.end(), wanted);
    return found->rect;
  }
  float baseline(const std::string& wanted) const { return letters(wanted).y + Text::kBaseline * letters(wanted).h; }
  std::vector<Rect> strokes() const {
    std::vector<Rect> rects;
    for (const Element& element : drawing.elements) {
      if (std::holds_alternative<Path>(element.shape)) rects.push_back(element.rect);
    }
    return rects;
  }

  Fonts fonts;
  Theme theme;
  Drawing drawing;
  bool fits = false;
};

std::string read_out(const std::string& text) { return plain_text(with_formulas(text)); }

}  // namespace

TEST_CASE_FIXTURE(Blackboard, "a fraction's rule and a root's bar span what belongs to them, and no more") {
  write(R"($\frac{a}{3}y$)");
  Rect rule = strokes().at(0);
  CHECK((baseline("a") < rule.y && letters("3").y > rule.y));
  CHECK(letters("y").x >= rule.right());
  write(R"($\frac{a}{3y}$)");
  rule = strokes().at(0);
  CHECK((letters("y").y > rule.y && letters("y").right() <= rule.right()));

  write(R"($\sqrt{n}U$)");
  CHECK((letters("n").right() <= strokes().back().right() && letters("U").x >= strokes().back().right()));
  write(R"($\sqrt{n U}$)");
  CHECK(letters("U").right() <= strokes().back().right());
}

TEST_CASE_FIXTURE(Blackboard, "scripts nest and stack, accents stand above, and brackets grow") {
  write("$e^{z_k}$");
  CHECK((baseline("z") < baseline("k") && baseline("k") < baseline("e")));
  CHECK((letters("k").h < letters("z").h && letters("z").h < letters("e").h));
  write("$W^Q_i$");
  CHECK(std::abs(letters("Q").x - letters("i").x) < 1);
  write(R"($\sum_{j}^{n}$)");
  CHECK((baseline("n") < letters("∑").y && letters("j").y > baseline("∑")));
  write(R"($\hat{p}$)");
  CHECK(strokes().at(0).bottom() < baseline("p") - 0.55F * letters("p").h);
  write(R"($\left[\frac{a}{b}\right]$)");
  CHECK((strokes().front().y < baseline("a") - 0.5F * letters("a").h && strokes().front().bottom() >= baseline("b")));
}

TEST_CASE_FIXTURE(Blackboard, "the paper's formulas fit a slide, a line each, and are read out whole") {
  const std::string text = std::string(kAttentionFormula) + "\n" + kMultiHeadFormula;
  CHECK(formula_mistakes(text).empty());
  write(text);
  CHECK(fits);
  const std::vector<Passage>& passages = drawing.passages;
  REQUIRE(passages.size() == 3);
  CHECK(plain_text(passages[0].text) == "Attention(Q, K, V) = softmax((QK^T)/√(d_k))V");
  CHECK(plain_text(passages[1].text) == "MultiHead(Q, K, V) = Concat(head_1, …, head_h)W^O");
  CHECK_HAS(plain_text(passages[2].text), "head_i = Attention(QW_i^Q, KW_i^K, VW_i^V)");
}

TEST_CASE_FIXTURE(Blackboard,
                  "a tall formula moves the next line down, and a wide one breaks, shrinks or is reported") {
  write(R"(first $\frac{a}{\frac{b}{\frac{c}{d}}}$)"
        "\nsecond");
  CHECK(letters("second").y > baseline("d"));
  std::string sum = "a";
  for (int term = 0; term < 40; ++term) sum += " + b_i";
  write("$" + sum + "$");
  CHECK(fits);
  CHECK(plain_text(drawing.passages.at(0).text) == sum);
  write(R"($\sqrt{)" + sum.substr(0, 103) + "}$");
  CHECK((fits && strokes().back().right() < 680));
  write(R"($\sqrt{)" + sum + "}$");
  CHECK_FALSE(fits);
}

TEST_CASE_FIXTURE(Blackboard, "the built-in fonts have every letter of the special alphabets") {
  const std::string text = read_out(R"($\mathbb{ABCDEFGHIJKLMNOPQRSTUVWXYZ}\mathbb{01}\mathcal{BEFHILMR}$)");
  for (const PlacedRun& run : fonts.lay_out(text, 20, Face::regular))
    CHECK(run.shaped.typeface->family == "DejaVu Sans");
}

TEST_CASE("formulas that differ read differently") {
  for (const auto& [tex, reading] : std::initializer_list<std::pair<std::string, std::string>>{
           {R"($\frac{1}{2}x$)", "(1/2)x"},
           {R"($\frac{1}{2x}$)", "1/(2x)"},
           {R"($\frac12^n$)", "(1/2)^n"},
           {R"($\frac{\frac{a}{b}}{c}$)", "(a/b)/c"},
           {R"($\frac{a}{\frac{b}{c}}$)", "a/(b/c)"},
           {R"($\sqrt{d}V$)", "√(d)V"},
           {R"($\sqrt{dV}$)", "√(dV)"},
           {R"($\sqrt[3]{x}$)", "root(3, x)"},
           {R"($\frac{e^{x_i}}{\sum_j e^{x_j}}$)", "(e^(x_i))/(∑_j e^(x_j))"},
           {"${e^x}_i$", "(e^x)_i"},
           {"$x_ij$", "x_i j"},
           {"$x_{ij}$", "x_(ij)"},
           {"$d_model = 2^10$", "d_(model) = 2^10"},
           {R"(\(\hat y - \mathbf{x} \in \mathbb R^d\))", "hat(y) − bold(x) ∈ ℝ^d"},
           {"$$\nE=mc^2\n$$", "E = mc^2"},
           {R"(\[ -\log p \])", "− log p"}}) {
    CHECK(read_out(tex) == reading);
  }
}

TEST_CASE("all other text stays as it was typed, and is no mistake") {
  for (const char* text :
       {"From $5 to $10", "*a* _{b} [c](d) \\e", "$ x$", "one $", "$$", "$3 for file_name", "\xFF{x"}) {
    CHECK(read_out(text) == text);
    CHECK(formula_mistakes(text).empty());
  }
  CHECK(read_out(R"(\$x_1\$)") == "$x_1$");
}

TEST_CASE("what cannot be set is shown as its source, and named") {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {R"($a + \unknown b$)", R"(\unknown)"},
           {R"($$\begin{pmatrix} 1 \end{pmatrix}$$)", R"(\begin)"},
           {R"($\frac{a}$)", R"(follow \frac)"},
           {R"($\sqrt{a$)", "} is missing"},
           {"$a}$", "closes nothing"},
           {"$a^b^c$", "two of ^"},
           {R"($\left( a$)", R"(\right is missing)"},
           {R"($a \right)$)", R"(no \left)"},
           {R"($\left x \right)$)", "A bracket"},
           {R"($\mathcal{N}$)", "no such N"},
           {R"($\text{\alpha}$)", "plain words"},
           {R"($a \\ b$)", "line break"},
           {"$a & b$", "Columns"},
           {"$ x^2 $", "not read as a formula"},
           {R"($$\alpha$)", "Close it with $$"},
           {"$" + std::string(100'000, '{') + "x$", "nested"}}) {
    INFO(text.substr(0, 40));
    CHECK(read_out(text) == text);
    CHECK_HAS(formula_mistakes(text).at(0), cause);
  }
}

TEST_CASE_FIXTURE(Blackboard, "any text at all can be drawn") {
  Random random(5);
  const std::array pieces = {"$",      "$",       "$$",       "{",     "}",      "_",        "^",   "\\", "\\frac",
                             "\\sqrt", "\\left(", "\\right)", "\\hat", "\\text", "\\mathbb", "\\,", "x",  "1",
                             "é",      "*",       "~",        "[",     " ",      "\n",       "\xFF"};
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = trial % 2 == 0 ? "" : "$";
    for (int count = random.below(10); count > 0; --count) text += random.pick(pieces);
    text += "$";
    CHECK_MESSAGE(parse_markup(with_formulas(text)).mistake.empty(), text);
    write(text);
    CHECK(std::ranges::all_of(drawing.elements, [](const Element& element) {
      return std::isfinite(element.rect.x + element.rect.y + element.rect.w + element.rect.h);
    }));
  }
}

TEST_CASE_FIXTURE(FileHarness, "the check of a deck names each formula that cannot be set") {
  work([](AppState& edited) {
    decks::add_plain_slide(edited, PlainSlide::Kind::points);
    decks::edit_slide(edited, [](Slide& slide) {
      slide.title = R"($\oops$)";
      slide.plain = PlainSlide{PlainSlide::Kind::points, std::string(kAttentionFormula) + "\n$x_$"};
    });
  });
  const std::vector<DeckProblem> problems = check_deck(session, {}, {});
  REQUIRE(problems.size() == 2);
  CHECK_HAS(problems[0].text, R"(\oops)");
  CHECK_HAS(problems[1].text, "$x_$");
}

TEST_SUITE_END();

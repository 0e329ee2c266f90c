#include "app/drawing/transforms.hpp"
#include "tests/app/harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("drawing");

TEST_CASE("any text stays text, whatever markup it looks like") {
  constexpr std::string_view kAlphabet = "\\*~`_^[]{}()$%#<>&\" ab";
  Random random(11);
  for (int trial = 0; trial < 500; ++trial) {
    std::string text = "100% ##x %s <b>&\"";
    for (int i = random.below(12); i > 0; --i) text += random.pick(kAlphabet);
    const ParsedMarkup parsed = parse_markup(literal(text));
    REQUIRE(parsed.spans.size() == 1);
    CHECK(parsed.spans[0].text == text);
    CHECK(parsed.mistake.empty());
    CHECK(parse_markup(text).spans.size() <= text.size());
  }
}

TEST_CASE("markup sets scripts, faces and terms") {
  const std::vector<Span> spans = parse_markup("*a* [~W~^{O}](w_o)").spans;
  REQUIRE(spans.size() == 4);
  CHECK(spans[0].bold);
  CHECK((spans[2].italic && spans[2].term == "w_o"));
  CHECK((spans[3].text == "O" && spans[3].script == Script::super && spans[3].term == "w_o"));
  CHECK_HAS(parse_markup("d_{k").mistake, "never closed");
}

TEST_CASE("where there is less room than the least size, the room decides") {
  CHECK(confine(100, 160, 300) == 160);
  CHECK(confine(400, 160, 300) == 300);
  for (const float wanted : {100.0F, 150.0F, 400.0F}) CHECK(confine(wanted, 160, 140) == 140);
}

TEST_CASE("a single peak survives any reduction, in its place") {
  Random random(12);
  for (int trial = 0; trial < 40; ++trial) {
    Matrix values = random_matrix(random, 1 + random.below(90), 1 + random.below(90));
    const Index row = random.below(static_cast<int>(values.rows()));
    const Index col = random.below(static_cast<int>(values.cols()));
    values(row, col) = -9;
    const Index tall = 1 + random.below(9);
    const Index wide = 1 + random.below(9);
    const auto preloaded = std::make_shared<const PackedMatrix>(values);
    CHECK(Grid(values).reduce(tall, wide)(row / tall, col / wide) == -9);
    CHECK(Grid(preloaded, *preloaded).transposed().reduce(wide, tall)(col / wide, row / tall) == -9);
  }
}

TEST_CASE("a heatmap is painted with its scale's colours, its gain and its mask") {
  const Theme theme;
  Offscreen screen(40, 40, 2);
  Canvas canvas(screen.fonts(), theme);
  Matrix values(2, 2);
  values << 4, 4, -4, 0;
  const ColorScale scale = signed_scale(theme, 4);
  canvas.add("", {0, 0, 20, 20}, Heatmap{Grid(values), scale, 0.5F, Diagonals::causal(), theme.masked});
  const Image image = screen.render(canvas.drawing, theme.ink);
  CHECK(image.pixels[19 * 40 + 19] == to_pixel(scale(2)));
  CHECK(image.pixels[20] == to_pixel(theme.masked));
  CHECK(image.pixels[800] == to_pixel(scale(-2)));
  CHECK(image.pixels.back() == to_pixel(theme.panel));
  CHECK(to_pixel(theme.masked) != to_pixel(scale(0)));
}

TEST_CASE("more than 65,536 vertices are drawn whole, and neighbours neither overlap nor leave gaps") {
  const Theme theme;
  Offscreen screen(320, 320, 1);
  Canvas canvas(screen.fonts(), theme);
  for (int row = 0; row < 160; ++row) {
    for (int col = 0; col < 160; ++col) canvas.box("", {2.0F * col, 2.0F * row, 2, 2}, {{0, 0, 0, 0.5F}});
  }
  const Image image = screen.render(canvas.drawing, {1, 1, 1, 1});
  CHECK(std::ranges::count(image.pixels, 0xFF7F7F7FU) == 320 * 320);
}

TEST_CASE("a character that cannot be drawn shows as its code point, never as a replacement mark") {
  Offscreen screen(40, 40, 1);
  const auto drawn = [&](std::string_view text) {
    std::string all;
    for (const PlacedRun& run : screen.fonts().lay_out(text, 14, Face::regular)) all += run.shaped.text;
    return all;
  };
  CHECK(drawn("é × 🙂 \xE6") == "é × ‹U+1F642› \\xE6");
  CHECK((drawn("早") == "早" || drawn("早") == "‹U+65E9›"));
}

TEST_CASE_FIXTURE(Harness, "the viewer of the output projection zooms to the weights' own digits") {
  Offscreen screen(1280, 720, 1);
  perform([](AppState& edited) { actions::set_gain(edited, {0, 2}, 0.5F); });
  perform(click(draw(screen), "w_o/enlarge"));
  perform(click(draw(screen), "enlarged/digits"));
  const Matrix weights = run().model->transformer->weights.blocks[0].attention.output.weight.unpack();
  const Drawing drawing = draw(screen);
  const auto cell = std::ranges::find(drawing.elements, "w_o2/digits0.0", &Element::id);
  const auto column = std::ranges::find_if(
      drawing.elements, [](const Element& element) { return element.id.starts_with("enlarged/column"); });
  REQUIRE((cell != drawing.elements.end() && column != drawing.elements.end()));
  CHECK(std::get<Text>(cell->shape).text ==
        number(0.5F * weights(32, std::stoi(std::get<Text>(column->shape).text)), 3));
}

TEST_SUITE_END();

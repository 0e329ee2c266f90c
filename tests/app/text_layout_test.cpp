// Scripts that join, reorder or run from right to left.
#include "app/drawing/canvas.hpp"
#include "app/render/offscreen.hpp"
#include "app/render/system_fonts.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("text_layout");

namespace {

struct Layout {
  std::vector<PlacedRun> runs(std::string_view text) { return fonts.lay_out(text, 20, Face::regular); }
  /// From left to right.
  std::vector<unsigned> glyphs(std::string_view text) {
    std::vector<unsigned> ids;
    for (const PlacedRun& run : runs(text))
      std::ranges::transform(run.shaped.glyphs, std::back_inserter(ids), &ShapedRun::Glyph::id);
    return ids;
  }
  unsigned glyph(std::string_view letter) { return glyphs(letter).at(0); }
  /// The runs' texts from left to right, between bars.
  std::string order(std::string_view text) {
    std::string all;
    for (const PlacedRun& run : runs(text)) all += run.shaped.text + '|';
    return all;
  }
  bool lacks(std::string_view letter) {
    return skip_if(order(letter).starts_with("‹U+"), fmt::format("no font has {}", letter));
  }

  Fonts fonts;
};

/// What `work` returns on each of `count` threads that run at once.
template <typename Work>
auto on_threads(int count, const Work& work) {
  std::vector<std::invoke_result_t<Work>> results(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (auto& result : results) threads.emplace_back([&] { result = work(); });
  for (std::jthread& thread : threads) thread.join();
  return results;
}

}  // namespace

TEST_CASE_FIXTURE(Layout, "Hebrew runs from right to left, with its numbers and any Latin the right way round") {
  CHECK(glyphs("אבג") == std::vector{glyph("ג"), glyph("ב"), glyph("א")});
  CHECK(order("אבג 12 דהו") == "דהו| |12| |אבג|");
  CHECK(order("“אב” looks at") == "“|אב|” looks at|");
  CHECK(glyphs("אב (ג)").front() == glyph("("));
}

TEST_CASE_FIXTURE(Layout, "Arabic letters take their joined forms") {
  // Unicode has those forms as characters too: beh initial, medial and final, and lam with alef.
  CHECK(glyphs("ببب") == std::vector{glyph("\uFE90"), glyph("\uFE92"), glyph("\uFE91")});
  CHECK(glyphs("لا") == std::vector{glyph("\uFEFB")});
}

TEST_CASE_FIXTURE(Layout, "Hindi's short i stands before its consonant, and consonants join") {
  if (lacks("क")) return;
  CHECK(glyphs("कि").size() == 2);
  CHECK(glyphs("कि").back() == glyph("क"));
  CHECK(glyphs("क्ष").size() == 1);
}

TEST_CASE_FIXTURE(Layout, "Thai marks take no room, and a line never breaks before one") {
  if (lacks("น")) return;
  CHECK(fonts.width("นี้", 20, Face::regular) == doctest::Approx(fonts.width("น", 20, Face::regular)));
  const Theme theme;
  for (int width = 30; width < 60; ++width) {
    Canvas canvas(fonts, theme);
    canvas.paragraph("", {0, 0, 1.0F * width, 500}, "นี้นี้นี้นี้นี้นี้นี้นี้นี้", {20});
    CHECK(canvas.drawing.elements.size() > 1);
    for (const Element& line : canvas.drawing.elements) CHECK(std::get<Text>(line.shape).text.starts_with("น"));
  }
}

TEST_CASE_FIXTURE(Layout, "any text keeps all its bytes, and its clusters account for them and for its glyphs") {
  const std::vector<std::string> pieces = {"a", "fi", " ", "1", "(", "א", "ب", "لا", "\u064E", "\u0301", "\u200D", "→"};
  Random random(63);
  for (int trial = 0; trial < 500; ++trial) {
    std::string text;
    for (int count = random.below(9); count > 0; --count) text += random.pick(pieces);
    std::size_t bytes = 0;
    for (const PlacedRun& run : runs(text)) {
      ShapedRun::Cluster sum;
      for (const ShapedRun::Cluster& cluster : run.shaped.clusters)
        sum = {sum.bytes + cluster.bytes, sum.glyphs + cluster.glyphs};
      CHECK(sum.bytes == std::ssize(run.shaped.text));
      CHECK(sum.glyphs == std::ssize(run.shaped.glyphs));
      bytes += run.shaped.text.size();
    }
    CHECK_MESSAGE(bytes == text.size(), text);
  }
}

TEST_CASE("a text box is given a shaped copy only for scripts that need one") {
  for (const char* text : {"a שלום", "مرحبا", "हिन्दी", "น้ำ"}) CHECK_MESSAGE(needs_shaping(text), text);
  for (const char* text : {"", "café 1 →", "早上好", "Привет", "\xE6"}) CHECK_MESSAGE(!needs_shaping(text), text);
}

TEST_CASE("a text without spaces fills each line but the last") {
  Offscreen screen(300, 300, 1);
  const Theme theme;
  Canvas canvas(screen.fonts(), theme);
  const float width = canvas.width(std::string(10, 'x'), {16}) + 1;
  canvas.paragraph("text", {0, 0, width, 300}, std::string(25, 'x'), {16});
  REQUIRE(canvas.drawing.elements.size() == 3);
  CHECK(canvas.drawing.elements[1].rect.w == doctest::Approx(canvas.drawing.elements[0].rect.w));
  CHECK(canvas.drawing.elements[2].rect.w == doctest::Approx(canvas.drawing.elements[0].rect.w / 2));
}

TEST_CASE("several threads draw text at once, and get the same pixels") {
  const auto picture = [] {
    Offscreen screen(300, 60, 1);
    const Theme theme;
    Canvas canvas(screen.fonts(), theme);
    canvas.text("", {10, 30}, "Heads שלום 早上好 W^{O}", {24});
    return screen.render(canvas.drawing, theme.panel).pixels;
  };
  const auto pictures = on_threads(3, picture);
  CHECK(std::ranges::count(pictures, picture()) == 3);
  CHECK(std::ranges::count(pictures[0], to_pixel(Theme().panel)) < 300 * 60 - 500);
}

TEST_CASE("several threads search the system's fonts at once, and find the same ones") {
  const auto search = [] {
    std::vector<fs::path> found;
    for (const char32_t point : {U'क', U'早', U'น'}) found.push_back(find_system_font(point).value_or(FontFile()).path);
    return found;
  };
  const auto found = on_threads(4, search);
  CHECK(std::ranges::count(found, search()) == 4);
}

TEST_SUITE_END();

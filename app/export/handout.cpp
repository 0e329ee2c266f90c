#include "app/export/handout.hpp"

#include <fmt/format.h>
#include "app/drawing/magnify.hpp"
#include "app/export/figure_renderer.hpp"
#include "app/render/pdf.hpp"
#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/screen.hpp"

namespace llmx {
namespace {

constexpr PixelSize kPage{595, 842};
constexpr Rect kBody{56, 40, 483, 756};
constexpr float kPictureHeight = kBody.w * kPreviewSize.y / kPreviewSize.x;
/// Pixels to a point: so many that small type is not rounded to them.
constexpr float kFineness = 4;

/// Lays blocks down the pages.
class Pages {
 public:
  Pages(Fonts& fonts, const Theme& theme, std::string title)
      : fonts_(fonts), theme_(theme), title_(std::move(title)), document_(fonts, 1 / kFineness, title_) {}

  /// Starts a new page unless that much is left of this one.
  void need(float height) {
    if (y_ + height > kBody.bottom() && y_ > kBody.y) turn();
  }

  float height_of(const std::string& markup, const TextStyle& style) const {
    return Canvas(fonts_, theme_).paragraph_height(kBody.w, markup, style);
  }

  void write(const std::string& markup, const TextStyle& style, float gap) {
    Canvas block(fonts_, theme_);
    const float height = block.paragraph("", {kBody.x, 0, kBody.w, 0}, markup, style);
    float offset = y_;
    for (Element& element : block.drawing.elements) {
      if (element.rect.bottom() + offset > kBody.bottom()) {
        turn();
        offset = kBody.y - element.rect.y;
      }
      element.rect.y += offset;
      page_.elements.push_back(std::move(element));
    }
    y_ = offset + height + gap;
  }

  void place(Drawing picture) {
    need(kPictureHeight);
    Drawing small = magnified({std::move(picture.elements)}, kBody.w / kPreviewSize.x, {kBody.x, y_});
    std::ranges::move(small.elements, std::back_inserter(page_.elements));
    page_.elements.push_back({"", {kBody.x, y_, kBody.w, kPictureHeight}, Box{{}, theme_.frame, 0, 0.5F}});
    y_ += kPictureHeight + 10;
  }

  std::string finish() {
    turn();
    return document_.finish();
  }

 private:
  void turn() {
    Canvas footer(fonts_, theme_);
    footer.drawing = std::exchange(page_, {});
    footer.text("", {kBody.x, kBody.bottom() + 18}, literal(excerpt(title_, 200)),
                {8, theme_.muted, Align::left, false, kBody.w - 40});
    footer.text("", {kBody.right(), kBody.bottom() + 18}, std::to_string(++pages_), {8, theme_.muted, Align::right});
    document_.add_page(footer.drawing, kPage.as_vector() * kFineness, theme_.panel);
    y_ = kBody.y;
  }

  Fonts& fonts_;
  const Theme& theme_;
  std::string title_;
  PdfDocument document_;
  Drawing page_;
  float y_ = kBody.y;
  int pages_ = 0;
};

/// A picture that the next click only adds words to is left out.
bool is_worth_a_picture(const Slide& slide, std::size_t cues) {
  if (cues == slide.script.size()) return true;
  const Cue& next = slide.script[cues];
  return next.quiz == Quiz::revealed || next != Cue{.quiz = next.quiz, .caption = next.caption};
}

}  // namespace

PixelSize export_handout(Session& session, const LessonText& lesson_text, const fs::path& path,
                         const std::stop_token& stop, const ProgressListener& on_progress) {
  const std::shared_ptr<const Deck> deck = session.state().deck.current;
  if (!deck || deck->slides.empty())
    throw Error("A handout needs a deck with at least one scene. Give one with --scene.");
  // Paper is white.
  const Theme theme =
      Theme::of(session.state().settings.palette == Palette::contrast ? Palette::contrast : Palette::light);
  Offscreen screen(64, 64, kFineness);
  Pages pages(screen.fonts(), theme, deck->title);
  pages.write(literal(deck->title), {20, {}, Align::left, true}, 8);

  for (int index = 0; index < std::ssize(deck->slides); ++index) {
    const Slide& slide = deck->slides[index];
    const TextStyle prose{10};
    pages.need(24 + std::min(pages.height_of(literal(slide.notes), prose), 300.0F) + kPictureHeight + 6);
    pages.write(fmt::format("{}  {}", index + 1, literal(slide.title)), {13, theme.accent, Align::left, true}, 2);
    pages.write(literal(slide.notes), prose, 6);
    for (int cues = 0; cues <= std::ssize(slide.script); ++cues) {
      if (!is_worth_a_picture(slide, cues)) continue;
      const auto go = [=](AppState& state) {
        state.presentation.is_on = true;
        presenting::go_to(state, index, cues);
      };
      settle_on(session, go, stop);
      pages.place(draw_screen({session.state(), session.results(), lesson_text}, theme, screen.fonts(), kPreviewSize));
    }
    if (on_progress) on_progress({"Drawing the handout", index + 1.0, static_cast<double>(deck->slides.size())});
  }
  write_atomically(path, pages.finish());
  return kPage;
}

}  // namespace llmx

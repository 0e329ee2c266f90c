#pragma once

#include "app/drawing/drawing.hpp"
#include "app/drawing/markup.hpp"

namespace llmx {

struct SetFormula;

enum class Align : std::uint8_t { left, centre, right };

struct TextStyle {
  float size = kSmallText;
  Color color = {};  // the theme's ink, if none
  Align align = Align::left;
  bool bold = false;
  /// Longer text is cut, with an ellipsis.
  float max_width = INFINITY;
  /// Reads upwards; `left` then means that it starts at the anchor.
  bool vertical = false;
  bool travels = false;
  /// A token or a name may be cut to fit its place. The program's own words may not, and a test holds them to that.
  bool may_be_shortened = false;
  /// With none, it is read aloud only within Canvas::prose().
  Role role = Role::none;
};

inline TextStyle as(Role role, TextStyle style) {
  style.role = role;
  return style;
}

inline TextStyle bold(float size, Align align = Align::left) { return {size, {}, align, true}; }
inline TextStyle bold(float size, const Color& color, Align align = Align::left) { return {size, color, align, true}; }
inline TextStyle shortenable(TextStyle style) {
  style.may_be_shortened = true;
  return style;
}

/// Cut to that width, as a token or a name may be.
inline TextStyle within(float width, TextStyle style) {
  style.max_width = width;
  return shortenable(style);
}

constexpr float kLineHeight = 1.42F;

/// Builds a Drawing. All text is markup.
class Canvas {
 public:
  Canvas(TextMeasurer& measurer, const Theme& colors) : theme(colors), measurer_(measurer) {}
  /// An empty canvas that measures and colours as this one does.
  Canvas blank() const { return blank_to_magnify(1); }
  /// The same for a drawing that will be magnified. Letters do not grow in exact proportion, so it measures them at
  /// their final size.
  Canvas blank_to_magnify(float factor) const;

  /// Small and grey.
  TextStyle note(Align align = Align::left, float max_width = INFINITY) const {
    return {kSmallText, theme.muted, align, false, max_width};
  }
  /// That size of prose, or height of a button, unless the screen is narrow.
  float prose_size(float usual) const { return is_narrow ? kLargeText : usual; }
  float button_height(float usual = 28) const { return is_narrow ? kTouchSize : usual; }

  Element& add(std::string id, const Rect& rect, decltype(Element::shape) shape);
  Element& box(std::string id, const Rect& rect, const Box& box) { return add(std::move(id), rect, box); }
  Element& dot(std::string id, Vec2 centre, float radius, const Color& fill, const Color& stroke = {}, float width = 1);
  Element& path(std::string id, std::vector<Vec2> points, const Color& stroke, float width = 1, const Color& fill = {});
  void arrow(const std::string& id, Vec2 from, Vec2 to, const Color& color, float width = 1.5F);
  /// From the bottom of one rectangle to the top of the other or, if `horizontal`, from its right to the other's left.
  Element& ribbon(std::string id, const Rect& from, const Rect& to, const Color& color, bool horizontal = false);

  /// One line, with the anchor at half its height. Gives its bounds. A formula that is too tall is written as it reads.
  Rect text(const std::string& id, Vec2 anchor, std::string_view markup, const TextStyle& style = {});
  /// The same at the middle of that side of `place` to which it is aligned.
  Rect label(const std::string& id, const Rect& place, std::string_view markup, const TextStyle& style = {}) {
    return text(id, {place.x + place.w * static_cast<float>(style.align) / 2, place.mid_y()}, markup, style);
  }
  /// Likewise at one end of `row`, off which it cuts its own width and the gap.
  void take_label(const std::string& id, Rect& row, float gap, std::string_view markup, const TextStyle& style) {
    const float used = label(id, row, markup, style).w;
    style.align == Align::right ? row.take_right(used, gap) : row.take_left(used, gap);
  }
  /// The first of `wordings` that fits style.max_width, or else the last.
  Rect best_fit(const std::string& id, Vec2 anchor, std::initializer_list<std::string> wordings,
                const TextStyle& style);
  float width(std::string_view markup, const TextStyle& style = {});
  /// Wraps to the width of `area`, from its top. Lines that start with "- " are a list. Gives the height used.
  float paragraph(const std::string& id, const Rect& area, std::string_view markup, const TextStyle& style);
  void take_paragraph(const std::string& id, Rect& area, float gap, std::string_view markup, const TextStyle& style) {
    area.take_top(paragraph(id, area, markup, style), gap);
  }
  float paragraph_height(float width, std::string_view markup, const TextStyle& style) const;
  /// The style at the largest size, down to `least`, at which the paragraph fits.
  TextStyle fitted(const Rect& area, std::string_view markup, TextStyle style, float least = kSmallText) const {
    while (style.size > least && paragraph_height(area.w, markup, style) > area.h) --style.size;
    return style;
  }
  /// From the paragraph's top. A tall formula lowers it.
  float first_line_middle(float width, std::string_view markup, const TextStyle& style) const;

  /// Valid until the next control is added.
  Control& control(std::string id, const Rect& rect);
  void figure(Figure figure);
  void describe(Passage passage);
  void append(Drawing other);

  /// Changes how everything is added for as long as it lives.
  class Scope {
   public:
    Scope(Canvas& canvas, float opacity, const Rect& clip, int layer, std::optional<std::string> prose = {});
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Canvas& canvas_;
    float opacity_;
    Rect clip_;
    int layer_;
    std::optional<std::string> prose_;
  };
  [[nodiscard]] Scope faded(float opacity) { return {*this, opacity, kEverywhere, layer_}; }
  [[nodiscard]] Scope clipped(const Rect& clip) { return {*this, 1, clip, layer_}; }
  [[nodiscard]] Scope overlay() { return {*this, 1, kEverywhere, 1}; }

  /// Each text is read aloud as a paragraph or, with an id, all as one.
  [[nodiscard]] Scope prose(std::string id = {}) { return {*this, 1, kEverywhere, layer_, std::move(id)}; }
  /// For a dialog: an overlay that is read aloud, while nothing under it can be reached.
  [[nodiscard]] Scope modal();

  /// For a canvas that will hold a screen or a stage. Elements are large, so growing step by step costs a frame much.
  void reserve();

  const Theme& theme;
  Drawing drawing;
  /// The screen is one column, as on a phone: its prose is larger, and its buttons are for fingers.
  bool is_narrow = false;

 private:
  struct Piece {
    std::string text, term;
    Face face;
    float size, rise, width;
    std::shared_ptr<const SetFormula> formula = {};  // `text` is then how it reads
  };
  using Line = std::vector<Piece>;

  float width_at(std::string_view text, float size, Face face) const {
    return measurer_.width(text, size * magnification_, face) / magnification_;
  }
  /// Legible in a picture that is scaled down.
  float least_size(const TextStyle& style) const {
    const bool is_for_paper = style.size < kSmallText && magnification_ >= 1;
    return is_for_paper ? 0 : kSmallText / std::min(1.0F, magnification_);
  }
  Piece measure(const Span& span, std::string text, const TextStyle& style) const;
  /// In one piece, or else in several, if that would be wider than `width`.
  Line measure_formula(const Span& span, float width, const TextStyle& style) const;
  Line shape(std::string_view markup, const TextStyle& style) const;
  std::vector<Line> wrap(std::string_view markup, float width, const TextStyle& style) const;
  void describe_text(const std::string& id, std::string_view markup, Role role);
  bool shorten(Line& line, float width) const;
  void place_formula(const std::string& id, Vec2 origin, const Piece& piece, const Color& color);
  Rect place(const std::string& id, Vec2 anchor, const Line& line, const TextStyle& style, bool shortened);

  TextMeasurer& measurer_;
  float magnification_ = 1;
  float opacity_ = 1;
  Rect clip_ = kEverywhere;
  int layer_ = 0;
  std::optional<std::string> prose_;
};

}  // namespace llmx

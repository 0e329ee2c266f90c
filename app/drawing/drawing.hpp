#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/drawing/action.hpp"
#include "app/drawing/grid.hpp"
#include "app/drawing/pixels.hpp"
#include "app/drawing/style.hpp"

/// A picture as data: what to paint, and what reacts to the pointer. It knows no graphics library.
namespace llmx {

enum class Face : std::uint8_t { regular, bold, italic, mono };

struct Box {
  Color fill, stroke;
  float radius = 0;
  float stroke_width = 1;
  bool dashed = false;
};

/// One run of one face. Its element's rectangle is `size` high, with the baseline at kBaseline of that.
struct Text {
  static constexpr float kBaseline = 0.8F;

  std::string text;
  float size = kSmallText;
  Face face = Face::regular;
  Color color;
  bool vertical = false;   // reads upwards
  bool shortened = false;  // cut to fit, with an ellipsis
  bool may_be_shortened = false;
  /// In a formula, whose letters mean little without their places: the first run reads as all of it, the others as
  /// nothing.
  std::optional<std::string> reading = {};
  bool is_read = false;  // a passage or a control has its words

  const std::string& readable() const { return reading ? *reading : text; }
};

/// Points are fractions of the element's rectangle, so that moving the rectangle moves the path.
struct Path {
  std::vector<Vec2> points;
  Color stroke, fill;  // only a convex path may be filled
  float width = 1;
};

/// A soft band from one edge of its rectangle to the opposite one. The ends are fractions of those edges.
struct Ribbon {
  float from_start = 0, from_end = 1, to_start = 0, to_end = 1;
  Color color;
  bool horizontal = false;
};

struct Heatmap {
  Grid grid;
  ColorScale scale;
  float gain = 1;
  Diagonals open;  // the other cells are masked
  Color masked;
  /// The id under which its title, shape and axis captions are drawn. Empty on the map, where captions
  /// come and go with the distance.
  std::string figure;
};

/// A picture from a file, stretched over its rectangle.
struct Bitmap {
  std::shared_ptr<const Image> image;
};

/// Where an element comes from or goes to, when the neighbouring beat does not have it.
struct Link {
  std::string id;
  Rect part{0, 0, 1, 1};
};

struct Element {
  /// The same id in two beats is the same thing, which moves from one place to the other.
  std::string id;
  Rect rect;
  std::variant<Box, Text, Path, Ribbon, Heatmap, Bitmap> shape;
  float opacity = 1;
  Rect clip = kEverywhere;
  Link from, to;
  /// Text that moves between beats. Other text fades out and in, so that it never crosses other text.
  bool travels = false;
  /// 0 for the screen itself; 1 for what lies over it.
  int layer = 0;
};

/// How far one notch of the wheel scrolls.
constexpr float kWheelStep = 48;

struct Pointer {
  Vec2 at;
  Vec2 moved;  // since the last frame
  float wheel = 0;
};

struct MenuItem {
  std::string label, detail;  // markup
  Action action;              // an item with none is a heading
  bool checked = false;
  bool compact = false;  // a word in a row of words
};

struct Menu {
  std::vector<MenuItem> items;
  /// A box to type in, below the items.
  std::string prompt;
  std::function<Action(const std::string&)> on_submit;

  void add(MenuItem item) { items.push_back(std::move(item)); }
};

struct Control {
  std::string id;
  Rect rect;
  /// Markup. An empty result shows nothing.
  std::function<std::string(Vec2)> tooltip;
  std::function<Action(const Pointer&)> on_click, on_drag, on_wheel;
  Action on_release;
  /// Arrow keys, while it has the keyboard's focus: −1 or +1.
  std::function<Action(int)> on_nudge;
  std::function<Menu()> menu;
  /// What the pointer means while it rests here.
  std::string term;
  std::function<std::optional<Index>(Vec2)> token_at;
  /// The corner radius of the tint under the pointer; none for no tint.
  std::optional<float> highlight;
  /// For a matrix: its columns and rows, through which the arrow keys move.
  Vec2 cells;
  /// Takes the clipboard's text, on a click or Ctrl+V.
  std::function<Action(const std::string&)> on_paste;
  /// Put on the clipboard by a click.
  std::string copies;
  /// For a finger that moves by so much over an area that scrolls. No action, if the area cannot go that way.
  std::function<Action(Vec2)> on_slide;
  /// Scrolls it into view, if part of it is out.
  Action reveal;
  Rect whole;  // with that part

  // For whoever cannot see it.
  std::string name;               // markup; if empty, the text that stands on it
  std::string value;              // of a slider, as markup
  std::optional<float> position;  // of a slider's knob, from 0 to 1
  bool is_chosen = false, is_disabled = false;
  std::size_t passages_before = 0;
};

/// Where the user is typing.
struct TextBox {
  enum class Kind : std::uint8_t { line, wrapped_line, lines };

  std::string id;
  Rect rect;
  std::string text;
  Kind kind = Kind::line;
  std::function<Action(const std::string&)> on_change;
  Action on_leave;
  Action on_enter = {};
  /// Where in several lines the caret starts, in bytes; at the end, if none.
  std::optional<std::size_t> caret = {};
};

struct TensorView;

/// A heatmap or a plot that can be exported alone.
struct Figure {
  std::string id, title;  // the title is markup
  Rect rect;
  std::shared_ptr<const TensorView> matrix = {};
};

/// A button's text makes no passage, since it names the control.
enum class Role : std::uint8_t { none, heading, paragraph, news, formula, table, button };

/// What a part of the picture is and says, for whoever cannot see it. All its text is markup.
struct Passage {
  Role role;
  std::string id;
  std::string text;

  /// A table's rows. The first names the columns, and each of the others starts with its name.
  std::vector<std::vector<std::string>> rows = {};
  bool operator==(const Passage&) const = default;
};

struct Drawing {
  std::vector<Element> elements;  // back to front
  std::vector<Control> controls;  // later ones win where they overlap
  std::vector<Figure> figures;
  std::vector<Rect> panels;  // between which the keyboard's focus can jump
  std::optional<TextBox> text_box;
  std::vector<Passage> passages;  // in reading order
  bool is_dialog = false;
};

/// How wide text is. The renderer supplies it, so that layout needs no graphics.
class TextMeasurer {
 public:
  virtual ~TextMeasurer() = default;
  virtual float width(std::string_view text, float size, Face face) = 0;
};

}  // namespace llmx

#pragma once

#include "app/views/parts/shape_scale.hpp"

/// Matrices with their labels.
namespace llmx {

constexpr float kAxisRoom = 19;     // left of a matrix, for its row axis
constexpr float kCaptionRoom = 56;  // below it, for its column axis, title, shape and legend

struct CellOptions {
  /// The id of the captions that describe it, when several matrices share them.
  std::string figure = {};
  Link from = {}, to = {};
  bool framed = true;
  /// Outlines the row of the token being followed.
  bool marks_token = true;
  /// The part to show; all of it if empty.
  Cells window = {};
  /// How much of it has been written so far, from the top.
  float written = 1;
  bool sets_first_aside = false;  // for a pattern
  /// In place of inspecting the cell.
  std::function<Action(Index row, Index col)> on_click = {};
};

/// The cells alone, with their values on hover, digits when they are large enough, and enlargement on a scroll.
void draw_cells(Stage& stage, const TensorView& view, const Rect& rect, const CellOptions& options = {});

/// In a pretrained decoder most heads give most of their attention to the first token, which washes out all else.
bool rests_on_first_token(const Run& run, int layer);
/// Scales a pattern's colours to its other columns. Gives the first column in grey, to be drawn over it.
Heatmap set_first_aside(Heatmap& pattern, const Theme& theme);

constexpr float kDigitsWidth = 40;  // of a cell
/// The value in each cell of a heatmap that fills `rect`, if they fit.
void draw_digits(Canvas& canvas, const std::string& id, const Heatmap& heatmap, const Rect& rect);
/// For export. draw_cells lists its own.
Figure figure_of(const Context& context, const TensorView& view, const Rect& rect);

struct CaptionOptions {
  /// The width that the captions may take, centred on the matrix; its own width and a little more if 0.
  float room = 0;
  /// How far left of the matrix the row axis starts, to clear token labels.
  float gutter = 0;
  bool legend = true;
  std::string shape = {};  // in place of the matrix's own
  bool rows_on_right = false;
};

/// A head's, strong enough for text, or else ink.
Color title_color(const Stage& stage, const TensorView& view);
/// Axis captions, title, shape and legend, in kAxisRoom and kCaptionRoom around `rect`.
void draw_captions(Stage& stage, const std::string& figure, const TensorView& view, const Rect& rect,
                   const CaptionOptions& options = {});

/// Cells and captions together.
void draw_figure(Stage& stage, const TensorView& view, const Rect& rect, const CaptionOptions& captions = {},
                 const CellOptions& cells = {});

/// Title, shape, axes and legend on one line, for a row of matrices that share them. Gives the room that is left before
/// the legend.
Rect draw_heading(Stage& stage, const std::string& figure, const TensorView& view, Rect row, const std::string& shape,
                  bool legend = true);
/// The same, in a column of their own at the left.
void draw_row_captions(Stage& stage, const std::string& figure, const TensorView& view, const std::string& title,
                       const Rect& area);

/// Gives its width. `anchor` is its middle if centred, and otherwise that end.
float draw_legend(Stage& stage, const std::string& id, const ColorScale& scale, Vec2 anchor, Align align, float room);

/// The room that token labels want, up to `most`.
float token_label_room(Stage& stage, float most);

struct TokenLabels {
  bool columns = false;  // below the matrix, reading upwards; otherwise left of it
  float room = 60;
  /// Kept when the labels have to thin out.
  std::optional<Index> favourite = {};
  Index first = 0, count = 0;                       // all tokens if count is 0
  const std::vector<std::string>* texts = nullptr;  // in place of the run's tokens
  bool after = false;                               // right of the rows
  /// Kept as well, in this order, as far as there is room.
  std::vector<Index> also_kept = {};
};

/// The keys that get a tenth or more of a row of attention, and at least one; the strongest first.
std::vector<Index> attended_keys(const MatrixView& weights);
/// For the keys of the shown layer, under a head's pattern. Those that the followed token attends to always stay.
void draw_key_labels(Stage& stage, const std::string& id, const Rect& cells, float room, int head);

/// Labels with an empty id are the same from step to step, and travel. Gives the tokens that got one.
std::vector<Index> draw_token_labels(Stage& stage, const std::string& id, const Rect& cells, const TokenLabels& labels);

/// Numbers beside the rows, or under the columns, as many as fit.
void draw_index_labels(Stage& stage, const Rect& cells, Index first, Index count, bool columns);

void draw_operator(Stage& stage, const std::string& id, Vec2 at, const char* sign);
void draw_outline(Stage& stage, const std::string& id, const Rect& rect, const Color& color, float width = 1.5F);

}  // namespace llmx

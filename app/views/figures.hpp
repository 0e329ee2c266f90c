#pragma once

#include "app/views/context.hpp"
#include "app/views/parts/tensors.hpp"
#include "core/base/error.hpp"

namespace llmx {

/// Parts of the screen on a page of their own.

struct PixelSize {
  int width = 0, height = 0;
  Vec2 as_vector() const { return {static_cast<float>(width), static_cast<float>(height)}; }
};
/// Reads "1920x1080". Throws an Error that gives the limits.
PixelSize parse_size(const std::string& text);

/// In points, of which an inch has 72. Reads "85mm", "8.5cm", "3.3in" or "240pt", and throws an Error for anything
/// else.
float parse_width(const std::string& text);
/// The value at which a figure's colours are full. Throws an Error unless it is a positive number.
float parse_color_range(const std::string& text);

/// The size at which figures are looked for, in layout units.
constexpr Vec2 kFigureScreen{1600, 900};

/// One of the screen's figures or, by its name and any head's number, any matrix of the shown layer. Throws an Error
/// that lists the choices.
Figure find_figure(const Context& context, const Theme& theme, const Drawing& screen, const std::string& id);

/// The room that a figure needs around its rectangle when it is cut out.
inline Rect figure_window(const Figure& figure) { return figure.rect.inset(-7); }

Drawing draw_stage_alone(Context context, Canvas canvas, Vec2 size);
/// The Lab's figure that the context names.
Drawing draw_lab_figure_alone(Context context, Canvas canvas, Vec2 size);
/// With its title, legend and labelled axes.
Drawing draw_matrix_alone(Context context, Canvas canvas, const Figure& figure, Vec2 size);

/// As the screen shows them, with the gains.
Matrix matrix_values(const Run& run, const TensorView& view);
/// Empty for an axis of plain indices.
std::vector<std::string> axis_labels(const Run& run, const Axis& axis, Index count);

}  // namespace llmx

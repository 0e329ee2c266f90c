#include "app/views/parts/figure.hpp"

namespace llmx {
namespace {

/// The positions that get a label: the wanted ones first, then evenly spaced ones that keep clear of them.
std::vector<Index> thin_out(Index first, Index count, float pitch, const std::vector<Index>& wanted) {
  // Thinned labels fall between pixels, and may be rounded towards each other.
  const Index stride = pitch > kSmallText - 0.01F ? 1 : static_cast<Index>(std::ceil((kSmallText + 0.5F) / pitch));
  std::vector<Index> kept;
  const auto offer = [&](Index at) {
    const bool crowded = std::ranges::any_of(kept, [&](Index other) { return std::abs(other - at) < stride; });
    if (at >= first && at < first + count && !crowded) kept.push_back(at);
  };
  std::ranges::for_each(wanted, offer);
  for (Index at = first + count - 1; at >= first; --at) offer(at);
  return kept;
}

}  // namespace

float draw_legend(Stage& stage, const std::string& id, const ColorScale& scale, Vec2 anchor, Align align, float room) {
  constexpr Index kSteps = 17;
  constexpr float kSpace = 4;
  Canvas& canvas = stage.canvas;
  const std::string limit = short_number(scale.limit);
  std::string low = scale.from_zero ? "0" : "−" + limit;
  std::string high = scale.from_zero ? limit : "+" + limit;
  float bar = 44;
  const auto total = [&] { return canvas.width(low) + canvas.width(high) + bar + 2 * kSpace; };
  if (total() > room && !scale.from_zero) {
    low.clear();
    high = "±" + limit;
    bar = 24;
  }
  const float width = total();
  Rect row{anchor.x - width * static_cast<float>(align) / 2, anchor.y - 4, width, 8};
  canvas.label(id + "/low", row.take_left(canvas.width(low), kSpace), low, stage.note());
  const Rect strip = row.take_left(bar, kSpace);
  const Matrix steps = Eigen::RowVectorXf::LinSpaced(kSteps, scale.from_zero ? 0 : -scale.limit, scale.limit);
  for (Index i = 0; i < kSteps; ++i)
    canvas.box(fmt::format("{}/step{}", id, i), strip.column(i, kSteps), {scale(steps(0, i))});
  canvas.box(id + "/frame", strip, {{}, stage.theme.frame});
  canvas.label(id + "/high", row, high, stage.note());
  return width;
}

Color title_color(const Stage& stage, const TensorView& view) {
  for (int head = 0; head < std::ssize(stage.theme.heads); ++head) {
    if (view.color == stage.theme.head(head)) return stage.theme.head_ink(head);
  }
  return view.color.a > 0 ? mix(view.color, stage.theme.ink, 0.25F) : stage.theme.ink;
}

void draw_captions(Stage& stage, const std::string& figure, const TensorView& view, const Rect& rect,
                   const CaptionOptions& options) {
  Canvas& canvas = stage.canvas;
  const float room = options.room > 0 ? options.room : rect.w + 16;
  const float x = rect.mid_x();
  TextStyle axis = stage.note(Align::centre);
  // Under a very narrow matrix, it keeps clear of the words at the left.
  canvas.text(figure + "/cols", {std::max(x, rect.x - 4 + canvas.width(view.cols.name) / 2), rect.bottom() + 10},
              view.cols.name, axis);
  axis.vertical = true;
  const float rows_x = options.rows_on_right ? rect.right() + 12 : rect.x - options.gutter - 12;
  canvas.text(figure + "/rows", {rows_x, rect.mid_y()}, view.rows.name, axis);

  const TextStyle title{14, title_color(stage, view), Align::left, true};
  const std::string shape = options.shape.empty() ? view.shape() : options.shape;
  const float title_width = canvas.width(view.title, title);
  const float line_width = title_width + 7 + canvas.width(shape);
  const bool one_line = line_width <= room;
  const float left = x - (one_line ? line_width : title_width) / 2;
  const float y = rect.bottom() + 30;
  const Rect heading = canvas.text(figure + "/title", {left, y}, view.title, title);
  canvas.text(figure + "/shape", one_line ? Vec2{heading.right() + 7, y + 0.7F} : Vec2{x, y + 18}, shape,
              stage.note(one_line ? Align::left : Align::centre));
  if (options.legend)
    draw_legend(stage, figure + "/legend", view.scale, {x, y + (one_line ? 19.0F : 34.0F)}, Align::centre, room);
  if (view.ref)
    add_click(canvas, figure + "/enlarge", heading.inset(-4, -3), Action(actions::enlarge, *view.ref),
              stage.say("labels.enlarge"));
}

void draw_figure(Stage& stage, const TensorView& view, const Rect& rect, const CaptionOptions& captions,
                 const CellOptions& cells) {
  draw_cells(stage, view, rect, cells);
  draw_captions(stage, view.id, view, rect, captions);
}

Rect draw_heading(Stage& stage, const std::string& figure, const TensorView& view, Rect row, const std::string& shape,
                  bool legend) {
  Canvas& canvas = stage.canvas;
  canvas.take_label(figure + "/title", row, 10, view.title, bold(kBodyText, title_color(stage, view)));
  canvas.take_label(figure + "/shape", row, 10, shape, stage.note());
  canvas.take_label(figure + "/rows", row, 10, "↓ " + view.rows.name, stage.note());
  canvas.take_label(figure + "/cols", row, 10, "→ " + view.cols.name, stage.note());
  if (!legend) return row;
  if (view.open != Diagonals() && row.w > 150) {
    canvas.take_label(figure + "/masked", row, 4, stage.say("labels.masked"), stage.note(Align::right));
    canvas.box(figure + "/mask", row.take_right(10, 12).at_most(10, 10), {stage.theme.masked, stage.theme.frame});
  }
  draw_legend(stage, figure + "/legend", view.scale, row.right_middle(), Align::right, row.w);
  return row;
}

void draw_row_captions(Stage& stage, const std::string& figure, const TensorView& view, const std::string& title,
                       const Rect& area) {
  const float y = area.mid_y();
  stage.canvas.text(figure + "/title", {area.x, y - 17}, title,
                    bold(kNoteText, figure == view.term ? title_color(stage, view) : Color()));
  stage.canvas.text(figure + "/shape", {area.x, y + 1}, view.shape(), stage.note());
  const Rect rows = stage.canvas.text(figure + "/rows", {area.x, y + 17}, "↓ " + view.rows.name, stage.note());
  stage.canvas.text(figure + "/cols", {rows.right() + 5, y + 17}, "→ " + view.cols.name, stage.note());
}

float token_label_room(Stage& stage, float most) {
  if (std::max(stage.run().length(), stage.run().key_count()) > 64) return most;
  float widest = 24;
  for (const std::vector<Token>* tokens : {&stage.run().tokens, &stage.run().keys}) {
    for (const Token& token : *tokens)
      widest = std::max(widest, stage.canvas.width(literal(token.label), {.bold = true}) + 6);
    if (!stage.run().is_cross()) break;
  }
  return std::min(most, std::ceil(widest));
}

std::vector<Index> draw_token_labels(Stage& stage, const std::string& id, const Rect& cells,
                                     const TokenLabels& labels) {
  const Index count = labels.count > 0 ? labels.count : stage.run().length();
  const Index strong = labels.favourite.value_or(stage.pointed_token());
  const float pitch = (labels.columns ? cells.w : cells.h) / count;
  // On narrow cells, the first column's label sticks out under the last row's.
  const float gap = pitch < 4 ? 7 : 5;
  std::vector<Index> wanted = labels.also_kept;
  wanted.insert(wanted.begin(), strong);
  std::vector<Index> labelled = thin_out(labels.first, count, pitch, wanted);
  for (const Index at : labelled) {
    const float along = (at - labels.first + 0.5F) * pitch;
    const Vec2 anchor = labels.columns ? Vec2{cells.x + along, cells.bottom() + 4}
                                       : Vec2{labels.after ? cells.right() + 5 : cells.x - gap, cells.y + along};
    stage.canvas.text(fmt::format("{}/token{}", id, at), anchor,
                      labels.texts != nullptr ? literal((*labels.texts)[at]) : stage.token_text(at),
                      shortenable({kSmallText, at == strong ? stage.theme.ink : stage.theme.muted,
                                   labels.after ? Align::left : Align::right, at == strong, labels.room - gap,
                                   labels.columns, id.empty()}));
  }
  return labelled;
}

std::vector<Index> attended_keys(const MatrixView& weights) {
  const float least = std::min(0.1F, weights.maxCoeff());
  std::vector<Index> keys;
  for (Index key = 0; key < weights.cols(); ++key) {
    if (weights(0, key) >= least) keys.push_back(key);
  }
  std::ranges::stable_sort(keys, std::greater(), [&](Index key) { return weights(0, key); });
  return keys.empty() ? std::vector<Index>{0} : keys;
}

void draw_key_labels(Stage& stage, const std::string& id, const Rect& cells, float room, int head) {
  const Run& run = stage.run();
  const std::vector<std::string> keys = labels_of(run.keys);
  std::vector<Index> kept = attended_keys(run.shown_layer().patterns[head].row(stage.pointed_token()));
  if (!run.is_cross()) kept.push_back(stage.pointed_token());
  draw_token_labels(stage, id, cells, {true, room, kept.front(), 0, std::ssize(keys), &keys, false, kept});
}

void draw_index_labels(Stage& stage, const Rect& cells, Index first, Index count, bool columns) {
  const float pitch = (columns ? cells.w : cells.h) / count;
  Index stride = 1;
  while (stride * pitch < (columns ? 44 : 19)) stride *= 2;
  for (Index at = (first + stride - 1) / stride * stride; at < first + count; at += stride) {
    const float along = (at - first + 0.5F) * pitch;
    const Vec2 anchor = columns ? Vec2{cells.x + along, cells.bottom() + 11} : Vec2{cells.x - 11, cells.y + along};
    stage.canvas.text(fmt::format("enlarged/{}{}", columns ? "column" : "row", at), anchor, std::to_string(at),
                      stage.note(columns ? Align::centre : Align::right));
  }
}

void draw_operator(Stage& stage, const std::string& id, Vec2 at, const char* sign) {
  stage.canvas.text(id, at, sign, {kHeadingText, stage.theme.muted, Align::centre});
}

}  // namespace llmx

#include <numeric>

#include "app/views/parts/tensors.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

constexpr float kTermHeight = 22;

/// Goes to where the cell is shown with its own inputs.
void show(AppState& state, const CellRef& cell, const Config& config) {
  const TensorRef& matrix = cell.matrix;
  actions::seek(state, state.lesson->end_of(home_of(config, matrix)));
  actions::show_layer(state, matrix.layer);
  if (matrix.head != kAllHeads) state.scene.inputs.head = matrix.head;
  if (matrix.tensor == Tensor::z) state.scene.inputs.head = static_cast<int>(cell.col / config.d_k);
}

void draw_operand(Canvas& canvas, const Context& context, const std::string& id, const Operand& operand,
                  const Rect& rect) {
  const std::string shown = std::abs(operand.value) < 1000 || std::isinf(operand.value)
                                ? number(operand.value, std::abs(operand.value) < 10 ? 3 : 1)
                                : short_number(operand.value);
  canvas.text(id, {rect.right() - 3, rect.mid_y()}, shown,
              {kSmallText, operand.cell ? canvas.theme.accent : canvas.theme.ink, Align::right});
  if (!operand.cell) return;
  const auto follow = [cell = *operand.cell, config = context.config()](AppState& state) {
    state.scene.view.inspected.push_back(cell);
    show(state, cell, config);
  };
  add_click(canvas, id, rect.inset(0, 1), follow,
            "Where does this come from? " + title_of(context.config(), operand.cell->matrix.tensor))
      .highlight = 4;
}

void draw_total(Canvas& canvas, const std::string& id, Rect& area, const std::string& label, double value,
                bool strong) {
  const Rect row = area.take_top(kTermHeight);
  canvas.text(id + "/label", row.left_middle(), label,
              {13, strong ? Color() : canvas.theme.muted, Align::left, strong});
  canvas.text(id, row.right_middle(),
              std::abs(value) < 1e5 || std::isinf(value) ? number(value, 4) : short_number(value),
              {13, {}, Align::right, strong});
}

/// The largest terms, and the rest as one line, so that the column still adds up.
void draw_terms(Canvas& canvas, const Context& context, const Arithmetic& arithmetic, Rect& area) {
  std::vector<Term> terms = arithmetic.terms;
  const auto room = static_cast<std::size_t>(std::max(2.0F, area.h / kTermHeight - 3.4F));
  if (terms.size() > room)
    std::ranges::stable_sort(terms, std::greater(), [](const Term& term) { return std::abs(term.value()); });
  const std::size_t shown = std::min(terms.size(), room);
  double rest = arithmetic.sum;
  for (std::size_t i = 0; i < shown; ++i) {
    const Term& term = terms[i];
    const std::string id = fmt::format("inspector/term{}", i);
    Rect row = area.take_top(kTermHeight);
    if (i % 2 == 0) canvas.box(id + "/stripe", row.inset(-4, 0), {canvas.theme.backdrop, {}, 3});
    if (term.right) {
      draw_operand(canvas, context, id + "/product", {static_cast<float>(term.value())},
                   row.take_right(50).moved(3, 0));
      canvas.text(id + "/equals", row.take_right(10).centre(), "=", {kSmallText, canvas.theme.muted, Align::centre});
      draw_operand(canvas, context, id + "/right", *term.right, row.take_right(50));
      canvas.text(id + "/times", row.take_right(10).centre(), "×", {kSmallText, canvas.theme.muted, Align::centre});
    }
    draw_operand(canvas, context, id + "/left", term.left, row.take_right(50).moved(term.right ? 0 : 3, 0));
    canvas.text(id + "/token", row.left_middle(), term.label,
                shortenable({kSmallText, canvas.theme.muted, Align::left, false, row.w}));
    rest -= term.value();
  }
  if (shown < terms.size())
    draw_total(canvas, "inspector/rest", area, fmt::format("{} smaller terms", terms.size() - shown), rest, false);
  canvas.box("inspector/rule", area.take_top(1, 3).moved(0, 2), {canvas.theme.ink});
  if (arithmetic.result != arithmetic.sum) draw_total(canvas, "inspector/sum", area, "before", arithmetic.sum, false);
}

}  // namespace

void draw_inspector(Canvas& canvas, const Context& context, Rect area) {
  const std::vector<CellRef>& trail = context.scene.view.inspected;
  const CellRef& cell = trail.back();
  Rect heading = area.take_top(26, 4);
  draw_button(canvas, "inspector/close", heading.take_right(26, 2),
              {"",
               Icon::close,
               [](AppState& state) { state.scene.view.inspected.clear(); },
               {},
               "Back to the lesson",
               Button::Look::plain});
  if (trail.size() > 1) {
    const auto back = [config = context.config()](AppState& state) {
      if (state.scene.view.inspected.size() > 1) state.scene.view.inspected.pop_back();
      if (!state.scene.view.inspected.empty()) show(state, state.scene.view.inspected.back(), config);
    };
    draw_button(canvas, "inspector/back", heading.take_right(26),
                {"", Icon::undo, back, {}, "The number before", Button::Look::plain});
  }
  canvas.text("inspector/heading", heading.left_middle(), context.say("inspector.title"),
              {kSmallText, canvas.theme.accent, Align::left, true});
  if (context.arithmetic == nullptr) {
    canvas.paragraph("inspector/absent", area, context.say("inspector.absent"), {13, canvas.theme.muted});
    return;
  }

  const Arithmetic& arithmetic = *context.arithmetic;
  const TensorView view = view_of(context.results.run.value, cell.matrix, canvas.theme);
  std::string place = describe_place(context.run(), view, cell.row, cell.col);
  if (cell.matrix.head != kAllHeads) place += fmt::format(", head {}", cell.matrix.head);
  if (context.config().layers > 1)
    place += fmt::format(", layer {}", context.config().head(cell.matrix.layer, 0).layer_name());
  canvas.text("inspector/title", area.take_top(26).left_middle(), view.title, {18, {}, Align::left, true});
  area.take_top(canvas.paragraph("inspector/place", area, place, {13, canvas.theme.muted}), 6);
  area.take_top(canvas.paragraph("inspector/rule", area, context.say("inspector." + arithmetic.rule), {14}), 10);
  if (!arithmetic.terms.empty()) {
    const float hint = canvas.paragraph_height(area.w, context.say("inspector.hint"), {});
    canvas.paragraph("inspector/hint", area.take_bottom(hint, 4), context.say("inspector.hint"),
                     {kSmallText, canvas.theme.muted});
    draw_terms(canvas, context, arithmetic, area);
  }
  draw_total(canvas, "inspector/result", area, "this number", arithmetic.result, true);
}

}  // namespace llmx

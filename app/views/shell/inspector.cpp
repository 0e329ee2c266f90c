
#include "app/state/weight_edits.hpp"
#include "app/views/parts/cut_links.hpp"
#include "app/views/parts/tensors.hpp"
#include "app/views/shell/panels.hpp"
#include "app/views/worked/number_table.hpp"

namespace llmx {
namespace {

constexpr float kTermHeight = 22;

/// Goes to where the cell is shown with its own inputs.
void show(AppState& state, const CellRef& cell, const Config& config) {
  const TensorRef& matrix = cell.matrix;
  if (matrix.layer >= config.depth()) return;  // a scene's trail may be of a deeper model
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
            context.say("window.where_does_come",
                        {{"title", Markup(title_of(context, context.config(), operand.cell->matrix.tensor))}}))
      .highlight = 4;
}

void draw_total(Canvas& canvas, const std::string& id, Rect& area, const std::string& label, double value,
                bool strong) {
  const Rect row = area.take_top(kTermHeight);
  canvas.label(id + "/label", row, label, {13, strong ? Color() : canvas.theme.muted, Align::left, strong});
  canvas.label(id, row, std::abs(value) < 1e5 || std::isinf(value) ? number(value, 4) : short_number(value),
               {kNoteText, {}, Align::right, strong});
}

void draw_term(Canvas& canvas, const Context& context, const Term& term, std::size_t line, Rect row) {
  const std::string id = fmt::format("inspector/term{}", line);
  if (line % 2 == 0) canvas.box(id + "/stripe", row.inset(-4, 0), {canvas.theme.backdrop, {}, 3});
  if (term.right) {
    draw_operand(canvas, context, id + "/product", {static_cast<float>(term.value())}, row.take_right(50).moved(3, 0));
    canvas.label(id + "/equals", row.take_right(10), "=", canvas.note(Align::centre));
    draw_operand(canvas, context, id + "/right", *term.right, row.take_right(50));
    canvas.label(id + "/times", row.take_right(10), "×", canvas.note(Align::centre));
  }
  draw_operand(canvas, context, id + "/left", term.left, row.take_right(50).moved(term.right ? 0 : 3, 0));
  canvas.label(id + "/token", row, term.label, within(row.w, {kSmallText, canvas.theme.muted}));
}

void sort_largest_first(std::vector<Term>& terms) {
  std::ranges::stable_sort(terms, std::greater(), [](const Term& term) { return std::abs(term.value()); });
}

/// The largest terms, and the rest as one line, so that the column still adds up.
void draw_largest_terms(Canvas& canvas, const Context& context, std::vector<Term> terms, std::size_t room, Rect& area) {
  if (terms.size() > room) sort_largest_first(terms);
  const std::size_t shown = terms.size() > room + 1 ? room : terms.size();
  double rest = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (i < shown) {
      draw_term(canvas, context, terms[i], i, area.take_top(kTermHeight));
    } else {
      rest += terms[i].value();
    }
  }
  if (shown < terms.size())
    draw_total(canvas, "inspector/rest", area, context.count(std::ssize(terms) - shown, "smaller_term"), rest, false);
}

/// Each head's subtotal, and under it as many of its largest terms as there is room for. Of many heads, the loudest.
void draw_terms_by_head(Canvas& canvas, const Context& context, const Arithmetic& arithmetic, std::size_t room,
                        Rect& area) {
  struct HeadTerms {
    int head = 0;
    double sum = 0;
    std::vector<Term> terms = {};
  };
  std::vector<HeadTerms> heads;
  for (const Term& term : arithmetic.terms) {
    if (!term.head) continue;
    if (heads.empty() || heads.back().head != *term.head) heads.push_back({*term.head});
    heads.back().sum += term.value();
    heads.back().terms.push_back(term);
  }
  const std::size_t shown = std::min(heads.size(), std::max<std::size_t>(1, (room - 1) / 2));
  if (shown < heads.size())
    std::ranges::stable_sort(heads, std::greater(), [](const HeadTerms& own) { return std::abs(own.sum); });

  std::size_t line = 0;
  double rest = 0;
  for (const HeadTerms& own : std::span(heads).subspan(shown)) rest += own.sum;
  for (HeadTerms& own : std::span(heads).first(shown)) {
    const std::string id = fmt::format("inspector/head{}", own.head);
    const Rect row = area.take_top(kTermHeight);
    const TextStyle style{kNoteText, canvas.theme.head_ink(own.head), Align::left, true};
    canvas.text(
        id + "/label", row.left_middle(),
        context.say("window.head_terms", {{"head", own.head}, {"terms", context.count(std::ssize(own.terms), "term")}}),
        style);
    canvas.label(id, row, std::abs(own.sum) < 1e4 ? number(own.sum, 4) : short_number(own.sum),
                 bold(kNoteText, style.color, Align::right));
    sort_largest_first(own.terms);
    for (const Term& term : first_few(own.terms, std::max<std::size_t>(2, (room - 1) / shown) - 1))
      draw_term(canvas, context, term, line++, area.take_top(kTermHeight));
  }
  if (shown < heads.size())
    draw_total(canvas, "inspector/rest", area, context.count(std::ssize(heads) - shown, "other_head"), rest, false);
  if (const Term& bias = arithmetic.terms.back(); !bias.head)
    draw_total(canvas, "inspector/bias", area, bias.label, bias.value(), false);
}

void draw_terms(Canvas& canvas, const Context& context, const Arithmetic& arithmetic, Rect& area) {
  const auto room = static_cast<std::size_t>(std::max(2.0F, area.h / kTermHeight - 3.4F));
  if (arithmetic.terms.front().head && arithmetic.terms.size() > static_cast<std::size_t>(context.config().d_k) + 1) {
    draw_terms_by_head(canvas, context, arithmetic, room, area);
  } else {
    draw_largest_terms(canvas, context, arithmetic.terms, room, area);
  }
  for (const auto& [name, value] : arithmetic.steps)
    draw_total(canvas, "inspector/" + name, area, context.say("inspector.step." + name), value, false);
  canvas.box("inspector/line", area.take_top(1, 3).moved(0, 2), {canvas.theme.ink});
  if (arithmetic.result != arithmetic.sum && arithmetic.steps.empty())
    draw_total(canvas, "inspector/sum", area, context.say("window.before"), arithmetic.sum, false);
}

}  // namespace

void draw_inspector(Canvas& canvas, const Context& context, Rect area) {
  const std::vector<CellRef>& trail = context.scene.view.inspected;
  const CellRef& cell = trail.back();
  Rect heading = area.take_top(26, 4);
  draw_button(canvas, "inspector/close", heading.take_right(26, 2),
              close_button(context, "window.close_inspector", assign(&View::inspected, {})));
  if (trail.size() > 1) {
    const auto back = [config = context.config()](AppState& state) {
      if (state.scene.view.inspected.size() > 1) state.scene.view.inspected.pop_back();
      if (!state.scene.view.inspected.empty()) show(state, state.scene.view.inspected.back(), config);
    };
    draw_button(canvas, "inspector/back", heading.take_right(26),
                button_for(context, "window.the_number_before", back, Icon::undo).styled(Button::Look::plain));
  }
  canvas.label("inspector/heading", heading, context.say("inspector.title"), bold(kSmallText, canvas.theme.accent));
  if (context.arithmetic == nullptr) {
    canvas.paragraph("inspector/absent", area, context.say("inspector.absent"), {kNoteText, canvas.theme.muted});
    return;
  }

  const Arithmetic& arithmetic = *context.arithmetic;
  const TensorView view = view_of(context, context.results.run.value, cell.matrix, canvas.theme);
  std::string place = describe_place(context, context.run(), view, cell.row, cell.col);
  if (cell.matrix.head != kAllHeads) place += context.say("window.of_head", {{"head", cell.matrix.head}});
  if (context.config().depth() > 1)
    place += context.say("window.of_layer", {{"layer", context.config().head(cell.matrix.layer, 0).layer_name()}});
  canvas.label("inspector/title", area.take_top(26), view.title, bold(kLeadText));
  canvas.take_paragraph("inspector/place", area, 6, place, {kNoteText, canvas.theme.muted});
  if (is_link(context.run(), cell))
    draw_button(canvas, "inspector/cut", area.take_top(26, 8),
                button_for(context, is_cut(context.run(), cell) ? "window.mend_link" : "window.cut_link",
                           toggle_link(context.run(), cell)));
  canvas.take_paragraph("inspector/rule", area, 10, context.say("inspector." + arithmetic.rule), {kBodyText});
  if (!arithmetic.terms.empty()) {
    const float hint = canvas.paragraph_height(area.w, context.say("inspector.hint"), {});
    canvas.paragraph("inspector/hint", area.take_bottom(hint, 4), context.say("inspector.hint"), canvas.note());
    draw_terms(canvas, context, arithmetic, area);
  }
  draw_total(canvas, "inspector/result", area, context.say("window.this_number"), arithmetic.result, true);
  if (const std::optional<WeightCell> weight = weight_at(cell);
      weight && context.run().model->worked && arithmetic.rule == "learned") {
    const auto menu = [weight = *weight, now = static_cast<float>(arithmetic.result), &say = context.words()] {
      return weight_menu(say, weight, now);
    };
    draw_button(canvas, "inspector/edit", area.take_top(30).moved(0, 8),
                button_for(context, "window.change_it", {}, Icon::down).opening(menu));
  }
}

}  // namespace llmx

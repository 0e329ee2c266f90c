// Every head with every score, in the order of one.
#include "app/views/lab/heads_pages.hpp"

namespace llmx {
namespace {

constexpr float kHeadRow = 24;
constexpr float kHeadNameWidth = 72;

std::string filter_text(const ScoreFilter& filter) {
  return trimmed((std::isfinite(filter.least) ? fmt::format("≥ {}", filter.least) : "") +
                 (std::isfinite(filter.most) ? fmt::format(" ≤ {}", filter.most) : ""));
}

Action set_filter(HeadMeasure measure, const ScoreFilter& filter) {
  return [=](AppState& state) {
    LabView& view = state.scene.lab;
    view.filters[measure] = filter;
    if (filter == ScoreFilter()) view.filters.erase(measure);
    view.scroll = 0;
  };
}

Menu score_menu(const Words& say, HeadMeasure measure) {
  const auto sort = [measure](bool lowest_first) -> Action {
    return [=](AppState& state) {
      std::tie(state.scene.lab.measure, state.scene.lab.lowest_first) = std::tie(measure, lowest_first);
      state.scene.lab.scroll = 0;
    };
  };
  return {{{measure_title(say, measure)},
           {say("experiments.highest_first"), "", sort(false)},
           {say("experiments.lowest_first"), "", sort(true)}},
          say("experiments.filter_hint"),
          showing_errors([measure](const std::string& typed) { return set_filter(measure, parse_filter(typed)); })};
}

void take_score_names(Stage& stage, Rect& area, const std::vector<HeadMeasure>& measures) {
  float height = 0;
  for (const HeadMeasure measure : measures)
    height = std::max(height, stage.canvas.width(measure_title(stage, measure), bold(kSmallText)));
  Rect names = area.take_top(height + 10, 2);
  names.take_left(kHeadNameWidth);
  for (std::size_t at = 0; at < measures.size(); ++at) {
    const HeadMeasure measure = measures[at];
    const std::string id = fmt::format("table/{}", name_of(measure, kHeadMeasureNames));
    const Rect place = names.column(at, measures.size());
    const bool sorts = measure == shown_measure(stage);
    if (sorts) stage.canvas.box(id + "/sorted", place, {stage.theme.accent_wash, {}, kCorner});
    stage.canvas.text(id, {place.mid_x(), place.bottom() - 5}, measure_title(stage, measure),
                      {.color = sorts ? stage.theme.accent : Color(), .bold = sorts, .vertical = true});
    Control& control = stage.canvas.control(id, place);
    control.highlight = kCorner;
    control.menu = [measure, &say = stage.words()] { return score_menu(say, measure); };
  }
}

}  // namespace

std::vector<HeadMeasure> table_columns(const HeadScores& scores) {
  std::vector<HeadMeasure> measures = all_head_measures();
  std::erase_if(measures, [&](HeadMeasure measure) { return !scores.has(measure); });
  return measures;
}

std::vector<float> full_tints(const HeadScores& scores, const std::vector<HeadMeasure>& measures) {
  return mapped(measures, [&](HeadMeasure measure) { return std::max(1e-9F, scores.largest(measure)); });
}

void draw_head_table(Stage& stage, const HeadScores& scores, bool is_on_screen) {
  const LabView& view = stage.scene.lab;
  const Theme& theme = stage.theme;
  Rect area = stage.area;
  area.take_right(12);
  std::vector<HeadMeasure> measures = table_columns(scores);
  if (measures.empty()) return draw_advice(stage, why_unmeasured(stage, shown_measure(stage)));
  // Those that do not fit are left out, but never the one that sorts.
  const auto room = static_cast<std::size_t>(std::max(1.0F, (area.w - kHeadNameWidth) / 38));
  if (const auto sorting = std::ranges::find(measures, shown_measure(stage));
      sorting != measures.end() && std::cmp_greater_equal(sorting - measures.begin(), room))
    measures[room - 1] = *sorting;
  measures.resize(std::min(measures.size(), room));
  area.w = std::min(area.w, kHeadNameWidth + 70.0F * measures.size());

  Rect chips = view.filters.empty() ? Rect() : area.take_top(24, 4);
  for (const auto& [measure, filter] : view.filters)
    take_button(stage.canvas, fmt::format("table/filter/{}", name_of(measure, kHeadMeasureNames)), chips, Align::left,
                {.label = measure_title(stage, measure) + " " + filter_text(filter),
                 .icon = Icon::close,
                 .action = set_filter(measure, {}),
                 .look = Button::Look::chosen,
                 .size = kSmallText});
  take_score_names(stage, area, measures);
  const std::vector<HeadId> heads = sorted_heads(scores, shown_measure(stage), view.lowest_first, view.filters);
  const std::vector<float> largest = full_tints(scores, measures);
  const auto draw_head = [&](Canvas& page, std::size_t at, Rect row) {
    const HeadId head = heads[at];
    const std::string id = "table/head/" + head.name();
    const auto open = [head](AppState& state) {
      actions::select(state, head);
      lab_actions::open_page(state, "head");
    };
    if (is_on_screen) add_click(page, id, row, open, stage.say("lab.head.open.about"));
    page.label(id, row.take_left(kHeadNameWidth).inset(4, 0), head.name(),
               bold(kNoteText, is_on_screen ? theme.accent : Color()));
    for (std::size_t column = 0; column < measures.size(); ++column) {
      const float value = scores.at(head, measures[column]);
      if (std::isnan(value)) continue;
      const Rect cell = row.column(column, measures.size()).inset(0.5F);
      const Color hue = has_sign(measures[column]) ? (value < 0 ? theme.negative : theme.positive) : theme.accent;
      page.box(fmt::format("{}/{}/cell", id, column), cell,
               {theme.wash(hue, 0.45F * std::abs(value) / largest[column])});
      page.label(fmt::format("{}/{}", id, column), cell, score_text(value), {.align = Align::centre});
    }
  };
  draw_rows(stage.canvas, "table", area, scroll_of(view, &LabView::scroll), heads.size(), kHeadRow, draw_head);
  stage.caption =
      stage.say("lab.heads.table", {{"shown", grouped(std::ssize(heads))}, {"all", grouped(scores.values.rows())}});
}

}  // namespace llmx

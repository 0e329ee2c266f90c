#include "app/views/parts/board.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {

namespace {

void draw_writing_buttons(Canvas& canvas, const Context& context, const Rect& row) {
  const bool writes = context.state.playback.writing.has_value();
  const Action toggle = [writes](AppState& state) {
    state.playback.writing = writes ? std::nullopt : std::optional(1.0F);
  };
  const Action restart = [](AppState& state) {
    state.scene.inputs.input.decoder_ids.clear();
    state.scene.inputs.token.reset();
    state.playback.writing = 0;
  };
  draw_button(canvas, "write", row.column(0, 2, 6),
              button_for(context, writes ? "window.pause" : "window.write_on",
                         writes || actions::can_write_on(context.run()) ? toggle : Action(),
                         writes ? Icon::pause : Icon::play));
  draw_button(canvas, "write-anew", row.column(1, 2, 6), button_for(context, "window.from_the_start", restart));
}

}  // namespace

std::vector<TokenId> tokens_to_show(const Run& run, std::size_t count) {
  if (run.prediction.top.empty()) return {};
  std::vector<TokenId> ids{run.prediction.top[0].id};
  const auto offer = [&](TokenId id) {
    if (ids.size() < count && !contains(ids, id)) ids.push_back(id);
  };
  offer(run.plain_prediction.top[0].id);
  for (const Candidate& candidate : run.prediction.top) offer(candidate.id);
  return ids;
}

void draw_panel_title(Canvas& canvas, const std::string& id, Rect& area, const std::string& title,
                      const std::string& subtitle) {
  canvas.label(id + "/title", area.take_top(24), title, {kLargeText, {}, Align::left, true, area.w});
  canvas.take_paragraph(id + "/subtitle", area, 6, subtitle, canvas.note());
}

void draw_prediction_row(Canvas& canvas, const Context& context, const std::string& name, Rect row) {
  const Run& run = context.run();
  const bool is_short = row.w < 560;
  const auto read_aloud = canvas.prose("prediction");
  canvas.take_label(name + "/title", row, is_short ? 12 : kMargin, context.say("common.prediction"),
                    {kNoteText, canvas.theme.muted});
  if (!is_short) {
    const Rect key = row.take_right(96, kGap);
    if (run.interventions != Interventions())
      canvas.paragraph("guide/before", key.at_most(96, 34), context.say("path.before"), canvas.note());
  }
  const auto shown = static_cast<std::size_t>(std::clamp(row.w / 96, 2.0F, 4.0F));
  const std::vector<TokenId> ids = likeliest_words(run, shown);
  for (std::size_t rank = 0; rank < ids.size(); ++rank) {
    const std::string id = name + std::to_string(rank);
    const float now = run.prediction.probabilities(0, ids[rank]);
    Rect slot = row.column(rank, shown, is_short ? kGap : kMargin).at_most(INFINITY, 30);
    draw_bar(canvas, id, slot.take_bottom(8, 2), now, run.plain_prediction.probabilities(0, ids[rank]),
             canvas.theme.accent);
    const TextStyle style{kLargeText, {}, Align::left, rank == 0};
    canvas.take_label(id + "/token", slot, 5, literal(context.word(ids[rank])),
                      within(slot.w - 2.7F * kLargeText, style));
    canvas.label(id + "/value", slot, percent(now), style);
  }
}

void draw_prediction_panel(Canvas& canvas, const Context& context, Rect area) {
  const auto read_aloud = canvas.prose("prediction");
  const Theme& theme = canvas.theme;
  const Run& run = context.run();
  const bool altered = run.interventions != Interventions();
  const bool untrained = run.model->sandbox && run.model->sandbox->untrained();
  const std::string title = context.say("common.prediction");
  if (!run.config().predicts())
    return draw_panel_title(canvas, "prediction", area, title, literal(run.model->missing_head()));
  if (run.config().has_encoder()) draw_writing_buttons(canvas, context, area.take_bottom(canvas.button_height(26), 4));
  const bool can_take = static_cast<bool>(actions::append_token(run, 0));
  std::string subtitle = context.say("common.prediction.about");
  if (run.input.origin == TextOrigin::measured) subtitle = context.say("window.example_chosen_flip");
  if (altered) subtitle = context.say("window.outline_grey_trained");
  if (untrained) subtitle = context.say("window.untrained_so_only");
  canvas.figure({"prediction", title, area});
  draw_panel_title(canvas, "prediction", area, title, subtitle);

  // While Play sends the text through the map, the prediction is still to come.
  const float arrival = context.scene.shows_map() ? context.scene.map_view().time : 1;
  const auto until_then = canvas.faded(mix(0.12F, 1, ease(arrival, 0.92F, 1)));
  const auto count = static_cast<std::size_t>(std::clamp(area.h / canvas.button_height(30), 2.0F, 8.0F));
  const std::vector<TokenId> ids = tokens_to_show(run, count);
  // Sized by the plain run's words, so that the bars hold still while a gain is dragged.
  float name_width = std::floor(area.w * 0.31F);
  for (const Candidate& word : std::span(run.plain_prediction.top).first(std::min<std::size_t>(3, ids.size())))
    name_width = confine(std::ceil(canvas.width(literal(context.word(word.id)), bold(canvas.prose_size(kBodyText)))),
                         name_width, area.w * 0.48F);
  for (std::size_t rank = 0; rank < ids.size(); ++rank) {
    const std::string id = fmt::format("prediction{}", rank);
    const float now = run.prediction.probabilities(0, ids[rank]);
    const float before = run.plain_prediction.probabilities(0, ids[rank]);
    Rect row = area.row(rank, count);
    add_click(canvas, id, row.inset(-5, 1), actions::append_token(run, ids[rank]),
              context.say("window.as_trained",
                          {{"word", Markup(in_quotes(context.word(ids[rank])))},
                           {"now", number(100 * now)},
                           {"before", number(100 * before)},
                           {"click", Markup(can_take ? "\n" + context.say("window.click_put_text") : "")}}));

    canvas.label(id + "/token", row.take_left(name_width, 3), literal(context.word(ids[rank])),
                 within(name_width, {canvas.prose_size(kBodyText), {}, Align::left, rank == 0}));
    const Rect figures = row.take_right(38, 6);
    const float shift = altered ? 6.5F : 0;
    canvas.text(id + "/value", {figures.right(), figures.mid_y() - shift}, percent(now), bold(kNoteText, Align::right));
    if (altered)
      canvas.text(id + "/plain", {figures.right(), figures.mid_y() + 7}, percent(before),
                  {kSmallText, theme.muted, Align::right});
    draw_bar(canvas, id, row.at_most(INFINITY, 16), now, altered ? std::optional(before) : std::nullopt,
             rank == 0 ? theme.accent : theme.wash(theme.accent, 0.55F));
  }
}

}  // namespace llmx

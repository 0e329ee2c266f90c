#include "app/story/panels/panels.hpp"

namespace llmx {

std::vector<TokenId> tokens_to_show(const Run& run, std::size_t count) {
  std::vector<TokenId> ids{run.prediction.top[0].id};
  const auto offer = [&](TokenId id) {
    if (ids.size() < count && std::ranges::count(ids, id) == 0) ids.push_back(id);
  };
  offer(run.plain_prediction.top[0].id);
  for (const Candidate& candidate : run.prediction.top) offer(candidate.id);
  return ids;
}

void draw_panel_title(Canvas& canvas, const std::string& id, Rect& area, const std::string& title,
                      const std::string& subtitle) {
  canvas.text(id + "/title", area.take_top(24).left_middle(), title, {16, {}, Align::left, true, area.w});
  area.take_top(canvas.paragraph(id + "/subtitle", area, subtitle, {kSmallText, canvas.theme.muted}), 6);
}

void draw_prediction_panel(Canvas& canvas, const Context& context, Rect area) {
  const Theme& theme = canvas.theme;
  const Run& run = context.run();
  const bool altered = run.interventions != Interventions();
  const bool untrained = run.model->sandbox && run.model->sandbox->untrained();
  const char* subtitle = "click a word to add it to the text";
  if (run.input.origin == TextOrigin::measured) subtitle = "on an example chosen to flip";
  if (altered) subtitle = "outline and grey: as trained";
  if (untrained) subtitle = "untrained, so only a guess";
  canvas.figure({"prediction", "Next word", area});
  draw_panel_title(canvas, "prediction", area, "Next word", subtitle);

  const auto count = static_cast<std::size_t>(std::clamp(area.h / 30, 2.0F, 8.0F));
  const std::vector<TokenId> ids = tokens_to_show(run, count);
  for (std::size_t rank = 0; rank < ids.size(); ++rank) {
    const std::string id = fmt::format("prediction{}", rank);
    const float now = run.prediction.probabilities(0, ids[rank]);
    const float before = run.plain_prediction.probabilities(0, ids[rank]);
    Rect row = area.row(rank, count);
    add_click(canvas, id, row.inset(-5, 1), actions::append_token(run, ids[rank]),
              fmt::format("{}: *{:.2f}%*; as trained, {:.2f}%.\nClick to add it to the text.",
                          in_quotes(context.word(ids[rank])), 100 * now, 100 * before));

    const float name_width = std::floor(area.w * 0.31F);
    canvas.text(id + "/token", row.take_left(name_width, 3).left_middle(), literal(context.word(ids[rank])),
                {14, {}, Align::left, rank == 0, name_width});
    const Rect figures = row.take_right(38, 6);
    const float shift = altered ? 6.5F : 0;
    canvas.text(id + "/value", {figures.right(), figures.mid_y() - shift}, percent(now), {13, {}, Align::right, true});
    if (altered)
      canvas.text(id + "/plain", {figures.right(), figures.mid_y() + 7}, percent(before),
                  {kSmallText, theme.muted, Align::right});
    draw_bar(canvas, id, row.at_most(INFINITY, 16), now, altered ? std::optional(before) : std::nullopt,
             rank == 0 ? theme.accent : theme.wash(theme.accent, 0.55F));
  }
}

}  // namespace llmx

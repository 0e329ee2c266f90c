#include "app/views/parts/shared_keys.hpp"

namespace llmx {

std::string in_binary_units(double bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", std::round(10 * bytes) / 10, kUnits.at(unit));
}

void shared_keys_of_run(Stage& stage, float t) {
  constexpr int kMostHeads = 9;
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const Config& config = run.config();
  const LayerTrace& layer = run.shown_layer();
  const int each = std::min(config.heads_per_key, kMostHeads), sets = std::min(config.key_heads(), kMostHeads / each);
  const int first_set = std::min(run.head / config.heads_per_key / sets * sets, config.key_heads() - sets);

  Rect area = stage.area.at_most(640, INFINITY);
  Config unshared = config;
  unshared.heads_per_key = 1;
  canvas.paragraph("shared/bytes", area.take_bottom(40, 4),
                   stage.say(sets * each < config.heads ? "cache.figures.some" : "cache.figures",
                             {{"bytes", in_binary_units(cache_bytes(config))},
                              {"unshared", in_binary_units(cache_bytes(unshared))},
                              {"shown", sets * each}}),
                   {is_slim(stage) ? kNoteText : kBodyText, {}, Align::centre});
  Rect titles = area.take_top(36, 2);
  const float unit = (area.w - 56) / 12;
  const auto column = [&](float from, float width, const Rect& row) {
    return Rect{area.x + 56 + from * unit, row.y, width * unit - 4, row.h};
  };
  const auto title = [&](const char* entry, const Rect& place) {
    canvas.paragraph(entry, place, stage.say(entry), picture_note(stage, Align::centre));
  };
  title("cache.own_query", column(0, 2.4F, titles));
  title("cache.keys", column(3.6F, 2.3F, titles));
  title("cache.values", column(5.9F, 2.3F, titles));
  title("cache.looks_at", column(8.2F, 3.9F, titles));
  const Index query = stage.token();
  for (int set = 0; set < sets; ++set) {
    const Rect card = area.row(set, sets, kGap);
    const int first = (first_set + set) * config.heads_per_key +
                      (run.head % config.heads_per_key >= each ? config.heads_per_key - each : 0);
    const std::string id = fmt::format("shared/set{}", set);
    const Rect keys = column(3.6F, 2.3F, card);
    for (const auto& [hook, place] :
         {std::pair{matched_keys(run.layer_config()), keys}, {Hook::v, column(5.9F, 2.3F, card)}}) {
      const Matrix values = layer[hook].middleCols(config.key_offset(first), config.d_k);
      draw_colours(stage, fmt::format("{}/{}", id, hook_names(hook).site), place, values, Grid(values).typical_limit());
    }
    for (int head = first; head < first + each; ++head) {
      const std::string own = fmt::format("shared/head{}", head);
      const Rect row = card.row(head - first, each).at_most(INFINITY, 30);
      const float gone = in_turn(t, set * each + head - first, sets * each, 0.4F);
      canvas.label(own + "/name", row, stage.say("labels.head_named", {{"name", head}}),
                   {kNoteText, stage.theme.head_ink(head), Align::left, head == run.head});
      const Matrix asked =
          layer[matched_queries(run.layer_config())].block(query, config.head_offset(head), 1, config.d_k);
      const Rect strip = column(0, 2.4F, row).inset(2, 5);
      const Bend way{strip.right_middle(), keys.left_middle(), true};
      way.draw(canvas, own + "/way", stage.theme.head(head), 2.5F, ramp(gone, 0, 0.6F));
      draw_colours(stage, own + "/query", strip, asked, largest_magnitude(asked));
      if (gone <= 0.6F) continue;
      // The first token gets much attention for no reason of its own.
      Index key = 0;
      const auto shares = layer.patterns[head].row(query);
      if (query > 0) shares.segment(1, query).maxCoeff(&key);
      const Rect chip = mix(Rect::around(keys.centre(), 3 * unit, row.h - 4), column(8.5F, 3.4F, row).inset(0, 2),
                            ramp(gone, 0.6F, 1));
      draw_word(stage, own + "/key", chip, stage.token_text(key + (query > 0 ? 1 : 0)), kBodyText,
                stage.theme.head(head));
    }
  }
}

}  // namespace llmx

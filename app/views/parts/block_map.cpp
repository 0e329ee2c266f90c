#include "app/views/parts/block_map.hpp"
#include "app/state/actions.hpp"

namespace llmx {
namespace {

struct Station {
  int step;
  const char* name;
};

constexpr std::array<Station, 9> kStations = {{{1, "Tokens"},
                                               {2, "Embedding"},
                                               {3, "+ Position"},
                                               {4, "Norm, then self-attention"},
                                               {5, "Concatenate, then ~W~^{O}"},
                                               {7, "Add to the stream"},
                                               {6, "Norm, then feed-forward"},
                                               {7, "Add to the stream"},
                                               {8, "Norm, then prediction"}}};

std::array<Station, 9> stations_of(const Config& config, int layer) {
  std::array<Station, 9> stations = kStations;
  if (config.positions != Positions::learned) stations[2].name = "Position: inside attention";
  if (config.norm_after) {
    stations[2].name = "+ Position, then norm";
    stations[3].name = "Self-attention";
    stations[5].name = stations[7].name = "Add, then norm";
    stations[6].name = "Feed-forward";
    stations[8].name = "Dense layer, then prediction";
  }
  if (config.has_encoder() && !config.in_encoder(layer)) stations[3].name = "Self-, then cross-attention";
  if (!config.predicts()) stations[8].name = "A vector for each token";
  if (config.in_encoder(layer)) stations[8].name = "Norm, then to the decoder";
  return stations;
}

}  // namespace

void draw_block_map(Canvas& canvas, Rect area, int step, const Config& config, int layer) {
  const std::array stations = stations_of(config, layer);
  const Stack stack = config.head(layer, 0).stack;
  const char* kind = std::array{"", "encoder ", "decoder ", "decoder "}.at(static_cast<std::size_t>(stack));
  const Theme& theme = canvas.theme;
  const Rect column = Rect::between(area.x + 22, area.y, area.right() - 22, area.y + kBlockMapHeight);
  const auto place = [&](int index) { return column.row(index, kStations.size(), 9); };
  const Rect block = Rect::between(area.x, place(3).y - 5, area.right(), place(7).bottom() + 4);
  canvas.box("map/block", block, {theme.backdrop, theme.border, 8});
  canvas.text("map/repeat", {block.right() - 11, block.mid_y()},
              fmt::format("{}block × {}", kind, config.grid().blocks_in(stack)),
              {.color = theme.muted, .align = Align::centre, .vertical = true});
  canvas.path("map/spine", {place(0).centre(), place(8).centre()}, theme.frame, 1.5F);
  for (const auto& [from, to] : {std::pair{3, 5}, std::pair{6, 7}}) {
    const std::string id = fmt::format("map/skip{}", from);
    const float y = place(from).y - 3;
    const Color color = step == kResidualStep ? theme.accent : theme.disabled;
    canvas.path(id, {{column.mid_x(), y}, {area.x + 9, y}, {area.x + 9, place(to).mid_y()}}, color, 1.2F);
    canvas.arrow(id + "/end", {area.x + 9, place(to).mid_y()}, place(to).left_middle(), color, 1.2F);
  }
  for (int index = 0; index < std::ssize(kStations); ++index) {
    const Station& station = stations.at(index);
    const bool lit = station.step == step;
    const std::string id = fmt::format("map/station{}", index);
    canvas.box(id, place(index), {lit ? theme.accent : theme.panel, lit ? Color() : theme.frame, 5});
    canvas.text(id + "/name", place(index).centre(), station.name,
                {kSmallText, lit ? theme.panel : theme.ink, Align::centre, lit});
  }
}

}  // namespace llmx

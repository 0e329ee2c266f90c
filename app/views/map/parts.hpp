#pragma once

#include "app/views/map/map_stage.hpp"

/// What the map is made of, from back to front.
namespace llmx {

/// The stream, the blocks' outlines, and every ribbon.
void draw_routes(const MapStage& map);
/// Far away a plain shape with its name; nearer its cells; nearest its numbers.
void draw_map_matrix(const MapStage& map, const MapMatrix& matrix);
/// The same in another place and at another size, with its cells showing.
void draw_enlarged_copy(const MapStage& map, const MapMatrix& matrix, const Rect& placed, float label_room);
/// What muting each head would do, where the map is asked to show that.
void draw_effect_tags(const MapStage& map);
void draw_map_heads(const MapStage& map, const LayerLayout& layer);
/// The token that gets most of those shares. Where heads rest on the first token, the next one, with its share.
std::string describe_key(const MapStage& map, int layer, const MatrixView& shares);
/// Once the gap between parts is this wide on the stage, each band of W^O has its gain beside it.
constexpr float kBandGainRoom = 48;

/// The numbers of the steps, the blocks' names and the text's words. They get their room before any other label.
void draw_landmarks(const MapStage& map);
std::string block_name(const Context& context, const HeadId& head);
void draw_block_names(const MapStage& map);
/// Where a step's number stands, on the stage.
Vec2 step_place(const MapStage& map, int layer, int step);
/// What a step is about, in cells.
Rect step_bounds(const MapLayout& layout, int layer, int step);
void draw_step_number(Canvas& canvas, const std::string& id, Vec2 centre, int step);

/// All but the landmarks.
void draw_model(const MapStage& map);

}  // namespace llmx

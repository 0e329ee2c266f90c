#include "app/formats/scene_json.hpp"

#include <fmt/ranges.h>
#include "core/families/descriptions.hpp"

namespace llmx {

OrderedJson describe_map(const MapView& map) {
  const Camera& camera = map.camera;
  const Camera fresh;
  OrderedJson json = {{"at", name_of(camera)}};
  if (camera.head != fresh.head) json["head"] = camera.head.name();
  if (camera.x != fresh.x || camera.y != fresh.y) json.update({{"x", camera.x}, {"y", camera.y}});
  if (camera.zoom != fresh.zoom) json["zoom"] = camera.zoom;
  if (map.shows_other) json["beside"] = true;
  if (map.shows_effects) json["effects"] = true;
  if (map.time != 1) json["time"] = json_number(map.time);
  return json;
}

MapView read_map(const Fields& fields) {
  constexpr double kFarthest = 1e7;
  fields.allow_only({"at", "head", "x", "y", "zoom", "beside", "time", "effects"});
  const std::optional<Camera> named = camera_named(fields.text("at", "whole"));
  if (!named) fields.reject("at", fmt::format("one of {}, or the name of a matrix", fmt::join(kMapPartNames, ", ")));

  MapView map{.camera = named.value_or(Camera()),
              .shows_other = fields.flag("beside", false),
              .time = fields.real("time", 0, 1, 1),
              .shows_effects = fields.flag("effects", false)};
  if (fields.has("head")) map.camera.head = read_head(fields, "head", fields.get("head"));
  map.camera.x = fields.number("x", -kFarthest, kFarthest, 0.5);
  map.camera.y = fields.number("y", -kFarthest, kFarthest, 0.5);
  map.camera.zoom = fields.number("zoom", 1 / kFarthest, kFarthest, 1);
  return map;
}

}  // namespace llmx

#pragma once

#include <optional>
#include <vector>

#include "app/state/tensor_ref.hpp"
#include "core/model/head.hpp"

namespace llmx {

/// What the map's camera can look at.
enum class MapPart : std::uint8_t {
  whole,
  both,  // the model, and another beside it to scale
  input,
  block,
  attention,
  head,
  mixing,
  feed_forward,
  output,
  matrix
};

/// In the same order, as files and the command line spell them. A matrix goes by its own name.
constexpr std::array<std::string_view, 9> kMapPartNames = {"whole", "both",   "input",        "block", "attention",
                                                           "head",  "mixing", "feed-forward", "output"};

/// It is held to a part of the model, so it stays on that part when the text, the sizes or the window change.
struct Camera {
  MapPart part = MapPart::whole;
  HeadId head = {};             // gives the part's layer, and for a head which one
  Tensor tensor = Tensor::w_o;  // for a matrix
  double x = 0.5, y = 0.5;      // the point in the middle of the view, in the part's widths and heights
  double zoom = 1;              // at 1 the part fills the view

  bool operator==(const Camera&) const = default;
};

std::string_view name_of(const Camera& camera);
std::vector<std::string_view> map_matrix_names();
/// One that shows all of the part or the matrix of that name.
std::optional<Camera> camera_named(std::string_view name);

/// The whole model on one canvas, shown in place of the lesson.
struct MapView {
  Camera camera = {};
  /// Sets the sandbox beside GPT-2, or a pretrained model beside the sandbox.
  bool shows_other = false;
  /// How far Play has sent the text through the model, from 0 to 1.
  float time = 1;
  /// Colours each head by what muting it would do to the prediction.
  bool shows_effects = false;

  bool operator==(const MapView&) const = default;
};

/// The camera on its way to the one that the MapView holds.
struct Flight {
  Camera from;
  float seconds = 1.1F;
  float time = 0;  // 0 to 1
  /// The step of the lesson that opens on arrival.
  std::optional<int> opens_step = {};
};

}  // namespace llmx

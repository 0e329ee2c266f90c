#include "core/lab/results/identity.hpp"

#include "core/base/checksum.hpp"
#include "core/families/descriptions.hpp"
#include "core/families/model.hpp"

namespace llmx::lab {
namespace {

constexpr int kMostHeads = 1024;

Matrix first_row(const Matrix& tensor) { return tensor.topRows(1); }
Matrix first_row(const PackedMatrix& tensor) { return tensor.read_block({0, 0, 1, tensor.cols()}); }

}  // namespace

ModelIdentity ModelIdentity::of(const Model& model, const Compute& compute) {
  // A row of every tensor, and of every head's band.
  std::string sample;
  const auto add = [&](const Matrix& row) {
    sample.append(reinterpret_cast<const char*>(row.data()), sizeof(float) * row.size());
  };
  const Config& config = model.transformer->config;
  const Weights& weights = model.transformer->weights;
  for_each_tensor(config, [&](const TensorSpec&, const auto& tensor) { add(first_row(tensor)); }, weights);
  for (const HeadId& head : config.output_projection ? config.grid().all() : std::vector<HeadId>()) {
    add(weights.blocks[config.layer_of(head)].attention.output.weight.read_block(
        {config.head_offset(head.index), 0, 1, config.d_model}));
  }
  return {model.name,
          model.revision,
          model.sandbox ? std::optional(model.sandbox->recipe) : std::nullopt,
          sha256(sample).substr(0, 16),
          config.grid(),
          llmx::weights_hash(*model.transformer, compute)};
}

bool ModelIdentity::has_weights_of(const ModelIdentity& other) const {
  return fingerprint == other.fingerprint &&
         (weights_hash.empty() || other.weights_hash.empty() || weights_hash == other.weights_hash);
}

OrderedJson describe_identity(const ModelIdentity& identity) {
  OrderedJson json = {{"source", identity.source},
                      {"revision", identity.revision},
                      {"fingerprint", identity.fingerprint},
                      {"layers", identity.grid.layers},
                      {"heads", identity.grid.heads}};
  if (!identity.weights_hash.empty()) json["weights_hash"] = identity.weights_hash;
  if (identity.grid.encoder_layers > 0) json["encoder_layers"] = identity.grid.encoder_layers;
  if (identity.recipe) json["sandbox"] = describe_recipe(*identity.recipe);
  return json;
}

HeadGrid read_grid(const Fields& fields) {
  const int layers = fields.integer("layers", 1, kMostHeads);
  const int encoder_layers = fields.integer("encoder_layers", 0, layers - 1, 0);
  if (encoder_layers > 0 && (layers - encoder_layers) % 2 != 0)
    fields.reject("layers", "the encoder's, and two for each decoder block");
  return {layers, fields.integer("heads", 1, kMostHeads), encoder_layers};
}

ModelIdentity read_identity(const Fields& fields) {
  return {fields.text("source"),
          fields.text("revision", ""),
          fields.has("sandbox") ? std::optional(read_recipe(fields.object("sandbox"))) : std::nullopt,
          fields.text("fingerprint"),
          read_grid(fields),
          fields.text("weights_hash", "")};
}

}  // namespace llmx::lab

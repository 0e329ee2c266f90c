#pragma once

#include <vector>
#include "core/base/file.hpp"
#include "core/model/trace.hpp"

/// One attention layer as PyTorch code, and the file of weights and input that its program reads.
namespace llmx {

/// One layer's attention, written out in PyTorch. A matrix that the lesson can show stands as "<its name|the code>".
std::vector<std::string> attention_in_pytorch(const Config& config, const Switches& switches, int layer);

struct CodePiece {
  std::string_view code, matrix = {};
};
std::vector<CodePiece> pieces_of(std::string_view line);

/// It calls nn.MultiheadAttention where that module can express the layer, and otherwise has the lines above. It
/// prints how far it is from our output.
std::string pytorch_program(const Config& config, const Trace& trace, int layer, const fs::path& data);

/// The trace must have kept that layer.
void write_pytorch_data(const Transformer& model, const Trace& trace, int layer, const fs::path& data);

}  // namespace llmx

#pragma once

#include "core/base/file.hpp"
#include "core/model/trace.hpp"

/// One attention layer as a PyTorch program, and the file of weights and input that the program reads.
namespace llmx {

/// It calls nn.MultiheadAttention where that module can express the layer. It prints how far it is from our output.
std::string pytorch_program(const Config& config, const Trace& trace, int layer, const fs::path& data);

/// The trace must have kept that layer.
void write_pytorch_data(const Transformer& model, const Trace& trace, int layer, const fs::path& data);

}  // namespace llmx

"""Writes GPT-2's safetensors file as float32 GGUF, for timing llama.cpp. That needs no tokenizer."""

import sys

import gguf
from safetensors.numpy import load_file


def main() -> None:
    tensors = load_file(sys.argv[1])
    layers = 12
    writer = gguf.GGUFWriter(sys.argv[2], "gpt2")
    writer.add_block_count(layers)
    writer.add_context_length(1024)
    writer.add_embedding_length(768)
    writer.add_feed_forward_length(3072)
    writer.add_head_count(12)
    writer.add_layer_norm_eps(1e-5)
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(len(tensors["wte.weight"]))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, layers)
    for name, values in tensors.items():
        if name.endswith(".attn.bias"):  # a mask
            continue
        stored = values.T.copy() if name.startswith("h.") else values
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()


if __name__ == "__main__":
    main()

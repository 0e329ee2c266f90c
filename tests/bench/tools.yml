# llama.cpp, for tests/bench/run. It needs another MKL than PyTorch does, so it gets an environment of its own.
name: llm-explorer-llama
channels:
  - conda-forge
dependencies:
  - llama.cpp=9222=cpu*
  - python=3.12
  - gguf
  - safetensors

# Emscripten's package brings binaryen 117, which cannot optimise its output, and allows no other beside it.
name: llm-explorer-binaryen
channels:
  - conda-forge
dependencies:
  - binaryen=121

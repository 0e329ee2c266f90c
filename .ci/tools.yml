# The linters, the Python reference that CI compares the product with, and what drives the browsers.
# .ci/run installs them into .tools/ci/.
name: llm-explorer-ci
channels:
  - conda-forge
dependencies:
  - clang=22.1.0 # for the compiler headers that clang-tidy reads
  - clang-format=22.1.0
  - clang-tools=22.1.0
  - shellcheck=0.11
  - ruff=0.15.9
  - mypy=1.20
  - python=3.12
  - pytorch-cpu=2.10
  - transformers=5.9
  - safetensors
  - numpy
  - selenium=4
  - geckodriver

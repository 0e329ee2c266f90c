# The compiler for the browser. ./run web installs it into .tools/emscripten/.
name: llm-explorer-web
channels:
  - conda-forge
dependencies:
  - emscripten=4.0.9

# The compiler for Windows. ./run package windows installs it into .tools/mingw/.
name: llm-explorer-mingw
channels:
  - conda-forge
dependencies:
  - clangxx=21
  - lld=21
  - llvm-tools=21
  - gxx_impl_win-64=14.3.0

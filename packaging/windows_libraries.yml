# Windows' own builds, for the platform win-64. ./run package windows installs them into .tools/windows_libraries/.
name: llm-explorer-windows
channels:
  - conda-forge
dependencies:
  - cairo=1.18.4
  - libcurl=8.18 # later ones bring 36 MB of ICU
  - libfreetype6=2.14
  - libiconv=1.18
  - libjpeg-turbo=3
  - libpng=1.6
  - openssl=3.6
  - reproc=14.2
  - zlib=1.3

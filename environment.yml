# Everything that builds and runs LLM Explorer. ./run installs it into .env/.
# Mesa is left out on purpose: it would replace the user's own graphics driver.
name: llm-explorer
channels:
  - conda-forge
dependencies:
  - gxx_linux-64=14
  - cmake=4.3
  - ninja=1.13
  - mold=2.40
  - imgui=1.92.3
  - glfw=3.5
  - glad=0.1.36
  - libgl-devel=1.7
  - fontconfig=2.17
  - eigen=5.0.1
  - libhwy=1.3.0
  - oniguruma=6.9.10
  - libiconv=1.18
  - xxhash=0.8.3
  - libutf8proc=2.11
  - fmt=12.1
  - nlohmann_json=3.12.0
  - libboost-headers=1.91 # for PFR, which visits the fields of a struct
  - libcurl=8.19
  - reproc=14.2.8 # earlier ones cannot start a program where the limit on open files is very high
  - openssl=3.6
  - libpng=1.6
  - libjpeg-turbo=3
  - zlib=1.3
  - cairo=1.18.4
  - freetype=2.14
  - harfbuzz=14.4
  - fribidi=1.0
  - cli11=2.6
  - doctest=2.4.12
  - cpp-httplib=0.18.7
  - font-ttf-roboto=3.015
  - font-ttf-inconsolata=3.000
  - font-ttf-dejavu-sans-mono=2.37

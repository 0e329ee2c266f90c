# Builds the libraries of sources.txt. Their own build files spend minutes probing the compiler, and build much that is
# not used, so their files are listed here. Headers that need no build come from the desktop's environment.
include(${CMAKE_CURRENT_LIST_DIR}/sources.cmake)

set(generated ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${generated})
foreach(path IN ITEMS eigen3/Eigen fmt nlohmann xxhash.h)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${LLMX_ENVIRONMENT}/include/${path} ${generated}/${name} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${generated})
add_compile_definitions(FMT_HEADER_ONLY)
foreach(name IN ITEMS Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
endforeach()

# compile_library(NAME FOLDER FILES…)
function(compile_library name folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  add_library(${name} STATIC ${ARGN})
  target_compile_options(${name} PRIVATE -w -Os)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
endfunction()

foreach(name IN ITEMS fast_float freetype fribidi harfbuzz highway imgui libpng mbedtls oniguruma utf8proc zlib)
  fetch_source(${name})
endforeach()
include_directories(SYSTEM ${fast_float}/include ${freetype}/include ${harfbuzz}/src ${highway} ${imgui} ${imgui}/misc/cpp
                    ${libpng} ${mbedtls}/include ${utf8proc} ${zlib})

compile_library(highway ${highway}/hwy abort.cc targets.cc)
compile_library(utf8proc ${utf8proc} utf8proc.c)
compile_library(zlib ${zlib} adler32.c compress.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c)

file(CONFIGURE OUTPUT ${generated}/xxhash.c CONTENT "#define XXH_STATIC_LINKING_ONLY\n#define XXH_IMPLEMENTATION\n#include <xxhash.h>\n")
compile_library(xxhash ${generated} xxhash.c)

compile_library(mbedtls ${mbedtls}/library base64.c constant_time.c platform_util.c sha1.c sha256.c)
target_compile_options(mbedtls PRIVATE -O2)
target_compile_options(xxhash PRIVATE -O2)

compile_library(imgui ${imgui} imgui.cpp imgui_draw.cpp imgui_tables.cpp imgui_widgets.cpp misc/cpp/imgui_stdlib.cpp)
add_compile_definitions(IMGUI_DISABLE_DEBUG_TOOLS IMGUI_DISABLE_DEFAULT_FONT IMGUI_DISABLE_DEFAULT_SHELL_FUNCTIONS)

configure_file(${libpng}/scripts/pnglibconf.h.prebuilt ${generated}/pnglibconf.h COPYONLY)
file(GLOB files RELATIVE ${libpng} ${libpng}/png*.c)
list(REMOVE_ITEM files pngtest.c)
compile_library(png ${libpng} ${files})
target_link_libraries(png PRIVATE zlib)

compile_library(harfbuzz ${harfbuzz}/src harfbuzz.cc)
target_compile_definitions(harfbuzz PRIVATE HB_MINI HB_NO_BITMAP HB_NO_BUFFER_MESSAGE HB_NO_BUFFER_SERIALIZE
                           HB_NO_BUFFER_VERIFY HB_NO_CFF HB_NO_COLOR HB_NO_GETENV HB_NO_HINTING HB_NO_MATH HB_NO_OPEN
                           HB_NO_PAINT HB_NO_VERTICAL)

file(CONFIGURE OUTPUT ${generated}/freetype_modules.h CONTENT [[
FT_USE_MODULE(FT_Driver_ClassRec, tt_driver_class)
FT_USE_MODULE(FT_Module_Class, sfnt_module_class)
FT_USE_MODULE(FT_Renderer_Class, ft_smooth_renderer_class)
]])
compile_library(freetype ${freetype}/src base/ftbase.c base/ftbitmap.c base/ftdebug.c base/ftinit.c base/ftmm.c
                base/ftsystem.c gzip/ftgzip.c sfnt/sfnt.c smooth/smooth.c truetype/truetype.c)
target_compile_definitions(freetype PRIVATE FT2_BUILD_LIBRARY FT_CONFIG_OPTION_SYSTEM_ZLIB
                           FT_CONFIG_MODULES_H=<freetype_modules.h>)
target_link_libraries(freetype PRIVATE zlib)

block()
  set(SIZEOF_INT 4)
  configure_file(${fribidi}/lib/fribidi-config.h.in ${generated}/fribidi-config.h @ONLY)
  file(CREATE_LINK ${fribidi}/lib ${generated}/fribidi SYMBOLIC)
endblock()
compile_library(fribidi ${fribidi}/lib fribidi-bidi.c fribidi-bidi-types.c fribidi-brackets.c fribidi-run.c)
target_include_directories(fribidi PRIVATE ${fribidi}/lib)
target_compile_definitions(fribidi PRIVATE HAVE_STDLIB_H HAVE_STRING_H HAVE_STRINGIZE STDC_HEADERS)

block()
  set(HAVE_ALLOCA_H 1)
  set(HAVE_STDINT_H 1)
  set(SIZEOF_INT 4)
  set(SIZEOF_LONG 4)
  set(SIZEOF_LONG_LONG 8)
  set(SIZEOF_VOIDP ${CMAKE_SIZEOF_VOID_P})
  configure_file(${oniguruma}/src/config.h.cmake.in ${generated}/oniguruma/config.h)
  file(CREATE_LINK ${oniguruma}/src/oniguruma.h ${generated}/oniguruma.h SYMBOLIC)
endblock()
compile_library(oniguruma ${oniguruma}/src ascii.c onig_init.c regcomp.c regenc.c regerror.c regexec.c regparse.c
                regsyntax.c st.c unicode.c unicode_fold1_key.c unicode_fold2_key.c unicode_fold3_key.c
                unicode_unfold_key.c utf8.c)
target_include_directories(oniguruma PRIVATE ${generated}/oniguruma)

# Builds the libraries of sources.txt that Windows and the browser share. Their own build files spend minutes probing the
# compiler, and build much that is not used, so their files are listed here.
# Headers that need no build come from Linux's environment.

set(generated ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${generated})
foreach(path IN ITEMS boost eigen3/Eigen fmt nlohmann xxhash.h)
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

foreach(name IN ITEMS fribidi harfbuzz highway imgui oniguruma utf8proc)
  fetch_source(${name})
endforeach()
include_directories(SYSTEM ${harfbuzz}/src ${highway} ${imgui} ${imgui}/misc/cpp ${utf8proc})
add_compile_definitions(UTF8PROC_STATIC FRIBIDI_LIB_STATIC ONIG_STATIC)

compile_library(highway ${highway}/hwy abort.cc targets.cc)
compile_library(utf8proc ${utf8proc} utf8proc.c)

file(CONFIGURE OUTPUT ${generated}/xxhash.c CONTENT "#define XXH_STATIC_LINKING_ONLY\n#define XXH_IMPLEMENTATION\n#include <xxhash.h>\n")
compile_library(xxhash ${generated} xxhash.c)
target_compile_options(xxhash PRIVATE -O2)

compile_library(imgui ${imgui} imgui.cpp imgui_draw.cpp imgui_tables.cpp imgui_widgets.cpp misc/cpp/imgui_stdlib.cpp)
add_compile_definitions(IMGUI_DISABLE_DEBUG_TOOLS IMGUI_DISABLE_DEFAULT_FONT IMGUI_DISABLE_DEFAULT_SHELL_FUNCTIONS)

compile_library(harfbuzz ${harfbuzz}/src harfbuzz.cc)
target_compile_definitions(harfbuzz PRIVATE HB_MINI HB_NO_BITMAP HB_NO_BUFFER_MESSAGE HB_NO_BUFFER_SERIALIZE
                           HB_NO_BUFFER_VERIFY HB_NO_COLOR HB_NO_GETENV HB_NO_HINTING HB_NO_MATH
                           HB_NO_PAINT HB_NO_VERTICAL)

block()
  set(SIZEOF_INT 4)
  configure_file(${fribidi}/lib/fribidi-config.h.in ${generated}/fribidi-config.h @ONLY)
  file(CREATE_LINK ${fribidi}/lib ${generated}/fribidi SYMBOLIC)
endblock()
compile_library(fribidi ${fribidi}/lib fribidi-bidi.c fribidi-bidi-types.c fribidi-brackets.c fribidi-run.c)
target_include_directories(fribidi PRIVATE ${fribidi}/lib)
target_compile_definitions(fribidi PRIVATE HAVE_STDLIB_H HAVE_STRING_H HAVE_STRINGIZE STDC_HEADERS)

block()
  if(NOT WIN32)
    set(HAVE_ALLOCA_H 1)
  endif()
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

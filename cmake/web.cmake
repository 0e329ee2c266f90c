# The browser's libraries and compiler settings. linux.cmake and windows.cmake set the same variables.
set(LLMX_PLATFORM_FOLDERS posix web)
set(LLMX_TRANSPORT fetch)

# Every visitor downloads the code, so it is built for size, apart from the layers that compute and draw.
set(CMAKE_C_FLAGS_RELEASE "-DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-Os -DNDEBUG")
set(LIGHT_OPTIMISER -Oz)
add_compile_options(-pthread -msimd128 -fwasm-exceptions -fexperimental-library)

include(${CMAKE_CURRENT_LIST_DIR}/compiled_libraries.cmake)
target_compile_definitions(harfbuzz PRIVATE HB_NO_CFF HB_NO_OPEN)

foreach(name IN ITEMS fast_float freetype libpng mbedtls zlib)
  fetch_source(${name})
endforeach()
include_directories(SYSTEM ${fast_float}/include ${freetype}/include ${libpng} ${mbedtls}/include ${zlib})
compile_library(zlib ${zlib} adler32.c compress.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c)

compile_library(mbedtls ${mbedtls}/library base64.c constant_time.c platform_util.c sha1.c sha256.c)
target_compile_options(mbedtls PRIVATE -O2)

configure_file(${libpng}/scripts/pnglibconf.h.prebuilt ${generated}/pnglibconf.h COPYONLY)
file(GLOB files RELATIVE ${libpng} ${libpng}/png*.c)
list(REMOVE_ITEM files pngtest.c)
compile_library(png ${libpng} ${files})
target_link_libraries(png PRIVATE zlib)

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

foreach(library IN ITEMS fribidi harfbuzz imgui png)
  target_compile_options(${library} PRIVATE ${LIGHT_OPTIMISER})
endforeach()

# WebGL needs no loader.
file(CONFIGURE OUTPUT ${generated}/glad/glad.h CONTENT "#include <GLES3/gl3.h>\n")

# The fonts lose their hints and kerning, which are not used. The browser draws the scripts and signs that DejaVu loses.
set(FONT_FOLDER ${PROJECT_BINARY_DIR}/fonts)
file(MAKE_DIRECTORY ${FONT_FOLDER})
foreach(name IN ITEMS Roboto-Regular Roboto-Medium Roboto-Italic Inconsolata-Regular DejaVuSans)
  set(characters *)
  if(name STREQUAL DejaVuSans)
    set(characters 02B0-03FF,1D00-1DBF,2000-22FF,2308-230B,2423,2581,25A0-25CF,2713-2717,27E6-27FF,FFFD,1D538-1D550,1D7D8-1D7E1)
  endif()
  execute_process(COMMAND ${LLMX_ENVIRONMENT}/bin/hb-subset ${LLMX_ENVIRONMENT}/fonts/${name}.ttf --unicodes=${characters}
                  --no-hinting --layout-features=ccmp,mark,mkmk --name-IDs=* --output-file=${PROJECT_BINARY_DIR}/font.ttf
                  COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE ${PROJECT_BINARY_DIR}/font.ttf ${FONT_FOLDER}/${name}.ttf ONLY_IF_DIFFERENT)
endforeach()

set(CORE_LIBRARIES highway mbedtls oniguruma utf8proc xxhash)
set(RENDER_LIBRARIES freetype fribidi harfbuzz png)
set(WINDOW_LIBRARIES imgui)

# The program runs in a worker, where it may wait for the page and for the browser's storage. Shared memory needs no
# isolation until it is shared, so the same program also runs on the page's own thread.
# Its memory ends at 2 GB, so that every size and offset fits a 32-bit Index.
set(LLMX_LINK_OPTIMISER -Oz CACHE STRING "-O1 links in seconds, and gives a larger program")
add_link_options(${LLMX_LINK_OPTIMISER} -pthread -fwasm-exceptions -fexperimental-library
                 -sENVIRONMENT=web,worker -sMODULARIZE -sEXPORT_ES6 -sDYNAMIC_EXECUTION=0 -sPROXY_TO_PTHREAD -sWASMFS
                 -sOFFSCREENCANVAS_SUPPORT -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 -sGL_ENABLE_GET_PROC_ADDRESS=0
                 -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=64MB -sMAXIMUM_MEMORY=2GB -sMEMORY_GROWTH_LINEAR_STEP=16MB
                 -sSTACK_SIZE=1MB -sPTHREAD_POOL_SIZE=Module.threads -sPTHREAD_POOL_DELAY_LOAD -Wno-pthreads-mem-growth)

# add_scripts(TARGET FILES…): the JavaScript that implements functions which C++ declares.
function(add_scripts target)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${ARGN})
  list(TRANSFORM ARGN PREPEND --js-library=)
  target_link_options(${target} PRIVATE ${ARGN})
endfunction()

# The browser's libraries and compiler settings. cmake/desktop.cmake sets the same variables for the desktop.
set(LLMX_PLATFORM_FOLDERS web)
set(LLMX_TRANSPORT fetch)

# Every visitor downloads the code, so it is built for size, apart from the layers that compute and draw.
set(CMAKE_C_FLAGS_RELEASE "-DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-Os -DNDEBUG")
set(LIGHT_OPTIMISER -Oz)
add_compile_options(-pthread -msimd128 -fwasm-exceptions -fexperimental-library)

include(${CMAKE_CURRENT_LIST_DIR}/compiled_libraries.cmake)
# WebGL needs no loader.
file(CONFIGURE OUTPUT ${generated}/glad/glad.h CONTENT "#include <GLES3/gl3.h>\n")

# The fonts lose their hints and kerning, which are not used. The browser draws the scripts that DejaVu loses.
set(FONT_FOLDER ${PROJECT_BINARY_DIR}/fonts)
file(MAKE_DIRECTORY ${FONT_FOLDER})
foreach(name IN ITEMS Roboto-Regular Roboto-Medium Roboto-Italic Inconsolata-Regular DejaVuSans)
  set(characters *)
  if(name STREQUAL DejaVuSans)
    set(characters 0250-03FF,1D00-1DBF,2000-27FF,FFFD)
  endif()
  execute_process(COMMAND ${LLMX_ENVIRONMENT}/bin/hb-subset ${LLMX_ENVIRONMENT}/fonts/${name}.ttf --unicodes=${characters}
                  --no-hinting --layout-features=ccmp,mark,mkmk --name-IDs=* --output-file=${PROJECT_BINARY_DIR}/font.ttf
                  COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE ${PROJECT_BINARY_DIR}/font.ttf ${FONT_FOLDER}/${name}.ttf ONLY_IF_DIFFERENT)
endforeach()

set(CORE_LIBRARIES highway mbedtls oniguruma utf8proc xxhash)
set(RENDER_LIBRARIES freetype fribidi harfbuzz png)
set(WINDOW_LIBRARIES imgui)

# The program runs in a worker, where it may wait for the page and for the browser's storage.
# Its memory ends at 2 GB, so that every size and offset fits a 32-bit Index.
set(LLMX_LINK_OPTIMISER -Os CACHE STRING "-O1 links in seconds, and gives a larger program")
add_link_options(${LLMX_LINK_OPTIMISER} -pthread -fwasm-exceptions -fexperimental-library
                 -sENVIRONMENT=web,worker -sMODULARIZE -sEXPORT_ES6 -sDYNAMIC_EXECUTION=0 -sPROXY_TO_PTHREAD -sWASMFS
                 -sOFFSCREENCANVAS_SUPPORT -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 -sGL_ENABLE_GET_PROC_ADDRESS=0
                 -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=64MB -sMAXIMUM_MEMORY=2GB -sMEMORY_GROWTH_LINEAR_STEP=16MB
                 -sSTACK_SIZE=1MB -sPTHREAD_POOL_SIZE=4 -sPTHREAD_POOL_DELAY_LOAD -Wno-pthreads-mem-growth)

# add_scripts(TARGET FILES…): the JavaScript that implements functions which C++ declares.
function(add_scripts target)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${ARGN})
  list(TRANSFORM ARGN PREPEND --js-library=)
  target_link_options(${target} PRIVATE ${ARGN})
endfunction()

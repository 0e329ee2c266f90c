find_package(CLI11 REQUIRED)
find_package(Fontconfig REQUIRED)
find_package(Freetype REQUIRED)
find_package(glad REQUIRED)
find_package(glfw3 REQUIRED)
find_library(IMGUI_LIBRARY imgui REQUIRED) # its own package file wants the Vulkan headers, which nothing here uses
find_package(PNG REQUIRED)
find_library(CAIRO_LIBRARY cairo REQUIRED)
find_path(CAIRO_HEADERS cairo.h PATH_SUFFIXES cairo REQUIRED)
find_library(HARFBUZZ_LIBRARY harfbuzz REQUIRED)

find_path(FONT_FOLDER Roboto-Regular.ttf PATH_SUFFIXES fonts PATHS ${CMAKE_PREFIX_PATH} REQUIRED)

add_layer(state app/state core)
embed_files(state deck_file ${PROJECT_SOURCE_DIR}/assets/decks attention-10.json transformer-45.json carried.json)
target_precompile_headers(state PRIVATE <nlohmann/json.hpp>)

add_layer(story app/story state)
file(GLOB lesson_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/assets/lesson ${PROJECT_SOURCE_DIR}/assets/lesson/*.txt)
embed_files(story lesson_file ${PROJECT_SOURCE_DIR}/assets/lesson ${lesson_files})

add_layer(render app/render story ${IMGUI_LIBRARY})
target_link_libraries(render PRIVATE Fontconfig::Fontconfig Freetype::Freetype PNG::PNG
                      ${CAIRO_LIBRARY} ${HARFBUZZ_LIBRARY} )
target_include_directories(render SYSTEM PRIVATE ${CAIRO_HEADERS})
embed_files(render font_file ${FONT_FOLDER}
            Roboto-Regular.ttf Roboto-Medium.ttf Roboto-Italic.ttf Inconsolata-Regular.ttf DejaVuSans.ttf)

add_layer(platform app/platform core glad::glad glfw)

add_layer(export app/export render platform)
add_layer(desk app/desk state platform)
add_layer(ui app/ui render desk)

add_layer(cli app/cli ui export CLI11::CLI11)

target_precompile_headers(cli PRIVATE <nlohmann/json.hpp>)

add_executable(llm-explorer main.cpp)
target_link_libraries(llm-explorer PRIVATE cli)

# These only arrange and parse, and there are many of them: a lighter optimiser shortens the first build.
set(light_optimiser -O1)
if(LLMX_SANITIZE STREQUAL thread)
  set(light_optimiser -O0)
endif()
foreach(layer state story export desk ui cli)
  target_compile_options(${layer} PRIVATE ${light_optimiser})
endforeach()
set_source_files_properties(story/drawing/grid.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

find_package(CLI11 REQUIRED)
find_package(Fontconfig REQUIRED)
find_package(Freetype REQUIRED)
find_package(glad REQUIRED)
find_package(glfw3 REQUIRED)
find_library(IMGUI_LIBRARY imgui REQUIRED) # its own package file wants the Vulkan headers, which nothing here uses
find_package(PNG REQUIRED)
find_library(JPEG_LIBRARY turbojpeg REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)
find_library(CAIRO_LIBRARY cairo REQUIRED)
find_path(CAIRO_HEADERS cairo.h PATH_SUFFIXES cairo REQUIRED)
find_library(HARFBUZZ_LIBRARY harfbuzz REQUIRED)
find_path(HARFBUZZ_HEADERS hb.h PATH_SUFFIXES harfbuzz REQUIRED)
find_library(FRIBIDI_LIBRARY fribidi REQUIRED)

find_path(FONT_FOLDER Roboto-Regular.ttf PATH_SUFFIXES fonts PATHS ${CMAKE_PREFIX_PATH} REQUIRED)

add_layer(drawing app/drawing math)
add_layer(render app/render drawing)
add_layer(widgets app/widgets drawing)
add_layer(state app/state drawing lab)
add_layer(host app/host sandbox)
add_layer(jobs app/jobs state host)
add_layer(views app/views state widgets)
add_layer(export app/export views render jobs)
add_layer(files app/files export)
add_layer(platform app/platform host glad::glad glfw)
add_layer(ui app/ui files platform)
add_layer(cli app/cli ui CLI11::CLI11)

embed_files(state_objects deck_file ${PROJECT_SOURCE_DIR}/assets/decks attention-10.json transformer-45.json carried.json)
file(GLOB lesson_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/assets/lesson ${PROJECT_SOURCE_DIR}/assets/lesson/*.txt)
embed_files(views_objects lesson_file ${PROJECT_SOURCE_DIR}/assets/lesson ${lesson_files})
embed_files(ui_objects shader_file ${PROJECT_SOURCE_DIR}/shaders shape.vert color.frag image.frag heatmap.vert heatmap.frag)
embed_files(render_objects font_file ${FONT_FOLDER}
            Roboto-Regular.ttf Roboto-Medium.ttf Roboto-Italic.ttf Inconsolata-Regular.ttf DejaVuSans.ttf)
target_link_libraries(drawing_objects PRIVATE PNG::PNG)
target_link_libraries(render_objects PRIVATE Fontconfig::Fontconfig Freetype::Freetype PNG::PNG)
target_include_directories(render_objects SYSTEM PRIVATE ${CAIRO_HEADERS} ${HARFBUZZ_HEADERS})

join_layers(app drawing render widgets state jobs views export files platform ui cli)
target_link_libraries(app PUBLIC core PRIVATE ${IMGUI_LIBRARY} Fontconfig::Fontconfig Freetype::Freetype PNG::PNG
                      ${JPEG_LIBRARY} ${EXIF_LIBRARY} ${CAIRO_LIBRARY} ${HARFBUZZ_LIBRARY} ${FRIBIDI_LIBRARY})

add_executable(llm-explorer main.cpp)
target_link_libraries(llm-explorer PRIVATE app)

# These only arrange and parse, and there are many of them: a lighter optimiser shortens the build. The other
# layers keep -O2, since every frame of a drag spends most of its time in them.
set(light_optimiser -O1)
if(LLMX_SANITIZE STREQUAL thread)
  set(light_optimiser -O0)
endif()
precompile(light_headers)
target_compile_options(light_headers PRIVATE ${light_optimiser})
foreach(layer state jobs views export files platform cli)
  target_compile_options(${layer}_objects PRIVATE ${light_optimiser})
  set_target_properties(${layer}_objects PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM light_headers)
endforeach()
set_target_properties(cli_objects PROPERTIES UNITY_BUILD_BATCH_SIZE 0)  # all at once, since CLI11 is slow to compile

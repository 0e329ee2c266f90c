# add_layer(NAME FOLDER USES… ): a library of the sources under FOLDER, given from the project's root.
# Its include path holds a link to that folder alone, so an include against the flow of data does not build.
function(add_layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})

  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${root}>)
  precompile_common_headers(${name})
endfunction()

# Parsing these is most of the cost of a typical file.
function(precompile_common_headers target)
  target_precompile_headers(${target} PRIVATE <Eigen/Core> <fmt/format.h> <algorithm> <chrono> <filesystem> <functional>
                            <map> <memory> <optional> <thread> <variant> <vector> ${ARGN})
endfunction()

# embed_files(TARGET FUNCTION BASE FILES…): gives TARGET `std::string_view llmx::FUNCTION(name)`, which holds each file
# under its path relative to BASE, and is empty for any other name.
function(embed_files target function base)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(data "")
  set(lookup "")
  foreach(name IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${function}_${name}" symbol)
    string(APPEND data "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${base}/${name}\"\n${symbol}_end:\n.popsection)\");\n"
                       "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND lookup "  if (name == \"${name}\") return {${symbol}, ${symbol}_end};\n")
    set_property(SOURCE ${source} APPEND PROPERTY OBJECT_DEPENDS ${base}/${name})
  endforeach()
  file(CONFIGURE OUTPUT ${source} CONTENT
       "#include <string_view>\n${data}namespace llmx {\nstd::string_view ${function}(std::string_view name) {\n${lookup}  return {};\n}\n}\n")
  set_property(SOURCE ${source} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
  target_sources(${target} PRIVATE ${source})
endfunction()

# add_layer(NAME FOLDER USES…): the sources under FOLDER, given from the project's root, as the objects NAME_objects.
# The target NAME is what other layers use. Its include path holds a link to that folder alone, so an include against
# the order of the layers does not build. The folders of other platforms are left out.
function(add_layer name folder)
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  add_library(${name} INTERFACE)
  target_include_directories(${name} INTERFACE ${root})
  target_link_libraries(${name} INTERFACE ${ARGN})

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  foreach(platform IN ITEMS desktop linux posix web windows)
    if(NOT platform IN_LIST LLMX_PLATFORM_FOLDERS)
      list(FILTER sources EXCLUDE REGEX /${platform}/)
    endif()
  endforeach()
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  if(sources)
    add_library(${name}_objects OBJECT ${sources})
    target_link_libraries(${name}_objects PRIVATE ${name})
    target_precompile_headers(${name}_objects REUSE_FROM common_headers)
  endif()
endfunction()

# join_layers(NAME LAYERS…): one static library of those layers' objects.
function(join_layers name)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0_objects>" OUTPUT_VARIABLE objects)
  add_library(${name} STATIC ${objects})
  list(TRANSFORM ARGN REPLACE ".+" "$<BUILD_INTERFACE:\\0>" OUTPUT_VARIABLE layers)
  target_link_libraries(${name} PUBLIC ${layers})
endfunction()

# precompile(NAME HEADERS…): a target whose precompiled header others reuse. Parsing these headers, and instantiating
# their templates, is most of the cost of a typical file.
function(precompile name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)
  target_precompile_headers(${name} PRIVATE <Eigen/Core> <fmt/format.h> <nlohmann/json.hpp> <algorithm> <chrono>
                            <filesystem> <functional> <map> <memory> <optional> <thread> <variant> <vector> ${ARGN})
endfunction()

# embed_files(TARGET FUNCTION BASE FILES…): gives TARGET `std::string_view llmx::FUNCTION(name)`, which holds each file
# under its path relative to BASE, and is empty for any other name.
function(embed_files target function base)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(data "")
  set(lookup "")
  foreach(name IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${function}_${name}" symbol)
    if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
      string(APPEND data "static const unsigned char ${symbol}[] = {\n#embed \"${base}/${name}\"\n};\n")
      set(contents "reinterpret_cast<const char*>(${symbol}), sizeof ${symbol}")
    else()
      string(APPEND data "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${base}/${name}\"\n${symbol}_end:\n.popsection)\");\n"
                         "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
      set(contents "${symbol}, ${symbol}_end")
    endif()
    string(APPEND lookup "  if (name == \"${name}\") return {${contents}};\n")
    set_property(SOURCE ${source} APPEND PROPERTY OBJECT_DEPENDS ${base}/${name})
  endforeach()
  file(CONFIGURE OUTPUT ${source} CONTENT
       "#include <string_view>\n${data}namespace llmx {\nstd::string_view ${function}(std::string_view name) {\n${lookup}  return {};\n}\n}\n")
  set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -w)
  target_sources(${target} PRIVATE ${source})
endfunction()

find_package(doctest REQUIRED)
find_package(httplib REQUIRED)
find_package(hwy REQUIRED)

add_layer(test_support tests/support core doctest::doctest)
target_compile_definitions(test_support PUBLIC LLMX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(test_support PRIVATE <nlohmann/json.hpp>)

# add_tests(FOLDER USES…): one program, and one ctest entry for each file, which must open a TEST_SUITE of its own name.
function(add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}-tests ${sources})
  target_link_libraries(${folder}-tests PRIVATE test_support ${ARGN})
  target_compile_options(${folder}-tests PRIVATE -O0)  # their own code is not where the time goes
  precompile_common_headers(${folder}-tests <doctest/doctest.h> <nlohmann/json.hpp>)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM suite)
    string(REPLACE "_test" "" suite ${suite})
    add_test(NAME ${folder}/${suite} COMMAND ${folder}-tests --test-suite=${suite})
    set_tests_properties(${folder}/${suite} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
  endforeach()
endfunction()

add_tests(core hwy::hwy)

add_tests(app render desk)
target_include_directories(app-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(app-tests PRIVATE LLMX_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/sandbox-cache")

find_package(PNG REQUIRED)
add_tests(program PNG::PNG httplib::httplib)
add_dependencies(program-tests llm-explorer)
target_include_directories(program-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(program-tests PRIVATE LLMX_PROGRAM="$<TARGET_FILE:llm-explorer>" LLMX_FONTS="${FONT_FOLDER}")

add_executable(frame-bench bench/frames.cpp)
target_link_libraries(frame-bench PRIVATE ui)

# tests/fuzz/run.sh builds this itself, with clang. The target shows the linter how it compiles.
add_library(fuzz-readers OBJECT EXCLUDE_FROM_ALL fuzz/readers.cpp)
target_link_libraries(fuzz-readers PRIVATE core)

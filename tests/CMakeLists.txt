if(WIN32)
  set(system windows)
else()
  set(system linux)
  foreach(package IN ITEMS doctest httplib PNG)
    find_package(${package} REQUIRED)
  endforeach()
endif()

# The tests' own code is not where their time goes.
add_compile_options(-O0)
add_compile_definitions(LLMX_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/sandbox-cache")
precompile(test_headers <doctest/doctest.h>)

string(COMPARE NOTEQUAL "${LLMX_SANITIZE}" "" sanitized)
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp support/${system}/*.cpp)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC core doctest::doctest)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC LLMX_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           PRIVATE LLMX_SANITIZED=${sanitized})
target_precompile_headers(test_support REUSE_FROM test_headers)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

set(timeout 900)
if(LLMX_SANITIZE)
  set(timeout 7200)
  target_sources(llm-explorer PRIVATE sanitizers/keep_drivers.cpp)
endif()

# These only compute or lay out, with the same code as on Linux. The zip's tests compare the two programs' numbers and pictures.
set(not_for_windows edits gpt2_circuit layers other_families probes real_tasks replies tasks tuning votes worked_model
    access beats courses drawing formulas guide inspector lab_pages lab_results lab_text languages layout map motion palette phone
    reply tiles truth views words)
list(JOIN not_for_windows "|" not_for_windows)

# add_tests(FOLDER USES…): one program, and one ctest entry for each file, which must open a TEST_SUITE of its own name.
function(add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/${system}/*.cpp)
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/(${not_for_windows})_test.cpp$")
  endif()
  add_executable(${folder}-tests ${sources} ${WINDOWS_RESOURCES})
  target_link_libraries(${folder}-tests PRIVATE test_support ${ARGN})
  # The linker keeps the first copy of each template. The product's come first, or it would run on the tests' unoptimised ones.
  target_link_options(${folder}-tests PRIVATE -Wl,--whole-archive $<TARGET_FILE:core>
                      $<$<STREQUAL:${folder},app>:$<TARGET_FILE:app>> -Wl,--no-whole-archive)
  set_target_properties(${folder}-tests PROPERTIES UNITY_BUILD_BATCH_SIZE 7)
  target_precompile_headers(${folder}-tests REUSE_FROM test_headers)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM suite)
    string(REPLACE "_test" "" suite ${suite})
    add_test(NAME ${folder}/${suite} COMMAND ${folder}-tests --test-suite=${suite} --duration)
    set_tests_properties(${folder}/${suite} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT ${timeout}
      ENVIRONMENT "LANGUAGE=en;LSAN_OPTIONS=print_suppressions=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/sanitizers/leaks.supp'")
  endforeach()
endfunction()

add_tests(core hwy::hwy)

add_tests(app app)

if(WIN32)
  add_executable(ffmpeg support/windows/programs/ffmpeg.cpp)
  target_link_options(ffmpeg PRIVATE -municode)
  return()  # the rest drive a program from Linux
endif()

add_tests(program PNG::PNG httplib::httplib)
add_dependencies(program-tests llm-explorer)
# The longest start first, so that none is left to run alone at the end.
set_tests_properties(program/guided_path app/layout program/circuits core/real_tasks core/gpt2_circuit PROPERTIES COST 100)
target_compile_definitions(program-tests PRIVATE LLMX_PROGRAM="$<TARGET_FILE:llm-explorer>" LLMX_FONTS="${FONT_FOLDER}")

# It drives the zip for Windows from here, and tests/windows/run starts it.
add_executable(windows-tests EXCLUDE_FROM_ALL windows/zip_test.cpp)
target_link_libraries(windows-tests PRIVATE test_support PNG::PNG httplib::httplib)
target_compile_definitions(windows-tests PRIVATE LLMX_PROGRAM="$<TARGET_FILE:llm-explorer>")

if(NOT LLMX_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
           -DMAKER=${CMAKE_MAKE_PROGRAM} "-DPREFIXES=${CMAKE_PREFIX_PATH}" -P ${CMAKE_CURRENT_SOURCE_DIR}/install/check.cmake)
endif()

add_executable(frame-bench bench/frames.cpp)
target_link_libraries(frame-bench PRIVATE app)
add_executable(flight-bench bench/flight.cpp)
target_link_libraries(flight-bench PRIVATE app)

# These are built elsewhere: by tests/fuzz/run.sh, as an outside project, under sanitizers, and without downloads. The target
# shows the linter how they compile.
add_library(only-linted OBJECT EXCLUDE_FROM_ALL fuzz/readers.cpp install/main.cpp sanitizers/keep_drivers.cpp
            ../core/transport/none/http.cpp)
target_link_libraries(only-linted PRIVATE core drawing)

add_executable(limits-bench EXCLUDE_FROM_ALL bench/limits.cpp)
target_link_libraries(limits-bench PRIVATE core hwy::hwy)
target_compile_options(limits-bench PRIVATE -O3 -march=native)

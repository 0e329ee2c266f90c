cmake_minimum_required(VERSION 3.25)
project(llm-explorer VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-subobject-linkage -Werror -fno-math-errno)

# Files are compiled in batches, which share the cost of their headers. So a name in an anonymous namespace must be
# unique within its layer.
option(CMAKE_UNITY_BUILD "Compile several files at once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 9)

set(LLMX_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
if(LLMX_SANITIZE)
  # With sanitizers, GCC's guesses about uninitialised values and bounds are mostly wrong.
  add_compile_options(-fsanitize=${LLMX_SANITIZE} -fno-sanitize-recover=all -g1 -Wno-error)
  add_link_options(-fsanitize=${LLMX_SANITIZE})
  add_compile_definitions(LLMX_SANITIZED)
endif()

include(cmake/layers.cmake)
add_subdirectory(core)
add_subdirectory(app)
include(cmake/install.cmake)

enable_testing()
add_subdirectory(tests)

find_package(Eigen3 5 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)
find_package(utf8proc REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/c_libraries.cmake)

precompile(common_headers)

add_layer(base core/base Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
add_layer(math core/math base)
add_layer(text core/text math)
add_layer(model core/model text)
add_layer(families core/families model)
add_layer(sandbox core/sandbox families)
add_layer(lab core/lab sandbox)

option(LLMX_DOWNLOADS "Download models, with libcurl" ON)
if(LLMX_DOWNLOADS)
  find_package(CURL REQUIRED)
  add_layer(transport core/transport/curl base)
else()
  add_layer(transport core/transport/none base)
endif()

join_layers(core base math text model families sandbox lab transport)
target_link_libraries(core PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
                      PRIVATE hwy::hwy OpenSSL::Crypto utf8proc::utf8proc
                      LLMExplorer::iconv LLMExplorer::onig LLMExplorer::xxhash)
if(LLMX_DOWNLOADS)
  target_link_libraries(core PRIVATE CURL::libcurl)
endif()
target_link_libraries(math_objects PRIVATE hwy::hwy)
set_source_files_properties(math/kernels.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON
                            SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(base/system.cpp PROPERTIES COMPILE_DEFINITIONS LLMX_VERSION="${PROJECT_VERSION}")

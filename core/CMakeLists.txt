precompile(common_headers)

add_layer(base core/base Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
add_layer(math core/math base)
add_layer(text core/text math)
add_layer(model core/model text)
add_layer(families core/families model)
add_layer(sandbox core/sandbox families)
add_layer(analysis core/analysis sandbox)
add_layer(lab core/lab analysis)
add_layer(transport core/transport/${LLMX_TRANSPORT} base)

join_layers(core base math text model families sandbox analysis lab transport)
target_link_libraries(core PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
                      PRIVATE ${CORE_LIBRARIES})
target_link_libraries(math_objects PRIVATE $<TARGET_NAME_IF_EXISTS:hwy::hwy>)
set_source_files_properties(math/kernels.cpp math/stored_kernels.cpp PROPERTIES COMPILE_OPTIONS -O3
                            SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
if(EMSCRIPTEN)
  # With fused multiply-adds. A program that is linked with these takes them in place of the library's.
  add_library(relaxed_kernels OBJECT math/kernels.cpp)
  target_compile_options(relaxed_kernels PRIVATE -mrelaxed-simd)
  target_link_libraries(relaxed_kernels PRIVATE math)
endif()
if(LLMX_SANITIZE MATCHES address)
  # This one check keeps every vector out of the registers, and would make the kernels 13 times slower still.
  set_property(SOURCE math/kernels.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize-address-use-after-scope)
endif()
target_include_directories(text_objects SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/minja)
set_source_files_properties(text/chat_template.cpp PROPERTIES COMPILE_OPTIONS ${LIGHT_OPTIMISER} SKIP_PRECOMPILE_HEADERS ON
                            SKIP_UNITY_BUILD_INCLUSION ON)
file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/assets/steering ${PROJECT_SOURCE_DIR}/assets/steering/*.csv)
embed_files(lab_objects steering_file ${PROJECT_SOURCE_DIR}/assets/steering ${examples})
embed_files(lab_objects text_file ${PROJECT_SOURCE_DIR}/assets/texts sample.txt facts.csv)
set_source_files_properties(base/system.cpp PROPERTIES COMPILE_DEFINITIONS LLMX_VERSION="${PROJECT_VERSION}")

# The program with its desktop entry, and the core library for find_package(LLMExplorer).
include(CMakePackageConfigHelpers)

set_target_properties(llm-explorer PROPERTIES INSTALL_RPATH "${CMAKE_BUILD_RPATH}")
install(TARGETS llm-explorer COMPONENT program)
install(FILES packaging/llm-explorer.desktop DESTINATION share/applications COMPONENT program)
install(FILES packaging/llm-explorer.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT program)

set(package_folder lib/cmake/LLMExplorer)
set_target_properties(core PROPERTIES OUTPUT_NAME llm-explorer-core)
target_compile_features(core INTERFACE cxx_std_20)
install(TARGETS core EXPORT LLMExplorer ARCHIVE DESTINATION lib INCLUDES DESTINATION include/llm-explorer)
# The headers that docs/library.md lists, and those that they include.
set(waiting families/open_model text/tokenizer model/trace model/forward model/pass model/edit model/prediction
            sandbox/training sandbox/vocabulary lab/experiment)
list(TRANSFORM waiting REPLACE ".+" "core/\\0.hpp")
while(waiting)
  list(POP_FRONT waiting header)
  if(NOT header IN_LIST installed)
    list(APPEND installed ${header})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION include/llm-explorer/${folder})
    file(STRINGS ${header} included REGEX "^#include \"")
    list(TRANSFORM included REPLACE "#include \"(.*)\"" "\\1")
    list(APPEND waiting ${included})
  endif()
endwhile()

install(EXPORT LLMExplorer NAMESPACE LLMExplorer:: FILE targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(LLMExplorerConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/LLMExplorerConfig.cmake.in LLMExplorerConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/LLMExplorerConfig.cmake ${PROJECT_BINARY_DIR}/LLMExplorerConfigVersion.cmake
        cmake/c_libraries.cmake DESTINATION ${package_folder})

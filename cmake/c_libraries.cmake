# Targets for the libraries that bring no CMake package. The installed package reads this file too.
foreach(name iconv onig xxhash)
  if(NOT TARGET LLMExplorer::${name})
    find_library(LLMX_${name}_LIBRARY ${name} REQUIRED)
    add_library(LLMExplorer::${name} UNKNOWN IMPORTED)
    set_target_properties(LLMExplorer::${name} PROPERTIES IMPORTED_LOCATION ${LLMX_${name}_LIBRARY})
  endif()
endforeach()

# Installs the build, builds the project in this folder against it, and compares that with the installed program.
set(work "${BUILD}/install test")
set(model ${CMAKE_CURRENT_LIST_DIR}/../fixtures/gpt2-tiny)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${ARGV} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  set(output ${output} PARENT_SCOPE)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${work}/outside -G Ninja -DCMAKE_MAKE_PROGRAM=${MAKER}
    -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${PREFIXES} -DLLMExplorer_ROOT=${work}/prefix)
run(${CMAKE_COMMAND} --build ${work}/outside)

run(${work}/prefix/bin/llm-explorer predict --model ${model} --text "the cat" --damp 0.0=0 --json)
string(JSON expected GET "${output}" top 0 id)
run(${work}/outside/mute-a-head ${model} "the cat")
if(NOT output EQUAL expected)
  message(FATAL_ERROR "The library gives token ${output}, and the program ${expected}.")
endif()
file(REMOVE_RECURSE ${work})

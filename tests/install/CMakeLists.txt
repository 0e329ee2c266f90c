# A project outside this one, which uses the installed library.
cmake_minimum_required(VERSION 3.25)
project(mute-a-head LANGUAGES CXX)

find_package(LLMExplorer 0.1 REQUIRED)
add_executable(mute-a-head main.cpp)
target_link_libraries(mute-a-head PRIVATE LLMExplorer::core)

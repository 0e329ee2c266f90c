# A project outside this one, which uses the installed library.
cmake_minimum_required(VERSION 3.25)
project(mute-a-head LANGUAGES CXX)

find_package(LLMExplorer 0.1 REQUIRED)
add_executable(mute-a-head main.cpp)
target_link_libraries(mute-a-head PRIVATE LLMExplorer::core)

# The program also includes every header that 0.1 installed.
file(STRINGS ../released/0.1/headers.txt headers)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
file(WRITE ${PROJECT_BINARY_DIR}/released_headers.cpp ${headers})
target_sources(mute-a-head PRIVATE ${PROJECT_BINARY_DIR}/released_headers.cpp)

# And it uses the names that have changed since.
target_sources(mute-a-head PRIVATE names_of_0_1.cpp)

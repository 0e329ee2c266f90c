# Cross-compiles for Windows with the clang of packaging/mingw.yml, on MinGW's headers and GCC's standard library.
# GCC itself would misalign AVX values on Windows' stack.
cmake_path(SET tools NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../.tools/mingw)
set(target x86_64-w64-mingw32)
file(GLOB gcc_folder ${tools}/lib/gcc/${target}/*)

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
set(CMAKE_C_COMPILER ${tools}/bin/clang-21)
set(CMAKE_CXX_COMPILER ${tools}/bin/clang++-21)
set(CMAKE_RC_COMPILER ${tools}/bin/llvm-windres)
set(CMAKE_AR ${tools}/bin/llvm-ar)
set(CMAKE_RANLIB ${tools}/bin/llvm-ranlib)
set(CMAKE_C_COMPILER_TARGET ${target})
set(CMAKE_CXX_COMPILER_TARGET ${target})

# GCC's library keeps its threads' variables by emulation, so all code must.
set(CMAKE_C_FLAGS_INIT "--no-default-config -femulated-tls --sysroot=\"${tools}/${target}/sysroot/usr\"")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -isystem \"${gcc_folder}/include/c++\" -isystem \"${gcc_folder}/include/c++/${target}\"")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld -static -pthread -L\"${gcc_folder}\" -B\"${gcc_folder}\"")

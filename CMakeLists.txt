cmake_minimum_required(VERSION 3.25)
project(Heddle VERSION 0.1.0 LANGUAGES C)

# The versions of LLVM and of the SPIR-V translator. Scripts and tests read them from these lines.
set(LLVM_VERSION 22)
set(TRANSLATOR_VERSION 19)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Arithmetic must round as it is written, and OpenCL C's char has a sign on every processor.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fsigned-char)
# GCC would clear structs with `rep stos`, which is slow to start. A launch clears a dozen.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_compile_options(-mstringop-strategy=libcall)
endif()
add_compile_definitions(_GNU_SOURCE HEDDLE_VERSION="${PROJECT_VERSION}"
    LLVM_VERSION="${LLVM_VERSION}" TRANSLATOR_VERSION="${TRANSLATOR_VERSION}")
set(HEDDLE_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")
if(HEDDLE_SANITIZE)
    add_compile_options(-fsanitize=${HEDDLE_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${HEDDLE_SANITIZE})
    set(CMAKE_C_FLAGS_RELWITHDEBINFO "-Og -g1")  # which builds in a fraction of the time
endif()
include_directories(${PROJECT_SOURCE_DIR})
find_package(Threads REQUIRED)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})

# The driver finds the compiler module and the built-in library beside itself.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heddle)

# Every C file in the given folders.
function(sources_in variable)
    list(TRANSFORM ARGN APPEND /*.c)
    file(GLOB found CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${found} PARENT_SCOPE)
endfunction()

include(compiler/toolchain.cmake)
foreach(folder compiler device kernels icd icd/launcher icd/pytest kernels/examples)
    add_subdirectory(${folder})
endforeach()
include(icd/install.cmake)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(conformance)
endif()

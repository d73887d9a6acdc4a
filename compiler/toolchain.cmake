# Finds LLVM and the SPIR-V tools. In a cross build the programs are the host's, and the library and
# its headers are the target's.
find_program(CLANG clang-${LLVM_VERSION} REQUIRED)
find_program(LLVM_LINK llvm-link-${LLVM_VERSION} REQUIRED)
find_program(LLVM_NM llvm-nm-${LLVM_VERSION} REQUIRED)
find_program(LLVM_OPT opt-${LLVM_VERSION} REQUIRED)

file(REAL_PATH ${LLVM_LINK} llvm_prefix)
get_filename_component(llvm_prefix ${llvm_prefix}/../.. ABSOLUTE)
find_path(LLVM_HEADERS llvm-c/Core.h HINTS ${llvm_prefix}/include REQUIRED)
find_library(LLVM_LIBRARY LLVM-${LLVM_VERSION} HINTS ${llvm_prefix}/lib REQUIRED)

# The driver looks beside itself for the programs that it runs, and then along the PATH.
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
foreach(program clang-${LLVM_VERSION} llvm-spirv-${TRANSLATOR_VERSION} spirv-val spirv-as)
    unset(found)
    find_program(found ${program} NO_CACHE)
    if(found)
        file(CREATE_LINK ${found} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${program} SYMBOLIC)
        list(APPEND program_links ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${program})
    else()
        message(WARNING "Without ${program} on the PATH, the device does not offer SPIR-V")
    endif()
endforeach()

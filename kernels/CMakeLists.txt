# The built-in library: OpenCL C, compiled and linked into one bitcode file beside the driver.

# The full header declares every overload. With clang's faster on-demand declarations, defining one
# overload would hide the others from the rest of the file.
set(library_flags
    --target=spir64 -cl-std=CL3.0 -cl-no-stdinc -Xclang -finclude-default-header
    -O2 -Xclang -disable-llvm-passes -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt
    -fwrapv -Xclang -no-enable-noundef-analysis -fno-strict-aliasing
    -Wall -Wextra -Wshadow -I${PROJECT_SOURCE_DIR})
if(CMAKE_COMPILE_WARNING_AS_ERROR)
    list(APPEND library_flags -Werror)
endif()

macro(compile_family name source)
    add_custom_command(
        OUTPUT ${name}.bc
        COMMAND ${CLANG} ${library_flags} ${ARGN} -MD -MF ${name}.d
                -MT ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc -emit-llvm -c ${source} -o ${name}.bc
        DEPENDS ${source}
        DEPFILE ${name}.d
        VERBATIM)
    list(APPEND families ${name}.bc)
endmacro()

file(GLOB library_sources CONFIGURE_DEPENDS builtins/*.cl builtins/real/*.cl)
foreach(source ${library_sources})
    cmake_path(GET source STEM name)
    if(source MATCHES "/real/[^/]*$")
        compile_family(${name}_float ${source} -DSINGLE=1)
        compile_family(${name}_double ${source} -DSINGLE=0)
    else()
        compile_family(${name} ${source})
    endif()
endforeach()

# What is tidied here need not be tidied in every user's build.
set(tidy "lower-expect,sroa,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg")
set(passes "cgscc(inline,function(${tidy},loop(loop-rotate,loop-unroll-full),${tidy})),globaldce")
# Calls are inlined, and branches that are not marked as rare become selects.
set(limits -inline-threshold=2000 -max-speculation-depth=100 -phi-node-folding-threshold=100
           -two-entry-phi-node-folding-threshold=100)

# LLVM has no back end for spir64, and warns of that unless it is asked for none.
set(opt ${LLVM_OPT} -mtriple=unknown)

set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/builtins.bc)
set(prelude ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/prelude.h)
add_custom_command(
    OUTPUT ${library}
    COMMAND ${LLVM_LINK} ${families} -o linked.bc
    COMMAND ${opt} -passes=${passes} ${limits} linked.bc -o ${library}
    DEPENDS ${families}
    VERBATIM)
configure_file(builtins/prelude.h ${prelude} COPYONLY)
configure_file(builtins/assert.h ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/include/assert.h COPYONLY)

# Opening the library takes time for each function in it. Many programs need only the families with
# few overloads, so those are a second, smaller library too.
set(basic_library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/builtins-basic.bc)
set(basic_families ${families})
list(FILTER basic_families EXCLUDE REGEX
"^(async_copy|conversions|enqueue|images|pipes|relational|spirv|vectors|.*_group)\\.")
add_custom_command(
    OUTPUT ${basic_library}
    COMMAND ${LLVM_NM} --just-symbol-name --defined-only --extern-only ${basic_families} > basic.txt
    COMMAND ${opt} -passes=internalize,globaldce -internalize-public-api-file=basic.txt
            ${library} -o ${basic_library}
    DEPENDS ${library}
    VERBATIM)
add_custom_target(builtins ALL DEPENDS ${library} ${basic_library})

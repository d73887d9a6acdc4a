# Every test. Files are found by their names; docs/testing.md describes each kind.
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
add_compile_options(-Wno-deprecated-declarations)  # Debian 12 lacks the newer names of cmocka
# Debian's own Python is the one that has Debian's PyOpenCL.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
set(TARGET_PYTHON ${PYTHON} CACHE FILEPATH "The Python that loads the driver, in a cross build")

# Heddle is each test's only platform. Tests do not run under the launcher, since many make reports
# on purpose.
set(test_environment
    OCL_ICD_VENDORS=set:${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libheddle.so
    XDG_CACHE_HOME=set:${CMAKE_CURRENT_BINARY_DIR}/cache
    HEDDLE_BUILD=set:${PROJECT_BINARY_DIR}
    PATH=path_list_prepend:${PROJECT_BINARY_DIR}
    PYTHONPATH=set:${PROJECT_SOURCE_DIR}
    PYTHONDONTWRITEBYTECODE=set:1
    PYTHONWARNINGS=set:ignore  # PyOpenCL's would stand among the reports
    PYOPENCL_NO_CACHE=set:1)

set(patience 900)
if(CMAKE_CROSSCOMPILING)
    set(patience 3600)
    list(APPEND test_environment CASE_SECONDS=set:600)
endif()

# A test shows as skipped if it exits with 77, or if unittest skips a part and passes the rest.
function(heddle_test name)
    add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION "${test_environment}" TIMEOUT ${patience}
        SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=")
endfunction()

# A program for each FOLDER/*_test.c. The folder's other C files are a library for them all.
function(c_tests folder)
    sources_in(support ${folder})
    set(tests ${support})
    list(FILTER tests INCLUDE REGEX "_test\\.c$")
    list(FILTER support EXCLUDE REGEX "_test\\.c$")
    set(libraries ${ARGN} ${CMOCKA_LIBRARY} m)
    if(support)
        add_library(${folder}_support STATIC ${support})
        target_link_libraries(${folder}_support PUBLIC ${libraries})
        set(libraries ${folder}_support)
    endif()
    foreach(source ${tests})
        cmake_path(GET source STEM name)
        add_executable(${folder}-${name} ${source})
        set_target_properties(${folder}-${name} PROPERTIES
            OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder})
        target_link_libraries(${folder}-${name} PRIVATE ${libraries})
        heddle_test(${folder}/${name} ${folder}-${name})
    endforeach()
endfunction()

c_tests(unit heddle_device heddle_ir)
c_tests(api OpenCL)
# Its stand-ins must end in tail calls, or LeakSanitizer blames them for the dynamic linker's memory.
target_compile_options(api-allocation_test PRIVATE -O2)

# `./dev fuzz` links these with libFuzzer. They are compiled here to keep them up to date.
sources_in(fuzz_harnesses fuzz)
add_library(fuzz_harnesses OBJECT ${fuzz_harnesses})

file(GLOB python_tests CONFIGURE_DEPENDS python/*_test.py)
foreach(source ${python_tests})
    cmake_path(GET source STEM name)
    heddle_test(python/${name} ${TARGET_PYTHON} -m unittest conformance.python.${name})
endforeach()

add_executable(kernel_server harness/kernel_server.c)
target_link_libraries(kernel_server PRIVATE example_host)

function(case_test name flags)
    heddle_test(cases/${name} ${PYTHON} -m conformance.harness.cases "--flags=${flags}" ${ARGN})
endfunction()

case_test(default "")
foreach(engine vector interpreter)
    foreach(width 8 16 32 64)
        case_test(${engine}-${width} "--engine ${engine} --sub-group-size ${width} --seed ${width}")
    endforeach()
    case_test(${engine}-one-thread "--engine ${engine} --threads 1 --seed 1" barriers progress hangs)
    case_test(${engine}-64-threads "--engine ${engine} --threads 64" barriers progress hangs)
endforeach()
case_test(check "--check")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    case_test(avx512 "--instruction-set avx512 --sub-group-size 64 --seed 5")
    case_test(avx2 "--instruction-set avx2 --seed 2")
    case_test(sse "--instruction-set sse --seed 3")
else()
    case_test(neon "--instruction-set neon --seed 2")
endif()
case_test(random "--scheduler random --sub-group-size 16 --seed 4")
case_test(weak "--memory-model weak --check --seed 2")
case_test(timed "--profile-json /dev/null --set cores=2 --set engines=4")
case_test(no-optional-pass "--skip-passes all")

add_executable(dump_passes harness/dump_passes.c)
target_link_libraries(dump_passes PRIVATE heddle_ir)
heddle_test(passes/results ${PYTHON} -m conformance.passes.run)
heddle_test(passes/skipping ${PYTHON} -m conformance.passes.skipping)

heddle_test(piglit ${PYTHON} -m conformance.piglit.run --jobs 1 --every 20)
heddle_test(piglit/api ${PYTHON} -m conformance.piglit.run --jobs 1 api@ custom@ program@build@)

# GCC links this with random kernels as the test runs, so it takes none of this build's flags.
add_custom_command(
    OUTPUT random_reference.o DEPENDS random/reference.c random/reference.h
    COMMAND gcc -O2 -Wall -Wextra $<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Werror> -I ${PROJECT_SOURCE_DIR}
            -c ${CMAKE_CURRENT_SOURCE_DIR}/random/reference.c -o random_reference.o
    COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(random_reference ALL DEPENDS random_reference.o)
foreach(first 0 100 200)
    heddle_test(random/${first} ${PYTHON} -m conformance.random.run 100 --first ${first})
endforeach()

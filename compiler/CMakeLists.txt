if(NOT IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/target/${CMAKE_SYSTEM_PROCESSOR})
    message(FATAL_ERROR "Heddle does not run on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

sources_in(plain base ir passes target/${CMAKE_SYSTEM_PROCESSOR})
add_library(heddle_ir STATIC ${plain})

find_program(LLVM_CONFIG llvm-config-22 REQUIRED)
foreach(query includedir libdir)
    execute_process(COMMAND ${LLVM_CONFIG} --${query} OUTPUT_VARIABLE llvm_${query}
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(LLVM_LIBRARY LLVM-22 HINTS ${llvm_libdir} REQUIRED)

sources_in(with_llvm . llvm front/* codegen codegen/${CMAKE_SYSTEM_PROCESSOR})
add_library(heddle-compiler MODULE ${with_llvm})
target_include_directories(heddle-compiler SYSTEM PRIVATE ${llvm_includedir})
target_link_libraries(heddle-compiler PRIVATE heddle_ir ${LLVM_LIBRARY} stdc++)

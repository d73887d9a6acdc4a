if(NOT IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/target/${CMAKE_SYSTEM_PROCESSOR})
    message(FATAL_ERROR "Heddle does not run on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

sources_in(plain base ir passes target/${CMAKE_SYSTEM_PROCESSOR})
add_library(heddle_ir STATIC ${plain})

sources_in(with_llvm . llvm front/* codegen codegen/${CMAKE_SYSTEM_PROCESSOR})
add_library(heddle-compiler MODULE ${with_llvm})
target_include_directories(heddle-compiler SYSTEM PRIVATE ${LLVM_HEADERS})
target_link_libraries(heddle-compiler PRIVATE heddle_ir ${LLVM_LIBRARY} -l:libstdc++.so.6)

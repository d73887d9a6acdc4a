# What find_package(Heddle) gives:
#
#     heddle_add_test(NAME name [OPTIONS flags...] [WORKING_DIRECTORY folder] COMMAND program ...)
#
# adds a CTest test that runs the program, or the executable target, under the launcher with those
# flags. It fails if the program does, or if Heddle reports an error.
if(CMAKE_VERSION VERSION_LESS 3.18)
    set(Heddle_FOUND FALSE)
    set(Heddle_NOT_FOUND_MESSAGE "Heddle's package needs CMake 3.18")
    return()
endif()

function(heddle_add_test)
    # All that follows COMMAND is the program's, even an empty word or one of our keywords.
    set(own "")
    set(command "")
    set(has_command FALSE)
    set(index 0)
    while(index LESS ARGC)
        set(word "${ARGV${index}}")
        math(EXPR index "${index} + 1")
        if(has_command)
            if(NOT command AND TARGET "${word}")
                set(word "$<TARGET_FILE:${word}>")
            endif()
            string(APPEND command " [====[${word}]====]")
        elseif(word MATCHES "^COMMAND$")
            set(has_command TRUE)
        else()
            list(APPEND own "${word}")
        endif()
    endwhile()
    cmake_parse_arguments(test "" "NAME;WORKING_DIRECTORY" OPTIONS ${own})
    if(NOT DEFINED test_NAME OR NOT command OR DEFINED test_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "heddle_add_test takes NAME, then any OPTIONS and WORKING_DIRECTORY, "
                            "and last COMMAND")
    endif()
    if(NOT DEFINED test_WORKING_DIRECTORY)
        set(test_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
    get_filename_component(launcher "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin/heddle" ABSOLUTE)
    cmake_language(EVAL CODE [[
        add_test(NAME "${test_NAME}" WORKING_DIRECTORY "${test_WORKING_DIRECTORY}"
                 COMMAND "${launcher}" ${test_OPTIONS} --]] "${command})")
endfunction()

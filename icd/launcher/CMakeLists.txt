# The launcher lies beside the driver, which is how it finds it. build/heddle is a link.
sources_in(launcher_sources .)
add_executable(heddle-launcher ${launcher_sources})
set_target_properties(heddle-launcher PROPERTIES
    OUTPUT_NAME heddle RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(heddle-launcher PRIVATE heddle_device OpenCL edit m)
target_link_options(heddle-launcher PRIVATE LINKER:--as-needed)
file(CREATE_LINK lib/heddle/heddle ${PROJECT_BINARY_DIR}/heddle SYMBOLIC)

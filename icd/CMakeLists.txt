sources_in(driver api api/command_buffers runtime runtime/base runtime/building runtime/commands runtime/kernels runtime/memory)
add_library(heddle_icd OBJECT ${driver})
target_link_libraries(heddle_icd PUBLIC heddle_device heddle_ir m)

# The loader has functions of the same names as ours, so bind ours here. Our threads and signal
# handlers outlive a dlclose, so the library stays.
add_library(heddle_driver MODULE)
set_target_properties(heddle_driver PROPERTIES OUTPUT_NAME heddle)
target_link_libraries(heddle_driver PRIVATE heddle_icd)
target_link_options(heddle_driver PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete
                    LINKER:--exclude-libs,ALL)

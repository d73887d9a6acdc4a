# Installation, and the Debian package. All that runs lies in one folder and finds the rest beside
# itself, so the installed tree can be moved.
set(private_folder libexec/heddle)
set_target_properties(heddle_driver heddle-compiler heddle-launcher PROPERTIES
    INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS heddle_driver heddle-compiler heddle-launcher DESTINATION ${private_folder})
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ DESTINATION ${private_folder}
        FILES_MATCHING PATTERN "*.bc" PATTERN "*.h")

install(DIRECTORY kernels/include/ DESTINATION include)

set(staged ${PROJECT_BINARY_DIR}/share)
file(MAKE_DIRECTORY ${staged})
file(CREATE_LINK ../${private_folder}/heddle ${staged}/heddle SYMBOLIC)
install(FILES ${staged}/heddle DESTINATION bin)

add_custom_command(
    OUTPUT ${staged}/heddle.1.gz ${staged}/completion
    COMMAND heddle-launcher --generate manual > heddle.1
    COMMAND gzip -9nf heddle.1
    COMMAND heddle-launcher --generate completion > completion
    WORKING_DIRECTORY ${staged}
    DEPENDS heddle-launcher
    VERBATIM)
add_custom_target(manual ALL DEPENDS ${staged}/heddle.1.gz ${staged}/completion)
install(FILES ${staged}/heddle.1.gz DESTINATION share/man/man1)
install(FILES ${staged}/completion DESTINATION share/bash-completion/completions RENAME heddle)
install(FILES README.md DESTINATION share/doc/heddle OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/heddle)

# The loader reads only /etc/OpenCL/vendors. An installation for the whole system registers there,
# and any other writes nothing outside its prefix. The prefix is known only when installing.
install(CODE "set(staged \"${staged}\")\nset(driver ${private_folder}/libheddle.so)")
install(CODE [[
    get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
    set(vendors /etc/OpenCL/vendors)
    if(NOT prefix MATCHES "^/(usr|usr/local|opt/[^/]+)$")
        set(vendors "${prefix}${vendors}")
    endif()
    file(WRITE "${staged}/heddle.icd" "${prefix}/${driver}\n")
    file(REMOVE "$ENV{DESTDIR}${vendors}/heddle.icd") # or one of the same second would be kept
    file(INSTALL "${staged}/heddle.icd" DESTINATION "${vendors}")
    file(REMOVE "${staged}/heddle.icd")
]])

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME heddle)
set(CPACK_PACKAGE_CONTACT "The Heddle developers <heddle@example.invalid>" CACHE STRING
    "The maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL 3.1 device in software, with forward progress")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs OpenCL kernels as SIMD code on the host's cores. Every work-item\n"
    "makes progress, barriers can be named, and deadlocks are reported.")
string(JOIN "" CPACK_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, libllvm22")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS clinfo)
include(CPack)

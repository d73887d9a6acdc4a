# Installation, and the Debian package. All that runs lies in one folder and finds the rest beside
# itself, so the installed tree can be moved.
set(private_folder libexec/heddle)
set_target_properties(heddle_driver heddle-compiler heddle-launcher PROPERTIES
    INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS heddle_driver heddle-compiler heddle-launcher DESTINATION ${private_folder})
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ DESTINATION ${private_folder}
        FILES_MATCHING PATTERN "*.bc" PATTERN "*.h" PATTERN "*.py" REGEX "dist-info/"
        PATTERN __pycache__ EXCLUDE)
# Links to this machine's clang and SPIR-V tools, which no package takes.
install(FILES ${program_links} DESTINATION ${private_folder} COMPONENT links)

install(DIRECTORY kernels/include/ DESTINATION include)

set(staged ${PROJECT_BINARY_DIR}/share)
file(MAKE_DIRECTORY ${staged})
file(CREATE_LINK ../${private_folder}/heddle ${staged}/heddle SYMBOLIC)
install(FILES ${staged}/heddle DESTINATION bin)

add_custom_command(
    OUTPUT ${staged}/heddle.1.gz ${staged}/completion
    COMMAND $<TARGET_FILE:heddle-launcher> --generate manual > heddle.1
    COMMAND gzip -9nf heddle.1
    COMMAND $<TARGET_FILE:heddle-launcher> --generate completion > completion
    WORKING_DIRECTORY ${staged}
    DEPENDS heddle-launcher
    VERBATIM)
add_custom_target(manual ALL DEPENDS ${staged}/heddle.1.gz ${staged}/completion)
install(FILES ${staged}/heddle.1.gz DESTINATION share/man/man1)
install(FILES ${staged}/completion DESTINATION share/bash-completion/completions RENAME heddle)
install(FILES README.md DESTINATION share/doc/heddle OPTIONAL)
install(DIRECTORY docs kernels/examples DESTINATION share/doc/heddle PATTERN CMakeLists.txt EXCLUDE)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${staged}/HeddleConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES icd/HeddleConfig.cmake ${staged}/HeddleConfigVersion.cmake
        DESTINATION share/cmake/Heddle)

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
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} Heddle Unspecified /)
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
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION}, libllvm${LLVM_VERSION}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-spirv-${TRANSLATOR_VERSION}, spirv-tools")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS clinfo)
include(CPack)

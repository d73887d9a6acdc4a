find_package(Iconv REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)

sources_in(device_sources . base check check/search core debug engines engines/interpreter engines/vector host model options
           progress report)
add_library(heddle_device STATIC ${device_sources})
target_link_libraries(heddle_device PUBLIC heddle_ir ${SLEEF_LIBRARY} ${XXHASH_LIBRARY}
                      ${JANSSON_LIBRARY} Iconv::Iconv m)

set(page ${CMAKE_CURRENT_SOURCE_DIR}/model/page.html)
set_source_files_properties(model/profile_html.c PROPERTIES
                            COMPILE_DEFINITIONS PROFILE_PAGE="${page}" OBJECT_DEPENDS ${page})

# The interpreter's loops over lanes are meant to be vectorised.
set_source_files_properties(engines/interpreter/arithmetic.c PROPERTIES COMPILE_OPTIONS
                            "-fopenmp-simd;-fno-math-errno;-fno-trapping-math")
if(NOT HEDDLE_SANITIZE)
    set_property(SOURCE engines/interpreter/arithmetic.c APPEND PROPERTY COMPILE_OPTIONS -O3)
endif()

find_package(CLI11 2.1 REQUIRED)
find_path(DYNSURF_STB_INCLUDE_DIR stb/stb_image.h REQUIRED)
find_library(DYNSURF_STB_LIBRARY stb REQUIRED)

# The report, which the tests use too.
include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
file(GLOB page CONFIGURE_DEPENDS report/page/*)
add_library(dynsurf_report OBJECT report/report.cpp)
dynsurf_embed(dynsurf_report ${page})
dynsurf_own_target(dynsurf_report)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp report/*_report.cpp)
dynsurf_program(dynsurf_command ${sources})
target_compile_definitions(dynsurf_command PRIVATE DYNSURF_VERSION="${PROJECT_VERSION}")
target_include_directories(dynsurf_command SYSTEM PRIVATE ${DYNSURF_STB_INCLUDE_DIR})
target_link_libraries(dynsurf_command PRIVATE dynsurf_report CLI11::CLI11 ${DYNSURF_STB_LIBRARY})
set_target_properties(dynsurf_command PROPERTIES OUTPUT_NAME dynsurf)

# Translation units that each need under 1.5 GB. Parsing the options is all of CLI11 and takes no
# time, so it is optimised less.
set_target_properties(dynsurf_command PROPERTIES UNITY_BUILD_MODE GROUP)
list(FILTER sources EXCLUDE REGEX "/main[.]cpp$")
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP meshes)
list(FILTER sources INCLUDE REGEX "/(capture|labelled_output|surface_report|train|classify|compare|evaluate)[.]cpp$")
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP classifier)
set_source_files_properties(commands/demo.cpp PROPERTIES UNITY_GROUP demo)

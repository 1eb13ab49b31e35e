find_package(Catch2 REQUIRED)

add_library(dynsurf_test_main OBJECT support/main.cpp)
target_include_directories(dynsurf_test_main PUBLIC .)
target_compile_options(dynsurf_test_main PRIVATE -O0)
target_compile_features(dynsurf_test_main PUBLIC cxx_std_20)
target_link_libraries(dynsurf_test_main PUBLIC Catch2::Catch2)
target_compile_definitions(dynsurf_test_main INTERFACE
  DYNSURF_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}" DYNSURF_COMMAND="$<TARGET_FILE:dynsurf_command>")

# dynsurf_tests(NAME LEVEL FOLDER...): one program from the tests in those folders. Tests take far
# longer to compile than to run, so a release builds them at the optimisation LEVEL: the least that
# their simulations and data allow. The library and the command under test keep their own.
function(dynsurf_tests name level)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  dynsurf_program(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE dynsurf_test_main)
  target_compile_options(test_${name} PRIVATE $<$<CONFIG:Release>:${level}>)
  add_test(NAME ${name} COMMAND test_${name} ~[captures]~[materials])
endfunction()

dynsurf_tests(numerics -Og core cluster bag learn dynamics)
dynsurf_tests(series -O1 series)
dynsurf_tests(meshes -Og mesh geometry io render figure report)
target_link_libraries(test_meshes PRIVATE dynsurf_report)
dynsurf_tests(surfaces -O1 track surface command captures)

# Simulating the fabrics takes as long as the other tests of surfaces, so it runs beside them.
add_test(NAME materials COMMAND test_surfaces [materials])
set_tests_properties(meshes surfaces materials PROPERTIES COST 60)  # The longest start first.
include(examples.cmake)

add_test(NAME captures COMMAND test_surfaces [captures])
add_test(NAME captures.series COMMAND test_series [captures])
set_tests_properties(captures captures.series PROPERTIES SKIP_REGULAR_EXPRESSION "DYNSURF_DATA is not set")

# The mesh adaptors are tested where their libraries are installed. Clang 19 cannot read CGAL 5.5.
find_path(DYNSURF_CGAL_INCLUDE_DIR CGAL/Surface_mesh.h)
find_library(DYNSURF_OPENMESH_LIBRARY OpenMeshCore)
if(DYNSURF_CGAL_INCLUDE_DIR AND DYNSURF_OPENMESH_LIBRARY AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_sources(test_meshes PRIVATE adaptors/meshes.cpp)
  target_include_directories(test_meshes SYSTEM PRIVATE ${DYNSURF_CGAL_INCLUDE_DIR})
  target_link_libraries(test_meshes PRIVATE ${DYNSURF_OPENMESH_LIBRARY})
endif()

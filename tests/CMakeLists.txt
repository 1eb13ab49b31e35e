find_package(Catch2 REQUIRED)

# One program holds every test, in a few translation units that share their instantiations.
# Each folder is a CTest test: Catch2 tags every case with the name of its file.
set(units
  "core cluster bag learn dynamics"
  "mesh geometry io render figure"
  "track surface captures command")

dynsurf_program(dynsurf_tests support/main.cpp)
target_include_directories(dynsurf_tests PRIVATE .)
target_link_libraries(dynsurf_tests PRIVATE Catch2::Catch2)
target_compile_definitions(dynsurf_tests PRIVATE
  DYNSURF_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}" DYNSURF_COMMAND="$<TARGET_FILE:dynsurf_command>")
set_target_properties(dynsurf_tests PROPERTIES UNITY_BUILD_MODE GROUP)
add_dependencies(dynsurf_tests dynsurf_command)

foreach(unit IN LISTS units)
  separate_arguments(folders UNIX_COMMAND ${unit})
  list(GET folders 0 group)
  foreach(folder IN LISTS folders)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(dynsurf_tests PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
    add_test(NAME ${folder} COMMAND dynsurf_tests ${folder})
  endforeach()
endforeach()

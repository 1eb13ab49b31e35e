find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
dynsurf_program(dynsurf_bench ${sources})
target_include_directories(dynsurf_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(dynsurf_bench PRIVATE benchmark::benchmark_main)
target_compile_definitions(dynsurf_bench PRIVATE DYNSURF_COMMAND="$<TARGET_FILE:dynsurf_command>")
# A file to itself, so that one kernel's inlining does not depend on the others.
set_target_properties(dynsurf_bench PROPERTIES UNITY_BUILD OFF)

foreach(study built_in captures classifier tracking)
  dynsurf_program(accuracy_${study} accuracy/${study}.cpp)
  target_include_directories(accuracy_${study} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
endforeach()
target_include_directories(accuracy_tracking SYSTEM PRIVATE ${DYNSURF_STB_INCLUDE_DIR})
target_link_libraries(accuracy_tracking PRIVATE ${DYNSURF_STB_LIBRARY})
set_target_properties(dynsurf_bench accuracy_built_in accuracy_captures accuracy_classifier
  accuracy_tracking PROPERTIES EXCLUDE_FROM_ALL ON)

# Peers are measured where they are installed.
find_library(DYNSURF_SLICOT_LIBRARY slicot)
if(DYNSURF_SLICOT_LIBRARY)
  target_link_libraries(dynsurf_bench PRIVATE ${DYNSURF_SLICOT_LIBRARY})
  target_compile_definitions(dynsurf_bench PRIVATE DYNSURF_HAS_SLICOT)
endif()
find_package(tinyobjloader QUIET)
if(tinyobjloader_FOUND)
  target_link_libraries(dynsurf_bench PRIVATE tinyobjloader::tinyobjloader)
  target_compile_definitions(dynsurf_bench PRIVATE DYNSURF_HAS_TINYOBJLOADER)
endif()

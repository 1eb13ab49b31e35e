# How the project's own programs are built. None of this reaches a consumer.

if(NOT dynsurf_classifier_FOUND)
  message(FATAL_ERROR "The command, tests, examples and benchmarks need "
    "${dynsurf_classifier_MISSING}. `./run build` installs what is missing; "
    "-DDYNSURF_BUILD_COMMAND=OFF configures the headers alone.")
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Warnings cost a tenth of the compile time, so they are on where they are errors: with CI=true.
function(dynsurf_warnings name)
  if(NOT CMAKE_COMPILE_WARNING_AS_ERROR)
    return()
  endif()
  target_compile_options(${name} PRIVATE
    $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wall -Wextra -Wpedantic -Wshadow>
    # GCC 12 reports its own AVX-512 intrinsics, inside Eigen.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized -Wno-maybe-uninitialized>)
endfunction()
dynsurf_warnings(dynsurf_compiled)
set_target_properties(dynsurf_compiled PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF)

# A target's sources share a translation unit, since most of the compile time goes into headers
# that they all use.
function(dynsurf_own_target name)
  target_link_libraries(${name} PRIVATE dynsurf::compiled)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/examples/dynsurf)
  dynsurf_warnings(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

# dynsurf_program(NAME SOURCE...)
function(dynsurf_program name)
  add_executable(${name} ${ARGN})
  dynsurf_own_target(${name})
endfunction()

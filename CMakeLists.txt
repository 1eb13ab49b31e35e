cmake_minimum_required(VERSION 3.25)
project(dynsurf VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Tells how a captured surface moves: which parts are skin, and which are cloth")

option(DYNSURF_OPENMP "Use threads through OpenMP, if the compiler has it" ON)
option(DYNSURF_BUILD_COMMAND "Build the dynsurf command" ${PROJECT_IS_TOP_LEVEL})
option(DYNSURF_BUILD_EXAMPLES "Build the examples" OFF)
option(DYNSURF_BUILD_TESTS "Build the tests" OFF)
option(DYNSURF_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(DYNSURF_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)

add_library(dynsurf_headers INTERFACE)
add_library(dynsurf::headers ALIAS dynsurf_headers)
target_compile_features(dynsurf_headers INTERFACE cxx_std_20)
target_include_directories(dynsurf_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(dynsurf_headers PROPERTIES EXPORT_NAME headers)

set(dynsurf_components compiled)  # With it, all the others.
set(dynsurf_source_folder ${PROJECT_SOURCE_DIR}/src)
include(cmake/dynsurfComponents.cmake)
if(NOT dynsurf_dynsurf_FOUND)
  message(FATAL_ERROR "dynsurf needs ${dynsurf_dynsurf_MISSING}")
endif()

if(DYNSURF_BUILD_COMMAND OR DYNSURF_BUILD_EXAMPLES OR DYNSURF_BUILD_TESTS OR DYNSURF_BUILD_BENCHMARKS)
  include(cmake/programs.cmake)
  if(DYNSURF_BUILD_TESTS)
    enable_testing()
  endif()
  add_subdirectory(examples)
  if(DYNSURF_BUILD_TESTS)
    add_subdirectory(tests)
  endif()
  if(DYNSURF_BUILD_BENCHMARKS)
    add_subdirectory(benchmarks)
  endif()
endif()

if(DYNSURF_INSTALL)
  include(cmake/install.cmake)
endif()

# A project that uses dynsurf as a stranger would. ../run builds it every way.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(EIGEN STREQUAL before)
  find_package(Eigen3 REQUIRED NO_MODULE)
endif()

if(VIA STREQUAL package)
  find_package(dynsurf 0.1 REQUIRED COMPONENTS ${COMPONENT})
  if(NOT COMPONENT)
    # Names that only another component needs are free for the project's own use.
    foreach(name nlohmann_json::nlohmann_json nanoflann::nanoflann Boost::headers libsvm::svm)
      add_library(${name} INTERFACE IMPORTED)
    endforeach()
  endif()
elseif(VIA STREQUAL fetch)
  include(FetchContent)
  FetchContent_Declare(dynsurf GIT_REPOSITORY ${SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(dynsurf)
else()
  add_subdirectory(${SOURCE} dynsurf)
endif()

if(EIGEN STREQUAL after)
  find_package(Eigen3 REQUIRED NO_MODULE)
  # For the build without CMake.
  file(GENERATE OUTPUT eigen.txt
    CONTENT $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
endif()

if(NOT VIA STREQUAL package)
  get_directory_property(extras DIRECTORY ${dynsurf_SOURCE_DIR} SUBDIRECTORIES)
  if(extras OR CMAKE_BUILD_TYPE OR CMAKE_CXX_FLAGS)
    message(FATAL_ERROR
      "dynsurf leaks into its parent: ${extras} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS}")
  endif()
endif()

add_subdirectory(app)

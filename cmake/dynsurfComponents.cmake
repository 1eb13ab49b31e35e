# Defines dynsurf::dynsurf and each optional component whose dependencies are present, on top of
# dynsurf::headers. The source tree and the installed package both read this file, so dependencies
# are always looked up on the machine that builds.
#
# Sets dynsurf_<component>_FOUND and, where that is false, dynsurf_<component>_MISSING.

macro(dynsurf_find target)
  if(NOT TARGET ${target})
    find_package(${ARGN} QUIET)
  endif()
endmacro()

function(dynsurf_component name)
  set(missing "")
  foreach(dependency IN LISTS ARGN)
    if(NOT TARGET ${dependency})
      list(APPEND missing ${dependency})
    endif()
  endforeach()
  if(missing)
    list(JOIN missing ", " missing)
    set(dynsurf_${name}_FOUND FALSE PARENT_SCOPE)
    set(dynsurf_${name}_MISSING "${missing}" PARENT_SCOPE)
    return()
  endif()
  set(dynsurf_${name}_FOUND TRUE PARENT_SCOPE)
  if(NOT TARGET dynsurf::${name})
    add_library(dynsurf::${name} INTERFACE IMPORTED ${dynsurf_scope})
    target_link_libraries(dynsurf::${name} INTERFACE ${ARGN})
  endif()
endfunction()

# As a subproject, the targets must reach the parent's directories.
get_target_property(dynsurf_installed dynsurf::headers IMPORTED)
set(dynsurf_scope "")
if(NOT dynsurf_installed)
  set(dynsurf_scope GLOBAL)
endif()

dynsurf_find(Eigen3::Eigen Eigen3 NO_MODULE)
dynsurf_find(xsimd xsimd)
dynsurf_find(Boost::headers Boost 1.74 CONFIG)
dynsurf_find(nanoflann::nanoflann nanoflann)
dynsurf_find(nlohmann_json::nlohmann_json nlohmann_json 3.10)

# Debian's xsimd links xtl, which it neither finds nor needs: take only its headers.
if(TARGET xsimd AND NOT TARGET xsimd::headers)
  get_target_property(dynsurf_xsimd_headers xsimd INTERFACE_INCLUDE_DIRECTORIES)
  add_library(xsimd::headers INTERFACE IMPORTED ${dynsurf_scope})
  target_include_directories(xsimd::headers INTERFACE ${dynsurf_xsimd_headers})
endif()

# libsvm ships no CMake package.
find_path(DYNSURF_LIBSVM_INCLUDE_DIR libsvm/svm.h)
find_library(DYNSURF_LIBSVM_LIBRARY svm)
if(DYNSURF_LIBSVM_INCLUDE_DIR AND DYNSURF_LIBSVM_LIBRARY AND NOT TARGET libsvm::svm)
  add_library(libsvm::svm UNKNOWN IMPORTED)
  set_target_properties(libsvm::svm PROPERTIES
    IMPORTED_LOCATION ${DYNSURF_LIBSVM_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${DYNSURF_LIBSVM_INCLUDE_DIR})
endif()

set(dynsurf_threads "")
if(DYNSURF_OPENMP OR NOT DEFINED DYNSURF_OPENMP)
  dynsurf_find(OpenMP::OpenMP_CXX OpenMP COMPONENTS CXX)
  if(TARGET OpenMP::OpenMP_CXX)
    set(dynsurf_threads OpenMP::OpenMP_CXX)
  endif()
endif()

dynsurf_component(dynsurf dynsurf::headers Eigen3::Eigen xsimd::headers ${dynsurf_threads})
dynsurf_component(mesh dynsurf::dynsurf Boost::headers nanoflann::nanoflann)
dynsurf_component(io dynsurf::dynsurf Boost::headers nlohmann_json::nlohmann_json)
dynsurf_component(classifier dynsurf::mesh dynsurf::io libsvm::svm)

# Separate compilation. It is built in the project that links it, and only then, since code for
# different processors must not be mixed.
set(dynsurf_compiled_FOUND ${dynsurf_classifier_FOUND})
set(dynsurf_compiled_MISSING ${dynsurf_classifier_MISSING})
if(dynsurf_compiled_FOUND AND NOT TARGET dynsurf_compiled)
  file(GLOB dynsurf_sources CONFIGURE_DEPENDS ${dynsurf_source_folder}/*.cpp)
  add_library(dynsurf_compiled STATIC EXCLUDE_FROM_ALL ${dynsurf_sources})
  add_library(dynsurf::compiled ALIAS dynsurf_compiled)
  target_link_libraries(dynsurf_compiled PUBLIC dynsurf::classifier)
  target_compile_definitions(dynsurf_compiled PUBLIC DYNSURF_SEPARATE_COMPILATION)
endif()

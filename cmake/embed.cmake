# dynsurf_embed(TARGET FILE...): compiles text files into TARGET, which reads each by its file name
# through dynsurf::cli::embedded_file (report/embedded.hpp). Call it once per target.
function(dynsurf_embed target)
  set(cases "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    string(APPEND cases "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "report/embedded.hpp"

#include <stdexcept>
#include <string>

std::string_view dynsurf::cli::embedded_file(std::string_view name) {
@cases@  throw std::out_of_range("the program was built without " + std::string(name));
}
]])
  target_sources(${target} PRIVATE ${source})
  # On its own, a changed file recompiles in a moment.
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

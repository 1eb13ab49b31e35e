# Runs every example. They share one program, `examples NAME ARGUMENT...`, since they instantiate
# the same templates. .ci/run checks that each compiles alone.

find_package(benchmark REQUIRED)
set(fixtures ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
set(classify_archive_arguments ${fixtures}/series/Waves_TRAIN.ts ${fixtures}/series/Waves_TEST.ts)
set(label_files_arguments ${fixtures}/figure/frames.npy ${fixtures}/model-v1.json labels.csv)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  string(APPEND includes "#define main ${name}_main\n#include \"${source}\"\n#undef main\n")
  string(APPEND calls "  if (name == \"${name}\") return run(${name}_main);\n")
  add_test(NAME example.${name} COMMAND examples ${name} ${${name}_arguments})
endforeach()
file(CONFIGURE OUTPUT examples.cpp @ONLY CONTENT [[
@includes@
int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  const auto run = [&](auto example) {
    if constexpr (requires { example(); }) return example();
    else return example(argc - 1, argv + 1);
  };
@calls@  return 2;
}
]])
dynsurf_program(examples ${CMAKE_CURRENT_BINARY_DIR}/examples.cpp)
target_link_libraries(examples PRIVATE benchmark::benchmark)
target_compile_options(examples PRIVATE $<$<CONFIG:Release>:-Og>)

#pragma once
// The subcommands on meshes and their arguments, which options/meshes.hpp parses.

#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/mesh/patches.hpp>
#include <dynsurf/track/forest_training.hpp>
#include <dynsurf/track/types.hpp>

#include "sequence_arguments.hpp"

#include <map>
#include <string>

namespace dynsurf::cli {

inline const std::map<std::string, CurvatureChannel>& curvature_channels() {
  using enum CurvatureChannel;
  static const std::map<std::string, CurvatureChannel> channels{{"shape-index", shape_index},
                                                                {"curvedness", curvedness},
                                                                {"mean", mean},
                                                                {"gaussian", gaussian},
                                                                {"k1", k1},
                                                                {"k2", k2}};
  return channels;
}

struct PictureOptions {
  std::string folder;  ///< Empty for no pictures.
  int side = 512;
  Index patches = PatchOptions().count;
  double range = 0;  ///< The value at the end of the colour scale; 0 to choose it.
};

struct CurvatureArguments {
  SequenceArguments sequence;
  std::string out;
  std::string channel = "shape-index";
  CurvatureOptions options;
  PictureOptions pictures;
};

struct TrackArguments {
  SequenceArguments sequence;
  std::string out, forest, start, views, cache;
  TrackOptions options;
  bool icp = false, no_vertex_fit = false, no_report = false;
};

struct ForestArguments {
  SequenceArguments sequence;
  std::string model, joints, up;
  ForestOptions options;
};

void run_info(const SequenceArguments& arguments, Console& console);
void run_curvature(const CurvatureArguments& arguments, Console& console);
void run_track(const TrackArguments& arguments, Console& console);
void run_train_forest(const ForestArguments& arguments, Console& console);

}  // namespace dynsurf::cli

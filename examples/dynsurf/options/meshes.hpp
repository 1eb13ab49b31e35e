#pragma once
// The options of the subcommands that check, measure and track meshes.

#include "commands/meshes.hpp"
#include "options/command_line.hpp"
#include "options/sequence.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace dynsurf::cli {

inline void add_info(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "info", "Check every frame, and describe the first and its defects",
                  "captures/dance --json", run_info);
  arguments.options.weld_stl = false;  // The file is described as it is.
  add_sequence(command, arguments);
}

inline void add_curvature(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "curvature", "Write the shape index, or another curvature, of every vertex",
                  "captures/dance --out shape.npy --scale 0.01 --pictures shape", run_curvature);
  add_sequence(command, arguments.sequence);
  add_template_option(command, arguments.sequence);
  command.add_option("--out", arguments.out, "Frames x vertices as float32; NaN where undefined")
      ->required()
      ->type_name("F.npy");
  command.add_option("--channel", arguments.channel, "What to write; convex is positive")
      ->transform(CLI::IsMember(curvature_channels(), CLI::ignore_case,
                                [](std::string name) {
                                  std::ranges::replace(name, '_', '-');
                                  return name;
                                }))
      ->capture_default_str();
  command
      .add_option("--scale", arguments.options.scale,
                  "Standard deviation of a smoothing along the surface, in the mesh's units")
      ->check(not_negative())
      ->capture_default_str();
  CLI::Option* pictures =
      command
          .add_option("--pictures", arguments.pictures.folder,
                      "Also write coloured PLY frames, and PNG maps of the surface on a square")
          ->type_name("DIR");
  command.add_option("--map-size", arguments.pictures.side, "Pixels along a side of the maps")
      ->check(CLI::Range(16, 8192))
      ->capture_default_str()
      ->needs(pictures);
  command.add_option("--patches", arguments.pictures.patches, "Patches on the map of patches")
      ->check(positive())
      ->capture_default_str()
      ->needs(pictures);
  command
      .add_option("--range", arguments.pictures.range,
                  "The value at the end of the colour scale (default: from the first frame)")
      ->check(positive())
      ->needs(pictures);
}

inline void add_track(CLI::App& app) {
  auto [command, arguments] =
      add_command(app, "track", "Find the subject in raw meshes or point clouds, and follow it",
                  "take/ --out tracked/", run_track);
  add_sequence(command, arguments.sequence);
  command.add_option("--out", arguments.out, "Folder for the meshes and track.json")
      ->required()
      ->type_name("DIR");
  add_template_option(command, arguments.sequence);
  command
      .add_option("--forest", arguments.forest,
                  "From train-forest: recognises the parts in any frame")
      ->type_name("FILE");
  command.add_option("--start", arguments.start, "The template in a pose near the first frame's")
      ->type_name("MESH");
  command
      .add_option("--views", arguments.views,
                  "Cameras NAME.txt and silhouettes NAME/FRAME.png: report the overlap error")
      ->type_name("DIR");
  command
      .add_option("--cache", arguments.cache,
                  "Write one mesh and a point cache, not a mesh a frame")
      ->check(CLI::IsMember({"pc2", "npy"}));
  command.add_flag("--no-report", arguments.no_report, "Do not write report.html");
  TrackOptions& options = arguments.options;
  for (CLI::Option* option :
       {command.add_option("--patches", options.patches, "Rigid patches to each subject")
            ->check(CLI::Range(1, 2000)),
        command.add_option("--rigidity", options.rigidity, "Factor on the stiffness")
            ->check(CLI::Range(0.01, 100.0)),
        command.add_option("--max-iterations", options.max_iterations, "From one start")
            ->check(CLI::Range(1, 10'000))}) {
    option->capture_default_str()->group("Method");
  }
  command.add_flag("--icp", arguments.icp, "Give each point wholly to its nearest patch")
      ->group("Method");
  command.add_flag("--no-vertex-fit", arguments.no_vertex_fit, "Stop at the blended patches")
      ->group("Method");
}

inline void add_train_forest(CLI::App& app) {
  auto [command, arguments] =
      add_command(app, "train-forest", "Learn from tracked frames to find a template in raw ones",
                  "tracked/ --model actor.forest", run_train_forest);
  add_sequence(command, arguments.sequence);
  command.add_option("--model", arguments.model, "The forest file to write")
      ->required()
      ->type_name("FILE");
  add_template_option(command, arguments.sequence);
  command
      .add_option("--joints", arguments.joints,
                  "CSV (joint,x,y,z) of torso, left_shoulder and right_shoulder on the template")
      ->type_name("FILE");
  command
      .add_option("--up", arguments.up,
                  "The axis that points up on the template (default: found from the frames)")
      ->check(CLI::IsMember({"x", "y", "z", "-x", "-y", "-z"}));
  ForestOptions& options = arguments.options;
  const auto tunable = [&app = command](const char* name, auto& value, const char* help, int least,
                                        int most) {
    app.add_option(name, value, help)
        ->check(CLI::Range(least, most))
        ->capture_default_str()
        ->group("Method");
  };
  tunable("--trees", options.trees, "Trees", 1, Forest::max_trees);
  tunable("--depth", options.depth, "The most branches from root to leaf", 1, 40);
  tunable("--pairs", options.pairs, "Offset pairs tried at each branch", 1, 20'000);
  tunable("--poses", options.poses, "Training poses, of about 1 MB each", 1, 10'000);
  tunable("--bends", options.bends, "The most random bends of limbs in a pose", 0, 100);
  command
      .add_flag("--local-frames", options.local_frames,
                "Also try offsets in each voxel's own frame")
      ->group("Method");
  command.add_option("--seed", options.seed, "Seed")->capture_default_str()->group("Method");
}

}  // namespace dynsurf::cli

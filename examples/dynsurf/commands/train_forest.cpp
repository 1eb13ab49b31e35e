// dynsurf train-forest: learns to find a template's points in raw frames.

#include <dynsurf/io/forest.hpp>
#include <dynsurf/io/joints.hpp>
#include <dynsurf/io/tracked_folder.hpp>
#include <dynsurf/track/forest_training.hpp>

#include "command_line.hpp"
#include "sequence_options.hpp"

#include <map>
#include <string>
#include <vector>

namespace dynsurf::cli {
namespace {

struct ForestArguments {
  SequenceArguments sequence;
  std::string model, joints, up = "y";
  ForestOptions options;
};

/// The frames of a sequence, less those that the log of a tracking run calls lost.
class TrustedFrames {
 public:
  explicit TrustedFrames(const FileSequence<float>& frames) : frames_(frames) {
    std::optional<TrackedFolder> folder;
    if (TrackedFolder::holds(frames)) folder.emplace(frames);
    for (Index t = 0; t < frames.size(); ++t) {
      if (!folder || !folder->lost(t)) kept_.push_back(t);
    }
    if (kept_.empty()) detail::fail_in(frames.name(), "all of these frames were lost in tracking");
  }

  [[nodiscard]] Index size() const { return std::ssize(kept_); }
  [[nodiscard]] const Faces& faces() const { return frames_.faces(); }
  [[nodiscard]] Vertices<float> vertices(Index t) const { return frames_.vertices(kept_[t]); }

 private:
  FileSequence<float> frames_;
  std::vector<Index> kept_;
};

void run_train_forest(const ForestArguments& arguments, Console& console) {
  const FileSequence<float> sequence = arguments.sequence.open<float>(console);
  check_output(arguments.model, arguments.sequence.inputs(sequence, {arguments.joints}));
  if (const auto t = sequence.first_untracked(console.progress())) {
    detail::fail_in(sequence.path(*t),
                    "its connectivity is not that of frame 0, and a forest "
                    "learns from tracked frames; run `dynsurf track` first");
  }
  const Mesh<float> template_mesh = arguments.sequence.reference(sequence);
  if (template_mesh.vertices.rows() != sequence.origin().vertices.rows() ||
      template_mesh.faces.rows() != sequence.faces().rows()) {
    detail::fail_in(arguments.sequence.template_mesh,
                    "its vertices and faces are not those of the frames");
  }
  ForestOptions options = arguments.options;
  options.up = Eigen::Vector3d::Unit(arguments.up.back() - 'x') * (arguments.up[0] == '-' ? -1 : 1);
  if (!arguments.joints.empty()) options.torso = read_torso(arguments.joints);

  const TrustedFrames frames(sequence);
  const Forest forest = train_forest(frames, template_mesh, options, console.progress());
  write_forest(arguments.model, forest);

  std::size_t leaves = 0;
  for (const ForestTree& tree : forest.data().trees) leaves += tree.leaves.size();
  console.result(
      {{"model", arguments.model},
       {"frames", frames.size()},
       {"poses", options.poses},
       {"trees", options.trees},
       {"leaves", leaves}},
      concat("wrote ", arguments.model, ": ", options.trees, " trees with ", leaves,
             " leaves, from ", options.poses, " poses made of ", frames.size(), " frames\n"));
}

}  // namespace

void add_train_forest(CLI::App& app) {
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
  command.add_option("--up", arguments.up, "The axis that points away from the floor")
      ->check(CLI::IsMember({"x", "y", "z", "-x", "-y", "-z"}))
      ->capture_default_str();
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

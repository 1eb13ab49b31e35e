// dynsurf train-forest: learns to find a template's points in raw frames.

#include <dynsurf/io/forest.hpp>
#include <dynsurf/io/joints.hpp>
#include <dynsurf/io/tracked_folder.hpp>
#include <dynsurf/track/forest_training.hpp>

#include "commands/meshes.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

namespace dynsurf::cli {
namespace {

/// The frames of a sequence, less those that the log of a tracking run calls lost.
class TrustedFrames {
 public:
  explicit TrustedFrames(const FileSequence<float>& frames) : frames_(frames) {
    std::optional<TrackedFolder> folder;
    if (TrackedFolder::holds(frames)) folder.emplace(frames);
    for (Index t = 0; t < frames.size(); ++t) {
      if (!folder || !folder->lost(t)) kept_.push_back(t);
    }
    if (kept_.empty()) fail_in(frames.name(), "all of these frames were lost in tracking");
  }

  [[nodiscard]] Index size() const { return std::ssize(kept_); }
  [[nodiscard]] const Faces& faces() const { return frames_.faces(); }
  [[nodiscard]] Vertices<float> vertices(Index t) const { return frames_.vertices(kept_[t]); }

 private:
  FileSequence<float> frames_;
  std::vector<Index> kept_;
};

/// Whether two meshes have the same polygons. A quad may be cut either way, which changes one edge
/// in three.
bool mostly_shared(const Faces& a, const Faces& b) {
  const auto edge = [](const Faces& faces, Index i) -> std::pair<int, int> {
    return std::minmax(faces(i / 3, i % 3), faces(i / 3, (i + 1) % 3));
  };
  std::set<std::pair<int, int>> edges;
  for (Index i = 0; i < a.size(); ++i) edges.insert(edge(a, i));
  Index shared = 0;
  for (Index i = 0; i < b.size(); ++i) shared += static_cast<Index>(edges.contains(edge(b, i)));
  return a.rows() == b.rows() && 5 * shared >= 3 * b.size();
}

}  // namespace

void run_train_forest(const ForestArguments& arguments, Console& console) {
  const FileSequence<float> sequence = arguments.sequence.open<float>(console);
  check_output(arguments.model, arguments.sequence.inputs(sequence, {arguments.joints}));
  if (const auto t = sequence.first_untracked(console.progress())) {
    fail_in(sequence.path(*t),
            "its connectivity is not that of frame 0, and a forest "
            "learns from tracked frames; run `dynsurf track` first");
  }
  // In its own coordinates, which are those of the joints.
  const std::string& named = arguments.sequence.template_mesh;
  Mesh<double> template_mesh{sequence.origin().vertices.cast<double>(), sequence.faces()};
  for (Index i = 0; i < template_mesh.vertices.size(); ++i)
    template_mesh.vertices.data()[i] += sequence.offset()[i % 3];
  if (!named.empty()) {
    template_mesh = read_mesh<double>(named, {.weld_stl = true});
    if (template_mesh.vertices.rows() != sequence.origin().vertices.rows() ||
        !mostly_shared(template_mesh.faces, sequence.faces())) {
      fail_in(named, "its vertices and faces are not those of ", sequence.origin_path().string());
    }
  }
  ForestOptions options = arguments.options;
  if (!arguments.up.empty()) {
    options.up.emplace(0.0, 0.0, 0.0)[arguments.up.back() - 'x'] = arguments.up[0] == '-' ? -1 : 1;
  }
  if (!arguments.joints.empty()) options.torso = read_torso(arguments.joints);

  const TrustedFrames frames(sequence);
  const Forest forest = train_forest(frames, template_mesh, options, console.progress());
  write_forest(arguments.model, forest);

  std::string up;
  for (int k = 0; k < 3; ++k) {
    if (const double x = forest.data().up[k]; x != 0) up = concat(x < 0 ? "-" : "", "xyz"[k]);
  }
  std::size_t leaves = 0;
  for (const ForestTree& tree : forest.data().trees) leaves += tree.leaves.size();
  console.result({{"model", arguments.model},
                  {"frames", frames.size()},
                  {"poses", options.poses},
                  {"trees", options.trees},
                  {"leaves", leaves},
                  {"up", up}},
                 concat("wrote ", arguments.model, ": ", options.trees, " trees with ", leaves,
                        " leaves, from ", options.poses, " poses made of ", frames.size(),
                        " frames; up is ", up, "\n"));
}

}  // namespace dynsurf::cli

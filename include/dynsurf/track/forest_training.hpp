#pragma once
/// @file
/// Trains a correspondence forest on a tracked sequence.

#include <dynsurf/core/progress.hpp>
#include <dynsurf/mesh/sequence.hpp>
#include <dynsurf/track/detail/compass.hpp>
#include <dynsurf/track/detail/pose_widening.hpp>
#include <dynsurf/track/detail/tree_growing.hpp>

#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace dynsurf {

/// Options of `train_forest`.
struct ForestOptions {
  int trees = 8;   ///< 1 to 64.
  int depth = 24;  ///< The most branches from root to leaf, 1 to 40.
  int pairs = 40;  ///< Offset pairs tried at each branch, each in all eight channels; 1 to 20,000.
  Index poses = 600;   ///< Training poses, 1 to 10,000. Each takes about 1 MB.
  Index voxels = 400;  ///< Drawn from each pose for each tree, 1 to 10,000.
  int bends = 8;    ///< The most random bends of limbs in a pose; with 0, poses stay as recorded.
  double cell = 1;  ///< The voxels' edge, in 1/80 of the root of the template's area; 0.25 to 16.
  bool local_frames = false;                      ///< Whether half of the pairs tried are local.
  Eigen::Vector3d up = Eigen::Vector3d::UnitY();  ///< Away from the floor.
  std::optional<Torso> torso{};                   ///< The template's joints, in its coordinates.
  std::uint64_t seed = 0;                         ///< Of the poses and the trees.
};

namespace detail::tracking {

inline void check(const ForestOptions& options) {
  const auto within = [](const char* name, double value, double low, double high) {
    require(value >= low && value <= high, "the forest's ", name, " is ", value, ", not ", low,
            " to ", high);
  };
  within("tree count", options.trees, 1, Forest::max_trees);
  within("depth", options.depth, 1, 40);
  within("pair count", options.pairs, 1, 20'000);
  within("pose count", static_cast<double>(options.poses), 1, 10'000);
  within("voxel count", static_cast<double>(options.voxels), 1, 10'000);
  within("bend count", options.bends, 0, 100);
  within("cell size", options.cell, 0.25, 16);
}

/// Draws the sites, the training poses and the trees.
class ForestTrainer {
 public:
  ForestTrainer(const VertexView<double>& vertices, const Faces& faces, ForestOptions options)
      : options_(std::move(options)),
        subject_(vertices, faces, 300),
        reaches_(extremity_distances(subject_)),
        data_(describe()),
        compass_(subject_.model, data_.up, data_.torso) {}

  /// `frame(t)` gives the template's vertices in each of `frames` frames.
  Forest train(Index frames, const std::function<Vertices<double>(Index)>& frame,
               const Progress& progress) && {
    std::vector<std::optional<NormalField>> fields(options_.poses);
    std::vector<std::vector<Example>> examples(options_.poses);
    ProgressCounter posing(progress, "making poses", options_.poses);
    parallel_for(options_.poses, [&](Index p) {
      Random random(options_.seed, p);
      const Vertices<float> points =
          widened(subject_.positions(VertexView(frame(p * frames / options_.poses))), random);
      const NormalField& field = fields[p].emplace(points, subject_.topology.faces(),
                                                   NormalFieldOptions{.cell = data_.cell});
      for (const Index site : random.sample(std::ssize(data_.sites), 3 * options_.voxels)) {
        const Voxel voxel =
            field.voxel_of(points.row(subject_.welded_of[data_.sites[site].vertex]).cast<double>());
        examples[p].push_back({{field, voxel, options_.local_frames}, static_cast<int>(site)});
      }
      posing.advance();
    });

    data_.trees.resize(options_.trees);
    const Growth growth{options_.depth, options_.pairs, options_.local_frames,
                        static_cast<float>(28 / data_.cell)};
    ProgressCounter growing(progress, "growing trees", options_.trees);
    parallel_for(options_.trees, [&](Index t) {
      Random random(options_.seed, options_.poses + t);
      std::vector<const Example*> bag;
      for (const std::vector<Example>& pose : examples) {
        for (const Index i : random.sample(std::ssize(pose), options_.voxels))
          bag.push_back(&pose[i]);
      }
      data_.trees[t] = TreeGrower(data_.sites, growth, random).grow(bag);
      growing.advance();
    });
    return Forest(std::move(data_));
  }

 private:
  /// The forest without its trees.
  [[nodiscard]] ForestData describe() const {
    ForestData data{std::ssize(subject_.welded_of), options_.cell, options_.up};
    if (const auto& torso = options_.torso) {
      const auto own = [&](const Eigen::Vector3d& joint) -> Eigen::Vector3d {
        const Vec3 point = subject_.units.to_own(joint);
        const auto near = [&](const Sample& s) { return (s.point - point).norm() < 16; };
        require(std::ranges::any_of(subject_.samples, near), "the joint at ", joint.x(), ", ",
                joint.y(), ", ", joint.z(),
                " is far from the template; give the joints in its coordinates");
        return point.cast<double>();
      };
      data.torso = {own(torso->centre), own(torso->left_shoulder), own(torso->right_shoulder)};
    }
    std::vector<int> original_of(subject_.samples.size());
    for (int v = 0; const int sample : subject_.welded_of) original_of[sample] = v++;
    std::vector<Sample> samples = subject_.samples;
    std::erase_if(samples, [](const Sample& sample) { return sample.area <= 0; });
    sort_spatially(samples);
    for (const Sample& sample : thinned(samples, 4096)) {
      ForestSite& site = data.sites.emplace_back(ForestSite{original_of[sample.vertex], {}});
      site.label << sample.point, 0.6F * reaches_.row(sample.vertex).transpose();
    }
    return data;
  }

  /// A recorded pose, bent and roughened, in the canonical orientation as a tracker might guess it.
  [[nodiscard]] Vertices<float> widened(Vertices<float> points, Random& random) const {
    for (Index i = random.below(options_.bends + 1); i > 0; --i)
      bend_limb(subject_, reaches_, random, points);
    roughen(subject_, random, points);
    const Poses poses = subject_.model.fitted([&](int v) { return Vec3(points.row(v)); });
    const Vec3 error = random_vector(random, 0.25F).cwiseProduct(Vec3(1, 1, 2));
    return points.lazyProduct((rotation_by(error) * compass_(subject_.model, poses)).transpose());
  }

  ForestOptions options_;
  Subject subject_;
  Reaches reaches_;
  ForestData data_;
  Compass compass_;
};

}  // namespace detail::tracking

/// Trains a forest to find the points of `template_mesh` in frames of the same subject.
///
/// `sequence` shows the template's vertices in other poses. The forest is meant for motions that it
/// has not seen, so each training pose is a frame with its limbs bent at random. Equal input and
/// seed give an equal forest at any thread count.
/// @throws InvalidInput if an option is out of range, the sequence is empty or has other vertices
///   than the template, or the joints are collinear.
/// @throws Cancelled if `progress` returns false.
template <TrackedSequence S, TriangleMesh M>
[[nodiscard]] Forest train_forest(const S& sequence, const M& template_mesh,
                                  const ForestOptions& options = {},
                                  const Progress& progress = {}) {
  detail::tracking::check(options);
  require(sequence.size() > 0, "a forest needs at least one frame to learn from");
  const detail::VertexView<double> vertices(vertices_of(template_mesh));
  const Faces faces = detail::checked_faces(faces_of(template_mesh), vertices.size());
  const auto frame = [&](Index t) -> Vertices<double> {
    return sequence.vertices(t).template cast<double>();
  };
  return detail::tracking::ForestTrainer(vertices, faces, options)
      .train(sequence.size(), frame, progress);
}

}  // namespace dynsurf

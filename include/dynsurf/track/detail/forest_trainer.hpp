#pragma once
/// @file
/// The body of `train_forest`.

#include <dynsurf/track/detail/pose_augmentation.hpp>
#include <dynsurf/track/detail/torso_frame.hpp>
#include <dynsurf/track/detail/tree_growing.hpp>
#include <dynsurf/track/detail/up_axis.hpp>
#include <dynsurf/track/forest_training.hpp>

#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace dynsurf::detail::tracking {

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
template <class = void>
class ForestTrainer {
 public:
  using Frames = std::function<Vertices<double>(Index)>;

  ForestTrainer(const VertexView<double>& vertices, const Faces& faces, Index count,
                const Frames& frames, const ForestOptions& options)
      : options_(options),
        count_(count),
        frames_(frames),
        model_(TemplateBuilder<>(vertices, faces, TrackOptions().patches, false).model()),
        tips_(find_tips()),
        data_(describe()),
        torso_(model_.patches, data_.up, data_.torso) {}

  Forest train(const Progress& progress) && {
    std::vector<std::optional<NormalField>> fields(options_.poses);
    std::vector<std::vector<Example>> examples(options_.poses);
    ProgressCounter posing(progress, "making poses", options_.poses);
    // Each frame is read once, for all the poses that are made of it.
    const Index used = std::min(count_, options_.poses);
    const Index groups = std::max(used, chunk_count(options_.poses, 8));
    parallel_for(groups, [&](Index group) {
      const std::vector<Point> recorded = frame(group * count_ / groups);
      for (Index p = group; p < options_.poses; p += groups) {
        Random random(options_.seed, p);
        const Vertices<double> points = augmented(recorded, random);
        const NormalField& field = fields[p].emplace(points, model_.mesh.topology.faces(),
                                                     NormalFieldOptions{.cell = data_.cell});
        for (const Index site : random.sample(std::ssize(data_.sites), 3 * options_.voxels)) {
          const Point at = row_of(points, model_.mesh.welded_of[data_.sites[site].vertex]);
          examples[p].push_back({{field, field.voxel_of(to_vector(at)), options_.local_frames},
                                 static_cast<int>(site)});
        }
        posing.advance();
      }
    });

    data_.trees.resize(options_.trees);
    const Growth growth{options_.depth, options_.pairs, options_.local_frames,
                        static_cast<float>(longest_offset / data_.cell)};
    ProgressCounter growing(progress, "growing trees", options_.trees);
    parallel_for(options_.trees, [&](Index t) {
      Random random(options_.seed, options_.poses + t);
      std::vector<const Example*> bag;
      for (const std::vector<Example>& pose : examples) {
        for (const Index i : random.sample(std::ssize(pose), options_.voxels))
          bag.push_back(&pose[i]);
      }
      data_.trees[t] = TreeGrower<>(data_.sites, growth, random).grow(bag);
      growing.advance();
    });
    return Forest(std::move(data_));
  }

 private:
  static constexpr double longest_offset = 28;    // Units: from a hand to the chest.
  static constexpr float geodesic_weight = 0.6F;  // In a label, beside the position.
  static constexpr float orientation_error =
      0.25F;  // Radians: of a tracker's guess. Twice that in heading.

  [[nodiscard]] std::vector<Extremity> find_tips() const {
    Vertices<double> points(model_.mesh.samples.size(), 3);
    for (const Sample& sample : model_.mesh.samples) set_row(points, sample.vertex, sample.point);
    return find_extremities(model_.mesh.samples, dynsurf::edge_graph(points, model_.mesh.topology),
                            ForestSite::extremities);
  }

  /// Frame `t` in the template's size, whatever its own unit, and near the origin.
  [[nodiscard]] std::vector<Point> frame(Index t, bool centred = true) const {
    const Vertices<double> vertices = frames_(t);
    require_vertex_count(vertices.rows(), std::ssize(model_.mesh.welded_of));
    const VertexView<double> view(vertices);
    view.require_finite();
    Units units = units_;
    if (centred) units.origin = {vertices(0, 0), vertices(0, 1), vertices(0, 2)};
    std::vector<Point> points(model_.mesh.samples.size());
    for (Index v = 0; v < view.size(); ++v)
      points[model_.mesh.welded_of[v]] = units.to_own(view, v);
    return points;
  }

  /// The forest without its trees.
  [[nodiscard]] ForestData describe() {
    const SkinnedMesh& mesh = model_.mesh;
    const Vertices<double> first = frames_(0);
    require_vertex_count(first.rows(), std::ssize(mesh.welded_of));
    units_ = {{first(0, 0), first(0, 1), first(0, 2)}, model_.units.length};
    units_.length /=
        scale_between(SurfaceTotals(vertex_samples(frame(0), mesh.topology)).area, body_area);
    const auto placed = [&](Index t) { return frame(t, false); };
    ForestData data{
        first.rows(), options_.cell,
        options_.up ? *options_.up : to_vector(find_up_axis(mesh.samples, count_, placed))};
    if (const auto& torso = options_.torso) {
      const auto own = [&](const Eigen::Vector3d& joint) {
        const Point point =
            model_.units.to_own(Eigen::RowVector3d(joint[0], joint[1], joint[2]), 0);
        const auto near = [&](const Sample& s) { return norm(s.point - point) < 16; };
        require(std::ranges::any_of(mesh.samples, near), "the joint at ", joint.x(), ", ",
                joint.y(), ", ", joint.z(),
                " is far from the template; give the joints in its coordinates");
        return to_vector(point);
      };
      data.torso = {own(torso->centre), own(torso->left_shoulder), own(torso->right_shoulder)};
    }
    std::vector<int> original_of(mesh.samples.size());
    for (int v = 0; const int sample : mesh.welded_of) original_of[sample] = v++;
    Samples samples = mesh.samples;
    std::erase_if(samples, [](const Sample& sample) { return sample.area <= 0; });
    sort_spatially(samples);
    for (const Sample& sample : thinned(samples, 4096)) {
      ForestSite& site = data.sites.emplace_back(ForestSite{original_of[sample.vertex], {}});
      for (int k = 0; k < 3; ++k) site.label[k] = coordinate(sample.point, k);
      for (int k = 3; const Extremity& tip : tips_)
        site.label[k++] = geodesic_weight * tip.distances[sample.vertex];
    }
    return data;
  }

  /// A recorded pose, bent and roughened, in the canonical orientation as a tracker might guess it.
  [[nodiscard]] Vertices<double> augmented(std::vector<Point> points, Random& random) const {
    for (Index i = random.below(options_.bends + 1); i > 0; --i)
      bend_limb(model_.mesh, tips_, random, points);
    roughen(model_.mesh, random, points);
    Point error = random_vector(random, orientation_error);
    error.z *= 2;
    const Mat3 turn = rotation_by(error) * torso_(model_.patches, model_.patches.fitted(points));
    Vertices<double> result(points.size(), 3);
    for (Index v = 0; v < result.rows(); ++v) set_row(result, v, turn * points[v]);
    return result;
  }

  const ForestOptions& options_;
  Index count_;
  const Frames& frames_;
  TemplateModel model_;
  Units units_;  // Of the frames.
  std::vector<Extremity> tips_;
  ForestData data_;
  TorsoFrame<> torso_;
};

template <class>
Forest grow_forest(const VertexView<double>& vertices, const Faces& faces, Index frames,
                   const std::function<Vertices<double>(Index)>& frame,
                   const ForestOptions& options, const Progress& progress) {
  check(options);
  require(frames > 0, "a forest needs at least one frame to learn from");
  return ForestTrainer<>(vertices, faces, frames, frame, options).train(progress);
}

}  // namespace dynsurf::detail::tracking

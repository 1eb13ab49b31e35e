#pragma once
/// @file
/// A forest that tells which point of a template a surface voxel shows.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/track/orientation.hpp>
#include <dynsurf/track/voxel_features.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// A point of the template that a forest can answer with.
struct ForestSite {
  /// Its position, then its distances along the surface to five extremities. Those keep a hand
  /// apart from the hip that it rests on.
  using Label = Eigen::Matrix<float, 8, 1>;
  static constexpr int extremities = 5;  ///< How many.

  int vertex = 0;  ///< The template's vertex.
  Label label;     ///< What the trees regress.
};

/// A cluster of the training voxels that reached a leaf.
struct ForestMode {
  std::uint16_t site = 0;  ///< The site at its centre.
  std::uint8_t share = 0;  ///< Its share of the leaf, in 255ths.
};

/// A branch of a tree.
struct ForestBranch {
  OffsetPair pair;           ///< ψ.
  std::uint8_t channel = 0;  ///< κ.
  float threshold = 0;       ///< A feature below it goes to the first child.
  /// Each a later branch, or, if negative, the leaf -1 - child.
  std::array<std::int32_t, 2> children{};
};

/// A tree. Its root is the first branch or, with none, the only leaf.
struct ForestTree {
  using Leaf = std::array<ForestMode, 2>;  ///< Its densest modes.

  std::vector<ForestBranch> branches;  ///< Parents before children.
  std::vector<Leaf> leaves;            ///< One more than there are branches.
};

/// All that a forest is. Lengths are from the template's centroid, in 1/80 of the root of its area.
struct ForestData {
  Index template_vertices = 0;                    ///< How many the template has.
  double cell = 1;                                ///< The voxels' edge.
  Eigen::Vector3d up = Eigen::Vector3d::UnitY();  ///< Away from the floor.
  std::optional<Torso> torso{};                   ///< The template's joints, if known.
  std::vector<ForestSite> sites{};                ///< 1 to 65,536.
  std::vector<ForestTree> trees{};                ///< 1 to `Forest::max_trees`.
};

/// A forest's answer for one voxel.
struct ForestMatch {
  int vertex = 0;        ///< Of the template.
  float confidence = 0;  ///< The share of the trees' votes that lie near it, 0 to 1.
};

namespace detail {

/// How much a vote for `a` supports `b`: 1 if they are the same, 0 from 9 units (17 cm) apart.
[[nodiscard]] inline float label_kernel(const ForestSite::Label& a, const ForestSite::Label& b) {
  const float near = std::max(1 - (a - b).squaredNorm() / 81, 0.F);
  return near * near;
}

}  // namespace detail

/// A trained correspondence forest. It belongs to one template, and is safe to share.
class Forest {
 public:
  /// The most trees in a forest.
  static constexpr int max_trees = 64;

  /// @throws InvalidInput if a number is out of range or a tree is not a tree.
  template <class = void>
  explicit Forest(ForestData data) : data_(std::move(data)) {
    require(data_.cell >= 0.25 && data_.cell <= 16, "the cell size is ", data_.cell,
            ", not 0.25 to 16");
    std::ignore = canonical_rotation(data_.up);
    if (data_.torso) std::ignore = canonical_rotation(*data_.torso);
    require(!data_.sites.empty() && data_.sites.size() <= 65536, "there are ", data_.sites.size(),
            " sites, not 1 to 65536");
    for (const auto& [vertex, label] : data_.sites) {
      require(vertex >= 0 && vertex < data_.template_vertices && label.norm() < 1e7F,
              "the site at vertex ", vertex, " is not on the template");
    }
    require(!data_.trees.empty() && data_.trees.size() <= max_trees, "there are ",
            data_.trees.size(), " trees, not 1 to ", max_trees);
    for (const ForestTree& tree : data_.trees) check(tree);
  }

  /// Its parts.
  [[nodiscard]] const ForestData& data() const { return data_; }

  /// A match for each of the surface `voxels` of a field in the canonical orientation.
  ///
  /// The answer is the densest of all the trees' modes. Their mean would put a point that may be
  /// on either arm in the chest.
  template <class = void>
  [[nodiscard]] std::vector<ForestMatch> predict(const NormalField& field,
                                                 std::span<const Voxel> voxels) const {
    std::vector<ForestMatch> matches(voxels.size());
    parallel_chunks(std::ssize(voxels), 256, [&](Index begin, Index end) {
      std::vector<VoxelFeatures> features;
      for (Index i = begin; i < end; ++i) features.emplace_back(field, voxels[i], local_);
      const std::size_t trees = data_.trees.size();
      std::vector<ForestTree::Leaf> leaves(features.size() * trees);
      for (std::size_t t = 0; t < trees; ++t) {
        const std::vector<int> reached = descend(data_.trees[t], features);
        for (std::size_t i = 0; i < features.size(); ++i) {
          leaves[i * trees + t] = data_.trees[t].leaves[-1 - reached[i]];
        }
      }
      for (std::size_t i = 0; i < features.size(); ++i) {
        matches[begin + i] = densest(std::span(leaves).subspan(i * trees, trees));
      }
    });
    return matches;
  }

 private:
  void check(const ForestTree& tree) {
    const Index branches = std::ssize(tree.branches), leaves = std::ssize(tree.leaves);
    require(leaves == branches + 1, "a tree has ", branches, " branches and ", leaves, " leaves");
    for (Index b = 0; const auto& [pair, channel, threshold, children] : tree.branches) {
      const auto exists = [&](Index child) {
        return child < 0 ? -child <= leaves : child > b && child < branches;
      };
      require(pair.axis < 3 && channel < voxel_channels && std::isfinite(threshold) &&
                  std::ranges::all_of(children, exists),
              "branch ", b, " of a tree is not valid");
      local_ = local_ || pair.local;
      ++b;
    }
    for (const ForestTree::Leaf& leaf : tree.leaves) {
      require(std::max(leaf[0].site, leaf[1].site) < data_.sites.size(),
              "a leaf names a site that does not exist");
    }
  }

  /// Takes all the voxels down a level at a time, so that their reads from memory overlap.
  static std::vector<int> descend(const ForestTree& tree, std::span<const VoxelFeatures> features) {
    std::vector<int> nodes(features.size(), tree.branches.empty() ? -1 : 0);
    std::vector<int> active(tree.branches.empty() ? 0 : features.size());
    std::iota(active.begin(), active.end(), 0);
    std::vector<VoxelFeatures::Neighbours> cells(features.size());
    while (!active.empty()) {
      for (const int i : active) cells[i] = features[i].find(tree.branches[nodes[i]].pair);
      for (const int i : active) {
        const auto& [pair, channel, threshold, children] = tree.branches[nodes[i]];
        const float value = features[i].all(cells[i], pair.axis)[channel];
        nodes[i] = children[static_cast<int>(value >= threshold)];
      }
      std::erase_if(active, [&](int i) { return nodes[i] < 0; });
    }
    return nodes;
  }

  [[nodiscard]] ForestMatch densest(std::span<const ForestTree::Leaf> leaves) const {
    ForestMatch best{.confidence = -1};
    for (const ForestTree::Leaf& candidate : leaves) {
      const ForestSite& site = data_.sites[candidate[0].site];
      float density = 0;
      for (const ForestTree::Leaf& leaf : leaves) {
        for (const auto [other, share] : leaf) {
          density += static_cast<float>(share) *
                     detail::label_kernel(site.label, data_.sites[other].label);
        }
      }
      density /= static_cast<float>(255 * leaves.size());
      if (density > best.confidence) best = {site.vertex, density};
    }
    return best;
  }

  ForestData data_;
  bool local_ = false;  // Whether any test uses local frames.
};

}  // namespace dynsurf

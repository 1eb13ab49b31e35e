#pragma once
/// @file
/// Grows one regression tree.

#include <dynsurf/core/random.hpp>
#include <dynsurf/track/forest.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace dynsurf::detail::tracking {

/// A surface voxel whose place on the template is known.
struct Example {
  VoxelFeatures features;
  int site;
};

/// How a tree grows.
struct Growth {
  int depth = 0;
  int pairs = 0;  ///< Tried at each branch, each in all channels.
  bool local_frames = false;
  float reach = 0;  ///< The longest offset, in voxels.
};

/// Splits the examples so that the variance of their labels falls the most.
class TreeGrower {
 public:
  TreeGrower(std::span<const ForestSite> sites, const Growth& growth, Random random)
      : sites_(sites), growth_(growth), random_(random) {}

  /// Reorders `examples`.
  ForestTree grow(std::span<const Example*> examples) && {
    add_node(examples, 0);
    return std::move(tree_);
  }

 private:
  using Label = ForestSite::Label;
  using Trial = Eigen::Array<float, voxel_channels, 1>;  // A number for each channel.

  static constexpr Index least_leaf = 3;
  static constexpr float pure = 6;  // Labels of less variance are not split further.

  int add_node(std::span<const Example*> examples, int depth) {
    // A random few decide each node: more would cost more than they tell.
    std::vector<const Example*> jury;
    const Index count = std::ssize(examples), size = std::min<Index>(count, 256);
    jury.reserve(size);
    for (Index i = 0; i < size; ++i) {
      jury.push_back(examples[size == count ? i : random_.below(count)]);
    }
    if (depth < growth_.depth && count >= 4 * least_leaf) {
      if (const std::optional<ForestBranch> branch = best_branch(jury)) {
        const auto second = examples.begin() + split(examples, *branch);
        if (second != examples.begin() && second != examples.end()) {
          const auto number = static_cast<int>(tree_.branches.size());
          tree_.branches.push_back(*branch);
          const std::array children{add_node({examples.begin(), second}, depth + 1),
                                    add_node({second, examples.end()}, depth + 1)};
          tree_.branches[number].children = children;
          return number;
        }
      }
    }
    tree_.leaves.push_back(modes(std::span(jury).first(std::min<Index>(size, 64))));
    return -static_cast<int>(tree_.leaves.size());
  }

  /// Moves the examples that go to the first child to the front, and counts them.
  static Index split(std::span<const Example*> examples, const ForestBranch& branch) {
    constexpr Index batch = 32;
    std::array<VoxelFeatures::Neighbours, batch> cells{};
    Index below = 0;
    for (Index first = 0; first < std::ssize(examples); first += batch) {
      const auto part = examples.subspan(first, std::min(batch, std::ssize(examples) - first));
      for (Index i = 0; const Example* example : part)
        cells[i++] = example->features.find(branch.pair);
      for (Index i = 0; const Example*& example : part) {
        if (example->features.all(cells[i++], branch.pair.axis)[branch.channel] <
            branch.threshold) {
          std::swap(example, examples[below++]);
        }
      }
    }
    return below;
  }

  /// Each offset is zero half of the time, but never both.
  OffsetPair random_pair() {
    OffsetPair pair{.axis = static_cast<std::uint8_t>(random_.below(3)),
                    .local = growth_.local_frames && random_.below(2) == 0};
    while (pair.first == pair.second) {
      for (auto* offset : {&pair.first, &pair.second}) {
        Eigen::Vector3d step = Eigen::Vector3d::Zero();
        if (random_.below(2) == 0) {
          for (double& x : step) x = random_.uniform(-1, 1);
          step = step.normalized() * random_.uniform(1, growth_.reach);
        }
        for (int k = 0; k < 3; ++k) (*offset)[k] = static_cast<std::int8_t>(std::lround(step[k]));
      }
    }
    return pair;
  }

  std::optional<ForestBranch> best_branch(std::span<const Example* const> jury) {
    const Index count = std::ssize(jury);
    Eigen::Matrix<float, 8, Eigen::Dynamic> labels(8, count);
    for (Index i = 0; i < count; ++i) labels.col(i) = sites_[jury[i]->site].label;
    labels.colwise() -= Label(labels.rowwise().mean());
    if (labels.squaredNorm() < pure * static_cast<float>(count)) return std::nullopt;

    std::vector<OffsetPair> pairs(growth_.pairs);
    std::ranges::generate(pairs, [&] { return random_pair(); });
    values_.resize(pairs.size() * count);
    std::vector<VoxelFeatures::Neighbours> cells(pairs.size());
    for (Index i = 0; i < count; ++i) {
      const VoxelFeatures& features = jury[i]->features;
      if (i + 1 < count) __builtin_prefetch(jury[i + 1]);
      for (Index p = 0; p < growth_.pairs; ++p) cells[p] = features.find(pairs[p]);
      for (Index p = 0; p < growth_.pairs; ++p)
        values_[p * count + i] = features.all(cells[p], pairs[p].axis);
    }

    std::optional<ForestBranch> best;
    float most = 0;
    for (Index p = 0; p < growth_.pairs; ++p) {
      const auto values = std::span(values_).subspan(p * count, count);
      // Features are often equal, so a threshold keeps clear of the one that it is drawn from.
      for (const float clearance : {-1e-3F, 1e-3F}) {
        const Trial thresholds = Trial::Map(values[random_.below(count)].data()) + clearance;
        const Trial gain = gains(values, labels, thresholds);
        if (gain.maxCoeff() <= most) continue;
        Index channel = 0;
        most = gain.maxCoeff(&channel);
        best = {pairs[p], static_cast<std::uint8_t>(channel), thresholds[channel], {}};
      }
    }
    return best;
  }

  /// The fall in the summed squares of the centred `labels`, for all the channels at once.
  static Trial gains(std::span<const std::array<float, voxel_channels>> values,
                     const Eigen::Matrix<float, 8, Eigen::Dynamic>& labels,
                     const Trial& thresholds) {
    Eigen::Array<float, voxel_channels, 8> sums = decltype(sums)::Zero();
    Trial below = Trial::Zero();
    for (Index i = 0; i < labels.cols(); ++i) {
      const Trial is_below =
          ((thresholds - Trial::Map(values[i].data())) * 1e30F).max(0.F).min(1.F);
      below += is_below;
#pragma GCC unroll 8
      for (int d = 0; d < 8; ++d) sums.col(d) += is_below * labels(d, i);
    }
    const Trial above = static_cast<float>(labels.cols()) - below;
    const Trial enough = (below.min(above) - (least_leaf - 1)).max(0.F).min(1.F);
    return enough * sums.square().rowwise().sum() / (below * above).max(1.F);
  }

  /// The two densest clusters, each around its densest member.
  [[nodiscard]] ForestTree::Leaf modes(std::span<const Example* const> examples) const {
    std::vector<int> left;
    for (const Example* example : examples) left.push_back(example->site);
    ForestTree::Leaf leaf;
    for (ForestMode& mode : leaf) {
      if (left.empty()) break;
      const auto kernel = [&](int a, int b) {
        return label_kernel(sites_[a].label, sites_[b].label);
      };
      const int centre = std::ranges::max(left, {}, [&](int a) {
        return std::accumulate(left.begin(), left.end(), 0.F,
                               [&](float sum, int b) { return sum + kernel(a, b); });
      });
      const auto members = std::erase_if(left, [&](int a) { return kernel(a, centre) > 0; });
      mode = {static_cast<std::uint16_t>(centre),
              static_cast<std::uint8_t>(255 * members / examples.size())};
    }
    return leaf;
  }

  std::span<const ForestSite> sites_;
  Growth growth_;
  Random random_;
  ForestTree tree_;
  std::vector<std::array<float, voxel_channels>> values_;
};

}  // namespace dynsurf::detail::tracking

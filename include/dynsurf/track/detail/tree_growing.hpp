#pragma once
/// @file
/// Grows one regression tree.

#include <dynsurf/core/random.hpp>
#include <dynsurf/track/detail/samples.hpp>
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
template <class = void>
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

  static constexpr Index most_deciding = 128;  // Examples at a node: more cost more than they tell.
  static constexpr Index renewed = 5;          // One pair in so many is new at a small node.

  /// The features of some examples under some pairs of offsets.
  struct Table {
    std::vector<OffsetPair> pairs{};
    std::vector<std::array<float, voxel_channels>> values{};  // A row for each example.
  };

  /// Reading features is nearly all the work, so once all of a node's examples are in its `table`,
  /// its children take over the pairs that did best, and read only a few new ones.
  int add_node(std::span<const Example*> examples, int depth, Table table = {}) {
    std::vector<const Example*> subset;
    const Index count = std::ssize(examples), size = std::min(count, most_deciding);
    subset.reserve(size);
    for (Index i = 0; i < size; ++i)
      subset.push_back(examples[size == count ? i : random_.below(count)]);
    std::vector<float> losses;
    std::optional<std::pair<ForestBranch, Index>> best;
    if (depth < growth_.depth && count >= 4 * least_leaf) best = best_branch(subset, table, losses);
    if (best) {
      const ForestBranch& branch = best->first;
      std::array<Table, 2> tables;
      const Index below =
          size < count ? split(examples, branch) : split(examples, *best, table, losses, tables);
      if (below > 0 && below < count) {
        const auto number = static_cast<int>(tree_.branches.size());
        tree_.branches.push_back(branch);
        const std::array children{
            add_node(examples.first(below), depth + 1, std::move(tables[0])),
            add_node(examples.subspan(below), depth + 1, std::move(tables[1]))};
        tree_.branches[number].children = children;
        return number;
      }
    }
    tree_.leaves.push_back(modes(std::span(subset).first(std::min<Index>(size, 64))));
    return -static_cast<int>(tree_.leaves.size());
  }

  /// As the other `split`, from the `table`, whose better pairs go to the `children`.
  Index split(std::span<const Example*> examples, const std::pair<ForestBranch, Index>& best,
              const Table& table, const std::vector<float>& losses,
              std::array<Table, 2>& children) const {
    const auto& [branch, column] = best;
    std::vector<int> kept = ascending(losses);
    kept.resize(growth_.pairs - chunk_count(growth_.pairs, renewed));
    std::array<std::vector<const Example*>, 2> sides;
    for (Table& child : children) {
      for (const int p : kept) child.pairs.push_back(table.pairs[p]);
      child.values.reserve(table.values.size());
    }
    for (const auto* row = table.values.data(); const Example* example : examples) {
      const auto side = static_cast<int>(row[column][branch.channel] >= branch.threshold);
      sides[side].push_back(example);
      auto& values = children[side].values;
      for (const int p : kept) values.push_back(row[p]);
      values.resize(sides[side].size() * growth_.pairs);
      row += growth_.pairs;
    }
    std::ranges::copy(sides[1], std::ranges::copy(sides[0], examples.begin()).out);
    return std::ssize(sides[0]);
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

  /// Adds random pairs to `table` until it has them all.
  void complete(std::span<const Example* const> subset, Table& table) {
    const Index known = std::ssize(table.pairs), all = growth_.pairs, count = std::ssize(subset);
    while (std::ssize(table.pairs) < all) table.pairs.push_back(random_pair());
    table.values.resize(count * all);
    // All the cells are asked for before any is used, so that the reads from memory overlap.
    cells_.resize(count * (all - known));
    for (auto cell = cells_.begin(); const Example* example : subset) {
      for (Index p = known; p < all; ++p) *cell++ = example->features.find(table.pairs[p]);
    }
    auto cell = cells_.begin();
    for (Index i = 0; i < count; ++i) {
      for (Index p = known; p < all; ++p)
        table.values[i * all + p] = subset[i]->features.all(*cell++, table.pairs[p].axis);
    }
  }

  /// The best test and its column of `table`. `losses` gets each pair's gain, negated.
  std::optional<std::pair<ForestBranch, Index>> best_branch(std::span<const Example* const> subset,
                                                            Table& table,
                                                            std::vector<float>& losses) {
    const Index count = std::ssize(subset);
    std::vector<Label> labels;
    labels.reserve(count);
    Label mean = Label::Zero();
    for (const Example* example : subset) mean += labels.emplace_back(sites_[example->site].label);
    mean /= static_cast<float>(count);
    float squares = 0;
    for (Label& label : labels) squares += (label -= mean).squaredNorm();
    if (squares < pure * static_cast<float>(count)) return std::nullopt;

    complete(subset, table);
    std::optional<std::pair<ForestBranch, Index>> best;
    float most = 0;
    losses.assign(growth_.pairs, 0);
    for (Index p = 0; p < growth_.pairs; ++p) {
      const auto values = std::span(table.values).subspan(p);
      // Features are often equal, so a threshold keeps clear of the one that it is drawn from.
      for (const float clearance : {-1e-3F, 1e-3F}) {
        const Trial thresholds =
            Trial::Map(values[random_.below(count) * growth_.pairs].data()) + clearance;
        const Trial gain = gains(values, labels, thresholds);
        losses[p] = std::min(losses[p], -gain.maxCoeff());
        if (gain.maxCoeff() <= most) continue;
        const auto channel =
            std::max_element(gain.data(), gain.data() + voxel_channels) - gain.data();
        most = gain[channel];
        best = {{table.pairs[p], static_cast<std::uint8_t>(channel), thresholds[channel], {}}, p};
      }
    }
    return best;
  }

  /// The fall in the summed squares of the centred `labels`, for all the channels at once.
  [[nodiscard]] Trial gains(std::span<const std::array<float, voxel_channels>> values,
                            const std::vector<Label>& labels, const Trial& thresholds) const {
    Eigen::Array<float, voxel_channels, 8> sums = decltype(sums)::Zero();
    Trial below = Trial::Zero();
    for (Index i = 0; i < std::ssize(labels); ++i) {
      const Trial is_below =
          ((thresholds - Trial::Map(values[i * growth_.pairs].data())) * 1e30F).max(0.F).min(1.F);
      below += is_below;
#pragma GCC unroll 8
      for (int d = 0; d < 8; ++d) sums.col(d) += is_below * labels[i][d];
    }
    const Trial above = static_cast<float>(std::ssize(labels)) - below;
    const Trial enough = (below.min(above) - (least_leaf - 1)).max(0.F).min(1.F);
    Trial squares = Trial::Zero();
    for (int d = 0; d < 8; ++d) squares += sums.col(d).square();
    return enough * squares / (below * above).max(1.F);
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
  std::vector<VoxelFeatures::Neighbours> cells_;
};

}  // namespace dynsurf::detail::tracking

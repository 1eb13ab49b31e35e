#pragma once
/// @file
/// Sparse Cholesky factorisation in 6 × 6 blocks, for a pattern that is analysed once.

#include <dynsurf/core/types.hpp>

#include <Eigen/OrderingMethods>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace dynsurf::detail::tracking {

/// Six numbers, and two zeros that fill a SIMD register.
using Vec6 = Eigen::Matrix<float, 8, 1>;
/// Six such columns.
using Mat6 = Eigen::Matrix<float, 8, 6>;

/// Solves A x = b, where A is symmetric positive definite with a block for each edge of a graph.
///
/// Eigen's `SimplicialLLT` spends its time on indices, where here each index buys a dense 6 × 6
/// product. The benchmark `patch_solve` compares the two.
template <class = void>
class BlockCholesky {
 public:
  /// `neighbours[k]` lists the nodes that share an edge with node k.
  explicit BlockCholesky(const std::vector<std::vector<int>>& neighbours)
      : rank_(minimum_degree_ranks(neighbours)), left_of_(neighbours.size()) {
    std::vector<std::vector<int>> below(neighbours.size());
    for (int k = 0; k < size(); ++k) {
      for (const int l : neighbours[k]) {
        if (rank_[l] > rank_[k]) below[rank_[k]].push_back(rank_[l]);
      }
    }
    for (int j = 0; j < size(); ++j) {
      std::vector<int>& rows = below[j];
      std::sort(rows.begin(), rows.end());
      rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
      start_.push_back(static_cast<int>(row_.size()));
      row_.push_back(j);
      for (const int i : rows) {
        left_of_[i].emplace_back(j, static_cast<int>(row_.size()));
        row_.push_back(i);
        // A column fills in its parent in the elimination tree.
        if (i != rows[0]) below[rows[0]].push_back(i);
      }
    }
    start_.push_back(static_cast<int>(row_.size()));
    blocks_.resize(row_.size());
    clear();
  }

  /// Sets A to zero.
  void clear() {
    for (Mat6& block : blocks_) block.setZero();
  }

  /// Whether the block (k, l) is stored, rather than (l, k).
  [[nodiscard]] bool stores(int k, int l) const { return rank_[k] >= rank_[l]; }

  /// The stored block (k, l) of A.
  [[nodiscard]] Mat6& at(int k, int l) {
    int s = start_[rank_[l]];
    while (row_[s] != rank_[k]) ++s;
    return blocks_[s];
  }

  /// Replaces A by its factor, left-looking. False if A is not positive definite.
  [[nodiscard]] bool factorise() {
    std::vector<int> slot(size());
    for (int j = 0; j < size(); ++j) {
      for (int s = start_[j]; s < start_[j + 1]; ++s) slot[row_[s]] = s;
      for (const auto& [k, first] : left_of_[j]) {
        const Mat6& pivot = blocks_[first];
        for (int s = first; s < start_[k + 1]; ++s) {
          const Columns left = columns_of(blocks_[s]);
          Mat6& target = blocks_[slot[row_[s]]];
#pragma GCC unroll 6
          for (int c = 0; c < 6; ++c) target.col(c) -= times(left, &pivot(c, 0), 8);
        }
      }
      if (!factorise_column(j)) return false;
    }
    return true;
  }

  /// Replaces `b` by the solution, given the factor. False if that is not finite.
  [[nodiscard]] bool solve(std::vector<Vec6>& b) const {
    std::vector<Vec6> x(size());
    for (int k = 0; k < size(); ++k) x[rank_[k]] = b[k];
    for (int j = 0; j < size(); ++j) {
      const Mat6& root = blocks_[start_[j]];
      for (int c = 0; c < 6; ++c) {
        x[j][c] *= root(c, c);
        for (int r = c + 1; r < 6; ++r) x[j][r] -= root(r, c) * x[j][c];
      }
      for (int s = start_[j] + 1; s < start_[j + 1]; ++s) {
        x[row_[s]] -= times(columns_of(blocks_[s]), x[j].data(), 1);
      }
    }
    float total = 0;
    for (int j = size() - 1; j >= 0; --j) {
      Mat6 products = Mat6::Zero();
      for (int s = start_[j] + 1; s < start_[j + 1]; ++s) {
#pragma GCC unroll 6
        for (int c = 0; c < 6; ++c) products.col(c) += blocks_[s].col(c).cwiseProduct(x[row_[s]]);
      }
      const Mat6& root = blocks_[start_[j]];
      for (int c = 5; c >= 0; --c) {
        float value = x[j][c] - products.col(c).sum();
        for (int r = c + 1; r < 6; ++r) value -= root(r, c) * x[j][r];
        total += x[j][c] = value * root(c, c);
      }
    }
    for (int k = 0; k < size(); ++k) b[k] = x[rank_[k]];
    return std::isfinite(total);
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(rank_.size()); }

  static std::vector<int> minimum_degree_ranks(const std::vector<std::vector<int>>& neighbours) {
    const Index count = std::ssize(neighbours);
    Eigen::SparseMatrix<float> pattern(count, count);
    for (int k = 0; k < count; ++k) {
      std::vector<int> rows = neighbours[k];
      rows.push_back(k);
      std::sort(rows.begin(), rows.end());
      pattern.startVec(k);
      for (const int l : rows) pattern.insertBack(l, k) = 1;
    }
    pattern.finalize();
    Eigen::AMDOrdering<int>::PermutationType order;
    Eigen::AMDOrdering<int>()(pattern.selfadjointView<Eigen::Lower>(), order);
    std::vector<int> ranks(count);
    for (int j = 0; j < count; ++j) ranks[order.indices()[j]] = j;
    return ranks;
  }

  /// A block in registers. A copy of a `Mat6` may be a call to `memcpy`.
  using Columns = std::array<Vec6, 6>;
  [[gnu::always_inline]] static Columns columns_of(const Mat6& block) {
    return {block.col(0), block.col(1), block.col(2), block.col(3), block.col(4), block.col(5)};
  }

  /// `block` times the six numbers that lie `stride` apart from `x` on.
  [[gnu::always_inline]] static Vec6 times(const Columns& block, const float* x, Index stride) {
    Vec6 product = block[0] * x[0];
#pragma GCC unroll 5
    for (int c = 1; c < 6; ++c) product += block[c] * x[c * stride];
    return product;
  }

  /// Factorises the diagonal block, and divides those below by it. The entries on the diagonal
  /// end up inverted.
  bool factorise_column(int j) {
    Mat6& root = blocks_[start_[j]];
    for (int c = 0; c < 6; ++c) {
      for (int i = 0; i < c; ++i) root.col(c) -= root.col(i) * float{root(c, i)};
      if (!(root(c, c) > 0)) return false;
      const float inverse = 1 / std::sqrt(root(c, c));
      root.col(c) *= inverse;
      root(c, c) = inverse;
    }
    for (int s = start_[j] + 1; s < start_[j + 1]; ++s) {
      Columns below = columns_of(blocks_[s]);
#pragma GCC unroll 6
      for (int c = 0; c < 6; ++c) {
#pragma GCC unroll 5
        for (int i = 0; i < c; ++i) below[c] -= below[i] * root(c, i);
        blocks_[s].col(c) = below[c] *= root(c, c);
      }
    }
    return true;
  }

  std::vector<int> rank_;   // Node to column.
  std::vector<int> start_;  // Column to its first block, the diagonal one.
  std::vector<int> row_;    // Block to row.
  std::vector<std::vector<std::pair<int, int>>> left_of_;  // Row to its (column, block)s.
  std::vector<Mat6> blocks_;
};

}  // namespace dynsurf::detail::tracking

#pragma once
/// @file
/// Sparse Cholesky factorisation in 6 × 6 blocks, for a pattern that is analysed once.

#include <dynsurf/core/types.hpp>

#include <Eigen/Cholesky>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

namespace dynsurf::detail::tracking {

using Vec6 = Eigen::Matrix<float, 6, 1>;
using Mat6 = Eigen::Matrix<float, 6, 6>;

/// Solves A x = b, where A is symmetric positive definite with a block for each edge of a graph.
///
/// A scalar sparse solver spends its time on indices. Here each index buys a dense 6 × 6 product.
class BlockCholesky {
 public:
  BlockCholesky() = default;

  /// `neighbours[k]` lists the nodes that share an edge with node k.
  explicit BlockCholesky(const std::vector<std::vector<int>>& neighbours)
      : rank_(neighbours.size(), -1), left_of_(neighbours.size()) {
    const auto columns = eliminate(neighbours);
    for (const std::vector<int>& column : columns) {
      const auto j = static_cast<int>(start_.size());
      start_.push_back(static_cast<int>(row_.size()));
      row_.push_back(j);
      for (const int node : column) row_.push_back(rank_[node]);
      std::sort(row_.begin() + start_[j], row_.end());
      for (int s = start_[j] + 1; s < std::ssize(row_); ++s) left_of_[row_[s]].emplace_back(j, s);
    }
    start_.push_back(static_cast<int>(row_.size()));
    blocks_.resize(row_.size());
    clear();
  }

  /// Sets A to zero.
  void clear() { std::ranges::fill(blocks_, Padded::Zero()); }

  /// Adds `block` at (k, l) and, unless k = l, its transpose at (l, k).
  void add(int k, int l, const Mat6& block) {
    const auto [j, i] = std::minmax(rank_[k], rank_[l]);
    const auto at = std::lower_bound(row_.begin() + start_[j], row_.begin() + start_[j + 1], i);
    blocks_[at - row_.begin()].topRows<6>() += i == rank_[k] ? block : Mat6(block.transpose());
  }

  /// Replaces `b` by the solution and A by its factor. False if A is not positive definite.
  [[nodiscard]] bool solve(std::vector<Vec6>& b) {
    if (!factorise()) return false;
    const auto count = static_cast<int>(b.size());
    std::vector<Vec6> x(count);
    for (int k = 0; k < count; ++k) x[rank_[k]] = b[k];
    const auto block = [&](int s) { return blocks_[s].topRows<6>(); };
    for (int j = 0; j < count; ++j) {
      x[j] = block(start_[j]) * x[j];
      for (int s = start_[j] + 1; s < start_[j + 1]; ++s) x[row_[s]].noalias() -= block(s) * x[j];
    }
    for (int j = count - 1; j >= 0; --j) {
      for (int s = start_[j] + 1; s < start_[j + 1]; ++s) {
        x[j].noalias() -= block(s).transpose() * x[row_[s]];
      }
      x[j] = block(start_[j]).transpose() * x[j];
    }
    for (int k = 0; k < count; ++k) b[k] = x[rank_[k]];
    return std::ranges::all_of(b, [](const Vec6& part) { return part.allFinite(); });
  }

 private:
  using Padded = Eigen::Matrix<float, 8, 6>;  // Two rows of zeros fill the SIMD registers.

  /// Minimum-degree elimination: ranks the nodes, and returns each one's remaining neighbours.
  std::vector<std::vector<int>> eliminate(const std::vector<std::vector<int>>& neighbours) {
    std::vector<std::set<int>> graph;
    graph.reserve(neighbours.size());
    for (const std::vector<int>& list : neighbours) graph.emplace_back(list.begin(), list.end());
    std::vector<std::vector<int>> columns;
    while (columns.size() < graph.size()) {
      int next = -1;
      for (int k = 0; k < std::ssize(graph); ++k) {
        if (rank_[k] < 0 && (next < 0 || graph[k].size() < graph[next].size())) next = k;
      }
      rank_[next] = static_cast<int>(columns.size());
      for (const int k : columns.emplace_back(graph[next].begin(), graph[next].end())) {
        graph[k].insert(graph[next].begin(), graph[next].end());
        graph[k].erase(k);
        graph[k].erase(next);
      }
    }
    return columns;
  }

  /// Subtracts a bᵀ from `target`.
  static void subtract_product(Padded& target, const Padded& a, const Padded& b) {
#pragma GCC unroll 6
    for (int j = 0; j < 6; ++j) {
      target.col(j) -= a.col(0) * b(j, 0) + a.col(1) * b(j, 1) + a.col(2) * b(j, 2) +
                       a.col(3) * b(j, 3) + a.col(4) * b(j, 4) + a.col(5) * b(j, 5);
    }
  }

  /// Left-looking. The diagonal blocks end up inverted.
  bool factorise() {
    std::vector<int> slot(rank_.size());
    for (int j = 0; j < std::ssize(rank_); ++j) {
      for (int s = start_[j]; s < start_[j + 1]; ++s) slot[row_[s]] = s;
      for (const auto& [k, first] : left_of_[j]) {
        const Padded pivot = blocks_[first];
        for (int s = first; s < start_[k + 1]; ++s) {
          subtract_product(blocks_[slot[row_[s]]], Padded(blocks_[s]), pivot);
        }
      }
      Padded& diagonal = blocks_[start_[j]];
      const Eigen::LLT<Mat6> root(diagonal.topRows<6>());
      if (root.info() != Eigen::Success) return false;
      for (int c = 0; c < 6; ++c) diagonal.col(c).head<6>() = root.matrixL().solve(Vec6::Unit(c));
      for (int s = start_[j] + 1; s < start_[j + 1]; ++s) {
        const Padded negated = -blocks_[s];
        blocks_[s].setZero();
        subtract_product(blocks_[s], negated, diagonal);
      }
    }
    return true;
  }

  std::vector<int> rank_;   // Node to column.
  std::vector<int> start_;  // Column to its first block, the diagonal one.
  std::vector<int> row_;    // Block to row.
  std::vector<std::vector<std::pair<int, int>>> left_of_;  // Row to its (column, block)s.
  std::vector<Padded> blocks_;
};

}  // namespace dynsurf::detail::tracking

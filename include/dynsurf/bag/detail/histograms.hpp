#pragma once
/// @file
/// Comparisons of histograms of codewords that go beyond bin against bin.

#include <dynsurf/cluster/pairwise.hpp>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <vector>

namespace dynsurf::detail {

/// The energy distance between the columns of `histograms`, given the distances between their
/// words. Unlike χ², it knows which words are alike.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> energy_distances(const Matrix<Scalar>& histograms,
                                              const Matrix<Scalar>& between_words) {
  Matrix<Scalar> from_words(histograms.rows(), histograms.cols());  // The mean distance of each.
  std::vector<Scalar> within(histograms.cols());
  for (Index p = 0; p < histograms.cols(); ++p) {
    for (Index k = 0; k < histograms.rows(); ++k)
      from_words(k, p) = between_words.col(k).dot(histograms.col(p));
    within[p] = std::as_const(from_words).col(p).dot(histograms.col(p));
  }
  return pairwise(std::views::iota(0, static_cast<int>(histograms.cols())), [&](int p, int q) {
    return std::max<Scalar>(
        0, 2 * std::as_const(from_words).col(p).dot(histograms.col(q)) - within[p] - within[q]);
  });
}

/// The total variation between `histogram` and the mixture of `rows` that EM fits to it.
[[nodiscard]] inline double mismatch(const RowMatrix<float>& rows, const Vector<float>& histogram) {
  constexpr int rounds = 30;
  std::vector<double> shares(rows.rows(), 1);
  double explained = 0;
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> next(shares.size());
    explained = 0;
    for (Index word = 0; word < rows.cols(); ++word) {
      double mixture = 0;
      for (Index k = 0; k < rows.rows(); ++k) mixture += shares[k] * rows(k, word);
      for (Index k = 0; k < rows.rows() && mixture > 0; ++k)
        next[k] += shares[k] * rows(k, word) * histogram[word] / mixture;
      explained += std::min<double>(mixture, histogram[word]);
    }
    shares = std::move(next);
  }
  return 1 - explained;
}

}  // namespace dynsurf::detail

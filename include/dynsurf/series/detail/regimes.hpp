#pragma once
/// @file
/// Groups successive rows of features into regimes that last.

#include <dynsurf/cluster/k_medoids.hpp>
#include <dynsurf/core/detail/quantiles.hpp>
#include <dynsurf/learn/histogram_distance.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace dynsurf::detail {

/// The starts of stretches of `length` frames, `hop` apart, but for those that lack a quarter more
/// of their values than is usual: they would pass for a regime of their own.
[[nodiscard]] inline std::vector<Index> known_stretches(const Matrix<double>& signal, Index length,
                                                        Index hop) {
  std::vector<Index> before(signal.rows() + 1);  // The values that are known before each frame.
  for (Index i = 0; i < signal.size(); ++i)
    before[i % signal.rows() + 1] += std::isnan(signal(i)) ? 0 : 1;
  std::partial_sum(before.begin(), before.end(), before.begin());
  const auto known = [&](Index start) { return before[start + length] - before[start]; };
  std::vector<Index> starts;
  std::vector<Index> counts;
  for (Index start = (signal.rows() - length) % hop / 2; start + length <= signal.rows();
       start += hop) {
    if (known(start) == 0) continue;
    starts.push_back(start);
    counts.push_back(known(start));
  }
  std::erase_if(starts,
                [&, usual = median(counts)](Index start) { return 4 * known(start) < 3 * usual; });
  require(!starts.empty(), "the signal has too few values that are not NaN");
  return starts;
}

/// The cheapest path through `costs`, states × steps, if a change of state costs `price`.
[[nodiscard]] inline std::vector<Index> viterbi_path(Matrix<float> costs, float price) {
  const auto best = [&](Index t) {
    return std::min_element(&costs(0, t), &costs(0, t) + costs.rows()) - &costs(0, t);
  };
  for (Index t = 1; t < costs.cols(); ++t) {
    const float least = costs(best(t - 1), t - 1);
    for (Index k = 0; k < costs.rows(); ++k)
      costs(k, t) += std::min(costs(k, t - 1) - least, price);
  }
  std::vector<Index> path(costs.cols(), best(costs.cols() - 1));
  for (Index t = costs.cols() - 2; t >= 0; --t) {
    path[t] = costs(path[t + 1], t) <= costs(best(t), t) + price ? path[t + 1] : best(t);
  }
  return path;
}

/// A regime for each row, of `parts` or, if that is 0, of as many as stand out. A change costs
/// `smoothness` times the usual squared distance of a row from its regime's mean, for each of the
/// `overlap` rows that share frames. The regimes are found among rows that share none.
template <Real Scalar>
[[nodiscard]] std::vector<Index> find_regimes(const RowMatrix<Scalar>& features, Index overlap,
                                              Index parts, double smoothness, std::uint64_t seed) {
  constexpr Index most_parts = 10;
  constexpr double least_silhouette = 0.25;  // Below it, no structure (Kaufman and Rousseeuw 1990).
  constexpr int rounds = 3;
  const Index count = features.rows();
  constexpr Index least_rows = 3;  // For each regime that is chosen.
  std::vector<Index> apart(chunk_count(count, overlap));
  for (Index i = 0; i < std::ssize(apart); ++i) apart[i] = i * overlap;
  const Index k = parts > 0 ? std::min(parts, std::ssize(apart))
                            : std::min(most_parts, std::ssize(apart) / least_rows);
  if (k < 2) return std::vector<Index>(count);
  const RowMatrix<Scalar> some = rows_of(features, apart);
  const HistogramRows<Scalar> rows(some, HistogramKernel::gaussian);
  const Clustering clusters =
      k_medoids(rows.rows(), HistogramDistance<Scalar>{HistogramKernel::gaussian},
                {.k = k, .seed = seed, .sample_size = 1024, .choose_k = parts == 0});
  if (parts == 0 && std::ranges::max(clusters.silhouettes) < least_silhouette)
    return std::vector<Index>(count);

  std::vector<Index> labels(count);
  for (Index i = 0; i < count; ++i) labels[i] = clusters.labels[i / overlap];
  RowMatrix<Scalar> means = rows_of(some, clusters.medoids);
  for (int round = 0; round < rounds; ++round) {
    std::vector<Scalar> sizes(means.rows());
    for (Index i = 0; i < count; ++i) {
      means.row(labels[i]) += (features.row(i) - means.row(labels[i])) / ++sizes[labels[i]];
    }
    Matrix<Scalar> costs = histogram_distances(means, features, HistogramKernel::gaussian);
    double usual = 0;
    for (Index i = 0; i < count; ++i) usual += costs(labels[i], i) / static_cast<double>(count);
    labels = viterbi_path(std::move(costs),
                          static_cast<float>(smoothness * usual * static_cast<double>(overlap)));
  }
  return labels;
}

}  // namespace dynsurf::detail

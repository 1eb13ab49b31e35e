#pragma once
/// @file
/// Classes of vertices or patches.

#include <dynsurf/mesh/detail/index_lists.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace dynsurf {

/// A class for each of some things, and how sure it is.
struct Labelling {
  std::vector<int> classes;        ///< -1 for a vertex in no face.
  std::vector<double> confidence;  ///< The probability of that class; 0 for such a vertex.
};

/// The likeliest class of each row of `probabilities`. A row of zeros has none.
[[nodiscard]] inline Labelling likeliest(const RowMatrix<float>& probabilities) {
  Labelling result{std::vector<int>(probabilities.rows()),
                   std::vector<double>(probabilities.rows())};
  for (Index i = 0; i < probabilities.rows(); ++i) {
    result.confidence[i] = std::min(1.0F, probabilities.row(i).maxCoeff(&result.classes[i]));
    if (result.confidence[i] == 0) result.classes[i] = -1;
  }
  return result;
}

/// For each group, the commonest of its members' `values` that are not negative, or else -1.
[[nodiscard]] inline std::vector<int> majorities(const IndexLists& groups,
                                                 std::span<const int> values) {
  std::vector<int> winners(groups.size(), -1);
  std::vector<int> votes;
  for (Index g = 0; g < groups.size(); ++g) {
    votes.clear();
    for (const int member : groups[g]) {
      if (values[member] >= 0) votes.push_back(values[member]);
    }
    std::ranges::sort(votes);
    Index most = 0;
    for (auto run = votes.begin(); run != votes.end();) {
      const auto end = std::upper_bound(run, votes.end(), *run);
      if (end - run > most) winners[g] = *run;
      most = std::max(most, end - run);
      run = end;
    }
  }
  return winners;
}

}  // namespace dynsurf

#pragma once
/// @file
/// Cross-validation folds that keep groups of similar samples together.

#include <dynsurf/learn/scores.hpp>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// The folds of a cross-validation, unless an option says otherwise.
inline constexpr int default_folds = 5;

/// Samples divided for cross-validation. No fold is empty.
struct Folds {
  int count = 0;          ///< Number of folds.
  std::vector<int> fold;  ///< Per sample, the fold that holds it out.
  /// Classes whose samples lay in one group or fold, and were spread over all folds regardless.
  /// Their validation scores may be too kind.
  std::vector<int> ungrouped_classes;
};

namespace detail {

/// Per sample, a fold: each group, largest first, joins the fold with the least of its classes.
template <class = void>
[[nodiscard]] std::vector<int> assign_groups(std::span<const int> labels,
                                             std::span<const int> groups,
                                             const std::vector<std::vector<Index>>& members,
                                             int& count) {
  std::vector<std::pair<Index, Index>> by_name;  // Groups and samples.
  by_name.reserve(groups.size());
  for (Index i = 0; i < std::ssize(groups); ++i) by_name.emplace_back(groups[i], i);
  std::sort(by_name.begin(), by_name.end());
  std::vector<std::pair<Index, Index>> by_size;  // Negated sizes, and starts in `by_name`.
  for (Index i = 0; i < std::ssize(by_name); ++i) {
    if (i == 0 || by_name[i].first != by_name[i - 1].first) by_size.emplace_back(0, i);
    --by_size.back().first;
  }
  std::sort(by_size.begin(), by_size.end());
  if (by_size.size() > 1) count = std::min(count, static_cast<int>(by_size.size()));

  std::vector<int> folds(labels.size());
  std::vector<double> shares(count * members.size());  // By class, then fold.
  std::vector<double> loads(count);                    // A tie goes to the emptier fold.
  for (const auto& [size, start] : by_size) {
    const std::span group(&by_name[start], -size);
    std::vector<double> overlap = loads;
    for (const auto& [name, i] : group) {
      for (Index fold = 0; fold < count; ++fold)
        overlap[fold] += shares[Index{labels[i]} * count + fold];
    }
    const Index fold = std::min_element(overlap.begin(), overlap.end()) - overlap.begin();
    for (const auto& [name, i] : group) {
      const double share = 1 / static_cast<double>(members[labels[i]].size());
      folds[i] = static_cast<int>(fold);
      shares[Index{labels[i]} * count + fold] += share;
      loads[fold] += 1e-9 * share;
    }
  }
  return folds;
}

}  // namespace detail

/// At most `count` folds of whole groups, with about the same mix of classes.
///
/// `groups` has any number per sample, equal for samples that would give each other away, such as
/// neighbouring patches. A class that would lie in one fold could not be both learnt and tested,
/// so it is cut into consecutive runs, one per fold. Without groups, every class is.
/// @throws InvalidInput if `count` is below 2, the sizes differ or a label is out of range.
template <class = void>
[[nodiscard]] Folds make_folds(std::span<const int> labels, std::span<const int> groups,
                               int count) {
  require(count >= 2, "the number of folds is ", count, ": it must be at least 2");
  require(groups.empty() || groups.size() == labels.size(), "there are ", groups.size(),
          " groups for ", labels.size(), " samples");
  const std::vector<std::vector<Index>> members = detail::class_members(labels);
  count = static_cast<int>(std::min<Index>(count, std::ssize(labels)));
  Folds folds;
  folds.fold = detail::assign_groups(labels, groups, members, count);
  Index offset = 0;  // Keeps the smallest classes from all falling in the same folds.
  for (int label = 0; label < std::ssize(members); ++label) {
    const std::vector<Index>& own = members[label];
    const auto with_first = [&](Index i) { return folds.fold[i] == folds.fold[own[0]]; };
    if (own.empty() || !std::ranges::all_of(own, with_first)) continue;
    if (!groups.empty()) folds.ungrouped_classes.push_back(label);
    for (Index i = 0; i < std::ssize(own); ++i) {
      folds.fold[own[i]] = static_cast<int>((i * count / std::ssize(own) + offset) % count);
    }
    ++offset;
  }
  std::vector<int> renamed(count, -1);
  for (int& fold : folds.fold) {
    if (renamed[fold] < 0) renamed[fold] = folds.count++;
    fold = renamed[fold];
  }
  return folds;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Folds make_folds<>(std::span<const int>, std::span<const int>, int);
#endif

}  // namespace dynsurf

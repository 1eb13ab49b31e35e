#pragma once
/// @file
/// How many items two labellings put in each pair of clusters.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <map>
#include <ranges>
#include <utility>

namespace dynsurf::detail {

/// A whole number for each item.
template <class R>
concept Labels = std::ranges::sized_range<const R> && std::integral<std::ranges::range_value_t<R>>;

template <Labels First, Labels Second>
class Contingency {
 public:
  Contingency(const First& first, const Second& second) : items_(std::ranges::ssize(first)) {
    require(items_ == std::ranges::ssize(second) && items_ > 0, "the labellings are of ", items_,
            " and ", std::ranges::size(second), " items: they must be of the same, and of some");
    for (auto other = std::ranges::begin(second); const auto label : first) {
      ++first_[label];
      ++second_[*other];
      ++both_[{label, *other++}];
    }
  }

  /// A term of the count, summed over each labelling's clusters, over their intersections, and
  /// for all items as one.
  struct Sums {
    double first, second, both, all;
  };

  template <class Term>
  [[nodiscard]] Sums sums(const Term& term) const {
    const auto sum = [&](const auto& counts) {
      double total = 0;
      for (const auto& entry : counts) total += term(entry.second);
      return total;
    };
    return {sum(first_), sum(second_), sum(both_), term(static_cast<double>(items_))};
  }

 private:
  using A = std::ranges::range_value_t<First>;
  using B = std::ranges::range_value_t<Second>;

  Index items_;
  std::map<A, double> first_;
  std::map<B, double> second_;
  std::map<std::pair<A, B>, double> both_;
};

}  // namespace dynsurf::detail

#pragma once
/// @file
/// What a distance is, and the optional hooks that make it fast.
///
/// A distance is called concurrently, once per unordered pair, and is taken to be symmetric.

#include <dynsurf/core/types.hpp>

#include <concepts>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>

namespace dynsurf {

/// A random-access range of known size. Its elements are read from several threads at once.
template <class R>
concept Items = std::ranges::random_access_range<const R> && std::ranges::sized_range<const R>;

/// The element type of a range.
template <class R>
using ItemOf = std::ranges::range_value_t<const R>;

/// An Eigen matrix of distances between n items: n × n, without NaN and, up to rounding,
/// symmetric, not negative and zero on the diagonal. +∞ counts as twice the largest finite entry.
///
/// Matrices and maps of `float` or `double`, in either storage order, are read in place.
template <class M>
concept Dissimilarities = DenseMatrix<M> && std::is_arithmetic_v<typename M::Scalar>;

/// A distance with a step that runs once per item. It is then called on what `prepare` returned.
template <class D, class Item>
concept Preparing = requires(const D& distance, const Item& item) { distance.prepare(item); };

namespace detail {
template <class D, class Item>
struct Prepared {
  using Type = Item;
};
template <class D, class Item>
  requires Preparing<D, Item>
struct Prepared<D, Item> {
  using Type = decltype(std::declval<const D&>().prepare(std::declval<const Item&>()));
};
}  // namespace detail

/// What a distance is called on: the result of its `prepare`, or else the item itself.
template <class D, class Item>
using Prepared = typename detail::Prepared<D, Item>::Type;

/// Any callable that gives a number for two (prepared) items.
template <class D, class Item>
concept Distance = requires(const D& distance, const Prepared<D, Item>& item) {
  { distance(item, item) } -> std::convertible_to<double>;
};

/// What a distance's values are stored as: `float` if it returns that, else `double`.
template <class D, class Item>
using DistanceScalar = std::conditional_t<
    std::same_as<std::invoke_result_t<const D&, const Prepared<D, Item>&, const Prepared<D, Item>&>,
                 float>,
    float, double>;

/// A distance with a one-to-many call: `batch(one, many, out)` sets `out[j]` to the distance
/// between `one` and `many[j]`.
template <class D, class Item>
concept Batching = requires(
    const D& distance, const Prepared<D, Item>& one, std::span<const Prepared<D, Item>> many,
    std::span<DistanceScalar<D, Item>> out) { distance.batch(one, many, out); };

/// A distance that first lays a group of items out as it likes, one per SIMD lane for instance.
///
/// `pack(many)` runs once per group, and `many` outlives its result. `batch(one, packed, out)`
/// then gives the distances from `one` to the group's first `out.size()` items.
template <class D, class Item>
concept Packing = requires(
    const D& distance, const Prepared<D, Item>& one, std::span<const Prepared<D, Item>> many,
    std::span<DistanceScalar<D, Item>> out) { distance.batch(one, distance.pack(many), out); };

}  // namespace dynsurf

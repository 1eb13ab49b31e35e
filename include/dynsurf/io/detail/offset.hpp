#pragma once
/// @file
/// Coordinates far from the origin, such as geo-referenced ones, whose shape floats cannot hold.

#include <dynsurf/io/detail/binary.hpp>
#include <dynsurf/io/file.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

namespace dynsurf::detail {

/// The distance from the origin, in extents, from which a surface is far. Nearer, floats round it
/// by less than 2 parts in 100,000 of its extent.
inline constexpr double far_extents = 256;

/// Where a surface lies and how large it is, whatever stray vertices it has.
struct Whereabouts {
  std::array<double, 3> middle{};
  double extent = 0;

  /// From a sample of the vertices that `corners` name, or of all if there are none.
  Whereabouts(std::span<const double> coordinates, std::span<const int> corners) {
    constexpr std::size_t samples = 61;
    constexpr std::size_t outliers = 6;           // At each end.
    constexpr std::uint64_t stride = 2654435761;  // A prime, so that no grid aliases.
    const std::size_t count = corners.empty() ? coordinates.size() / 3 : corners.size();
    for (std::size_t k = 0; k < 3 && count > 0; ++k) {
      std::array<double, samples> values{};
      for (std::size_t i = 0; i < samples; ++i) {
        const std::size_t pick = i * stride % count;
        values[i] = coordinates[3 * (corners.empty() ? pick : corners[pick]) + k];
      }
      std::sort(values.begin(), values.end());
      middle[k] = values[samples / 2];
      extent = std::max(extent, values[samples - 1 - outliers] - values[outliers]);
    }
  }

  [[nodiscard]] bool is_far_from(const std::array<double, 3>& origin) const {
    const auto far = [&](int k) { return std::abs(middle[k] - origin[k]) > far_extents * extent; };
    return extent > 0 && (far(0) || far(1) || far(2));
  }

  /// What to subtract before narrowing to floats: `usual` if that is near, or else a round number.
  [[nodiscard]] std::array<double, 3> offset(std::array<double, 3> usual = {}) const {
    if (!is_far_from(usual)) return usual;
    const double unit = std::exp2(std::ceil(std::log2(extent)));
    for (int k = 0; k < 3; ++k) usual[k] = middle[k] - std::remainder(middle[k], unit);
    return usual;
  }
};

/// Throws if the surface is far, and rounding to floats would visibly change it.
inline void require_float_holds(std::span<const double> coordinates, std::span<const int> corners,
                                const Path& file) {
  constexpr double visible = 1e-4;  // Of the extent: a hundredth of a usual edge.
  const Whereabouts surface(coordinates, corners);
  if (!surface.is_far_from({})) return;
  for (const double x : coordinates) {
    if (std::abs(x - static_cast<float>(x)) <= visible * surface.extent) continue;
    fail_in(file, "a surface of extent ", surface.extent, " at the coordinate ", x,
            " loses its shape in floats; it needs doubles, or an offset as in a FileSequence");
  }
}

/// x, y and z of each point.
template <Real Scalar>
[[nodiscard]] std::span<const Scalar> coordinates_of(const Vertices<Scalar>& points) {
  return {points.data(), static_cast<std::size_t>(points.size())};
}

/// The points whose x, y and z are in `coordinates`, less `offset`.
template <Real Scalar>
[[nodiscard]] Vertices<Scalar> narrowed(std::span<const double> coordinates,
                                        const std::array<double, 3>& offset = {}) {
  const Index size = std::ssize(coordinates);
  Vertices<Scalar> vertices(size / 3, 3);
  if (offset == std::array<double, 3>{}) {
    convert_numbers<double>(coordinates.data(), coordinates.size(), vertices.data());
    return vertices;
  }
  for (Index i = 0; i < size; ++i) {
    vertices.data()[i] = static_cast<Scalar>(coordinates[i] - offset[i % 3]);
  }
  return vertices;
}

}  // namespace dynsurf::detail

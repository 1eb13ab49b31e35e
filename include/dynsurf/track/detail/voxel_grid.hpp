#pragma once
/// @file
/// A dense grid that finds the voxels on a surface and tells inside from outside.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <Eigen/Geometry>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace dynsurf::detail {

/// The separating-axis test of Akenine-Möller (2001), set up once for a triangle.
///
/// It leaves out the box's own axes: ask only about voxels within the triangle's bounds.
template <class = void>
class TriangleBoxTest {
 public:
  /// The corners are in voxels.
  explicit TriangleBoxTest(const std::array<Eigen::Vector3f, 3>& corners) {
    for (int i = 0; i < 3; ++i) {
      const Eigen::Vector3f edge = corners[(i + 1) % 3] - corners[i];
      for (int k = 0; k < 3; ++k) {
        axes_(3 * i + k, (k + 1) % 3) = -edge[(k + 2) % 3];
        axes_(3 * i + k, (k + 2) % 3) = edge[(k + 1) % 3];
      }
    }
    axes_.row(9) = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    const Row a = along(corners[0]), b = along(corners[1]), c = along(corners[2]);
    const Row radius = 0.5F * (axes_.col(0).abs() + axes_.col(1).abs() + axes_.col(2).abs());
    low_ = a.min(b).min(c) - radius;
    high_ = a.max(b).max(c) + radius;
  }

  /// Whether the triangle meets the unit cube around `centre`.
  [[nodiscard]] bool meets(const Eigen::Vector3f& centre) const {
    const Row at = along(centre);
    return (low_ - at).max(at - high_).maxCoeff() <= 0;
  }

 private:
  using Row = Eigen::Array<float, 12, 1>;  // Ten axes, and zeros that separate nothing.

  [[nodiscard]] Row along(const Eigen::Vector3f& p) const {
    return axes_.col(0) * p.x() + axes_.col(1) * p.y() + axes_.col(2) * p.z();
  }

  Eigen::Array<float, 12, 3> axes_ = Eigen::Array<float, 12, 3>::Zero();
  Row low_, high_;
};

/// Voxel (i, j, k) is the unit cube from that corner. The surface must stay off the grid's rim.
template <class = void>
class VoxelGrid {
 public:
  enum State : std::uint8_t { unknown, shell, surface, outside, inside };

  explicit VoxelGrid(const Eigen::Array3i& size)
      : size_(size), states_(size.prod(), unknown), slots_(size.prod()) {}

  [[nodiscard]] int index(const Eigen::Array3i& v) const {
    return v.x() + size_.x() * (v.y() + size_.y() * v.z());
  }
  [[nodiscard]] State state(int index) const { return states_[index]; }
  /// The sum of the normals given to a surface voxel.
  [[nodiscard]] const Eigen::Vector3f& normal(int index) const { return normals_[slots_[index]]; }

  void add_point(const Eigen::Array3i& voxel, const Eigen::Vector3f& normal) {
    const int at = index(voxel);
    if (states_[at] != surface) {
      states_[at] = surface;
      slots_[at] = static_cast<int>(surface_.size());
      surface_.push_back(at);
      normals_.emplace_back(Eigen::Vector3f::Zero());
    }
    normals_[slots_[at]] += normal;
  }

  void add_triangle(const std::array<Eigen::Vector3f, 3>& corners) {
    const auto& [a, b, c] = corners;
    const Eigen::Array3i low = a.cwiseMin(b).cwiseMin(c).cast<int>();
    const Eigen::Array3i high = a.cwiseMax(b).cwiseMax(c).cast<int>();
    const Eigen::Vector3f normal = (b - a).cross(c - a);
    if (normal.isZero(0)) return;
    const TriangleBoxTest<> test(corners);
    for (int z = low.z(); z <= high.z(); ++z) {
      for (int y = low.y(); y <= high.y(); ++y) {
        for (int x = low.x(); x <= high.x(); ++x) {
          const Eigen::Array3i voxel(x, y, z);
          if (test.meets(voxel.cast<float>() + 0.5F)) add_point(voxel, normal);
        }
      }
    }
  }

  /// Makes every other voxel `outside` or `inside`. The rim must be `closing` + 1 voxels wide.
  ///
  /// The flood from the rim stops `closing` voxels short of the surface, so it cannot leak through
  /// small holes. Both sides then grow into that shell, which opens the gaps between limbs again.
  void fill(int closing) {
    std::vector<int> thick = surface_;
    std::size_t ring = 0;
    for (int step = 0; step < closing; ++step) {
      for (const std::size_t end = thick.size(); ring < end; ++ring) {
        spread(thick[ring], unknown, shell, thick);
      }
    }
    flood();
    std::ranges::replace(states_, unknown, inside);

    std::vector<int> front;
    std::vector<State> sides;
    for (; closing > 0 && ring < thick.size(); ++ring) {
      for (const int step : steps()) {
        if (states_[thick[ring] + step] < outside) continue;
        front.push_back(thick[ring]);
        sides.push_back(states_[thick[ring] + step]);
        break;
      }
    }
    for (std::size_t i = 0; i < front.size(); ++i) states_[front[i]] = sides[i];
    for (std::size_t i = 0; i < front.size(); ++i)
      spread(front[i], shell, states_[front[i]], front);
    for (const int at : thick) states_[at] = states_[at] == shell ? inside : states_[at];
  }

 private:
  [[nodiscard]] std::array<int, 6> steps() const {
    const int row = size_.x(), slice = row * size_.y();
    return {-1, 1, -row, row, -slice, slice};
  }

  /// Turns the neighbours of `at` that are `from` into `to`, and lists them.
  void spread(int at, State from, State to, std::vector<int>& list) {
    for (const int step : steps()) {
      if (states_[at + step] != from) continue;
      states_[at + step] = to;
      list.push_back(at + step);
    }
  }

  /// A flood in three dimensions, by runs along x. It may wrap round the rim, which is all outside.
  void flood() {
    const auto first = states_.begin(), last = states_.end();
    const auto known = [](State state) { return state != unknown; };
    std::vector<Index> seeds{0};
    const auto all = steps();
    while (!seeds.empty()) {
      const auto seed = first + seeds.back();
      seeds.pop_back();
      if (known(*seed)) continue;
      const auto begin =
          std::find_if(std::make_reverse_iterator(seed), states_.rend(), known).base();
      const auto end = std::find_if(seed, last, known);
      std::fill(begin, end, outside);
      for (const int step : {all[2], all[3], all[4], all[5]}) {
        const auto shifted = [&](auto at) {
          return first + std::clamp<Index>(at - first + step, 0, last - first);
        };
        const auto stop = shifted(end);
        for (auto at = std::find(shifted(begin), stop, unknown); at != stop;
             at = std::find(std::find_if(at, stop, known), stop, unknown)) {
          seeds.push_back(at - first);
        }
      }
    }
  }

  Eigen::Array3i size_;
  std::vector<State> states_;
  std::vector<int> slots_;    // For a surface voxel, its place in the two lists below.
  std::vector<int> surface_;  // Voxels.
  std::vector<Eigen::Vector3f> normals_;
};

}  // namespace dynsurf::detail

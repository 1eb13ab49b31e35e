#pragma once
/// @file
/// The volumetric normal field of Huang et al. (2015).

#include <dynsurf/mesh/detail/vertex_view.hpp>
#include <dynsurf/mesh/traits.hpp>
#include <dynsurf/track/detail/voxel_grid.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace dynsurf {

/// A voxel's three whole coordinates, or an offset between voxels.
using Voxel = Eigen::Array3i;

/// Where a voxel lies.
enum class Occupancy : std::int8_t { inside = -1, surface = 0, outside = 1 };

/// Options of `NormalField`.
struct NormalFieldOptions {
  double cell = 1;  ///< A voxel's edge, in the mesh's units.
  int closing = 2;  ///< Holes up to about twice this many voxels wide count as closed; 0 to 8.
};

/// A grid N that holds the unit normal on a surface, (2, 2, 2) outside it and -(2, 2, 2) inside.
///
/// Every voxel beyond the grid is outside. Normals are rounded to 1/127, which makes the sums over
/// boxes exact. Only the voxels in and near the subject take memory: about 1 MB for a person.
class NormalField {
 public:
  /// The most voxels in the bounding box.
  static constexpr double max_voxels = 1 << 26;
  /// `box_sum` reaches this far to each side.
  static constexpr int box_radius = 2;

  /// From #V × 3 `vertices` and #F × 3 `faces`, wound outward. A voxel that a triangle meets is on
  /// the surface, with the area-weighted normal of all those that do.
  /// @throws InvalidInput if the mesh is not sound, or an option or the grid is out of range.
  template <VertexMatrix V, FaceMatrix F>
  NormalField(const V& vertices, const F& faces, const NormalFieldOptions& options = {}) {
    build(View(vertices), detail::checked_faces(faces, vertices.rows()), nullptr, options);
  }

  /// From #P × 3 `points`, about a voxel apart or closer, and their outward `normals`.
  /// @throws InvalidInput likewise.
  template <VertexMatrix P, VertexMatrix N>
  NormalField(const P& points, const N& normals, const NormalFieldOptions& options = {}) {
    const View directions(normals);
    detail::require_vertex_count(directions.size(), points.rows());
    directions.require_finite();
    build(View(points), {}, &directions, options);
  }

  /// The number of voxels along each axis.
  [[nodiscard]] Voxel size() const { return bricks_ * side; }

  /// The voxel that holds `point`, which must lie in or near the grid.
  [[nodiscard]] Voxel voxel_of(const Eigen::Vector3d& point) const {
    return in_voxels(point).array().floor().cast<int>();
  }

  /// Whether `voxel` is inside, on the surface or outside.
  [[nodiscard]] Occupancy occupancy(const Voxel& voxel) const { return at(voxel).occupancy; }

  /// N(v).
  [[nodiscard]] Eigen::Vector3f value(const Voxel& voxel) const { return at(voxel).value(); }

  /// The sum of N over the 5 × 5 × 5 voxels around `voxel`, in one read.
  [[nodiscard]] Eigen::Vector3f box_sum(const Voxel& voxel) const { return at(voxel).box_sum(); }

  /// The voxel's centre within the surface's bounding box: 0 to 1 along each axis.
  [[nodiscard]] Eigen::Array3f normalised(const Voxel& voxel) const {
    return ((voxel - margin_).cast<float>() + 0.5F) / extent_;
  }

  /// All that is kept of one voxel, in units of 1/127.
  struct Cell {
    static constexpr int one = 127;  ///< The length of a unit normal.

    std::array<std::int16_t, 3> sum{125 * 2 * one, 125 * 2 * one, 125 * 2 * one};  ///< Of its box.
    std::array<std::int8_t, 3> normal{};       ///< Zero off the surface.
    Occupancy occupancy = Occupancy::outside;  ///< Where it lies.

    /// N there.
    [[nodiscard]] Eigen::Vector3f value() const {
      const auto sentinel = static_cast<float>(2 * static_cast<int>(occupancy));
      return Voxel(normal[0], normal[1], normal[2]).cast<float>() * (1.F / one) + sentinel;
    }
    /// The sum of N around it.
    [[nodiscard]] Eigen::Vector3f box_sum() const {
      return Voxel(sum[0], sum[1], sum[2]).cast<float>() * (1.F / one);
    }
  };

  /// The cell of any voxel.
  [[nodiscard]] const Cell& at(unsigned x, unsigned y, unsigned z) const {
    // A negative coordinate wraps round, and the last bricks are empty: one clamp serves both ends.
    const unsigned wide = bricks_[0], deep = bricks_[1], high = bricks_[2];
    const unsigned brick =
        std::min(x / side, wide - 1) +
        wide * (std::min(y / side, deep - 1) + deep * std::min(z / side, high - 1));
    return cells_[first_[brick] + x % side + side * (y % side + side * (z % side))];
  }

  /// Likewise.
  [[nodiscard]] const Cell& at(const Voxel& voxel) const {
    return at(voxel[0], voxel[1], voxel[2]);
  }

 private:
  using View = detail::VertexView<double>;
  using Grid = detail::VoxelGrid;

  static constexpr int side = 4;  // Of a brick. All the empty ones share the first's cells.

  [[nodiscard]] Eigen::Vector3f in_voxels(const Eigen::Vector3d& point) const {
    return (((point - low_) / cell_).array() + margin_).cast<float>();
  }

  void build(const View& points, const Faces& faces, const View* normals,
             const NormalFieldOptions& options) {
    require(options.cell > 0, "the cell size is ", options.cell, "; it must be positive");
    require(options.closing >= 0 && options.closing <= 8, "the closing is ", options.closing,
            ", not 0 to 8");
    points.require_finite();
    Eigen::AlignedBox3d box;
    for (Index v = 0; normals != nullptr && v < points.size(); ++v) box.extend(points[v]);
    for (Index i = 0; i < faces.size(); ++i) box.extend(points[faces.data()[i]]);
    require(!box.isEmpty(), "there is no surface to voxelise");
    const Eigen::Array3d extent = box.sizes() / options.cell;
    cell_ = options.cell;
    low_ = box.min();
    margin_ = std::max(options.closing + 1, side);
    require((extent + 3 * margin_).prod() <= max_voxels, "a cell size of ", options.cell, " gives ",
            (extent + 3 * margin_).prod(), " voxels; the limit is ", max_voxels);
    extent_ = extent.floor().cast<float>() + 1;
    bricks_ = (extent.cast<int>() + 2 * margin_ + 1) / side + 2;

    Grid grid(size());
    for (Index v = 0; normals != nullptr && v < points.size(); ++v) {
      grid.add_point(voxel_of(points[v]), (*normals)[v].cast<float>());
    }
    std::vector<Eigen::Vector3f> corners(points.size());
    for (Index v = 0; v < points.size(); ++v) corners[v] = in_voxels(points[v]);
    for (const auto face : faces.rowwise()) {
      grid.add_triangle({corners[face[0]], corners[face[1]], corners[face[2]]});
    }
    grid.fill(options.closing);
    store(grid);
  }

  /// N in units of 1/127, padded to a SIMD register.
  using Sum = Eigen::Array<int, 4, 1>;
  static constexpr int span = side + 2 * box_radius;

  /// Keeps the bricks that have anything but outside within reach of their boxes.
  void store(const Grid& grid) {
    first_.assign(bricks_.prod(), 0);
    cells_.assign(std::size_t{side} * side * side, {});
    std::vector<std::pair<Voxel, Cell>> solid;
    const Voxel all = size();
    for (int z = 0; z < all.z(); ++z) {
      for (int y = 0; y < all.y(); ++y) {
        for (int x = 0, i = grid.index({0, y, z}); x < all.x(); ++x, ++i) {
          if (grid.state(i) != Grid::outside) solid.emplace_back(Voxel(x, y, z), cell_of(grid, i));
        }
      }
    }
    for (const auto& [voxel, cell] : solid) {
      const Voxel low = (voxel - box_radius) / side;
      for (int i = 0; i < 8; ++i) reserve(low + Voxel(i & 1, i >> 1 & 1, i >> 2));
      writable(voxel) = cell;
    }
    for (int b = 0; b < bricks_.prod(); ++b) {
      const int row = b / bricks_.x();
      if (first_[b] != 0)
        sum_boxes(side * Voxel(b % bricks_.x(), row % bricks_.y(), row / bricks_.y()));
    }
    cells_.shrink_to_fit();
  }

  static Cell cell_of(const Grid& grid, int index) {
    if (grid.state(index) == Grid::inside) return {.occupancy = Occupancy::inside};
    Cell cell{.occupancy = Occupancy::surface};
    const Eigen::Array3f normal = (grid.normal(index).normalized().array() * Cell::one).round();
    for (int k = 0; k < 3; ++k) cell.normal[k] = static_cast<std::int8_t>(normal[k]);
    return cell;
  }

  void reserve(const Voxel& brick) {
    auto& first = first_[brick.x() + bricks_.x() * (brick.y() + bricks_.y() * brick.z())];
    if (first != 0) return;
    first = static_cast<std::uint32_t>(cells_.size());
    cells_.resize(cells_.size() + std::size_t{side} * side * side);
  }

  Cell& writable(const Voxel& voxel) { return cells_[&at(voxel) - cells_.data()]; }

  /// The box sums of the brick at `corner`, one axis after another.
  void sum_boxes(const Voxel& corner) {
    std::array<std::array<std::array<Sum, span>, span>, span> a;
    const Voxel low = corner - box_radius;
    const auto slide = [](const auto& entry) {
      for (int i = 0; i < side; ++i) {
        entry(i) += entry(i + 1) + entry(i + 2) + entry(i + 3) + entry(i + 4);
      }
    };
    for (int z = 0; z < span; ++z) {
      for (int y = 0; y < span; ++y) {
        for (int x = 0; x < span; x += 2) {  // Such a pair lies in one brick.
          const Cell* pair = &at(low[0] + x, low[1] + y, low[2] + z);
          for (int i = 0; i < 2; ++i) {
            const auto& [sum, n, occupancy] = pair[i];
            a[z][y][x + i] = Sum(n[0], n[1], n[2], 0) + 2 * Cell::one * static_cast<int>(occupancy);
          }
        }
        slide([&](int x) -> Sum& { return a[z][y][x]; });
      }
      for (int x = 0; x < side; ++x) slide([&](int y) -> Sum& { return a[z][y][x]; });
    }
    Cell* const brick = &writable(corner);
    for (int i = 0; i < side * side; ++i) {
      const int x = i % side, y = i / side;
      slide([&](int z) -> Sum& { return a[z][y][x]; });
      for (int z = 0; z < side; ++z) {
        for (int k = 0; k < 3; ++k) {
          brick[i + side * side * z].sum[k] = static_cast<std::int16_t>(a[z][y][x][k]);
        }
      }
    }
  }

  Eigen::Vector3d low_;  // The surface's bounding box starts here, `margin_` voxels into the grid.
  double cell_ = 1;
  int margin_ = 0;
  Eigen::Array3f extent_;  // Of that box, in voxels.
  Voxel bricks_;
  std::vector<std::uint32_t> first_;  // Each brick's first cell.
  std::vector<Cell> cells_;
};

}  // namespace dynsurf

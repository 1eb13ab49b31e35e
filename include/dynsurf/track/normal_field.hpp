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

  static constexpr int side = 4;  // Of a brick. All the empty ones share the first's cells.

  [[nodiscard]] Eigen::Vector3f in_voxels(const Eigen::Vector3d& point) const {
    return (((point - low_) / cell_).array() + margin_).cast<float>();
  }

  template <class Grid = detail::VoxelGrid<>>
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

  /// Keeps the bricks that have anything but outside within reach of their boxes.
  template <class Grid>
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
    sum_boxes();
    cells_.shrink_to_fit();
  }

  template <class Grid>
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

  /// A brick's N less that of the outside, in units of 1/127, as x + 4 y + 16 z for each
  /// coordinate. Sums of these overflow 16 bits, but wrap round to the right result.
  using Brick = std::array<std::array<std::uint16_t, std::size_t{side} * side * side>, 3>;

  /// Sums each voxel of `own` with two to either side, where neighbours lie `Step` apart. Those
  /// beyond it are in the bricks `before` and `after`.
  template <int Step>
  static Brick slide(const Brick& before, const Brick& own, const Brick& after) {
    Brick sums;
    for (int k = 0; k < 3; ++k) {
      for (int row = 0; row < side * side * side; row += side * Step) {
        for (int i = row; i < row + Step; ++i) {
          const auto at = [&](const Brick& brick, int j) { return brick[k][i + j * Step]; };
          const int all = at(own, 0) + at(own, 1) + at(own, 2) + at(own, 3);
          const auto set = [&](int j, int sum) {
            sums[k][i + j * Step] = static_cast<std::uint16_t>(sum);
          };
          set(0, all - at(own, 3) + at(before, 2) + at(before, 3));
          set(1, all + at(before, 3));
          set(2, all + at(after, 0));
          set(3, all - at(own, 0) + at(after, 0) + at(after, 1));
        }
      }
    }
    return sums;
  }

  /// The box sums, one axis after another. The bricks that are kept hold all that is not zero.
  template <class = void>
  void sum_boxes() {
    constexpr int size = side * side * side, outside = 2 * Cell::one;
    std::vector<Brick> values(cells_.size() / size), sums(values.size());
    for (std::size_t c = size; c < cells_.size(); ++c) {
      const int level = outside * (static_cast<int>(cells_[c].occupancy) - 1);
      for (int k = 0; k < 3; ++k)
        values[c / size][k][c % size] = static_cast<std::uint16_t>(cells_[c].normal[k] + level);
    }
    const auto along = [&](int step, const auto& kernel) {
      const auto brick = [&](Index b) -> const Brick& {
        return values[b < 0 ? 0 : first_[b] / size];
      };
      for (Index b = 0; b < std::ssize(first_); ++b) {
        if (first_[b] != 0)
          sums[first_[b] / size] = kernel(brick(b - step), brick(b), brick(b + step));
      }
      values.swap(sums);
    };
    along(1, slide<1>);
    along(bricks_[0], slide<side>);
    along(bricks_[0] * bricks_[1], slide<side * side>);
    for (std::size_t c = size; c < cells_.size(); ++c) {
      for (int k = 0; k < 3; ++k)
        cells_[c].sum[k] = static_cast<std::int16_t>(values[c / size][k][c % size] + 125 * outside);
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

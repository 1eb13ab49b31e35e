#pragma once
/// @file
/// The eight feature channels of a surface voxel (Huang et al. 2015, supplement, section 1).

#include <dynsurf/track/normal_field.hpp>

#include <array>
#include <cmath>
#include <cstdint>

namespace dynsurf {

/// The number of feature channels.
inline constexpr int voxel_channels = 8;

/// ψ: the two neighbours that a test compares.
struct OffsetPair {
  std::array<std::int8_t, 3> first{};   ///< o₁, in voxels.
  std::array<std::int8_t, 3> second{};  ///< o₂, in voxels.
  std::uint8_t axis = 0;  ///< The coordinate of the voxel's normal that stands for |n|∗.
  bool local = false;     ///< Whether the offsets are in the voxel's local frame.
};

/// The local frame at a surface voxel, as the columns x, y, z.
///
/// z is the normal. x points towards the surface voxel that stands highest above the tangent plane
/// on the shell of the 15³ cube around, so the frame turns with the shape.
template <class = void>
[[nodiscard]] Eigen::Matrix3f local_frame(const NormalField& field, const Voxel& voxel) {
  constexpr int radius = 7;
  const Eigen::Vector3f normal = field.value(voxel);
  const Eigen::Vector3f z = normal.isZero() ? Eigen::Vector3f::UnitZ() : normal.normalized();
  Eigen::Vector3f x = z.unitOrthogonal();
  float highest = -2;
  for (int k = -radius; k <= radius; ++k) {
    for (int j = -radius; j <= radius; ++j) {
      const bool on_side = std::max(std::abs(j), std::abs(k)) == radius;
      for (int i = -radius; i <= radius; i += on_side ? 1 : 2 * radius) {
        if (field.occupancy(voxel + Voxel(i, j, k)) != Occupancy::surface) continue;
        // As an angle, so that the cube's corners have no advantage.
        const Eigen::Vector3f towards = Voxel(i, j, k).cast<float>().matrix().normalized();
        const float height = towards.dot(z);
        if (height <= highest || std::abs(height) > 0.99F) continue;
        highest = height;
        x = (towards - height * z).normalized();
      }
    }
  }
  return (Eigen::Matrix3f() << x, z.cross(x), z).finished();
}

/// The features of one surface voxel. A pair of offsets is read only when asked for.
///
/// The field is in the canonical orientation, with z up, and must outlive this object.
class VoxelFeatures {
 public:
  /// Pairs that are `local` need `with_frame`; without, they are read as if they were not.
  template <class = void>
  VoxelFeatures(const NormalField& field, const Voxel& voxel, bool with_frame = false)
      : field_(&field),
        voxel_(voxel),
        normal_(field.value(voxel)),
        place_(field.normalised(voxel)) {
    if (with_frame) frame_ = local_frame(field, voxel);
  }

  /// The cells of v₁ and v₂.
  using Neighbours = std::array<const NormalField::Cell*, 2>;

  /// Finds a pair's two cells and starts to fetch them. Finding many before using any lets the
  /// reads from memory overlap, which is most of a forest's work.
  [[nodiscard]] Neighbours find(const OffsetPair& pair) const {
    return {neighbour(pair.first, pair.local), neighbour(pair.second, pair.local)};
  }

  /// f_κ(v₁, v₂) for κ = `channel`, 0 to 7.
  ///
  /// f₀ is the extended dot product of Table 1. With s the difference of the two box sums (Eq. 1),
  /// f₁ to f₅ are its coordinates, its length and their sum (Eq. 2). f₆ and f₇ are the voxel's own
  /// height and length within the bounding box.
  [[nodiscard]] float operator()(const OffsetPair& pair, int channel) const {
    return all(find(pair), pair.axis)[channel];
  }

  /// f₀ to f₇ from cells that were found. The arithmetic is cheaper than a branch on the channel.
  [[nodiscard]] std::array<float, voxel_channels> all(const Neighbours& cells, int axis) const {
    const Cell &first = *cells[0], &second = *cells[1];
    const auto part = [&](int k) {
      return static_cast<float>(first.sum[k] - second.sum[k]) * unit;
    };
    const float x = part(0), y = part(1), z = part(2);
    return {extended_dot(first, second, axis), x,         y,          z,
            std::sqrt(x * x + y * y + z * z),  x + y + z, place_.z(), place_.x()};
  }

 private:
  using Cell = NormalField::Cell;

  [[nodiscard]] const Cell* neighbour(const std::array<std::int8_t, 3>& offset, bool local) const {
    Voxel step(offset[0], offset[1], offset[2]);
    if (local) step = turned(step);
    const Cell* const cell =
        &field_->at(voxel_[0] + step[0], voxel_[1] + step[1], voxel_[2] + step[2]);
    __builtin_prefetch(cell);
    return cell;
  }

  [[nodiscard]] Voxel turned(const Voxel& step) const {
    return (frame_ * step.cast<float>().matrix()).array().rint().cast<int>();
  }

  [[nodiscard]] float extended_dot(const Cell& first, const Cell& second, int axis) const {
    // Off the surface a cell's normal is zero, so adding the voxel's own stands in for it.
    const auto s1 = static_cast<float>(first.occupancy), s2 = static_cast<float>(second.occupancy);
    float product = 0;
    for (int k = 0; k < 3; ++k) {
      product += (static_cast<float>(first.normal[k]) * unit + s1 * s1 * normal_[k]) *
                 (static_cast<float>(second.normal[k]) * unit + s2 * s2 * normal_[k]);
    }
    const std::array response{product, normal_[axis]};
    return response[static_cast<int>(s1 * s2 != 0)] + 6 * s1 + 2 * s2;
  }

  static constexpr float unit = 1.F / Cell::one;

  const NormalField* field_;
  Voxel voxel_;
  Eigen::Vector3f normal_;
  Eigen::Array3f place_;
  Eigen::Matrix3f frame_ = Eigen::Matrix3f::Identity();
};

}  // namespace dynsurf

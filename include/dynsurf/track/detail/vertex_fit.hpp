#pragma once
/// @file
/// The last stage: each vertex leaves the blended patches by a smooth offset, to meet the frame.

#include <dynsurf/track/detail/subject.hpp>

#include <vector>

namespace dynsurf::detail::tracking {

/// Minimises the two-way distance to the frame plus a membrane energy of the offsets' change.
///
/// The patches have settled the long waves, so a few Gauss-Seidel sweeps do.
class VertexFit {
 public:
  explicit VertexFit(const Subject& subject) : skin_(subject.model.whole()) {
    std::vector<int> slot_of(subject.samples.size());
    for (int slot = 0; slot < slots(); ++slot) {
      if (used(slot)) slot_of[vertex(slot)] = slot;
    }
    for (int slot = 0; slot < slots(); ++slot) {
      const Sample& own = subject.samples[vertex(slot)];
      for (const int w : subject.topology.neighbours(own.vertex)) {
        const Sample& other = subject.samples[w];
        const float area = own.area + other.area + 1e-12F;
        const float squared = (own.point - other.point).squaredNorm();
        springs_.push_back({slot_of[w], area / (2 * squared + 0.1F * area)});
      }
      first_.push_back(static_cast<int>(springs_.size()));
    }
    detail_.assign(slots(), Vec3::Zero());
  }

  /// Forgets the offsets of earlier frames.
  void reset() { std::ranges::fill(detail_, Vec3::Zero()); }

  /// Moves `surface`, the whole skin in `poses`, onto `frame`, whose noise is given. `spacing`
  /// is the distance between the points of the sparser of the two.
  void fit(std::vector<Block>& surface, const Poses& poses, const Cloud& frame, float spacing,
           float noise) {
    // The offsets of the frame before, turned with their patches, are both start and prior.
    constexpr float memory = 0.8F;
    std::vector<Vec4> offsets(slots(), Vec4::Zero()), base(slots(), Vec4::Zero());
    for_each_slot([&](Index k, int slot) {
      const Vec3 carried = poses[k].rotation * detail_[slot];
      detail_[slot] = memory * carried;
      offsets[slot].head<3>() = carried - detail_[slot];
      base[slot].head<3>() =
          Vec3(surface[slot / block_size].point.row(slot % block_size)) + detail_[slot];
    });
    const auto place = [&] {
      for (int slot = 0; slot < slots(); ++slot) {
        const int from = used(slot) ? slot : slot - slot % block_size;
        surface[slot / block_size].point.row(slot % block_size) =
            (base[from] + offsets[from]).head<3>();
      }
      for (Block& block : surface) block.update_box();
    };
    place();
    match(surface, frame, 0.8F * spacing * spacing, base);
    relax(0.4F + std::min(50 * noise * noise, 2.F), offsets);  // Stiffer on a noisy frame.
    place();
    for_each_slot([&](Index k, int slot) {
      detail_[slot] = poses[k].rotation.transpose() * (detail_[slot] + offsets[slot].head<3>());
    });
  }

 private:
  using Vec4 = Eigen::Vector4f;  // The last entry is zero.
  using Mat43 = Eigen::Matrix<float, 4, 3>;

  struct Spring {
    int to;
    float weight;
  };

  /// One vertex's data term: `stiffness` × offset = `force`.
  struct Equation {
    Mat43 stiffness;
    Vec4 force;
  };

  /// Vertices are numbered by their place in the skin's blocks, which keeps neighbours close.
  [[nodiscard]] int slots() const { return static_cast<int>(skin_.rest.size()) * block_size; }
  [[nodiscard]] bool used(int slot) const {
    return slot % block_size < skin_.rest[slot / block_size].size;
  }
  [[nodiscard]] int vertex(int slot) const {
    return skin_.rest[slot / block_size].vertex[slot % block_size];
  }

  template <class Visit>
  void for_each_slot(const Visit& visit) const {
    for (Index k = 0; k + 1 < std::ssize(skin_.first); ++k) {
      for (int b = skin_.first[k]; b < skin_.first[k + 1]; ++b) {
        for (int i = 0; i < skin_.rest[b].size; ++i) visit(k, b * block_size + i);
      }
    }
  }

  void match(const std::vector<Block>& surface, const Cloud& frame, float variance,
             const std::vector<Vec4>& base) {
    equations_.assign(slots(), {Mat43::Zero(), Vec4::Zero()});
    const auto add = [&](int slot, const Block& seen, int row, float weight) {
      const Vec4 normal(seen.normal(row, 0), seen.normal(row, 1), seen.normal(row, 2), 0);
      const Vec4 offset =
          Vec4(seen.point(row, 0), seen.point(row, 1), seen.point(row, 2), 0) - base[slot];
      auto& [stiffness, force] = equations_[slot];
      const float point = point_share * weight;
      for (int j = 0; j < 3; ++j)
        stiffness.col(j) += weight * normal[j] * normal + point * Vec4::Unit(j);
      force += weight * normal.dot(offset) * normal + point * offset;
    };
    const auto weights = [&](const Block& block, const Nearest& found) -> Column {
      return (found.cost * (-0.5F / variance)).exp() * found.matched() * block.area;
    };
    parallel_for(std::ssize(surface), [&](Index b) {
      const Nearest found = frame.nearest(surface[b], 6 * variance, {});
      if (!found.any()) return;
      Block seen;
      found.gather(frame.blocks(), seen);
      const Column weight = weights(surface[b], found);
      for (int i = 0; i < surface[b].size; ++i) {
        add(static_cast<int>(b) * block_size + i, seen, i, weight[i]);
      }
    });
    const Cloud own(surface);
    for (const Block& seen : frame.blocks()) {
      const Nearest found = own.nearest(seen, 6 * variance, {});
      const Column weight = weights(seen, found);
      for (int i = 0; i < seen.size; ++i) {
        if (found.place[i] >= 0) add(static_cast<int>(found.place[i]), seen, i, weight[i]);
      }
    }
  }

  void relax(float smoothness, std::vector<Vec4>& offsets) {
    for_each_slot([&](Index, int slot) {
      float diagonal = 0.01F * skin_.rest[slot / block_size].area[slot % block_size];
      for (int s = first_[slot]; s < first_[slot + 1]; ++s)
        diagonal += smoothness * springs_[s].weight;
      auto stiffness = equations_[slot].stiffness.topRows<3>();
      stiffness = Mat3(stiffness + (diagonal + 1e-6F) * Mat3::Identity()).inverse();
    });
    for (int sweep = 0; sweep < 6; ++sweep) {
      for_each_slot([&](Index, int slot) {
        Vec4 sum = Vec4::Zero();
        for (int s = first_[slot]; s < first_[slot + 1]; ++s) {
          sum += springs_[s].weight * offsets[springs_[s].to];
        }
        const auto& [inverse, force] = equations_[slot];
        const Vec4 total = force + smoothness * sum;
        offsets[slot] += 1.5F * (inverse * total.head<3>() - offsets[slot]);
      });
    }
  }

  Skin skin_;
  std::vector<int> first_{0};  // A slot's springs start here.
  std::vector<Spring> springs_;
  std::vector<Vec3> detail_;  // The offsets, in their patches' frames.
  std::vector<Equation> equations_;
};

}  // namespace dynsurf::detail::tracking

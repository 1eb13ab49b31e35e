#pragma once
/// @file
/// The shape of a dressed figure at rest.

#include "figure/loft.hpp"
#include "figure/refine.hpp"
#include "figure/skeleton.hpp"

#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

namespace dynsurf::cli {

/// What a figure wears.
enum class Outfit {
  shirt_and_trousers,  ///< Head, forearms, hands and feet are bare.
  skirt,               ///< All above the waist and below the knees is bare.
  sleeves,             ///< Two loose sleeves, and nothing else.
  bare,                ///< Skin alone.
  trousers,            ///< All above the waist is bare.
  shirt,               ///< The legs are bare.
  shirt_and_shorts,    ///< The sleeves end above the elbows, and the shorts at the knees.
};

/// An outfit, and how it fits.
struct Garments {
  Outfit outfit = Outfit::shirt_and_trousers;
  float looseness = 1;  ///< A factor on the room between cloth and body.

  /// Whether cloth covers the chest.
  [[nodiscard]] bool has_shirt() const {
    return outfit == Outfit::shirt_and_trousers || outfit == Outfit::shirt || is_short();
  }
  /// Whether cloth covers each thigh.
  [[nodiscard]] bool has_trousers() const {
    return outfit == Outfit::shirt_and_trousers || outfit == Outfit::trousers || is_short();
  }
  /// Whether elbows and shins stay bare under a shirt and trousers.
  [[nodiscard]] bool is_short() const { return outfit == Outfit::shirt_and_shorts; }
};

/// How a part of the surface moves.
enum class Stuff {
  skin,   ///< Follows the skeleton.
  seam,   ///< A garment's fitted part: it follows the skeleton, and cloth hangs from it.
  cloth,  ///< Is simulated.
  web,    ///< Spans the gap between a hem and the body, as it does in a captured surface.
};

/// A named part of the surface.
struct Piece {
  std::string region;
  Stuff stuff;
  float slack = 0;  ///< How far cloth may stray from where the skeleton alone would take it.
};

/// A dressed body: one closed surface.
struct Body {
  Mesh<float> mesh;
  float spacing = 0;          ///< The usual length of an edge.
  std::vector<Piece> pieces;  ///< Per vertex.
  std::vector<int> bones;     ///< Per vertex.
};

/// Lofts a body outwards from a ring round the chest. Its measures are an average adult's, in
/// metres, which the skeleton's proportions then scale.
class Tailor {
 public:
  Tailor(Skeleton skeleton, Garments garments, Random random, float spacing)
      : skeleton_(std::move(skeleton)),
        garments_(garments),
        width_(static_cast<float>(random.uniform(0.94, 1.1))),
        length_(static_cast<float>(random.uniform(-0.03, 0.03))),
        spacing_(spacing),
        loft_(spacing) {
    const int top = garments.has_shirt() ? piece("shirt", Stuff::seam) : piece("torso");
    Rim chest = loft_.start(trunk(1.31F, 0.162F, 0.116F, bone::chest, 0.006F), top);
    add_lower_body(chest);
    std::ranges::reverse(chest);
    for (const int side : {0, 1}) {
      const auto at = [&](float x, float y, float z) {
        return on_side(trunk_point(x, y, z), side);
      };
      const std::array rims = loft_.fork(chest, at(0.1F, 1.31F, 0.098F), at(0.14F, 1.47F, -0.005F),
                                         at(0.1F, 1.31F, -0.086F), {top, bone::chest});
      add_arm(rims[side], side, top);
      chest = rims[1 - side];
    }
    add_head(loft_.extend(chest, {trunk(1.485F, 0.066F, 0.066F, bone::chest, -0.005F)}, top));
  }

  /// How many vertices the body has.
  [[nodiscard]] Index vertex_count() const { return std::ssize(loft_.origins()); }

  /// The finished body.
  [[nodiscard]] Body body() const {
    Body body{loft_.mesh(), spacing_, {}, {}};
    fair(body.mesh, static_cast<int>(std::pow(0.055F / spacing_, 2.0F)));
    for (const auto [piece, bone] : loft_.origins()) {
      body.pieces.push_back(pieces_[piece]);
      body.bones.push_back(bone);
    }
    return body;
  }

 private:
  using Rim = Loft::Rim;

  int piece(std::string region, Stuff stuff = Stuff::skin, float slack = 0) {
    pieces_.push_back({std::move(region), stuff, slack * garments_.looseness});
    return static_cast<int>(pieces_.size()) - 1;
  }

  /// The half-width of a garment that is `usual` at a looseness of 1, over a `body` that wide.
  [[nodiscard]] float cut(float body, float usual) const {
    return std::lerp(body, usual, garments_.looseness);
  }

  static std::string sided(const char* region, int side) {
    return std::string(side == 0 ? "left-" : "right-") + region;
  }

  [[nodiscard]] Point trunk_point(float x, float y, float z) const {
    return {x * skeleton_.girth, y + skeleton_.lift, z * skeleton_.girth};
  }

  [[nodiscard]] Section trunk(float y, float wide, float deep, int carrier, float z = 0) const {
    return {trunk_point(0, y, z), Point(wide * skeleton_.girth, 0, 0),
            Point(0, 0, deep * skeleton_.girth), carrier};
  }

  /// A section of a limb: its distance from the shoulder or hip, and its half-widths.
  struct Girdle {
    float along;
    float wide;
    float deep;
    int carrier;
    float forward = 0;
  };

  Rim extend_limb(const Rim& rim, int side, const std::vector<Girdle>& girdles, int part) {
    std::vector<Section> sections;
    for (const auto& [along, wide, deep, carrier, forward] : girdles) {
      const bool arm = carrier < bone::thigh;
      const Point axis = arm ? skeleton_.along_arm : skeleton_.along_leg;
      const Point centre = skeleton_.joints[arm ? bone::upper_arm : bone::thigh] +
                           along * (arm ? skeleton_.arm : skeleton_.leg) * axis +
                           Point(0, 0, forward);
      sections.push_back({on_side(centre, side),
                          on_side(wide * skeleton_.girth * Point::UnitZ().cross(axis), side),
                          Point(0, 0, deep * skeleton_.girth), bone::of_side(carrier, side)});
    }
    return loft_.extend(rim, sections, part);
  }

  void add_head(const Rim& neck) {
    const auto at = [&](float y, float wide, float deep, float z) {
      return Section{{0, y + skeleton_.lift, z}, {wide, 0, 0}, {0, 0, deep}, bone::head};
    };
    loft_.extend(
        neck,
        {at(1.515F, 0.05F, 0.054F, 0), at(1.54F, 0.058F, 0.08F, 0.022F),
         at(1.59F, 0.073F, 0.095F, 0.018F), at(1.65F, 0.079F, 0.1F, 0.008F),
         at(1.7F, 0.068F, 0.087F, 0.005F), at(1.735F, 0.04F, 0.052F, 0.003F), at(1.748F, 0, 0, 0)},
        piece("head"));
  }

  void add_arm(Rim rim, int side, int shoulder) {
    using namespace bone;
    rim = extend_limb(
        rim, side, {{0.045F, 0.063F, 0.064F, chest}, {0.09F, 0.055F, 0.056F, upper_arm}}, shoulder);
    const int bare = piece(sided("arm", side));
    const bool long_sleeves = garments_.outfit == Outfit::sleeves;
    if (!long_sleeves && !garments_.has_shirt()) {
      rim = extend_limb(rim, side,
                        {{0.16F, 0.046F, 0.05F, upper_arm},
                         {0.29F, 0.036F, 0.037F, upper_arm},
                         {0.36F, 0.039F, 0.042F, forearm}},
                        bare);
    } else if (garments_.is_short()) {
      const float wide = cut(0.052F, 0.07F * width_);
      rim = extend_limb(rim, side, {{0.22F, wide, wide, upper_arm}},
                        piece(sided("sleeve", side), Stuff::cloth, 0.05F));
      rim = extend_limb(rim, side, {{0.235F, 0.04F, 0.042F, upper_arm}},
                        piece(sided("sleeve", side), Stuff::web));
      rim = extend_limb(
          rim, side, {{0.29F, 0.036F, 0.037F, upper_arm}, {0.36F, 0.039F, 0.042F, forearm}}, bare);
    } else {
      const float top = cut(0.052F, 0.07F);
      const float wide = cut(0.046F, width_ * (long_sleeves ? 0.088F : 0.07F));
      const float cuff = length_ + (long_sleeves ? 0.43F : 0.35F);
      rim = extend_limb(rim, side,
                        {{0.17F, top, top, upper_arm},
                         {0.29F, wide, wide, upper_arm},
                         {cuff, wide, wide, forearm}},
                        piece(sided("sleeve", side), Stuff::cloth, 0.1F));
      rim = extend_limb(rim, side, {{cuff + 0.015F, 0.034F, 0.036F, forearm}},
                        piece(sided("sleeve", side), Stuff::web));
    }
    extend_limb(rim, side,
                {{0.54F, 0.022F, 0.028F, forearm},
                 {0.6F, 0.02F, 0.047F, hand, 0.006F},
                 {0.68F, 0.015F, 0.038F, hand},
                 {0.715F, 0.01F, 0.022F, hand},
                 {0.725F, 0, 0, hand}},
                bare);
  }

  void add_lower_body(Rim rim) {
    using namespace bone;
    const Section hips = trunk(0.92F, 0.17F, 0.116F, pelvis, -0.008F);
    const Section seat = trunk(0.86F, 0.182F, 0.116F, pelvis, -0.008F);
    const int waistband =
        garments_.has_trousers() ? piece("trousers", Stuff::seam) : piece("torso");
    if (garments_.has_shirt()) {
      rim = loft_.extend(
          rim,
          {trunk(1.17F, cut(0.15F, 0.175F * width_), cut(0.11F, 0.135F * width_), chest),
           trunk(0.96F, cut(0.18F, 0.215F * width_), cut(0.125F, 0.165F * width_), belly)},
          piece("shirt", Stuff::cloth, 0.1F));
      rim = loft_.extend(rim, {hips}, piece("shirt", Stuff::web));
      add_legs(loft_.extend(rim, {seat}, waistband), 0.86F, 0.8F, waistband);
      return;
    }
    const int torso = piece("torso");
    rim = loft_.extend(
        rim,
        {trunk(1.25F, 0.155F, 0.118F, chest, 0.01F), trunk(1.17F, 0.14F, 0.1F, chest, 0.005F),
         trunk(1.09F, 0.13F, 0.092F, belly), trunk(1.03F, 0.138F, 0.098F, belly)},
        torso);
    if (garments_.outfit != Outfit::skirt) {
      add_legs(loft_.extend(rim, {hips, seat}, waistband), 0.86F, 0.8F, waistband);
      return;
    }
    const float hem = 0.58F + length_;
    rim = loft_.extend(rim,
                       {trunk(0.92F, 0.205F, 0.155F, pelvis),
                        trunk(hem, cut(0.22F, 0.33F * width_), cut(0.15F, 0.3F * width_), pelvis)},
                       piece("skirt", Stuff::cloth, 0.3F));
    add_legs(rim, hem, hem, piece("skirt", Stuff::web));
  }

  /// Forks `rim`, which is at `height`, into two legs that part at the height `crotch`.
  void add_legs(const Rim& rim, float height, float crotch, int between) {
    using namespace bone;
    const std::array rims = loft_.fork(rim, trunk_point(0, height, 0.3F), trunk_point(0, crotch, 0),
                                       trunk_point(0, height, -0.3F), {between, pelvis});
    for (const int side : {0, 1}) {
      Rim leg = rims[side];
      const int bare = piece(sided("leg", side));
      const Girdle top{0.17F, cut(0.088F, 0.097F), cut(0.092F, 0.108F), thigh};
      const float wide = cut(0.062F, 0.084F * width_);
      if (garments_.is_short()) {
        leg = extend_limb(leg, side, {top, {0.38F, wide, 1.1F * wide, thigh}},
                          piece("trousers", Stuff::cloth, 0.08F));
        leg =
            extend_limb(leg, side, {{0.395F, 0.05F, 0.053F, thigh}}, piece("trousers", Stuff::web));
        leg = extend_limb(
            leg, side, {{0.53F, 0.053F, 0.058F, shin, -0.01F}, {0.7F, 0.036F, 0.038F, shin}}, bare);
      } else if (garments_.has_trousers()) {
        leg = extend_limb(
            leg, side, {top, {0.41F, wide, 1.1F * wide, thigh}, {0.7F + length_, wide, wide, shin}},
            piece("trousers", Stuff::cloth, 0.08F));
        leg = extend_limb(leg, side, {{0.715F + length_, 0.036F, 0.038F, shin}},
                          piece("trousers", Stuff::web));
      } else {
        leg =
            garments_.outfit == Outfit::skirt
                ? extend_limb(leg, side, {{0.34F - length_, 0.058F, 0.061F, thigh}}, between)
                : extend_limb(leg, side,
                              {{0.16F, 0.08F, 0.088F, thigh}, {0.3F, 0.066F, 0.07F, thigh}}, bare);
        leg = extend_limb(leg, side,
                          {{0.41F, 0.05F, 0.053F, thigh},
                           {0.53F, 0.053F, 0.058F, shin, -0.01F},
                           {0.7F, 0.036F, 0.038F, shin}},
                          bare);
      }
      add_foot(extend_limb(leg, side, {{0.79F, 0.031F, 0.036F, shin}}, bare), side, bare);
    }
  }

  void add_foot(const Rim& rim, int side, int part) {
    const int foot = bone::of_side(bone::foot, side);
    const auto at = [&](float y, float z, float wide, const Point& deep) {
      return Section{{skeleton_.joints[foot].x(), y, z}, {wide, 0, 0}, deep, foot};
    };
    loft_.extend(
        rim,
        {at(0.075F, 0.002F, 0.034F, {0, 0.018F, 0.046F}),
         at(0.045F, 0.005F, 0.038F, {0, 0.042F, 0.058F}),
         at(0.033F, 0.08F, 0.044F, {0, 0.033F, 0.012F}), at(0.022F, 0.15F, 0.044F, {0, 0.022F, 0}),
         at(0.017F, 0.185F, 0.026F, {0, 0.014F, 0}), at(0.016F, 0.195F, 0, {0, 0, 0})},
        part);
  }

  Skeleton skeleton_;
  Garments garments_;
  float width_;   // Of the garments; 1 is average.
  float length_;  // Added to the garments, in metres.
  float spacing_;
  Loft loft_;
  std::vector<Piece> pieces_;
};

/// A dressed body with about `vertices` vertices.
inline Body make_body(const Skeleton& skeleton, Garments garments, const Random& random,
                      Index vertices) {
  const auto wanted = static_cast<float>(vertices);
  float spacing = std::sqrt(2.4F / wanted);
  for (int trial = 0; trial < 3; ++trial) {
    const Index count = Tailor(skeleton, garments, random, spacing).vertex_count();
    spacing *= std::sqrt(static_cast<float>(count) / wanted);
  }
  return Tailor(skeleton, garments, random, spacing).body();
}

}  // namespace dynsurf::cli

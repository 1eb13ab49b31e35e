#include <dynsurf/render/colour_map.hpp>

#include "support/catch.hpp"

#include <limits>
#include <set>

using namespace dynsurf;

TEST_CASE("classes get colours of their own", "[colour_map]") {
  std::set<Colour> seen = {categorical_colour(-1)};
  for (int category = 0; category < 35; ++category) seen.insert(categorical_colour(category));
  CHECK(seen.size() == 36);
  CHECK(categorical_colour(-1) == missing_colour);
}

TEST_CASE("the sequential map grows lighter all the way", "[colour_map]") {
  const auto luma = [](const Colour& c) { return 0.2126 * c[0] + 0.7152 * c[1] + 0.0722 * c[2]; };
  for (int i = 0; i < 20; ++i) {
    CHECK(luma(sequential_colour(i / 20.0)) < luma(sequential_colour((i + 1) / 20.0)));
  }
}

TEST_CASE("cups are blue and caps are red", "[colour_map]") {
  CHECK(diverging_colour(-1)[2] > 3 * diverging_colour(-1)[0]);
  CHECK(diverging_colour(1)[0] > 3 * diverging_colour(1)[2]);
  CHECK(diverging_colour(0) == Colour{247, 247, 247});
}

TEST_CASE("colour maps clamp, and mark NaN", "[colour_map]") {
  using Limits = std::numeric_limits<double>;
  for (const auto map : {sequential_colour, diverging_colour}) {
    CHECK(map(Limits::infinity()) == map(1));
    CHECK(map(-7) == map(-1));
    CHECK(map(Limits::quiet_NaN()) == missing_colour);
  }
}

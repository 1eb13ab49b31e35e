#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/dynamics/gain_distance.hpp>

#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

namespace distances_tests {

using namespace dynsurf;
using namespace systems;

/// What every distance between systems obeys.
template <Real Scalar, Storable D>
  requires Distance<D, Lds<Scalar>>
void check_laws(const D& distance, double tolerance) {
  INFO(D::name);
  Random random(7);
  std::vector<Lds<Scalar>> all = random_systems<Scalar>(18, 6, 5);
  for (const Index order : {1, 2, 3, 4, 7, 9}) {
    for (const Lds<Scalar>& system : random_systems<Scalar>(2, order, 5)) {
      all.insert(all.begin() + random.below(order + 3), system);
    }
  }
  const auto near = [&](double value) {
    return Approx(value).epsilon(tolerance).margin(tolerance);
  };
  const Matrix<Scalar> table = pairwise(all, distance);
  CHECK(table == with_threads(3, [&] { return pairwise(all, distance); }));
  const D restored = D::from_parameters(distance.parameters());
  for (Index i = 0; i < std::ssize(all); ++i) {
    const Lds<Scalar> twin = in_another_basis(all[i], random);
    CHECK(distance(all[i], twin) == near(0));
    for (Index j = i % 3; j < i; j += 3) {
      CAPTURE(all[i].order(), all[j].order());
      CHECK(table(i, j) > tolerance);
      CHECK(restored(all[i], all[j]) == near(table(i, j)));
      CHECK(distance(all[j], twin) == near(table(i, j)));
    }
  }
  all.push_back(random_system<Scalar>(random, 6, 4));
  CHECK_THROWS_WITH(pairwise(all, distance), says("outputs"));
  all.back() = random_system<Scalar>(random, 6, 5, 1.5);
  CHECK_THROWS_WITH(pairwise(all, distance), says("unstable"));
}

TEMPLATE_TEST_CASE("every distance between systems obeys the same laws", "", float, double) {
  const double tolerance = std::same_as<TestType, float> ? 1e-3 : 1e-9;
  check_laws<TestType>(MartinDistance{}, tolerance);
  check_laws<TestType>(GainDistance{.martin_weight = 0.5, .gain_weight = 2}, tolerance);
}

TEST_CASE("the gain distance adds the mean squared log ratio of the gains") {
  auto pair = random_systems(2, 3, 2);
  pair[1].gain = pair[0].gain.cwiseProduct(Vector<double>{{std::exp(1), std::exp(-3)}});
  CHECK(GainDistance{2, 3}(pair[0], pair[1]) ==
        Approx(2 * martin_distance(pair[0], pair[1]) + 3 * 5));

  pair[0].A *= 10;  // Unstable, but never looked at.
  CHECK(pairwise(pair, GainDistance{.martin_weight = 0})(0, 1) == Approx(5));
  CHECK_THROWS_WITH(GainDistance{-1}.prepare(pair[1]), says("weights are -1"));
  pair[1].gain(1) = 0;
  CHECK_THROWS_WITH(GainDistance{}.prepare(pair[1]), says("gains must be positive"));
}

}  // namespace distances_tests

#include <dynsurf/dynamics/martin.hpp>
#include <dynsurf/series/explain.hpp>

#include "support/catch.hpp"
#include "support/tones.hpp"

namespace ar_system_test {
using namespace tones;

std::vector<ArSystem> systems_under(const detail::Sampling& sampling, const Matrix<double>& signal,
                                    Index windows) {
  detail::Polyphase phases({signal.cast<float>(), {}, 0}, windows, sampling.span());
  phases.smooth_to(sampling.smoothing);
  const detail::ArWindows all(phases, sampling);
  std::vector<ArSystem> systems;
  detail::append_systems(all, 0, all.size(), systems);
  return systems;
}

TEST_CASE("a window's system solves the Yule-Walker equations of its filtered samples") {
  Random random(1);
  const Matrix<double> signal = tone(0.03, 301, random, 2);
  const Index order = GENERATE(2, 4, 8);
  const bool differenced = GENERATE(false, true);
  const detail::Sampling sampling{order, 16, 5, 2, differenced, false, false, {1}};
  const std::vector<ArSystem> systems = systems_under(sampling, signal, 52);  // A stride of 7.
  const Index room = 301 - sampling.span();
  REQUIRE(std::ssize(systems) == room / 7 + 1);
  for (const Index j : {Index{0}, Index{17}, room / 7}) {
    const auto box = [&](Index i) {
      return signal.col(1).segment(room % 7 / 2 + 7 * j + 5 * i, 4).mean();
    };
    Vector<double> x(16);
    for (Index i = 0; i < 16; ++i) x[i] = differenced ? box(i + 1) - box(i) : box(i);
    const Lds<double> lds = to_lds(systems[j]);
    CHECK(lds.offset[0] == Approx(x.mean()).margin(1e-6));
    x.array() -= x.mean();
    const auto r = [&](Index lag) {
      return x.head(16 - lag).dot(x.tail(16 - lag)) / 16 * (lag == 0 ? 1.01 : 1);
    };
    for (Index lag = 1; lag <= order; ++lag) {
      double predicted = 0;
      for (Index n = 1; n <= order; ++n) predicted += lds.A(n - 1, 0) * r(std::abs(lag - n));
      CHECK(predicted / r(0) == Approx(r(lag) / r(0)).margin(1e-4));
    }
    CHECK(lds.gain[0] == Approx(std::sqrt(r(0))).epsilon(1e-3));
    CHECK(systems[j].terms(order + 3, 0) == Approx(x[1] / std::sqrt(r(0))).margin(1e-4));
  }
}

TEST_CASE("the distance's first term is Martin's") {
  const auto with_poles = [](double a, double b) {  // √n·cₙ = (aⁿ + bⁿ) / √n.
    ArSystem system{Matrix<float>::Zero(18, 1)};
    for (int n = 1; n <= 8; ++n)
      system.terms(n - 1) = static_cast<float>((std::pow(a, n) + std::pow(b, n)) / std::sqrt(n));
    return system;
  };
  const auto exact = [](double a, double b) {
    return Lds<double>(Eigen::Vector2d(a, b).asDiagonal(), Matrix<double>::Ones(1, 2));
  };
  CHECK(ArDistance{.martin = 1}(with_poles(0.5, -0.3), with_poles(0.2, 0.4)) ==
        Approx(martin_distance(exact(0.5, -0.3), exact(0.2, 0.4))).epsilon(1e-4));
}

TEST_CASE("the distance's hooks agree with its pair call") {
  static_assert(Packing<ArDistance, ArSystem> && detail::PacksWindows<ArDistance>);
  Random random(2);
  const std::vector<ArSystem> systems =
      systems_under({4, 8, 2, 0, false, true, true, {0, 1}}, tone(0.1, 150, random, 2), 300);
  const Matrix<float> all = pairwise(systems, ArDistance{});
  for (Index i = 0; i < all.rows(); i += 7) {
    for (Index j = 0; j < all.cols(); ++j)
      REQUIRE(all(i, j) == Approx(ArDistance{}(systems[i], systems[j])).margin(1e-4));
  }
}

TEST_CASE("a bag's features are each word's share and best match") {
  const Codebook<int> codebook{{0, 1, 2}, 9, 8};
  const Matrix<float> distances{{1, 2, 3}, {0, 5, 7}, {6, 3, 7}, {1, 9, 8}};
  Vector<float> storage;
  BagDistances bag =
      detail::gather_bag(codebook, 4, [&](Index i, Index k) { return distances(i, k); }, storage);
  const Eigen::ArrayXf features = ShareAndMatch{}(bag);
  CHECK(features.head(3).square().isApprox(Eigen::Array3f(0.75, 0.25, 0)));
  CHECK(features.tail(3).exp().isApprox(Eigen::Array3f(1, 3, 4)));
  const std::vector frequency{0.125, 0.125, 0.5, 0.25};
  bag.frequency = frequency;
  CHECK(ShareAndMatch{}(bag).head(3).array().square().isApprox(Eigen::Array3f(0.5, 0.5, 0)));
}

}  // namespace ar_system_test

#include <dynsurf/dynamics/identify.hpp>
#include <dynsurf/dynamics/kullback_leibler.hpp>
#include <dynsurf/dynamics/martin.hpp>
#include <dynsurf/dynamics/simulate.hpp>

#include <limits>

#include "support/catch.hpp"
#include "support/systems.hpp"

namespace identify_tests {

using namespace dynsurf;
using namespace systems;

/// The process noise as the outputs see it, which no change of basis alters.
Dense output_noise(const Lds<double>& s) { return times(times(s.C, s.Q), s.C.transpose()); }

TEST_CASE("a system run without noise is recovered exactly") {
  const FitMethod method = GENERATE(FitMethod::subspace, FitMethod::principal_components);
  Random random(2);
  // Outputs fewer than frames, in lanes and not, then more than frames, in lanes and not.
  for (const auto& [frames, outputs] : {std::pair(30, 6), {50, 40}, {25, 300}, {40, 3000}}) {
    CAPTURE(frames, outputs, method);
    Lds<double> truth = random_system(random, 4, outputs);
    truth.A.setZero();
    truth.A.topLeftCorner(2, 2) = rotation(0.95, 0.4);
    truth.A.bottomRightCorner(2, 2) = rotation(0.9, 1.3);
    truth.g = random.normal(4, 1);
    truth.offset = random.normal(outputs, 1);
    const Dense signal = simulate(truth, random.normal(4, 1), frames, {.noise = 0});

    const Identified fit = identify(signal, {.order = 5, .method = method});
    CHECK(fit.system.order() == 4);
    CHECK(fit.order_lowered);
    CHECK_FALSE(fit.stabilised);
    CHECK(martin_distance(fit.system, truth) < 1e-10);
    CHECK((method == FitMethod::subspace ||
           times(fit.system.C.transpose(), fit.system.C).isIdentity(1e-12)));
    CHECK(simulate(fit.system, fit.first_state, frames, {.noise = 0}).isApprox(signal, 1e-7));
  }
}

TEST_CASE("principal components recover a system with many clean outputs") {
  Random random(3);
  Lds<double> truth = random_system(random, 3, 12, 0.8);
  truth.Q = Dense{{2, 0.5, 0}, {0.5, 1, -0.3}, {0, -0.3, 0.5}};
  truth.R.setConstant(0.01);
  const Dense signal = simulate(truth, 8000);
  const Lds<double> fit =
      identify(signal, {.order = 3, .method = FitMethod::principal_components}).system;
  CHECK(martin_distance(fit, truth) < 0.01);
  CHECK(output_noise(fit).isApprox(output_noise(truth), 0.06));
  CHECK(fit.R.sum() == Approx(0.01 * (12 - 3)).epsilon(0.03));
  for (Index i = 0; i < 12; ++i) {
    CHECK(fit.offset(i) == Approx(signal.col(i).mean()));
    CHECK(fit.gain(i) ==
          Approx(std::sqrt((signal.col(i).array() - fit.offset(i)).square().mean())));
  }
}

TEST_CASE("only the poles beyond the cap are moved") {
  Dense a = Dense::Zero(4, 4);
  a.topLeftCorner(2, 2) = rotation(1.05, 0.5);
  a.bottomRightCorner(2, 2) = Dense{{0.6, 0}, {0, -1.04}};
  const Lds<double> growing(a, Dense::Identity(4, 4));
  const Identified fit =
      identify(simulate(growing, Vector<double>::Ones(4), 30, {.noise = 0}),
               {.order = 4,
                .max_radius = 0.9,
                .method = GENERATE(FitMethod::subspace, FitMethod::principal_components)});
  CHECK(fit.stabilised);
  CHECK(spectral_radius(fit.system.A) == Approx(0.9));
  CHECK(fit.system.A.trace() == Approx(2 * 0.9 * std::cos(0.5) + 0.6 - 0.9));
}

TEST_CASE("a constant signal gives one canonical still system") {
  const Dense signal = Dense::Constant(30, 5, 0.1);
  const FitMethod method = GENERATE(FitMethod::subspace, FitMethod::principal_components);
  CHECK(identify(signal, {.method = method}).system.order() == 1);
  const Lds<double> still =
      identify(signal, {.order = 3, .keep_order = true, .gain_floor = 1e-4, .method = method})
          .system;
  CHECK(still.A == Dense::Zero(3, 3));
  CHECK(still.C / still.C(0, 0) == Dense::Identity(5, 3));
  CHECK(still.gain == Vector<double>::Constant(5, 1e-4));
  CHECK(still.offset == Vector<double>::Constant(5, 0.1));
}

TEMPLATE_TEST_CASE("whatever is fitted, the distances accept", "", float, double) {
  const FitMethod method = GENERATE(FitMethod::subspace, FitMethod::principal_components);
  Random random(4);
  std::vector<Matrix<TestType>> signals;
  for (const Index frames : {2, 3, 7, 20, 59, 300}) {
    Dense polynomials(frames, 8);
    Dense explosion(frames, 8);
    for (Index i = 0; i < polynomials.size(); ++i) {
      const double t = static_cast<double>(i % frames) / static_cast<double>(frames);
      const Index degree = i / frames;
      polynomials(i) = std::pow(t, static_cast<double>(degree));
      explosion(i) = std::exp(25 * t) * random.normal();
    }
    Dense spike = Dense::Zero(frames, 8);
    spike(frames - 1, 2) = 1;
    const Dense noise = random.normal(frames, 8);
    for (const Dense& signal : std::vector<Dense>{
             polynomials, explosion, spike, spike.reverse(), noise,
             (method == FitMethod::subspace && sizeof(TestType) == 4 ? 1e-15 : 1e-25) * noise,
             1e12 * noise, times(noise.leftCols(2), random.normal(2, 8)), Dense::Zero(frames, 8)}) {
      signals.emplace_back(signal.cast<TestType>());
    }
  }
  const auto accepted = [](const Lds<TestType>& system) {
    CHECK(martin_distance(system, system) < 1e-5);
    CHECK_NOTHROW(MartinDistance{}.prepare(system));
    CHECK(KullbackLeiblerDistance{}(system, system) < 1e-7);
    // With its states in reverse order, rounding does not cancel. Means are left out: that of a
    // noiseless ramp is a million times its range, and no solver has it to within the noise.
    Lds<TestType> reversed = system;
    reversed.A.reverseInPlace();
    reversed.Q.reverseInPlace();
    reversed.C.rowwise().reverseInPlace();
    CHECK(KullbackLeiblerDistance{.means = false}(system, reversed) < 1e-7);
  };
  for (std::size_t i = 0, count = signals.size(); i < count; ++i)
    signals.push_back(signals[i].col(2).eval());
  for (const bool keep_order : {false, true}) {
    CAPTURE(method, keep_order);
    for (const auto order : {std::optional<Index>(), std::optional<Index>(6)}) {
      for (Index i = 0;
           const auto& fit :
           identify_all(signals, {.order = order, .keep_order = keep_order, .method = method})) {
        INFO("signal " << i++ << ", order " << order.value_or(0));
        accepted(fit.system);
        CHECK(fit.first_state.allFinite());
      }
    }
    const HybridOptions options{.keep_order = keep_order, .max_radius = 0.9999, .method = method};
    for (Index i = 0; const HybridLds<TestType>& model : fit_hybrid_all(signals, options)) {
      INFO("signal " << i++);
      CHECK(reconstruct(model).allFinite());
      for (const Lds<TestType>& mode : model.modes) {
        CHECK((!keep_order ||
               mode.order() ==
                   (method == FitMethod::subspace ? 6 : std::min<Index>(mode.outputs(), 6))));
        accepted(mode);
      }
    }
  }
}

TEST_CASE("identification names what is wrong with its input") {
  Dense signal = Random(5).normal(20, 3);
  CHECK_THROWS_WITH(identify(Dense(1, 3)), says("at least 2 frames"));
  CHECK_THROWS_WITH(identify(signal, {.order = 0}), says("order is 0"));
  CHECK_THROWS_WITH(identify(signal, {.order = 257}), says("at most 256"));
  CHECK_THROWS_WITH(identify(signal, {.max_radius = 1}), says("max_radius is 1"));
  signal(7, 2) = std::numeric_limits<double>::quiet_NaN();
  CHECK_THROWS_WITH(identify(signal, {.method = FitMethod::principal_components}),
                    says("frame 7, output 2"));
  CHECK_THROWS_WITH(identify(signal.col(0), signal), says("only outputs may be missing"));
  CHECK_THROWS_WITH(identify(signal, signal.topRows(5)), says("its inputs have 5"));
  CHECK_THROWS_WITH(identify_trials(std::vector<Dense>{signal, signal.leftCols(2)}),
                    says("one trial has 2 outputs"));
  CHECK_THROWS_WITH(identify((1e-25 * signal).cast<float>()), says("scalar type cannot hold"));
  signal.col(1).setConstant(signal(7, 2));
  CHECK_THROWS_WITH(identify(signal), says("no value at all for output 1"));
  signal(4, 0) = std::numeric_limits<double>::infinity();
  CHECK_THROWS_WITH(identify(signal), says("inf at frame 4, output 0"));
}

}  // namespace identify_tests

#pragma once
/// @file
/// Autoregressive systems of short windows, and the distance between them.

#include <dynsurf/bag/weighting.hpp>
#include <dynsurf/core/parameters.hpp>
#include <dynsurf/core/random.hpp>
#include <dynsurf/dynamics/lds.hpp>
#include <dynsurf/series/detail/ar_windows.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace dynsurf {

/// An AR(p) system for each channel of one window, and where that window starts from.
struct ArSystem {
  /// (2p + 2) × channels. Down a column: the weighted cepstrum √n·cₙ for n = 1 to p, the logarithm
  /// of the innovations' variance, the mean, and the first p samples in standard deviations.
  Matrix<float> terms;
  float time = 0;  ///< Where the window's middle is: 0 at the signal's start, 1 at its end.

  [[nodiscard]] Index order() const { return terms.rows() / 2 - 1; }  ///< p.
};

/// The same system with p states a channel, in observer form. A step of it is a sample of the
/// window.
template <Real Scalar = double>
[[nodiscard]] Lds<Scalar> to_lds(const ArSystem& system) {
  const Index p = system.order();
  const Index channels = system.terms.cols();
  Lds<Scalar> lds(Matrix<Scalar>::Zero(p * channels, p * channels),
                  Matrix<Scalar>::Zero(channels, p * channels));
  lds.Q.setZero();
  for (Index c = 0; c < channels; ++c) {
    const std::vector<double> a = detail::coefficients_of({&system.terms(0, c), std::size_t(p)});
    for (Index n = 0; n < p; ++n) {
      lds.A(c * p + n, c * p) = static_cast<Scalar>(a[n]);
      if (n > 0) lds.A(c * p + n - 1, c * p + n) = 1;
    }
    const double innovation = std::exp(double{system.terms(p, c)});
    lds.C(c, c * p) = 1;
    lds.Q(c * p, c * p) = static_cast<Scalar>(innovation);
    lds.offset[c] = system.terms(p + 1, c);
    lds.gain[c] = static_cast<Scalar>(std::sqrt(innovation * detail::prediction_gain(a)));
  }
  return lds;
}

/// A weighted sum of squared differences between two `ArSystem`s of one shape.
///
/// Its first term, Σ n (cₙ − c′ₙ)² for n ≤ p, is the Martin distance as Martin (2000) defined it,
/// up to the cepstrum's tail. The others are what that is blind to.
struct ArDistance {
  double martin = 0.6;      ///< The weight of the cepstrum.
  double innovation = 0.2;  ///< Of the innovations' log variance.
  double mean = 0.6;        ///< Of the mean.
  double state = 0.8;       ///< Of the first samples.
  double time = 0.3;        ///< Of the window's place in its signal.
  /// For `adapted_to`: the standard deviation of the logarithm of a random factor on each weight.
  double jitter = 0.8;
  double timed_share = 0.5;  ///< For `adapted_to`: the chance that time counts at all.

  static constexpr std::string_view name = "autoregressive";  ///< In model files.

  /// The five weights.
  [[nodiscard]] Parameters parameters() const {
    return {{"martin", martin},
            {"innovation", innovation},
            {"mean", mean},
            {"state", state},
            {"time", time}};
  }

  /// The inverse of `parameters`.
  [[nodiscard]] static ArDistance from_parameters(const Parameters& stored) {
    return {parameter(stored, "martin"), parameter(stored, "innovation"), parameter(stored, "mean"),
            parameter(stored, "state"), parameter(stored, "time")};
  }

  /// The distance for one codebook of an ensemble: the weights are varied at random, and each is
  /// divided by its term's usual size between the systems of `sample`, which are in random order.
  [[nodiscard]] ArDistance adapted_to(std::span<const ArSystem> sample, Random& random) const {
    // A term that varies by less than this share of its level would drown the others in rounding.
    constexpr double least_variation = 1e-4;
    Weights gaps{};
    Weights levels{};
    for (std::size_t i = 0; i < sample.size(); ++i) {
      Weights gap{};
      Weights level{};
      const ArSystem& other = sample[(i + 1) % sample.size()];
      for_each_coordinate(sample[i].order(), sample[i].terms.cols(), [&](Index d, Index term) {
        const double value = coordinate(sample[i], d);
        gap[term] += (value - coordinate(other, d)) * (value - coordinate(other, d));
        level[term] += value * value;
      });
      for (std::size_t term = 0; term < gap.size(); ++term) {  // Roots, which outliers move less.
        gaps[term] += std::sqrt(gap[term]) / static_cast<double>(sample.size());
        levels[term] += std::sqrt(level[term]) / static_cast<double>(sample.size());
      }
    }
    Weights w = weights();
    if (random.uniform() >= timed_share) w.back() = 0;
    double total = std::numeric_limits<double>::min();
    for (double& weight : w) total += weight *= std::exp(jitter * random.normal());
    for (std::size_t term = 0; term < w.size(); ++term) {
      w[term] /= total * (gaps[term] * gaps[term] + least_variation * levels[term] * levels[term] +
                          detail::least_variance);
    }
    return {w[0], w[1], w[2], w[3], w[4], jitter, timed_share};
  }

  /// A system as a point, at which the distance is the squared Euclidean one.
  struct Point {
    std::vector<float> coordinates;  ///< Scaled by the roots of their weights.
    float square = 0;                ///< Their summed squares.
  };

  /// Points, one in each SIMD lane: a column for each coordinate, and last their summed squares.
  using Pack = Matrix<float>;

  /// The work that one system needs only once.
  /// @throws InvalidInput if a weight is negative.
  [[nodiscard]] Point prepare(const ArSystem& system) const {
    require(system.terms.rows() >= 4 && system.terms.rows() % 2 == 0, "a system has ",
            system.terms.rows(), " terms a channel");
    const std::array<float, 5> factors = scales();
    Point point{std::vector<float>(system.terms.size() + 1)};
    for_each_coordinate(system.order(), system.terms.cols(), [&](Index d, Index term) {
      point.coordinates[d] = factors[term] * coordinate(system, d);
      point.square += point.coordinates[d] * point.coordinates[d];
    });
    return point;
  }

  /// One pair of prepared systems.
  /// @throws InvalidInput if their shapes differ.
  [[nodiscard]] float operator()(const Point& a, const Point& b) const {
    require_alike(a, std::ssize(b.coordinates));
    float sum = 0;
    for (std::size_t d = 0; d < a.coordinates.size(); ++d) {
      sum += (a.coordinates[d] - b.coordinates[d]) * (a.coordinates[d] - b.coordinates[d]);
    }
    return sum;
  }

  /// One pair of systems.
  [[nodiscard]] float operator()(const ArSystem& a, const ArSystem& b) const {
    return (*this)(prepare(a), prepare(b));
  }

  /// Lays prepared systems out for `batch`.
  [[nodiscard]] Pack pack(std::span<const Point> many) const {
    const Index size = std::ssize(many[0].coordinates);
    Pack packed(BagDistances::padded_rows(std::ssize(many)), size + 1);
    for (Index i = 0; i < packed.rows(); ++i) {
      const Point& point = many[std::min(i, std::ssize(many) - 1)];
      require_alike(point, size);
      for (Index d = 0; d < size; ++d) packed(i, d) = point.coordinates[d];
      packed(i, size) = point.square;
    }
    return packed;
  }

  /// The same for `count` windows from `first` on, whose systems are fitted in their lanes and so
  /// never exist apart. Spare lanes are at +∞ from everything.
  [[nodiscard]] Pack pack(const detail::ArWindows& windows, Index first, Index count) const {
    const std::array<float, 5> factors = scales();
    Pack packed(BagDistances::padded_rows(count), windows.coordinates() + 1);
    for (Index i = 0; i < count; i += lane_count<L>)
      windows.fit(first + i, &packed(i, 0), packed.rows());
    for (Index i = 0; i < count; i += lane_count<L>) {
      L square(0);
      for_each_coordinate(windows.order(), windows.channels(), [&](Index d, Index term) {
        const L value = simd::load<L>(&packed(i, d)) * factors[term];
        simd::store(&packed(i, d), value);
        square += value * value;
      });
      simd::store(&packed(i, packed.cols() - 1),
                  simd::select(simd::lane_numbers<L>() < L(static_cast<float>(count - i)), square,
                               L(std::numeric_limits<float>::infinity())));
    }
    return packed;
  }

  /// The distances from `one` to the first `out.size()` of `many`, as inner products.
  EIGEN_ALWAYS_INLINE void batch(const Point& one, const Pack& many, std::span<float> out) const {
    constexpr Index lanes = lane_count<L>;
    require_alike(one, many.cols() - 1);
    Index i = 0;
    for (; i + 4 * lanes <= std::ssize(out); i += 4 * lanes) measure<4>(one, many, i, &out[i]);
    for (; i + 2 * lanes <= std::ssize(out); i += 2 * lanes) measure<2>(one, many, i, &out[i]);
    for (; i + lanes <= std::ssize(out); i += lanes) measure<1>(one, many, i, &out[i]);
    if (i == std::ssize(out)) return;
    std::array<float, lanes> rest;
    measure<1>(one, many, i, rest.data());
    std::copy_n(rest.data(), std::ssize(out) - i, &out[i]);
  }

 private:
  using L = Lanes<float>;
  using Weights = std::array<double, 5>;

  [[nodiscard]] Weights weights() const { return {martin, innovation, mean, state, time}; }

  [[nodiscard]] std::array<float, 5> scales() const {
    std::array<float, 5> roots{};
    for (std::size_t term = 0; const double weight : weights()) {
      require(weight >= 0 && weight <= 1e20, "a weight of the distance is ", weight,
              ": it must be between 0 and 1e20");
      roots[term++] = std::sqrt(static_cast<float>(weight));
    }
    return roots;
  }

  static float coordinate(const ArSystem& system, Index d) {
    return d < system.terms.size() ? system.terms(d) : system.time;
  }

  /// Calls `use(coordinate, its place among the weights)`.
  template <class Use>
  EIGEN_ALWAYS_INLINE static void for_each_coordinate(Index order, Index channels, const Use& use) {
    Index d = 0;
    for (Index c = 0; c < channels; ++c) {
      for (Index n = 0; n < order; ++n) use(d++, 0);
      use(d++, 1);
      use(d++, 2);
      for (Index n = 0; n < order; ++n) use(d++, 3);
    }
    use(d, 4);
  }

  static void require_alike(const Point& point, Index coordinates) {
    require(std::ssize(point.coordinates) == coordinates,
            "systems of different orders or channels cannot be compared");
  }

  /// `Count` registers of distances. Two sums for each hide the latency of adding.
  template <Index Count>
  EIGEN_ALWAYS_INLINE static void measure(const Point& one, const Pack& many, Index first,
                                          float* out) {
    const Index size = many.cols() - 1;  // Odd, with the time.
    const Index stride = many.rows();
    const float* column = many.data() + first;
    std::array<L, Count> even;
    std::array<L, Count> odd;
#pragma GCC unroll 4
    for (Index r = 0; r < Count; ++r) {
      even[r] = L(one.coordinates[0]) * simd::load<L>(column + r * lane_count<L>);
      odd[r] = L(0);
    }
    column += stride;
    for (Index d = 1; d + 1 < size; d += 2, column += 2 * stride) {
#pragma GCC unroll 4
      for (Index r = 0; r < Count; ++r) {
        odd[r] += L(one.coordinates[d]) * simd::load<L>(column + r * lane_count<L>);
        even[r] += L(one.coordinates[d + 1]) * simd::load<L>(column + stride + r * lane_count<L>);
      }
    }
#pragma GCC unroll 4
    for (Index r = 0; r < Count; ++r) {
      const L squares = simd::load<L>(column + r * lane_count<L>) + one.square;
      simd::store(out + r * lane_count<L>, simd::max(squares - L(2) * (even[r] + odd[r]), L(0)));
    }
  }
};

}  // namespace dynsurf

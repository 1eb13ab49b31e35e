#pragma once
/// @file
/// Fits autoregressive systems to the windows of a signal, a window in each SIMD lane.

#include <dynsurf/series/detail/channels.hpp>
#include <dynsurf/series/detail/levinson.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace dynsurf::detail {

/// The least variance of a window of unit channels: just above what `float` rounds away.
inline constexpr float least_variance = 1e-12F;

/// How the windows of one codebook are taken from a signal.
struct Sampling {
  static constexpr Index max_samples = 64;
  static constexpr Index max_span = Index{1} << 22U;

  Index order = 4;           // 2, 4 or 8.
  Index samples = 8;         // In a window.
  Index dilation = 1;        // Frames from one sample to the next.
  Index smoothing = 0;       // A sample is the mean of 2 to this power frames.
  bool differenced = false;  // A sample is the change to the next.
  bool padded = false;       // Windows reach half beyond the ends, where the signal is held.
  bool normalised = false;   // Each channel is first standardised within its signal.
  std::vector<Index> channels;

  [[nodiscard]] Index reads() const { return samples + (differenced ? 1 : 0); }
  /// The frames that a window covers.
  [[nodiscard]] Index span() const { return (reads() - 1) * dilation + (Index{1} << smoothing); }

  void validate(Index channel_count) const {
    require((order == 2 || order == 4 || order == 8) && samples > order && samples <= max_samples,
            "windows of ", samples, " samples have the order ", order,
            ": it must be 2, 4 or 8, and they longer, up to ", max_samples);
    require(dilation >= 1 && dilation <= max_span && smoothing >= 0 && smoothing <= 22 &&
                span() <= max_span,
            "windows with the dilation ", dilation, " and the smoothing ", smoothing,
            " are not within 1 and ", max_span, " frames");
    require(!channels.empty() &&
                std::ranges::all_of(channels, [=](Index c) { return c >= 0 && c < channel_count; }),
            "windows must have some of the ", channel_count, " channels");
  }
};

/// A signal, held beyond its ends and smoothed more and more, in polyphase form: frames that are
/// `stride` apart lie side by side, so that a register loads one sample of successive windows.
class Polyphase {
 public:
  /// About `windows` are taken of 512 frames, and twice as many of eight times those. None spans
  /// more than `span`.
  Polyphase(Channels signal, Index windows, Index span)
      : signal_(std::move(signal)), margin_(span / 2 + 1) {
    const double growth = std::cbrt(static_cast<double>(frames()) / 512);
    stride_ =
        chunk_count(frames(), static_cast<Index>(std::ceil(static_cast<double>(windows) * growth)));
    held_.resize(frames() + 2 * margin_, signal_.values.cols());
    phases_ =
        zeros<float>(held_.rows() / stride_ + 1 + lane_count<Lanes<float>>, stride_ * held_.cols());
    for (Index c = 0; c < held_.cols(); ++c) {
      const float* const values = &signal_.values(0, c);
      float* next = std::fill_n(&held_(0, c), margin_, values[0]);
      std::fill_n(std::copy_n(values, frames(), next), margin_, values[frames() - 1]);
      const auto [mean, variance] = moments(values, frames());
      standard_.emplace_back(mean, 1 / std::sqrt(variance + least_variance));
    }
  }

  /// Makes each value the mean of 2 to the power `smoothing` frames. That may only rise.
  void smooth_to(Index smoothing) {
    if (smoothing == smoothing_) return;
    for (Index c = 0; c < held_.cols(); ++c) {
      float* const values = &held_(0, c);
      for (Index level = std::max<Index>(smoothing_, 0); level < smoothing; ++level) {
        const Index step = Index{1} << level;
        for_lanes<float>(held_.rows() - step, [=]<Lane L>(Index t, L /*type*/) {
          simd::store(values + t,
                      (simd::load<L>(values + t) + simd::load<L>(values + t + step)) * 0.5F);
        });
      }
      for (Index phase = 0; phase < stride_; ++phase) {
        float* out = &phases_(0, c * stride_ + phase);
        for (Index t = phase; t < held_.rows(); t += stride_) *out++ = values[t];
      }
    }
    smoothing_ = smoothing;
  }

  [[nodiscard]] const Channels& signal() const { return signal_; }
  [[nodiscard]] Index frames() const { return signal_.values.rows(); }
  [[nodiscard]] Index stride() const { return stride_; }
  /// The mean of channel `c`, and the inverse of its deviation.
  [[nodiscard]] std::pair<float, float> standard(Index c) const { return standard_[c]; }
  [[nodiscard]] const float* channel(Index c) const { return &phases_(0, c * stride_); }

  /// Where, from the start of a channel, `out.size()` frames are that begin at `first`, `step`
  /// apart.
  void locate(Index first, Index step, std::span<Index> out) const {
    Index phase = (first + margin_) % stride_;
    Index row = (first + margin_) / stride_;
    const Index phases = step % stride_;
    const Index rows = step / stride_;
    for (Index& place : out) {
      place = phase * phases_.rows() + row;
      const Index carry = phase + phases >= stride_ ? 1 : 0;
      phase += phases - carry * stride_;
      row += rows + carry;
    }
  }

 private:
  Channels signal_;
  Index margin_;
  Index stride_ = 1;
  Index smoothing_ = -1;
  Matrix<float> held_;
  Matrix<float> phases_;
  std::vector<std::pair<float, float>> standard_;
};

/// The windows of one signal under one sampling. Their systems are fitted when they are asked for.
class ArWindows {
 public:
  /// Both must outlive it, and `signal` be smoothed as `sampling` says. If it is shorter than a
  /// window, there is one about its middle.
  ArWindows(const Polyphase& signal, const Sampling& sampling)
      : signal_(signal), sampling_(sampling) {
    const Index overhang = sampling.padded ? sampling.span() / 2 : 0;
    const Index room = signal.frames() + 2 * overhang - sampling.span();
    size_ = std::max<Index>(room, 0) / signal.stride() + 1;
    first_ = (room < 0 ? room : room % signal.stride()) / 2 - overhang;
    signal.locate(first_, sampling.dilation, std::span(places_).first(sampling.reads()));
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index order() const { return sampling_.order; }
  [[nodiscard]] Index channels() const { return std::ssize(sampling_.channels); }
  [[nodiscard]] Index coordinates() const { return channels() * (2 * order() + 2) + 1; }

  /// The frames [begin, end) of the signal's channels that window `i` covers.
  [[nodiscard]] std::pair<Index, Index> frames(Index i) const {
    const Index begin = first_ + i * signal_.stride();
    return {std::clamp<Index>(begin, 0, signal_.frames() - 1),
            std::clamp<Index>(begin + sampling_.span(), 1, signal_.frames())};
  }

  /// The windows of which at least half is known; empty if that is all of them, or none.
  [[nodiscard]] std::vector<Index> observed() const {
    const Matrix<double>& missing = signal_.signal().missing;
    std::vector<Index> kept;
    for (Index i = 0; i < size_ && missing.size() > 0; ++i) {
      const auto [begin, end] = frames(i);
      double lacking = 0;
      for (const Index c : sampling_.channels) lacking += missing(end, c) - missing(begin, c);
      if (2 * lacking <= static_cast<double>((end - begin) * channels())) kept.push_back(i);
    }
    if (std::ssize(kept) == size_) kept.clear();
    return kept;
  }

  /// Writes the coordinates of a register of windows from `first` on, `stride` apart: the terms of
  /// an `ArSystem`, and its time.
  template <std::same_as<float> Scalar>
  void fit(Index first, Scalar* out, Index stride) const {
    using L = Lanes<Scalar>;
    for (const Index c : sampling_.channels) {
      const L innovation = order() == 2   ? fit_channel<2, L>(c, first, out, stride)
                           : order() == 4 ? fit_channel<4, L>(c, first, out, stride)
                                          : fit_channel<8, L>(c, first, out, stride);
      simd::store(out + order() * stride, simd::log(innovation));
      out += (2 * order() + 2) * stride;
    }
    const auto middle =
        static_cast<Scalar>(2 * (first_ + first * signal_.stride()) + sampling_.span()) / 2;
    simd::store(out, (simd::lane_numbers<L>() * static_cast<Scalar>(signal_.stride()) + middle) /
                         static_cast<Scalar>(signal_.frames()));
  }

 private:
  /// White noise of this share of a window's variance is added, which keeps its poles well inside.
  static constexpr float loading = 0.01F;

  /// All the terms but the innovations' variance, which it returns.
  template <std::size_t P, Lane L>
  L fit_channel(Index c, Index first, float* out, Index stride) const {
    const Index count = sampling_.samples;
    const float* const values = signal_.channel(c) + first;
    auto [centre, scale] = sampling_.normalised ? signal_.standard(c) : std::pair(0.0F, 1.0F);
    std::array<L, P + Sampling::max_samples> history;
    L* const x = history.data() + P;
    L mean(0);
    for (Index i = 0; i < count; ++i) {
      const L sample = simd::load<L>(values + places_[i]);
      mean += x[i] = (sampling_.differenced ? simd::load<L>(values + places_[i + 1]) - sample
                                            : sample - centre) *
                     scale;
    }
    const float share = 1 / static_cast<float>(count);
    mean *= share;

    std::array<L, P + 1> r;
#pragma GCC unroll 8
    for (std::size_t lag = 0; lag < P; ++lag) r[lag] = history[lag] = L(0);
    r[P] = L(0);
    for (Index i = 0; i < count; ++i) {
      const L sample = x[i] -= mean;
#pragma GCC unroll 9
      for (std::size_t lag = 0; lag <= P; ++lag) r[lag] += sample * x[i - static_cast<Index>(lag)];
    }
    r[0] = r[0] * (1 + loading) + least_variance / share;

    std::array<L, P> cepstrum;
    const L innovation = cepstrum_of<P>(r, cepstrum) * share;
    const L inverse = L(1) / simd::sqrt(r[0] * share);
    simd::store(out + (P + 1) * stride, mean);
#pragma GCC unroll 8
    for (std::size_t n = 0; n < P; ++n) {
      simd::store(out + n * stride, cepstrum[n]);
      simd::store(out + (P + 2 + n) * stride, x[n] * inverse);
    }
    return innovation;
  }

  const Polyphase& signal_;
  const Sampling& sampling_;
  Index size_ = 0;
  Index first_ = 0;
  std::array<Index, Sampling::max_samples + 1> places_;
};

}  // namespace dynsurf::detail

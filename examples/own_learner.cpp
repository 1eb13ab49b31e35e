// A learner of one's own behind the bags of systems, saved and loaded.

#include <dynsurf/io/series_file.hpp>

#include <cmath>
#include <iostream>
#include <vector>

namespace {

/// The classifier: a class scores by the nearness of its mean.
struct ClassMeans {
  dynsurf::Features means;  // Classes × features.

  [[nodiscard]] Eigen::MatrixXd scores(const dynsurf::Features& features) const {
    return -dynsurf::histogram_distances(features, means, dynsurf::HistogramKernel::gaussian)
                .cast<double>();
  }

  // Only to be saved.
  static constexpr std::string_view name = "class-means";
  static void members(const auto& archive, auto& self) { archive("means", self.means); }
};

/// The learner. `train` cross-validates it, to calibrate its scores.
struct NearestMean {
  [[nodiscard]] ClassMeans fit(const dynsurf::Features& features,
                               std::span<const int> labels) const {
    dynsurf::Features means =
        dynsurf::Features::Zero(std::ranges::max(labels) + 1, features.cols());
    for (dynsurf::Index i = 0; i < features.rows(); ++i) {
      means.row(labels[i]) +=
          features.row(i) / static_cast<float>(std::ranges::count(labels, labels[i]));
    }
    return {means};
  }
};
static_assert(dynsurf::Learner<NearestMean>);

}  // namespace

int main() try {
  dynsurf::Random random(1);
  std::vector<Eigen::MatrixXd> signals;
  std::vector<int> labels;
  for (int i = 0; i < 40; ++i) {  // White noise, and noise that remembers.
    Eigen::MatrixXd& signal = signals.emplace_back(random.normal(100, 1));
    labels.push_back(i % 2);
    for (int t = 1; i % 2 == 1 && t < 100; ++t) signal(t) = 0.8 * signal(t - 1) + 0.6 * signal(t);
  }
  const dynsurf::SeriesOptions<dynsurf::WindowBags<>, dynsurf::ArDistance, NearestMean> options;
  auto model = dynsurf::train(std::span(signals).first(20), std::span(labels).first(20), options);
  model = dynsurf::parse_series_model<decltype(model)>(dynsurf::model_text(model), "memory");

  const auto result = dynsurf::classify(model, std::span(signals).last(20));
  const double accuracy =
      dynsurf::confusion(std::span(labels).last(20), result.classes, 2).accuracy();
  std::cout << "accuracy on unseen signals: " << accuracy << '\n';
  return accuracy > 0.9 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Histogram kernels, SVMs and k-NN. peers/clustering.py builds the same samples.

#include <dynsurf/learn/calibration.hpp>
#include <dynsurf/learn/knn.hpp>
#include <dynsurf/learn/svm_training.hpp>

#include "support/blobs.hpp"
#include "support/timing.hpp"

#include <string>
#include <utility>

namespace learn_benchmark {
using namespace dynsurf;
using timing::add;
using timing::measure;

constexpr auto chi_square = HistogramKernel::chi_square;

/// Two classes of 64-bin histograms, which overlap by about a tenth.
struct Samples {
  RowMatrix<double> histograms;
  std::vector<int> labels;

  explicit Samples(Index count) {
    const Blobs blobs(count, 2, 1.8, 1, 64);
    histograms = blobs.histograms();
    labels = blobs.labels;
  }
};

const bool registered = [] {
  for (const Index n : {1000, 4000}) {
    for (const auto& [name, kind] :
         {std::pair{"chi_square", chi_square}, std::pair{"laplacian", HistogramKernel::laplacian},
          std::pair{"sub_linear", HistogramKernel::sub_linear},
          std::pair{"gaussian", HistogramKernel::gaussian}}) {
      add("histogram_distances/" + std::string(name) + "_n" + std::to_string(n),
          [n, kernel = kind](benchmark::State& state) {
            const Samples samples(n);
            measure(state, n * (n - 1) / 2, [&] {
              return state.counters["distance"] =
                         histogram_distances(samples.histograms, kernel)(0, 1);
            });
          });
    }
  }
  for (const Index n : {1000, 30000}) {
    const std::string size = "/n" + std::to_string(n);
    add("svm_train" + size, [=](benchmark::State& state) {
      const Samples samples(n);
      measure(state, n, [&] {
        const auto training = train_svm(samples.histograms, chi_square, samples.labels, {});
        return state.counters["accuracy"] = training.search.balanced_accuracy;
      });
    });
    add("svm_scores" + size, [=](benchmark::State& state) {
      const Samples known(1000);
      const SvmOptions options{.gammas = {1}, .costs = {1}, .folds = 0};
      const auto svm = train_svm(known.histograms, chi_square, known.labels, {}, options).model;
      const Samples samples(n);
      state.counters["vectors"] = static_cast<double>(svm.vectors.rows());
      measure(state, n, [&] { return svm_scores(svm, samples.histograms); });
    });
    add("knn" + size, [=](benchmark::State& state) {
      const Samples known(1000);
      const Samples samples(n);
      measure(state, n, [&] {
        const auto distances =
            histogram_distances(known.histograms, samples.histograms, chi_square);
        return knn_scores(nearest(distances, 5), known.labels);
      });
    });
    add("calibration" + size, [=](benchmark::State& state) {
      const Blobs blobs(n, 2, 1.8, 1, 2);
      const Matrix<double> scores = blobs.points;
      measure(state, n, [&] { return fit_calibration(scores, blobs.labels); });
    });
  }
  return true;
}();

}  // namespace learn_benchmark

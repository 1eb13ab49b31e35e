// How the calls on signals, systems and samples grow with their input. An item is a frame or a
// sample, or a pair of them where the result has one for each.

#include <dynsurf/bag/soft_weighting.hpp>
#include <dynsurf/cluster/k_means.hpp>
#include <dynsurf/cluster/mds.hpp>
#include <dynsurf/cluster/silhouette.hpp>
#include <dynsurf/dynamics/fit_hybrid.hpp>
#include <dynsurf/dynamics/identify.hpp>
#include <dynsurf/dynamics/kalman.hpp>
#include <dynsurf/dynamics/lyapunov.hpp>
#include <dynsurf/dynamics/martin.hpp>
#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/dynamics/simulate.hpp>
#include <dynsurf/dynamics/spectrum.hpp>
#include <dynsurf/io/series_file.hpp>
#include <dynsurf/io/system_file.hpp>
#include <dynsurf/learn/svm_training.hpp>
#include <dynsurf/series/explain.hpp>
#include <dynsurf/series/segment.hpp>

#include "support/systems.hpp"
#include "support/timing.hpp"
#include "support/tones.hpp"

namespace scaling_signals {

using namespace dynsurf;
using systems::Dense;
using timing::sweep;

const Lds<double>& system() {
  static const Lds<double> one = [] {
    Random random(11);
    return systems::two_oscillations(random, 3, 0.1);
  }();
  return one;
}

/// `call(signal)`, by frames.
template <class Call>
void by_frames(const std::string& name, const Call& call) {
  sweep(name, 2000, [=](Index frames) {
    return [=, signal = simulate(system(), frames)] { return call(signal); };
  });
}

/// `call(system)`, by order. All these are cubic.
template <class Call>
void by_order(const std::string& name, const Call& call) {
  sweep(
      name, 20,
      [=](Index order) {
        return [=, one = systems::random_systems(1, order, order)[0]] { return call(one); };
      },
      3);
}

/// `call(systems)`, by their number.
template <class Call>
void by_systems(const std::string& name, Index usual, const Call& call, int power = 1) {
  sweep(
      name, usual,
      [=](Index count) {
        return [=, all = systems::random_systems(count, 4, 3)] { return call(all); };
      },
      power);
}

struct Samples {
  Features features;
  std::vector<int> labels;

  explicit Samples(Index count) : features(Random(5).normal<float>(count, 32).cwiseAbs()) {
    for (Index i = 0; i < count; ++i) features(i, labels.emplace_back(i % 4)) += 2;
  }
};

/// `call(features, labels)`, by samples.
template <class Call>
void by_samples(const std::string& name, const Call& call, int power = 1) {
  sweep(
      name, 1000,
      [=](Index count) {
        return [=, all = Samples(count)] { return call(all.features, all.labels); };
      },
      power);
}

void add_dynamics() {
  using Signal = const Dense&;
  by_frames("identify", [](Signal signal) { return identify(signal, {.order = 4}); });
  by_frames("identify_any_order", [](Signal signal) { return identify(signal); });
  by_frames("identify_refined",
            [](Signal signal) { return identify(signal, {.order = 4, .refine = true}); });
  by_frames("identify_inputs", [](Signal signal) {
    return identify(Dense(signal.leftCols(2)), Dense(signal.rightCols(1)), {.order = 4});
  });
  by_frames("identify_trials", [](Signal signal) {
    std::vector<Dense> trials;
    for (Index t = 0; t < signal.rows(); t += 100) trials.emplace_back(signal.middleRows(t, 100));
    return identify_trials(trials, {.order = 4});
  });
  by_frames("fit_hybrid", [](Signal signal) { return fit_hybrid(signal, {.order = 4}); });
  by_frames("kalman_smoother", [](Signal signal) { return kalman_smoother(system(), signal); });
  by_frames("log_likelihood", [](Signal signal) { return log_likelihood(system(), signal); });
  by_frames("smooth_outputs", [](Signal signal) { return smooth_outputs(system(), signal); });
  by_frames("forecast", [](Signal signal) { return forecast(system(), signal, signal.rows()); });
  by_frames("simulate", [](Signal signal) { return simulate(system(), signal.rows()); });
  by_frames("spectrum", [](Signal signal) {
    return spectrum(system(), Vector<double>::LinSpaced(signal.rows(), 0, 0.5));
  });
  by_frames("cepstrum", [](Signal signal) { return cepstrum(system(), signal.rows()); });
  by_frames("segment_signal", [](Signal signal) { return segment(signal); });
  sweep("reconstruct", 2000, [](Index frames) {
    return [fit = fit_hybrid(simulate(system(), frames))] { return reconstruct(fit); };
  });
  using One = const Lds<double>&;
  by_order("modes", [](One one) { return modes(one); });
  by_order("solve_lyapunov", [](One one) { return solve_lyapunov(one.A, one.Q); });
  by_order("subspace_angles", [](One one) { return subspace_angles(one, one); });
  by_order("martin_prepare", [](One one) { return MartinDistance{}.prepare(one); });
}

void add_clustering() {
  using All = const std::vector<Lds<double>>&;
  by_systems("make_codebook", 4000,
             [](All all) { return make_codebook(all, MartinDistance{}, {.size = 64}); });
  by_systems("nearest", 2000,
             [](All all) { return nearest(std::span(all).first(64), all, MartinDistance{}, 4); });
  by_systems("codebook_file", 100, [](All all) {
    using Words = Codebook<Lds<double>>;
    return parse_system<Words>(system_text(Words{all}), "words.json");
  });
  const auto by_distances = [](const char* name, const auto& call) {
    sweep(
        name, 500,
        [=](Index count) {
          return [=, table = pairwise(systems::random_systems(count, 2, 3), MartinDistance{})] {
            return call(table);
          };
        },
        2);
  };
  by_distances("classical_mds", [](const Dense& table) { return classical_mds(table, 3); });
  by_distances("k_medoids_choosing_k",
               [](const Dense& table) { return k_medoids(table, {.k = 8, .choose_k = true}); });
}

void add_learning() {
  using Rows = const Features&;
  using Labels = const std::vector<int>&;
  by_samples("k_means",
             [](Rows rows, Labels) { return k_means(Dense(rows.cast<double>()), {.k = 4}); });
  by_samples("learn_ridge",
             [](Rows rows, Labels labels) { return learn(RidgeLearner{}, rows, labels); });
  by_samples("learn_svm", [](Rows rows, Labels labels) {
    return learn(SvmLearner{HistogramKernel::chi_square}, rows, labels);
  });
  by_samples("make_folds", [](Rows, Labels labels) {
    std::vector<int> groups(labels.size());
    for (int i = 0; int& group : groups) group = i++ / 5;
    return make_folds(labels, groups, 5);
  });
  by_samples("fit_calibration", [](Rows rows, Labels labels) {
    return fit_calibration(rows.leftCols(4).cast<double>(), labels);
  });
  by_samples("adjusted_rand_index",
             [](Rows, Labels labels) { return adjusted_rand_index(labels, labels); });
}

void add_series() {
  static const auto model = [] {
    const tones::Pitches known(1);
    return train(known.signals, known.labels);
  };
  sweep("train_series", 200, [](Index count) {
    return [all = tones::Pitches(2, count)] { return train(all.signals, all.labels); };
  });
  sweep("classify_series", 100, [](Index count) {
    return [trained = model(), all = tones::Pitches(2, count)] {
      return classify(trained, all.signals);
    };
  });
  sweep("explain", 500, [](Index frames) {
    return [trained = model(), one = tones::Pitches(2, 1, frames)] {
      return explain(trained, one.signals[0]);
    };
  });
  sweep("series_model_file", 100, [](Index codebooks) {
    const tones::Pitches known(1);
    return
        [trained = train(known.signals, known.labels, {.description = {.codebooks = codebooks}})] {
          return parse_series_model(model_text(trained), "m.json");
        };
  });
  sweep("read_series", 500, [](Index count) {
    std::string text = "@classLabel true a\n@data\n";
    for (Index i = 0; i < count * 100; ++i)
      text += concat(std::sin(i), i % 100 == 99 ? ":a\n" : ",");
    return [=] { return parse_series(text, "set.ts"); };
  });
}

const bool registered = (add_dynamics(), add_clustering(), add_learning(), add_series(), true);

}  // namespace scaling_signals

// Learns the weights of the built-in model from simulated takes, and writes them to the header that
// the argument names. It prints how they do on other simulated figures.

#include <dynsurf/io/output.hpp>
#include <dynsurf/surface/built_in_model.hpp>

#include "figure/takes.hpp"

#include <Eigen/Cholesky>

#include <iomanip>
#include <iostream>

namespace built_in_study {

using namespace dynsurf;
using cli::Source;

constexpr Index figure_count = 52;
constexpr Index learnt_count = 39;  // The others are held out.
using Weights = Eigen::Vector<double, deformation_measures.size() + 1>;

struct Take {
  Source source;
  PatchSignals signals;
  std::vector<int> classes;  // Per vertex: 0 is cloth, 1 skin.
};

/// The takes of one figure. Tracking is slow, so only every other figure is tracked. Most animation
/// is skinned throughout, so a bare figure is animated in several dances.
std::vector<Take> takes_of(Index number) {
  constexpr int more_dances = 6;
  cli::FigureOptions options = cli::cast_member(number);
  cli::Figure figure = cli::simulate_figure(options);
  Random random(number, 6);
  std::vector<Take> takes;
  const auto add = [&](Source source) {
    const cli::Recording take = cli::deliver(figure, source, random);
    if (take.sequence.size() < min_frames) return;
    takes.push_back(
        {source, patch_signals(take.sequence, CurvatureFeature{}, {.fps = options.fps}), {}});
    for (const std::string& label : take.labels)
      takes.back().classes.push_back(label.empty() ? -1 : static_cast<int>(label == "rigid"));
  };
  for (const Source source : {Source::animation, Source::fitted, Source::fitted}) add(source);
  if (number % 2 == 0) add(number % 8 == 2 ? Source::hull : Source::scanned);
  for (int dance = 0; dance < more_dances && options.outfit == cli::Outfit::bare; ++dance) {
    options.seed = random.bits();
    figure = cli::simulate_figure(options);
    add(Source::animation);
  }
  return takes;
}

/// Logistic regression by Newton's method. The classes weigh the same in all, and the bare
/// animations count towards neither's total: they are told by their exactness.
Weights learn_weights(std::span<const Take> takes) {
  constexpr double penalty = 1e-3;
  std::array<std::vector<Weights>, 2> samples;
  std::array<double, 2> totals{};
  for (const Take& take : takes) {
    const PatchLayout& layout = take.signals.layout;
    const RowMatrix<float> measures = measure_deformation(take.signals, 0, take.signals.frames(),
                                                          neighbourhoods(layout, default_pooling))
                                          .measures;
    const bool skinned =
        take.source == Source::animation && std::ranges::count(take.classes, 0) == 0;
    for (Index p = -1; const int label : patch_majorities(layout, take.classes)) {
      ++p;
      if (label < 0) continue;
      Weights& sample = samples[label].emplace_back(Weights::Ones());
      std::copy_n(&measures(p, 0), measures.cols(), sample.data());
      totals[label] += skinned ? 0 : 1;
    }
  }
  Weights penalties = Weights::Constant(penalty);
  penalties.tail<1>().setZero();
  Weights weights = Weights::Zero();
  for (int round = 0; round < 20; ++round) {
    Weights gradient = penalties.cwiseProduct(weights);
    auto hessian = penalties.asDiagonal().toDenseMatrix();
    for (const int label : {0, 1}) {
      for (const Weights& sample : samples[label]) {
        const double cloth = 1 / (1 + std::exp(-sample.dot(weights)));
        gradient += (cloth - (1 - label)) / (2 * totals[label]) * sample;
        hessian += cloth * (1 - cloth) / (2 * totals[label]) * sample * sample.transpose();
      }
    }
    weights -= hessian.ldlt().solve(gradient);
  }
  // Simulated cloth folds more freely than captured cloth does, so in a capture, which is not
  // exact, doubt goes to cloth.
  constexpr double cloth_prior = 0.45;  // In log odds.
  weights.tail<2>() += cloth_prior * Eigen::Vector2d(-1, 1);
  return weights;
}

std::string header_text(const Weights& weights, std::span<const Take> takes) {
  MotionLevel mean;
  for (const Take& take : takes) {
    const MotionLevel own = measure_activity(take.signals, 0, take.signals.frames()).whole;
    mean.level += own.level / static_cast<double>(takes.size());
    mean.gesture += own.gesture / static_cast<double>(takes.size());
  }
  const auto text = [](double value) { return concat(std::fixed, std::setprecision(2), value); };
  std::string list;
  for (const double weight : weights) list += (list.empty() ? "" : ", ") + text(weight);
  return concat("#pragma once\n/// @file\n/// Written by `./run model`, from ", takes.size(),
                " simulated takes. Do not edit.\n\n",
                "#include <array>\n\nnamespace dynsurf::detail {\n\n",
                "inline constexpr std::array looseness_weights = {", list, "};\n",
                "inline constexpr double simulated_level = ", text(mean.level), ";\n",
                "inline constexpr double simulated_gesture = ", text(mean.gesture),
                ";\n\n}  // namespace dynsurf::detail\n");
}

void print_scores(const Weights& weights, std::span<const Take> takes) {
  Model<> model = built_in_model();
  model.method.looseness = LoosenessOptions{.weights = {weights.begin(), weights.end()}};
  std::cout << "| Source | Takes | Balanced accuracy |\n|---|---|---|\n";
  for (const Source source : {Source::animation, Source::fitted, Source::scanned, Source::hull}) {
    std::vector<double> found;
    for (const Take& take : takes) {
      if (take.source != source) continue;
      found.push_back(confusion(take.classes, classify(model, take.signals).vertices.classes, 2)
                          .balanced_accuracy());
    }
    std::cout << "| " << cli::source_names[static_cast<int>(source)] << " | " << found.size()
              << " | " << std::fixed << std::setprecision(1)
              << 100 * std::reduce(found.begin(), found.end()) / static_cast<double>(found.size())
              << " |\n";
  }
}

}  // namespace built_in_study

int main(int argc, char** argv) try {
  using namespace built_in_study;
  require(argc == 2, "usage: accuracy_built_in HEADER");
  std::vector<std::vector<Take>> figures(figure_count);
  parallel_for(figure_count, [&](Index i) { figures[i] = takes_of(i); });
  std::vector<Take> learnt;
  std::vector<Take> held_out;
  for (Index i = 0; i < figure_count; ++i)
    std::ranges::move(figures[i], std::back_inserter(i < learnt_count ? learnt : held_out));
  const Weights weights = learn_weights(learnt);
  write_file(argv[1], header_text(weights, learnt));
  print_scores(weights, held_out);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

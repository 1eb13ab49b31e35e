// Prints the figures of docs/accuracy.md that `dynsurf evaluate` does not: the ablation, single
// patches of fabric, and `segment`. It needs the real captures in DYNSURF_DATA.

#include <dynsurf/io/file_sequence.hpp>

#include "support/captures.hpp"
#include "support/fabrics.hpp"

#include <functional>
#include <iomanip>
#include <iostream>

namespace accuracy_study {

using namespace figures;

constexpr int seeds = 3;
const std::vector<std::string> classes{"non-rigid", "rigid"};

/// Everything that is measured once for a seed.
struct Material {
  std::vector<Subject> people;   // samba, crane, bouncing
  std::vector<Subject> hurried;  // The same, tested on every second and third frame.

  std::vector<LabelledSignals> sheets;  // Four runs of the three fabrics.
  TrainOptions options;

  explicit Material(std::uint64_t seed)
      : sheets(fabric_runs(12, {.seed = 100 * seed}, {.seed = seed})), options{.seed = seed} {
    const auto measure = [&](const auto& sequence) {
      return patch_signals(sequence, CurvatureFeature{}, {.seed = seed});
    };
    for (const std::string name : {"samba", "crane", "bouncing"}) {
      const FileSequence<float> files(capture(name));
      const VertexLabels labels =
          read_labels(capture(name + ".labels.csv"), files.origin().vertices.rows());
      const auto part = [&](const FrameRange& range) { return measure(files.with_frames(range)); };
      const LabelledSignals training{part({0, 59}), labels.classes, labels.regions};
      people.push_back({training, {part({59, 99}), part({99, 139}), part({139, 174})}});
      hurried.push_back({training, {part({59, 139, 2}), part({59, 174, 3})}});
    }
  }
};

double mean_accuracy(const Model<>& trained, std::span<const LabelledSignals> tests) {
  double sum = 0;
  for (const LabelledSignals& test : tests)
    sum += accuracy(test.classes, classify(trained, test.signals).vertices, 3);
  return sum / static_cast<double>(tests.size());
}

/// Prints a row of a table: the mean over seeds of each figure that `measure` gives.
void print_row(const std::string& name, const std::vector<Material>& all,
               const std::function<std::vector<double>(const Material&)>& measure) {
  std::vector<double> means;
  for (const Material& material : all) {
    const std::vector<double> figures = measure(material);
    means.resize(figures.size());
    for (std::size_t i = 0; i < means.size(); ++i) means[i] += figures[i] / seeds;
  }
  std::cout << "| " << name;
  for (const double mean : means)
    std::cout << " | " << std::fixed << std::setprecision(1) << 100 * mean;
  std::cout << " |\n" << std::flush;
}

void print_ablation(const std::vector<Material>& all) {
  const auto row_of = [&](const std::string& name, const Method<>& method) {
    print_row(name, all, [&](const Material& m) -> std::vector<double> {
      const auto mean = [&](const std::vector<Subject>& subjects, Protocol protocol) {
        return summarise(evaluate(subjects, classes, method, protocol, m.options)).vertices.mean;
      };
      const Model<> fabrics =
          train(std::span(m.sheets).first(6), {"silk", "denim", "leather"}, method, m.options);
      return {mean(m.people, Protocol::unseen_subject), mean(m.people, Protocol::same_sequence),
              mean(m.hurried, Protocol::unseen_subject),
              mean_accuracy(fabrics, std::span(m.sheets).last(6))};
    });
  };
  const auto row = [&](const std::string& name,
                       const std::function<void(Method<>&, Variant<GainDistance>&)>& change) {
    Method<> method = default_method();
    method.variants.erase(method.variants.begin());  // The variant of looseness.
    for (Variant<GainDistance>& variant : method.variants) change(method, variant);
    row_of(name, method);
  };
  std::cout << "| Method | Unseen subject | Same sequence | Unseen, sped up | Fabrics "
               "|\n|---|---|---|---|---|\n";
  row_of("`default`", default_method());
  row("bags alone", [](auto&, auto&) {});
  row("without the gain term", [](auto&, auto& variant) { variant.distance.gain_weight = 0; });
  row("without the Martin term", [](auto&, auto& variant) { variant.distance.martin_weight = 0; });
  row("one mode", [](auto&, auto& variant) { variant.hybrid()->modes = 1; });
  row("the paper's N = 4, n = 6", [](auto&, auto& variant) {
    variant.hybrid()->modes = 4;
    variant.hybrid()->order = 6;
  });
  row("without timing (β = 0)", [](auto&, auto& variant) {
    std::get<BagOfSystems<>>(variant.description).weighting.options.beta = 0;
  });
  row("without spatial pooling", [](auto&, auto& variant) { variant.pooling = 0; });
  row("without adapting to the capture", [](auto& method, auto&) { method.adaptive = false; });
  row_of("`amplitude`", named_method("amplitude").method);
}

void print_single_patches(const std::vector<Material>& all) {
  std::cout << "\n| One patch, as a time series | Systems | Amplitudes | With two differences "
               "|\n|---|---|---|---|\n";
  for (const bool shuffled : {false, true}) {
    print_row(shuffled ? "frames shuffled" : "as filmed", all,
              [=](const Material& m) -> std::vector<double> {
                const auto runs = shuffled ? with_frames_shuffled(m.sheets) : m.sheets;
                return {single_patch_accuracy(runs),
                        single_patch_accuracy(runs, SeriesOptions<Amplitudes>{}),
                        single_patch_accuracy(runs, SeriesOptions<Amplitudes>{{.differences = 2}})};
              });
  }
}

void print_segmenting(const std::vector<Material>& all) {
  std::cout << "\n| Test | samba | crane | bouncing |\n|---|---|---|---|\n";
  print_row("segment", all, [](const Material& m) {
    std::vector<double> means;
    for (const Subject& subject : m.people) {
      double& mean = means.emplace_back();
      for (const PatchSignals& window : subject.tests) {
        Labelling parts = segment(window, {.seed = m.options.seed}).vertices;
        for (int& part : parts.classes) part = part == 0 ? skin : cloth;
        mean += accuracy(subject.training.classes, parts) / 3;
      }
    }
    return means;
  });
}

}  // namespace accuracy_study

int main() try {
  std::vector<accuracy_study::Material> all;
  all.reserve(accuracy_study::seeds);
  for (int seed = 0; seed < accuracy_study::seeds; ++seed) all.emplace_back(seed);
  accuracy_study::print_ablation(all);
  accuracy_study::print_single_patches(all);
  accuracy_study::print_segmenting(all);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

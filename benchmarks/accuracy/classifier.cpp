// Prints the figures of docs/accuracy.md that `dynsurf evaluate` does not: the ablation, and the
// tests beyond its two protocols. It needs the real captures in DYNSURF_DATA.

#include <dynsurf/io/file_sequence.hpp>

#include "figure/sheet.hpp"
#include "support/captures.hpp"
#include "support/figures.hpp"

#include <functional>
#include <iomanip>
#include <iostream>

namespace accuracy_study {

using namespace figures;

constexpr int seeds = 3;
const std::vector<std::string> classes{"non-rigid", "rigid"};

/// Everything that is measured once for a seed.
struct Material {
  std::vector<Subject> people;               // samba, crane, bouncing
  std::vector<Subject> hurried;              // The same, tested on every second and third frame.
  std::vector<MeshSequence<float>> windows;  // Their frames 59:99.
  std::vector<LabelledSignals> simulated;    // Two figures of each outfit: shirt, skirt, sleeves.
  std::vector<LabelledSignals> sheets;       // Four runs of the three fabrics.
  TrainOptions options;

  explicit Material(std::uint64_t seed) : simulated(6), sheets(12), options{.seed = seed} {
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
      windows.push_back(film(files.faces(), 40, [&](Index t) { return files.vertices(59 + t); }));
    }
    parallel_for(6, [&](Index i) {
      const cli::Figure figure = cli::simulate_figure({.outfit = static_cast<Outfit>(i / 2),
                                                       .frames = 60,
                                                       .speed = i % 2 == 0 ? 1.0 : 2.0,
                                                       .seed = 100 * seed + i});
      simulated[i] = {measure(figure.sequence), cli::numbered_labels(figure).classes};
    });
    parallel_for(12, [&](Index i) {
      const cli::Sheet sheet =
          cli::simulate_sheet({.material = cli::fabrics[i % 3], .seed = 100 * seed + i});
      sheets[i] = {measure(sheet.sequence), cli::numbered_labels(sheet).classes};
      std::ranges::replace(sheets[i].classes, 0, static_cast<int>(i % 3));
    });
  }

  /// A model of the people other than `s`.
  [[nodiscard]] Model<> stranger(Index s) const {
    return train(std::vector{people[(s + 1) % 3].training, people[(s + 2) % 3].training}, classes,
                 default_method(), options);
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
    for (Variant<GainDistance>& variant : method.variants) change(method, variant);
    row_of(name, method);
  };
  std::cout << "| Method | Unseen subject | Same sequence | Unseen, sped up | Fabrics "
               "|\n|---|---|---|---|---|\n";
  row("`default`", [](auto&, auto&) {});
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

void print_further_tests(const std::vector<Material>& all) {
  const auto row = [&](const std::string& name,
                       const std::function<double(const Material&, Index)>& measure) {
    print_row(name, all, [&](const Material& m) {
      return std::vector{measure(m, 0), measure(m, 1), measure(m, 2)};
    });
  };
  const auto over_windows = [](const Subject& subject,
                               const std::function<Labelling(const PatchSignals&)>& label) {
    double sum = 0;
    for (const PatchSignals& window : subject.tests)
      sum += accuracy(subject.training.classes, label(window));
    return sum / 3;
  };
  std::cout << "\n| Test | samba | crane | bouncing |\n|---|---|---|---|\n";
  row("segment", [&](const Material& m, Index s) {
    return over_windows(m.people[s], [&](const PatchSignals& window) {
      Labelling parts = segment(window, {.seed = m.options.seed}).vertices;
      for (int& part : parts.classes) part = part == 0 ? skin : cloth;
      return parts;
    });
  });
  row("trained on simulated figures", [&](const Material& m, Index s) {
    const Model<> trained = train(m.simulated, classes, default_method(), m.options);
    return over_windows(m.people[s], [&](const PatchSignals& window) {
      return classify(trained, window).vertices;
    });
  });
  for (const double noise : {0.0, 0.0005}) {
    row(concat("frozen, noise ", noise, ": share rigid"), [&](const Material& m, Index s) {
      return share_of(classify(m.stranger(s), frozen(m.windows[s].mesh(20), noise)).vertices, skin);
    });
  }
  for (const int kept : {skin, cloth}) {
    row("only its " + classes[kept] + " parts", [&](const Material& m, Index s) {
      const std::vector<int>& labels = m.people[s].training.classes;
      const Faces& faces = m.windows[s].faces();
      std::vector<Index> rows;
      for (Index f = 0; f < faces.rows(); ++f) {
        if (std::ranges::all_of(faces.row(f), [&](int v) { return labels[v] == kept; }))
          rows.push_back(f);
      }
      const auto part = film(faces(rows, Eigen::indexing::all), 40,
                             [&](Index t) { return m.windows[s].vertices(t); });
      const Labelling found = classify(m.stranger(s), part).vertices;
      return share_of(found, kept) / (1 - share_of(found, -1));
    });
  }
  row("a bare simulated figure", [](const Material& m, Index s) {
    const auto bare =
        cli::simulate_figure({.outfit = Outfit::bare, .frames = 48, .seed = m.options.seed});
    return share_of(classify(m.stranger(s), bare.sequence).vertices, skin);
  });
  row("labels unchanged",
      [](const Material& m, Index s) { return invariance(m.stranger(s), m.windows[s]); });
  row("points lost to decimation", [](const Material& m, Index s) {
    return decimation_loss(m.stranger(s), m.windows[s], m.people[s].training.classes);
  });
  print_row(
      "bare torso: trained on the other outfits, on the real captures", all, [](const Material& m) {
        const auto sleeves = std::span(m.simulated).last(2);
        const std::vector real{m.people[0].training, m.people[1].training, m.people[2].training};
        return std::vector{
            mean_accuracy(
                train(std::span(m.simulated).first(4), classes, default_method(), m.options),
                sleeves),
            mean_accuracy(train(real, classes, default_method(), m.options), sleeves)};
      });
}

}  // namespace accuracy_study

int main() try {
  std::vector<accuracy_study::Material> all;
  all.reserve(accuracy_study::seeds);
  for (int seed = 0; seed < accuracy_study::seeds; ++seed) all.emplace_back(seed);
  accuracy_study::print_ablation(all);
  accuracy_study::print_further_tests(all);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// dynsurf demo: simulates two figures, trains on one and classifies the other.

#include <dynsurf/io/labels.hpp>
#include <dynsurf/io/model_file.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/surface/score.hpp>
#include <dynsurf/surface/train.hpp>

#include "commands/classifier.hpp"
#include "figure/figure.hpp"
#include "figure/numbered_labels.hpp"
#include "labelled_output.hpp"
#include "report/surface_report.hpp"

#include <array>
#include <iomanip>

namespace dynsurf::cli {
namespace {

void write_sample(OutputFolder& out, const std::string& name, const Figure& figure) {
  parallel_for(figure.sequence.size(), [&](Index t) {
    const std::string frame = concat("frame_", std::setfill('0'), std::setw(4), t, ".obj");
    write_mesh(out.frame(Path(name) / frame), figure.sequence.mesh(t));
  });
  write_labels(out.file(name + ".labels.csv"), numbered_labels(figure));
}

}  // namespace

void run_demo(const DemoArguments& arguments, Console& console) {
  OutputFolder out(arguments.out);
  spare_own_labels(arguments.out);
  console.note("simulating two figures: one in a skirt, one in a shirt and trousers");
  std::array<Figure, 2> figures;
  parallel_for(2, [&](Index i) {
    figures[i] = simulate_figure({.outfit = i == 0 ? Outfit::skirt : Outfit::shirt_and_trousers,
                                  .seed = static_cast<std::uint64_t>(i + 1)});
  });
  write_sample(out, "skirt", figures[0]);
  write_sample(out, "shirt", figures[1]);

  console.note("training on the first and classifying the second");
  const VertexLabels taught = numbered_labels(figures[0]);
  const LabelledSignals lesson{patch_signals(figures[0].sequence), taught.classes};
  const Model<> model = train(std::span(&lesson, 1), taught.class_names);
  write_model(out.file("model.json"), model);

  const MeshSequence<float>& unseen = figures[1].sequence;
  const VertexLabels truth = numbered_labels(figures[1]);
  const PatchSignals signals = patch_signals(unseen);
  const Classification result = classify(model, signals);
  const Score scores = score(result.vertices, result.patches, signals.layout, truth.classes,
                             truth.regions, static_cast<int>(model.classes.size()));

  write_labelling(out, unseen.mesh(0), Eigen::RowVector3d::Zero(), model.classes, result.vertices);
  Report report = surface_report(
      unseen.faces(), [&](Index t) { return unseen.vertices(t); }, signals, model.hybrid(),
      model.classes, result.vertices);
  report.title = "A simulated figure, classified by a model that never saw it";
  report.surface.truth = truth.classes;
  report.facts.push_back({"Balanced accuracy", percent(scores.vertices.balanced_accuracy())});
  add_classification(report, model, signals, result);
  save_report(out.file("report.html"), report);
  out.commit();

  Json document{{"out", arguments.out}};
  std::string text = "Balanced accuracy on the unseen figure\n";
  for (const auto& [name, level] : {std::pair{"vertices", &scores.vertices},
                                    {"patches", &scores.patches},
                                    {"regions", &scores.regions}}) {
    document["balanced_accuracy"][name] = level->balanced_accuracy();
    text += concat("  ", std::left, std::setw(10), name, std::right, std::setw(6),
                   percent(level->balanced_accuracy()), '\n');
  }
  const auto in_out = [&](const char* name) { return (Path(arguments.out) / name).string(); };
  console.result(document,
                 concat(text, "Open ", in_out("report.html"),
                        " to see it. The inputs are samples of the formats:\n  dynsurf train ",
                        in_out("skirt"), ' ', in_out("skirt.labels.csv"),
                        " --model m.json\n  dynsurf classify ", in_out("shirt"),
                        " --model m.json --out result\n"));
}

}  // namespace dynsurf::cli

// dynsurf train: learns a model from labelled sequences.

#include <dynsurf/io/model_file.hpp>
#include <dynsurf/surface/train.hpp>

#include "capture.hpp"
#include "commands/classifier.hpp"
#include "labelled_output.hpp"

namespace dynsurf::cli {

void run_train(const TrainArguments& arguments, Console& console) {
  auto [method, feature] = named_method(arguments.method);
  for (Variant<GainDistance>& variant : method.variants) {
    if (HybridOptions* const hybrid = variant.hybrid()) {
      if (arguments.modes > 0) hybrid->modes = arguments.modes;
      if (arguments.order > 0) hybrid->order = arguments.order;
    }
    auto* const bag = std::get_if<BagOfSystems<>>(&variant.description);
    if (bag != nullptr && arguments.codewords > 0) bag->codebook.size = arguments.codewords;
  }
  method.per_region = arguments.per_region;
  method.adaptive &= !arguments.absolute;

  LabelledCaptures opened = open_labelled(arguments.pairs, arguments.sequence, console);
  check_output(arguments.model, opened.inputs);
  std::vector<LabelledSignals> captures;
  for (std::size_t i = 1; auto& [capture, labels] : opened.items) {
    if (method.per_region && labels.region_names.empty()) {
      fail_in(arguments.pairs[i], "names no region, which --per-region needs");
    }
    captures.push_back(
        {capture.measure(feature, arguments.signals), labels.classes, labels.regions});
    i += 2;
  }
  std::string names;
  for (std::size_t i = 0; i < arguments.pairs.size(); i += 2)
    names += (i == 0 ? "" : ", ") + arguments.pairs[i];
  const Model<> model = blame(names, [&] {
    return train(captures, opened.classes, method,
                 {.seed = arguments.signals.seed, .progress = console.progress()});
  });
  write_model(arguments.model, model);

  Json document{{"model", arguments.model},
                {"method", method.name},
                {"classes", model.classes},
                {"validation_accuracy", nullptr},
                {"unvalidated_classes", Json::array()}};
  for (const int label : model.unvalidated_classes) {
    document["unvalidated_classes"].push_back(model.classes[label]);
    console.warn("the class '", model.classes[label],
                 "' is too small to hold out, so its accuracy is not known: label more of it, or "
                 "another capture");
  }
  std::string verdict = "too few of them large enough to be tested";
  if (model.validation_accuracy) {
    document["validation_accuracy"] = *model.validation_accuracy;
    verdict = percent(*model.validation_accuracy) + " balanced accuracy on held-out patches" +
              (model.unvalidated_classes.empty() ? "" : " of those large enough");
  }
  console.result(document, concat("Wrote ", arguments.model, ": ", model.classes.size(),
                                  " classes, ", verdict, '\n'));
}

}  // namespace dynsurf::cli

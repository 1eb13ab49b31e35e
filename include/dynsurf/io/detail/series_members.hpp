#pragma once
/// @file
/// How a model of signals, and an SVM on its own, are stored.

#include <dynsurf/io/detail/part_members.hpp>
#include <dynsurf/series/classifier.hpp>

namespace dynsurf::detail {

template <>
struct Members<ArSystem> {
  static void visit(const auto& at, auto& system) {
    at("terms", system.terms);
    at("time", system.time);
  }
};

template <class D>
struct Members<WindowCodebook<D>> {
  static void visit(const auto& at, auto& entry) {
    at("order", entry.sampling.order);
    at("samples", entry.sampling.samples);
    at("dilation", entry.sampling.dilation);
    at("smoothing", entry.sampling.smoothing);
    at("differenced", entry.sampling.differenced);
    at("padded", entry.sampling.padded);
    at("normalised", entry.sampling.normalised);
    at("channels", entry.sampling.channels);
    named_part(at, "distance", entry.distance);
    members(at, entry.codebook);
  }
};

template <class D, class W>
struct Members<WindowCodebooks<D, W>> {
  static constexpr std::string_view name = "window-bags";
  static void visit(const auto& at, auto& describer) {
    const auto channels = at.section("channels");
    channels("outputs", describer.channels.outputs);
    channels("varying", describer.channels.varying);
    channels("centre", describer.channels.centre);
    channels("unit", describer.channels.unit);
    channels.unless_empty("components", describer.channels.components);
    at("windows", describer.windows);
    named_part(at, "weighting", describer.weighting);
    part_list(at, "codebooks", describer.codebooks);
  }
};

template <class T, class C>
struct Members<SeriesModel<T, C>> {
  static void visit(const auto& at, auto& model) {
    at("outputs", model.outputs);
    at("classes", model.classes);
    named_part(at, "describer", model.describer);
    named_part(at, "classifier", model.classifier);
    at("calibration", model.calibration.scale);
    at.unless_empty("validation_accuracy", model.validation_accuracy);
  }
};

template <Real Scalar>
struct Members<Svm<Scalar>> {
  static void visit(const auto& at, auto& svm) {
    kernel_member(at, svm.kernel);
    at("vectors", svm.vectors);
    members(at, svm.machine);
  }
};

template <>
struct Members<TrainedMachine> {
  static void visit(const auto& at, auto& trained) {
    at("support", trained.support);
    members(at, trained.machine);
  }
};

inline constexpr StoredFormat series_format{"dynsurf-series-model", "model of signals", 1};
inline constexpr StoredFormat svm_format{"dynsurf-svm", "SVM", 1};

/// Checks that a model's parts fit each other, by classifying a short signal with it.
template <class T, class C>
void validate(const SeriesModel<T, C>& model) {
  constexpr Index most_outputs = 1'000'000;
  constexpr Index frames = 32;
  require(model.outputs >= 1 && model.outputs <= most_outputs && model.classes >= 2 &&
              model.classes <= max_classes,
          "there are ", model.outputs, " outputs and ", model.classes, " classes");
  static_cast<void>(classify(model, std::array{Random().normal(frames, model.outputs)}));
}

template <Real Scalar>
void validate(const Svm<Scalar>& svm) {
  check_machine(svm.machine, svm.vectors.rows());
}

inline void validate(const TrainedMachine& trained) {
  check_machine(trained.machine, std::ssize(trained.support));
}

template <class T>
[[nodiscard]] T parse_checked(const StoredFormat& format, std::string_view bytes,
                              const Path& file) {
  return parse_stored(format, bytes, file, [](const JsonReader& at, int /*version*/) {
    T value;
    members(at, value);
    validate(value);
    return value;
  });
}

}  // namespace dynsurf::detail

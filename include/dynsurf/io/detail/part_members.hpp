#pragma once
/// @file
/// How the paper's descriptions, and the classifiers, are stored.

#include <dynsurf/io/detail/system_members.hpp>
#include <dynsurf/learn/knn.hpp>
#include <dynsurf/learn/ridge.hpp>
#include <dynsurf/learn/svm.hpp>
#include <dynsurf/series/bag_of_systems.hpp>

namespace dynsurf::detail {

template <>
struct Members<HybridModes> {
  static constexpr std::string_view name = "hybrid-modes";
  static void visit(const auto& at, auto& source) { members(at, source.hybrid); }
};

template <>
struct Members<SoftWeighting> {
  static constexpr std::string_view name = "soft";
  static void visit(const auto& at, auto& weighting) {
    at("nearest", weighting.options.nearest);
    at("alpha", weighting.options.alpha);
    at("beta", weighting.options.beta);
    at("normalise", weighting.options.normalise);
  }
};

template <>
struct Members<ShareAndMatch> {
  static constexpr std::string_view name = "share-and-match";
  static void visit(const auto& at, auto& weighting) { at("resolution", weighting.resolution); }
};

/// The distance of a describer, which need not have a default.
template <Storable D>
[[nodiscard]] D stored_distance(const JsonReader& at) {
  return Members<D>::read(named_section<D>(at, "distance"));
}

template <class S, class D, class W>
struct Members<SystemBags<S, D, W>> {
  static constexpr std::string_view name = "bag";
  static SystemBags<S, D, W> blank(const JsonReader& at) {
    return {{}, {}, {}, stored_distance<D>(at), {}};
  }
  static void visit(const auto& at, auto& bags) {
    named_part(at, "source", bags.source);
    named_part(at, "weighting", bags.weighting);
    named_part(at, "distance", bags.distance);
    members(at.section("options"), bags.options);
    members(at.section("codebook"), bags.codebook);
  }
};

template <class D>
struct Members<SystemDistances<D>> {
  static constexpr std::string_view name = "system";
  static SystemDistances<D> blank(const JsonReader& at) { return {{}, stored_distance<D>(at), {}}; }
  static void visit(const auto& at, auto& systems) {
    named_part(at, "source", systems.source);
    named_part(at, "distance", systems.distance);
    part_list(at, "references", systems.references);
  }
};

template <>
struct Members<Amplitudes> {
  static constexpr std::string_view name = "amplitude";
  static void visit(const auto& at, auto& amplitudes) {
    at("differences", amplitudes.differences);
    at("floor", amplitudes.floor);
  }
};

void kernel_member(const auto& at, auto& kernel) {
  at("kernel", kernel, {"chi-square", "laplacian", "sub-linear", "gaussian"});
}

template <>
struct Members<ReferenceRows> {
  static constexpr std::string_view name = "rows";
  static void visit(const auto& at, auto& rows) {
    kernel_member(at, rows.kernel);
    at("features", rows.features);
  }
};

template <>
struct Members<ReferenceColumns> {
  static constexpr std::string_view name = "columns";
  static void visit(const auto& at, auto& columns) { at("columns", columns); }
};

template <>
struct Members<KernelMachine> {
  static void visit(const auto& at, auto& machine) {
    at("gamma", machine.gamma);
    at("counts", machine.counts);
    at("coefficients", machine.coefficients);
    at("bias", machine.bias);
    at.unless_empty("rows", machine.rows);
  }
};

template <>
struct Members<SvmClassifier> {
  static constexpr std::string_view name = "svm";
  static void visit(const auto& at, auto& svm) {
    named_part(at, "vectors", svm.vectors.kept);
    members(at, svm.machine);
  }
};

template <>
struct Members<KnnClassifier> {
  static constexpr std::string_view name = "k-nn";
  static void visit(const auto& at, auto& knn) {
    named_part(at, "references", knn.references.kept);
    at("labels", knn.labels);
    at("neighbours", knn.neighbours);
    at("balanced", knn.options.balanced);
  }
};

template <>
struct Members<LinearClassifier> {
  static constexpr std::string_view name = "linear";
  static void visit(const auto& at, auto& linear) {
    at("mean", linear.mean);
    at("weights", linear.weights);
    at("bias", linear.bias);
    at("counts", linear.counts);
  }
};

}  // namespace dynsurf::detail

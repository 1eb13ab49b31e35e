#pragma once
/// @file
/// How systems, their options and codebooks are stored.

#include <dynsurf/bag/codebook.hpp>
#include <dynsurf/dynamics/hybrid_lds.hpp>
#include <dynsurf/io/detail/stored_file.hpp>

namespace dynsurf::detail {

/// Writes or reads a list of parts as the member `key`.
template <class Archive, class Parts>
void part_list(const Archive& at, const char* key, Parts& parts) {
  at.list(key, parts, [](const Archive& item, auto& part) { members(item, part); });
}

template <Real Scalar>
struct Members<Lds<Scalar>> {
  static void visit(const auto& at, auto& system) {
    at("A", system.A);
    at("C", system.C);
    at("g", system.g);
    at("Q", system.Q);
    at("R", system.R);
    at("offset", system.offset);
    at("gain", system.gain);
    at.unless_empty("B", system.B);
    at.unless_empty("D", system.D);
    at.unless_empty("trend", system.trend);
  }
};

template <Real Scalar>
struct Members<HybridLds<Scalar>> {
  template <class Archive>
  static void visit(const Archive& at, auto& model) {
    part_list(at, "modes", model.modes);
    at.list("intervals", model.intervals, [](const Archive& item, auto& interval) {
      item("mode", interval.mode);
      item("begin", interval.begin);
      item("end", interval.end);
    });
    at("first_states", model.first_states);
    at("share", model.share);
    at("mean_duration", model.mean_duration);
    at("duration_deviation", model.duration_deviation);
    at("transitions", model.transitions);
    at("stabilised", model.stabilised);
    at("order_lowered", model.order_lowered);
    at("modes_lowered", model.modes_lowered);
    at("converged", model.converged);
  }
};

template <class Item>
struct Members<Codebook<Item>> {
  static void visit(const auto& at, auto& codebook) {
    at("max_distance", codebook.max_distance);
    at("typical_distance", codebook.typical_distance);
    part_list(at, "words", codebook.words);
  }
};

template <>
struct Members<HybridOptions> {
  static void visit(const auto& at, auto& hybrid) {
    at("method", hybrid.method, {"subspace", "principal-components"});
    visit_numbers(at, hybrid);
  }

  static void visit_numbers(const auto& at, auto& hybrid) {
    at("modes", hybrid.modes);
    at("order", hybrid.order);
    at("choose_modes", hybrid.choose_modes);
    at("max_radius", hybrid.max_radius);
    at("gain_floor", hybrid.gain_floor);
    at("min_duration", hybrid.min_duration);
    at("switch_cost", hybrid.switch_cost);
    at("shrinkage", hybrid.shrinkage);
    at("rounds", hybrid.rounds);
  }
};

template <>
struct Members<CodebookOptions> {
  static void visit(const auto& at, auto& options) {
    at("size", options.size);
    at("method", options.method, {"faster-pam", "alternating", "mds-k-means"});
    at("sample_size", options.sample_size);
    at("restarts", options.restarts);
    at("seed", options.seed);
    at("dimensions", options.dimensions);
  }
};

}  // namespace dynsurf::detail

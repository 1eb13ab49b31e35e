#pragma once
/// @file
/// The files of io/system_file.hpp: their names, and what must hold of their contents.

#include <dynsurf/dynamics/detail/timing.hpp>
#include <dynsurf/io/detail/system_members.hpp>

#include <cmath>

namespace dynsurf::detail {

template <class T>
struct SystemFormat;

template <Real Scalar>
struct SystemFormat<Lds<Scalar>> {
  static constexpr StoredFormat format{"dynsurf-system", "system", 1};
  static void check(const Lds<Scalar>& system) { system.validate(); }
};

template <Real Scalar>
struct SystemFormat<HybridLds<Scalar>> {
  static constexpr StoredFormat format{"dynsurf-hybrid-system", "hybrid system", 1};
  static void check(const HybridLds<Scalar>& model) { validate(model); }
};

template <Real Scalar>
struct SystemFormat<Codebook<Lds<Scalar>>> {
  static constexpr StoredFormat format{"dynsurf-codebook", "codebook", 1};
  static void check(const Codebook<Lds<Scalar>>& codebook) {
    require(!codebook.words.empty(), "the codebook has no words");
    for (const double distance : {codebook.max_distance, codebook.typical_distance}) {
      require(distance >= 0 && std::isfinite(distance), "the codebook holds the distance ",
              distance);
    }
    for (const Lds<Scalar>& word : codebook.words) {
      word.validate();
      require_same_outputs(codebook.words[0].outputs(), word.outputs());
    }
  }
};

}  // namespace dynsurf::detail

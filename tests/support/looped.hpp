#pragma once

#include <dynsurf/mesh/sequence.hpp>

#include <cstdlib>

/// A long sequence in little memory: a short one, played forwards and backwards.
struct Looped {
  const dynsurf::MeshSequence<float>& clip;
  dynsurf::Index frames;

  [[nodiscard]] dynsurf::Index size() const { return frames; }
  [[nodiscard]] const dynsurf::Faces& faces() const { return clip.faces(); }
  [[nodiscard]] const dynsurf::Vertices<float>& vertices(dynsurf::Index t) const {
    const dynsurf::Index last = clip.size() - 1;
    return clip.vertices(last - std::abs(t % (2 * last) - last));
  }
};

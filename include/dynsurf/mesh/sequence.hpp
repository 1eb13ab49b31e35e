#pragma once
/// @file
/// Sequences of meshes. They hand out one frame at a time, so none needs to fit in memory.

#include <dynsurf/mesh/mesh.hpp>

#include <concepts>
#include <type_traits>
#include <utility>
#include <vector>

namespace dynsurf {

/// Frames that share one connectivity: row v of every frame is the same point of the surface.
///
/// `vertices(t)` may return a reference, a map or a new matrix, and is called concurrently.
template <class S>
concept TrackedSequence = requires(const S& sequence, Index t) {
  { sequence.size() } -> std::convertible_to<Index>;
  requires FaceMatrix<std::remove_cvref_t<decltype(sequence.faces())>>;
  requires VertexMatrix<std::remove_cvref_t<decltype(sequence.vertices(t))>>;
};

/// Frames that each have a mesh of their own. `mesh(t)` is called concurrently.
template <class S>
concept RawSequence = requires(const S& sequence, Index t) {
  { sequence.size() } -> std::convertible_to<Index>;
  requires VertexMatrix<decltype(sequence.mesh(t).vertices)>;
  requires FaceMatrix<decltype(sequence.mesh(t).faces)>;
};

/// The scalar of a tracked sequence's positions.
template <TrackedSequence S>
using SequenceScalar =
    typename std::remove_cvref_t<decltype(std::declval<const S&>().vertices(0))>::Scalar;

/// A tracked sequence held in memory. It is a `RawSequence` too.
template <Real Scalar>
class MeshSequence {
 public:
  MeshSequence() = default;
  /// Frames of #V × 3 positions over the same #F × 3 `faces`.
  explicit MeshSequence(Faces faces, std::vector<Vertices<Scalar>> frames = {})
      : faces_(std::move(faces)), frames_(std::move(frames)) {}

  /// Appends a frame.
  void push_back(Vertices<Scalar> frame) { frames_.push_back(std::move(frame)); }

  /// The number of frames.
  [[nodiscard]] Index size() const { return std::ssize(frames_); }
  /// The shared connectivity.
  [[nodiscard]] const Faces& faces() const { return faces_; }
  /// The positions in frame `t`.
  [[nodiscard]] const Vertices<Scalar>& vertices(Index t) const { return frames_[t]; }
  /// A copy of frame `t` with the faces.
  [[nodiscard]] Mesh<Scalar> mesh(Index t) const { return {frames_[t], faces_}; }

 private:
  Faces faces_;
  std::vector<Vertices<Scalar>> frames_;
};

}  // namespace dynsurf

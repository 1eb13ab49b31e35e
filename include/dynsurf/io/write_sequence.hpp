#pragma once
/// @file
/// Writing a tracked sequence's positions as one file.

#include <dynsurf/io/detail/offset.hpp>
#include <dynsurf/io/npy.hpp>
#include <dynsurf/mesh/sequence.hpp>

#include <cstdint>
#include <string>

namespace dynsurf {
namespace detail {

/// The vertex count of a sequence's first frame.
template <TrackedSequence S>
[[nodiscard]] Index first_vertex_count(const S& sequence) {
  require(sequence.size() > 0, "the sequence to be written has no frames");
  return sequence.vertices(0).rows();
}

/// What a `FileSequence` has subtracted from its positions; zero for any other sequence.
template <TrackedSequence S>
[[nodiscard]] Eigen::RowVector3d offset_of(const S& sequence) {
  if constexpr (requires { Eigen::RowVector3d(sequence.offset()); }) return sequence.offset();
  return Eigen::RowVector3d::Zero();
}

/// Calls `write` on each frame in its own coordinates. All must be `count` × 3.
template <TrackedSequence S, class Write>
void write_frames(const S& sequence, Index count, const Write& write) {
  for (Index t = 0; t < static_cast<Index>(sequence.size()); ++t) {
    const auto& frame = sequence.vertices(t);
    require(frame.rows() == count && frame.cols() == 3, "frame ", t, " is ", frame.rows(), " x ",
            frame.cols(), ", not ", count, " x 3");
    write(Vertices<double>(frame.template cast<double>().rowwise() + offset_of(sequence)));
  }
}

[[nodiscard]] inline std::string pc2_header(Index vertices, Index frames) {
  std::string header(pc2_magic);
  append_bytes(header, std::int32_t{1});
  append_bytes(header, static_cast<std::int32_t>(vertices));
  append_bytes(header, 0.0F);
  append_bytes(header, 1.0F);
  append_bytes(header, static_cast<std::int32_t>(frames));
  return header;
}

}  // namespace detail

/// Writes a PC2 point cache, in floats, with a sample at each frame from 0 on.
///
/// A mesh of the same name beside it makes it a `FileSequence`.
/// @throws InvalidInput if there are no frames or their sizes differ.
/// @throws FileError if the file cannot be written, or the surface is too far from the origin for
/// floats.
template <TrackedSequence S>
void write_pc2(const Path& file, const S& sequence) {
  const Index count = detail::first_vertex_count(sequence);
  OutputFile output(file);
  output.write(detail::pc2_header(count, sequence.size()));
  detail::write_frames(sequence, count, [&](const Vertices<double>& frame) {
    detail::require_float_holds(detail::coordinates_of(frame), {}, file);
    output.write(detail::row_major_bytes<float>(frame));
  });
  output.commit();
}

/// Writes NAME.npy, frames × vertices × 3, and NAME.faces.npy, faces × 3: a `FileSequence`.
/// @throws InvalidInput if there are no frames or their sizes differ.
/// @throws FileError if a file cannot be written.
template <TrackedSequence S>
void write_npy_sequence(const Path& file, const S& sequence) {
  const Index count = detail::first_vertex_count(sequence);
  const auto write_as = [&]<Real Scalar>(Scalar) {
    NpyWriter<Scalar> positions(file, {static_cast<Index>(sequence.size()), count, 3});
    detail::write_frames(sequence, count, [&](const auto& frame) { positions.append(frame); });
    const auto& triangles = sequence.faces();
    NpyWriter<typename std::remove_cvref_t<decltype(triangles)>::Scalar> faces(
        Path(file).replace_extension(".faces.npy"), {triangles.rows(), triangles.cols()});
    faces.append(triangles);
    commit_together(positions, faces);
  };
  if (!detail::offset_of(sequence).isZero(0)) return write_as(double{});
  write_as(SequenceScalar<S>{});
}

}  // namespace dynsurf

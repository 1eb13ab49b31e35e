#pragma once
// Measures a sequence's curvature into an array and pictures.

#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/overlay.hpp>
#include <dynsurf/io/capture.hpp>
#include <dynsurf/io/npy.hpp>

#include "curvature_pictures.hpp"

#include <limits>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

namespace dynsurf::cli {

/// Positions at which two vertices meet only if they do so at the start, middle and end: a seam,
/// and not a pair of lips that is closed in one frame.
inline Vertices<double> blend_of_frames(const FileSequence<double>& sequence) {
  return sequence.vertices(0) + std::numbers::e * sequence.vertices(sequence.size() / 2) +
         std::numbers::pi * sequence.vertices(sequence.size() - 1);
}

/// `points` in the files' coordinates.
inline Vertices<double> widened(const Vertices<float>& points, const Eigen::RowVector3d& offset) {
  return points.cast<double>().rowwise() + offset;
}

/// One pass over a sequence. Nothing is left on disk unless `run` succeeds.
class CurvaturePass {
 public:
  /// With `tracked` frames the `sequence` is raw, and the `subject` is their reference.
  CurvaturePass(const CurvatureArguments& arguments, const FileSequence<double>& sequence,
                Mesh<double> subject, const CaptureFrames* tracked, Console& console)
      : arguments_(arguments),
        sequence_(sequence),
        console_(console),
        tracked_(tracked),
        channel_(curvature_channels().at(arguments.channel)),
        subject_(std::move(subject)),
        seamless_(close_seams(tracked != nullptr ? subject_.vertices : blend_of_frames(sequence),
                              subject_.faces)),
        array_(arguments.out, {sequence.size(), subject_.vertices.rows()},
               arguments.sequence.inputs(sequence)) {
    if (arguments.pictures.folder.empty()) return;
    std::vector<Index> frames(sequence.size());
    for (Index t = 0; t < sequence.size(); ++t) frames[t] = sequence.position(t);
    pictures_.emplace(arguments.pictures, channel_, subject_, seamless_.topology, frames,
                      arguments.sequence.inputs(sequence, {arguments.out}));
  }

  /// The frames that the tracker `lost`, if any are flagged, get NaN.
  /// @throws NotTracked if a frame needs tracking, and has had none.
  void run(const std::vector<bool>& lost) {
    is_lost_ = lost;
    is_lost_.resize(sequence_.size());
    for (Index t = 0; t < sequence_.size(); ++t) {
      if (is_lost_[t]) lost_.push_back(sequence_.position(t));
    }
    if (tracked_ != nullptr) {
      measure_raw();
    } else {
      measure();
    }
    if (pictures_) {
      commit_together(*pictures_, array_);
    } else {
      array_.commit();
    }
    report();
  }

 private:
  static constexpr float undefined = std::numeric_limits<float>::quiet_NaN();

  void measure() {
    ProgressCounter counter(console_.progress(), "measuring curvature", sequence_.size());
    stream_curvature(sequence_, seamless_.topology, channel_, arguments_.options,
                     [&](Index first, const RowMatrix<double>& rows) {
                       std::vector<Vector<float>> frames(rows.rows());
                       for (Index i = 0; i < rows.rows(); ++i) {
                         frames[i] = at(rows.row(i), seamless_.welded_to);
                         if (is_lost_[first + i]) frames[i].setConstant(undefined);
                         append(frames[i]);
                       }
                       parallel_for(pictures_ ? rows.rows() : 0, [&](Index i) {
                         pictures_->write(first + i, sequence_.vertices(first + i), frames[i]);
                       });
                       counter.advance(rows.rows());
                     });
  }

  /// Measures each raw frame at its full resolution, and reads that at the template's vertices.
  void measure_raw() {
    ProgressCounter counter(console_.progress(), "measuring curvature", sequence_.size());
    const Index batch = thread_count();
    std::vector<Vertices<double>> fits(batch);
    std::vector<Vector<float>> values(batch);
    for (Index first = 0; first < sequence_.size(); first += batch) {
      const Index count = std::min(batch, sequence_.size() - first);
      parallel_for(count, [&](Index i) {
        fits[i] = widened(tracked_->vertices(first + i), tracked_->offset);
        values[i].setConstant(fits[i].rows(), undefined);
        if (is_lost_[first + i]) return;
        const Mesh<double> raw = sequence_.mesh(first + i);
        // A point cloud has no surface but the fitted one.
        if (raw.faces.rows() == 0) {
          values[i] = at(curvature(fits[i], seamless_.topology, channel_, arguments_.options),
                         seamless_.welded_to);
          return;
        }
        const auto [topology, nearest] = overlay(fits[i], seamless_, raw);
        values[i] = at(curvature(raw.vertices, topology, channel_, arguments_.options), nearest);
      });
      for (Index i = 0; i < count; ++i) append(values[i]);
      parallel_for(pictures_ ? count : 0,
                   [&](Index i) { pictures_->write(first + i, fits[i], values[i]); });
      counter.advance(count);
    }
  }

  void report() {
    const Index vertices = subject_.vertices.rows();
    if (is_wound_inward(subject_.vertices, seamless_.topology)) {
      console_.note("the faces are wound inward, so bulges count as concave");
    }
    if (!lost_.empty()) {
      console_.warn("tracking was lost in ", lost_.size(), " of ", sequence_.size(),
                    " frames, first in frame ", lost_.front(), "; their values are NaN");
    }
    Json result{{"out", arguments_.out},      {"channel", arguments_.channel},
                {"frames", sequence_.size()}, {"vertices", vertices},
                {"undefined", undefined_},    {"was_tracked_first", tracked_ != nullptr},
                {"lost_frames", lost_}};
    std::string text =
        concat(arguments_.out, ": ", arguments_.channel, ", ", sequence_.size(), " x ", vertices,
               " (frames x vertices), ", undefined_, " of them undefined\n");
    if (pictures_) {
      result["pictures"] = arguments_.pictures.folder;
      result["range"] = pictures_->range();
      text +=
          concat(arguments_.pictures.folder,
                 ": meshes/, maps/ and patches.png; the colours end at ", pictures_->range(), '\n');
    }
    console_.result(result, text);
  }

  /// The `measured` values that `source` names.
  static Vector<float> at(const Vector<double>& measured, const std::vector<int>& source) {
    return transfer(measured, source).cast<float>();
  }

  /// Adds a frame to the array.
  void append(const Vector<float>& values) {
    undefined_ += values.array().isNaN().count();
    array_.append(values);
    if (pictures_) pictures_->choose_range(values);
  }

  const CurvatureArguments& arguments_;
  const FileSequence<double>& sequence_;
  Console& console_;
  const CaptureFrames* tracked_;
  CurvatureChannel channel_;
  Mesh<double> subject_;
  Seamless seamless_;
  NpyWriter<float> array_;
  std::optional<CurvaturePictures> pictures_;
  Index undefined_ = 0;
  std::vector<bool> is_lost_;
  std::vector<Index> lost_;
};

}  // namespace dynsurf::cli

// dynsurf curvature: one channel of curvature for every vertex in every frame.

#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/overlay.hpp>
#include <dynsurf/io/npy.hpp>
#include <dynsurf/track/track_sequence.hpp>

#include "command_line.hpp"
#include "curvature_pictures.hpp"
#include "sequence_options.hpp"

#include <map>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

namespace dynsurf::cli {
namespace {

const std::map<std::string, CurvatureChannel>& curvature_channels() {
  using enum CurvatureChannel;
  static const std::map<std::string, CurvatureChannel> channels{{"shape-index", shape_index},
                                                                {"curvedness", curvedness},
                                                                {"mean", mean},
                                                                {"gaussian", gaussian},
                                                                {"k1", k1},
                                                                {"k2", k2}};
  return channels;
}

struct CurvatureArguments {
  SequenceArguments sequence;
  std::string out;
  std::string channel = "shape-index";
  CurvatureOptions options;
  PictureOptions pictures;
};

/// Positions at which two vertices meet only if they do so at the start, middle and end: a seam,
/// and not a pair of lips that is closed in one frame.
Vertices<double> blend_of_frames(const FileSequence<double>& sequence) {
  return sequence.vertices(0) + std::numbers::e * sequence.vertices(sequence.size() / 2) +
         std::numbers::pi * sequence.vertices(sequence.size() - 1);
}

/// One pass over a sequence. Nothing is left on disk unless `run` succeeds.
class CurvaturePass {
 public:
  CurvaturePass(const CurvatureArguments& arguments, const FileSequence<double>& sequence,
                bool tracks, Console& console)
      : arguments_(arguments),
        sequence_(sequence),
        console_(console),
        tracks_(tracks),
        channel_(curvature_channels().at(arguments.channel)),
        subject_(arguments.sequence.reference(sequence)),
        seamless_(
            close_seams(tracks ? subject_.vertices : blend_of_frames(sequence), subject_.faces)),
        array_(arguments.out, {sequence.size(), subject_.vertices.rows()},
               arguments.sequence.inputs(sequence)) {
    if (arguments.pictures.folder.empty()) return;
    std::vector<Index> frames(sequence.size());
    for (Index t = 0; t < sequence.size(); ++t) frames[t] = sequence.position(t);
    pictures_.emplace(arguments.pictures, channel_, subject_, seamless_.topology, frames,
                      arguments.sequence.inputs(sequence, {arguments.out}));
  }

  /// @throws NotTracked if it does not track, and a frame needs that.
  void run() {
    if (tracks_) {
      track_and_measure();
    } else {
      measure();
    }
    if (pictures_) pictures_->commit();
    array_.commit();
    report();
  }

 private:
  void measure() {
    ProgressCounter counter(console_.progress(), "measuring curvature", sequence_.size());
    stream_curvature(sequence_, seamless_.topology, channel_, arguments_.options,
                     [&](Index first, const RowMatrix<double>& rows) {
                       std::vector<Vector<float>> frames(rows.rows());
                       for (Index i = 0; i < rows.rows(); ++i) {
                         frames[i] = append(rows.row(i), seamless_.welded_to);
                       }
                       parallel_for(pictures_ ? rows.rows() : 0, [&](Index i) {
                         pictures_->write(first + i, sequence_.vertices(first + i), frames[i]);
                       });
                       counter.advance(rows.rows());
                     });
  }

  /// Measures each raw frame at its full resolution, and reads that at the template's vertices.
  void track_and_measure() {
    track_sequence(
        sequence_, subject_, {},
        [&](Index t, const Mesh<double>& raw, const TrackedFrame<double>& frame) {
          auto [topology, nearest] = overlay(frame.vertices, seamless_, raw);
          if (frame.lost) {
            lost_.push_back(sequence_.position(t));
            std::ranges::fill(nearest, -1);
          }
          const Vector<float> values =
              append(curvature(raw.vertices, topology, channel_, arguments_.options), nearest);
          if (pictures_) pictures_->write(t, frame.vertices, values);
        },
        console_.progress());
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
                {"undefined", undefined_},    {"was_tracked_first", tracks_},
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

  /// Adds a frame to the array: the `measured` values that `source` names.
  Vector<float> append(const Vector<double>& measured, const std::vector<int>& source) {
    Vector<float> values = transfer(measured, source).cast<float>();
    undefined_ += values.array().isNaN().count();
    array_.append(values);
    if (pictures_) pictures_->choose_range(values);
    return values;
  }

  const CurvatureArguments& arguments_;
  const FileSequence<double>& sequence_;
  Console& console_;
  bool tracks_;
  CurvatureChannel channel_;
  Mesh<double> subject_;
  Seamless seamless_;
  NpyWriter<float> array_;
  std::optional<CurvaturePictures> pictures_;
  Index undefined_ = 0;
  std::vector<Index> lost_;
};

void run_curvature(const CurvatureArguments& arguments, Console& console) {
  const FileSequence<double> sequence = arguments.sequence.open<double>(console);
  check_output(arguments.out, arguments.sequence.inputs(sequence));
  if (Path(arguments.out).has_extension() && detail::extension_of(arguments.out) != ".npy") {
    detail::fail_in(arguments.out, "--out is a NumPy array and must end in .npy; ",
                    "--pictures writes meshes and images");
  }
  if (arguments.sequence.template_mesh.empty() && sequence.looks_tracked()) {
    try {
      return CurvaturePass(arguments, sequence, false, console).run();
    } catch (const NotTracked& error) {
      console.note(error.what());
    }
  }
  console.note(
      arguments.sequence.name, ": tracking the frames first, with ",
      arguments.sequence.template_mesh.empty() ? "frame 0" : arguments.sequence.template_mesh,
      " as the template");
  CurvaturePass(arguments, sequence, true, console).run();
}

}  // namespace

void add_curvature(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "curvature", "Write the shape index, or another curvature, of every vertex",
                  "captures/dance --out shape.npy --scale 0.01 --pictures shape", run_curvature);
  add_sequence(command, arguments.sequence);
  add_template_option(command, arguments.sequence);
  command.add_option("--out", arguments.out, "Frames x vertices as float32; NaN where undefined")
      ->required()
      ->type_name("F.npy");
  command.add_option("--channel", arguments.channel, "What to write; convex is positive")
      ->transform(CLI::IsMember(curvature_channels(), CLI::ignore_case,
                                [](std::string name) {
                                  std::ranges::replace(name, '_', '-');
                                  return name;
                                }))
      ->capture_default_str();
  command
      .add_option("--scale", arguments.options.scale,
                  "Standard deviation of a smoothing along the surface, in the mesh's units")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  CLI::Option* pictures =
      command
          .add_option("--pictures", arguments.pictures.folder,
                      "Also write coloured PLY frames, and PNG maps of the surface on a square")
          ->type_name("DIR");
  command.add_option("--map-size", arguments.pictures.side, "Pixels along a side of the maps")
      ->check(CLI::Range(16, 8192))
      ->capture_default_str()
      ->needs(pictures);
  command.add_option("--patches", arguments.pictures.patches, "Patches on the map of patches")
      ->check(CLI::PositiveNumber)
      ->capture_default_str()
      ->needs(pictures);
  command
      .add_option("--range", arguments.pictures.range,
                  "The value at the end of the colour scale (default: from the first frame)")
      ->check(CLI::PositiveNumber)
      ->needs(pictures);
}

}  // namespace dynsurf::cli

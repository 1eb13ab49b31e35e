#pragma once
/// @file
/// report.html: what a command found, as one page that needs no network.
///
/// A command fills in what it has. Whatever is left empty is left off the page.

#include <dynsurf/dynamics/hybrid_lds.hpp>
#include <dynsurf/learn/calibration.hpp>
#include <dynsurf/learn/scores.hpp>
#include <dynsurf/mesh/sequence.hpp>

#include <complex>
#include <filesystem>
#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace dynsurf::cli {

/// One entry of the summary, such as {"Frames", "175"}.
struct ReportFact {
  std::string name;
  std::string value;
};

/// The surface, cut open and flattened.
struct ReportSquare {
  RowMatrix<float> uv;         ///< #cut vertices × 2, in the unit square.
  Faces faces;                 ///< Over the cut vertices.
  std::vector<int> vertex_of;  ///< For each cut vertex, the surface's vertex.
};

/// The labels of frames [begin, end).
struct ReportWindow {
  Index begin = 0;
  Index end = 0;
  std::vector<int> labels;  ///< Per vertex, as in `ReportSurface`.
};

/// A moving surface and what to colour it by. Each list is empty or has an entry per vertex.
///
/// The callbacks are called concurrently, and only for the frames that the page has room for.
struct ReportSurface {
  Faces faces;
  Index frames = 0;                                ///< With none, no surface is shown.
  double fps = 25;                                 ///< Of these frames, for playing them.
  std::function<Vertices<float>(Index)> vertices;  ///< A frame's positions.
  std::function<Vector<float>(Index)> distances;   ///< From the raw frame; optional. NaN is none.
  /// Frames × vertices, of some of the frames; optional. NaN is undefined.
  std::function<RowMatrix<float>(const MeshSequence<float>&)> shape_index;
  std::vector<int> labels;            ///< Into `Report::classes`; -1 is none.
  std::vector<int> truth;             ///< The known labels, likewise.
  std::vector<float> confidence;      ///< 0 to 1.
  std::vector<float> novelty;         ///< 0 or more.
  std::vector<int> patch_of;          ///< From 0; -1 is none.
  std::vector<ReportWindow> windows;  ///< Labels over time, in order.
  ReportSquare square;
};

/// The strongest oscillation of a patch.
struct ReportOscillation {
  float frequency = 0;  ///< In hertz.
  float damping = 0;    ///< The ratio.
  float amplitude = 0;  ///< In the signal's units.
};

/// One patch's signal and its hybrid LDS. Every patch's matrices have the same shape.
struct ReportPatch {
  Matrix<float> signal;             ///< Frames × channels.
  Matrix<float> reconstruction;     ///< Likewise, or empty.
  std::vector<Interval> intervals;  ///< Over the rows of `signal`.
  ReportOscillation oscillation{};
};

/// One system of the codebook.
struct ReportCodeword {
  std::vector<std::complex<double>> poles;  ///< The eigenvalues of A.
  std::vector<double> gains;                ///< Per channel; positive.
};

/// How one method did under one protocol.
struct ReportMethod {
  std::string name;
  /// For each of the protocol's cases, weighed so that the trace is the balanced accuracy.
  std::vector<Confusion> confusions;
  std::vector<double> spreads;  ///< Over seeds: of each case, then of their mean; or empty.
  Reliability reliability;      ///< All cases pooled; or empty.
};

/// Methods side by side.
struct ReportProtocol {
  std::string name;                ///< Such as "Unseen subject".
  std::vector<std::string> cases;  ///< The sequences tested on.
  std::vector<ReportMethod> methods;
};

/// How the tracker did on one frame.
struct ReportTrackedFrame {
  double residual = 0;  ///< In the mesh's units.
  int iterations = 0;
  bool lost = false;
  double pixel_error = std::numeric_limits<double>::quiet_NaN();  ///< NaN without cameras.
  std::string reason{};                                           ///< Why it was lost.
  double unexplained = 0;  ///< The share of the frame that is far from the fit.
  double stray = 0;        ///< The share of the fit that is far from the frame.
};

/// Everything on the page. All text is shown as text, whatever characters it holds, and any
/// full path in it is cut to its last name.
struct Report {
  std::string title;
  std::vector<ReportFact> facts;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;     ///< What was found or chosen, as sentences.
  std::vector<std::string> classes;   ///< The names of the labels.
  std::vector<std::string> channels;  ///< The names of the signals' channels; else numbered.
  Index first_frame = 0;              ///< Frame t is shown as `first_frame` + t · `frame_step`.
  Index frame_step = 1;

  ReportSurface surface;
  std::function<ReportPatch(Index)> patch;  ///< For each patch of `surface`; called concurrently.
  std::vector<ReportCodeword> codebook;
  Matrix<double> class_histograms;  ///< Classes × codewords: each class's mean histogram.
  std::vector<ReportProtocol> protocols;
  std::vector<ReportTrackedFrame> tracking;  ///< Per frame.
};

/// The page. Frames and signals are quantised, and thinned to 12 MB between them.
/// @throws InvalidInput if the sizes of the parts do not agree.
[[nodiscard]] std::string report_page(const Report& report);

/// Writes it, whole or not at all.
void save_report(const std::filesystem::path& file, const Report& report);

}  // namespace dynsurf::cli

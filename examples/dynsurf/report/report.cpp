#include "report/report.hpp"

#include "report/embedded.hpp"
#include "report/names_only.hpp"
#include "report/packing.hpp"

#include <dynsurf/io/output.hpp>
#include <dynsurf/render/colour_map.hpp>

#include <boost/beast/core/detail/base64.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dynsurf::cli {
namespace page {
namespace {

using Document = nlohmann::ordered_json;

// Bytes before base64, which adds a third.
constexpr Index room_for_frames = 6'500'000;
constexpr Index room_for_signals = 2'500'000;
constexpr Index room_for_windows = 1'500'000;

/// Appends arrays of numbers to a page, each as an element that it reads as a typed array.
struct Arrays {
  static_assert(std::endian::native == std::endian::little, "browsers read them so");

  std::string& page;

  /// Adds the contiguous `values` under `name`, unless there are none.
  template <class Values>
  void add(std::string_view name, const Values& values) {
    add(name, values.data(), values.size() * sizeof(*values.data()));
  }

  void add(std::string_view name, const void* data, std::size_t bytes) {
    namespace base64 = boost::beast::detail::base64;
    if (bytes == 0) return;
    page += concat(R"(<script type="text/plain" id="array-)", name, "\">");
    const std::size_t start = page.size();
    page.resize(start + base64::encoded_size(bytes));
    base64::encode(&page[start], data, bytes);
    page += "</script>\n";
  }
};

template <class Items, class Describe>
Document list_of(const Items& items, const Describe& describe) {
  Document list = Document::array();
  for (const auto& item : items) list.push_back(describe(item));
  return list;
}

Document rows_of(const Matrix<double>& matrix) {
  return list_of(matrix.rowwise(),
                 [](const auto& row) { return std::vector(row.begin(), row.end()); });
}

Document colours() {
  Document maps = {{"missing", missing_colour}};
  for (int i = 0; i < 35; ++i) maps["categorical"].push_back(categorical_colour(i));
  for (int i = 0; i <= 64; ++i) {
    maps["sequential"].push_back(sequential_colour(i / 64.0));
    maps["diverging"].push_back(diverging_colour(i / 32.0 - 1));
  }
  return maps;
}

template <class Numbers>
void require_within(const char* name, const Numbers& numbers, Index low, Index end) {
  std::for_each_n(numbers.data(), numbers.size(), [&](Index number) {
    require(number >= low && number < end, "the report's ", name, " hold ", number,
            ", which is not from ", low, " to ", end - 1);
  });
}

void add_square(const ReportSquare& square, Index vertices, Arrays& arrays) {
  require(square.uv.size() == 2 * std::ssize(square.vertex_of), "the report's square has ",
          square.uv.size(), " coordinates for ", square.vertex_of.size(), " vertices");
  require_within("cut faces", square.faces, 0, square.uv.rows());
  require_within("cut vertices", square.vertex_of, 0, vertices);
  arrays.add("uv", square.uv);
  arrays.add("cut_faces", square.faces);
  arrays.add("vertex_of", square.vertex_of);
}

/// Adds as many windows' labels as there is room for, and returns their frames.
Document add_windows(const Report& report, Index vertices, Arrays& arrays) {
  const std::vector<ReportWindow>& windows = report.surface.windows;
  const Thinning thinning(std::ssize(windows), 2 * vertices, room_for_windows, 8);
  Document spans = Document::array();
  std::vector<std::int16_t> labels;
  for (Index w = 0; w < std::ssize(windows); w += thinning.stride) {
    require(std::ssize(windows[w].labels) == vertices, "the report's window ", w, " has ",
            windows[w].labels.size(), " labels for ", vertices, " vertices");
    require_within("labels", windows[w].labels, -1, std::ssize(report.classes));
    labels.insert(labels.end(), windows[w].labels.begin(), windows[w].labels.end());
    spans.push_back({windows[w].begin, windows[w].end});
  }
  arrays.add("window_labels", labels);
  return spans;
}

Document describe_surface(const Report& report, Arrays& arrays) {
  const ReportSurface& surface = report.surface;
  if (surface.frames <= 0) return nullptr;
  const PackedFrames packed = pack_frames(surface, room_for_frames, worst_frames(report.tracking));
  require_within("faces", surface.faces, 0, packed.vertices);
  require_within("labels", surface.labels, -1, std::ssize(report.classes));
  require_within("true labels", surface.truth, -1, std::ssize(report.classes));
  arrays.add("faces", surface.faces);
  arrays.add("boxes", packed.boxes);
  arrays.add("positions", packed.positions);
  arrays.add("shape_index", packed.shape_index);
  arrays.add("distance_spans", packed.distance_spans);
  arrays.add("distances", packed.distances);
  const auto add_per_vertex = [&](std::string_view name, const auto& values) {
    require(values.empty() || std::ssize(values) == packed.vertices, "the report's ", name, " has ",
            values.size(), " entries for ", packed.vertices, " vertices");
    arrays.add(name, values);
  };
  add_per_vertex("labels", surface.labels);
  add_per_vertex("truth", surface.truth);
  add_per_vertex("confidence", surface.confidence);
  add_per_vertex("novelty", surface.novelty);
  add_per_vertex("patch_of", surface.patch_of);
  add_square(surface.square, packed.vertices, arrays);
  return {{"vertices", packed.vertices},
          {"frames", surface.frames},
          {"times", packed.times},
          {"windows", add_windows(report, packed.vertices, arrays)},
          {"stride", packed.thinning.stride},
          {"fps", surface.fps}};
}

Document describe_signals(const Report& report, Arrays& arrays) {
  const std::vector<int>& patch_of = report.surface.patch_of;
  const Index patches = patch_of.empty() ? 0 : std::ranges::max(patch_of) + 1;
  if (!report.patch || patches <= 0 || report.surface.frames <= 0) return nullptr;
  const PackedSignals packed = pack_signals(report, patches, room_for_signals);
  if (packed.codes.empty()) return nullptr;
  arrays.add("spans", packed.spans);
  arrays.add("signals", packed.codes);
  arrays.add("modes", packed.modes);
  arrays.add("spectrum_spans", packed.spectrum_spans);
  arrays.add("spectra", packed.spectra);
  arrays.add("oscillations", packed.oscillations);
  return {{"patches", patches},
          {"channels", packed.channels},
          {"frames", packed.thinning.count},
          {"stride", packed.thinning.stride}};
}

Document describe_fact(const ReportFact& fact) {
  return {{"name", names_only(fact.name)}, {"value", names_only(fact.value)}};
}

Document describe_codeword(const ReportCodeword& word) {
  const auto pair = [](std::complex<double> pole) -> Document {
    return {pole.real(), pole.imag()};
  };
  return {{"poles", list_of(word.poles, pair)}, {"gains", word.gains}};
}

Document describe_bin(const ReliabilityBin& bin) {
  return {{"count", bin.count}, {"confidence", bin.confidence}, {"accuracy", bin.accuracy}};
}

Document describe_protocol(const ReportProtocol& protocol) {
  const auto describe_method = [&](const ReportMethod& method) -> Document {
    require(method.confusions.size() == protocol.cases.size(), "the report's method '", method.name,
            "' has ", method.confusions.size(), " scores for ", protocol.cases.size(), " cases");
    return {{"name", names_only(method.name)},
            {"spreads", method.spreads},
            {"confusions",
             list_of(method.confusions, [](const Confusion& one) { return rows_of(one.counts); })},
            {"bins", list_of(method.reliability.bins, describe_bin)},
            {"calibrationError", method.reliability.expected_error}};
  };
  return {{"name", protocol.name},
          {"cases", list_of(protocol.cases, names_only)},
          {"methods", list_of(protocol.methods, describe_method)}};
}

Document describe_tracked_frame(const ReportTrackedFrame& frame) {
  return {{"residual", frame.residual},
          {"iterations", frame.iterations},
          {"lost", frame.lost},
          {"reason", names_only(frame.reason)},
          {"unexplained", frame.unexplained},
          {"stray", frame.stray},
          {"pixels", frame.pixel_error}};
}

Document describe(const Report& report, Arrays& arrays) {
  return {{"title", names_only(report.title)},
          {"facts", list_of(report.facts, describe_fact)},
          {"warnings", list_of(report.warnings, names_only)},
          {"notes", list_of(report.notes, names_only)},
          {"classes", report.classes},
          {"channels", report.channels},
          {"firstFrame", report.first_frame},
          {"frameStep", report.frame_step},
          {"colours", colours()},
          {"surface", describe_surface(report, arrays)},
          {"signals", describe_signals(report, arrays)},
          {"codebook", list_of(report.codebook, describe_codeword)},
          {"histograms", rows_of(report.class_histograms)},
          {"protocols", list_of(report.protocols, describe_protocol)},
          {"worst", worst_frames(report.tracking)},
          {"tracking", list_of(report.tracking, describe_tracked_frame)}};
}

/// Appends the report's data. With no '<' in the document, no text can end its element.
void add_data(std::string& page, const Report& report) {
  Arrays arrays{page};
  const Document document = describe(report, arrays);
  page += R"(<script type="application/json" id="report">)";
  for (const char c : document.dump(-1, ' ', false, Document::error_handler_t::replace)) {
    page += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  }
  page += "</script>\n";
}

}  // namespace
}  // namespace page

std::string report_page(const Report& report) {
  // The page names its parts in comments: <!--#data-->, or <!--#FILE--> for a style or a script.
  constexpr std::string_view opening = "<!--#";
  constexpr std::string_view closing = "-->";
  std::string text;
  text.reserve(2 * (page::room_for_frames + page::room_for_signals));
  std::string_view rest = embedded_file("page.html");
  for (std::size_t at = rest.find(opening); at != rest.npos; at = rest.find(opening)) {
    text += rest.substr(0, at);
    rest.remove_prefix(at + opening.size());
    const std::string_view part = rest.substr(0, rest.find(closing));
    rest.remove_prefix(part.size() + closing.size());
    if (part == "data") {
      page::add_data(text, report);
    } else {
      const std::string_view tag = part.ends_with(".css") ? "style" : "script";
      text += concat('<', tag, ">\n", embedded_file(part), "</", tag, '>');
    }
  }
  text += rest;
  return text;
}

void save_report(const Path& file, const Report& report) { write_file(file, report_page(report)); }

}  // namespace dynsurf::cli

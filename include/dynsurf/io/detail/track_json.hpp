#pragma once
/// @file
/// `track.json`, written and read.

#include <dynsurf/io/detail/json_archive.hpp>
#include <dynsurf/io/file.hpp>
#include <dynsurf/io/track_log.hpp>
#include <dynsurf/mesh/traits.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdint>
#include <span>
#include <string>

namespace dynsurf::detail {

template <class Matrix>
[[nodiscard]] std::span<const float> entries_of(const Matrix& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

/// The sum of some numbers under fixed random signs. Rounding them hardly changes it, but an edit
/// does, by about the edit's length. NaN counts as 0.
struct Fingerprint {
  double value = 0, tolerance = 0;

  /// Each third of the `numbers` has one of `offset` added.
  explicit Fingerprint(std::span<const float> numbers,
                       const Eigen::RowVector3d& offset = {0.0, 0.0, 0.0}) {
    std::uint64_t state = 0;
    for (Index i = 0; const float number : numbers) {
      const double x = std::isfinite(number) ? number : 0;
      state = state * 6364136223846793005U + 1442695040888963407U;  // Knuth's generator.
      value += (1 - 2 * static_cast<double>(state >> 63U)) * (x + offset[i]);
      tolerance += x * x;
      i = i == 2 ? 0 : i + 1;
    }
    tolerance = 1e-5 * std::sqrt(tolerance) + 1e-13 * std::abs(value);
  }

  [[nodiscard]] bool is(double other) const { return std::abs(value - other) <= tolerance; }
};

template <class = void>
[[nodiscard]] std::string format_track_log(const TrackLog& log) {
  using Json = nlohmann::ordered_json;
  Json document;
  document["lost_frames"] = log.lost_frames();
  document["mean_iterations"] = log.mean(&LoggedFrame::iterations);
  document["mean_residual"] = log.mean(&LoggedFrame::residual);
  if (log.frames[0].pixel_error) {
    document["mean_pixel_error"] =
        log.mean([](const LoggedFrame& f) { return f.pixel_error.value_or(0); });
  }
  document["template"] = log.template_name;
  document["subjects"] = log.subjects;
  document["notes"] = log.notes;
  document["source_vertex_count"] = log.source_vertex_count;
  std::vector<int> runs;
  for (const int v : log.source_vertices) {
    if (runs.empty() || runs.back() != v) runs.insert(runs.end(), {v, v});
    ++runs.back();
  }
  document["source_vertex_ranges"] = runs;
  for (const LoggedFrame& frame : log.frames) {
    Json& entry = document["frames"].emplace_back();
    entry["file"] = frame.file;
    entry["source"] = frame.source;
    entry["position"] = frame.position;
    entry["iterations"] = frame.iterations;
    entry["converged"] = frame.converged;
    entry["residual"] = frame.residual;
    entry["unexplained"] = frame.unexplained;
    entry["stray"] = frame.stray;
    entry["strain"] = frame.strain;
    entry["lost"] = frame.lost;
    if (frame.lost) entry["reason"] = frame.reason;
    if (frame.pixel_error) entry["pixel_error"] = *frame.pixel_error;
    entry["fingerprints"] = frame.fingerprints;
  }
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// The parts of a log that reading its folder needs. The first release wrote no sources and no
/// fingerprints.
template <class = void>
[[nodiscard]] TrackLog parse_track_log(std::string_view bytes, const Path& file) {
  const nlohmann::json document = nlohmann::json::parse(bytes, nullptr, false);
  TrackLog log;
  try {
    require(!document.is_discarded(), "it is not JSON");
    const JsonReader reader(document);
    const bool first_release = !document.contains("source_vertex_count");
    reader.list("frames", log.frames, [&](const JsonReader& at, LoggedFrame& frame) {
      at("file", frame.file);
      at("lost", frame.lost);
      if (!first_release) at("fingerprints", frame.fingerprints);
      require(first_release || frame.fingerprints.size() == 2, "a frame needs two fingerprints");
    });
    if (first_release) return log;
    std::vector<int> runs;
    reader("source_vertex_count", log.source_vertex_count);
    reader("source_vertex_ranges", runs);
    // Frames may have more vertices, but no log of a few bytes should ask for gigabytes.
    constexpr Index most = Index{1} << 26U;
    require(runs.size() % 2 == 0 && !runs.empty() && std::ranges::is_sorted(runs) && runs[0] >= 0 &&
                runs.back() <= log.source_vertex_count && log.source_vertex_count <= most,
            "source_vertex_ranges are not ascending pairs within source_vertex_count, of at most ",
            most);
    for (std::size_t i = 0; i < runs.size(); i += 2) {
      for (int v = runs[i]; v < runs[i + 1]; ++v) log.source_vertices.push_back(v);
    }
  } catch (const InvalidInput& error) {
    fail_in(file, "the log is damaged: ", error.what());
  }
  return log;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template TrackLog parse_track_log(std::string_view, const Path&);
#endif

}  // namespace dynsurf::detail

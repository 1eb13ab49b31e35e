#pragma once
// What `classify`, `segment` and `demo` leave behind: labels.csv, labels.ply and report.html.

#include <dynsurf/io/output_folder.hpp>
#include <dynsurf/surface/classify.hpp>

#include "console.hpp"

#include <string>
#include <vector>

namespace dynsurf::cli {

/// A share as a percentage with one decimal, such as "97.3%".
[[nodiscard]] std::string percent(double share);

/// Writes labels.csv and labels.ply into `folder`.
void write_labelling(const Path& folder, const Mesh<float>& mesh,
                     const std::vector<std::string>& classes, const Labelling& vertices);

/// The vertices and the mean confidence of each class, in both forms of a result.
void tally(const std::vector<std::string>& classes, const Labelling& vertices, Json& document,
           std::string& text);

/// Why the labels of a classification deserve little trust, or nothing.
[[nodiscard]] std::string doubt(const Classification& result);

}  // namespace dynsurf::cli

#pragma once
// What `classify`, `segment` and `demo` leave behind: labels.csv, labels.ply and report.html.

#include <dynsurf/io/output_folder.hpp>
#include <dynsurf/surface/classify.hpp>

#include "console.hpp"
#include "report/report.hpp"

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

/// A report that shows a labelled surface. `frame` gives each frame of `signals`.
[[nodiscard]] Report surface_report(const Faces& faces, std::function<Vertices<float>(Index)> frame,
                                    const PatchSignals& signals, const HybridOptions& hybrid,
                                    const std::vector<std::string>& classes,
                                    const Labelling& vertices);

/// Adds a codebook and each class's histogram over it.
void add_codebook(Report& report, const Codebook<Lds<double>>& codebook,
                  const RowMatrix<float>& histograms);

/// Adds the model, the novelty and the warnings of a classification.
void add_classification(Report& report, const Model<>& model, const PatchSignals& signals,
                        const Classification& result);

/// Why the labels of a classification deserve little trust, or nothing.
[[nodiscard]] std::string doubt(const Classification& result);

/// Writes report.html.
void save_report(const Path& file, const Report& report);

}  // namespace dynsurf::cli

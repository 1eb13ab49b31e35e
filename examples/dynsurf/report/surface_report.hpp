#pragma once
// The report of a labelled surface, from the classifier's results.

#include <dynsurf/io/output.hpp>
#include <dynsurf/surface/classify.hpp>

#include "report/report.hpp"

#include <string>
#include <vector>

namespace dynsurf::cli {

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

}  // namespace dynsurf::cli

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

/// Stages labels.csv and labels.ply in `out`. `offset` is added to the positions of `mesh`.
void write_labelling(OutputFolder& out, const Mesh<float>& mesh, const Eigen::RowVector3d& offset,
                     const std::vector<std::string>& classes, const Labelling& vertices);

/// Throws if `folder` has a labels.csv or labels.ply that is no earlier result: someone's own
/// labels.
void spare_own_labels(const Path& folder);

/// Has `out` remove the tables of an earlier result in `folder`. Throws if other files have their
/// names, and the tables are `wanted`.
void retire_tables(OutputFolder& out, const Path& folder, bool wanted);

/// Each class's share of the area of `mesh`, its vertices and its mean confidence over that area,
/// in both forms of a result.
void tally(const Mesh<float>& mesh, const std::vector<std::string>& classes,
           const Labelling& vertices, Json& document, std::string& text);

/// Why the labels of a classification deserve little trust, or nothing.
[[nodiscard]] std::string doubt(const Classification& result);

}  // namespace dynsurf::cli

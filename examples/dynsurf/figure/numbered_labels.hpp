#pragma once
/// @file
/// A recording's labels in the form that files and the classifier take.

#include <dynsurf/io/labels.hpp>

#include "recording.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

namespace dynsurf::cli {

/// The classes and regions, numbered in the order of their names.
[[nodiscard]] inline VertexLabels numbered_labels(const Recording& recording) {
  const auto number = [](const std::vector<std::string>& texts, std::vector<std::string>& names,
                         std::vector<int>& numbers) {
    std::set<std::string> distinct(texts.begin(), texts.end());
    distinct.erase("");
    names.assign(distinct.begin(), distinct.end());
    for (const std::string& text : texts) {
      numbers.push_back(
          text.empty() ? -1 : static_cast<int>(std::ranges::find(names, text) - names.begin()));
    }
  };
  VertexLabels labels;
  number(recording.labels, labels.class_names, labels.classes);
  number(recording.regions, labels.region_names, labels.regions);
  return labels;
}

}  // namespace dynsurf::cli

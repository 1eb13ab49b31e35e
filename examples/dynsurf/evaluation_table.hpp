#pragma once
// The results of `evaluate`, as text, as JSON and as a report.

#include <dynsurf/io/file.hpp>
#include <dynsurf/surface/evaluate.hpp>

#include "labelled_output.hpp"
#include "report/report.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace dynsurf::cli {

struct EvaluationTable {
  struct Sequence {
    std::string name;
    double labelled = 0;  ///< The share of its vertices that are scored.
  };
  struct Row {
    std::string method;
    std::map<Protocol, std::vector<Trial>> trials;

    [[nodiscard]] TrialSummary of(Protocol protocol, Index subject) const {
      std::vector<Trial> own = trials.at(protocol);
      std::erase_if(own, [&](const Trial& trial) { return trial.subject != subject; });
      return summarise(own);
    }
  };

  std::vector<std::string> classes;
  std::vector<Sequence> sequences{};
  std::vector<Row> rows{};

  /// Those that could be run.
  [[nodiscard]] std::vector<Protocol> protocols() const {
    std::vector<Protocol> run;
    for (const auto& [protocol, trials] : rows[0].trials) {
      if (!trials.empty()) run.push_back(protocol);
    }
    return run;
  }

  /// A sentence for each class that was left out of a sequence's scores.
  [[nodiscard]] std::set<std::string> warnings() const {
    const std::vector<std::string> names = short_names();
    std::set<std::string> found;
    for (const Row& row : rows) {
      for (const auto& [protocol, trials] : row.trials) {
        for (const Trial& trial : trials) {
          for (const int c : trial.unlearnt) {
            found.insert(concat(title(protocol), ": the class '", classes[c], "' of ",
                                names[trial.subject], " is not scored, as no patch taught it"));
          }
        }
      }
    }
    return found;
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    const auto cell = [&](const std::string& content) { text += concat(std::setw(12), content); };
    const auto figure = [&](double share, int digits = 1) {
      cell(std::isnan(share) ? "-" : concat(std::fixed, std::setprecision(digits), 100 * share));
    };
    const auto start = [&](const std::string& name) {
      text += concat('\n', std::left, std::setw(24), name);
    };
    for (const Protocol protocol : protocols()) {
      text += title(protocol) + ": balanced accuracy (%), by vertex unless stated";
      start("method");
      for (const Sequence& sequence : sequences) cell(display_name(sequence.name).substr(0, 11));
      for (const char* name : {"mean", "seed spread", "by patch", "by region", "miscalib."})
        cell(name);
      for (const Row& row : rows) {
        start(row.method);
        for (Index s = 0; s < std::ssize(sequences); ++s) figure(row.of(protocol, s).vertices.mean);
        const TrialSummary all = summarise(row.trials.at(protocol));
        for (const double share : {all.vertices.mean, all.vertices.deviation, all.patches.mean,
                                   all.regions.mean, all.total.reliability.expected_error}) {
          figure(share);
        }
      }
      start("vertices scored");
      for (const Sequence& sequence : sequences) figure(sequence.labelled, 0);
      text += "\n\n";
    }
    text.pop_back();
    return text;
  }

  [[nodiscard]] Json json() const {
    Json document{{"classes", classes}};
    for (const auto& [name, labelled] : sequences)
      document["sequences"].push_back({{"name", name}, {"labelled", labelled}});
    for (const Protocol protocol : protocols()) {
      for (const Row& row : rows) {
        Json& entry = document[protocol == Protocol::same_sequence ? "same_sequence"
                                                                   : "unseen_subject"][row.method];
        entry = to_json(summarise(row.trials.at(protocol)));
        for (Index s = 0; s < std::ssize(sequences); ++s)
          entry["sequences"].push_back(to_json(row.of(protocol, s)));
      }
    }
    return document;
  }

  [[nodiscard]] Report report() const {
    Report report;
    report.title = "Evaluation";
    report.classes = classes;
    std::ranges::copy(warnings(), std::back_inserter(report.warnings));
    const std::vector<std::string> names = short_names();
    for (std::size_t s = 0; s < names.size(); ++s)
      report.facts.push_back({names[s], percent(sequences[s].labelled) + " of vertices scored"});
    for (const Protocol protocol : protocols()) {
      ReportProtocol& section = report.protocols.emplace_back();
      section.name = title(protocol);
      for (const Row& row : rows) {
        const TrialSummary all = summarise(row.trials.at(protocol));
        ReportMethod method{row.method, {}, {}, all.total.reliability};
        for (Index s = 0; s < std::ssize(sequences); ++s) {
          const Accuracy accuracy = row.of(protocol, s).vertices;
          if (std::isnan(accuracy.mean)) continue;
          if (section.methods.empty()) section.cases.push_back(names[s]);
          method.confusions.push_back(balanced_confusion(row.trials.at(protocol), s));
          method.spreads.push_back(accuracy.deviation);
        }
        method.spreads.push_back(all.vertices.deviation);
        section.methods.push_back(std::move(method));
      }
    }
    return report;
  }

 private:
  /// The sequences' names without their folders. Equal ones are numbered.
  [[nodiscard]] std::vector<std::string> short_names() const {
    std::vector<std::string> names;
    std::map<std::string, int> uses;
    for (const Sequence& sequence : sequences) {
      std::string& name = names.emplace_back(display_name(sequence.name));
      if (const int use = ++uses[name]; use > 1) name += concat(" (", use, ')');
    }
    return names;
  }

  /// The mean of a subject's trials, in which each class that is present has an equal part of 1.
  /// Its trace is then the balanced accuracy that `summarise` gives.
  static Confusion balanced_confusion(const std::vector<Trial>& trials, Index subject) {
    Matrix<double> sum;
    for (const Trial& trial : trials) {
      const Matrix<double>& counts = trial.score.vertices.counts;
      if (trial.subject != subject) continue;
      if (sum.size() == 0) sum.setZero(counts.rows(), counts.cols());
      const Vector<double> sizes = counts.rowwise().sum();
      const auto present = static_cast<double>((sizes.array() > 0).count());
      for (Index c = 0; c < counts.rows(); ++c) {
        if (sizes[c] > 0) sum.row(c) += counts.row(c) / (sizes[c] * present);
      }
    }
    return {sum / sum.sum()};
  }

  static std::string title(Protocol protocol) {
    return protocol == Protocol::same_sequence ? "Same sequence" : "Unseen subject";
  }

  static Json to_json(const TrialSummary& summary) {
    const auto level = [](const Accuracy& accuracy, const Confusion& confusion) {
      Json counts = Json::array();
      for (const auto row : confusion.counts.rowwise())
        counts.push_back(std::vector(row.begin(), row.end()));
      return Json{{"balanced_accuracy", accuracy.mean},
                  {"deviation", accuracy.deviation},
                  {"confusion", counts}};
    };
    return {{"vertices", level(summary.vertices, summary.total.vertices)},
            {"patches", level(summary.patches, summary.total.patches)},
            {"regions", level(summary.regions, summary.total.regions)},
            {"calibration_error", summary.total.reliability.expected_error}};
  }
};

}  // namespace dynsurf::cli

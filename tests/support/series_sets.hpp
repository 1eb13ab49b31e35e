#pragma once
// The public sets of labelled signals among the real data.

#include <dynsurf/io/npy.hpp>

#include "support/captures.hpp"

#include <array>
#include <fstream>
#include <string>
#include <vector>

struct SeriesSet {
  static constexpr std::array names{"ACSF1",
                                    "BasicMotions",
                                    "Bonn",
                                    "CWRU",
                                    "JapaneseVowels",
                                    "NATOPS",
                                    "PLAID",
                                    "PigCVP",
                                    "RacketSports",
                                    "SonyAIBORobotSurface1",
                                    "UWaveGestureLibrary",
                                    "Weizmann",
                                    "Worms"};

  struct Split {
    std::vector<Eigen::MatrixXd> signals;
    std::vector<int> labels;
  };
  Split training;
  Split test;

  explicit SeriesSet(const std::string& name) {
    const auto [shape, values] = dynsurf::read_npy(capture("series") / name / "signals.npy");
    std::ifstream index(capture("series") / name / "index.csv");
    std::string split;
    index >> split;  // The header.
    const double* next = values.data();
    char comma = 0;
    for (int frames = 0, label = 0; index >> frames >> comma >> label >> comma >> split;
         next += frames * shape[1]) {
      Split& own = split == "train" ? training : test;
      own.signals.emplace_back(
          Eigen::Map<const dynsurf::RowMatrix<double>>(next, frames, shape[1]));
      own.labels.push_back(label);
    }
  }
};

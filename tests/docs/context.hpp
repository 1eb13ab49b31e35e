#pragma once
// What the snippets of the docs take as given.

#include <dynsurf/bag/soft_weighting.hpp>
#include <dynsurf/dynamics/identify.hpp>
#include <dynsurf/dynamics/kalman.hpp>
#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/io/capture.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/series/classifier.hpp>
#include <dynsurf/series/explain.hpp>
#include <dynsurf/series/segment.hpp>
#include <dynsurf/surface/classifier.hpp>
#include <dynsurf/track/tracker.hpp>

#include <cstdint>
#include <vector>

using Eigen::VectorXd;
using Series = std::vector<double>;

struct Scan {
  static constexpr int stride = 8;
  std::vector<float> attributes;
  std::vector<std::uint16_t> indices;
};

extern const Eigen::MatrixXd signal, inputs, A, C;
extern const std::vector<Eigen::MatrixXd> signals, new_signals, trials;
extern const std::vector<Series> series;
extern const std::vector<int> labels, groups, truth;
extern const std::vector<dynsurf::Index> patch_of_item;
extern const std::vector<double> share_of_time;
extern const int classes, patches;

extern const dynsurf::Lds<double> fitted;
extern const std::vector<dynsurf::Lds<double>> systems, items;
extern const dynsurf::MartinDistance distance;
extern const dynsurf::SeriesModel<> model;
extern const dynsurf::Features features, new_features, histograms, new_histograms;

extern const dynsurf::Vertices<float> vertices, points, normals;
extern const dynsurf::Faces faces;
extern const dynsurf::Mesh<float> template_mesh, raw_mesh;
extern const dynsurf::MeshSequence<float> sequence;
extern const dynsurf::PatchSignals measured;
void use(const dynsurf::Vertices<float>&);

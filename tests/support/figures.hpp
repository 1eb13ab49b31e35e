#pragma once
// Small simulated figures and a model of them, each made once for all the tests.

#include <dynsurf/surface/classifier.hpp>

#include "figure/figure.hpp"
#include "figure/numbered_labels.hpp"
#include "support/decimate.hpp"

#include <Eigen/Geometry>

#include <algorithm>
#include <map>
#include <span>

namespace figures {

using namespace dynsurf;
using cli::Outfit;

/// Classes are numbered in the order of their names.
constexpr int cloth = 0;
constexpr int skin = 1;

struct Sample {
  MeshSequence<float> sequence;
  VertexLabels labels;
  LabelledSignals measured;
};

inline Sample make_sample(const cli::FigureOptions& options) {
  const cli::Figure figure = cli::simulate_figure(options);
  const VertexLabels labels = cli::numbered_labels(figure);
  return {figure.sequence,
          labels,
          {patch_signals(figure.sequence, CurvatureFeature{}, {.fps = options.fps}), labels.classes,
           labels.regions}};
}

/// Each outfit is worn by another person, in another dance.
inline const Sample& sample(Outfit outfit) {
  static std::map<Outfit, Sample> made;
  if (!made.contains(outfit)) {
    made[outfit] = make_sample({.outfit = outfit,
                                .vertices = 2000,
                                .frames = 50,
                                .seed = 1 + static_cast<std::uint64_t>(outfit)});
  }
  return made[outfit];
}

/// The default method, trained on the figures in a shirt and in a skirt.
inline const Model<>& model() {
  static const Model<> trained = train(
      std::vector{sample(Outfit::shirt_and_trousers).measured, sample(Outfit::skirt).measured},
      sample(Outfit::skirt).labels.class_names);
  return trained;
}

inline double accuracy(std::span<const int> truth, const Labelling& found, int classes = 2) {
  return confusion(truth, found.classes, classes).balanced_accuracy();
}

inline double share_of(const Labelling& found, int label) {
  return static_cast<double>(std::ranges::count(found.classes, label)) /
         static_cast<double>(found.classes.size());
}

/// `count` frames, of which `frame(t)` gives the vertices.
template <class Frame>
MeshSequence<float> film(const Faces& faces, Index count, const Frame& frame) {
  MeshSequence<float> sequence(faces);
  for (Index t = 0; t < count; ++t) sequence.push_back(frame(t));
  return sequence;
}

inline Vertices<float> turned(const Vertices<float>& vertices, float angle) {
  const Eigen::Matrix3f turn = Eigen::AngleAxisf(angle, Eigen::Vector3f(0.6F, 0.8F, 0)).matrix();
  return vertices.lazyProduct(turn).array() + angle;
}

/// One pose moved rigidly for 40 frames, with independent noise of deviation `noise`.
inline MeshSequence<float> frozen(const Mesh<float>& pose, double noise) {
  Random random(5);
  return film(pose.faces, 40, [&](Index t) {
    return cli::with_noise(turned(pose.vertices, 0.03F * static_cast<float>(t)), noise, random);
  });
}

/// The least share of labels that stay as they are when the capture is given in millimetres,
/// turned, with its faces flipped or with its vertices shuffled.
inline double invariance(const Model<>& trained, const MeshSequence<float>& sequence) {
  const std::vector<int> before = classify(trained, sequence).vertices.classes;
  const auto agreement = [&](const Faces& faces, const std::vector<int>& expected,
                             const std::function<Vertices<float>(const Vertices<float>&)>& change) {
    const MeshSequence<float> changed =
        film(faces, sequence.size(), [&](Index t) { return change(sequence.vertices(t)); });
    return confusion(expected, classify(trained, changed).vertices.classes, 2).accuracy();
  };
  const Index count = std::ssize(before);
  const std::vector<Index> order = Random(3).sample(count, count);
  std::vector<int> place(count);
  std::vector<int> shuffled(count);
  for (int v = 0; v < count; ++v) {
    place[order[v]] = v;
    shuffled[v] = before[order[v]];
  }
  const Faces& faces = sequence.faces();
  return std::min(
      {agreement(faces, before, [](const Vertices<float>& v) { return Vertices<float>(1000 * v); }),
       agreement(faces, before, [](const Vertices<float>& v) { return turned(v, 2); }),
       agreement(faces.rowwise().reverse(), before, std::identity()),
       agreement(faces.unaryExpr([&](int v) { return place[v]; }), shuffled,
                 [&](const Vertices<float>& v) {
                   return Vertices<float>(v(order, Eigen::indexing::all));
                 })});
}

/// How much balanced accuracy is lost when the capture is decimated to half its vertices.
inline double decimation_loss(const Model<>& trained, const MeshSequence<float>& sequence,
                              const std::vector<int>& truth) {
  const Decimation half = halve(sequence.mesh(0));
  std::vector<int> kept_truth(half.kept.size());
  std::ranges::transform(half.kept, kept_truth.begin(), [&](int v) { return truth[v]; });
  const auto coarse = film(half.faces, sequence.size(), [&](Index t) {
    return Vertices<float>(sequence.vertices(t)(half.kept, Eigen::indexing::all));
  });
  return accuracy(truth, classify(trained, sequence).vertices) -
         accuracy(kept_truth, classify(trained, coarse).vertices);
}

}  // namespace figures

#include <dynsurf/surface/classifier.hpp>

#include "support/catch.hpp"
#include "support/figures.hpp"
#include "support/threads.hpp"

namespace classify_test {

using namespace figures;

TEST_CASE("a bare torso with loose sleeves is read by its motion", "[classify]") {
  const Sample& unseen = sample(Outfit::sleeves);
  const Classification result = classify(model(), unseen.measured.signals);
  CHECK(accuracy(unseen.labels.classes, result.vertices) >= 0.9);
  CHECK_FALSE(result.unfamiliar());
  CHECK(result.probabilities.rowwise().sum().isOnes(1e-5F));
}

TEST_CASE("a bare body's liveliest skin is not cloth, and a calm skirt still is", "[classify]") {
  const Sample bare = make_sample({.outfit = Outfit::bare, .vertices = 2000, .frames = 40});
  CHECK(share_of(classify(model(), bare.measured.signals).vertices, skin) >= 0.95);

  const Sample calm = make_sample(
      {.outfit = Outfit::skirt, .vertices = 2000, .frames = 40, .speed = 0.06, .noise = 0});
  const Classification result = classify(model(), calm.measured.signals);
  CHECK(result.motion < 0.3);
  CHECK(accuracy(calm.labels.classes, result.vertices) >= 0.97);
}

TEST_CASE("wrinkles that do not move are not cloth", "[classify]") {
  const Mesh<float> pose = sample(Outfit::shirt_and_trousers).sequence.mesh(30);
  for (const double noise : {0.0, 0.0005}) {
    const Classification result = classify(model(), frozen(pose, noise));
    CHECK(share_of(result.vertices, skin) >= 0.99);
    CHECK(result.unfamiliar());
  }
  const auto motionless = film(pose.faces, 20, [&](Index) { return pose.vertices; });
  CHECK(share_of(classify(model(), motionless).vertices, skin) == 1);
}

TEST_CASE("labels do not depend on unit, pose, winding or numbering", "[classify]") {
  CHECK(invariance(model(), sample(Outfit::sleeves).sequence) >= 0.97);
}

TEST_CASE("triangle soup and unused vertices keep their own numbers", "[classify]") {
  const Sample& whole = sample(Outfit::sleeves);
  std::vector<int> source(whole.sequence.faces().data(),
                          whole.sequence.faces().data() + whole.sequence.faces().size());
  Faces faces = whole.sequence.faces();
  std::iota(faces.data(), faces.data() + faces.size(), 0);
  source.push_back(0);
  Labelling found = classify(model(), film(faces, 50,
                                           [&](Index t) {
                                             return Vertices<float>(whole.sequence.vertices(t)(
                                                 source, Eigen::indexing::all));
                                           }))
                        .vertices;
  CHECK(found.classes.back() == -1);
  found.classes.pop_back();
  const Labelling expected = classify(model(), whole.sequence).vertices;
  std::vector<int> truth(found.classes.size());
  for (std::size_t v = 0; v < truth.size(); ++v) truth[v] = expected.classes[source[v]];
  CHECK(accuracy(truth, found) >= 0.99);
}

TEST_CASE("a model carries over to other lengths and frame rates", "[classify]") {
  for (const auto& [frames, fps] : {std::pair{20, 25.0}, {200, 100.0}, {40, 12.5}}) {
    const Sample other = make_sample(
        {.outfit = Outfit::skirt, .vertices = 1500, .frames = frames, .fps = fps, .seed = 9});
    CAPTURE(frames, fps);
    CHECK(accuracy(other.labels.classes, classify(model(), other.measured.signals).vertices) >=
          0.9);
  }
  const MeshSequence<float>& good = sample(Outfit::skirt).sequence;
  CHECK_THROWS_WITH(
      classify(model(), film(good.faces(), 19, [&](Index t) { return good.vertices(t); })),
      says("too few frames"));
}

TEST_CASE("training and classifying do not depend on the thread count", "[classify]") {
  const auto run = [] {
    const Model<> trained = train(std::span(&sample(Outfit::skirt).measured, 1), {"cloth", "skin"});
    return classify(trained, sample(Outfit::sleeves).measured.signals).probabilities;
  };
  CHECK(with_threads(1, run) == with_threads(3, run));
}

TEST_CASE("a region's descriptor is nearest to that of its own kind", "[classify]") {
  RowMatrix<float> descriptors(4, std::ssize(model().bags()->codebook.words));
  for (Index row = 0; const Outfit outfit : {Outfit::skirt, Outfit::sleeves}) {
    const PatchSignals& signals = sample(outfit).measured.signals;
    const Classification result = classify(model(), signals);
    const IndexLists members = group_by(sample(outfit).labels.classes, 2);
    for (const int label : {cloth, skin})
      descriptors.row(row++) = surface_descriptor(result, signals.layout, members[label]);
    CHECK(surface_descriptor(result, signals.layout).sum() == Approx(1));
  }
  const Matrix<float> distances = histogram_distances(descriptors, HistogramKernel::chi_square);
  CHECK(distances(0, 2) < distances(0, 3));
  CHECK(distances(1, 3) < distances(1, 2));
}

TEST_CASE("training refuses what it cannot learn from", "[classify]") {
  const std::span one(&sample(Outfit::skirt).measured, 1);
  CHECK_THROWS_WITH(train(one, {"cloth"}), says("one class only"));
  CHECK_THROWS_WITH(train(one, {"cloth", "skin", "hair"}), says("'hair' is too small"));
  LabelledSignals other = one[0];
  other.classes.pop_back();
  CHECK_THROWS_WITH(train(std::span(&other, 1), {"cloth", "skin"}), says("labels for"));
  other.signals.feature.name = "colour";
  CHECK_THROWS_WITH(classify(model(), other.signals), says("'colour', not 'curvature'"));
  CHECK_THROWS_AS(
      train(one, {"cloth", "skin"}, default_method(), {.progress = [](auto...) { return false; }}),
      Cancelled);
}

TEST_CASE("a take that never deforms teaches nothing", "[classify]") {
  const Sample& figure = sample(Outfit::skirt);
  for (const double noise : {0.0, 0.0005}) {
    const LabelledSignals still{patch_signals(frozen(figure.sequence.mesh(9), noise)),
                                figure.labels.classes};
    CHECK_THROWS_WITH(train(std::span(&still, 1), {"cloth", "skin"}), says("never deforms"));
    CHECK_THROWS_WITH(train(std::vector{figure.measured, still}, {"cloth", "skin"}),
                      says("capture 2 of 2"));
  }
}

TEST_CASE("a class of one patch is named, and is not scored", "[classify]") {
  LabelledSignals capture = sample(Outfit::skirt).measured;
  for (const int v : capture.signals.layout.patches.members[7]) capture.classes[v] = 2;
  const Model<> three = train(std::span(&capture, 1), {"cloth", "skin", "badge"});
  CHECK(three.unvalidated_classes == std::vector{2});
  CHECK(three.validation_accuracy.value_or(0) > 0.9);

  for (int& label : capture.classes) label = label == 2 ? 1 : 0;
  CHECK_FALSE(train(std::span(&capture, 1), {"body", "badge"}).validation_accuracy.has_value());
}

/// Scores each class by the nearness of its mean.
struct NearestMean {
  struct Means {
    Features means;
    [[nodiscard]] Matrix<double> scores(const Features& features) const {
      return -histogram_distances(features, means, HistogramKernel::gaussian).cast<double>();
    }
  };
  [[nodiscard]] Means fit(const Features& features, std::span<const int> labels) const {
    Features means = Features::Zero(2, features.cols());
    for (Index i = 0; i < features.rows(); ++i) means.row(labels[i]) += features.row(i);
    for (auto mean : means.rowwise()) mean /= mean.sum();
    return {means};
  }
};

TEST_CASE("a learner of one's own classifies patches", "[classify]") {
  const Method<GainDistance, NearestMean> method{.variants = {default_method().variants[0]}};
  const auto trained =
      train(std::span(&sample(Outfit::skirt).measured, 1), {"cloth", "skin"}, method);
  const Sample& unseen = sample(Outfit::shirt_and_trousers);
  CHECK(accuracy(unseen.labels.classes, classify(trained, unseen.measured.signals).vertices) >=
        0.85);
}

}  // namespace classify_test

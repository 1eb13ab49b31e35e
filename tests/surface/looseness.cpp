#include <dynsurf/io/model_file.hpp>
#include <dynsurf/surface/built_in_model.hpp>

#include "support/catch.hpp"
#include "support/scenes.hpp"

namespace looseness_test {

using namespace figures;

Deformation deformation_of(const PatchSignals& signals, const LoosenessOptions& options = {}) {
  return measure_deformation(signals, 0, signals.frames(),
                             neighbourhoods(signals.layout, default_pooling), options);
}

/// A tube along y whose point at an angle and a height is `place(angle, height, frame)`.
Film tube(const std::function<cli::Point(float, float, float)>& place) {
  constexpr int around = 40;
  constexpr int rows = 50;
  Faces faces(2 * around * (rows - 1), 3);
  for (int v = 0; v < around * (rows - 1); ++v) {
    const int next = v - v % around + (v + 1) % around;
    faces.row(Index{2} * v) << v, v + around, next;
    faces.row(Index{2} * v + 1) << next, v + around, next + around;
  }
  return film(faces, 48, [&](Index t) {
    Vertices<float> points(around * rows, 3);
    for (int v = 0; v < points.rows(); ++v) {
      const int row = v / around;
      points.row(v) = place(2 * std::numbers::pi_v<float> * static_cast<float>(v % around) / around,
                            static_cast<float>(row) / rows, static_cast<float>(t));
    }
    return points;
  });
}

TEST_CASE("a tube that swells changes its curvedness as its area, in one way", "[looseness]") {
  const Film swelling = tube([](float angle, float height, float t) {
    const float radius = 0.1F + 0.01F * std::sin(0.4F * t);
    return cli::Point(radius * std::cos(angle), height, radius * std::sin(angle));
  });
  const Deformation found = deformation_of(patch_signals(swelling));
  CHECK(std::exp(found.amplitudes.mean()) == Approx(0.1 / std::numbers::sqrt2).epsilon(0.15));
  CHECK(found.measures.col(0).mean() < std::log(0.003));
  CHECK(found.measures.col(2).mean() < 0.02);
  CHECK(found.looseness.maxCoeff() < 0);
}

TEST_CASE("a tube that folds in several ways without stretching is cloth", "[looseness]") {
  const Film folding = tube([](float angle, float height, float t) {
    // Rayleigh's inextensional modes of a ring.
    cli::Point point(0, height, 0);
    float out = 0.1F;
    float along = 0;
    for (const float n : {2.0F, 3.0F, 4.0F}) {
      out += 0.02F / (n * n) * std::cos(n * angle + 0.2F * n * t);
      along -= 0.02F / (n * n * n) * std::sin(n * angle + 0.2F * n * t);
    }
    point.x() = out * std::cos(angle) - along * std::sin(angle);
    point.z() = out * std::sin(angle) + along * std::cos(angle);
    return point;
  });
  const Deformation found = deformation_of(patch_signals(folding));
  CHECK(found.measures.col(2).mean() > 1.5);
  CHECK(found.looseness.minCoeff() > 0);
}

TEST_CASE("the built-in model's odds follow the looseness", "[looseness]") {
  const PatchSignals& signals = sample(Outfit::skirt).measured.signals;
  const Vector<float> odds = deformation_of(signals).looseness;
  const Classification result = classify(built_in_model(), signals);
  const Activity activity = measure_activity(signals, 0, signals.frames());
  for (Index p = 0; p < odds.size(); ++p) {
    if (!activity.still[p])
      REQUIRE(result.probabilities(p, cloth) ==
              Approx(1 / (1 + std::exp(-4 * std::tanh(odds[p] / 2)))).margin(0.002));
  }
  const Model<> stored = parse_model(model_text(built_in_model()), "m.json");
  CHECK(classify(stored, signals).probabilities == result.probabilities);
}

TEST_CASE("odds that errors add to a whole body are taken back, if it has skin", "[looseness]") {
  const PatchSignals& signals = sample(Outfit::shirt_and_trousers).measured.signals;
  const auto quiet_odds = [&](double lift) {
    LoosenessOptions options{.agreement = 0};
    options.weights.back() += lift;
    const Vector<float> odds = deformation_of(signals, options).looseness;
    return detail::weighted_quantile(odds, signals.layout.patches.areas, options.skin_share);
  };
  const double plain = quiet_odds(0);
  REQUIRE(plain < -1.5);
  CHECK(quiet_odds(-1.5 - plain) == Approx(-1.5).margin(0.001));
  CHECK(quiet_odds(-plain) == Approx(-LoosenessOptions().usual_skin).margin(0.001));
  CHECK(quiet_odds(2 - plain) == Approx(2).margin(0.001));
}

TEST_CASE("a body that shows no cloth loses the benefit of the doubt", "[looseness]") {
  const auto loss = [](Outfit outfit) {
    const PatchSignals& signals = sample(outfit).measured.signals;
    return (deformation_of(signals, {.agreement = 0, .bare_odds = 0}).looseness -
            deformation_of(signals, {.agreement = 0}).looseness)
        .mean();
  };
  CHECK(loss(Outfit::bare) == Approx(LoosenessOptions().bare_odds).margin(1e-4));
  CHECK(loss(Outfit::skirt) == 0);
}

TEST_CASE("neighbours agree, a calm body counts for more, and pooling keeps edges", "[looseness]") {
  const PatchSignals& signals = sample(Outfit::skirt).measured.signals;
  const Deformation alone = deformation_of(signals, {.agreement = 0});
  const Deformation usual = deformation_of(signals);
  CHECK((usual.looseness - alone.looseness).maxCoeff() == Approx(4).margin(0.05));
  CHECK((usual.looseness - alone.looseness).minCoeff() == Approx(-4).margin(0.05));

  const auto irregularity = [&](double travel) {
    return deformation_of(signals, {.usual_travel = travel, .most_calm = 20})
        .measures.col(0)
        .mean();
  };
  CHECK(irregularity(1) - irregularity(0.5) == Approx(0.6 * std::numbers::ln2).margin(1e-3));

  const auto spread = [](const Vector<float>& values) {
    return (values.array() - values.mean()).square().mean();
  };
  CHECK(spread(usual.amplitudes) >
        1.01 * spread(deformation_of(signals, {.edge = 1000}).amplitudes));
}

TEST_CASE("the built-in model is right on any outfit", "[looseness]") {
  for (const Outfit outfit :
       {Outfit::shirt_and_trousers, Outfit::skirt, Outfit::sleeves, Outfit::bare, Outfit::trousers,
        Outfit::shirt, Outfit::shirt_and_shorts}) {
    CAPTURE(outfit);
    const Sample& figure = sample(outfit);
    const Classification result = classify(built_in_model(), figure.measured.signals);
    if (outfit == Outfit::bare) {
      CHECK(share_of(result.vertices, skin) >= 0.97);
    } else {
      CHECK(accuracy(figure.labels.classes, result.vertices) >= 0.93);
    }
    CHECK_FALSE(result.unfamiliar());
  }
  const Film statue = frozen(sample(Outfit::skirt).sequence.mesh(30), 0.0005);
  CHECK(share_of(classify(built_in_model(), statue).vertices, skin) >= 0.99);
}

TEST_CASE("what happens in a take does not change its labels", "[looseness]") {
  const Sample& figure = sample(Outfit::shirt_and_trousers);
  const Film& take = figure.sequence;
  for (const Model<>& trained : {built_in_model(), model()}) {
    const double plain = accuracy(figure.labels.classes, classify(trained, take).vertices);
    for (int event = 0; const Film& changed : {glitched(take, 20, 0.005), glitched(take, 0, 0.5),
                                               glitched(take, 49, 0.05), held(take, 400),
                                               held(take, 120, 0.0003), with_cards(take, 500)}) {
      CAPTURE(trained.method.name, event++);
      const Classification result = classify(trained, changed);
      CHECK(accuracy_from(figure.labels.classes, result.vertices) >= plain - 0.02);
      CHECK_FALSE(result.unfamiliar_motion());
    }
  }
}

TEST_CASE("a glitched frame is lost, and no other", "[looseness]") {
  const Film& take = sample(Outfit::skirt).sequence;
  std::vector<bool> lost(take.size());
  CHECK(patch_signals(take).lost == lost);
  CHECK(patch_signals(glitched(take, 7, 0.02), CurvatureFeature{}, {.as_given = true}).lost ==
        lost);
  lost[7] = lost[8] = lost[30] = true;
  CHECK(patch_signals(glitched(glitched(glitched(take, 7, 0.02), 8, 0.04), 30, 0.02)).lost == lost);
}

TEST_CASE("a hold teaches nothing, and shows in the labels of its windows", "[looseness]") {
  const Sample& figure = sample(Outfit::skirt);
  const LabelledSignals resting{patch_signals(held(figure.sequence, 150)), figure.labels.classes};
  const Model<> trained = train(std::span(&resting, 1), figure.labels.class_names);
  CHECK(trained.validation_accuracy.value_or(0) >= 0.95);
  const Classification result = classify(trained, resting.signals);
  REQUIRE(result.windows.size() == 4);
  CHECK((result.windows[3].begin == 150 && result.windows[3].end == 200));
  CHECK(accuracy(figure.labels.classes, result.windows[0].vertices(resting.signals.layout)) >=
        0.95);
  CHECK(share_of(result.windows[3].vertices(resting.signals.layout), skin) == 1);
}

TEST_CASE("each body is judged at its own scale", "[looseness]") {
  const Sample& dressed = sample(Outfit::shirt_and_trousers);
  const Sample& other = sample(Outfit::skirt);
  for (const auto& [scale, shift] : {std::pair{1.0F, 0.7F}, {0.05F, 2.0F}, {20.0F, 30.0F}}) {
    CAPTURE(scale);
    const PatchSignals signals =
        patch_signals(joined(dressed.sequence, other.sequence, scale, shift));
    REQUIRE(signals.layout.bodies.size() == 2);
    CHECK(signals.layout.size() == 900);
    const Labelling found = classify(built_in_model(), signals).vertices;
    CHECK(accuracy_from(dressed.labels.classes, found) >= 0.93);
    CHECK(accuracy_from(other.labels.classes, found, std::ssize(dressed.labels.classes)) >= 0.93);
  }
}

TEST_CASE("garments that are pieces of their own stay with their body", "[looseness]") {
  const Sample& figure = sample(Outfit::shirt_and_trousers);
  const Film layered =
      joined(figure.sequence, cut_out(figure.sequence, figure.labels.classes, cloth));
  CHECK(patch_signals(layered).layout.bodies.size() == 1);
}

TEST_CASE("skin or cloth alone keeps its class, given the unit", "[looseness]") {
  const Sample& figure = sample(Outfit::shirt_and_trousers);
  for (const int kept : {skin, cloth}) {
    const Film part = cut_out(figure.sequence, figure.labels.classes, kept);
    const Film millimetres = film(part.faces(), part.size(), [&](Index t) {
      return Vertices<float>(1000 * part.vertices(t));
    });
    CHECK(area_share(part, labels_at(built_in_model(), millimetres, 0.001), kept) >= 0.9);
    CHECK_THROWS_WITH(labels_at(built_in_model(), millimetres, 1), says("area of a person"));
  }
}

TEST_CASE("a model learns labels that looseness contradicts, from the shape", "[looseness]") {
  // The skirt is called rigid, and the same dancer is seen again in later frames.
  const Sample dancer =
      make_sample({.outfit = Outfit::skirt, .vertices = 2000, .frames = 150, .seed = 8});
  const auto part = [&](Index first, Index count) {
    return patch_signals(film(dancer.sequence.faces(), count,
                              [&](Index t) { return dancer.sequence.vertices(first + t); }));
  };
  const Model<> trained = train(
      std::vector{sample(Outfit::shirt_and_trousers).measured, sample(Outfit::trousers).measured,
                  LabelledSignals{part(0, 100), std::vector(dancer.labels.classes.size(), skin)}},
      dancer.labels.class_names, Method<>{.variants = {default_method().variants[0]}});
  const auto shapes = [](const Model<>& own) {
    return own.method.looseness.value_or(LoosenessOptions{}).shape_means.size();
  };
  CHECK(shapes(model()) == 0);
  CHECK(shapes(trained) == 4);
  const Classification later = classify(trained, part(100, 50));
  CHECK(share_of(classify(model(), part(100, 50)).vertices, skin) < 0.75);
  CHECK(share_of(later.vertices, skin) >= 0.85);
  CHECK(classify(parse_model(model_text(trained), "m.json"), part(100, 50)).probabilities ==
        later.probabilities);
}

}  // namespace looseness_test

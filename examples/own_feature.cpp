// A feature and a distance of one's own inside the classifier, saved and loaded.

#include <dynsurf/io/model_file.hpp>
#include <dynsurf/surface/classify.hpp>
#include <dynsurf/surface/train.hpp>

#include <cmath>
#include <filesystem>
#include <iostream>

namespace {

/// One channel: how far each vertex is from the ground plane.
struct Lift {
  static constexpr std::string_view name = "lift";
  [[nodiscard]] dynsurf::Parameters parameters() const { return {}; }
  static Lift from_parameters(const dynsurf::Parameters& /*none*/) { return {}; }

  Eigen::VectorXf operator()(const dynsurf::Frame& frame) const { return frame.vertices.col(2); }
};

/// Tells systems apart by how quickly they forget, whatever their amplitude.
struct MemoryDistance {
  double power = 1;

  static constexpr std::string_view name = "memory";
  [[nodiscard]] dynsurf::Parameters parameters() const { return {{"power", power}}; }
  static MemoryDistance from_parameters(const dynsurf::Parameters& stored) {
    return {.power = dynsurf::parameter(stored, "power")};
  }

  double operator()(const dynsurf::Lds<double>& a, const dynsurf::Lds<double>& b) const {
    return std::pow(std::abs(a.A.trace() - b.A.trace()), power);
  }
};

constexpr int side = 24;

/// A square sheet whose first half sways and whose second half flutters.
dynsurf::MeshSequence<float> waving_sheet(float phase) {
  dynsurf::Faces faces(2 * (side - 1) * (side - 1), 3);
  for (int v = 0, f = 0; v < side * (side - 1); ++v) {
    if (v % side == side - 1) continue;
    faces.row(f++) << v, v + 1, v + side;
    faces.row(f++) << v + 1, v + side + 1, v + side;
  }
  dynsurf::MeshSequence<float> sequence(faces);
  for (float t = 0; sequence.size() < 40; ++t) {
    dynsurf::Vertices<float> frame(side * side, 3);
    for (int v = 0; v < side * side; ++v) {
      const auto [row, column] = std::div(v, side);
      const float speed = row < side / 2 ? 0.3F : 1.1F;
      frame.row(v) << static_cast<float>(column), static_cast<float>(row),
          std::sin(speed * t + phase + 0.2F * static_cast<float>(column));
    }
    sequence.push_back(frame);
  }
  return sequence;
}

}  // namespace

int main() try {
  std::vector<int> halves(std::size_t{side} * side, 1);
  std::fill_n(halves.begin(), halves.size() / 2, 0);

  const std::vector<dynsurf::LabelledSignals> captures{
      {dynsurf::patch_signals(waving_sheet(0), Lift{}), halves}};
  const dynsurf::Method<MemoryDistance> method{.name = "mine",
                                               .variants = {{.distance = {.power = 2}}}};
  const auto file = std::filesystem::path("own_feature.model.json");
  dynsurf::write_model(file, dynsurf::train(captures, {"sways", "flutters"}, method));

  const auto model = dynsurf::read_model<MemoryDistance>(file);
  const auto signals = dynsurf::patch_signals(waving_sheet(2), model.feature.as<Lift>());
  const auto result = dynsurf::classify(model, signals);
  std::filesystem::remove(file);

  const double accuracy =
      dynsurf::confusion(halves, result.vertices.classes, 2).balanced_accuracy();
  std::cout << "balanced accuracy on another sheet: " << accuracy << '\n';
  return accuracy > 0.9 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

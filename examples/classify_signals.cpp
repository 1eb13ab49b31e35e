// Tells a sound bearing from one that rings now and then, and asks the model why.

#include <dynsurf/series/explain.hpp>

#include <cmath>
#include <iostream>
#include <vector>

namespace {

/// Noise, and in a faulty bearing a ringing at 0.2 cycles a frame that dies away.
Eigen::MatrixXd vibration(bool faulty, dynsurf::Random& random) {
  Eigen::MatrixXd signal = random.normal(300 + random.below(200), 1);
  const dynsurf::Index start = random.below(240);
  for (int t = 0; faulty && t < 60; ++t)
    signal(start + t) += 4 * std::pow(0.97, t) * std::sin(1.257 * t);
  return signal;
}

}  // namespace

int main() try {
  dynsurf::Random random(1);
  std::vector<Eigen::MatrixXd> signals;
  std::vector<int> labels;
  for (int i = 0; i < 40; ++i) {
    labels.push_back(i % 2);
    signals.push_back(vibration(i % 2 == 1, random));
  }
  const auto model = dynsurf::train(signals, labels);

  const std::vector unseen{vibration(false, random), vibration(true, random)};
  const auto result = dynsurf::classify(model, unseen);
  const dynsurf::Explanation why = dynsurf::explain(model, unseen[1]);
  const dynsurf::NaturalMode& mode = why.codewords.at(0).modes.at(0);
  std::cout << "class " << result.classes[1] << " with confidence " << result.confidence[1]
            << ", for frames " << why.stretches.at(0).begin << " to " << why.stretches.at(0).end
            << ", which ring at " << mode.frequency << " cycles a frame with a damping of "
            << mode.damping << '\n';
  return result.classes == std::vector{0, 1} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

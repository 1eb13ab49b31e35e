// Needs the one library that dynsurf::classifier links.

#include <dynsurf/learn/svm_training.hpp>

#include <cstdlib>
#include <vector>

int main() try {
  const std::vector items{1, 2, 3, 20, 21, 22};
  const std::vector labels{0, 0, 0, 1, 1, 1};
  const auto gap = [](int a, int b) { return std::abs(a - b); };
  return dynsurf::train_svm(items, gap, labels, {}).search.balanced_accuracy == 1 ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}

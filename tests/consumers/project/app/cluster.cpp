#include <dynsurf/cluster/k_medoids.hpp>

#include <cstdlib>
#include <vector>

int main() try {
  const std::vector items{1, 2, 3, 20, 21, 22};
  const auto gap = [](int a, int b) { return std::abs(a - b); };
  return dynsurf::k_medoids(items, gap, {.k = 2}).cost == 4 ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}

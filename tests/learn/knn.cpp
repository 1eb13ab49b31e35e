#include <dynsurf/learn/knn.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

TEST_CASE("k-NN takes the majority, and the nearest in a tie") {
  using namespace dynsurf;
  const std::vector<double> references{0, 1, 2, 3, 10};
  const std::vector labels{0, 0, 0, 1, 0};
  const auto vote = [&](Index k, const KnnOptions& options = {}) {
    return knn_scores(nearest(references, std::vector{2.9, 2.1}, Gap{}, k), labels, options);
  };
  CHECK(best_classes(vote(1)) == std::vector{1, 0});
  CHECK(best_classes(vote(2)) == std::vector{1, 0});
  CHECK(best_classes(vote(3)) == std::vector{0, 0});
  CHECK(vote(3)(0, 1) == Approx(1.0 / 3));
  CHECK(vote(3, {.balanced = true})(0, 1) == Approx(1 / (1 + 2.0 / 4)));
  CHECK_THROWS_WITH(knn_scores(nearest(references, references, Gap{}, 1), std::vector{0, 1}),
                    says("reference 2 has no label"));
}

#include <dynsurf/bag/codebook.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <limits>

TEST_CASE("every codebook method picks the centre of each group") {
  using namespace dynsurf;
  const std::vector<double> items{0, 1, 2, 50, 51, 52, 100, 101, 102};
  const auto method = GENERATE(CodebookMethod::faster_pam, CodebookMethod::alternating,
                               CodebookMethod::mds_k_means);
  auto codebook = make_codebook(items, Gap{}, {.size = 3, .method = method, .restarts = 20});
  std::ranges::sort(codebook.words);
  CHECK(codebook.words == std::vector<double>{1, 51, 101});
  CHECK(codebook.max_distance == 102);
  CHECK(novelty(codebook, std::vector<double>{51, 300}, Gap{}) == Eigen::Vector2d(0, 199));

  const auto same = make_codebook(std::vector(5, 2.0), Gap{}, {.size = 3, .method = method});
  CHECK(same.words == std::vector(3, 2.0));
  CHECK(same.max_distance == 0);

  const std::vector<double> lost{0, 3, 4, std::numeric_limits<double>::infinity()};
  CHECK(make_codebook(lost, Gap{}, {.size = 2, .method = method}).max_distance == 4);
  CHECK_THROWS_WITH(make_codebook(items, Gap{}, {.size = 10}), says("size is 10"));
}

TEST_CASE("a codebook of very many items is drawn from a sample of all of them") {
  std::vector<double> items(200'000);
  for (int i = 0; i < 200'000; ++i) items[i] = i < 100'000 ? 0 : 10;
  const auto codebook = dynsurf::make_codebook(items, Gap{}, {.size = 2, .sample_size = 100});
  CHECK(codebook.words == std::vector<double>{0, 10});
}

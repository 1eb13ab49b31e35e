#include <dynsurf/core/parallel.hpp>
#include <dynsurf/core/progress.hpp>

#include "support/catch.hpp"
#include "support/threads.hpp"

#include <vector>

using namespace dynsurf;

TEST_CASE("parallel_chunks visits every index once", "[parallel]") {
  std::vector<int> visits(1001);
  parallel_chunks(1001, 64, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) ++visits[i];
  });
  CHECK(visits == std::vector<int>(1001, 1));
}

TEST_CASE("parallel_tasks runs each task once, whatever is left over", "[parallel]") {
  std::vector<int> visits(7);
  with_threads(3, [&] { parallel_tasks(7, [&](Index i) { ++visits[i]; }); });
  CHECK(visits == std::vector<int>(7, 1));
}

TEST_CASE("parallel_for carries out the exception of the lowest index", "[parallel]") {
  const auto loop = [] { parallel_for(500, [](Index i) { require(i < 40, "index ", i); }); };
  for (const int threads : {1, 4}) CHECK_THROWS_WITH(with_threads(threads, loop), "index 40");
}

TEST_CASE("a progress callback hears every step and can cancel", "[parallel]") {
  Index heard = 0;
  ProgressCounter counter(
      [&](std::string_view, Index done, Index total) {
        heard = done;
        return done < total;
      },
      "counting", 100);
  parallel_for(99, [&](Index) { counter.advance(); });
  CHECK(heard == 99);
  CHECK_THROWS_AS(counter.advance(), Cancelled);
}

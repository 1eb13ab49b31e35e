#include <dynsurf/cluster/pairwise.hpp>

#include "support/catch.hpp"
#include "support/threads.hpp"

#include <atomic>
#include <cmath>
#include <deque>
#include <limits>
#include <memory>

namespace pairwise_test {
using namespace dynsurf;

struct Plain {
  double operator()(double a, double b) const { return std::abs(a - b); }
};

/// Its pair call is wrong, so only the hook can give the right matrix.
struct Batched {
  float operator()(double /*a*/, double /*b*/) const { return -1; }
  void batch(double one, std::span<const double> many, std::span<float> out) const {
    std::ranges::transform(many, out.begin(), [&](double x) { return float(std::abs(one - x)); });
  }
};

/// Every hook, on types that can be neither copied nor default-constructed.
struct Packed {
  struct Half {
    explicit Half(double x) : value(std::make_unique<double>(x / 2)) {}
    std::unique_ptr<double> value;
  };
  std::atomic<Index>* prepared;
  std::atomic<Index>* measured;

  Half prepare(double x) const {
    require(x >= 0, "too low");
    ++*prepared;
    return Half(x);
  }
  double operator()(const Half& /*a*/, const Half& /*b*/) const { return -1; }
  const Half* pack(std::span<const Half> many) const { return many.data(); }
  void batch(const Half& one, const Half* many, std::span<double> out) const {
    *measured += std::ssize(out);
    for (double& value : out) value = 2 * std::abs(*one.value - *(many++)->value);
  }
};

std::vector<double> squares(Index count) {
  std::vector<double> values(count);
  for (Index i = 0; i < count; ++i) values[i] = double(i * i);
  return values;
}

Matrix<double> gaps(Index rows, Index cols) {
  return Matrix<double>::NullaryExpr(rows, cols,
                                     [](Index i, Index j) { return std::abs(i * i - j * j); });
}

TEST_CASE("pairwise fills the matrix through each hook, at sizes around a tile") {
  const Index n = GENERATE(0, 1, 2, 63, 64, 65, 130, 1100);
  const int threads = GENERATE(1, 3);
  const std::vector<double> items = squares(n);
  const std::deque<double> scattered(items.begin(), items.end());
  const Matrix<double> expected = gaps(n, n);
  std::atomic<Index> prepared = 0;
  std::atomic<Index> measured = 0;
  with_threads(threads, [&] {
    CHECK(pairwise(items, Plain{}) == expected);
    CHECK(pairwise(items, Batched{}).cast<double>() == expected);
    CHECK(pairwise(scattered, Batched{}).cast<double>() == expected);
    CHECK(pairwise(items, Packed{&prepared, &measured}) == expected);
    CHECK(prepared == n);
    CHECK(measured == n * (n - 1) / 2);
    CHECK(pairwise(squares(70), items, Packed{&prepared, &measured}) == gaps(70, n));
    CHECK(pairwise(items, squares(70), Batched{}).cast<double>() == gaps(n, 70));
  });
}

TEST_CASE("pairwise does not copy items") {
  std::deque<std::unique_ptr<int>> items;
  for (const int value : {1, 4}) items.push_back(std::make_unique<int>(value));
  CHECK(pairwise(items, [](const auto& a, const auto& b) { return std::abs(*a - *b); })(0, 1) == 3);
}

TEST_CASE("pairwise names the items that it refuses, and accepts infinity") {
  std::vector<double> items = squares(100);
  items[70] = std::numeric_limits<double>::infinity();
  CHECK(std::isinf(pairwise(items, Plain{})(70, 3)));
  items[70] = std::nan("");
  CHECK_THROWS_WITH(pairwise(items, Plain{}), says("items 0 and 70 is nan"));
  CHECK_THROWS_WITH(pairwise(squares(2), items, Plain{}), says("items 0 and 70 is nan"));
  CHECK_THROWS_WITH(pairwise(squares(2), std::minus<double>{}), says("items 0 and 1 is -1"));
  std::atomic<Index> calls = 0;
  CHECK_THROWS_WITH(pairwise(squares(2), items, Packed{&calls, &calls}), says("item 70: too low"));
}

}  // namespace pairwise_test

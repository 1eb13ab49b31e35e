// A distance that does its per-item work once, and measures one item against many at a time.

#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/core/random.hpp>

#include <algorithm>
#include <iostream>
#include <span>
#include <vector>

using Eigen::VectorXd;

/// 1 − the correlation of two signals of equal length.
struct Decorrelation {
  // Once per item.
  VectorXd prepare(const VectorXd& signal) const {
    return (signal.array() - signal.mean()).matrix().normalized();
  }

  // The one call that every distance has. Here it receives prepared items.
  double operator()(const VectorXd& a, const VectorXd& b) const {
    return std::max(1 - a.dot(b), 0.0);
  }

  // Once per group of items: any layout that suits `batch`.
  Eigen::MatrixXd pack(std::span<const VectorXd> many) const {
    Eigen::MatrixXd rows(many.size(), many[0].size());
    for (Eigen::Index i = 0; i < rows.rows(); ++i) rows.row(i) = many[i];
    return rows;
  }

  // From one item to the first `out.size()` of a group.
  void batch(const VectorXd& one, const Eigen::MatrixXd& rows, std::span<double> out) const {
    Eigen::Map<VectorXd> distances(out.data(), std::ssize(out));
    distances.noalias() = rows.topRows(distances.size()) * one;
    distances = (1 - distances.array()).max(0);
  }
};

// A hook with the wrong signature would be passed over in silence.
static_assert(dynsurf::Preparing<Decorrelation, VectorXd>);
static_assert(dynsurf::Packing<Decorrelation, VectorXd>);

int main() try {
  dynsurf::Random random(1);
  std::vector<VectorXd> signals(200);
  for (VectorXd& signal : signals) signal = random.normal(50, 1);

  const Decorrelation distance;
  const auto hooked = dynsurf::pairwise(signals, distance);
  const auto plain = dynsurf::pairwise(signals, [&](const VectorXd& a, const VectorXd& b) {
    return distance(distance.prepare(a), distance.prepare(b));
  });

  const double gap = (hooked - plain).cwiseAbs().maxCoeff();
  std::cout << "with and without the hooks, the distances differ by " << gap << '\n';
  return gap < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

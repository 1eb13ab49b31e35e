#include <dynsurf/cluster/mds.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <numbers>

TEST_CASE("classical_mds reproduces Euclidean distances") {
  Blobs blobs(GENERATE(1, 2, 5, 200), 2, 3, 1);
  if (GENERATE(false, true)) {  // A circle, whose two eigenvalues are equal.
    const auto count = blobs.points.rows();
    for (int i = 0; i < count; ++i) {
      const double angle = 2 * std::numbers::pi * i / double(count);
      blobs.points.row(i) << std::cos(angle), std::sin(angle), 0, 0;
    }
  }
  const dynsurf::Matrix<double> distances = blobs.distances();
  blobs.points = dynsurf::classical_mds(distances, 6);
  CHECK((blobs.distances() - distances).cwiseAbs().maxCoeff() < 1e-6);
  CHECK(blobs.points.rightCols(2).norm() < 1e-5);
  CHECK_THROWS_WITH(dynsurf::classical_mds(distances, 0), says("dimensions is 0"));
}

TEST_CASE("classical_mds puts the widest axis first") {
  Blobs blobs(300, 2, 0, 2, 60);
  blobs.points.col(7) *= 30;
  const dynsurf::Vector<double> axis = blobs.points.col(7).array() - blobs.points.col(7).mean();
  const dynsurf::Vector<double> found = dynsurf::classical_mds(blobs.distances(), 1);
  CHECK(std::abs(found.dot(axis)) == Approx(axis.squaredNorm()).epsilon(1e-3));
}

#include <dynsurf/learn/histogram_distance.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

namespace histogram_distance_test {
using namespace dynsurf;

double by_definition(HistogramKernel kernel, const RowMatrix<double>& rows, Index i, Index j) {
  double sum = 0;
  for (Index bin = 0; bin < rows.cols(); ++bin) {
    const double x = rows(i, bin);
    const double y = rows(j, bin);
    if (kernel == HistogramKernel::chi_square && x + y > 0) sum += (x - y) * (x - y) / (x + y);
    if (kernel == HistogramKernel::laplacian) sum += std::abs(x - y);
    if (kernel == HistogramKernel::sub_linear) sum += std::sqrt(std::abs(x - y));
    if (kernel == HistogramKernel::gaussian) sum += (x - y) * (x - y);
  }
  return sum;
}

TEST_CASE("histogram distances follow Eq. 13 and 14, empty bins included") {
  const auto kernel = GENERATE(HistogramKernel::chi_square, HistogramKernel::laplacian,
                               HistogramKernel::sub_linear, HistogramKernel::gaussian);
  const RowMatrix<double> rows = Blobs(101, 2, 1, 1, 7).points.cwiseMax(0);
  const Matrix<double> expected = Matrix<double>::NullaryExpr(
      101, 101, [&](Index i, Index j) { return by_definition(kernel, rows, i, j); });
  CHECK(histogram_distances(rows, kernel).isApprox(expected, 1e-13));
  CHECK(histogram_distances(Matrix<float>(rows.cast<float>()), kernel)
            .cast<double>()
            .isApprox(expected, 1e-5));
  CHECK(histogram_distances(rows, rows.topRows(3), kernel).isApprox(expected.leftCols(3), 1e-13));
}

TEST_CASE("histogram distances refuse bad bins by name") {
  RowMatrix<double> rows = RowMatrix<double>::Ones(4, 3);
  CHECK_THROWS_WITH(histogram_distances(rows, RowMatrix<double>(1, 2), HistogramKernel::laplacian),
                    says("2 bins"));
  rows(2, 1) = -1;
  CHECK(histogram_distances(rows, HistogramKernel::laplacian)(0, 2) == 2);
  CHECK_THROWS_WITH(histogram_distances(rows, HistogramKernel::chi_square),
                    says("bin 1 of histogram 2 is -1"));
  rows(2, 1) = std::nan("");
  CHECK_THROWS_WITH(histogram_distances(rows, HistogramKernel::gaussian), says("is nan"));
}

}  // namespace histogram_distance_test

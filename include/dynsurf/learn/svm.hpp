#pragma once
/// @file
/// Trained support vector machines, as plain data, and their predictions. Nothing here needs
/// libsvm; training is in learn/svm_training.hpp.

#include <dynsurf/cluster/nearest.hpp>
#include <dynsurf/learn/detail/margins.hpp>
#include <dynsurf/learn/histogram_distance.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace dynsurf {

/// One-against-one machines under the kernel exp(−γ·d) (Eq. 12), for any distance d.
///
/// With Kᵢ the kernel between a query and support vector i, the margin of class a over class b is
/// `bias(a, b)` + Σ `coefficients(i, b)`·Kᵢ over the vectors of a − Σ `coefficients(i, a)`·Kᵢ over
/// those of b. A class scores its least margin over the others.
struct KernelMachine {
  double gamma = 1;             ///< γ, in the inverse units of the distance.
  std::vector<Index> counts;    ///< Per class, its support vectors. They are listed class by class.
  Matrix<double> coefficients;  ///< Support vectors × classes.
  Matrix<double> bias;          ///< Classes × classes, antisymmetric.
  /// Per support vector, its row among the distances that are scored. Empty for the same order.
  std::vector<Index> rows{};
};

/// A machine over histograms or other feature vectors.
template <Real Scalar = double>
struct Svm {
  HistogramKernel kernel = HistogramKernel::chi_square;  ///< The distance.
  RowMatrix<Scalar> vectors;                             ///< Support vectors × bins.
  KernelMachine machine;                                 ///< Their weights.
};

/// A machine whose support vectors are some of its training samples.
struct TrainedMachine {
  KernelMachine machine;       ///< The weights.
  std::vector<Index> support;  ///< Those samples' positions, ascending.
};

/// Checks that a machine, read from a file for instance, is whole and has `vectors` support
/// vectors.
/// @throws InvalidInput if not.
inline void check_machine(const KernelMachine& machine, Index vectors) {
  const Index classes = std::ssize(machine.counts);
  Index total = 0;
  for (const Index count : machine.counts) {
    require(count >= 0 && count <= vectors, "a class of the SVM has ", count, " of ", vectors,
            " support vectors");
    total += count;
  }
  require(total > 0 && total == vectors, "the SVM has ", total, " support vectors, but ", vectors,
          " were given");
  require(machine.coefficients.rows() == total && machine.coefficients.cols() == classes &&
              machine.bias.rows() == classes && machine.bias.cols() == classes,
          "the SVM's coefficients must be ", total, " by ", classes, " and its bias ", classes,
          " by ", classes);
  require(machine.gamma > 0 && std::isfinite(machine.gamma), "the SVM's gamma is ", machine.gamma,
          ": it must be positive and finite");
  require(
      machine.rows.empty() ||
          (std::ssize(machine.rows) == total &&
           std::ranges::all_of(machine.rows, [=](Index row) { return row >= 0 && row < total; })),
      "the SVM's rows must be ", total, " numbers from 0 to ", total - 1);
  const auto finite = [](const Matrix<double>& values) {
    return std::isfinite(std::reduce(values.data(), values.data() + values.size()));
  };
  require(finite(machine.coefficients) && finite(machine.bias),
          "the SVM's coefficients and bias must be finite");
}

/// Class scores, queries × classes, from `distances`, support vectors × queries. Training lists
/// its support vectors in the order of the samples.
///
/// A score is positive where the class beats every other, and 1 on the edge of its margin.
/// @throws InvalidInput if the sizes disagree, or a distance is negative or NaN.
template <DenseMatrix M>
[[nodiscard]] Matrix<double> svm_scores(const KernelMachine& machine, const M& distances) {
  check_machine(machine, distances.rows());
  Matrix<double> scores(distances.cols(), std::ssize(machine.counts));
  detail::stream_columns(distances, detail::query_scorer(machine, scores));
  return scores;
}

/// The same from the support vectors as items, which the queries stream past.
template <Items Vectors, Items Queries, Distance<ItemOf<Vectors>> D>
  requires std::same_as<ItemOf<Vectors>, ItemOf<Queries>>
[[nodiscard]] Matrix<double> svm_scores(const KernelMachine& machine, const Vectors& vectors,
                                        const Queries& queries, const D& distance) {
  check_machine(machine, std::ranges::ssize(vectors));
  Matrix<double> scores(std::ranges::ssize(queries), std::ssize(machine.counts));
  detail::stream_distances(detail::Selection(vectors), detail::Selection(queries), distance,
                           detail::query_scorer(machine, scores));
  return scores;
}

/// The same for `histograms`, queries × bins.
/// @throws InvalidInput if the sizes disagree, or a bin is not valid for the kernel.
template <Real Scalar, DenseMatrix M>
[[nodiscard]] Matrix<double> svm_scores(const Svm<Scalar>& svm, const M& histograms) {
  detail::check_bins(svm.vectors.cols(), histograms.cols());
  return svm_scores(svm.machine, detail::HistogramRows<Scalar>(svm.vectors, svm.kernel).rows(),
                    detail::HistogramRows<Scalar>(histograms, svm.kernel).rows(),
                    detail::HistogramDistance<Scalar>{svm.kernel});
}

/// A machine with its support vectors, as a `Classifier`.
struct SvmClassifier {
  References vectors;     ///< The support vectors.
  KernelMachine machine;  ///< Their weights.

  /// Samples × classes.
  template <std::same_as<float> Scalar>
  [[nodiscard]] Matrix<double> scores(const RowMatrix<Scalar>& features) const {
    return svm_scores(machine, Matrix<Scalar>(reference_distances(vectors, features)));
  }
};

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Matrix<double> svm_scores(const KernelMachine&, const Matrix<float>&);
#endif

}  // namespace dynsurf

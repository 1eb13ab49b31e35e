// The templates of cluster/ that separate compilation builds once.

#include <dynsurf/cluster/k_means.hpp>
#include <dynsurf/cluster/k_medoids.hpp>

namespace dynsurf {

template KMeans k_means<>(const Matrix<double>&, const KMeansOptions&);

namespace detail {

template class DistanceTable<double>;
template class DistanceTable<float>;
template Matrix<double> symmetric_matrix(
    Index, const std::function<void(Index, Index, std::span<double>)>&);
template std::pair<Clustering, DistanceTable<double>> find_medoids(const MatrixView<double>&,
                                                                   const KMedoidsOptions&);
template MedoidSample draw_sample<>(Index, std::size_t, const KMedoidsOptions&);

}  // namespace detail
}  // namespace dynsurf

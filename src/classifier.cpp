// The templates of the surface classifier and its clustering that separate compilation builds once.

#include <dynsurf/cluster/k_means.hpp>
#include <dynsurf/cluster/k_medoids.hpp>
#include <dynsurf/surface/capture_distances.hpp>
#include <dynsurf/surface/classifier.hpp>
#include <dynsurf/surface/detail/deformation.hpp>
#include <dynsurf/surface/oscillations.hpp>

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

template Folds make_folds<>(std::span<const int>, std::span<const int>, int);
template Matrix<float> histogram_distances(const RowMatrix<float>&, HistogramKernel);
template Matrix<float> reference_distances<>(const References&, const RowMatrix<float>&);
template Matrix<double> svm_scores(const KernelMachine&, const Matrix<float>&);

template Deformation measure_deformation<>(const PatchSignals&, Index, Index, const Blend&,
                                           const LoosenessOptions&);
template Classification classify(const Model<>&, const PatchSignals&, const ClassifyOptions&);
template Model<> train(std::span<const LabelledSignals>, const std::vector<std::string>&,
                       const Method<>&, const TrainOptions&);
template Segmentation segment(const PatchSignals&, const SegmentOptions&, const Method<>&);

template Matrix<float> capture_distances(std::span<const PatchSignals>,
                                         const CaptureDistanceOptions&, const GainDistance&);
template std::vector<Oscillation> patch_oscillations<>(const PatchSignals&,
                                                       const OscillationOptions&);

}  // namespace dynsurf

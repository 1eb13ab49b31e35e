// The templates of the surface classifier, with its learners and its files, that separate
// compilation builds once.

#include <dynsurf/io/model_file.hpp>
#include <dynsurf/surface/capture_distances.hpp>
#include <dynsurf/surface/classifier.hpp>
#include <dynsurf/surface/oscillations.hpp>

namespace dynsurf {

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

template std::string model_text(const Model<>&);
template Model<> parse_model<>(std::string_view, const Path&);

}  // namespace dynsurf

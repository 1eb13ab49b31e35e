#pragma once
/// @file
/// Labelled signals from the UCR and UEA archives' files; models of signals, and SVMs, as versioned
/// JSON files. Every later release opens what this one writes.

#include <dynsurf/io/detail/archive_parser.hpp>
#include <dynsurf/io/detail/series_members.hpp>
#include <dynsurf/io/output.hpp>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dynsurf {

/// Signals and their classes.
struct LabelledSeries {
  std::vector<Matrix<double>> signals;   ///< Each frames × outputs, with NaN for what is missing.
  std::vector<int> labels;               ///< Per signal, a position in `class_names`.
  std::vector<std::string> class_names;  ///< In order of first appearance.
};

/// As `read_series`, from a file's `bytes`. `name` appears in messages.
[[nodiscard]] inline LabelledSeries parse_series(std::string_view bytes, const Path& name,
                                                 std::vector<std::string> class_names = {}) {
  LabelledSeries set{{}, {}, std::move(class_names)};
  detail::ArchiveParser(name).parse(bytes, set);
  return set;
}

/// Reads a `.ts` file, or a table with a row for each signal: its label, then its values.
///
/// Pass the `class_names` of a training set when reading its test set, so that the numbers agree.
/// @throws FileError if the file is unreadable or malformed, or has time stamps or no classes.
[[nodiscard]] inline LabelledSeries read_series(const Path& file,
                                                std::vector<std::string> class_names = {}) {
  return parse_series(read_file(file), file, std::move(class_names));
}

/// The text of a model's file. Parts of your own must be `Storable`, or list their `members`.
template <Describer T, Classifier C>
[[nodiscard]] std::string model_text(const SeriesModel<T, C>& model) {
  return detail::stored_text(detail::series_format, model);
}

/// Writes a model of signals, whole or not at all.
/// @throws FileError if the file cannot be written.
template <Describer T, Classifier C>
void write_model(const Path& file, const SeriesModel<T, C>& model) {
  write_file(file, model_text(model));
}

/// As `read_series_model`, from a file's `bytes`. `name` appears in messages.
template <class M = SeriesModel<>>
[[nodiscard]] M parse_series_model(std::string_view bytes, const Path& name) {
  return detail::parse_checked<M>(detail::series_format, bytes, name);
}

/// Reads a model of the type `M` that `train` returned.
/// @throws FileError if the file is unreadable, damaged, of a newer version or of other parts.
template <class M = SeriesModel<>>
[[nodiscard]] M read_series_model(const Path& file) {
  return parse_series_model<M>(read_file(file), file);
}

/// What `train_svm` gives as its `model`.
template <class T>
concept TrainedSvm =
    std::same_as<T, Svm<float>> || std::same_as<T, Svm<double>> || std::same_as<T, TrainedMachine>;

/// Writes an SVM, whole or not at all.
/// @throws FileError if the file cannot be written. InvalidInput if the SVM is not whole.
template <TrainedSvm T>
void write_svm(const Path& file, const T& svm) {
  detail::validate(svm);
  write_file(file, detail::stored_text(detail::svm_format, svm));
}

/// Reads an SVM of the type that was written.
/// @throws FileError if the file is unreadable, damaged or of a newer version.
template <TrainedSvm T = Svm<double>>
[[nodiscard]] T read_svm(const Path& file) {
  return detail::parse_checked<T>(detail::svm_format, read_file(file), file);
}

}  // namespace dynsurf

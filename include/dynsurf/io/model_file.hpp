#pragma once
/// @file
/// Models of surfaces as versioned JSON files. Every later release opens what this one writes.

#include <dynsurf/io/detail/model_members.hpp>
#include <dynsurf/io/output.hpp>

#include <string>
#include <string_view>

namespace dynsurf {

/// The version of the model format that `write_model` writes, and the newest that is read.
inline constexpr int model_version = 2;

/// A distance that a model file can name.
template <class D>
concept StorableDistance = SystemDistance<D> && Storable<D>;

namespace detail {
inline constexpr StoredFormat model_format{"dynsurf-model", "model", model_version};
}  // namespace detail

/// The text of a model's file.
/// @throws InvalidInput if the model is not whole, or its feature was not `Storable`.
template <StorableDistance D, Classifier C>
[[nodiscard]] std::string model_text(const Model<D, C>& model) {
  model.validate();
  require(!model.feature.name.empty(), "the model's feature has no name to be saved under");
  return detail::stored_text(detail::model_format, model);
}

/// Writes a model, whole or not at all.
/// @throws FileError if the file cannot be written.
template <StorableDistance D, Classifier C>
void write_model(const Path& file, const Model<D, C>& model) {
  write_file(file, model_text(model));
}

/// As `read_model`, from a file's `bytes`. `name` appears in messages.
template <StorableDistance D = GainDistance, Classifier C = PatchClassifier>
[[nodiscard]] Model<D, C> parse_model(std::string_view bytes, const Path& name) {
  return detail::parse_stored(detail::model_format, bytes, name,
                              [](const detail::JsonReader& at, int version) {
                                Model<D, C> model = [&] {
                                  if constexpr (std::same_as<C, PatchClassifier>) {
                                    if (version == 1) return detail::read_model_version_1<D>(at);
                                  }
                                  Model<D, C> current;
                                  detail::members(at, current);
                                  return current;
                                }();
                                model.validate();
                                return model;
                              });
}

/// Reads a model that was trained with the distance `D`, and a learner of `C`.
/// @throws FileError if the file is unreadable, damaged, of a newer version or of other parts.
template <StorableDistance D = GainDistance, Classifier C = PatchClassifier>
[[nodiscard]] Model<D, C> read_model(const Path& file) {
  return parse_model<D, C>(read_file(file), file);
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template std::string model_text(const Model<>&);
extern template Model<> parse_model<>(std::string_view, const Path&);
#endif

}  // namespace dynsurf

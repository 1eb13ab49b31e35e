#pragma once
/// @file
/// What a distance or a feature offers so that a model file can name and rebuild it.

#include <dynsurf/core/error.hpp>

#include <concepts>
#include <map>
#include <string>
#include <string_view>

namespace dynsurf {

/// Numbers by name.
using Parameters = std::map<std::string, double>;

/// A part that can be saved: `T::from_parameters(part.parameters())` behaves as `part` does.
template <class T>
concept Storable = requires(const T& part, const Parameters& parameters) {
  { T::name } -> std::convertible_to<std::string_view>;
  { part.parameters() } -> std::same_as<Parameters>;
  { T::from_parameters(parameters) } -> std::same_as<T>;
};

/// The parameter called `name`.
/// @throws InvalidInput if there is none.
[[nodiscard]] inline double parameter(const Parameters& parameters, const std::string& name) {
  const auto found = parameters.find(name);
  require(found != parameters.end(), "the parameter '", name, "' is missing");
  return found->second;
}

}  // namespace dynsurf

#pragma once
/// @file
/// Writes and reads the members of a struct as JSON, from one list of them.

#include <dynsurf/core/error.hpp>
#include <dynsurf/core/types.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// The names of an enumeration's values, in their order.
using EnumNames = std::initializer_list<std::string_view>;

/// Stores members in a JSON object. A matrix is a list of rows.
class JsonWriter {
 public:
  explicit JsonWriter(nlohmann::json& object) : object_(object) {}

  template <class T>
  void operator()(const char* key, const T& value) const {
    if constexpr (DenseMatrix<T>) {
      nlohmann::json& rows = object_[key] = nlohmann::json::array();
      for (Index i = 0; i < value.rows(); ++i) {
        nlohmann::json& row = rows.emplace_back(nlohmann::json::array());
        for (Index j = 0; j < value.cols(); ++j) row.push_back(value(i, j));
      }
    } else {
      object_[key] = value;
    }
  }

  template <class Enum>
  void operator()(const char* key, Enum value, EnumNames names) const {
    object_[key] = std::string(names.begin()[static_cast<int>(value)]);
  }

  /// A matrix, list or `std::optional` that is left out if it holds nothing.
  template <class T>
  void unless_empty(const char* key, const T& value) const {
    if constexpr (requires { value.has_value(); }) {
      if (value) (*this)(key, *value);
    } else {
      if (value.size() != 0) (*this)(key, value);
    }
  }

  [[nodiscard]] JsonWriter section(const char* key) const { return JsonWriter(object_[key]); }

  /// Calls `members(archive, item)` for each item of a list of objects.
  template <class T, class Members>
  void list(const char* key, const std::vector<T>& items, const Members& members) const {
    nlohmann::json& list = object_[key] = nlohmann::json::array();
    for (const T& item : items) members(JsonWriter(list.emplace_back()), item);
  }

 private:
  nlohmann::json& object_;
};

/// Reads what `JsonWriter` stored. Each failure is an `InvalidInput` that names the member.
class JsonReader {
 public:
  explicit JsonReader(const nlohmann::json& object, std::string place = "")
      : object_(object), place_(std::move(place)) {}

  template <class T>
  void operator()(const char* key, T& value) const {
    read(member(key), place_ + key, value);
  }

  template <class Enum>
  void operator()(const char* key, Enum& value, EnumNames names) const {
    std::string name;
    (*this)(key, name);
    const auto found = std::ranges::find(names, name);
    require(found != names.end(), place_, key, " is '", name, "', which is unknown");
    value = static_cast<Enum>(found - names.begin());
  }

  [[nodiscard]] bool has(const char* key) const { return object_.contains(key); }

  template <class T>
  void unless_empty(const char* key, T& value) const {
    if (!has(key)) return;
    if constexpr (requires { value.has_value(); }) {
      (*this)(key, value.emplace());
    } else {
      (*this)(key, value);
    }
  }

  [[nodiscard]] JsonReader section(const char* key) const {
    return JsonReader(member(key), place_ + key + '.');
  }

  template <class T, class Members>
  void list(const char* key, std::vector<T>& items, const Members& members) const {
    const nlohmann::json& list = member(key);
    require(list.is_array(), place_, key, " is not a list");
    for (const nlohmann::json& item : list) {
      const JsonReader reader(item, concat(place_, key, '[', items.size(), "]."));
      members(reader, items.emplace_back());
    }
  }

 private:
  [[nodiscard]] const nlohmann::json& member(const char* key) const {
    require(has(key), place_, key, " is missing");
    return object_[key];
  }

  template <class T>
  static void read(const nlohmann::json& from, const std::string& place, T& value) {
    if constexpr (std::same_as<T, bool>) {
      require(from.is_boolean(), place, " is not true or false");
    } else if constexpr (std::integral<T>) {
      require(from.is_number_unsigned()
                  ? std::in_range<T>(from.get<std::uint64_t>())
                  : from.is_number_integer() && std::in_range<T>(from.get<std::int64_t>()),
              place, " is not a whole number in range");
    } else if constexpr (Real<T>) {
      constexpr double limit = std::same_as<T, float> ? 1e38 : 1e300;
      require(from.is_number() && std::abs(from.get<double>()) < limit, place,
              " is not a number in range");
    } else {
      require(from.is_string(), place, " is not text");
    }
    from.get_to(value);
  }

  template <class T>
  static void read(const nlohmann::json& from, const std::string& place, std::vector<T>& values) {
    require(from.is_array(), place, " is not a list");
    values.clear();
    for (const nlohmann::json& item : from) read(item, place, values.emplace_back());
  }

  template <class T>
  static void read(const nlohmann::json& from, const std::string& place,
                   std::map<std::string, T>& values) {
    require(from.is_object(), place, " is not an object");
    for (const auto& [key, item] : from.items()) read(item, concat(place, '.', key), values[key]);
  }

  template <DenseMatrix M>
  static void read(const nlohmann::json& from, const std::string& place, M& matrix) {
    std::vector<std::vector<typename M::Scalar>> rows;
    read(from, place, rows);
    const Index cols =
        rows.empty() ? std::max<Index>(M::ColsAtCompileTime, 0) : std::ssize(rows[0]);
    for (const auto& row : rows)
      require(std::ssize(row) == cols, place, " has rows of unequal length");
    require(
        (M::RowsAtCompileTime != 1 || rows.size() == 1) && (M::ColsAtCompileTime != 1 || cols == 1),
        place, " is not a vector");
    matrix.resize(std::ssize(rows), cols);
    for (Index i = 0; i < matrix.size(); ++i) matrix(i / cols, i % cols) = rows[i / cols][i % cols];
  }

  const nlohmann::json& object_;
  std::string place_;
};

}  // namespace dynsurf::detail

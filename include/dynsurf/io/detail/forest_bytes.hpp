#pragma once
/// @file
/// The members of a forest, in the order of its file.

#include <dynsurf/io/detail/binary.hpp>
#include <dynsurf/io/file.hpp>
#include <dynsurf/track/forest.hpp>

#include <boost/crc.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace dynsurf::detail {

inline constexpr std::string_view forest_signature = "dynsurf forest\r\n";

[[nodiscard]] inline std::uint32_t forest_checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

struct ForestWriter {
  std::string bytes;

  template <class Stored, class T>
  void number(const T& value) {
    append_bytes(bytes, static_cast<Stored>(value));
  }
  template <class T>
  void count(const std::vector<T>& items, std::size_t /*item_bytes*/) {
    number<std::uint32_t>(items.size());
  }
  template <class T>
  void presence(const std::optional<T>& item) {
    number<std::uint8_t>(item.has_value());
  }
};

struct ForestReader {
  std::string_view bytes;

  template <class Stored, class T>
  void number(T& value) {
    require(bytes.size() >= sizeof(Stored), "it ends too soon");
    value = static_cast<T>(from_bytes<Stored>(&bytes.front()));
    bytes.remove_prefix(sizeof(Stored));
  }
  /// No more is allocated than the rest of the file could fill.
  template <class T>
  void count(std::vector<T>& items, std::size_t item_bytes) {
    std::size_t size = 0;
    number<std::uint32_t>(size);
    require(size <= bytes.size() / item_bytes, "it ends too soon");
    items.resize(size);
  }
  template <class T>
  void presence(std::optional<T>& item) {
    bool present = false;
    number<std::uint8_t>(present);
    if (present) item.emplace();
  }
};

/// The layout after the checksum, for writing and reading alike.
template <class File, class Data>
void visit_forest(File& file, Data& data) {
  const auto all = [&]<class Stored>(Stored, auto& values) {
    for (auto& value : values) file.template number<Stored>(value);
  };
  const auto each = [&]<class Stored>(Stored, auto&... values) {
    (file.template number<Stored>(values), ...);
  };
  each(std::uint32_t{}, data.template_vertices);
  each(double{}, data.cell);
  all(double{}, data.up);
  file.presence(data.torso);
  if (auto& torso = data.torso) {
    for (auto* joint : {&torso->centre, &torso->left_shoulder, &torso->right_shoulder}) {
      all(double{}, *joint);
    }
  }
  file.count(data.sites, 36);
  for (auto& site : data.sites) {
    each(std::uint32_t{}, site.vertex);
    all(float{}, site.label);
  }
  file.count(data.trees, 10);
  for (auto& tree : data.trees) {
    file.count(tree.branches, 21);
    for (auto& branch : tree.branches) {
      all(std::int8_t{}, branch.pair.first);
      all(std::int8_t{}, branch.pair.second);
      each(std::uint8_t{}, branch.pair.axis, branch.pair.local, branch.channel);
      each(float{}, branch.threshold);
      all(std::int32_t{}, branch.children);
    }
    if constexpr (!std::is_const_v<Data>) tree.leaves.resize(tree.branches.size() + 1);
    for (auto& leaf : tree.leaves) {
      for (auto& mode : leaf) {
        each(std::uint16_t{}, mode.site);
        each(std::uint8_t{}, mode.share);
      }
    }
  }
}

}  // namespace dynsurf::detail

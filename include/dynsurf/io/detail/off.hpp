#pragma once
/// @file
/// The Object File Format of Geomview, in text and binary.

#include <dynsurf/io/detail/binary.hpp>
#include <dynsurf/io/detail/parsed_mesh.hpp>
#include <dynsurf/io/detail/text_reader.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace dynsurf::detail {

/// What the keyword and its prefixes say.
struct OffKeyword {
  int extras = 0;            ///< The numbers of a vertex's normal, colour and texture coordinates.
  bool homogeneous = false;  ///< A fourth coordinate divides the others.
  bool dimension = false;    ///< The dimension comes before the counts.
  bool binary = false;
};

/// Moves past the keyword, which may be absent or run into the first count.
[[nodiscard]] inline OffKeyword read_off_keyword(TextReader& text) {
  text.find_word();
  const char* const start = text.position();
  const std::string_view word = text.word();
  OffKeyword keyword;
  if (std::ranges::all_of(word, is_digit)) {
    text.seek(start);
    return keyword;
  }
  const std::size_t length = word.find("OFF");
  if (length == std::string_view::npos || word.find_first_not_of("STCN4n") != length) {
    text.unexpected(word, "the keyword of an OFF file");
  }
  const auto has = [&](char prefix) { return word.find(prefix) < length; };
  keyword = {(has('N') ? 3 : 0) + (has('C') ? 4 : 0) + (has('T') ? 2 : 0), has('4'), has('n')};
  text.seek(start + length + 3);
  keyword.binary = text.find_word() && text.rest().starts_with("BINARY");
  if (keyword.binary) text.next_line();
  return keyword;
}

/// The numbers of a text file. Whatever follows a row on its line is a colour or the like.
class OffText {
 public:
  /// Which rows may share or span lines.
  enum class Free : std::uint8_t { none, vertices, all };

  OffText(TextReader text, Free free) : text_(std::move(text)), free_(free) {
    text_.require_text();
    text_.ignore_line_ends(true);
  }

  [[nodiscard]] std::string_view rest() const { return text_.rest(); }
  std::int64_t integer() { return text_.integer(); }
  double real() { return text_.real(); }
  void end_counts() { end_vertex(1); }  // That of the edges, which may be missing from a line.
  void end_vertex(int extras) { end_row(free_ != Free::none, extras); }
  void end_face() { end_row(free_ == Free::all, 0); }

  /// Whether more faces follow. Some programs list the edges too, two numbers a line.
  bool goes_on() {
    if (free_ != Free::none) return text_.find_word();
    return !text_.word().empty() && !text_.word().empty() && !text_.word().empty() &&
           text_.more_on_line();
  }
  [[noreturn]] void fail(const std::string& cause) const { text_.fail(cause); }

 private:
  void end_row(bool free, int extras) {
    text_.ignore_line_ends(free);
    for (int i = 0; free && i < extras; ++i) text_.word();
    if (!free) text_.next_line();
    text_.find_word();
  }

  TextReader text_;
  Free free_;
};

/// The numbers of a binary file, of four bytes each.
class OffBinary {
 public:
  /// Geomview's is big-endian and counts the colour values of each face. OpenMesh's is not.
  struct Dialect {
    std::endian order;
    bool counts_colours;
  };

  OffBinary(const TextReader& text, Dialect dialect)
      : file_(text.file()), rest_(text.rest()), dialect_(dialect) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  std::int64_t integer() { return from_bytes<std::uint32_t>(take(1), dialect_.order); }
  double real() { return from_bytes<float>(take(1), dialect_.order); }
  void end_counts() { take(1); }
  void end_vertex(int extras) { take(extras); }
  void end_face() { take(dialect_.counts_colours ? integer() : 0); }
  [[nodiscard]] bool goes_on() const { return !is_padding(rest_); }
  [[noreturn]] void fail(const std::string& cause) const { fail_in(file_, cause); }

 private:
  const char* take(std::uint64_t count) {
    if (count > rest_.size() / 4) fail("the file is truncated");
    const char* const first = rest_.data();
    rest_.remove_prefix(4 * count);
    return first;
  }

  const Path& file_;
  std::string_view rest_;
  Dialect dialect_;
};

/// Reads all that follows the keyword from `numbers`: an `OffText` or an `OffBinary`.
template <class Numbers>
[[nodiscard]] ParsedMesh read_off(Numbers numbers, const OffKeyword& keyword,
                                  const FaceBytes& known) {
  if (keyword.dimension && numbers.integer() != 3) numbers.fail("the dimension is not 3");
  const std::int64_t vertices = numbers.integer();
  const std::int64_t faces = numbers.integer();
  const std::int64_t room = std::ssize(numbers.rest()) / 6;  // No row is shorter than "0 0 0\n".
  if (vertices < 0 || faces < 0 || vertices > room || faces > room - vertices) {
    numbers.fail(concat("the header claims ", vertices, " vertices and ", faces, " faces, which ",
                        numbers.rest().size(),
                        " bytes cannot hold: the file is truncated or damaged"));
  }
  numbers.end_counts();

  ParsedMesh mesh;
  mesh.coordinates.resize(3 * vertices);
  for (std::int64_t v = 0; v < vertices; ++v) {
    const std::span point(&mesh.coordinates[3 * v], 3);
    for (double& x : point) x = numbers.real();
    if (keyword.homogeneous) {
      const double weight = numbers.real();
      for (double& x : point) x /= weight;
    }
    numbers.end_vertex(keyword.extras);
  }
  if (faces > 0 &&
      mesh.skips_faces(concat(keyword.binary, " off ", faces), numbers.rest(), known)) {
    return mesh;
  }
  mesh.polygons.reserve_triangles(faces);
  for (std::int64_t f = 0; f < faces; ++f) {
    const std::int64_t corners = numbers.integer();
    if (corners < 3) numbers.fail("a face has fewer than 3 corners");
    for (std::int64_t c = 0; c < corners; ++c) {
      const std::int64_t index = numbers.integer();
      if (index < 0 || index >= vertices) numbers.fail(out_of_range(index, vertices));
      mesh.polygons.corners.push_back(static_cast<int>(index));
    }
    mesh.polygons.close();
    numbers.end_face();
  }
  if (numbers.goes_on()) numbers.fail(concat("there are more faces than the header's ", faces));
  return mesh;
}

[[nodiscard]] inline ParsedMesh parse_off(std::string_view bytes, const Path& file,
                                          const FaceBytes& known) {
  using enum std::endian;
  using enum OffText::Free;
  TextReader text(bytes, file, TextReader::Extent::header);
  const OffKeyword keyword = read_off_keyword(text);
  ParsedMesh mesh =
      keyword.binary
          ? first_reading<OffBinary::Dialect>(
                {{big, true}, {big, false}, {little, true}, {little, false}},
                [&](auto dialect) { return read_off(OffBinary(text, dialect), keyword, known); })
          : first_reading({none, vertices, all},
                          [&](auto free) { return read_off(OffText(text, free), keyword, known); });
  if (keyword.binary || keyword.homogeneous) require_finite(mesh.coordinates, file);
  return mesh;
}

}  // namespace dynsurf::detail

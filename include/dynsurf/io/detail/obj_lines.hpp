#pragma once
/// @file
/// Runs of plain `v` and `f` lines, which are nearly all of an OBJ file.
///
/// One look at a line finds all its blanks, so no number waits for the one before it. A line that
/// is not plain is left to the general parser.

#include <dynsurf/io/detail/parsed_mesh.hpp>
#include <dynsurf/io/detail/text_reader.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace dynsurf::detail {

/// The words at the start of a line, if single spaces part them.
class LineWords {
 public:
  static constexpr int sight = 48;  ///< Bytes.

  explicit LineWords(const char* line) : line_(line) {
#ifdef __SSE2__
#pragma GCC unroll 4
    for (int i = 0; i < sight; i += 16) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(line + i));
      const int found = _mm_movemask_epi8(_mm_cmplt_epi8(bytes, _mm_set1_epi8(' ' + 1)));
      blanks_ |= static_cast<std::uint64_t>(found) << i;
    }
#else
    for (int i = 0; i < sight; ++i) {
      blanks_ |= std::uint64_t{static_cast<signed char>(line[i]) <= ' '} << i;
    }
#endif
  }

  /// The end of the next word; the end of the sight if there is none.
  const char* next_end() {
    const char* const end = line_ + std::countr_zero(blanks_ | std::uint64_t{1} << sight);
    blanks_ &= blanks_ - 1;
    return end;
  }

 private:
  const char* line_;
  std::uint64_t blanks_ = 0;  // Bytes up to the space, and past ASCII.
};

/// Appends the three numbers of each plain line that starts with `letter`. `read(line, to)` reads
/// them from behind that, and returns the start of the next line, or null.
template <class Number, class Read>
void read_plain_lines(TextReader& text, char letter, std::vector<Number>& numbers,
                      const Read& read) {
  constexpr std::size_t batch_size = 384;
  constexpr std::ptrdiff_t line_lookahead = LineWords::sight + 4;
  const char* at = text.position();
  const char* const end = at + text.rest().size();
  std::array<Number, batch_size> batch;
  for (std::size_t count = batch_size; count == batch_size && text.newline() == '\n';) {
    for (count = 0; count < batch_size; count += 3) {
      if (end - at - line_lookahead <= decimal_lookahead || at[0] != letter || at[1] != ' ') break;
      const char* const next = read(at + 2, &batch[count]);
      if (next == nullptr) break;
      at = next;
    }
    numbers.insert(numbers.end(), batch.begin(), batch.begin() + count);
  }
  text.seek(at);
}

/// The start of the next line, if this one ends at `end`.
[[nodiscard]] inline const char* after_line_end(const char* end) {
  if (*end == '\n') [[likely]]
    return end + 1;
  if (*end == ' ') ++end;
  if (*end == '\r') ++end;
  return *end == '\n' ? end + 1 : nullptr;
}

/// Reads lines of "v x y z" in short decimals.
inline void read_plain_vertices(TextReader& text, std::vector<double>& coordinates) {
  read_plain_lines(text, 'v', coordinates, [](const char* start, double* to) -> const char* {
    LineWords words(start);
    const auto read = [&](int k) {
      const char* const end = words.next_end();
      const bool plain = short_decimal(start, to[k]) == end && (k == 2 || *end == ' ');
      start = end + 1;
      return plain;
    };
    return read(0) && read(1) && read(2) ? after_line_end(start - 1) : nullptr;
  });
}

/// Reads triangles of vertices that have come before, with or without textures and normals.
inline void read_plain_triangles(TextReader& text, Index vertex_count, Polygons& polygons) {
  read_plain_lines(text, 'f', polygons.corners, [=](const char* start, int* to) -> const char* {
    LineWords words(start);
    const auto read = [&](int k) {
      const char* const end = words.next_end();
      const EightDigits digits(start);
      const char* const stop = start + digits.count();
      if (stop == start) return false;
      if (stop != end && (*stop != '/' || end <= stop || !is_digit(end[-1]))) return false;
      const std::uint64_t index = digits.as_integer() - 1;
      to[k] = static_cast<int>(index);
      start = end + 1;
      return index < static_cast<std::uint64_t>(vertex_count) && (k == 2 || *end == ' ');
    };
    return read(0) && read(1) && read(2) ? after_line_end(start - 1) : nullptr;
  });
  polygons.close_triangles();
}

}  // namespace dynsurf::detail

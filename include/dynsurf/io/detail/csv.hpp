#pragma once
/// @file
/// Tables in CSV (RFC 4180), as spreadsheets and scripts save them.

#include <dynsurf/io/detail/text_reader.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Whether a spreadsheet would take `text`, once its leading apostrophes are gone, for a formula.
[[nodiscard]] inline bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@\t\r", first) == first;
}

/// The finite number that all of `text` spells.
[[nodiscard]] inline std::optional<double> finite_number(std::string_view text) {
  const std::optional<double> value = to_number<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

/// `text` as a CSV cell: quoted if need be, and behind an apostrophe if a spreadsheet would run
/// it as a formula, which a number is not. `CsvReader::text` undoes both.
[[nodiscard]] inline std::string csv_cell(std::string_view text) {
  std::string cell = looks_like_formula(text) && !finite_number(text) ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return text.find_first_of(",;\t\"\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

/// Reads a table row by row, finding its columns by name.
///
/// The header is the first of the opening lines that names all the required columns, in any
/// order and case; it also tells whether commas, semicolons, tabs or bars part the cells. Title
/// lines above it, empty rows, # comments, repeats of the header and blanks around cells are
/// passed over.
class CsvReader {
 public:
  /// The lines in which the header is sought.
  static constexpr int max_header_line = 100;
  /// The most cells in a row, as in spreadsheets.
  static constexpr std::size_t max_columns = 16384;

  /// Reads `file`. The names of the `required` columns are in lower case.
  /// @throws FileError if it is unreadable or has no such header.
  CsvReader(const Path& file, const std::vector<std::string>& required)
      : CsvReader(read_file(file), file, required) {}

  /// Likewise from a file's `bytes`. `name` appears in messages.
  CsvReader(std::string bytes, Path name, const std::vector<std::string>& required)
      : bytes_(std::move(bytes)), file_(std::move(name)) {
    if (bytes_.starts_with("PK\3\4") || bytes_.starts_with("\xd0\xcf\x11\xe0")) {
      fail_in(file_, "this is a spreadsheet's own format; save it as CSV UTF-8");
    }
    at_ = bytes_.size() - TextReader(bytes_, file_).rest().size();
    if (at_ == bytes_.size()) fail_in(file_, "the file is empty");
    while (at_ < bytes_.size() && next_line_ <= max_header_line) {
      if (read_header(required)) return;
    }
    std::string names;
    for (const std::string& column : required) names += (names.empty() ? "" : ",") + column;
    fail_in(file_, "line 1: no header names the columns; add one such as '", names, "'");
  }

  /// The position of the column whose name, in lower case, is `name`.
  /// @throws FileError if two have it.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const {
    const auto count = std::ranges::count(header_, name);
    if (count > 1) fail("two columns are called '", name, "'");
    if (count == 0) return std::nullopt;
    return std::ranges::find(header_, name) - header_.begin();
  }

  /// Moves to the next row. False at the end.
  /// @throws FileError if a quote is never closed, or a row has more cells than the header.
  bool next() {
    while (at_ < bytes_.size()) {
      if (at_comment()) {
        skip_line();
        continue;
      }
      if (!split(bytes_)) fail("a quote is never closed");
      while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
      if (cells_.empty() || repeats_header()) continue;
      if (cells_.size() > header_.size()) {
        fail(cells_.size(), " cells under a header of ", header_.size(), "; quote any that hold '",
             separator_, "'");
      }
      return true;
    }
    return false;
  }

  /// The row's cell in the column `name`; empty if there is none.
  [[nodiscard]] std::string_view text(std::string_view name) const {
    std::string_view cell = raw(name);
    if (cell.starts_with('\'') && looks_like_formula(cell)) cell.remove_prefix(1);
    return cell;
  }

  /// The row's cell as a finite number. Unless commas part the cells, a comma may be its point.
  /// @throws FileError if it is none.
  [[nodiscard]] double number(std::string_view name) const {
    std::string cell(text(name));
    if (separator_ != ',') std::ranges::replace(cell, ',', '.');
    const std::optional<double> value = finite_number(cell);
    if (!value) {
      fail("the ", name, ' ', excerpt(raw(name)), " is not a number");
    }
    return *value;
  }

  /// The row's cell as a whole number from 0, such as "1200", "1200.0" or "1 200".
  /// @throws FileError if it is none, or is ambiguous, as "1.000" is.
  [[nodiscard]] Index index(std::string_view name) const {
    const std::string_view cell = trimmed(raw(name), "'");
    auto plain = to_number<Index>(cell);
    if (!plain) plain = to_number<Index>(ungrouped(cell));
    if (plain && *plain >= 0) return *plain;
    const std::size_t point = cell.find_first_of(".,");
    const bool grouped = point != std::string_view::npos && point + 4 == cell.size();
    const double value = grouped ? -1 : number(name);
    if (value < 0 || value > 0x1p53 || value != std::floor(value)) {
      fail("the ", name, ' ', excerpt(cell), " is not a whole number from 0",
           grouped ? " without a thousands separator" : "");
    }
    return static_cast<Index>(value);
  }

  /// The line on which the row starts, from 1.
  [[nodiscard]] Index line() const { return line_; }

  /// Throws a `FileError` of the form "FILE: line N: parts".
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    fail_in(file_, "line ", line_, ": ", parts...);
  }

 private:
  [[nodiscard]] std::string_view raw(std::string_view name) const {
    const std::size_t k = column(name).value_or(cells_.size());
    return k < cells_.size() ? std::string_view(cells_[k]) : std::string_view();
  }

  /// A # starts a comment, unless it starts the first of several cells, as in "#N/A,rigid".
  [[nodiscard]] bool at_comment() const {
    if (bytes_[at_] != '#') return false;
    const auto line = std::string_view(bytes_).substr(at_, bytes_.find_first_of("\r\n", at_) - at_);
    return line.starts_with("# ") || line.find(separator_) == std::string_view::npos;
  }

  /// `cell` without the marks between its groups of three digits, if they can only be that.
  [[nodiscard]] std::string ungrouped(std::string_view cell) const {
    for (const std::string_view mark : {" ", "\xc2\xa0", "\xe2\x80\xaf", "'", ","}) {
      if (mark == "," && separator_ != ',') break;
      std::string digits(cell);
      for (std::size_t tail = 3; digits.size() > tail + mark.size() && tail < 18; tail += 3) {
        const std::size_t at = digits.size() - tail - mark.size();
        if (digits.compare(at, mark.size(), mark) != 0) break;
        digits.erase(at, mark.size());
      }
      if (digits.size() < cell.size()) return digits;
    }
    return std::string(cell);
  }

  [[nodiscard]] bool repeats_header() const {
    return !cells_[0].empty() && !is_digit(cells_[0][0]) &&
           std::ranges::equal(cells_, header_, {}, lower_case);
  }

  /// Moves past the end of a line, if that is next.
  bool skip_newline() {
    const std::size_t start = at_;
    if (at_ < bytes_.size() && bytes_[at_] == '\r') ++at_;
    if (at_ < bytes_.size() && bytes_[at_] == '\n') ++at_;
    next_line_ += at_ > start ? 1 : 0;
    return at_ > start;
  }

  void skip_line() {
    while (at_ < bytes_.size() && !skip_newline()) ++at_;
  }

  /// Reads one line, and keeps it as the header if some separator finds the columns in it.
  bool read_header(const std::vector<std::string>& required) {
    const std::size_t start = at_;
    const auto line = std::string_view(bytes_).substr(0, bytes_.find_first_of("\r\n", start));
    for (const char separator : {',', ';', '\t', '|'}) {
      separator_ = separator;
      at_ = start;
      split(line);
      header_.clear();
      // NumPy puts a # before the header.
      for (const std::string& cell : cells_) {
        header_.push_back(lower_case(trimmed(cell, "# ")));
      }
      if (std::ranges::all_of(required,
                              [&](const auto& name) { return column(name).has_value(); })) {
        skip_line();
        return true;
      }
    }
    skip_line();
    return false;
  }

  /// Reads a row's cells from `text`, a start of `bytes_`. False if it ends within quotes.
  bool split(std::string_view text) {
    line_ = next_line_;
    cells_.assign(1, {});
    bool quoted = false;
    while (at_ < text.size()) {
      std::string& cell = cells_.back();
      const std::size_t start = at_;
      if (skip_newline()) {
        if (!quoted) break;
        cell += text.substr(start, at_ - start);
        continue;
      }
      const char c = text[at_++];
      if (c == '"' && quoted && at_ < text.size() && text[at_] == '"') {
        cell += text[at_++];
      } else if (c == '"' && (quoted || cell.empty())) {
        quoted = !quoted;
      } else if (c == separator_ && !quoted) {
        if (cells_.size() == max_columns) fail("more than the limit of ", max_columns, " columns");
        cells_.emplace_back();
      } else if (c != ' ' || !cell.empty()) {
        cell += c;
      }
    }
    for (std::string& cell : cells_) trim(cell);
    return !quoted;
  }

  /// Removes blanks, no-break spaces among them, from both ends.
  static void trim(std::string& cell) {
    constexpr std::string_view no_break = "\xc2\xa0";
    std::string_view kept = cell;
    for (std::size_t before = 0; before != kept.size();) {
      before = kept.size();
      kept = trimmed(kept);
      if (kept.starts_with(no_break)) kept.remove_prefix(no_break.size());
      if (kept.ends_with(no_break)) kept.remove_suffix(no_break.size());
    }
    if (kept.size() < cell.size()) cell = std::string(kept);
  }

  std::string bytes_;
  Path file_;
  std::size_t at_ = 0;
  Index line_ = 1;
  Index next_line_ = 1;
  char separator_ = ',';
  std::vector<std::string> header_;
  std::vector<std::string> cells_;
};

}  // namespace dynsurf::detail

#pragma once
/// @file
/// The `.ts` format of the UEA archive, and the tables of the UCR archive.

#include <dynsurf/io/detail/text_reader.hpp>
#include <dynsurf/learn/scores.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A line is a signal. After `@data` it has outputs, then its label, between colons, with commas
/// between values. In a table it has its label, then the values of one output.
class ArchiveParser {
 public:
  explicit ArchiveParser(Path file) : file_(std::move(file)) {}

  /// Appends to the `signals`, `labels` and `class_names` of `set`.
  template <class Set>
  void parse(std::string_view bytes, Set& set) {
    bool header = false;
    bool data = false;
    for (TextReader text(bytes, file_); !text.rest().empty();) {
      const std::string_view line = text.line();
      ++line_;
      if (line.empty() || line[0] == '#' || line[0] == '%') continue;
      if (line[0] == '@' && !data) {
        header = true;
        data = read_tag(line);
        continue;
      }
      if (header && !data) refuse("a signal stands before @data");
      const std::size_t mark = header ? line.rfind(':') : line.find_first_of("\t,; ");
      if (mark == std::string_view::npos)
        refuse("expected a label and values, but found ", excerpt(line));
      const auto outputs =
          header ? split(line.substr(0, mark), ':') : std::vector{line.substr(mark + 1)};
      set.signals.push_back(read_signal(outputs, header ? ',' : line[mark]));
      if (set.signals.back().cols() != set.signals[0].cols()) {
        refuse("the signal has ", set.signals.back().cols(), " outputs, but the first has ",
               set.signals[0].cols());
      }
      set.labels.push_back(class_of(trimmed(header ? line.substr(mark + 1) : line.substr(0, mark)),
                                    set.class_names));
    }
    if (set.signals.empty()) fail_in(file_, "it holds no signal");
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail_in(file_, "line ", line_, ": ", parts...);
  }

  static std::vector<std::string_view> split(std::string_view text, char mark) {
    std::vector<std::string_view> fields;
    for (std::size_t end = 0; end != std::string_view::npos;) {
      end = text.find(mark);
      if (end != 0 || mark != ' ') fields.push_back(trimmed(text.substr(0, end)));
      if (end != std::string_view::npos) text.remove_prefix(end + 1);
    }
    return fields;
  }

  /// Whether it is `@data`.
  [[nodiscard]] bool read_tag(std::string_view line) const {
    std::string tag = lower_case(line);
    std::erase_if(tag, [](char c) { return c == ' ' || c == '\t'; });
    if (tag.starts_with("@timestampstrue"))
      refuse("time stamps are not read: sample the signals evenly");
    if (tag.starts_with("@classlabelfalse") || tag.starts_with("@targetlabeltrue"))
      refuse("the signals have no classes");
    if (tag.starts_with("@relation"))
      refuse("ARFF is not read: take the archive's .ts or .tsv files");
    return tag == "@data";
  }

  /// Outputs that are shorter than others end in NaN.
  [[nodiscard]] Matrix<double> read_signal(const std::vector<std::string_view>& outputs,
                                           char mark) const {
    constexpr std::size_t most_padding = 16;  // Times the values that are given.
    std::vector<std::vector<std::string_view>> fields;
    std::size_t frames = 0;
    std::size_t given = 0;
    for (const std::string_view output : outputs) {
      given += fields.emplace_back(split(output, mark)).size();
      frames = std::max(frames, fields.back().size());
    }
    if (frames * outputs.size() > most_padding * given)
      refuse("its outputs differ too much in length");
    Matrix<double> signal(frames, outputs.size());
    for (Index k = 0; k < signal.cols(); ++k) {
      for (Index t = 0; t < signal.rows(); ++t) {
        const std::string_view field = t < std::ssize(fields[k]) ? fields[k][t] : "";
        const auto value = field.empty() || field == "?" ? std::numeric_limits<double>::quiet_NaN()
                                                         : to_number<double>(field);
        if (!value || std::isinf(*value)) refuse(excerpt(field), " is not a finite number");
        signal(t, k) = *value;
      }
    }
    return signal;
  }

  /// Labels that are equal as numbers are one class.
  int class_of(std::string_view label, std::vector<std::string>& names) const {
    std::string name(label);
    const auto number = to_number<double>(label);
    if (name.empty() || name == "?" || (number && !std::isfinite(*number)))
      refuse("the signal has no label");
    if (number) append_number(name.erase(), *number + 0.0);
    const auto place = std::ranges::find(names, name) - names.begin();
    if (place >= max_classes) refuse("there are more than ", max_classes, " classes");
    if (place == std::ssize(names)) names.push_back(name);
    return static_cast<int>(place);
  }

  Path file_;
  Index line_ = 0;
};

}  // namespace dynsurf::detail

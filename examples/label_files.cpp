// From files to labels: label_files SEQ MODEL OUT.csv. Raw frames are tracked on the way.

#include <dynsurf/io/capture.hpp>
#include <dynsurf/io/model_file.hpp>
#include <dynsurf/surface/classifier.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: label_files SEQ MODEL OUT.csv");
  const auto model = dynsurf::read_model(argv[2]);
  dynsurf::Capture capture(argv[1], {.warn = [](const auto& text) { std::cerr << text << '\n'; }});
  const auto signals = capture.measure(model.feature, model.signal_options());
  const auto result = dynsurf::classify(model, signals);
  dynsurf::write_labels(argv[3], model.classes, result.vertices.classes,
                        result.vertices.confidence);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

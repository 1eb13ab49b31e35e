// Trains and tests on a set of the UCR or UEA archive, from its .ts or .tsv files.

#include <dynsurf/io/series_file.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: classify_archive NAME_TRAIN.ts NAME_TEST.ts");
  const dynsurf::LabelledSeries training = dynsurf::read_series(argv[1]);
  const dynsurf::LabelledSeries test = dynsurf::read_series(argv[2], training.class_names);

  const auto model = dynsurf::train(training.signals, training.labels);
  const auto result = dynsurf::classify(model, test.signals);

  const int classes = static_cast<int>(test.class_names.size());
  std::cout << "accuracy: " << dynsurf::confusion(test.labels, result.classes, classes).accuracy()
            << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

#include <dynsurf/io/series_file.hpp>
#include <dynsurf/learn/svm_training.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/tones.hpp"

namespace series_files_test {
using namespace tones;

const Path fixtures = DYNSURF_TESTS_DIR "/fixtures/series";

TEST_CASE("a model of signals is saved whole") {
  const Pitches known(1, 12, 30, GENERATE(2, 40));
  const auto model = train(known.signals, known.labels, {.description = {.codebooks = 6}});
  const std::string text = model_text(model);
  const SeriesModel<> loaded = parse_series_model(text, "m.json");
  CHECK(model_text(loaded) == text);
  CHECK(classify(loaded, known.signals).probabilities ==
        classify(model, known.signals).probabilities);

  const auto with = [&](const char* place, const nlohmann::json& value) {
    nlohmann::json document = nlohmann::json::parse(text);
    document[nlohmann::json::json_pointer(place)] = value;
    return parse_series_model(document.dump(), "m.json");
  };
  CHECK_THROWS_WITH(with("/version", 2), says("m.json: the model of signals is from a newer"));
  CHECK_THROWS_WITH(with("/describer/codebooks/2/channels/0", 99), says("channels"));
  CHECK_THROWS_WITH(with("/describer/codebooks/2/order", 3), says("order 3"));
  CHECK_THROWS_WITH(with("/classifier/name", "svm"), says("'svm', not 'linear'"));
  CHECK_THROWS_WITH(with("/classes", 4), says("3 classes, not 4"));
}

TEST_CASE("a stored model of signals of each format version predicts what it did") {
  const LabelledSeries test = read_series(fixtures / "Waves_TEST.ts", {"slow", "fast"});
  const SeriesClassification found =
      classify(read_series_model(fixtures / "model-v1.json"), test.signals);
  CHECK(found.classes == test.labels);
}

TEST_CASE("an SVM is saved whole") {
  const Workspace space;
  const Blobs blobs(40, 3, 3, 1);
  const auto svm = train_svm(blobs.points, HistogramKernel::laplacian, blobs.labels, {}).model;
  write_svm(space / "svm.json", svm);
  CHECK(svm_scores(read_svm(space / "svm.json"), blobs.points) == svm_scores(svm, blobs.points));
  CHECK_THROWS_WITH(read_series_model(space / "svm.json"), says("but a dynsurf-svm"));

  const TrainedMachine trained = train_svm(blobs.distances(), blobs.labels, {}).model;
  write_svm(space / "svm.json", trained);
  CHECK(read_svm<TrainedMachine>(space / "svm.json").support == trained.support);
  CHECK(read_svm<TrainedMachine>(space / "svm.json").machine.rows == trained.machine.rows);
}

TEST_CASE("the archives' files are read as they are saved") {
  for (const char* table : {"1\t0.5\t2\tNaN\n-1\t3\t4\t5\n1.0\t6\t7\t8\n",
                            "\xef\xbb\xbf"
                            "1,0.5,2,\r\n\r\n-1, 3,4,5\r\n1,6,7,8",
                            "  1.0000000e+00  5e-1  2 NaN\n -1.0000000e+00  3  4  5\n 1 6 7 8\n"}) {
    const LabelledSeries set = parse_series(table, "a.tsv", {"-1"});
    CHECK(set.labels == std::vector{1, 0, 1});
    CHECK(set.signals[1] == Eigen::Vector3d(3, 4, 5));
    CHECK(std::isnan(set.signals[0](2)));
  }
  const LabelledSeries set = parse_series(
      "# A note\n@problemName A\n@classLabel true up down\n@DATA\n1,2:3,?:up\n5,6,7:8,9:down\n",
      "a.ts");
  CHECK(set.class_names == std::vector<std::string>{"up", "down"});
  CHECK(set.signals[0].row(0) == Eigen::RowVector2d(1, 3));
  CHECK((std::isnan(set.signals[0](1, 1)) && std::isnan(set.signals[1](2, 1))));

  CHECK_THROWS_WITH(parse_series("1\t2\n\n1\t2,5\n", "a.tsv"),
                    says("a.tsv: line 3: '2,5' is not a finite number"));
  CHECK_THROWS_WITH(parse_series("@data\n1,2:a\n1,2:3,4:b", "a.ts"),
                    says("line 3: the signal has 2 outputs"));
  CHECK_THROWS_WITH(parse_series("@timeStamps true\n@data\n", "a.ts"), says("time stamps"));
  CHECK_THROWS_WITH(parse_series("@data\n1,2,3", "a.ts"), says("expected a label"));
}

}  // namespace series_files_test

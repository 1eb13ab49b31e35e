// Prints the tables of docs/accuracy.md on other motions, other bodies and raw takes, for the
// built-in model and for trained ones. It needs the real captures in DYNSURF_DATA.

#include <dynsurf/io/capture.hpp>

#include "figure/takes.hpp"
#include "support/captures.hpp"
#include "support/scenes.hpp"

#include <functional>
#include <iomanip>
#include <iostream>

namespace captures_study {

using namespace figures;

const std::vector<std::string> classes{"non-rigid", "rigid"};
const FeatureTag feature = tag_of(CurvatureFeature{});

struct Labelled {
  Film take;
  std::vector<int> truth;

  explicit Labelled(const std::string& name) : take(in_memory(FileSequence<float>(capture(name)))) {
    const VertexLabels labels = read_labels(capture(name + ".labels.csv"), take.vertices(0).rows());
    for (const int label : labels.classes)
      truth.push_back(label < 0 ? label : static_cast<int>(labels.class_names[label] == "rigid"));
  }

  [[nodiscard]] Film frames(Index begin, Index end, Index step = 1) const {
    return film(take.faces(), chunk_count(end - begin, step),
                [&](Index t) { return take.vertices(begin + t * step); });
  }
  [[nodiscard]] LabelledSignals first_frames() const {
    return {patch_signals(frames(0, 59)), truth};
  }

  /// The labels of the nearest vertices in the first frame.
  [[nodiscard]] std::vector<int> truth_at(const Vertices<float>& points) const {
    return nearest_labels(take.vertices(0), truth, points);
  }
};

void print_row(const std::string& name, const std::vector<double>& figures) {
  std::cout << "| " << name;
  for (const double figure : figures)
    std::cout << " | " << std::fixed << std::setprecision(1) << 100 * figure;
  std::cout << " |\n" << std::flush;
}

using Measure = std::function<double(const Model<>&)>;

Measure accuracy_of(PatchSignals signals, std::vector<int> truth) {
  return [own = std::move(signals), known = std::move(truth)](const Model<>& trained) {
    return accuracy_from(known, classify(trained, own).vertices);
  };
}

struct Study {
  std::vector<Labelled> people{Labelled("samba"), Labelled("crane"), Labelled("bouncing")};
  std::vector<LabelledSignals> lessons{people[0].first_frames(), people[1].first_frames(),
                                       people[2].first_frames()};
  std::vector<Model<>> strangers{stranger(0), stranger(1), stranger(2)};
  Model<> all = train(lessons, classes);

  /// A model of the people other than `s`, and of `more`.
  [[nodiscard]] Model<> stranger(Index s, std::vector<LabelledSignals> more = {}) const {
    more.insert(more.end(), {lessons[(s + 1) % 3], lessons[(s + 2) % 3]});
    return train(more, classes);
  }

  void row(const std::string& name, const std::function<Measure(const Labelled&)>& prepare) const {
    std::vector<double> figures(6);
    parallel_tasks(3, [&](Index s) {
      const Measure measure = prepare(people[s]);
      figures[s] = measure(built_in_model());
      figures[3 + s] = measure(strangers[s]);
    });
    print_row(name, figures);
  }

  void changed_row(const std::string& name,
                   const std::function<Film(const Labelled&)>& change) const {
    row(name, [&](const Labelled& person) {
      return accuracy_of(patch_signals(change(person)), person.truth);
    });
  }

  static double over_windows(const Labelled& person, const Model<>& trained) {
    double sum = 0;
    for (const auto& [begin, end] : {std::pair{59, 99}, {99, 139}, {139, 174}}) {
      sum += accuracy(person.truth, classify(trained, person.frames(begin, end)).vertices);
    }
    return sum / 3;
  }

  void print_people() const {
    std::cout << "| Test | Built in: samba | crane | bouncing | Of the other two: samba | crane | "
                 "bouncing |\n";
    row("the three test windows",
        [](const Labelled& person) { return std::bind_front(over_windows, std::cref(person)); });
    changed_row("the whole take", [](const Labelled& person) { return person.take; });
    row("its calibration error", [](const Labelled& person) {
      return [&](const Model<>& trained) {
        const Labelling found = classify(trained, person.take).vertices;
        return reliability(person.truth, found.classes, found.confidence).expected_error;
      };
    });
    changed_row("every third frame",
                [](const Labelled& person) { return person.frames(0, 175, 3); });
    changed_row("a glitched frame",
                [](const Labelled& person) { return glitched(person.take, 80, 0.05); });
    changed_row("a glitched first frame",
                [](const Labelled& person) { return glitched(person.take, 0, 0.05); });
    changed_row("a hold of 500 frames",
                [](const Labelled& person) { return held(person.take, 500, 0.0003); });
    changed_row("500 hair cards",
                [](const Labelled& person) { return with_cards(person.take, 500); });
    changed_row("beside a giant",
                [&](const Labelled& person) { return joined(person.take, people[1].take, 5, 12); });
    for (const int kept : {skin, cloth}) {
      row("only its " + classes[kept] + " parts, with the unit", [=](const Labelled& person) {
        return [kept, part = cut_out(person.take, person.truth, kept)](const Model<>& trained) {
          return area_share(part, labels_at(trained, part, 1), kept);
        };
      });
    }
  }

  void print_remeshed() const {
    for (const Index step : {1, 2}) {
      row(concat("remeshed and tracked, step ", step), [=](const Labelled& person) {
        const std::vector<std::string> none(person.truth.size());
        const Film tracked =
            cli::scan_and_track({person.frames(0, 175, step), none, none}, {.cameras = 10})
                .sequence;
        return accuracy_of(patch_signals(tracked), person.truth_at(tracked.vertices(0)));
      });
    }
  }

  void print_raw() const {
    Capture hulls(capture("crane-hulls"));
    const Measure hull =
        accuracy_of(hulls.measure(feature), people[1].truth_at(hulls.reference().vertices));
    print_row("crane-hulls", {hull(built_in_model()), hull(strangers[1])});
    const FrameRange thirds{0, 175, 3};
    const Measure hurried = accuracy_of(hulls.measure(thirds, feature, {}),
                                        people[1].truth_at(hulls.reference().vertices));
    print_row("every third of those", {hurried(built_in_model()), hurried(strangers[1])});

    // Head, forearms and shoes against the shirt, by their places in metres. The jeans are tight.
    Capture dancer(capture("dancer"));
    std::vector<int> truth;
    for (const auto point : dancer.reference().vertices.rowwise()) {
      const float y = point.y();
      const bool bare = y > 1.12F || y < -0.39F || (point.z() < -0.07F && y > 0.55F && y < 0.95F);
      truth.push_back(bare ? skin : (y > 0.47F && y < 1 && point.z() > 0.1F ? cloth : -1));
    }
    const Measure studio = accuracy_of(dancer.measure(feature), truth);
    print_row("dancer", {studio(built_in_model()), studio(all)});
  }

  void print_bodies() const {
    std::cout << "\n| Capture | Built in | Trained |\n";
    for (const std::string name : {"bare-dance", "horse-gallop", "horse-collapse", "bare-jump"}) {
      const Labelled body(name);
      const auto share = [&](const Model<>& trained) {
        return area_share(body.take, classify(trained, body.take).vertices,
                          std::ranges::max(body.truth), body.truth);
      };
      print_row(name, {share(built_in_model()), share(all)});
    }
    const Labelled jump("bare-jump");
    const Film later = jump.frames(59, jump.take.size());
    std::vector<double> figures(6);
    for (Index s = 0; s < 3; ++s) {
      const Model<> trained = stranger(s, {jump.first_frames()});
      figures[s] = area_share(later, classify(trained, later).vertices, skin);
      figures[3 + s] = over_windows(people[s], trained);
    }
    print_row("with bare-jump in training: its later frames; the person left out", figures);
  }
};

}  // namespace captures_study

int main(int argc, char** /*argv*/) try {
  const captures_study::Study study;
  study.print_people();
  if (argc == 1) study.print_remeshed();  // Any argument leaves out what needs tracking.
  study.print_bodies();
  if (argc == 1) study.print_raw();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

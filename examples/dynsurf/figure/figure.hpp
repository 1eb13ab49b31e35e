#pragma once
/// @file
/// A dancing figure in simulated clothes, as a capture studio would record it.

#include "figure/dance.hpp"
#include "figure/garments.hpp"
#include "figure/recording.hpp"
#include "figure/refine.hpp"
#include "figure/tailor.hpp"

#include <dynsurf/mesh/graph.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace dynsurf::cli {

/// What to simulate.
struct FigureOptions {
  Outfit outfit = Outfit::shirt_and_trousers;
  Index vertices = 6000;  ///< Roughly; 300 to 2,000,000.
  Index frames = 100;
  double fps = 25;         ///< Frames a second, 1 to 1000.
  double speed = 1;        ///< Of the dance, 0 (a held pose) to 4. Gravity stays as it is.
  double noise = 0.0003;   ///< Standard deviation of each captured coordinate, in metres.
  std::uint64_t seed = 0;  ///< Picks the proportions, the garments' cut, the dance and the noise.
  Fabric fabric{};
  double looseness = 1;    ///< A factor on the room between cloth and body, 0.2 (tight) to 1.5.
  double vigour = 1;       ///< A factor on the angles of the joints, 0 to 2.
  double build = 1;        ///< A factor on the girth of trunk and limbs, 0.7 to 1.8.
  double blending = 0.07;  ///< How far a joint bends the skin around it: 0.02 to 0.2 metres.
};

/// The joints that tell which way a figure faces.
struct TorsoJoints {
  Point torso;
  Point left_shoulder;
  Point right_shoulder;
};

/// A recorded figure. Skin is labelled `rigid` and loose cloth `non-rigid`. Fitted parts of
/// garments, the undersides of hems and bands between the two classes have no label.
struct Figure : Recording {
  std::vector<TorsoJoints> joints;  ///< Per frame.
};

/// Simulates a figure one frame at a time, for runs too long to keep in memory.
///
/// Cloth is simulated on at most 10,000 vertices; a finer figure is a subdivision of that surface.
class Dancer {
 public:
  /// Starts the dance, and lets the clothes settle into it.
  /// @throws InvalidInput if an option is out of range.
  explicit Dancer(const FigureOptions& options)
      : options_(checked(options)),
        skeleton_(Random(options.seed, 0), options.build),
        body_(make_body(skeleton_, {options.outfit, static_cast<float>(options.looseness)},
                        Random(options.seed, 1),
                        options.vertices >> (2 * subdivisions_for(options.vertices)))),
        dance_(skeleton_, Random(options.seed, 2)),
        noise_(options.seed, 3),
        skinning_(body_.mesh, body_.bones,
                  static_cast<int>(std::ceil(std::pow(options.blending / body_.spacing, 2)))),
        flesh_(skeleton_),
        clock_(options.fps, options.fabric, body_.spacing),
        neighbours_(topology_of(body_.mesh.faces).neighbours()),
        steps_(-std::lround(warm_up / clock_.time_step)),
        cloth_(hang_garments(body_, flesh_, options.fabric, static_cast<float>(clock_.time_step))) {
    for (int i = subdivisions_for(options.vertices); i > 0; --i) {
      Subdivision finer(faces());
      subdivisions_.push_back(std::move(finer));
    }
    cloth_.move(pose_at(steps_)[bone::pelvis]);
    advance(-steps_);
  }

  /// The triangles of every frame.
  [[nodiscard]] const Faces& faces() const {
    return subdivisions_.empty() ? body_.mesh.faces : subdivisions_.back().faces();
  }

  /// Each vertex's label, or an empty string.
  [[nodiscard]] std::vector<std::string> labels() const {
    const EdgeGraph graph = edge_graph(body_.mesh.vertices, topology_of(body_.mesh.faces));
    const auto depths_into = [&](Stuff stuff) {
      std::vector<int> outside;
      for (int v = 0; v < body_.mesh.vertices.rows(); ++v) {
        if (body_.pieces[v].stuff != stuff) outside.push_back(v);
      }
      return shortest_paths(graph, outside).distances;
    };
    const std::vector<double> into_skin = depths_into(Stuff::skin);
    const std::vector<double> into_cloth = depths_into(Stuff::cloth);
    constexpr double band = 0.03;
    return per_vertex([&](int v) {
      if (into_skin[v] > band) return "rigid";
      const bool by_skin =
          std::ranges::any_of(neighbours_[v], [&](int u) { return into_skin[u] > 0; });
      return into_cloth[v] > band && !by_skin ? "non-rigid" : "";
    });
  }

  /// The part of the body or the garment that each vertex is on.
  [[nodiscard]] std::vector<std::string> regions() const {
    return per_vertex([&](int v) { return body_.pieces[v].region; });
  }

  /// The joints in the frame that `next_frame` will return.
  [[nodiscard]] TorsoJoints joints() const {
    const Pose pose = pose_at(steps_);
    const auto joint = [&](int b) -> Point { return pose[b] * skeleton_.joints[b]; };
    return {joint(bone::chest), joint(bone::upper_arm), joint(bone::of_side(bone::upper_arm, 1))};
  }

  /// Captures the surface, then dances on until the next frame is due.
  Vertices<float> next_frame() {
    const Pose pose = pose_at(steps_);
    Vertices<float> vertices(body_.mesh.vertices.rows(), 3);
    for (int v = 0; v < vertices.rows(); ++v) vertices.row(v) = skinning_.place(v, pose);
    cloth_.copy_to(vertices);
    span_webs(vertices);
    for (const Subdivision& subdivision : subdivisions_) vertices = subdivision.refine(vertices);
    advance(clock_.steps_per_frame);
    return with_noise(std::move(vertices), options_.noise, noise_);
  }

 private:
  static constexpr double warm_up = 1.2;  // Seconds before the first frame.

  static FigureOptions checked(const FigureOptions& options) {
    require(options.vertices >= 300 && options.vertices <= 2'000'000, "a figure of ",
            options.vertices, " vertices is outside the range 300 to 2000000");
    const auto check = [](const char* name, double value, double least, double most) {
      require(value >= least && value <= most, "the ", name, " is ", value, ", not ", least, " to ",
              most);
    };
    check("speed", options.speed, 0, 4);
    check("looseness", options.looseness, 0.2, 1.5);
    check("vigour", options.vigour, 0, 2);
    check("build", options.build, 0.7, 1.8);
    check("blending", options.blending, 0.02, 0.2);
    return options;
  }

  static int subdivisions_for(Index vertices) {
    return vertices <= 10'000 ? 0 : 1 + subdivisions_for(vertices / 4);
  }

  template <std::invocable<int> Name>
  [[nodiscard]] std::vector<std::string> per_vertex(const Name& name) const {
    std::vector<std::string> names;
    names.reserve(body_.bones.size());
    for (int v = 0; v < body_.mesh.vertices.rows(); ++v) names.emplace_back(name(v));
    for (const Subdivision& subdivision : subdivisions_) subdivision.inherit(names);
    return names;
  }

  [[nodiscard]] Pose pose_at(Index step) const {
    const double time = static_cast<double>(step) * clock_.time_step;
    return dance_.pose(options_.speed * time, static_cast<float>(options_.vigour) *
                                                  ease_in(2 * (time + warm_up) / warm_up));
  }

  void advance(Index steps) {
    for (Index i = 0; i < steps; ++i) {
      const Pose pose = pose_at(++steps_);
      cloth_.step([&](int v) { return skinning_.place(v, pose); }, flesh_.posed(pose));
    }
  }

  /// Relaxes each web towards a membrane between its hem and the body.
  void span_webs(Vertices<float>& vertices) const {
    std::vector<int> webs;
    for (int v = 0; v < vertices.rows(); ++v) {
      const auto on_body = [&](int u) { return body_.pieces[u].stuff <= Stuff::seam; };
      if (body_.pieces[v].stuff == Stuff::web && std::ranges::none_of(neighbours_[v], on_body)) {
        webs.push_back(v);
      }
    }
    for (int round = 0; round < 60; ++round) {
      for (const int v : webs) {
        Point sum = Point::Zero();
        for (const int other : neighbours_[v]) sum += vertices.row(other);
        vertices.row(v) = sum / static_cast<float>(neighbours_[v].size());
      }
    }
  }

  FigureOptions options_;
  Skeleton skeleton_;
  Body body_;
  Dance dance_;
  Random noise_;
  Skinning skinning_;
  Flesh flesh_;
  Clock clock_;
  IndexLists neighbours_;
  Index steps_;  // Since the first frame.
  Cloth cloth_;
  std::vector<Subdivision> subdivisions_;
};

/// Simulates and records a figure. Equal options give an equal result.
/// @throws InvalidInput if an option is out of range.
inline Figure simulate_figure(const FigureOptions& options = {}) {
  Dancer dancer(options);
  Figure figure{{MeshSequence<float>(dancer.faces()), dancer.labels(), dancer.regions()}, {}};
  for (Index t = 0; t < options.frames; ++t) {
    figure.joints.push_back(dancer.joints());
    figure.sequence.push_back(dancer.next_frame());
  }
  return figure;
}

}  // namespace dynsurf::cli

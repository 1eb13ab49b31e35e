#include <dynsurf/surface/detail/patch_description.hpp>
#include <dynsurf/surface/detail/patch_summary.hpp>

#include "support/catch.hpp"
#include "support/figures.hpp"
#include "support/threads.hpp"

namespace patch_signals_test {

using namespace figures;

/// A tracked sequence with given curvature, of which some frames are lost and hold nonsense.
struct Lossy {
  const MeshSequence<float>& meshes;
  std::vector<Index> gone;

  [[nodiscard]] Index size() const { return meshes.size(); }
  [[nodiscard]] const Faces& faces() const { return meshes.faces(); }
  [[nodiscard]] bool lost(Index t) const { return std::ranges::count(gone, t) > 0; }
  [[nodiscard]] Vertices<float> vertices(Index t) const {
    return meshes.vertices(t) * (lost(t) ? NAN : 1.0F);
  }
  [[nodiscard]] CurvatureTensors curvature(Index t) const {
    return CurvatureTensors::Constant(meshes.vertices(0).rows(), 6,
                                      lost(t) ? 1e6F : static_cast<float>(t));
  }
};

TEST_CASE("a sorting network sorts every lane, at any length", "[patch_signals]") {
  using L = detail::FrameLanes;
  Random random(1);
  for (Index count = 1; count < 40; ++count) {
    RowMatrix<float> expected = random.normal<float>(count, lane_count<L>);
    std::vector<L> values(count);
    for (Index i = 0; i < count; ++i) values[i] = simd::load<L>(&expected(i, 0));
    detail::sort_lanes(values);
    for (auto lane : expected.colwise()) std::sort(lane.begin(), lane.end());
    for (Index i = 0; i < count; ++i)
      REQUIRE(simd::unpack(values[i]).matrix() == expected.row(i).transpose());
  }
}

TEST_CASE("features of frames and of points give the same signals", "[patch_signals]") {
  // Of several tiles, which only the second feature is measured by.
  const MeshSequence<float> sequence =
      cli::simulate_figure({.vertices = 3 * tile_size, .frames = 3}).sequence;
  const PatchSignals by_frame = patch_signals(sequence, [](const Frame& frame) {
    Matrix<float> channels(frame.vertices.rows(), 3);
    channels << frame.vertices.col(1), frame.normals.col(2), frame.curvature.col(4);
    return channels;
  });
  const PatchSignals by_point =
      patch_signals(sequence, [](const SurfacePoint<Lanes<float>>& point) {
        return std::array{point.position.y, point.normal.z, point.curvature[4]};
      });
  REQUIRE(by_frame.outputs() == 3);
  CHECK(by_frame.values.isApprox(by_point.values));
  for (Index p = 0; p < by_frame.layout.size(); ++p) {
    REQUIRE(by_frame.signal(p)(0, 0) == Approx(by_frame.layout.centroids(p, 1)).margin(0.03));
  }
}

TEST_CASE("a patch's mean leaves undefined values out", "[patch_signals]") {
  using L = Lanes<float>;
  const PatchSignals signals =
      patch_signals(sample(Outfit::skirt).sequence, [](const SurfacePoint<L>& point) {
        return std::array{L(1), simd::select(point.curvature[3] > L(0), L(2), L(NAN)), L(3), L(4)};
      });
  for (Index p = 0; p < signals.layout.size(); ++p) {
    const Eigen::ArrayXXf signal = signals.signal(p);
    for (const Index c : {0, 2, 3}) REQUIRE(signal.col(c).isConstant(static_cast<float>(c + 1)));
    // A series that is undefined throughout is 0.
    REQUIRE((signal.col(1).isConstant(2) || signal.col(1).isZero()));
  }
  CHECK(signals.values.middleCols(signals.frames(), signals.frames()).mean() > 1.8F);
}

TEST_CASE("the paper's signal is ordered quantiles of the shape index", "[patch_signals]") {
  const PatchSignals signals = patch_signals(sample(Outfit::skirt).sequence, ShapeIndexFeature{});
  REQUIRE(signals.outputs() == quantile_count);
  CHECK(signals.values.cwiseAbs().maxCoeff() <= 1.0001F);
  CHECK(signals.values.mean() > 0.2F);  // A body is mostly convex.
  for (Index p = 0; p < signals.layout.size(); ++p) {
    REQUIRE((signals.signal(p).rightCols(7) - signals.signal(p).leftCols(7)).minCoeff() >= -1e-6F);
  }
}

TEST_CASE("signals do not depend on the thread count", "[patch_signals]") {
  const auto measure = [] { return patch_signals(sample(Outfit::skirt).sequence).values; };
  CHECK(with_threads(1, measure) == with_threads(3, measure));
}

TEST_CASE("lost frames are bridged, and long losses end a window", "[patch_signals]") {
  const Lossy lossy{sample(Outfit::skirt).sequence, {0, 7, 24, 25, 26}};
  const PatchSignals signals = patch_signals(lossy, [](const SurfacePoint<Lanes<float>>& point) {
    return std::array{point.curvature[0]};
  });
  const float unit = signals.signal(0)(1, 0);
  for (const Index t : {7, 25, 49})
    CHECK(signals.signal(9)(t, 0) == Approx(unit * static_cast<float>(t)).epsilon(1e-4));
  const std::vector<detail::Window> windows = detail::cut_windows(signals, 48, 0);
  REQUIRE(windows.size() == 2);
  CHECK(std::pair(windows[0].begin, windows[0].end) == std::pair<Index, Index>(1, 24));
  CHECK(std::pair(windows[1].begin, windows[1].end) == std::pair<Index, Index>(27, 50));
}

TEST_CASE("windows cover a sequence at the model's rate", "[patch_signals]") {
  PatchSignals signals;
  signals.spans.resize(1, 400);
  signals.values = Eigen::RowVectorXf::LinSpaced(400, 0, 399);
  signals.lost.resize(400);
  signals.fps = 60;
  const std::vector<detail::Window> windows = detail::cut_windows(signals, 40, 25);
  REQUIRE(windows.size() == 4);
  CHECK(windows[3].end == 400);
  Matrix<double> samples = Matrix<double>::Zero(windows[1].samples(), 1);
  detail::add_samples(signals.signal(0), windows[1], 1, samples);
  CHECK(samples(10, 0) == Approx(100 + 10 * 2.4));
  CHECK_THROWS_WITH(detail::cut_windows(signals, 40, 0.1), says("too far"));
}

TEST_CASE("bad sequences and features are refused by name", "[patch_signals]") {
  const MeshSequence<float>& good = sample(Outfit::skirt).sequence;
  CHECK_THROWS_WITH(patch_signals(MeshSequence<float>(good.faces())), says("no frame"));
  const auto spoilt = film(good.faces(), 20, [&](Index t) {
    return Vertices<float>(good.vertices(t) * (t == 13 ? NAN : 1.0F));
  });
  CHECK_THROWS_WITH(patch_signals(spoilt), says("frame 13"));
  CHECK_THROWS_WITH(patch_signals(good, [](const Frame&) { return Matrix<float>(3, 1); }),
                    says("3 x 1"));
  CHECK_THROWS_WITH(patch_signals(good, FeatureTag{"mine"}), says("'mine' is not built in"));
}

/// Hands out copies, as files do, so that they are read ahead. Frames from `bad` on throw.
struct Copies {
  const MeshSequence<float>& take;
  Index bad;

  [[nodiscard]] Index size() const { return take.size(); }
  [[nodiscard]] const Faces& faces() const { return take.faces(); }
  [[nodiscard]] Vertices<float> vertices(Index t) const {
    require(t < bad, "frame ", t, " is bad");
    return take.vertices(t);
  }
};

TEST_CASE("reading ahead changes neither the signals nor the first error", "[patch_signals]") {
  const Sample& figure = sample(Outfit::skirt);
  for (const int threads : {1, 2, 5}) {
    const auto measure = [&](Index bad) {
      return with_threads(threads, [&] { return patch_signals(Copies{figure.sequence, bad}); });
    };
    CHECK(measure(1000).values == figure.measured.signals.values);
    CHECK_THROWS_WITH(measure(3), says("frame 3 is bad"));
  }
}

}  // namespace patch_signals_test

#include <dynsurf/track/detail/pose_solver.hpp>
#include <dynsurf/track/detail/subject.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace track_solver_test {
namespace own = dynsurf::detail::tracking;
using dynsurf::Index;
using dynsurf::Random;

std::vector<own::Sample> random_samples(Index count, Random& random) {
  std::vector<own::Sample> samples(count);
  for (int v = 0; own::Sample & sample : samples) {
    sample = {3 * random.normal<float>(3, 1), random.normal<float>(3, 1).normalized(), 1, v++};
  }
  own::sort_spatially(samples);
  return samples;
}

TEST_CASE("the search between blocks finds what brute force finds") {
  Random random(1);
  const std::vector<own::Sample> targets = random_samples(GENERATE(1, 17, 700), random);
  const own::Cloud cloud(targets, 1000), queries(random_samples(90, random), 1000);
  constexpr float limit = 9;
  for (const own::Block& query : queries.blocks()) {
    const own::Nearest found = cloud.nearest(query, limit, {.min_agreement = 0.5F, .turn_cost = 2});
    for (int i = 0; i < query.size; ++i) {
      float least = limit;
      for (const own::Sample& target : targets) {
        const float agreement = target.normal.dot(own::Vec3(query.normal.row(i)));
        const float squared = (target.point - own::Vec3(query.point.row(i))).squaredNorm();
        if (agreement > 0.5F) least = std::min(least, squared + 2 * (1 - agreement));
      }
      CHECK(found.cost[i] == Approx(least).margin(1e-4));
      CHECK((found.place[i] >= 0) == (least < limit));
    }
  }
}

TEST_CASE("the block Cholesky solves its equations") {
  constexpr int count = 40;
  Random random(2);
  std::vector<std::vector<int>> neighbours(count);
  for (int k = 0; k < count; ++k) {
    neighbours[k] = {(k + 1) % count, (k + count - 1) % count, (k + 7) % count,
                     (k + count - 7) % count};
  }
  own::BlockCholesky system(neighbours);
  dynsurf::Matrix<float> dense = dynsurf::Matrix<float>::Zero(Index{6} * count, Index{6} * count);
  const auto add = [&](Index k, Index l, const own::Mat6& block) {
    system.add(static_cast<int>(k), static_cast<int>(l), block);
    dense.block<6, 6>(6 * k, 6 * l) = block;
    dense.block<6, 6>(6 * l, 6 * k) = block.transpose();
  };
  std::vector<own::Vec6> x(count);
  for (int k = 0; k < count; ++k) {
    add(k, k, 20 * own::Mat6::Identity());
    for (const int l : {neighbours[k][0], neighbours[k][2]}) add(k, l, random.normal<float>(6, 6));
    x[k] = random.normal<float>(6, 1);
  }
  const auto flat = dynsurf::Vector<float>::Map(x[0].data(), dense.rows());
  const dynsurf::Vector<float> b = flat;
  REQUIRE(system.solve(x));
  CHECK((dense.lazyProduct(flat) - b).norm() < 1e-5 * b.norm());

  system.clear();
  CHECK_FALSE(system.solve(x));
}

TEST_CASE("a rigid fit recovers any rotation") {
  Random random(3);
  const own::Mat3 turn =
      own::rotation_by(GENERATE(0.F, 1.F, 3.1415927F) * own::Vec3(0.6F, 0, 0.8F));
  const own::Vec3 shift(5, -2, 1);
  own::RigidFit fit;
  for (const own::Sample& sample : random_samples(20, random)) {
    fit.add(sample.point, turn * sample.point + shift, 1);
  }
  const own::Pose pose = fit.pose(own::Vec3::Zero());
  CHECK(pose.rotation.isApprox(turn, 1e-4F));
  CHECK(pose.centre.isApprox(shift, 1e-4F));
}

TEST_CASE("rigidity alone takes scattered patches back to the template's shape") {
  const shapes::Mesh torus = shapes::torus(0.4, 30, 12);
  const own::Subject subject(dynsurf::detail::VertexView(torus.vertices), torus.faces, 30);
  const own::PatchModel& model = subject.model;
  Random random(4);
  own::Poses poses = model.rest();
  for (own::Pose& pose : poses) {
    pose = {own::rotation_by(0.2F * random.normal<float>(3, 1)),
            pose.centre + random.normal<float>(3, 1)};
  }
  const auto worst = [&] {
    float squared = 0;
    for (const own::Joint& joint : model.joints()) {
      squared = std::max(squared, own::JointStrain(model, joint, poses).squared);
    }
    return squared;
  };
  REQUIRE(worst() > 1);
  own::PoseSolver solver(model);
  for (int i = 0; i < 5; ++i)
    solver.step(model, std::vector<own::Pull>(model.size()), {.elastic = 1000}, poses);
  CHECK(worst() < 1e-3);
}

}  // namespace track_solver_test

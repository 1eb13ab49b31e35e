#pragma once
// The loaders of forests, cameras, joints and tracking logs. A forest that is accepted is also
// saved again and applied.

#include <dynsurf/io/cameras.hpp>
#include <dynsurf/io/forest.hpp>
#include <dynsurf/io/joints.hpp>
#include <dynsurf/io/tracked_folder.hpp>

#include "fuzz/target.hpp"
#include "support/shapes.hpp"

namespace fuzz {

using namespace dynsurf;

inline std::vector<std::string> forest_seeds() {
  ForestData data{.template_vertices = 2};
  data.sites = {{0, ForestSite::Label::Zero()}, {1, ForestSite::Label::Ones()}};
  const ForestTree::Leaf leaf{{{0, 200}, {1, 55}}};
  data.trees = {{{}, {leaf}},
                {{{{{1, 2, 3}, {}, 0, false}, 0, 0.5F, {1, -1}},
                  {{{-3, 0, 1}, {2, 2, 2}, 1, true}, 3, 0, {-2, -3}}},
                 {leaf, leaf, leaf}}};
  const std::string plain = format_forest(Forest(data));
  data.torso = Torso{{0, 0, 0}, {1, 1, 0}, {-1, 1, 0}};
  return {plain, format_forest(Forest(data))};
}

inline void load_forest(std::string_view input) {
  accepts([&] { (void)parse_forest(input, "forest"); });
  // No mutation would get past the checksum, so it is mended.
  std::string bytes(input);
  const std::size_t body = detail::forest_signature.size() + 8;
  if (bytes.size() < body) return;
  detail::to_bytes(&bytes[body - 4], detail::forest_checksum(input.substr(body)));
  const Forest forest = parse_forest(bytes, "forest");
  expect(format_forest(forest).size() == bytes.size(), "saves all that it read");

  static const shapes::Mesh globe = shapes::sphere(5, 8, 6);
  static const NormalField field(globe.vertices, globe.faces);
  const std::array voxels{field.voxel_of(globe.vertices.row(3))};
  const int vertex = forest.predict(field, voxels)[0].vertex;
  expect(vertex >= 0 && vertex < forest.data().template_vertices, "a vertex of the template");
}

inline void load_camera(std::string_view bytes) {
  expect(parse_camera(bytes, "camera.txt").projection.allFinite(), "a finite matrix");
}

inline void load_joints(std::string_view bytes) {
  const Torso torso = parse_torso(std::string(bytes), "joints.csv");
  expect(accepts([&] { (void)canonical_rotation(torso); }), "joints that give a direction");
}

inline void load_log(std::string_view bytes) { (void)detail::parse_track_log(bytes, "track.json"); }

inline std::vector<Target> tracking_targets() {
  return {{"forest", load_forest, forest_seeds},
          {"joints", load_joints,
           [] {
             return std::vector<std::string>{
                 "joint,x,y,z\ntorso,0,0,0\nLShoulder,1,1,0\nRShoulder,-1,1,0\n"};
           }},
          {"track-log", load_log,
           [] { return std::vector<std::string>{R"({"frames":[{"file":"a.obj","lost":true}]})"}; }},
          {"camera", load_camera, [] {
             return std::vector<std::string>{"CONTOUR\n800 0 400 0\n0 800 300 0\n0 0 1 2.5\n"};
           }}};
}

}  // namespace fuzz

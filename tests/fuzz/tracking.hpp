#pragma once
// The loaders of forests, cameras, joints and tracking logs. A forest that is accepted is also
// saved again and applied.

#include <dynsurf/io/cameras.hpp>
#include <dynsurf/io/detail/ply_appearance.hpp>
#include <dynsurf/io/forest.hpp>
#include <dynsurf/io/joints.hpp>
#include <dynsurf/io/read_mesh.hpp>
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

inline void load_pgm(std::string_view bytes) {
  const GreyImage image = parse_pgm(bytes, "mask.pgm");
  expect(std::ssize(image.levels) == Index{image.width} * image.height, "a level for each pixel");
}

/// A mesh that can be read is written again, with all its triangles.
inline void copy_appearance(std::string_view bytes) {
  const bool ply = bytes.starts_with("ply");
  const Path name = ply ? "nowhere/mesh.ply" : "nowhere/mesh.obj";
  const Mesh<float> mesh = parse_mesh<float>(bytes, name);
  std::vector<int> numbers(std::max(mesh.vertices.rows(), mesh.faces.rows()));
  std::iota(numbers.begin(), numbers.end(), 0);
  const detail::MeshPart all{mesh.faces, std::span(numbers).first(mesh.vertices.rows()),
                             std::span(numbers).first(mesh.faces.rows())};
  detail::MeshAssets assets;
  const detail::MeshForm form = ply ? detail::PlyFormReader(bytes, name, all, assets, false).form()
                                    : detail::obj_form(bytes, name, all, assets);
  const Mesh<float> copy = parse_mesh<float>(form.filled(mesh.vertices, {0.0, 0.0, 0.0}), name);
  expect(copy.faces.rows() == mesh.faces.rows() && copy.faces == mesh.faces, "the same triangles");
}

inline std::vector<std::string> appearance_seeds() {
  return {
      "mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/-1/1 3//1 "
      "-1/1\n",
      "ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 3\nproperty float x\n"
      "property float y\nproperty float z\nproperty uchar red\nelement face 1\n"
      "property list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n"
      "0 0 0 1\n1 0 0 2\n0 1 0 3\n3 0 1 2 6 0 0 1 0 0 1\n"};
}

inline std::vector<Target> tracking_targets() {
  return {{"appearance", copy_appearance, appearance_seeds},
          {"pgm", load_pgm,
           [] {
             return std::vector<std::string>{"P5 2 2 255\nabcd", "P5\n# a\n1 1 999\nab",
                                             "P2 2 1 9\n0 9\n"};
           }},
          {"forest", load_forest, forest_seeds},
          {"joints", load_joints,
           [] {
             return std::vector<std::string>{
                 "joint,x,y,z\ntorso,0,0,0\nLShoulder,1,1,0\nRShoulder,-1,1,0\n"};
           }},
          {"track-log", load_log,
           [] {
             return std::vector<std::string>{
                 R"({"frames":[{"file":"a.obj","lost":true}]})",
                 R"({"source_vertex_count":9,"source_vertex_ranges":[0,2,5,9],)"
                 R"("frames":[{"file":"a.obj","lost":false,"fingerprints":[1,2]}]})"};
           }},
          {"camera", load_camera, [] {
             return std::vector<std::string>{"CONTOUR\n800 0 400 0\n0 800 300 0\n0 0 1 2.5\n"};
           }}};
}

}  // namespace fuzz

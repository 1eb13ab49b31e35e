#pragma once
// Small files in every format, spelled out from the formats' descriptions and not by our writers.
// They are the readers' fixtures and the fuzzers' seeds.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace samples {

struct File {
  std::string name;
  std::string bytes;
};

/// The bytes of `values` as `T`s.
template <class T>
std::string packed(const std::vector<double>& values, std::endian order = std::endian::little) {
  std::string bytes;
  for (const double value : values) {
    auto each = std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(value));
    if (order != std::endian::native) std::ranges::reverse(each);
    bytes.append(each.data(), each.size());
  }
  return bytes;
}

/// `text` with every `from` replaced.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// A pyramid without a base, then the base as a quad.
inline const std::vector<double> pyramid_points{0, 0, 0, 1, 0,   0,   1,    1,
                                                0, 0, 1, 0, 0.5, 0.5, -1.25};
inline const std::vector<int> pyramid_triangles{1, 0, 4, 2, 1, 4, 3, 2, 4,
                                                0, 3, 4, 0, 1, 2, 0, 2, 3};
inline const std::vector<std::vector<double>> pyramid_polygons{
    {1, 0, 4}, {2, 1, 4}, {3, 2, 4}, {0, 3, 4}, {0, 1, 2, 3}};

inline const std::string obj_vertices = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0.5 0.5 -1.25\n";
inline const std::string obj_faces = "f 2 1 5\nf 3 2 5\nf 4 3 5\nf 1 4 5\nf 1 2 3 4\n";
inline const std::string obj = obj_vertices + obj_faces;

inline const std::string rows =
    "0 0 0\n1 0 0\n1 1 0\n0 1 0\n0.5 0.5 -1.25\n3 1 0 4\n3 2 1 4\n3 3 2 4\n3 0 3 4\n4 0 1 2 3\n";
inline const std::string off = "OFF\n5 5 8\n" + rows;

inline std::string ply_header(const std::string& format, const std::string& real = "float") {
  return "ply\nformat " + format + " 1.0\ncomment a pyramid\nelement vertex 5\nproperty " + real +
         " x\nproperty " + real + " y\nproperty " + real +
         " z\nelement face 5\nproperty list uchar int vertex_indices\nend_header\n";
}
inline const std::string text_ply = ply_header("ascii") + rows;

inline std::string ply_faces(std::endian order = std::endian::little) {
  std::string bytes;
  for (const auto& face : pyramid_polygons) {
    bytes += static_cast<char>(face.size()) + packed<std::int32_t>(face, order);
  }
  return bytes;
}
inline const std::string ply_body = packed<float>(pyramid_points) + ply_faces();
inline const std::string binary_ply = ply_header("binary_little_endian") + ply_body;

/// Faces first, other elements and lists between, and a newline as the first byte of data.
inline std::string crowded_ply() {
  std::string bytes =
      "ply\nformat binary_little_endian 1.0\nobj_info none\nelement material 1\nproperty uint8 id\n"
      "element face 5\nproperty list uint16 uint32 vertex_index\nproperty list uchar float uv\n"
      "element empty 7\nelement vertex 5\nproperty float64 z\nproperty list char short tags\n"
      "property float32 x\nproperty float y\nend_header\n\n";
  for (const auto& face : pyramid_polygons) {
    bytes += packed<std::uint16_t>({static_cast<double>(face.size())}) +
             packed<std::uint32_t>(face) + '\2' + packed<float>({0.5, 1});
  }
  for (std::size_t i = 0; i < pyramid_points.size(); i += 3) {
    bytes += packed<double>({pyramid_points[i + 2]}) + '\1' + packed<std::int16_t>({-7}) +
             packed<float>({pyramid_points[i], pyramid_points[i + 1]});
  }
  return bytes;
}

/// The pyramid, with the given "red green blue" for each vertex.
inline std::string painted_ply(const std::vector<std::string>& colours,
                               const std::string& type = "uchar") {
  std::string text = "ply\nformat ascii 1.0\nelement vertex " + std::to_string(colours.size());
  for (const char* name : {"x", "y", "z"}) text.append("\nproperty float ").append(name);
  for (const char* name : {" red", " green", " blue", " alpha"})
    text += "\nproperty " + type + name;
  text += "\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";
  for (const std::string& colour : colours) text += "0 0.5 1 " + colour + " 1\n";
  return text + "3 0 1 2\n";
}

/// With no colour on any face, which Geomview says in a number and OpenMesh does not.
inline std::string binary_off(std::endian order = std::endian::big, bool counts_colours = true) {
  std::string bytes = "OFF BINARY\n" + packed<std::int32_t>({5, 5, 8}, order) +
                      packed<float>(pyramid_points, order);
  for (std::vector<double> face : pyramid_polygons) {
    face.insert(face.begin(), static_cast<double>(face.size()));
    if (counts_colours) face.push_back(0);
    bytes += packed<std::int32_t>(face, order);
  }
  return bytes;
}

/// Files that all hold the pyramid, vertex for vertex.
inline std::vector<File> pyramids() {
  using enum std::endian;
  const std::string faces = rows.substr(rows.find("3 1 0 4"));
  std::vector<File> files{
      {"plain.obj", obj},
      {"forms.obj", obj_vertices + "vt 0 0\nvn 0 0 1\nf 2/1 1/1 5/1\nf 3//1 2//1 5//1\n"
                                   "f 4/1/1 3/1/1 5/1/1\nf -5 -2 -1\nf -5/-1 +2 3 4 # base\n"},
      {"groups.obj",
       "# A comment\nmtllib a b.mtl\no x\n\n  v\t0 -0 0e5 1\nv +1. .0 1e-999 0.2 0.3 0.4\ng a b\n"
       "v 10E-1 1.00000000000000000001 0\nv 0 1 \\\n 0\nusemtl m\ns off\nf 2 1 5\nvp 0.5\n"
       "v .5 5e-1 -1.25#apex\nl 1 2\np 1\nf 3 2 -1\nf 4 3 5\nf 1 4 5\nf 1 2\\\n3 4\n"},
      {"plain.off", off},
      {"bare.off", "# No keyword\n5 5 0\n\n" + rows},
      {"joined.off", "OFF5 5 0\n" + rows},
      {"edges.off", off + "0 1\n1 2\n"},
      {"colours.off", "COFF\n5 5 0\n" + replaced(rows, "\n", " 255 0 0 255\n")},
      {"prefixes.off", "NSTCOFF\n5 5 0\n" + replaced(rows, "\n", " 0 -1.#IND 1 1 1 1 1 0 0\n")},
      {"weights.off", "4nOFF 3\n5 5 0\n0 0 0 1\n2 0 0 2\n1 1 0 1\n0 1 0 1\n2 2 -5 4\n" + faces},
      {"one line.off", "OFF 5 5 8 " + replaced(rows, "\n", " ") + '\n'},
      {"free.off",
       "OFF\n5 5 8\n0 0 0 1 0 0 1\n1 0 0 1 0 0.5 0.5 -1.25\n" + replaced(faces, "\n", " 7\n")},
      {"one line.ply", ply_header("ascii") + replaced(rows, "\n", " ") + '\n'},
      {"column.ply", ply_header("ascii") + replaced(rows, " ", "\n")},
      {"text.ply", text_ply}};
  for (const File& file : std::vector(files)) {
    files.push_back({"crlf " + file.name, replaced(file.bytes, "\n", "\r\n")});
    files.push_back({"cr " + file.name, replaced(file.bytes, "\n", "\r")});
    files.push_back({"bom " + file.name, "\xef\xbb\xbf" + file.bytes});
    files.push_back({"unended " + file.name, file.bytes.substr(0, file.bytes.size() - 1)});
  }
  files.push_back({"geomview.off", binary_off()});
  files.push_back({"openmesh.off", binary_off(little, false)});
  files.push_back({"little.ply", binary_ply});
  files.push_back({"big.ply", ply_header("binary_big_endian", "double") +
                                  packed<double>(pyramid_points, big) + ply_faces(big)});
  files.push_back(
      {"crlf.ply", replaced(ply_header("binary_little_endian"), "\n", "\r\n") + ply_body});
  files.push_back({"crowded.ply", crowded_ply()});
  return files;
}

inline const std::vector<double> stl_corners{0, 0, 0, 1, 0, 0, 1, 1, 0,
                                             0, 0, 0, 1, 1, 0, 0, 1, 0.5};
inline const std::string text_stl =
    "solid two facets\n facet normal 0 0 1\n  outer loop\n   vertex 0 0 0\n   vertex 1 0 0\n"
    "   vertex 1 1 0\n  endloop\n endfacet\nendsolid two facets\nSOLID\nFACET NORMAL nan nan nan\n"
    "OUTER LOOP\nVERTEX 0 0 0\nVERTEX 1.0e+000 1 0\nVERTEX 0 1 .5\nENDLOOP\nENDFACET\nENDSOLID\n";

/// Facets of nine `corners` each, under a header that begins as a text file's does.
inline std::string binary_stl(const std::vector<double>& corners = stl_corners) {
  std::string bytes = "solid";
  bytes.resize(80, ' ');
  bytes += packed<std::uint32_t>({static_cast<double>(corners.size()) / 9});
  for (auto at = corners.begin(); at != corners.end(); at += 9) {
    bytes += packed<float>({0, 0, 1}) + packed<float>({at, at + 9}) + std::string(2, '\0');
  }
  return bytes;
}

inline std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                       bool fortran = false, char version = 1) {
  const std::string header = "{'descr': '" + type +
                             "', 'fortran_order': " + (fortran ? "True" : "False") +
                             ", 'shape': " + shape + ", }  \n";
  const std::vector length{static_cast<double>(header.size())};
  return std::string("\x93NUMPY") + version + '\0' +
         (version == 1 ? packed<std::uint16_t>(length) : packed<std::uint32_t>(length)) + header +
         data;
}

/// The pyramid's points in two frames; in the second they are doubled.
inline std::vector<double> two_frames() {
  std::vector<double> values = pyramid_points;
  for (const double x : pyramid_points) values.push_back(2 * x);
  return values;
}

/// Point caches that all hold `two_frames`.
inline std::vector<File> caches() {
  using enum std::endian;
  const std::vector<double> values = two_frames();
  std::vector<double> columns(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    columns[i / 15 + 2 * (i / 3 % 5) + 10 * (i % 3)] = values[i];
  }
  return {
      {"walk.pc2", std::string("POINTCACHE2\0", 12) + packed<std::int32_t>({1, 5}) +
                       packed<float>({0, 1}) + packed<std::int32_t>({2}) + packed<float>(values)},
      {"walk.MDD", packed<std::int32_t>({2, 5}, big) + packed<float>({0, 0.04}, big) +
                       packed<float>(values, big)},
      {"walk.npy", npy("<f4", "(2, 5, 3)", packed<float>(values))},
      {"walk.npy", npy(">f8", "(2L, 5L, 3L)", packed<double>(values, big), false, 2)},
      {"walk.npy", npy("<f8", "(2,5,3)", packed<double>(columns), true, 3)}};
}

inline const std::string labels =
    "vertex,label,region\n0,rigid,arm\n1,rigid,arm\n2,,\n3,non-rigid,skirt\n4,non-rigid,\n";

/// Tables that all say what `labels` says.
inline std::vector<File> label_tables() {
  return {{"plain.csv", labels},
          {"windows.csv", "\xef\xbb\xbf" + replaced(labels, "\n", "\r\n")},
          {"mac.csv", replaced(labels, "\n", "\r")},
          {"semicolons.csv", "sep=;\n" + replaced(labels, ",", ";")},
          {"tabs.tsv", replaced(labels, ",", "\t")},
          {"padded.csv", replaced(replaced(labels, ",", " ,\xc2\xa0"), "\n", ",,\n,,\n\n")},
          {"title.csv", "Labels, \"frame 0\n\n" + labels + "# The end"},
          {"numpy.csv", "# " + replaced(labels, "\n3,", "\n3.000000e+00,")},
          {"twice.csv", labels + labels},
          {"sparse.csv", replaced(labels, "2,,\n", "")},
          {"pandas.csv",
           ",\"Region\",LABEL,note,Vertex\n0,,non-rigid,\"a,\n\"\"b\"\"\",4.0\n1,arm,\"rigid\",,1\n"
           "2,skirt,non-rigid,5\" wide,3\n3,arm,rigid,,\"0\"\n4,,,,2"}};
}

}  // namespace samples

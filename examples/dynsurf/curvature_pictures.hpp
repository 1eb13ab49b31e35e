#pragma once
// Curvature to look at: coloured meshes, and maps of the whole surface on a square.

#include <dynsurf/geometry/curvature.hpp>
#include <dynsurf/geometry/square_map.hpp>
#include <dynsurf/io/output_folder.hpp>
#include <dynsurf/io/write_mesh.hpp>
#include <dynsurf/mesh/patches.hpp>
#include <dynsurf/render/colour_map.hpp>
#include <dynsurf/render/rasteriser.hpp>

#include "commands/meshes.hpp"

#include <stb/stb_image_write.h>
#include <boost/graph/sequential_vertex_coloring.hpp>

#include <algorithm>
#include <iomanip>
#include <string>
#include <vector>

namespace dynsurf::cli {

/// A picture of the square that a surface is flattened onto, with v upward.
class SquarePicture {
 public:
  SquarePicture(const SquareMap& map, int side) : side_(side) {
    Vertices<double> places = Vertices<double>::Ones(map.uv.rows(), 3);
    places.col(0) = side * map.uv.col(0).array() - 0.5;
    places.col(1) = side * (1 - map.uv.col(1).array()) - 0.5;
    const Image<int> faces = rasterise({.width = side, .height = side}, places, map.faces).face;
    pixels_.resize(faces.size());
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        if (faces(row, column) < 0) continue;
        const auto corners = map.faces.row(faces(row, column));
        const Eigen::RowVector3d centre(column, row, 1);
        Pixel& pixel = pixels_[row * side + column];
        for (int k = 0; k < 3; ++k) {
          const Eigen::RowVector3d a = places.row(corners[(k + 1) % 3]) - centre;
          const Eigen::RowVector3d b = places.row(corners[(k + 2) % 3]) - centre;
          pixel.vertices[k] = map.vertex_of[corners[k]];
          pixel.weights[k] = a.cross(b).z();
        }
        pixel.weights /= pixel.weights.sum();
      }
    }
  }

  /// Writes `colour(value)` of per-vertex `values`, which vary linearly over each face.
  template <class Colouring>
  void write_values(const Path& file, const Vector<float>& values, const Colouring& colour) const {
    write(file, [&](const Pixel& pixel) {
      double sum = 0;
      for (int k = 0; k < 3; ++k) sum += pixel.weights[k] * values[pixel.vertices[k]];
      return colour(sum);
    });
  }

  /// Writes the patches, no two neighbours in one colour.
  void write_patches(const Path& file, const Patches& patches) const {
    std::vector<std::size_t> shades(patches.size());
    boost::sequential_vertex_coloring(patches.graph, shades.data());
    write(file, [&](const Pixel& pixel) {
      Index corner = 0;
      pixel.weights.maxCoeff(&corner);
      return categorical_colour(
          static_cast<Index>(shades[patches.patch_of[pixel.vertices[corner]]]));
    });
  }

 private:
  struct Pixel {
    Eigen::Vector3i vertices = Eigen::Vector3i::Constant(-1);
    Eigen::Vector3d weights = Eigen::Vector3d::Zero();
  };

  template <class Shader>
  void write(const Path& file, const Shader& shade) const {
    std::vector<Colour> colours(pixels_.size());
    std::ranges::transform(pixels_, colours.begin(), [&](const Pixel& pixel) {
      return pixel.vertices[0] < 0 ? missing_colour : shade(pixel);
    });
    std::string png;
    const auto append = [](void* text, void* bytes, int size) {
      static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
    };
    if (stbi_write_png_to_func(append, &png, side_, side_, 3, colours.data(), 0) == 0) {
      throw std::bad_alloc();
    }
    write_file(file, png);
  }

  int side_;
  std::vector<Pixel> pixels_;
};

/// The folder of `--pictures`: for each frame meshes/N.ply and maps/N.png, and patches.png.
class CurvaturePictures {
 public:
  /// `frames` are the numbers in the files' names. `subject` must outlive the object.
  CurvaturePictures(const PictureOptions& options, CurvatureChannel channel,
                    const Mesh<double>& subject, const Topology& topology,
                    const std::vector<Index>& frames, const std::vector<Path>& inputs)
      : folder_(options.folder, inputs),
        channel_(channel),
        faces_(subject.faces),
        range_(options.range),
        square_(square_map(subject.vertices, topology), options.side) {
    for (const Index frame : frames) {
      const std::string name = concat("frame_", std::setfill('0'), std::setw(4), frame);
      files_.emplace_back(folder_.frame("meshes/" + name + ".ply"),
                          folder_.frame("maps/" + name + ".png"));
    }
    square_.write_patches(folder_.file("patches.png"),
                          make_patches(subject.vertices, topology, {.count = options.patches}));
  }

  /// Unless the colour scale is set, sets it so that all but 5% of `values` are on it.
  void choose_range(const Vector<float>& values) {
    if (range_ > 0) return;
    std::vector<float> sizes;
    for (const float value : values) {
      if (std::isfinite(value)) sizes.push_back(std::abs(value));
    }
    const auto high = sizes.begin() + std::ssize(sizes) * 95 / 100;
    std::ranges::nth_element(sizes, high);
    if (channel_ == CurvatureChannel::shape_index) {
      range_ = 1;
    } else if (!sizes.empty()) {
      range_ = *high;
    }
  }

  /// The value at the end of the colour scale.
  [[nodiscard]] double range() const { return range_; }

  /// Writes the pictures of frame `t`. It may be called concurrently.
  void write(Index t, const Vertices<double>& vertices, const Vector<float>& values) const {
    const auto colour = [&](double value) {
      const double part = value == 0 ? 0 : value / range_;
      return channel_ == CurvatureChannel::curvedness ? sequential_colour(part)
                                                      : diverging_colour(part);
    };
    VertexColours colours(values.size(), 3);
    for (Index v = 0; v < values.size(); ++v) {
      std::ranges::copy(colour(values[v]), colours.row(v).begin());
    }
    write_mesh(files_[t].first, vertices, faces_, {colours, {{"quality", values}}});
    square_.write_values(files_[t].second, values, colour);
  }

  void commit() { folder_.commit(); }

 private:
  OutputFolder folder_;
  CurvatureChannel channel_;
  const Faces& faces_;
  double range_;
  SquarePicture square_;
  std::vector<std::pair<Path, Path>> files_;
};

}  // namespace dynsurf::cli

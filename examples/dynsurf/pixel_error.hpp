#pragma once
// The silhouette overlap error against image files.

#include <dynsurf/io/cameras.hpp>
#include <dynsurf/render/silhouette.hpp>

#include <stb/stb_image.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace dynsurf::cli {

/// The subject is what is brighter than mid-grey.
inline Silhouette read_silhouette(const Path& file) {
  const std::string bytes = read_file(file);
  const auto* const data = reinterpret_cast<const stbi_uc*>(bytes.data());
  int width = 0, height = 0, channels = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(data, static_cast<int>(bytes.size()), &width, &height, &channels, 1),
      stbi_image_free);
  if (!pixels) detail::fail_in(file, "not a PNG or PGM image that can be read");
  const Eigen::Map<const Silhouette> grey(pixels.get(), height, width);
  if (const int brightest = grey.maxCoeff(); brightest > 0 && brightest < 128) {
    detail::fail_in(file, "its brightest pixel is ", brightest, "; the subject must be above 127");
  }
  return grey / 128;
}

/// The overlap error of a mesh in the images of one frame.
inline double pixel_error(const std::vector<CameraImages>& cameras, std::uint64_t frame,
                          const Vertices<float>& vertices, const Faces& faces) {
  const Eigen::Vector3d centre = vertices.cast<double>().colwise().mean();
  std::vector<CameraView> views;
  for (const CameraImages& source : cameras) {
    CameraView& view = views.emplace_back(
        CameraView{source.camera.facing(centre), read_silhouette(source.image(frame))});
    view.camera.width = view.silhouette.cols();
    view.camera.height = view.silhouette.rows();
  }
  return overlap_error(views, vertices, faces);
}

}  // namespace dynsurf::cli

#pragma once
// The silhouette overlap error against image files.

#include <dynsurf/io/cameras.hpp>
#include <dynsurf/render/silhouette.hpp>

#include <stb/stb_image.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

namespace dynsurf::cli {

/// Where there is transparency, the subject is what is opaque, unless that is itself black and
/// white.
inline GreyImage parse_png(const std::string& bytes, const Path& file) {
  if (bytes.rfind("IEND") == std::string::npos) fail_in(file, "the image is truncated");
  int width = 0, height = 0, channels = 0;
  const std::unique_ptr<stbi_us, decltype(&stbi_image_free)> pixels(
      stbi_load_16_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                               static_cast<int>(bytes.size()), &width, &height, &channels, 2),
      stbi_image_free);
  if (!pixels) fail_in(file, "the PNG image is truncated or damaged");
  constexpr int white = 65535;
  GreyImage image{width, height, white, std::vector<std::uint16_t>(Index{width} * height)};
  bool transparent = false, black = false, bright = false, grey = false;
  for (const stbi_us* pixel = pixels.get(); std::uint16_t& level : image.levels) {
    const bool opaque = pixel[1] > white / 2;
    level = opaque ? pixel[0] : 0;
    transparent |= !opaque;
    black |= opaque && level == 0;
    bright |= level > white - 256;
    grey |= level > 0 && level <= white - 256;
    pixel += 2;
  }
  if (!transparent || (black && bright && !grey)) return image;
  for (std::size_t i = 0; i < image.levels.size(); ++i) image.levels[i] = pixels.get()[2 * i + 1];
  return image;
}

/// The subject is what is brighter than mid-grey or, in an image of black and one other level,
/// that.
inline Silhouette read_silhouette(const Path& file) {
  const std::string bytes = read_file(file);
  const GreyImage image =
      bytes.starts_with("\x89PNG") ? parse_png(bytes, file) : parse_pgm(bytes, file);
  const int brightest = std::ranges::max(image.levels);
  int threshold = image.white / 2;
  if (brightest <= threshold) {
    if (std::ranges::any_of(image.levels,
                            [&](int level) { return level > 0 && level < brightest; })) {
      fail_in(file, "its brightest pixel is ", brightest, " of ", image.white,
              "; the subject must be above half");
    }
    threshold = 0;
  }
  Silhouette mask(image.height, image.width);
  std::ranges::transform(image.levels, mask.data(), [&](int level) { return level > threshold; });
  return mask;
}

/// The overlap error in the images of one frame, of a mesh whose vertices lack `offset`.
inline double pixel_error(const std::vector<CameraImages>& cameras, double frame,
                          const Vertices<float>& vertices, const Faces& faces,
                          const Eigen::RowVector3d& offset = {0.0, 0.0, 0.0}) {
  Eigen::Vector3d centre(0.0, 0.0, 0.0);
  for (Index i = 0; i < vertices.size(); ++i)
    centre[i % 3] += vertices.data()[i] / static_cast<double>(vertices.rows());
  std::vector<CameraView> views;
  for (const CameraImages& source : cameras) {
    Camera camera = source.camera;
    for (int i = 0; i < 9; ++i)
      camera.projection(i / 3, 3) += camera.projection(i / 3, i % 3) * offset[i % 3];
    CameraView& view =
        views.emplace_back(CameraView{camera.facing(centre), read_silhouette(source.image(frame))});
    view.camera.width = view.silhouette.cols();
    view.camera.height = view.silhouette.rows();
  }
  return overlap_error(views, vertices, faces);
}

}  // namespace dynsurf::cli

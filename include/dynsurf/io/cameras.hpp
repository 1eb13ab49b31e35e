#pragma once
/// @file
/// Calibrated cameras, and a folder of their silhouette images.

#include <dynsurf/io/detail/series.hpp>
#include <dynsurf/io/detail/text_reader.hpp>
#include <dynsurf/render/camera.hpp>

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace dynsurf {

/// As `read_camera`, from a file's `bytes`. `name` appears in messages.
[[nodiscard]] inline Camera parse_camera(std::string_view bytes, const Path& name) {
  detail::TextReader text(bytes, name);
  if (text.find_word() && text.rest().starts_with("CONTOUR")) text.skip_word();
  Camera camera;
  for (int i = 0; i < 12; ++i) {
    if (!text.find_word()) detail::fail_in(name, "a camera needs 12 numbers; there are ", i);
    camera.projection(i / 4, i % 4) = text.real<double>();
  }
  if (text.find_word()) text.fail("more follows the 12 numbers of the 3 by 4 matrix");
  const Eigen::Matrix<double, 3, 4>& p = camera.projection;
  const Eigen::Vector3d across = p.row(0).head<3>().cross(p.row(1).head<3>());
  if (across.isZero(0) || p.row(2).isZero(0)) detail::fail_in(name, "the matrix is singular");
  return camera;
}

/// Reads a 3 × 4 projection matrix: 12 numbers, row by row, perhaps after PMVS's word `CONTOUR`.
/// The image's size is left at zero.
/// @throws FileError if the file is unreadable or holds anything else.
[[nodiscard]] inline Camera read_camera(const Path& file) {
  return parse_camera(read_file(file), file);
}

/// A camera, and its silhouette images by frame number.
struct CameraImages {
  Path folder;                           ///< Of the images.
  Camera camera;                         ///< Without a size.
  std::map<std::uint64_t, Path> images;  ///< By the last number in their names.

  /// The image of a frame.
  /// @throws FileError if there is none.
  [[nodiscard]] const Path& image(std::uint64_t frame) const {
    const auto found = images.find(frame);
    if (found == images.end()) detail::fail_in(folder, "there is no image of frame ", frame);
    return found->second;
  }
};

/// Reads a folder in which each camera has a matrix, `NAME.txt`, and images, `NAME/FRAME.png`
/// or `.pgm`.
/// @throws FileError if there is no such camera, a matrix is bad, or two images have one number.
[[nodiscard]] inline std::vector<CameraImages> read_cameras(const Path& folder) {
  std::vector<CameraImages> cameras;
  for (const Path& file : detail::visible_files(folder)) {
    const Path images = Path(file).replace_extension();
    if (detail::extension_of(file) != ".txt" || !std::filesystem::is_directory(images)) continue;
    CameraImages& camera = cameras.emplace_back(CameraImages{images, read_camera(file), {}});
    for (const Path& image : detail::visible_files(images)) {
      const auto numbers = detail::NumberedName(image.filename()).numbers;
      const std::string extension = detail::extension_of(image);
      if ((extension != ".png" && extension != ".pgm") || numbers.empty()) continue;
      if (!camera.images.emplace(numbers.back(), image).second) {
        detail::fail_in(image, "another image has the frame number ", numbers.back());
      }
    }
  }
  if (cameras.empty()) {
    detail::fail_in(folder, "no cameras: each needs a matrix NAME.txt and a folder NAME of images");
  }
  return cameras;
}

}  // namespace dynsurf

#pragma once
/// @file
/// Calibrated cameras, and a folder of their silhouette images.

#include <dynsurf/io/detail/series.hpp>
#include <dynsurf/io/detail/text_reader.hpp>
#include <dynsurf/render/camera.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

namespace dynsurf {

/// As `read_camera`, from a file's `bytes`. `name` appears in messages.
[[nodiscard]] inline Camera parse_camera(std::string_view bytes, const Path& name) {
  detail::TextReader text(bytes, name);
  if (text.find_word() && text.rest().starts_with("CONTOUR")) text.skip_word();
  Camera camera;
  for (int i = 0; i < 12; ++i) {
    if (!text.find_word()) fail_in(name, "a camera needs 12 numbers; there are ", i);
    camera.projection(i / 4, i % 4) = text.real();
  }
  if (text.find_word()) text.fail("more follows the 12 numbers of the 3 by 4 matrix");
  const Eigen::Matrix<double, 3, 4>& p = camera.projection;
  bool parallel = true, zero = p(2, 3) == 0;
  for (int k = 0; k < 3; ++k) {
    parallel = parallel && p(0, k) * p(1, (k + 1) % 3) == p(0, (k + 1) % 3) * p(1, k);
    zero = zero && p(2, k) == 0;
  }
  if (parallel || zero) fail_in(name, "the matrix is singular");
  return camera;
}

/// Reads a 3 × 4 projection matrix: 12 numbers, row by row, perhaps after PMVS's word `CONTOUR`.
/// The image's size is left at zero.
/// @throws FileError if the file is unreadable or holds anything else.
[[nodiscard]] inline Camera read_camera(const Path& file) {
  return parse_camera(read_file(file), file);
}

/// A grey image.
struct GreyImage {
  int width = 0;                        ///< In pixels.
  int height = 0;                       ///< Likewise.
  int white = 255;                      ///< The highest level there can be.
  std::vector<std::uint16_t> levels{};  ///< Row by row, from the top.
};

/// Reads the `bytes` of a PGM image, binary or plain, of 8 or 16 bits. `name` appears in messages.
/// @throws FileError if it is none, or is truncated.
[[nodiscard]] inline GreyImage parse_pgm(std::string_view bytes, const Path& name) {
  const bool binary = bytes.starts_with("P5");
  if (!binary && !bytes.starts_with("P2")) fail_in(name, "not a PNG or PGM image");
  detail::TextReader text(bytes.substr(2), name, detail::TextReader::Extent::header);
  const auto number = [&](const char* what, int least, int most) {
    text.find_word();
    const std::int64_t value = text.integer();
    if (value < least || value > most)
      text.fail(what, " is ", value, ", not ", least, " to ", most);
    return static_cast<int>(value);
  };
  GreyImage image{number("the width", 1, 1 << 16), number("the height", 1, 1 << 16),
                  number("white", 1, 65535)};
  const Index count = Index{image.width} * image.height, size = binary && image.white < 256 ? 1 : 2;
  const std::string_view data = text.rest();  // After one blank.
  if (std::ssize(data) < count * size + (binary ? 1 : 0)) {
    fail_in(name, "the image is truncated: it has ", data.size(), " bytes for ", count, " pixels");
  }
  image.levels.resize(count);
  const auto byte = [&](Index i) { return static_cast<unsigned char>(data[1 + i]); };
  for (Index i = 0; i < count; ++i) {
    image.levels[i] = static_cast<std::uint16_t>(!binary     ? number("a pixel", 0, image.white)
                                                 : size == 1 ? byte(i)
                                                             : 256 * byte(2 * i) + byte(2 * i + 1));
  }
  return image;
}

namespace detail {

/// The whole numbers in a path.
[[nodiscard]] inline std::vector<double> numbers_in(const Path& path) {
  std::vector<double> numbers;
  for (const auto& number : SplitName(path, false).numbers)
    numbers.push_back(static_cast<double>(number.size));
  return numbers;
}

}  // namespace detail

/// A camera, and its silhouette images by frame number.
struct CameraImages {
  Path folder;                    ///< Of the images.
  Camera camera;                  ///< Without a size.
  std::map<double, Path> images;  ///< By the number that changes from name to name.

  /// The image of a frame.
  /// @throws FileError if there is none.
  [[nodiscard]] const Path& image(double frame) const {
    const auto found = images.find(frame);
    if (found == images.end()) fail_in(folder, "there is no image of frame ", frame);
    return found->second;
  }

  /// The frame number of a mesh that is of no series: the one number in its name, or else in its
  /// folder's, that an image has. Without any numbers, `otherwise`.
  /// @throws FileError if several would do.
  [[nodiscard]] double frame_of(const Path& mesh, double otherwise) const {
    std::vector<double> numbers = detail::numbers_in(mesh.filename());
    if (numbers.empty()) numbers = detail::numbers_in(mesh.parent_path().filename() / "mesh.obj");
    std::set<double> known;
    for (const double number : numbers) {
      if (images.contains(number)) known.insert(number);
    }
    if (known.size() > 1) {
      fail_in(mesh, "its name fits both ", image(*known.begin()).string(), " and ",
              image(*known.rbegin()).string());
    }
    return !known.empty() ? *known.begin() : numbers.empty() ? otherwise : numbers.back();
  }
};

/// Reads a folder in which each camera has a matrix, `NAME.txt`, and images, `NAME/FRAME.png`
/// or `.pgm`.
/// @throws FileError if there is no such camera, a matrix is bad, or two images have one number.
[[nodiscard]] inline std::vector<CameraImages> read_cameras(const Path& folder) {
  std::vector<CameraImages> cameras;
  for (const Path& file : detail::visible_files(folder)) {
    const Path images = Path(file).replace_extension();
    if (extension_of(file) != ".txt" || !std::filesystem::is_directory(images)) continue;
    CameraImages& camera = cameras.emplace_back(CameraImages{images, read_camera(file), {}});
    std::vector<Path> files = detail::visible_files(images);
    std::erase_if(files, [](const Path& image) {
      return (extension_of(image) != ".png" && extension_of(image) != ".pgm") ||
             detail::numbers_in(image.filename()).empty();
    });
    files = detail::without_strays(files);
    const std::optional<std::vector<double>> numbers = detail::frame_numbers(files);
    for (std::size_t i = 0; i < files.size(); ++i) {
      const double number =
          numbers ? (*numbers)[i] : detail::numbers_in(files[i].filename()).back();
      if (!camera.images.emplace(number, files[i]).second)
        fail_in(files[i], "another image has the frame number ", number);
    }
  }
  if (cameras.empty()) {
    fail_in(folder, "no cameras: each needs a matrix NAME.txt and a folder NAME of images");
  }
  return cameras;
}

}  // namespace dynsurf

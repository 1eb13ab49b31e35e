#include <dynsurf/core/random.hpp>
#include <dynsurf/io/npy.hpp>

#include "support/catch.hpp"
#include "support/sample_files.hpp"
#include "support/scratch.hpp"

namespace npy_test {
using namespace dynsurf;
using namespace samples;

TEST_CASE("an array is read in any type and order, and never from a truncated file") {
  for (const File& file : caches()) {
    const NpyArray<double> array = parse_npy(file.bytes, file.name);
    CHECK(array.shape == std::vector<Index>{2, 5, 3});
    CHECK(array.values == two_frames());
    for (std::size_t length = 0; length < file.bytes.size(); ++length) {
      REQUIRE_THROWS_AS(parse_npy(file.bytes.substr(0, length), file.name), FileError);
    }
  }
  CHECK(parse_npy(npy("|i1", "(2,)", "\xff\x02"), "a.npy").values == std::vector{-1.0, 2.0});
  CHECK(parse_npy(npy("|u1", "()", "\xff"), "a.npy").values == std::vector{255.0});
  CHECK(parse_npy(npy("<f4", "(0, 3)", ""), "a.npy").values.empty());
}

TEST_CASE("a bad array header is refused") {
  const auto read = [](const char* type, const char* shape) {
    return parse_npy(npy(type, shape, std::string(64, '\0')), "a.npy");
  };
  for (const char* type : {"<f2", "|O", "<c8", "<U1", "<4 "}) {
    CHECK_THROWS_WITH(read(type, "(1,)"), says("a.npy: the data type"));
  }
  for (const char* shape : {"(17,)", "(-1, -1)", "(4294967296, 4294967296)"}) {
    CHECK_THROWS_WITH(read("<f4", shape), says("a.npy: the header claims an array of shape"));
  }
  CHECK_THROWS_WITH(read("<f4", "(two,)"), says("a.npy: the shape is 'two,'"));
  CHECK_THROWS_WITH(parse_npy(obj, "a.npy"), says("not a NumPy"));
}

TEST_CASE("an array is written as NumPy writes it") {
  const Workspace folder;
  write_npy(folder / "a.npy", (Eigen::Matrix2i() << 1, 2, 3, 4).finished());
  std::string header = "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 2), }";
  header.resize(117, ' ');
  CHECK(contents(folder / "a.npy") ==
        std::string("\x93NUMPY\1\0v\0", 10) + header + '\n' + packed<std::int32_t>({1, 2, 3, 4}));
}

TEST_CASE("an array is written piece by piece, and only when full") {
  const Workspace folder;
  const RowMatrix<double> values = Random(4).normal(3, 8);
  NpyWriter<double> writer(folder / "a.npy", {3, 2, 4});
  writer.append(values.topRows(2));
  CHECK_THROWS_WITH(writer.commit(), says("lacks 8 numbers"));
  CHECK_THROWS_WITH(writer.append(values.topRows(2)), says("room for 8"));
  writer.append(values.bottomRows(1));
  writer.commit();
  const NpyArray<double> again = read_npy(folder / "a.npy");
  CHECK(again.shape == std::vector<Index>{3, 2, 4});
  CHECK(again.values == std::vector(values.data(), values.data() + values.size()));
}

}  // namespace npy_test

#include <dynsurf/io/labels.hpp>

#include "support/catch.hpp"
#include "support/sample_files.hpp"
#include "support/scratch.hpp"

namespace labels_test {
using namespace dynsurf;
using samples::painted_ply;
using samples::replaced;
using Names = std::vector<std::string>;

TEST_CASE("labels are read however a spreadsheet or a script saves them") {
  const VertexLabels expected{
      {"non-rigid", "rigid"}, {1, 1, -1, 0, 0}, {"arm", "skirt"}, {0, 0, -1, 1, -1}};
  for (const samples::File& file : samples::label_tables()) {
    INFO(file.name);
    CHECK(parse_labels(file.bytes, file.name, 5) == expected);
  }
  CHECK(parse_labels("label,vertex\n#ff0000,1\n", "a.csv", 2).classes == std::vector{-1, 0});
  CHECK(parse_labels("vertex,label\n0,1\n1,-1\n", "a.csv", 2).class_names == Names{"-1", "1"});
  for (const std::string thousand : {"\"1,000\"", "1 000", "1'000", "1e3", "1000.00"}) {
    CHECK(parse_labels("vertex,label\n" + thousand + ",a\n", "a.csv", 1001).classes[1000] == 0);
  }
}

TEST_CASE("bad or unclear labels are refused with the line and the cause") {
  const std::string& good = samples::labels;
  const std::vector<std::array<std::string, 2>> cases{
      {"", "the file is empty"},
      {"PK\3\4", "this is a spreadsheet's own format"},
      {"0,rigid\n1,rigid\n", "line 1: no header names the columns"},
      {"vertex,label,Label\n", "line 1: two columns are called 'label'"},
      {"vertex,label\n4,\n", "no vertex has a label"},
      {good + "7,rigid\n", "line 7: vertex 7 is out of range: the mesh has 5 vertices"},
      {replaced(good, "0,", "5,"),
       "line 2: vertex 5 is out of range: the mesh has 5 vertices, so the labels count from 1"},
      {good.substr(0, good.find("4,")), "lists 4 vertices but the mesh has 5"},
      {good + "0,non-rigid,arm\n", "line 7: vertex 0 is listed again with another label"},
      {replaced(good, "1,", "#REF!,"), "line 3: the vertex '#REF!' is not a number"},
      {replaced(good, "1,", "1.5,"), "line 3: the vertex '1.5' is not a whole number"},
      {replaced(good, "1,", "-1,"), "line 3: the vertex '-1' is not a whole number"},
      {replaced(good, "1,", "1.000,"), "line 3: the vertex '1.000' is not a whole number"},
      {replaced(good, "1,r", "1,R"), "line 3: the label 'Rigid' differs from 'rigid' only in"},
      {replaced(good, "4,non-", "4,non "), "line 6: the label 'non rigid' differs from"},
      {replaced(good, "2,,", "2,#NUM!,"), "line 4: the label '#NUM!' is how a program marks"},
      {good + std::string(20000, ','), "line 7: more than the limit of 16384 columns"},
      {replaced(good, "2,,", "2,NA,"), "line 4: the label 'NA' is how a program marks a missing"},
      {"vertex,label\n0,1\n4,01\n", "line 3: the label '01' differs from '1' only in"},
      {"vertex,label\n0,part 1\n4,part_1\n", "line 3: the label 'part_1' differs from"},
      {good + "4,non" + std::string(9, '\0'), "line 7: found binary data"},
      {replaced(good, "skirt", "\xe9paule"), "line 5: the region is not UTF-8"},
      {replaced(good, "skirt", "\"skirt"), "line 5: a quote is never closed"},
      {replaced(good, "skirt", "skirt, long"), "line 5: 4 cells under a header of 3"}};
  for (const auto& [bytes, message] : cases) {
    CHECK_THROWS_WITH(parse_labels(bytes, "a.csv", 5), says("a.csv: " + message));
  }
}

TEST_CASE("no mark of a missing value becomes a class") {
  for (const char* mark : {"N/A", "n/a", "None", "null", "NAN", "-nan", "<NA>", "(blank)", "?",
                           "--", "\\N", "1.#QNAN", "unlabelled"}) {
    CHECK_THROWS_WITH(parse_labels(concat("vertex,label\n0,", mark), "a.csv", 1), says("missing"));
  }
}

TEST_CASE(
    "a number is one class however it is written, in one file or several, and is no formula") {
  const VertexLabels numbers =
      parse_labels("vertex;label\n0;0\n1;0.0\n2;-1,0\n3;-1.0e+00", "a.csv", 4);
  CHECK(numbers.class_names == Names{"-1", "0"});
  CHECK(numbers.classes == std::vector{1, 1, 0, 0});
  std::vector files{parse_labels("vertex,label\n0,2\n1,0.00", "b.csv", 2), numbers};
  CHECK(share_classes(files) == Names{"-1", "0", "2"});
  CHECK(files[0].classes == std::vector{2, 1});
  files.push_back({{"02"}});
  CHECK_THROWS_WITH(share_classes(files), says("'2' differs from '02'"));
  CHECK(detail::csv_cell("-1") == "-1");
  CHECK(detail::csv_cell("-1+1") == "'-1+1");
}

TEST_CASE("each colour of a painted mesh is a class") {
  const VertexLabels two =
      parse_labels(painted_ply({"255 0 0", "255 255 255", "0 0 255", "255 0 0"}), "a.PLY", 4);
  CHECK(two == VertexLabels{{"#0000ff", "#ff0000"}, {1, -1, 0, 1}, {}, {-1, -1, -1, -1}});
  CHECK(parse_labels(painted_ply({"1 0 0", "1 1 1", "0 0 1", "1 0 0"}, "float"), "a.ply", 4) ==
        two);
  const std::string on_white = painted_ply({"255 0 0", "255 255 255", "255 255 255"});
  CHECK(parse_labels(on_white, "a.ply", 3).classes == std::vector{0, 1, 1});
  CHECK_THROWS_WITH(parse_labels(on_white, "a.ply", 4), says("the labels are for another mesh"));
  CHECK_THROWS_WITH(parse_labels(samples::text_ply, "a.ply", 5), says("have no colours"));
  Names shades;
  for (int level = 0; level < 40; ++level) shades.push_back(std::to_string(level) + " 0 0");
  CHECK_THROWS_WITH(parse_labels(painted_ply(shades), "a.ply", 40), says("40 vertex colours"));
}

TEST_CASE("label text stays text, and reads back the same") {
  const Workspace folder;
  write_labels(folder / "a.csv", {"=1+1", "a, \"b\""}, {0, 1, -1}, {1, 0.123456, std::nan("")});
  CHECK(contents(folder / "a.csv") ==
        "vertex,label,confidence\n0,'=1+1,1\n1,\"a, \"\"b\"\"\",0.1235\n2,,\n");
  const Names names{"\"", "'=a", "'b", "+c", "-1", "=SUM(A1;A2)", "@d", "e\r\nf", "épaule"};
  const std::vector places{8, 7, 6, 5, -1, 4, 3, 2, 1, 0};
  const VertexLabels labels{names, places, names, places};
  write_labels(folder / "a.csv", labels);
  CHECK(read_labels(folder / "a.csv", 10) == labels);
  CHECK_THROWS_WITH(write_labels(folder / "a.csv", {"a"}, {1}, {1.0}), says("has class 1 of 1"));
}

TEST_CASE("a table's numbers may have a decimal comma where commas part no cells") {
  detail::CsvReader table("X;Frame\n-0,5;3\nnan;4\n", "a.csv", {"frame", "x"});
  REQUIRE(table.next());
  CHECK(table.number("x") == -0.5);
  CHECK(table.index("frame") == 3);
  CHECK(table.text("absent").empty());
  REQUIRE(table.next());
  CHECK_THROWS_WITH(table.number("x"), says("a.csv: line 3: the x 'nan' is not a number"));
  CHECK(!table.next());
}

}  // namespace labels_test

#include <psammos/core/output_file.hpp>
#include <psammos/core/text.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"

namespace psammos::test {

TEST_CASE("numbers are read as C and Fortran write them", "[core]") {
  for (const char* text : {"0.0015", "+.0015", "1.5e-3", "1.5E-003", "1.5D-03", "15.d-4"}) {
    CHECK(parse_real(text) == 0.0015);
  }
  for (const char* text : {"", "1,5", "1.5x", "+-1", "nan", "inf", "1e999", "0x10", "d"}) {
    CHECK_FALSE(parse_real(text));
  }
  CHECK(parse_real("-0.14-270") == -0.14e-270);
  for (const char* difference : {"1-2", "1-100"}) CHECK_FALSE(parse_real(difference));
  CHECK(parse_integer("+12") == 12);
  CHECK_FALSE(parse_integer("1.0"));
}

TEST_CASE("line ends, tabs and a byte-order mark change nothing", "[core]") {
  const std::string clean = "a 1\n\n# remark\nb 2.5 # more\n";
  const std::string variant =
      GENERATE_COPY(clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
                    replaced(clean, " ", " \t"), "\xEF\xBB\xBF" + clean);
  TextReader text("name", variant);
  REQUIRE(text.next_record("#"));
  CHECK(text.fields() == split("a 1"));
  REQUIRE(text.next_record("#"));
  CHECK(text.real(1, "x") == 2.5);
  CHECK(error_of([&] { text.integer(1, "the count", 0, 9); }) ==
        "name:4: the count must be a whole number from 0 to 9, not '2.5'");
  CHECK(error_of([&] { text.real(2, "y"); }) == "name:4: the line ends before y");
  CHECK(error_of([&] { text.expect_record("z"); }) == "name:4: the file ends before z");
}

TEST_CASE("joined files and look-alike characters are recognised", "[core]") {
  TextReader text("name", "\uFEFFa\n\uFEFFb \u22121\n");
  REQUIRE((text.next_line() && text.next_line()));
  CHECK(text.fields()[0] == "b");
  CHECK_THAT(error_of([&] { text.real(1, "x"); }), ContainsSubstring("typographic minus"));
}

TEST_CASE("zero bytes are found anywhere in a streamed file", "[core]") {
  const TemporaryFolder folder;
  TextReader text(folder.write("crashed", std::string(5'000'000, '\n') + '\0'),
                  TextReader::Streaming());
  CHECK_THAT(error_of([&] { text.next_record(); }), ContainsSubstring("crashed holds zero bytes"));
}

TEST_CASE("files that are not text are named", "[core]") {
  const TemporaryFolder folder;
  const auto error_reading = [](const std::filesystem::path& file) {
    return error_of([&] { TextReader(file).next_line(); });
  };
  CHECK_THAT(error_reading(folder / "absent"), ContainsSubstring("absent: No such file"));
  CHECK_THAT(error_reading(folder.write("void", "")), ContainsSubstring("void is empty"));
  CHECK_THAT(error_reading(folder / "."), ContainsSubstring("it is a folder"));
  CHECK_THAT(error_reading(folder.write("wide", std::string("\xFF\xFE"
                                                            "3\0",
                                                            4))),
             ContainsSubstring("UTF-16"));
}

TEST_CASE("a failed write leaves the earlier file whole", "[core]") {
  const TemporaryFolder folder;
  const auto file = folder.write("result", "earlier");
  const auto give_up = [](std::ostream& out) {
    out << "half" << std::flush;
    fail("stopped");
  };
  const auto finish = [](std::ostream& out) { out << "later"; };
  CHECK(error_of([&] { write_file(file, give_up); }) == "stopped");
  CHECK(contents_of(file) == "earlier");
  CHECK(std::distance(std::filesystem::directory_iterator(folder / "."), {}) == 1);
  std::filesystem::create_symlink(file, folder / "link");
  write_file(folder / "link", finish);
  CHECK(contents_of(file) == "later");
  CHECK_THAT(error_of([&] { write_file(folder / "no/file", finish); }),
             ContainsSubstring("cannot write"));
}

}  // namespace psammos::test

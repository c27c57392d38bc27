#include <numbers>
#include <psammos/grid/basis_set.hpp>

#include "grid/overlap.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"

namespace psammos::test {
namespace {

using namespace grid;

constexpr const char* two_elements = R"(# a remark
He small
 1
 1 0 0 1 1
  0.5 3.0
C large-q4 large  ! an alias
 2
 2 0 1 2 2 1  2s 3s 2p
  4.0  0.3 0.0  0.2
  0.5  0.8 1.0 -0.9
 8 7 7 1 1
  1.25 1.0
)";

BasisSet parse(const std::string& contents, const char* element, const char* name) {
  TextReader text("basis", contents);
  return read_basis_set(text, element, name);
}

}  // namespace

TEST_CASE("an s function has the textbook norm", "[grid][basis]") {
  const BasisSet basis = parse(two_elements, "He", "small");
  REQUIRE(basis.function_count == 1);
  CHECK_THAT(basis.sets[0].contraction.at(0),
             WithinRel(std::pow(1 / std::numbers::pi, 0.75), 1e-14));
}

TEST_CASE("contracted functions are normalised and in order", "[grid][basis]") {
  const BasisSet basis = parse(two_elements, "c", "LARGE");
  const int count = 2 + 3 + 15;
  REQUIRE(basis.function_count == count);
  CHECK(basis.sets[1].first_function == 5);
  // The first p function is y: [function 2][primitive 0][1, x, y, z].
  CHECK(basis.sets[0].contraction.at(2 * 8 + 2) > 0);

  const System atom{{{{50, 0, 0}, {0, 50, 0}, {0, 0, 50}}}, {{0, 0, 0}}, {0}, {basis}};
  const Numbers overlap = drivers::analytic_overlap(atom, {{0, 0, 0, count, count}});
  for (int a = 0; a < count; ++a) {
    for (int b = a; b < count; ++b) {
      if (a != 0 || b != 1) REQUIRE_THAT(overlap[a * count + b], WithinAbs(a == b ? 1 : 0, 1e-12));
    }
  }
}

TEST_CASE("a basis file's spelling does not matter", "[grid][basis]") {
  const auto weights = [](const std::string& text) {
    return parse(text, "C", "large").sets[0].contraction;
  };
  CHECK(weights(replaced(two_elements, "4.0", "+0.4D+01")) == weights(two_elements));
  CHECK(weights(replaced(two_elements, "\n", "\r\n\r\n#\r\n")) == weights(two_elements));
  CHECK(weights(replaced(two_elements, "-0.9", "-0.9 0.0 a remark")) == weights(two_elements));
}

TEST_CASE("one reader gives basis sets in their order", "[grid][basis]") {
  TextReader text("basis", two_elements);
  CHECK(read_basis_set(text, "He", "small").sets.size() == 1);
  CHECK(read_basis_set(text, "C", "large").sets.size() == 2);
}

TEST_CASE("a missing or damaged basis set is named", "[grid][basis][errors]") {
  CHECK_THAT(error_of([] { parse(two_elements, "Xx", "small"); }),
             ContainsSubstring("element 'Xx'"));
  CHECK_THAT(error_of([] { parse(two_elements, "C", "small"); }),
             ContainsSubstring("no basis set 'small'") && ContainsSubstring("large-q4"));
  const auto error_with = [](const char* from, const std::string& to) {
    return error_of([&] { parse(replaced(two_elements, from, to), "C", "large"); });
  };
  CHECK_THAT(error_with(" -0.9", ""), ContainsSubstring("basis:10: the line ends"));
  CHECK_THAT(error_with("4.0", "-4.0"), ContainsSubstring("basis:9: the exponent"));
  CHECK_THAT(error_with("0.3", "0,3"), ContainsSubstring("basis:9: a contraction coefficient"));
  CHECK_THAT(error_with("8 7 7", "8 8 8"), ContainsSubstring("from 0 to 7"));
  CHECK_THAT(error_with("1.25 1.0", "1.25 0.0"), ContainsSubstring("is zero"));
  CHECK_THAT(error_with("  1.25 1.0\n", ""), ContainsSubstring("the file ends"));
  CHECK_THAT(error_with("-0.9", "-0.9 0.7"), ContainsSubstring("basis:10: the line has more"));
  CHECK_THAT(error_with("\n 2\n", "\n 1\n"), ContainsSubstring("basis:11: the basis set goes on"));
  CHECK_THAT(error_with("\n 2\n", "\n 3\n"), ContainsSubstring("ends after 2 of its 3 sets"));
  CHECK_THAT(error_with("\n 2\n", "\n"), ContainsSubstring("basis:7: the number of sets should"));
  CHECK_THAT(error_with("0.3", "1e200"), ContainsSubstring("basis:9: a contraction coefficient"));
  CHECK_THAT(error_with("4.0", "1e300"), ContainsSubstring("basis:9: the exponent"));
  for (const std::string count : {"2000000000", "1000000000000"}) {
    CHECK_THAT(error_with("\n 2\n", '\n' + count + '\n'),
               ContainsSubstring("7: the number of sets"));
    CHECK_THAT(error_with("8 7 7 1", "8 7 7 " + count), ContainsSubstring("number of exponents"));
    CHECK_THAT(error_with("7 7 1 1", "7 7 1 " + count), ContainsSubstring("of contractions"));
  }
}

}  // namespace psammos::test

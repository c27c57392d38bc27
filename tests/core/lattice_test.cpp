#include <algorithm>
#include <psammos/core/neighbours.hpp>

#include "support/checks.hpp"

namespace psammos::test {
namespace {

constexpr Matrix3 skewed{{{4, 0.5, -0.2}, {-1.9, 3, 0.3}, {1.2, -1.4, -5}}};

Numbers coordinates_on_device(const Lattice& cell, const Vector3& position) {
  const ExecutionSpace space;
  const auto out = allocate<double>(space, "out", 3);
  Kokkos::parallel_for(
      "fractional", Range(space, 0, 3),
      KOKKOS_LAMBDA(std::int64_t axis) { out(axis) = cell.fractional(position)[int(axis)]; });
  return download(space, out);
}

}  // namespace

TEST_CASE("a lattice converts coordinates on the device", "[core]") {
  const Lattice cell(skewed);
  const Vector3 position = cell.cartesian({0.25, -2, 1.5});
  CHECK_THAT(position[0], WithinAbs(1 + 3.8 + 1.8, 1e-14));
  CHECK(largest_difference(coordinates_on_device(cell, position), {0.25, -2, 1.5}, 1) < 1e-14);
  CHECK_FALSE(cell.is_axis_aligned());
  const Lattice left_handed({{{2, 0, 0}, {0, -3, 0}, {0, 0, 4}}});
  CHECK(left_handed.is_axis_aligned());
  CHECK(left_handed.volume() == 24);
}

TEST_CASE("a lattice refuses vectors that span no volume", "[core]") {
  const auto make = [](const Vector3& third) {
    return Lattice({{{1, 2, 3}, {4, 5, 6}, third}}, "box");
  };
  CHECK_THAT(error_of([&] { make({7, 8, 9}); }), ContainsSubstring("box is singular"));
  CHECK_THAT(error_of([&] { make({0, 0, 0}); }), ContainsSubstring("box is singular"));
  CHECK_THAT(error_of([&] { make({0, NAN, 0}); }), ContainsSubstring("box is not finite"));
}

TEST_CASE("the neighbour search finds what a search of all images finds", "[core]") {
  const double range = GENERATE(0.9, 2.5, 9.0);
  const Lattice cell(skewed);
  const Numbers r = random_numbers(60, 3);
  std::vector<Vector3> positions;
  for (std::size_t i = 0; i < r.size(); i += 3)
    positions.push_back(cell.cartesian({2 * r[i], r[i + 1], r[i + 2]}));
  const NeighbourSearch search(cell, positions, range);
  for (int atom = 0; atom < int(positions.size()); ++atom) {
    Numbers expected;
    for (int other = 0; other < int(positions.size()); ++other) {
      for (int image = 0; image < 17 * 17 * 17; ++image) {
        const Index3 n{image % 17 - 8, image / 17 % 17 - 8, image / 289 - 8};
        const Vector3 at =
            add(positions[other], cell.cartesian({1.0 * n[0], 1.0 * n[1], 1.0 * n[2]}));
        const Vector3 separation = add(at, positions[atom], -1);
        if (norm(separation) <= range) expected.push_back(100 * other + dot(separation, {1, 2, 3}));
      }
    }
    Numbers found;
    for (const auto& [other, separation] : search.around(atom)) {
      found.push_back(100 * other + dot(separation, {1, 2, 3}));
    }
    std::ranges::sort(expected);
    std::ranges::sort(found);
    REQUIRE(largest_difference(found, expected, 1) < 1e-12);
  }
}

TEST_CASE("a cell whose duals would overflow is refused", "[core][errors]") {
  CHECK_THAT(error_of([] { (void)Lattice({{{6, 0, 0}, {0, 1e-320, 0}, {0, 0, 6}}}); }),
             ContainsSubstring("singular"));
}

}  // namespace psammos::test

#include "scf/bravais.hpp"

#include <psammos/core/traps.hpp>

#include "support/units.hpp"

namespace psammos::scf {
namespace {

/// In units of a. `b` and `c` are ratios to a, and the rest are cosines.
struct Shape {
  double b, c, ab, ac, bc;
};

std::optional<Matrix3> vectors_of(int ibrav, const Shape& shape) {
  // The cosines of one lattice can make no sense for another, whose NaNs are not used.
  const WithoutTraps without_traps;
  const auto [b, c, ab, ac, bc] = shape;
  const double sine_ab = std::sqrt(1 - ab * ab);
  const Vector3 tilted_b{b * ab, b * sine_ab, 0};
  const Vector3 tilted_c{c * ac, 0, c * std::sqrt(1 - ac * ac)};
  // A rhombohedron's vectors, along its axis and across it.
  const double along = std::sqrt((1 + 2 * ab) / 3);
  const double across = std::sqrt((1 - ab) / 6);
  const double own = along / std::sqrt(3.0) - std::sqrt(8.0 / 3) * across;
  const double other = along / std::sqrt(3.0) + std::sqrt(2.0 / 3) * across;
  const double third_y = (bc - ac * ab) / sine_ab;
  const std::map<int, Matrix3> lattices{
      {1, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}},
      {2, {{{-.5, 0, .5}, {0, .5, .5}, {-.5, .5, 0}}}},
      {3, {{{.5, .5, .5}, {-.5, .5, .5}, {-.5, -.5, .5}}}},
      {-3, {{{-.5, .5, .5}, {.5, -.5, .5}, {.5, .5, -.5}}}},
      {4, {{{1, 0, 0}, {-.5, std::sqrt(.75), 0}, {0, 0, c}}}},
      {5,
       {{{std::sqrt(3.0) * across, -across, along},
         {0, 2 * across, along},
         {-std::sqrt(3.0) * across, -across, along}}}},
      {-5, {{{own, other, other}, {other, own, other}, {other, other, own}}}},
      {6, {{{1, 0, 0}, {0, 1, 0}, {0, 0, c}}}},
      {7, {{{.5, -.5, c / 2}, {.5, .5, c / 2}, {-.5, -.5, c / 2}}}},
      {8, {{{1, 0, 0}, {0, b, 0}, {0, 0, c}}}},
      {9, {{{.5, b / 2, 0}, {-.5, b / 2, 0}, {0, 0, c}}}},
      {-9, {{{.5, -b / 2, 0}, {.5, b / 2, 0}, {0, 0, c}}}},
      {91, {{{1, 0, 0}, {0, b / 2, -c / 2}, {0, b / 2, c / 2}}}},
      {10, {{{.5, 0, c / 2}, {.5, b / 2, 0}, {0, b / 2, c / 2}}}},
      {11, {{{.5, b / 2, c / 2}, {-.5, b / 2, c / 2}, {-.5, -b / 2, c / 2}}}},
      {12, {{{1, 0, 0}, tilted_b, {0, 0, c}}}},
      {-12, {{{1, 0, 0}, {0, b, 0}, tilted_c}}},
      {13, {{{.5, 0, -c / 2}, tilted_b, {.5, 0, c / 2}}}},
      {-13, {{{.5, b / 2, 0}, {-.5, b / 2, 0}, tilted_c}}},
      {14,
       {{{1, 0, 0},
         tilted_b,
         {c * ac, c * third_y, c * std::sqrt(1 - ac * ac - third_y * third_y)}}}}};
  return lattices.contains(ibrav) ? std::optional(lattices.at(ibrav)) : std::nullopt;
}

}  // namespace

Bravais read_bravais(Namelists& lists) {
  const auto ibrav = lists.integer("system/ibrav", -13, 91);
  if (!ibrav) lists.fail("system/ibrav", "");
  const auto length = [&](const char* key) {
    return lists.real(concat("system/", key), 0, 1e4).value_or(0);
  };
  const auto cosine = [&](const char* key) {
    return lists.real(concat("system/", key), -1, 1).value_or(0);
  };
  Bravais bravais{length("celldm(1)"), {}};
  Shape shape{length("celldm(2)"), length("celldm(3)"),
              cosine(*ibrav == 14 ? "celldm(6)" : "celldm(4)"), cosine("celldm(5)"),
              cosine(*ibrav == 14 ? "celldm(4)" : "celldm(6)")};
  if (const double a = length("a"); a > 0) {
    if (bravais.parameter > 0) lists.fail("system/a", "must not be given with celldm(1)");
    bravais.parameter = a * drivers::bohr_per_angstrom;
    shape = {length("b") / a, length("c") / a, cosine("cosab"), cosine("cosac"), cosine("cosbc")};
  }
  for (const char* key : {"b", "c", "cosab", "cosac", "cosbc"}) {
    if (length("a") == 0 && lists.real(concat("system/", key), -1, 1e4).value_or(0) != 0)
      lists.fail(concat("system/", key), "goes with A, not with celldm");
  }
  if (*ibrav == 0) return bravais;
  if (bravais.parameter == 0) lists.fail("system/celldm(1)", "to be positive, or A");
  auto vectors = vectors_of(*ibrav, shape);
  if (!vectors) lists.fail("system/ibrav", "is not a lattice of pw.x");
  for (int axis = 0; axis < 3; ++axis)
    (*vectors)[axis] = add({}, (*vectors)[axis], bravais.parameter);
  try {
    bravais.vectors = vectors;
    static_cast<void>(Lattice(*vectors));
  } catch (const Error&) {
    lists.fail("system/ibrav", "lacks some of its lengths, or has impossible angles");
  }
  return bravais;
}

}  // namespace psammos::scf

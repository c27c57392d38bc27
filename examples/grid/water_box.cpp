#include "grid/water_box.hpp"

#include "grid/structure.hpp"
#include "support/numbers.hpp"

namespace psammos::drivers {
namespace {

constexpr double spacing = 3.104 * bohr_per_angstrom;
// From the oxygen to a hydrogen, along the molecule's axis and across it.
constexpr double along_axis = 0.586 * bohr_per_angstrom;
constexpr double across_axis = 0.757 * bohr_per_angstrom;

grid::BasisSet basis_of(std::string_view element) {
  TextReader text("the built-in basis", water_basis);
  return grid::read_basis_set(text, element, "demo");
}

Vector3 unit(const Vector3& vector) { return add({0, 0, 0}, vector, 1 / norm(vector)); }

}  // namespace

// Even-tempered exponents.
const char* const water_basis = R"(
O demo
  2
  2 0 1 4 2 2
    8.10  -0.15  0.0  0.10  0.0
    2.25   0.10  0.0  0.35  0.0
    0.625  0.70  0.0  0.50  0.0
    0.175  0.35  1.0  0.30  1.0
  3 2 2 1 1
    1.20   1.0
H demo
  2
  1 0 0 4 2
    7.50   0.03  0.0
    2.10   0.13  0.0
    0.58   0.40  0.0
    0.16   0.55  1.0
  2 1 1 1 1
    0.75   1.0
)";

grid::System water_box(int per_edge) {
  const double edge = per_edge * spacing;
  grid::System system{
      {{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}}, {}, {}, {basis_of("O"), basis_of("H")}};
  for (int molecule = 0; molecule < per_edge * per_edge * per_edge; ++molecule) {
    const Numbers r = random_numbers(9, molecule);
    const Index3 site{molecule % per_edge, molecule / per_edge % per_edge,
                      molecule / per_edge / per_edge};
    const Vector3 oxygen =
        add({spacing * site[0], spacing * site[1], spacing * site[2]}, {r[0], r[1], r[2]}, 0.5);
    const Vector3 axis = unit({r[3], r[4], r[5]});
    const Vector3 other{r[6], r[7], r[8]};
    const Vector3 across = unit(add(other, axis, -dot(other, axis)));
    const Vector3 between = add(oxygen, axis, along_axis);
    system.positions.insert(system.positions.end(), {oxygen, add(between, across, across_axis),
                                                     add(between, across, -across_axis)});
    system.kinds.insert(system.kinds.end(), {0, 1, 1});
  }
  return system;
}

}  // namespace psammos::drivers

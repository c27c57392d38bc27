// Seeded changes to the input that must leave the physics as it is.
#include <algorithm>
#include <psammos/core/text.hpp>
#include <random>

#include "grid/water_box.hpp"
#include "md_reduce/system.hpp"
#include "scf/crystal.hpp"
#include "support/random_list.hpp"

namespace psammos::test {
namespace {

/// A rotation, then for each atom a move by its own lattice vector, then a new order of the atoms.
struct Change {
  Change(std::size_t atoms, std::uint64_t seed)
      : noise(random_numbers(3 * atoms + 4, seed)), place(atoms) {
    std::ranges::iota(place, 0);
    std::mt19937 random(seed);
    while (std::ranges::is_sorted(place)) std::ranges::shuffle(place, random);
  }

  /// By the quaternion that ends the noise.
  Vector3 rotated(const Vector3& v) const {
    const double* q = &noise[noise.size() - 4];
    const Vector3 u{q[1], q[2], q[3]};
    const Vector3 across{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                         u[0] * v[1] - u[1] * v[0]};
    const double scale = 2 / (q[0] * q[0] + dot(u, u));
    return add(add(add(v, across, scale * q[0]), u, scale * dot(u, v)), v, -scale * dot(u, u));
  }
  Matrix3 rotated(const Matrix3& rows) const {
    return {rotated(rows[0]), rotated(rows[1]), rotated(rows[2])};
  }
  Matrix3 rotated_tensor(const Matrix3& tensor) const {
    const auto transposed = [](const Matrix3& m) {
      Matrix3 result{};
      for (int i = 0; i < 9; ++i) result[i / 3][i % 3] = m[i % 3][i / 3];
      return result;
    };
    return transposed(rotated(transposed(rotated(tensor))));
  }

  Vector3 cells_moved(std::size_t atom) const {
    const auto cells = [&](int axis) { return std::round(20 * noise[3 * atom + axis]); };
    return {cells(0), cells(1), cells(2)};
  }
  Vector3 moved(const Matrix3& cell, std::size_t atom, const Vector3& position) const {
    return rotated(add(position, Lattice(cell).cartesian(cells_moved(atom))));
  }

  /// The largest error of `after`, as the forces of the changed system.
  double error_of_forces(const Numbers& before, const Numbers& after) const {
    Numbers expected(before.size());
    for (std::size_t a = 0; a < place.size(); ++a) {
      const Vector3 force = rotated(Vector3{before[3 * a], before[3 * a + 1], before[3 * a + 2]});
      std::ranges::copy(force, &expected[3 * place[a]]);
    }
    return relative_difference(after, expected);
  }
  double error_of_tensor(const Numbers& before, const Numbers& after) const {
    Matrix3 tensor{};
    for (int i = 0; i < 9; ++i) tensor[i / 3][i % 3] = before[i];
    Numbers expected;
    for (const Vector3& row : rotated_tensor(tensor))
      expected.insert(expected.end(), row.begin(), row.end());
    return relative_difference(after, expected);
  }

  Numbers noise;
  std::vector<std::size_t> place;
};

/// With the identity as density matrix, which is the same for any orientation of the shells.
Results with_full_shells(const grid::System& system) {
  grid::Recording input{
      build_task_list(system, {.cutoff = 60, .level_count = 2, .accuracy = 1e-13}), {}, {}};
  drivers::complete_inputs(input);
  std::ranges::fill(input.density, 0);
  for (const grid::Block& block : checked_blocks(input.list)) {
    for (int f = 0; block.atom_a == block.atom_b && f < block.functions_a; ++f)
      input.density[block.element(f, f)] = 1;
  }
  return run_calls(input);
}

double sum_of_squares(const Numbers& numbers) {
  return std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0);
}

}  // namespace

TEST_CASE("grid's results follow a rotation, translations and the atoms' order", "[properties]") {
  const grid::System system = drivers::water_box(1);
  const Change change(system.positions.size(), GENERATE(1, 2));
  grid::System changed = system;
  changed.cell = change.rotated(system.cell);
  for (std::size_t a = 0; a < system.positions.size(); ++a) {
    changed.positions[change.place[a]] = change.moved(system.cell, a, system.positions[a]);
    changed.kinds[change.place[a]] = system.kinds[a];
  }
  const Results before = with_full_shells(system);
  const Results after = with_full_shells(changed);
  for (std::size_t level = 0; level < before.grids.size(); ++level)
    CHECK(relative_difference(after.grids[level], before.grids[level]) < 1e-10);
  CHECK_THAT(sum_of_squares(after.matrix), WithinRel(sum_of_squares(before.matrix), 1e-10));
  CHECK(change.error_of_forces(before.forces, after.forces) < 1e-9);
  CHECK(change.error_of_tensor(before.virial, after.virial) < 1e-9);
}

TEST_CASE("grid's results do not depend on the order of the tasks", "[properties]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic);
  grid::Recording input = random_input({.cell = cell, .domain = Domain::slab, .tasks = 600});
  const Results before = run_calls(input);
  std::ranges::shuffle(input.list.tasks, std::mt19937(1));
  const Results after = run_calls(input);
  CHECK(relative_difference(after.grids[0], before.grids[0]) < 1e-13);
  for (const auto part : {&Results::matrix, &Results::forces, &Results::virial})
    CHECK(relative_difference(after.*part, before.*part) < 1e-13);
}

TEST_CASE("psammos-grid's results do not depend on the number of threads", "[properties]") {
  const TemporaryFolder folder;
  folder.write("basis", drivers::water_basis);
  folder.write("in.xyz", "2\nLattice=\"3 0 0 1 3 0 0 0 3.5\"\nO 0 0 0\nH 0.5 0.6 0.7\n");
  const auto matrix_on = [&](int threads) {
    const std::string system = " in.xyz --basis-file basis --basis demo";
    folder.run(concat("rm -f s v; export OMP_NUM_THREADS=", threads, "; psammos-grid integrate",
                      system, " --cutoff 60 -o s && psammos-grid density", system,
                      " --cutoff 60 --matrix s -o cube && psammos-grid integrate", system,
                      " --potential cube -o v"));
    TextReader text(folder / "v");
    Numbers values;
    text.expect_record("the size", "%");
    while (text.next_record()) values.push_back(text.real(2, "a value"));
    return values;
  };
  const Numbers expected = matrix_on(1);
  REQUIRE(sum_of_squares(expected) > 0);
  CHECK(relative_difference(matrix_on(3), expected) < 1e-12);
}

TEST_CASE("an SCF follows a rotation, translations, the atoms' order and threads", "[properties]") {
  const Crystal crystal;
  const Change change(2, GENERATE(1, 2));
  Crystal changed = crystal;
  changed.cell = change.rotated(crystal.cell);
  changed.second = change.moved(crystal.cell, 0, crystal.first);
  changed.first = change.moved(crystal.cell, 1, crystal.second);
  const Json before = crystal.run("OMP_NUM_THREADS=1");
  const Json after = changed.run("OMP_NUM_THREADS=3");
  CHECK(distance(after["total_energy_Ry"], before["total_energy_Ry"]) < 1e-10);
  const char* forces = "forces_Ry_per_bohr";
  const char* stress = "stress_Ry_per_bohr3";
  CHECK(change.error_of_forces(flattened(before[forces]), flattened(after[forces])) < 1e-5);
  CHECK(change.error_of_tensor(flattened(before[stress]), flattened(after[stress])) < 1e-5);
}

TEST_CASE("centres follow a rotation, translations and the atoms' order", "[properties]") {
  md::System system({1, 3, 70, 9000}, 4000);
  const Change change(system.count, GENERATE(1, 2));
  md::Groups groups = system.groups();
  groups.compute_gyration({}, system.atoms());
  const std::vector<md::Gyration> before = groups.host_gyrations({});
  std::vector<md::Centre> expected = groups.host_centres({});
  for (md::Centre& centre : expected) centre.position = change.rotated(centre.position);

  std::vector<int> origin(system.count);
  for (int atom = 0; atom < system.count; ++atom) origin[change.place[atom]] = atom;
  const auto positions = md::table_of<double>(system.count, [&](int i, int axis) {
    const int atom = origin[i];
    return change.moved(
        system.cell, atom,
        {system.position(atom, 0), system.position(atom, 1), system.position(atom, 2)})[axis];
  });
  const auto images = md::table_of<int>(system.count, [&](int i, int axis) {
    return system.image(origin[i], axis) - change.cells_moved(origin[i])[axis];
  });
  const auto masses =
      md::array_of<double>(system.count, [&](int i) { return md::System::mass(origin[i]); });
  for (int& index : system.indices) index = int(change.place[index]);
  std::reverse(system.indices.begin() + system.offsets[3], system.indices.end());
  groups = system.groups();
  groups.compute_gyration(
      {},
      {positions, masses, {md::ImageSign::lammps, images}, Lattice(change.rotated(system.cell))});
  CHECK(relative_difference(md::numbers_in(groups.host_centres({})), md::numbers_in(expected)) <
        1e-13);
  for (std::size_t g = 0; g < before.size(); ++g)
    CHECK_THAT(groups.host_gyrations({})[g].radius, WithinAbs(before[g].radius, 1e-11));
}

}  // namespace psammos::test

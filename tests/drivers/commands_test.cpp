// The programs, run as users run them.
#include <algorithm>
#include <iomanip>
#include <numbers>

#include "grid/cube_file.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"

namespace psammos::test {
namespace {

using namespace drivers;
using std::numbers::pi;

// One atom with two s functions, tight and diffuse enough for two different levels.
constexpr Vector3 exponents{4, 0.6, 0};
constexpr Matrix3 cell{{{13, 0, 0}, {2, 13, 0}, {-1, 1.5, 14}}};
constexpr Vector3 atom{1, 12, 3};
constexpr const char* system_options = " atom.xyz --basis-file basis --basis H=two";

void write_system(const TemporaryFolder& folder) {
  std::ostringstream xyz;
  xyz << std::setprecision(17) << "1\nLattice=\"";
  for (int i = 0; i < 9; ++i) xyz << cell[i / 3][i % 3] / bohr_per_angstrom << ' ';
  xyz << "\"\nH";
  for (const double length : atom) xyz << ' ' << length / bohr_per_angstrom;
  folder.write("atom.xyz", xyz.str());
  folder.write("basis", "H two\n1\n1 0 0 2 2\n4.0 1 0\n0.6 0 1\n");
}

double overlap(int a, int b) {
  return std::pow(2 * std::sqrt(exponents[a] * exponents[b]) / (exponents[a] + exponents[b]), 1.5);
}

template <class Function>
Numbers sample(const Cube& cube, const Function& function) {
  Numbers values;
  for (int k = 0; k < cube.points[2]; ++k) {
    for (int j = 0; j < cube.points[1]; ++j) {
      for (int i = 0; i < cube.points[0]; ++i) {
        values.push_back(
            function(add(cube.origin, Lattice(cube.step).cartesian({1.0 * i, 1.0 * j, 1.0 * k}))));
      }
    }
  }
  return values;
}

void run_well(const TemporaryFolder& folder, const std::string& command) {
  const Outcome outcome = folder.run(command);
  INFO(outcome.output);
  REQUIRE(outcome.status == 0);
}

template <class Element>
void check_matrix(const std::filesystem::path& file, const Element& expected) {
  TextReader text(file);
  text.expect_record("the size", "%");
  REQUIRE(text.fields() == split("2 2 3"));
  for (int entry = 0; entry < 3; ++entry) {
    text.expect_record("an entry");
    CHECK_THAT(text.real(2, "value"), WithinAbs(expected(text.integer(0, "row", 1, 2) - 1,
                                                         text.integer(1, "column", 1, 2) - 1),
                                                1e-7));
  }
}

/// exp(-r^2) about the origin on a grid of step 1. Within the radius lie the origin and its
/// six neighbours.
std::string task_file() {
  const double e = std::exp(-1.0);
  std::ostringstream out;
  out << std::setprecision(17)
      << "#Grid task v10\northorhombic 0\nborder_mask 0\nfunc 100\nla_max 0\nla_min 0\nlb_max 0\n"
         "lb_min 0\nzeta 0.25\nzetb 0.75\nrscale 2\ndh 0 1 0 0\ndh 1 0 1 0\ndh 2 0 0 1\n"
         "dh_inv 0 1 0 0\ndh_inv 1 0 1 0\ndh_inv 2 0 0 1\nra 0 0 0\nrab 0 0 0\nnpts_global 2 2 2\n"
         "npts_local 2 2 2\nshift_local 0 0 0\nborder_width 0 0 0\nradius 1.2\no1 1\no2 0\nn1 2\n"
         "n2 1\npab 0 0 99\npab 0 1 0.5\nngrid_nonzero 4\ngrid 0 0 0 1\ngrid 1 0 0 "
      << 2 * e << "\ngrid 0 1 0 " << 2 * e << "\ngrid 0 0 1 " << 2 * e << "\nhab 0 1 "
      << 1 + 12 * e * e << "\nforce_a 0 0 0\nforce_b 0 0 0\nvirial 0 " << 4 * e * e
      << " 0 0\nvirial 1 0 " << 4 * e * e << " 0\nvirial 2 0 0 " << 4 * e * e << "\n#THE_END\n";
  return out.str();
}

}  // namespace

TEST_CASE("the demo runs", "[drivers]") {
  const TemporaryFolder folder;
  const Outcome demo = folder.run("psammos-grid demo --molecules-per-edge 2");
  CHECK(demo.status == 0);
  CHECK_THAT(demo.output,
             ContainsSubstring(concat(grid::name_of(grid::fastest_kernels), " kernels")) &&
                 ContainsSubstring("trace(PS) 64.0000000"));
  CHECK_THAT(folder.run("psammos-grid density --help").output, ContainsSubstring("--matrix"));
}

TEST_CASE("integrate gives overlap and kinetic energy without a potential", "[drivers]") {
  const TemporaryFolder folder;
  write_system(folder);
  run_well(folder, concat("psammos-grid integrate -o s.mtx", system_options));
  check_matrix(folder / "s.mtx", overlap);
  run_well(folder, concat("psammos-grid integrate --tau --cutoff 300 -o t.mtx", system_options));
  check_matrix(folder / "t.mtx", [](int a, int b) {
    return 3 * exponents[a] * exponents[b] / (exponents[a] + exponents[b]) * overlap(a, b);
  });
}

TEST_CASE("integrate gives the matrix of a plane wave in a shifted cube", "[drivers]") {
  const TemporaryFolder folder;
  write_system(folder);
  const Lattice lattice(cell);
  const Vector3 wave = add(add(add({0, 0, 0}, lattice.dual(0), 2 * pi), lattice.dual(1), -4 * pi),
                           lattice.dual(2), 6 * pi);
  Cube cube{{0.3, -1, 2}, {64, 63, 70}, {}, {}};
  for (int axis = 0; axis < 3; ++axis)
    cube.step[axis] = add({0, 0, 0}, cell[axis], 1.0 / cube.points[axis]);
  cube.values = sample(cube, [&](const Vector3& r) { return std::sin(dot(wave, r)); });
  std::ostringstream file;
  write_cube(file, cube, {}, "wave");
  folder.write("v.cube", file.str());
  run_well(folder, concat("psammos-grid integrate --potential v.cube -o v.mtx", system_options));
  check_matrix(folder / "v.mtx", [&](int a, int b) {
    return overlap(a, b) * std::sin(dot(wave, atom)) *
           std::exp(-dot(wave, wave) / (4 * (exponents[a] + exponents[b])));
  });
}

TEST_CASE("density writes the square of an orbital", "[drivers]") {
  const TemporaryFolder folder;
  write_system(folder);
  folder.write("p.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n0.25\n-1\n4\n");
  run_well(folder,
           concat("psammos-grid density --matrix p.mtx --cutoff 300 -o n.cube", system_options));
  TextReader text(folder / "n.cube");
  const Cube cube = read_cube(text);
  const Lattice lattice(cell);
  const Numbers expected = sample(cube, [&](const Vector3& r) {
    Vector3 offset = lattice.fractional(add(r, atom, -1));
    for (int axis = 0; axis < 3; ++axis) offset[axis] -= std::round(offset[axis]);
    const auto function = [&](double alpha) {
      return std::pow(2 * alpha / pi, 0.75) *
             std::exp(-alpha * std::pow(norm(lattice.cartesian(offset)), 2));
    };
    return std::pow(0.5 * function(exponents[0]) - 2 * function(exponents[1]), 2);
  });
  CHECK(largest_difference(cube.values, expected, 1) < 1e-7);
}

TEST_CASE("replay fails on a mismatch", "[drivers]") {
  const TemporaryFolder folder;
  folder.write("right.task", task_file());
  folder.write("wrong.task", replaced(task_file(), "grid 0 0 0 1", "grid 0 0 0 1.00000000001"));
  run_well(folder, "psammos-grid replay right.task");
  const Outcome outcome = folder.run("psammos-grid replay right.task wrong.task");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.output, ContainsSubstring("1 of 2 files do not match"));
}

TEST_CASE("bad input to psammos-grid gives one line and keeps the output", "[drivers][errors]") {
  const TemporaryFolder folder;
  write_system(folder);
  folder.write("out", "earlier");
  folder.write("small.cube", "\n\n0 0 0 0\n1 1 0 0\n1 0 1 0\n1 0 0 1\n5\n");
  folder.write("cut.task", task_file().substr(0, 200));
  const auto check_refuses = [&](const std::string& arguments, const char* cause) {
    const Outcome outcome = folder.run("psammos-grid " + arguments + " >log");
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.output, ContainsSubstring(cause));
    CHECK(std::ranges::count(outcome.output, '\n') == 1);
    CHECK(contents_of(folder / "out") == "earlier");
  };
  const std::string start = "integrate atom.xyz -o out --basis-file basis ";
  check_refuses(start + "--basis three", "no basis set 'three' for the element 'H'");
  check_refuses(start + "--basis O=two", "names no basis set for H");
  check_refuses(start + "--basis Q=two", "'Q' is not an element");
  check_refuses(start + "--basis two --cutoff -1", "cutoff must be positive");
  check_refuses(start + "--basis two --potential small.cube", "does not cover one period");
  check_refuses(start + "--basis two --potential out", "is also an input");
  check_refuses(start, "--basis is required");
  check_refuses("replay cut.task", "cut.task:");
}

}  // namespace psammos::test

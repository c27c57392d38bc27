// integrate and density: from the user's files to a matrix or a cube.
#include "grid/commands.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <print>
#include <psammos/core/output_file.hpp>

#include "grid/cube_file.hpp"
#include "grid/elements.hpp"
#include "grid/job.hpp"
#include "grid/matrix_market.hpp"
#include "grid/progress.hpp"
#include "grid/resample.hpp"
#include "grid/xyz_file.hpp"

namespace psammos::drivers {
namespace {

namespace fs = std::filesystem;

/// Like CP2K, looks in CP2K_DATA_DIR for a file that is not where its name says.
fs::path locate(const fs::path& file) {
  const char* data = std::getenv("CP2K_DATA_DIR");
  return data != nullptr && !fs::exists(file) && fs::exists(data / file) ? data / file : file;
}

/// By atomic number; 0 stands for all other elements.
std::map<int, std::string> basis_names_of(const Settings& settings) {
  std::map<int, std::string> names;
  for (const std::string& choice : settings.basis_names) {
    const auto mark = choice.find('=');
    const int element = mark == std::string::npos ? 0 : atomic_number(choice.substr(0, mark));
    require(mark == std::string::npos || element > 0, "--basis ", choice, ": '",
            choice.substr(0, mark), "' is not an element");
    require(names.emplace(element, choice.substr(mark + 1)).second, "--basis ", choice,
            " contradicts an earlier --basis");
  }
  return names;
}

grid::BasisSet find_basis(const Settings& settings, int element) {
  const auto names = basis_names_of(settings);
  const auto name = names.find(names.contains(element) ? element : 0);
  require(name != names.end(), "--basis names no basis set for ", element_symbol(element));
  std::string misses;
  for (const std::string& file : settings.basis_files) {
    try {
      return grid::read_basis_set(locate(file), element_symbol(element), name->second);
    } catch (const grid::BasisNotFound& miss) {
      misses += concat(misses.empty() ? "" : ". ", miss.what());
    }
  }
  fail(misses);
}

grid::System system_of(const Structure& structure, const Settings& settings) {
  grid::System system{structure.cell, structure.positions, {}, {}};
  std::map<int, int> kinds;
  for (const int element : structure.atomic_numbers) {
    const auto [kind, is_new] = kinds.emplace(element, int(kinds.size()));
    if (is_new) system.basis_sets.push_back(find_basis(settings, element));
    system.kinds.push_back(kind->second);
  }
  return system;
}

Structure read_structure(const Settings& settings) {
  check_output(settings.output, {settings.structure, settings.input});
  for (const std::string& file : settings.basis_files)
    check_output(settings.output, {locate(file)});
  TextReader text(settings.structure);
  return read_xyz(text);
}

void check_covers_cell(const Cube& cube, const Matrix3& cell, const std::string& file) {
  for (int axis = 0; axis < 3; ++axis) {
    // Cube files often round the step to six decimals; a step too many or too few is no rounding.
    const double mismatch = norm(add(cell[axis], cube.step[axis], -cube.points[axis]));
    require(mismatch <= 0.02 * norm(cube.step[axis]), file,
            " does not cover one period of the cell: its axis ", axis + 1,
            " misses the lattice vector by ", mismatch, " bohr");
  }
}

void write_output(const Settings& settings, const Communicator& ranks,
                  const std::function<void(std::ostream&)>& write) {
  ranks.together([&] {
    if (ranks.rank() == 0) timed("write", [&] { write_file(settings.output, write); });
  });
}

}  // namespace

void integrate(const Settings& settings, const Communicator& ranks) {
  grid::System system = system_of(read_structure(settings), settings);
  grid::BuildOptions options = settings.build;
  Cube cube;
  if (!settings.input.empty()) {
    TextReader text(settings.input);
    cube = read_cube(text);
    check_covers_cell(cube, system.cell, settings.input);
    options.finest_points = cube.points;
    for (Vector3& position : system.positions) position = add(position, cube.origin, -1);
  }
  const Job job(system, options, settings, ranks);
  if (settings.input.empty()) cube.values.assign(job.list.levels.front().local_size(), 1);
  const grid::Grids potential = job.distribute(spread_potential(job.list.levels, cube.values));
  const grid::Values matrix = job.plan->make_matrix(job.space);
  const auto kind =
      settings.tau ? grid::MatrixKind::kinetic_energy_density : grid::MatrixKind::potential;
  timed("integrate", [&] { job.plan->integrate(job.space, potential, matrix, {}, kind); });
  write_output(settings, ranks, [&](std::ostream& out) {
    write_matrix_market(out, job.list, job.plan->blocks(), download(job.space, matrix));
  });
}

void density(const Settings& settings, const Communicator& ranks) {
  const Structure structure = read_structure(settings);
  TextReader text(settings.input);
  const Job job(system_of(structure, settings), settings.build, settings, ranks);
  const grid::Values matrix = upload(job.space, "psammos::drivers::density",
                                     read_matrix_market(text, job.list, job.plan->blocks()));
  const grid::Grids grids = job.plan->make_grids(job.space);
  const auto op = settings.tau ? grid::Operator::dadb : grid::Operator::ab;
  timed("collocate", [&] { job.plan->collocate(job.space, matrix, grids, op); });
  const grid::Level& finest = job.list.levels.front();
  const Cube cube{
      {0, 0, 0}, finest.points, finest.step, gather_density(job.list.levels, job.collect(grids))};
  const char* title = settings.tau ? "Kinetic-energy density, hartree per cubic bohr"
                                   : "Density, electrons per cubic bohr";
  write_output(settings, ranks,
               [&](std::ostream& out) { write_cube(out, cube, structure, title); });
  std::println("integral over the cell: {:.10f}",
               job.volume_element() * std::reduce(cube.values.begin(), cube.values.end()));
}

}  // namespace psammos::drivers

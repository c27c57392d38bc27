// Task lists of kinds that the kernels were not tuned to.
#include <psammos/core/text.hpp>

#include "grid/water_box.hpp"
#include "grid_benchmark.hpp"
#include "support/grid_numbers.hpp"
#include "timing.hpp"

namespace psammos::bench {
namespace {

/// One set, with a function of each l over all of the exponents.
grid::BasisSet basis_with(int l_min, int l_max, const std::vector<double>& exponents) {
  std::string text = concat("X made-up\n1\n1 ", l_min, ' ', l_max, ' ', exponents.size());
  for (int l = l_min; l <= l_max; ++l) text += " 1";
  for (const double exponent : exponents) {
    text += concat('\n', exponent);
    for (int l = l_min; l <= l_max; ++l) text += " 1";
  }
  TextReader reader("a made-up basis", text + '\n');
  return grid::read_basis_set(reader, "X", "made-up");
}

/// Atoms near the sites of a simple cubic lattice, which take the basis sets in turn.
grid::System crystal(int per_edge, double spacing, const std::vector<grid::BasisSet>& basis_sets) {
  const double edge = per_edge * spacing;
  grid::System system{{{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}}, {}, {}, basis_sets};
  for (int atom = 0; atom < per_edge * per_edge * per_edge; ++atom) {
    const drivers::Numbers r = drivers::random_numbers(3, atom);
    const Index3 site{atom % per_edge, atom / per_edge % per_edge, atom / per_edge / per_edge};
    system.positions.push_back(
        add({spacing * site[0], spacing * site[1], spacing * site[2]}, {r[0], r[1], r[2]}, 0.3));
    system.kinds.push_back(atom % int(basis_sets.size()));
  }
  return system;
}

/// The upper half of each level, with borders that the tasks exclude in all combinations.
grid::TaskList as_masked_slab(grid::TaskList list) {
  for (grid::Level& level : list.levels) {
    level.border[2] = level.points[2] / 8;
    level.shift[2] = level.points[2] / 2 - level.border[2];
    level.local_points[2] = level.points[2] / 2 + 2 * level.border[2];
  }
  for (std::size_t t = 0; t < list.tasks.size(); ++t)
    list.tasks[t].border_mask = int(t % 3 + 1) << 4;
  return list;
}

}  // namespace

void survey_grid(GridSettings settings, Report& report) {
  settings.skip_md_step = !on_gpu;
  const auto time_system = [&](const std::string& name, const grid::System& system,
                               const grid::BuildOptions& options = {}) {
    grid::TaskList list;
    const double seconds =
        median_seconds(1, [&] { list = grid::build_task_list(system, options); });
    report.add({.input = name,
                .call = "builder",
                .seconds = seconds,
                .note = concat(list.tasks.size(), " tasks")});
    time_list(name, {list, {}, {}}, settings, report);
  };

  settings.with_tau = true;
  settings.with_operators = true;
  grid::System molecule = drivers::water_box(1);
  molecule.cell = {{{12, 0, 0}, {0, 12, 0}, {0, 0, 12}}};
  time_system("one water", molecule);
  time_system("8 waters", drivers::water_box(2));

  settings.with_operators = false;
  for (const int per_edge : {2, on_gpu ? 6 : 3}) {
    time_system(concat(per_edge * per_edge * per_edge, " atoms with f shells"),
                crystal(per_edge, 4.4, {basis_with(0, 3, {5.8, 2.9, 1.3, 0.5})}));
  }
  grid::System skewed = crystal(1, 1, {basis_with(0, 1, {1.2, 0.3, 0.08})});
  skewed.cell = {{{5.2, 0, 0}, {3.7, 3.6, 0}, {3.7, 1.5, 3.3}}};
  time_system("skewed cell, diffuse", skewed);
  molecule.basis_sets.assign(2, basis_with(0, 1, {5484, 825, 188, 53, 17, 5.8, 1, 0.27}));
  time_system("all-electron exponents", molecule);

  settings.with_tau = false;
  time_list("8 waters, masked slab",
            {as_masked_slab(grid::build_task_list(drivers::water_box(2))), {}, {}}, settings,
            report);
  for (int degree = 0; degree <= 2 * grid::max_angular_momentum; ++degree) {
    const auto shell = [](int l) { return basis_with(l, l, {1.5}); };
    grid::TaskList list = grid::build_task_list(
        crystal(on_gpu ? 4 : 2, 3.5, {shell(degree / 2), shell(degree - degree / 2)}),
        {.cutoff = 80});
    // An odd degree is a product of the two kinds.
    std::erase_if(list.tasks, [&](const grid::Task& task) {
      return degree % 2 != 0 && list.kinds[task.atom_a] == list.kinds[task.atom_b];
    });
    time_list(concat("degree ", degree), {list, {}, {}}, settings, report);
  }
  for (const int per_edge : {4, on_gpu ? 8 : 5}) {
    time_system(concat(per_edge * per_edge * per_edge, " waters"), drivers::water_box(per_edge));
  }
  run_grid_benchmark(settings, report);
}

}  // namespace psammos::bench

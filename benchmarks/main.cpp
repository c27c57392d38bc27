#include <psammos/core/config.hpp>

#include "augment_benchmark.hpp"
#include "grid_benchmark.hpp"
#include "md_reduce_benchmark.hpp"
#include "planewave_benchmark.hpp"
#include "support/command_line.hpp"

namespace {

using namespace psammos;

void add_repeats(CLI::App& command, int& repeats) {
  command.add_option("--repeats", repeats, "Timed runs of each call")
      ->check(CLI::Range(1, 1000000))
      ->capture_default_str();
}

void add_grid(CLI::App& app, bench::GridSettings& settings) {
  CLI::App& command = *app.add_subcommand("grid", "Replay task lists through CP2K's interface");
  command.add_option("recordings", settings.recordings, "Files saved with PSAMMOS_RECORD")
      ->required();
  command.add_option("--peer", settings.peer, "A shared library with CP2K's grid interface");
  add_repeats(command, settings.repeats);
  command.add_flag("--tau", settings.with_tau, "Also time the kinetic-energy density");
  command.add_flag("--no-md-step", settings.skip_md_step, "Leave out the MD step");
  command.callback(drivers::with_kokkos([&] { bench::run_grid_benchmark(settings); }));
}

void add_planewave([[maybe_unused]] CLI::App& app,
                   [[maybe_unused]] bench::PlanewaveSettings& settings) {
#if PSAMMOS_ENABLE_PLANEWAVE
  CLI::App& command =
      *app.add_subcommand("planewave", "Apply the Hamiltonian beside the usual sequence");
  command.add_option("--grids", settings.grids, "For the local part: N or NxNxN each")
      ->capture_default_str();
  command.add_option("--parts", settings.parts, "What to time")
      ->check(CLI::IsMember(settings.parts))
      ->capture_default_str();
  command
      .add_option("--cells-per-edge", settings.cells_per_edge,
                  "Cubic cells of 8 silicon atoms along an edge")
      ->check(CLI::Range(1, 6))
      ->capture_default_str();
  add_repeats(command, settings.repeats);
  command.add_flag("--no-peers", settings.skip_peers, "Time psammos alone");
  command.callback(drivers::with_kokkos([&] { bench::run_planewave_benchmark(settings); }));
#endif
}

void add_augment([[maybe_unused]] CLI::App& app,
                 [[maybe_unused]] bench::AugmentSettings& settings) {
#if PSAMMOS_ENABLE_AUGMENT
  CLI::App& command =
      *app.add_subcommand("augment", "Q(G) and its consumers beside the usual kernels");
  command
      .add_option("--g-vectors", settings.g_vectors,
                  "Sizes of the sphere [1e5 1e6 4e6; on a CPU 1e5]")
      ->check(CLI::Range(1e2, 1e7));
  command.add_option("--atoms", settings.atoms, "Numbers of atoms")
      ->check(CLI::Range(1, 100000))
      ->capture_default_str();
  add_repeats(command, settings.repeats);
  command.callback(drivers::with_kokkos([&] { bench::run_augment_benchmark(settings); }));
#endif
}

void add_md_reduce(CLI::App& app, int& repeats) {
  CLI::App& command =
      *app.add_subcommand("md_reduce", "Centres of mass beside NAMD's scheme and CUB");
  add_repeats(command, repeats);
  command.callback(drivers::with_kokkos([&] { bench::run_md_reduce_benchmark(repeats); }));
}

}  // namespace

int main(int argc, char** argv) {
  bench::GridSettings grid;
  bench::PlanewaveSettings planewave;
  bench::AugmentSettings augment;
  int md_reduce_repeats = 5;
  return drivers::run_command_line(argc, argv, "psammos-bench",
                                   "Times a module of psammos beside its peer.",
                                   [&](CLI::App& app) {
                                     add_grid(app, grid);
                                     add_planewave(app, planewave);
                                     add_augment(app, augment);
                                     add_md_reduce(app, md_reduce_repeats);
                                   });
}

#include "grid_benchmark.hpp"
#include "support/command_line.hpp"

int main(int argc, char** argv) {
  using namespace psammos;
  bench::GridSettings grid;
  return drivers::run_command_line(
      argc, argv, "psammos-bench", "Times a module of psammos beside its peer.",
      [&](CLI::App& app) {
        auto* command = app.add_subcommand("grid", "Replay task lists through CP2K's interface");
        command->add_option("recordings", grid.recordings, "Files saved with PSAMMOS_RECORD")
            ->required();
        command->add_option("--peer", grid.peer, "A shared library with CP2K's grid interface");
        command->add_option("--repeats", grid.repeats, "Timed runs of each call")
            ->check(CLI::Range(1, 1000000))
            ->capture_default_str();
        command->add_flag("--tau", grid.with_tau, "Also time the kinetic-energy density");
        command->add_flag("--no-md-step", grid.skip_md_step, "Leave out the MD step");
        command->callback(drivers::with_kokkos([&] { bench::run_grid_benchmark(grid); }));
      });
}

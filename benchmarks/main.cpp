#include <psammos/core/output_file.hpp>

#include "augment_benchmark.hpp"
#include "grid_benchmark.hpp"
#include "interface_survey.hpp"
#include "md_reduce_benchmark.hpp"
#include "planewave_benchmark.hpp"
#include "support/command_line.hpp"

namespace {

using namespace psammos;
using bench::Report;

struct Settings {
  int repeats = 5;
  std::string json_file;
  bench::GridSettings grid;
  bench::PlanewaveSettings planewave;
  bench::AugmentSettings augment;
  std::vector<std::string> modules{"grid", "planewave", "augment", "md_reduce"};
  std::vector<std::string> surveyed{"grid", "planewave", "augment", "md_reduce", "c", "drivers"};
  std::vector<std::string> scf_inputs;
};

CLI::App& add_benchmark(CLI::App& app, Settings& settings, const char* name, const char* purpose,
                        const std::function<void(Report&)>& run, bool on_all_ranks = false) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  command.add_option("--repeats", settings.repeats, "Timed runs of each call")
      ->check(CLI::Range(1, 1000000))
      ->capture_default_str();
  command.add_option("--json", settings.json_file, "Write the results to this file");
  const auto work = [&settings, name, run](const Communicator& ranks) {
    const auto& inputs = settings.grid.recordings;
    check_output(settings.json_file, {inputs.begin(), inputs.end()});
    Report report(name, settings.repeats, ranks);
    run(report);
    report.save(settings.json_file);
  };
  command.callback(on_all_ranks ? drivers::on_all_ranks(work)
                                : drivers::with_kokkos([work] { work({}); }));
  return command;
}

#if PSAMMOS_ENABLE_GRID
void add_grid(CLI::App& app, Settings& all) {
  bench::GridSettings& settings = all.grid;
  CLI::App& command = add_benchmark(app, all, "grid", "Replay task lists through CP2K's interface",
                                    [&](Report& report) { run_grid_benchmark(settings, report); });
  command.add_option("recordings", settings.recordings, "Files saved with PSAMMOS_RECORD")
      ->required();
  command.add_option("--peer", settings.peer, "A shared library with CP2K's grid interface");
  command.add_flag("--tau", settings.with_tau, "Also time the kinetic-energy density");
  command.add_flag("--no-md-step", settings.skip_md_step, "Leave out the MD step");
}
#endif

#if PSAMMOS_ENABLE_PLANEWAVE
void add_planewave(CLI::App& app, Settings& all) {
  bench::PlanewaveSettings& settings = all.planewave;
  CLI::App& command =
      add_benchmark(app, all, "planewave", "Apply the Hamiltonian beside the usual sequence",
                    [&](Report& report) { run_planewave_benchmark(settings, report); });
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
  command.add_flag("--no-peers", settings.skip_peers, "Time psammos alone");
}
#endif

#if PSAMMOS_ENABLE_AUGMENT
void add_augment(CLI::App& app, Settings& all) {
  bench::AugmentSettings& settings = all.augment;
  CLI::App& command =
      add_benchmark(app, all, "augment", "Q(G) and its consumers beside the usual kernels",
                    [&](Report& report) { run_augment_benchmark(settings, report); });
  command
      .add_option("--g-vectors", settings.g_vectors,
                  "Sizes of the sphere [1e5 1e6 4e6; on a CPU 1e5]")
      ->check(CLI::Range(1e2, 1e7));
  command.add_option("--atoms", settings.atoms, "Numbers of atoms")
      ->check(CLI::Range(1, 100000))
      ->capture_default_str();
}
#endif

void time_on_ranks(const std::string& module, [[maybe_unused]] const Settings& settings,
                   Report& report) {
#if PSAMMOS_ENABLE_GRID
  if (module == "grid") time_grid_on_ranks(settings.grid.recordings, report);
#endif
#if PSAMMOS_ENABLE_PLANEWAVE
  if (module == "planewave") time_planewave_on_ranks(report);
#endif
#if PSAMMOS_ENABLE_AUGMENT
  if (module == "augment") time_augment_on_ranks(report);
#endif
#if PSAMMOS_ENABLE_MD_REDUCE
  if (module == "md_reduce") time_md_reduce_on_ranks(report);
#endif
}

void survey(const std::string& module, [[maybe_unused]] const Settings& settings, Report& report) {
#if PSAMMOS_ENABLE_GRID
  if (module == "grid") survey_grid(settings.grid, report);
#endif
#if PSAMMOS_ENABLE_PLANEWAVE
  if (module == "planewave") survey_planewave(report);
#endif
#if PSAMMOS_ENABLE_AUGMENT
  if (module == "augment") run_augment_benchmark({{3e3, 3e4}, {1, 13, 200}}, report);
#endif
#if PSAMMOS_ENABLE_MD_REDUCE
  if (module == "md_reduce") run_md_reduce_benchmark(report);
#endif
#if PSAMMOS_ENABLE_GRID && PSAMMOS_ENABLE_AUGMENT && PSAMMOS_ENABLE_MD_REDUCE
  if (module == "c") survey_c_interface(report);
  if (module == "drivers") survey_drivers(settings.scf_inputs, report);
#endif
}

void add_commands(CLI::App& app, Settings& settings) {
#if PSAMMOS_ENABLE_GRID
  add_grid(app, settings);
#endif
#if PSAMMOS_ENABLE_PLANEWAVE
  add_planewave(app, settings);
#endif
#if PSAMMOS_ENABLE_AUGMENT
  add_augment(app, settings);
#endif
#if PSAMMOS_ENABLE_MD_REDUCE
  add_benchmark(app, settings, "md_reduce", "Centres of mass beside NAMD's scheme and CUB",
                bench::run_md_reduce_benchmark);
#endif
  const auto run_scaling = [&](Report& report) {
    for (const std::string& module : settings.modules) time_on_ranks(module, settings, report);
  };
  const auto run_survey = [&](Report& report) {
    for (const std::string& module : settings.surveyed) survey(module, settings, report);
    report.print_ranking();
  };
  CLI::App& scaling =
      add_benchmark(app, settings, "scaling",
                    "Problems of a fixed size, on the ranks that mpirun starts", run_scaling, true);
  CLI::App& untuned =
      add_benchmark(app, settings, "survey",
                    "Inputs that nothing was tuned to, ranked by how slow they are", run_survey);
  untuned.add_option("--peer", settings.grid.peer, "A shared library with CP2K's grid interface");
  untuned.add_option("--scf", settings.scf_inputs, "pw.x inputs for psammos-scf");
  for (const auto& [command, modules] :
       {std::pair{&scaling, &settings.modules}, {&untuned, &settings.surveyed}}) {
    command->add_option("recordings", settings.grid.recordings, "Task lists for grid");
    command->add_option("--modules", *modules, "What to time")
        ->check(CLI::IsMember(*modules))
        ->capture_default_str();
  }
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return drivers::run_command_line(argc, argv, "psammos-bench",
                                   "Times a module of psammos beside its peer.",
                                   [&](CLI::App& app) { add_commands(app, settings); });
}

#include <map>

#include "grid/commands.hpp"
#include "support/command_line.hpp"

namespace {

using namespace psammos;
using drivers::Settings;

CLI::App& add_command(CLI::App& app, const char* name, const char* purpose,
                      void (*run)(const Settings&, const Communicator&), Settings& settings) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  command.option_defaults()->always_capture_default();
  std::map<std::string, grid::Kernels> kernels;
  std::vector<std::string> names;
  for (const auto choice :
       {grid::Kernels::oracle, grid::Kernels::portable, grid::fastest_kernels}) {
    if (kernels.emplace(grid::name_of(choice), choice).second)
      names.emplace_back(grid::name_of(choice));
  }
  const auto choose = [&settings, kernels](const std::string& word) {
    settings.kernels = kernels.at(word);
  };
  command.add_option_function<std::string>("--kernels", choose, "The grid stage")
      ->check(CLI::IsMember(names))
      ->default_str(names.back());
  command.callback(
      drivers::on_all_ranks([run, &settings](const Communicator& ranks) { run(settings, ranks); }));
  return command;
}

void add_distribution(CLI::App& command, Settings& settings) {
  command.add_flag_callback(
      "--slabs", [&settings] { settings.distribution = grid::Distribution::slabs; },
      "Under mpirun, split the grids over the ranks, and not only the tasks");
}

void add_system_options(CLI::App& command, Settings& settings, const char* output) {
  add_distribution(command, settings);
  command.add_option("structure", settings.structure, "Extended XYZ file with a Lattice")
      ->required();
  const auto add_list = [&](const char* name, std::vector<std::string>& values,
                            const char* purpose) {
    command.add_option(name, values, purpose)->required()->allow_extra_args(false)->default_str("");
  };
  add_list("--basis-file", settings.basis_files, "Basis sets in CP2K's format; may be repeated");
  add_list("--basis", settings.basis_names,
           "NAME for all elements, or ELEMENT=NAME; may be repeated");
  command.add_option("-o,--output", settings.output, output)->required();
  command.add_flag("--tau", settings.tau, "Use (1/2) grad a . grad b in place of a b");
  grid::BuildOptions& build = settings.build;
  command.add_option("--cutoff", build.cutoff, "Of the finest grid, in hartree");
  command.add_option("--relative-cutoff", build.relative_cutoff,
                     "The cut-off that a product of exponent 1 needs, in hartree");
  command.add_option("--levels", build.level_count, "Grids in the multigrid");
  command.add_option("--accuracy", build.accuracy, "Products are cut off below this");
}

void add_commands(CLI::App& app, Settings& settings) {
  auto& integrate = add_command(app, "integrate", "Write the matrix of a potential",
                                drivers::integrate, settings);
  add_system_options(integrate, settings, "Matrix Market file to write");
  integrate
      .add_option("--potential", settings.input,
                  "Cube file over one cell, which sets the finest grid; without it V = 1")
      ->excludes("--cutoff");

  auto& density =
      add_command(app, "density", "Write the density of a matrix", drivers::density, settings);
  add_system_options(density, settings, "Cube file to write");
  density.add_option("--matrix", settings.input, "Density matrix as a Matrix Market file")
      ->required();

  auto& replay =
      add_command(app, "replay", "Check .task files and recordings", drivers::replay, settings);
  replay.add_option("files", settings.replays, "Files to replay")->required()->default_str("");
  replay.add_option("--checked-tasks", settings.checked_tasks,
                    "About how many tasks of a recording the oracle checks; 0 for all");

  auto& demo =
      add_command(app, "demo", "Integrate and collocate a box of water", drivers::demo, settings);
  add_distribution(demo, settings);
  demo.add_option("--molecules-per-edge", settings.molecules_per_edge, "The size of the box")
      ->check(CLI::Range(1, 32));
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return drivers::run_command_line(argc, argv, "psammos-grid",
                                   "Gaussian basis functions on real-space grids.",
                                   [&](CLI::App& app) { add_commands(app, settings); });
}

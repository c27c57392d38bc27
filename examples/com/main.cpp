#include <psammos/core/output_file.hpp>

#include "com/data_file.hpp"
#include "com/dump_file.hpp"
#include "com/report.hpp"
#include "support/command_line.hpp"

namespace {

using namespace psammos;

struct Settings {
  std::string data_file;
  std::string dump_file;
  std::string json_file;
  std::string atom_style;
  std::vector<std::string> groups;
  std::string spring;
  bool per_molecule = false;
};

void run(const Settings& settings) {
  check_output(settings.json_file, {settings.data_file, settings.dump_file});
  com::DataFile data = com::read_data_file(settings.data_file, settings.atom_style);
  const com::Selection selection(data.topology, settings.groups, settings.per_molecule,
                                 settings.spring);
  std::optional<com::DumpFile> dump;
  if (!settings.dump_file.empty()) dump.emplace(settings.dump_file, data.topology.ids);
  com::Analysis analysis(data.topology, selection);
  const auto analyse = [&](com::JsonReport* report) {
    do {
      const com::FrameResults results = analysis.of(data.frame);
      print_frame(selection, data.frame, results);
      if (report != nullptr) report->add(data.frame, results);
    } while (dump && dump->read(data.frame));
  };
  if (settings.json_file.empty()) return analyse(nullptr);
  write_file(settings.json_file, [&](std::ostream& out) {
    com::JsonReport report(out, data.topology, selection);
    analyse(&report);
    report.finish();
  });
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return drivers::run_command_line(
      argc, argv, "psammos-com",
      "Centres of mass, gyration and a spring, for LAMMPS data files and dumps.",
      [&](CLI::App& app) {
        app.require_subcommand(0);
        app.add_option("data", settings.data_file, "A data file")->required();
        app.add_option("dump", settings.dump_file, "A text dump of all its atoms");
        app.add_option("--group", settings.groups,
                       "NAME=mol:2-10,14, or by type or id; the group 'all' always exists")
            ->allow_extra_args(false);
        app.add_flag("--per-molecule", settings.per_molecule, "Also take each molecule as a group");
        app.add_option("--spring", settings.spring,
                       "A,B,K,X,Y,Z,R0: E = K (|B - A - (X, Y, Z)| - R0)^2 / 2; B = 'point' ties A "
                       "to (X, Y, Z)");
        app.add_option("--atom-style", settings.atom_style,
                       "For a data file that does not name it: a style, 'hybrid' with its "
                       "sub-styles, or columns such as 'id type q x y z'");
        app.add_option("--json", settings.json_file, "Write the results to this file");
        app.callback(drivers::with_kokkos([&] { run(settings); }));
      });
}

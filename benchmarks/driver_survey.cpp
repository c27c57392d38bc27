// The drivers as users run them, on made-up files, with start-up, reading and writing counted.
#include <format>
#include <psammos/core/output_file.hpp>
#include <psammos/core/text.hpp>
#include <thread>

#include "grid/water_box.hpp"
#include "interface_survey.hpp"
#include "support/numbers.hpp"
#include "support/temporary_folder.hpp"
#include "support/units.hpp"

namespace psammos::bench {
namespace {

using drivers::TemporaryFolder;

void write_water(std::ostream& out, int per_edge) {
  const grid::System system = drivers::water_box(per_edge);
  out << system.positions.size() << "\nLattice=\"";
  for (int i = 0; i < 9; ++i) out << system.cell[i / 3][i % 3] / drivers::bohr_per_angstrom << ' ';
  out << "\"\n";
  for (std::size_t atom = 0; atom < system.positions.size(); ++atom) {
    out << "OH"[system.kinds[atom]];
    for (const double x : system.positions[atom]) out << ' ' << x / drivers::bohr_per_angstrom;
    out << '\n';
  }
}

/// Molecules of three atoms: id, molecule, type, position and image.
void write_atoms(std::ostream& out, int atoms, int seed) {
  const drivers::Numbers r = drivers::random_numbers(std::size_t{3} * atoms, seed);
  for (std::size_t i = 0; i < r.size(); i += 3) {
    out << i / 3 + 1 << ' ' << i / 9 + 1 << " 1 " << r[i] << ' ' << r[i + 1] << ' ' << r[i + 2]
        << " 0 1 -1\n";
  }
}

constexpr int frames = 10;

void write_lammps_files(const TemporaryFolder& folder, int atoms) {
  write_file(folder / "data", [&](std::ostream& out) {
    out << "made up\n\n"
        << atoms << " atoms\n1 atom types\n-1 1 xlo xhi\n-1 1 ylo yhi\n-1 1 zlo zhi\n\n"
        << "Masses\n\n1 2\n\nAtoms # molecular\n\n";
    write_atoms(out, atoms, 0);
  });
  write_file(folder / "dump", [&](std::ostream& out) {
    for (int frame = 1; frame <= frames; ++frame) {
      out << "ITEM: TIMESTEP\n"
          << frame << "\nITEM: NUMBER OF ATOMS\n"
          << atoms << "\nITEM: BOX BOUNDS pp pp pp\n-1 1\n-1 1\n-1 1\n"
          << "ITEM: ATOMS id mol type x y z ix iy iz\n";
      write_atoms(out, atoms, frame);
    }
  });
}

struct DriverSurvey {
  /// Runs once per thread count. The rows of a table of phases in the output are added too.
  void time(const std::string& input, const std::string& call, const std::string& command,
            const std::string& note = "") const {
    const unsigned most = std::thread::hardware_concurrency();
    for (unsigned threads = on_gpu ? most : 1; threads <= most; threads *= 2) {
      const std::string name = concat(input, ", ", threads, " threads");
      const Kokkos::Timer timer;
      const drivers::Outcome outcome =
          folder.run(concat("export OMP_NUM_THREADS=", threads, "; ", command));
      require(outcome.status == 0, command, " failed: ", outcome.output);
      report.add({.input = name, .call = call, .seconds = timer.seconds(), .note = note});
      add_phases(name, outcome.output);
    }
  }

  void add_phases(const std::string& input, const std::string& output) const {
    TextReader text("the output", output);
    while (text.next_record() && text.fields()[0] != "phase") {
    }
    while (text.next_record() && text.fields()[0] != "total") {
      const std::size_t seconds = text.fields().size() - 2;
      std::string phase;
      for (std::size_t i = 0; i < seconds; ++i) phase += concat(' ', text.fields()[i]);
      report.add({input, phase, text.real(seconds, "the time")});
    }
  }

  std::string size_of(const char* file) const {
    return std::format("{:.3g} MB", double(file_size(folder / file)) / 1e6);
  }

  Report& report;
  TemporaryFolder folder{};
};

}  // namespace

void survey_drivers(const std::vector<std::string>& scf_inputs, Report& report) {
  const DriverSurvey survey{report};
  survey.folder.write("basis", drivers::water_basis);
  for (const int per_edge : {1, 4}) {
    write_file(survey.folder / "xyz", [&](std::ostream& out) { write_water(out, per_edge); });
    const std::string input = concat("psammos-grid, ", per_edge * per_edge * per_edge, " waters");
    const std::string grid = "psammos-grid ";
    const std::string system = " xyz --basis-file basis --basis demo ";
    survey.time(input, "overlap", concat(grid, "integrate", system, "-o mtx"));
    survey.time(input, "density", concat(grid, "density", system, "--matrix mtx -o cube"),
                "reads " + survey.size_of("mtx"));
    survey.time(input, "potential", concat(grid, "integrate", system, "--potential cube -o mtx"),
                "reads " + survey.size_of("cube"));
  }
  for (const int atoms : {3000, 300'000}) {
    write_lammps_files(survey.folder, atoms);
    const std::string input = concat("psammos-com, ", atoms, " atoms");
    survey.time(input, "data file", "psammos-com data", "reads " + survey.size_of("data"));
    survey.time(input, concat(frames, " frames"), "psammos-com data dump",
                "reads " + survey.size_of("dump"));
    survey.time(input, "each molecule, to JSON",
                "psammos-com data dump --per-molecule --json json >/dev/null");
  }
  for (const std::string& file : scf_inputs) {
    // It runs in the user's folder, where pseudo_dir starts. The copy keeps its name from the
    // shell.
    std::filesystem::copy_file(file, survey.folder / "pw.in",
                               std::filesystem::copy_options::overwrite_existing);
    survey.time("psammos-scf, " + std::filesystem::path(file).stem().string(), "whole run",
                "cd \"$OLDPWD\"; psammos-scf \"$OLDPWD/pw.in\"");
  }
}

}  // namespace psammos::bench

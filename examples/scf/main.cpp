#include <psammos/core/output_file.hpp>

#include "scf/report.hpp"
#include "support/command_line.hpp"
#include "support/json_file.hpp"

namespace {

using namespace psammos;

void run(const std::string& input_file, const std::string& json_file, int pools,
         const Communicator& ranks) {
  const Kokkos::Timer timer;
  const scf::Input input = scf::read_input(input_file);
  check_output(json_file, {input_file});
  check_output(json_file, input.pseudopotentials);
  scf::Timings timings;
  scf::System system(input, {ranks, std::int64_t(input.k_points.size()), pools});
  timings.add("set-up", timer.seconds());
  scf::Calculation calculation(system, timings);
  print_system(system);
  calculation.run(scf::print_iteration);
  require(calculation.converged || !system.input.must_converge,
          "no convergence after electron_maxstep = ", calculation.last.number,
          " iterations; the error is ", calculation.last.error / scf::rydberg, " Ry");
  auto results = results_of(calculation);
  results["input"] = input_file;
  scf::print_results(results);
  print_timings(timings, timer.seconds());
  ranks.together([&] {
    if (json_file.empty() || ranks.rank() > 0) return;
    write_file(json_file,
               [&](std::ostream& out) { out << drivers::json_text(results, 1) << '\n'; });
  });
}

}  // namespace

int main(int argc, char** argv) {
  std::string input_file;
  std::string json_file;
  int pools = 0;
  return drivers::run_command_line(
      argc, argv, "psammos-scf",
      "Runs the plane-wave SCF calculation of a pw.x input, without symmetry.", [&](CLI::App& app) {
        app.require_subcommand(0);
        app.add_option("input", input_file, "A pw.x input file")->required();
        app.add_option("--json", json_file, "Write the results to this file");
        app.add_option("--pools", pools,
                       "Under mpirun, how many groups of ranks share the k-points; the ranks of "
                       "each share the bands [as many as stay busy]")
            ->check(CLI::PositiveNumber);
        app.callback(drivers::on_all_ranks(
            [&](const Communicator& ranks) { run(input_file, json_file, pools, ranks); }));
      });
}

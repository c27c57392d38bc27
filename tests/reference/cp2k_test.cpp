// CP2K's sample tasks, and CP2K itself with and without the drop-in. These need
// PSAMMOS_REFERENCE_DIR; those that run CP2K also need PSAMMOS_CP2K.
#include <algorithm>
#include <future>

#include "support/checks.hpp"
#include "support/files.hpp"

namespace psammos::test {
namespace {

namespace fs = std::filesystem;

struct Cp2kResults {
  Numbers energy;
  Numbers forces;
  Numbers stress;
  bool has_distributed_grids = false;
};

Cp2kResults parse_results(const std::string& output) {
  Cp2kResults results;
  TextReader text("CP2K's output", output);
  const auto append = [&](Numbers& numbers, std::size_t count) {
    for (auto field = text.fields().size() - count; field < text.fields().size(); ++field) {
      numbers.push_back(text.real(field, "a result"));
    }
  };
  while (text.next_record()) {
    const auto has = [&](const char* words) { return text.line().contains(words); };
    if (has("Real space distribution over")) results.has_distributed_grids = true;
    if (has("ENERGY| Total FORCE_EVAL")) append(results.energy, 1);
    if (has("# Atom   Kind   Element")) {
      while (text.next_record() && !has("SUM OF ATOMIC FORCES")) append(results.forces, 3);
    }
    if (has("Analytical stress tensor [GPa]") && text.next_record()) {
      for (int row = 0; row < 3 && text.next_record(); ++row) append(results.stress, 3);
    }
  }
  require(results.energy.size() == 1 && !results.forces.empty(), "CP2K gave no results:\n", output);
  return results;
}

/// Runs in the background, on one thread.
std::future<Cp2kResults> start_cp2k(const std::string& input, bool with_psammos,
                                    const std::string& launcher = "") {
  const std::string preload =
      with_psammos ? concat("LD_PRELOAD=", build_folder() / "lib/libpsammos_cp2k.so") : "";
  const std::string command = concat(launcher, "env OMP_NUM_THREADS=1 ", preload, ' ',
                                     setting("PSAMMOS_CP2K"), " -i run.inp");
  return std::async(std::launch::async, [=] {
    const TemporaryFolder folder;
    folder.write("run.inp", input);
    const Outcome outcome = folder.run(command);
    const bool announced = outcome.output.contains("runs CP2K's grid operations");
    require(outcome.status == 0 && announced == with_psammos, command, " failed:\n",
            outcome.output);
    return parse_results(outcome.output);
  });
}

std::string client_input(const std::string& name) {
  setting("PSAMMOS_CP2K");
  const fs::path file = setting("PSAMMOS_REFERENCE_DIR") / "grid/clients" / (name + ".inp");
  return replaced(contents_of(file), "&END FORCES", "NDIGITS 12\n&END FORCES");
}

auto client_names() {
  return Catch::Generators::values<std::string>(
      {"water_pbe", "water_tpss_triclinic", "silicon8", "water_all_electron"});
}

double distance(const Numbers& a, const Numbers& b) {
  constexpr double above_all_values = 1e9;
  return above_all_values * largest_difference(a, b, above_all_values);
}

/// The largest difference, in units of 1e-8 Ha, 1e-7 Ha/bohr and 1e-5 GPa.
double distance(const Cp2kResults& a, const Cp2kResults& b) {
  return std::max({distance(a.energy, b.energy) / 1e-8, distance(a.forces, b.forces) / 1e-7,
                   distance(a.stress, b.stress) / 1e-5});
}

}  // namespace

TEST_CASE("CP2K's 13 sample tasks replay", "[reference]") {
  const fs::path tasks = setting("PSAMMOS_REFERENCE_DIR") / "grid/tasks";
  const Outcome outcome = TemporaryFolder().run(concat("psammos-grid replay ", tasks, "/*.task"));
  INFO(outcome.output);
  CHECK(outcome.status == 0);
  int matches = 0;
  for (TextReader text("output", outcome.output); text.next_record();) {
    matches += text.fields().back() == "ok" ? 1 : 0;
  }
  CHECK(matches == 2 * 13);
}

TEST_CASE("CP2K gives the same results with the drop-in", "[reference]") {
  const std::string name = GENERATE(client_names());
  CAPTURE(name);
  const std::string input = client_input(name);
  auto plain_run = start_cp2k(input, false);
  const Cp2kResults ours = start_cp2k(input, true).get();
  const Cp2kResults plain = plain_run.get();
  CHECK(distance(ours, plain) < 1);
  CHECK(ours.stress.empty() == (!input.contains("STRESS_TENSOR")));
}

TEST_CASE("CP2K on distributed grids gives the same results with the drop-in", "[reference][mpi]") {
  const std::string name = GENERATE("water_pbe", "water_tpss_triclinic");
  const int ranks = name == "water_pbe" ? 4 : 3;
  CAPTURE(name);
  std::string input = replaced(client_input(name), "&END MGRID",
                               "&RS_GRID\nDISTRIBUTION_TYPE DISTRIBUTED\n&END RS_GRID\n&END MGRID");
  // CP2K keeps a grid whole unless it is longer than the halos.
  input = replaced(input, "ABC 5.0 5.4 5.8", "ABC 5.0 5.4 16");
  input = replaced(input, "PRINT_LEVEL LOW", "PRINT_LEVEL MEDIUM");
  const std::string launcher = on_ranks(ranks, "PSAMMOS_CP2K_MPIEXEC");
  const Cp2kResults ours = start_cp2k(input, true, launcher).get();
  CHECK(ours.has_distributed_grids);
  CHECK(distance(ours, start_cp2k(input, false, launcher).get()) < 1);
}

TEST_CASE("at loose thresholds psammos cuts off no more than CP2K", "[reference]") {
  const std::string name = GENERATE(client_names());
  const std::string threshold = GENERATE("1.0E-8", "1.0E-10");
  CAPTURE(name, threshold);
  const auto input = [&](const char* more) {
    return replaced(client_input(name), "EPS_DEFAULT 1.0E-12", "EPS_DEFAULT " + threshold + more);
  };
  auto tight_run = start_cp2k(input("\nEPS_RHO_RSPACE 1.0E-16"), false);
  const Cp2kResults ours = start_cp2k(input(""), true).get();
  const Cp2kResults plain = start_cp2k(input(""), false).get();
  const Cp2kResults tight = tight_run.get();
  // The threshold also cuts off the core charges, which CP2K puts on the grid itself. In the energy
  // of silicon8 that error happens to cancel CP2K's other one, so the energy alone proves nothing.
  CHECK(distance(ours, tight) <= 2 * distance(plain, tight));
}

}  // namespace psammos::test

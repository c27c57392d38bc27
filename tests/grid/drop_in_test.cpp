// CP2K's interface, called as CP2K calls it.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "cp2k_client.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"
#include "support/random_list.hpp"

namespace psammos::test {
namespace {

using cp2k::Client;
using cp2k::EntryPoints;

constexpr std::size_t spare = 3;

void fill(const cp2k::OwnedBuffer& buffer, const Numbers& values) {
  std::ranges::fill(buffer.values(), NAN);
  std::ranges::copy(values, buffer.values().begin());
}

/// Outputs start as NaN, and so does what lies behind the inputs.
void load(Client& client, const grid::Recording& input) {
  fill(client.density, input.density);
  fill(client.matrix, {});
  for (std::size_t l = 0; l < input.potential.size(); ++l) {
    fill(client.potentials[l], input.potential[l]);
    fill(client.densities[l], {});
  }
  client.forces.assign(client.forces.size(), NAN);
  client.virial.assign(9, NAN);
}

double difference(const cp2k::OwnedBuffer& buffer, Numbers expected) {
  expected.resize(expected.size() + spare);
  return relative_difference({buffer.values().begin(), buffer.values().end()}, expected);
}

/// Runs a hidden test of this program in a process of its own.
Outcome run_alone(const TemporaryFolder& folder, const std::string& environment, const char* name) {
  return folder.run(concat(environment, " psammos-tests '", name, "'"));
}

}  // namespace

TEST_CASE("CP2K's interface gives what a plan gives", "[grid][cp2k]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic);
  const int tasks = GENERATE(0, 60);
  const bool tau = GENERATE(false, true);
  const grid::Operator op = tau ? grid::Operator::dadb : grid::Operator::ab;
  const grid::Recording input =
      random_input({.cell = cell, .domain = Domain::slab, .tasks = tasks});
  const Results expected = run_calls(input, {}, op);
  Client client(EntryPoints::built_in(), input.list, spare);
  // The second round reuses the handle.
  for (int round = 0; round < 2; ++round) {
    load(client, input);
    client.create();
    client.collocate(op);
    client.integrate(round == 1, round == 1, tau);
    CHECK(difference(client.densities[0], expected.grids[0]) < 1e-13);
    CHECK(difference(client.densities[1], expected.grids[1]) < 1e-13);
    CHECK(difference(client.matrix, expected.matrix) < 1e-13);
  }
  CHECK(relative_difference(client.forces, expected.forces) < 1e-12);
  CHECK(relative_difference(client.virial, expected.virial) < 1e-12);
}

TEST_CASE("CP2K's interface takes lists long enough for several threads", "[grid][cp2k]") {
  grid::Recording input = random_input({.tasks = 60});
  const Results expected = run_calls(input, {}, grid::Operator::ab);
  // Tasks with no radius are skipped.
  for (const grid::Task& task : std::exchange(input.list.tasks, {})) {
    grid::Task idle = task;
    idle.radius = 0;
    input.list.tasks.insert(input.list.tasks.end(), 400, idle);
    input.list.tasks.push_back(task);
  }
  Client client(EntryPoints::built_in(), input.list, spare);
  load(client, input);
  client.create();
  client.integrate();
  CHECK(difference(client.matrix, expected.matrix) < 1e-13);
}

TEST_CASE("a run through the shared library", "[.]") {
  const grid::Recording input = random_input({});
  const EntryPoints library = EntryPoints::load(build_folder() / "lib/libpsammos_cp2k.so");
  Client client(library, input.list, spare);
  load(client, input);
  client.create();
  client.collocate();
  if (std::getenv("SHORT_BUFFER") != nullptr) client.matrix.get()->bytes = 16;
  client.integrate();
  CHECK(difference(client.matrix, run_calls(input).matrix) < 1e-13);
  client.create();
}

TEST_CASE("the shared library announces itself once and records", "[grid][cp2k]") {
  const TemporaryFolder folder;
  const Outcome outcome =
      run_alone(folder, "PSAMMOS_RECORD=run.rec", "a run through the shared library");
  INFO(outcome.output);
  REQUIRE(outcome.status == 0);
  const std::string line = "runs CP2K's grid operations";
  CHECK_THAT(outcome.output, ContainsSubstring(line));
  CHECK(outcome.output.find(line) == outcome.output.rfind(line));
  grid::write_recording(folder / "expected.rec", random_input({}));
  CHECK(contents_of(folder / "run.rec") == contents_of(folder / "expected.rec"));
}

TEST_CASE("the shared library stops a run with the cause", "[grid][cp2k][errors]") {
  const TemporaryFolder folder;
  const auto check_stops = [&](const char* environment, const char* cause) {
    const Outcome outcome = run_alone(folder, environment, "a run through the shared library");
    CHECK(outcome.status == EXIT_FAILURE);
    CHECK_THAT(outcome.output, ContainsSubstring(cause));
  };
  check_stops("PSAMMOS_RECORD=no/run.rec", "cannot write");
  check_stops("PSAMMOS_SCRATCH_BYTES=64k", "PSAMMOS_SCRATCH_BYTES must be");
  check_stops("SHORT_BUFFER=1 PSAMMOS_RECORD=run.rec",
              "grid_integrate_task_list: hab_blocks holds 2 numbers");
  CHECK(grid::read_recording(folder / "run.rec").density == random_input({}).density);
}

}  // namespace psammos::test

#include "grid_benchmark.hpp"

#include <algorithm>
#include <functional>
#include <list>
#include <psammos/grid/distributed_plan.hpp>

#include "cp2k_client.hpp"
#include "grid/water_box.hpp"
#include "support/grid_numbers.hpp"
#include "timing.hpp"

namespace psammos::bench {
namespace {

using cp2k::Client;
using Numbers = std::vector<double>;

struct Call {
  std::string name;
  std::function<void(Client&)> run;
  /// What the call has computed, for the comparison; null if nothing.
  Numbers (*result)(const Client&);
};

Numbers grids_of(const Client& client) {
  Numbers all;
  for (const auto& grid : client.densities) {
    all.insert(all.end(), grid.values().begin(), grid.values().end());
  }
  return all;
}

Numbers matrix_of(const Client& client) {
  return {client.matrix.values().begin(), client.matrix.values().end()};
}
Numbers forces_of(const Client& client) { return client.forces; }
Numbers virial_of(const Client& client) { return client.virial; }

/// Work that a library puts off from set-up to its first calls is counted here.
void md_step(Client& client) {
  client.create();
  for (int iteration = 0; iteration < 10; ++iteration) {
    client.collocate();
    client.integrate();
  }
  client.integrate(true);
}

std::vector<Call> calls_for(const GridSettings& settings) {
  std::vector<Call> calls{{"set-up", [](Client& c) { c.create(); }, nullptr},
                          {"collocate", [](Client& c) { c.collocate(); }, grids_of},
                          {"integrate", [](Client& c) { c.integrate(); }, matrix_of},
                          {"+ forces", [](Client& c) { c.integrate(true); }, forces_of},
                          {"+ virial", [](Client& c) { c.integrate(true, true); }, virial_of}};
  if (settings.with_tau) {
    calls.push_back(
        {"collocate tau", [](Client& c) { c.collocate(grid::Operator::dadb); }, grids_of});
    calls.push_back(
        {"integrate tau", [](Client& c) { c.integrate(false, false, true); }, matrix_of});
  }
  using Op = grid::Operator;
  // One of each family.
  for (const Op op : {Op::adb_minus_dab_x, Op::ardb_minus_darb_xy, Op::dab_plus_adb_x, Op::dx,
                      Op::dxdy, Op::dxdx}) {
    if (settings.with_operators)
      calls.push_back(
          {concat("collocate operator ", int(op)), [op](Client& c) { c.collocate(op); }, grids_of});
  }
  if (!settings.skip_md_step) calls.push_back({"MD step", md_step, forces_of});
  return calls;
}

std::string name_of(const std::string& file) { return std::filesystem::path(file).stem().string(); }

void time_distributed(const std::string& name, grid::Recording input, Report& report) {
  const ExecutionSpace space;
  drivers::complete_inputs(input);
  const grid::Values density = upload(space, "density", input.density);
  for (const bool slabs : {false, true}) {
    grid::DistributedPlan plan(space, report.ranks(), input.list,
                               slabs ? grid::Distribution::slabs : grid::Distribution::replicated);
    const grid::Grids grids = plan.make_grids(space);
    const grid::Values matrix = plan.make_matrix(space);
    const std::string title = concat("grid, ", name, slabs ? ", slabs" : ", replicated");
    time_on_ranks(report, title, "collocate", [&] { plan.collocate(space, density, grids); });
    time_on_ranks(report, title, "integrate", [&] { plan.integrate(space, grids, matrix); });
  }
}

}  // namespace

void time_list(const std::string& name, grid::Recording recording, const GridSettings& settings,
               Report& report) {
  std::vector<cp2k::EntryPoints> libraries{cp2k::EntryPoints::built_in()};
  if (!settings.peer.empty()) {
    // CP2K's library can be started only once.
    static const cp2k::EntryPoints peer = cp2k::EntryPoints::load(settings.peer);
    libraries.push_back(peer);
  }
  // CP2K's GPU back end relies on this order, which its own lists have.
  std::ranges::stable_sort(recording.list.tasks, {}, &grid::Task::level);
  drivers::complete_inputs(recording);
  std::list<Client> clients;
  for (const auto& library : libraries) {
    Client& client = clients.emplace_back(library, recording.list);
    std::ranges::copy(recording.density, client.density.values().begin());
    for (std::size_t l = 0; l < recording.potential.size(); ++l) {
      const Numbers& grid = recording.potential[l];
      std::ranges::copy(grid, client.potentials[l].values().begin());
    }
  }

  for (const Call& call : calls_for(settings)) {
    const auto time = [&](Client& client) {
      return median_seconds(report.repeats(), [&] { call.run(client); });
    };
    Row row{name, call.name, time(clients.front())};
    if (clients.size() > 1) row.peers.push_back({"CP2K", time(clients.back())});
    if (clients.size() > 1 && call.result != nullptr) {
      row.peers[0].difference =
          drivers::relative_difference(call.result(clients.front()), call.result(clients.back()));
    }
    report.add(row);
  }
}

void run_grid_benchmark(const GridSettings& settings, Report& report) {
  for (const std::string& file : settings.recordings)
    time_list(name_of(file), grid::read_recording(file), settings, report);
}

void time_grid_on_ranks(const std::vector<std::string>& recordings, Report& report) {
  if (recordings.empty())
    time_distributed("64 waters", {grid::build_task_list(drivers::water_box(4)), {}, {}}, report);
  for (const std::string& file : recordings)
    time_distributed(name_of(file), grid::read_recording(file), report);
}

}  // namespace psammos::bench

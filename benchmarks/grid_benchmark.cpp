#include "grid_benchmark.hpp"

#include <algorithm>
#include <cstdio>
#include <functional>
#include <list>
#include <psammos/core/version.hpp>

#include "cp2k_client.hpp"
#include "support/numbers.hpp"
#include "support/recorded_inputs.hpp"
#include "timing.hpp"

namespace psammos::bench {
namespace {

using cp2k::Client;
using Numbers = std::vector<double>;

struct Call {
  const char* name;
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
  if (!settings.skip_md_step) calls.push_back({"MD step", md_step, forces_of});
  return calls;
}

void run_recording(const std::string& file, const std::vector<cp2k::EntryPoints>& libraries,
                   const GridSettings& settings) {
  grid::Recording recording = grid::read_recording(file);
  const bool complete = drivers::complete_inputs(recording);
  std::printf("\n%s: %zu tasks, %zu atoms, %s inputs\n", file.c_str(), recording.list.tasks.size(),
              recording.list.positions.size(), complete ? "recorded" : "random");
  std::list<Client> clients;
  for (const auto& library : libraries) {
    Client& client = clients.emplace_back(library, recording.list);
    std::copy(recording.density.begin(), recording.density.end(), client.density.values().begin());
    for (std::size_t l = 0; l < recording.potential.size(); ++l) {
      const Numbers& grid = recording.potential[l];
      std::copy(grid.begin(), grid.end(), client.potentials[l].values().begin());
    }
  }

  const bool has_peer = clients.size() > 1;
  std::printf("%-14s %12s%s\n", "", "psammos/ms",
              has_peer ? "      peer/ms   ratio  difference" : "");
  for (const Call& call : calls_for(settings)) {
    const double ours = 1e3 * median_seconds(settings.repeats, [&] { call.run(clients.front()); });
    std::printf("%-14s %12.2f", call.name, ours);
    if (has_peer) {
      const double theirs =
          1e3 * median_seconds(settings.repeats, [&] { call.run(clients.back()); });
      std::printf(" %12.2f %7.2f", theirs, theirs / ours);
    }
    if (has_peer && call.result != nullptr) {
      std::printf(" %11.1e", drivers::relative_difference(call.result(clients.front()),
                                                          call.result(clients.back())));
    }
    std::printf("\n");
    std::fflush(stdout);
  }
}

}  // namespace

void run_grid_benchmark(const GridSettings& settings) {
  std::vector<cp2k::EntryPoints> libraries{cp2k::EntryPoints::built_in()};
  if (!settings.peer.empty()) libraries.push_back(cp2k::EntryPoints::load(settings.peer));
  std::printf("psammos %s on %s\nMedians of %d runs through CP2K's interface, copies included.\n",
              version().c_str(), describe_back_end().c_str(), settings.repeats);
  if (!settings.peer.empty()) {
    std::printf("Peer: %s. Differences are the largest, over the largest value.\n",
                settings.peer.c_str());
  }
  for (const std::string& file : settings.recordings) run_recording(file, libraries, settings);
}

}  // namespace psammos::bench

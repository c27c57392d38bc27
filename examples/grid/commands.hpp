// The subcommands of psammos-grid. Each prints its progress and throws on a failure.
#pragma once

#include <psammos/grid/builder.hpp>
#include <psammos/grid/distributed_plan.hpp>
#include <string>
#include <vector>

namespace psammos::drivers {

struct Settings {
  grid::BuildOptions build;
  grid::Kernels kernels = grid::fastest_kernels;
  grid::Distribution distribution = grid::Distribution::replicated;
  bool tau = false;

  std::string structure;
  std::vector<std::string> basis_files;
  /// NAME for all elements, or ELEMENT=NAME.
  std::vector<std::string> basis_names;
  /// The potential, where none means V = 1, or the density matrix.
  std::string input;
  std::string output;

  int molecules_per_edge = 4;

  std::vector<std::string> replays;
  std::size_t checked_tasks = 2000;
};

void integrate(const Settings& settings, const Communicator& ranks);
void density(const Settings& settings, const Communicator& ranks);
void demo(const Settings& settings, const Communicator& ranks);
void replay(const Settings& settings, const Communicator& ranks);

}  // namespace psammos::drivers

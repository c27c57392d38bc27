// Replays CP2K's .task files against their expected values, and recordings against the oracle.
#include <algorithm>
#include <print>
#include <psammos/core/integers.hpp>

#include "grid/commands.hpp"
#include "grid/progress.hpp"
#include "grid/task_file.hpp"
#include "support/grid_numbers.hpp"

namespace psammos::drivers {
namespace {

/// Prints differences on one line, and remembers whether all were within their tolerances.
class Verdict {
 public:
  explicit Verdict(const char* comparison) { std::print("  {:22}", comparison); }

  Verdict& check(const char* name, double difference, double tolerance) {
    std::print("  {} {:.1e}", name, difference);
    passed_ = passed_ && difference <= tolerance;
    return *this;
  }

  bool finish() const {
    std::println("  {}", passed_ ? "ok" : "MISMATCH");
    std::fflush(stdout);
    return passed_;
  }

 private:
  bool passed_ = true;
};

bool agree(const char* comparison, const Results& ours, const Results& expected,
           double (*difference)(const Numbers&, const Numbers&), double tolerance) {
  double on_grids = 0;
  for (std::size_t l = 0; l < ours.grids.size(); ++l) {
    on_grids = std::max(on_grids, difference(ours.grids[l], expected.grids[l]));
  }
  // CP2K allows this for forces and virial, whose terms cancel.
  constexpr double derivative_tolerance = 1e-8;
  return Verdict(comparison)
      .check("grid", on_grids, tolerance)
      .check("matrix", difference(ours.matrix, expected.matrix), tolerance)
      .check("forces", difference(ours.forces, expected.forces), derivative_tolerance)
      .check("virial", difference(ours.virial, expected.virial), derivative_tolerance)
      .finish();
}

double above_one(const Numbers& a, const Numbers& b) { return largest_difference(a, b, 1); }

bool replay_task_file(const std::string& name, grid::Kernels kernels) {
  TextReader text(name);
  const TaskFile file = read_task_file(text);
  const grid::Recording input{file.list, file.density, {file.grid}};
  // The expected values hold only on CP2K's spheres, which only the oracle has. The kernels are
  // then held to the oracle on their boxes.
  const auto on_spheres = [&](grid::Footprint footprint) {
    Results results =
        run_calls(input, {.kernels = grid::Kernels::oracle, .footprint = footprint}, file.op);
    for (double& value : results.grids[0]) value *= file.scale;
    return results;
  };
  Results closest = on_spheres(file.footprint);
  // A file does not say which of CP2K's two roundings made it.
  if (file.footprint == grid::Footprint::rounded_sphere) {
    Results widened = on_spheres(grid::Footprint::widened_sphere);
    if (above_one(widened.grids[0], file.grid) < above_one(closest.grids[0], file.grid))
      closest = std::move(widened);
  }
  const bool as_expected =
      agree("oracle against file", closest, {{file.grid}, file.matrix, file.forces, file.virial},
            above_one, 1e-12);
  return agree("kernels against oracle", run_calls(input, {.kernels = kernels}, file.op),
               run_calls(input, {.kernels = grid::Kernels::oracle}, file.op), above_one, 1e-12) &&
         as_expected;
}

bool replay_recording(const std::string& name, const Settings& settings) {
  grid::Recording recording = grid::read_recording(name);
  complete_inputs(recording);
  const auto blocks = grid::checked_blocks(recording.list);
  const Results whole = run_calls(recording, {.kernels = settings.kernels});

  // Both ways of computing the energy use every task.
  long double on_grids = 0;
  double size = std::numeric_limits<double>::min();
  for (std::size_t l = 0; l < whole.grids.size(); ++l) {
    for (std::size_t i = 0; i < whole.grids[l].size(); ++i) {
      on_grids += whole.grids[l][i] * recording.potential[l][i];
      size += std::abs(whole.grids[l][i] * recording.potential[l][i]);
    }
  }
  const double mismatch =
      double(on_grids) - trace_of_product(blocks, recording.density, whole.matrix);
  const bool transposes =
      Verdict("grids against matrix").check("energy", std::abs(mismatch) / size, 1e-11).finish();

  // The oracle is slow, so it gets an even sample of the tasks.
  auto& tasks = recording.list.tasks;
  const std::size_t stride = settings.checked_tasks == 0
                                 ? 1
                                 : std::max<std::size_t>(1, tasks.size() / settings.checked_tasks);
  const std::size_t kept = divide_up(tasks.size(), stride);
  for (std::size_t t = 0; t < kept; ++t) tasks[t] = tasks[t * stride];
  tasks.resize(kept);
  return agree("kernels against oracle", run_calls(recording, {.kernels = settings.kernels}),
               run_calls(recording, {.kernels = grid::Kernels::oracle}), relative_difference,
               1e-11) &&
         transposes;
}

}  // namespace

void replay(const Settings& settings, const Communicator& ranks) {
  print_back_end(settings.kernels, ranks);
  std::size_t mismatches = 0;
  for (const std::string& name : settings.replays) {
    std::println("{}", name);
    const bool passed = grid::is_recording(name) ? replay_recording(name, settings)
                                                 : replay_task_file(name, settings.kernels);
    mismatches += passed ? 0 : 1;
  }
  require(mismatches == 0, mismatches, " of ", settings.replays.size(), " files do not match");
}

}  // namespace psammos::drivers

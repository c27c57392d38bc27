#include "task_division.hpp"

#include <algorithm>
#include <numeric>

#include "geometry.hpp"

namespace psammos::grid::detail {
namespace {

struct Estimate {
  double cost;
  /// Of the centre, as a fraction of the cell.
  double height;
  /// Not wrapped.
  Interval planes;
};

std::vector<Estimate> estimate_tasks(const ExecutionSpace& space, const TaskList& list) {
  // What a task costs besides its box, in points.
  constexpr double overhead = 4000;
  const Multigrid multigrid(space, list.levels);
  std::vector<Estimate> estimates;
  estimates.reserve(list.tasks.size());
  for (const Task& task : list.tasks) {
    const ShellSet& a = list.basis_sets[list.kinds[task.atom_a]].sets[task.set_a];
    const ShellSet& b = list.basis_sets[list.kinds[task.atom_b]].sets[task.set_b];
    const LevelGeometry& level = multigrid.levels[task.level];
    Gaussian gaussian{};
    gaussian.exponent = a.exponents[task.primitive_a] + b.exponents[task.primitive_b];
    gaussian.radius = task.radius;
    gaussian.centre = level.locate(add(list.positions[task.atom_a], task.separation,
                                       b.exponents[task.primitive_b] / gaussian.exponent));
    const Box box = level.footprint(gaussian);
    double points = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const int length = box[axis].size();
      points *= multigrid.skew ? length : std::min(length, level.shape.points[axis]);
    }
    // One more plane on each side, since the device may round the centre differently.
    estimates.push_back(
        {(a.l_max + b.l_max + 1) * (points + overhead),
         (gaussian.centre.whole[Z] + gaussian.centre.fraction[Z]) / level.shape.points[Z],
         {box[Z].low - 1, box[Z].high + 1}});
  }
  return estimates;
}

/// The rank of each of a row of items.
std::vector<int> cut_evenly(const std::vector<double>& costs, int ranks) {
  const double total = std::max(1.0, std::accumulate(costs.begin(), costs.end(), 0.0));
  std::vector<int> owners;
  owners.reserve(costs.size());
  double before = 0;
  for (const double cost : costs) {
    owners.push_back(std::min(ranks - 1, int((before + cost / 2) / total * ranks)));
    before += cost;
  }
  return owners;
}

/// The tasks that `is_own` picks by index, and only their blocks.
template <class IsOwn>
TaskList select(const TaskList& list, std::int64_t first_element, const IsOwn& is_own) {
  TaskList own{list.positions, list.kinds, list.basis_sets, list.levels, {}, {}};
  std::vector<int> numbers(list.block_offsets.size(), -1);
  for (std::size_t t = 0; t < list.tasks.size(); ++t) {
    if (!is_own(t)) continue;
    Task task = list.tasks[t];
    if (numbers[task.block] < 0) {
      numbers[task.block] = int(own.block_offsets.size());
      // A block with no elements may lie anywhere.
      own.block_offsets.push_back(
          larger<std::int64_t>(0, list.block_offsets[task.block] - first_element));
    }
    task.block = numbers[task.block];
    own.tasks.push_back(task);
  }
  return own;
}

}  // namespace

Division divide_by_blocks(const ExecutionSpace& space, const Communicator& ranks,
                          const TaskList& list, const std::vector<Block>& blocks) {
  std::vector<int> order(blocks.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return blocks[i].offset; });
  std::vector<int> place(blocks.size());
  for (std::size_t i = 0; i < order.size(); ++i) place[order[i]] = int(i);

  const std::vector<Estimate> estimates = estimate_tasks(space, list);
  std::vector<double> costs(blocks.size());
  for (std::size_t t = 0; t < estimates.size(); ++t)
    costs[place[list.tasks[t].block]] += estimates[t].cost;
  const std::vector<int> owners = cut_evenly(costs, ranks.size());

  Starts starts(ranks.size() + 1);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Block& block = blocks[order[i]];
    if (block.size() > 0) starts[owners[i] + 1] = block.offset + block.size();
  }
  for (int r = 0; r < ranks.size(); ++r) starts[r + 1] = std::max(starts[r + 1], starts[r]);
  const auto is_own = [&](std::size_t t) {
    return owners[place[list.tasks[t].block]] == ranks.rank();
  };
  return {select(list, starts[ranks.rank()], is_own), starts};
}

Division divide_by_layers(const ExecutionSpace& space, const Communicator& ranks,
                          const TaskList& list) {
  constexpr int layers = 1 << 16;
  const std::vector<Estimate> estimates = estimate_tasks(space, list);
  const auto layer_of = [&](std::size_t t) {
    return std::clamp(int(estimates[t].height * layers), 0, layers - 1);
  };
  std::vector<double> costs(layers);
  for (std::size_t t = 0; t < estimates.size(); ++t) costs[layer_of(t)] += estimates[t].cost;
  const std::vector<int> owners = cut_evenly(costs, ranks.size());

  constexpr Interval nothing{1 << 29, -(1 << 29)};
  std::vector reach(ranks.size(), std::vector(list.levels.size(), nothing));
  for (std::size_t t = 0; t < estimates.size(); ++t) {
    Interval& planes = reach[owners[layer_of(t)]][list.tasks[t].level];
    planes = planes.joined(estimates[t].planes);
  }
  Division division{
      select(list, 0, [&](std::size_t t) { return owners[layer_of(t)] == ranks.rank(); })};
  for (const std::vector<Interval>& of_rank : reach) {
    std::vector<Share>& windows = division.windows.emplace_back();
    for (std::size_t l = 0; l < of_rank.size(); ++l) {
      const int period = list.levels[l].points[Z];
      const int count = std::clamp(of_rank[l].size(), 0, period);
      windows.push_back({count % period == 0 ? 0 : wrap(of_rank[l].low, period), count});
    }
  }
  for (std::size_t l = 0; l < list.levels.size(); ++l) {
    const Share window = division.windows[ranks.rank()][l];
    division.own.levels[l].shift[Z] = int(window.first);
    division.own.levels[l].local_points[Z] = int(window.count);
  }
  return division;
}

}  // namespace psammos::grid::detail

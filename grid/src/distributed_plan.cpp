#include <psammos/grid/distributed_plan.hpp>

#include "buffers.hpp"
#include "halo_exchange.hpp"
#include "task_division.hpp"

namespace psammos::grid {
namespace {

void check_levels_are_whole(const std::vector<Level>& levels) {
  for (std::size_t l = 0; l < levels.size(); ++l) {
    for (int axis = 0; axis < 3; ++axis) {
      const Level& level = levels[l];
      require(level.local_points[axis] == level.points[axis] && level.shift[axis] == 0 &&
                  level.border[axis] == 0,
              "levels[", l, "] must be whole, with no shift or border, to be distributed");
    }
  }
}

/// Ranks with different lists would wait for each other forever, or add what does not match.
void check_lists_agree(const Communicator& ranks, const TaskList& list) {
  struct Summary {
    bool operator==(const Summary&) const = default;
    std::size_t tasks;
    std::size_t blocks;
    double radii = 0;
    double positions = 0;
    std::int64_t points = 0;
  };
  Summary own{list.tasks.size(), list.block_offsets.size()};
  for (const Task& task : list.tasks) own.radii += task.radius;
  for (const Vector3& position : list.positions) own.positions += dot(position, {1, 2, 3});
  for (const Level& level : list.levels) own.points += level.local_size();
  Summary first = own;
  ranks.broadcast(first);
  ranks.together([&] { require(own == first, "list differs from that of rank 0"); });
}

template <class T>
DeviceArray<T> part_of(const DeviceArray<T>& values, std::int64_t first, std::int64_t end) {
  return Kokkos::subview(values, Kokkos::pair<std::size_t, std::size_t>(first, end));
}

}  // namespace

struct DistributedPlan::State {
  /// Of the matrix, what this rank's plan works on.
  template <class T>
  DeviceArray<T> own_part(const DeviceArray<T>& matrix, const char* name) const {
    require_size(matrix.size(), matrix_size, name);
    if (matrix_starts.empty()) return head(matrix, matrix_size);
    return part_of(matrix, matrix_starts[ranks.rank()], matrix_starts[ranks.rank() + 1]);
  }

  Communicator ranks;
  std::int64_t atoms;
  std::vector<Level> levels;
  std::vector<Block> blocks{};
  std::int64_t matrix_size = 0;
  std::unique_ptr<Plan> plan{};
  Starts matrix_starts{};
  /// For slabs only.
  std::unique_ptr<detail::HaloExchange> halos{};
  Grids windows{};
};

DistributedPlan::DistributedPlan(const ExecutionSpace& space, const Communicator& ranks,
                                 const TaskList& list, Distribution distribution,
                                 const Options& options)
    : state_(
          std::make_shared<State>(State{ranks, std::int64_t(list.positions.size()), list.levels})) {
  State& state = *state_;
  ranks.together([&] {
    check_levels_are_whole(list.levels);
    if (ranks.size() == 1) {
      state.plan = std::make_unique<Plan>(space, list, options);
      state.blocks = state.plan->blocks();
      return;
    }
    state.blocks = checked_blocks(list);
    const detail::Division division =
        distribution == Distribution::slabs
            ? detail::divide_by_layers(space, ranks, list)
            : detail::divide_by_blocks(space, ranks, list, state.blocks);
    state.plan = std::make_unique<Plan>(space, division.own, options);
    state.matrix_starts = division.matrix_starts;
    require(ranks.size() == 1 || state.matrix_starts.empty() || state.matrix_size <= INT32_MAX,
            "a matrix of ", state.matrix_size, " elements is too large to gather; use slabs");
    if (distribution == Distribution::replicated) return;
    state.halos =
        std::make_unique<detail::HaloExchange>(space, ranks, list.levels, division.windows);
    state.levels = state.halos->slabs();
    state.windows = state.plan->make_grids(space);
  });
  state.matrix_size = grid::matrix_size(state.blocks);
  if (ranks.size() > 1) check_lists_agree(ranks, list);
}

void DistributedPlan::collocate(const ExecutionSpace& space, const ConstValues& density,
                                const Grids& grids, Operator op) {
  const State& state = *state_;
  state.ranks.together([&] {
    detail::check_grid_sizes(grids, state.levels, "grids");
    state.plan->collocate(space, state.own_part(density, "density"),
                          state.halos ? state.windows : grids, op);
  });
  if (state.halos) return state.halos->sum_windows(space, state.windows, grids);
  for (std::size_t l = 0; l < grids.size(); ++l)
    state.ranks.sum(space, head(grids[l], state.levels[l].local_size()));
}

void DistributedPlan::integrate(const ExecutionSpace& space, const ConstGrids& potential,
                                const Values& matrix, const Derivatives& derivatives,
                                MatrixKind kind) {
  const State& state = *state_;
  if (state.halos) {
    state.ranks.together([&] { detail::check_grid_sizes(potential, state.levels, "potential"); });
    state.halos->fill_windows(space, potential, state.windows);
  }
  const bool with_forces = derivatives.forces.size() > 0;
  const bool with_virial = derivatives.virial.size() > 0;
  state.ranks.together([&] {
    Derivatives own = derivatives;
    if (with_forces || with_virial)
      own.density = state.own_part(own.density, "derivatives.density");
    state.plan->integrate(space, state.halos ? ConstGrids(state.windows) : potential,
                          state.own_part(matrix, "matrix"), own, kind);
  });
  if (state.matrix_starts.empty()) {
    state.ranks.sum(space, head(matrix, state.matrix_size));
  } else {
    state.ranks.gather(space, matrix.data(), state.matrix_starts);
  }
  if (std::int64_t(matrix.size()) > state.matrix_size)
    Kokkos::deep_copy(space, part_of(matrix, state.matrix_size, std::int64_t(matrix.size())), 0.0);
  if (with_forces) state.ranks.sum(space, head(derivatives.forces, 3 * state.atoms));
  if (with_virial) state.ranks.sum(space, head(derivatives.virial, 9));
}

const std::vector<Block>& DistributedPlan::blocks() const { return state_->blocks; }
std::int64_t DistributedPlan::matrix_size() const { return state_->matrix_size; }
const std::vector<Level>& DistributedPlan::levels() const { return state_->levels; }

Values DistributedPlan::make_matrix(const ExecutionSpace& space) const {
  return detail::make_matrix(space, matrix_size());
}

Grids DistributedPlan::make_grids(const ExecutionSpace& space) const {
  return detail::make_grids(space, levels());
}

}  // namespace psammos::grid

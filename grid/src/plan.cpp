#include <psammos/core/error.hpp>
#include <psammos/grid/plan.hpp>

#include "buffers.hpp"
#include "coefficient_stage.hpp"
#include "finite_check.hpp"
#include "grid_stage.hpp"

namespace psammos::grid {
namespace {

using detail::check_grid_sizes;

std::unique_ptr<detail::GridStage> make_stage(const Workshop& space,
                                              const detail::Products& products,
                                              const Options& options) {
  if (options.kernels == Kernels::oracle) {
    return detail::make_oracle_stage(space, products, options.footprint);
  }
  require(options.footprint == Footprint::box,
          "options.footprint: only the oracle offers spherical footprints");
  if (options.kernels == Kernels::portable) {
    return detail::make_portable_stage(space, products, scratch_budget(options.scratch_bytes));
  }
#if PSAMMOS_ENABLE_TUNED_KERNELS
  return detail::make_tuned_stage(space, products, scratch_budget(options.scratch_bytes));
#else
  fail("options.kernels: this psammos was built without PSAMMOS_ENABLE_TUNED_KERNELS");
#endif
}

}  // namespace

std::string_view name_of(Kernels kernels) {
  return kernels == Kernels::oracle ? "oracle" : kernels == Kernels::tuned ? "tuned" : "portable";
}

struct Plan::State {
  State(const Workshop& space, const TaskList& list, std::vector<Block> checked,
        const Options& options)
      : blocks(std::move(checked)),
        matrix_size(grid::matrix_size(blocks)),
        levels(list.levels),
        atoms(std::int64_t(list.positions.size())),
        check_values(options.check_values),
        checks_late(options.kernels == Kernels::tuned),
        coefficients(space, list, blocks, scratch_budget(options.scratch_bytes)),
        stage(make_stage(space, coefficients.products(), options)) {}

  /// Either input may be empty.
  void check(const ExecutionSpace& space, const ConstGrids& potential, const ConstValues& density,
             const char* density_name) const {
    if (!check_values) return;
    ConstGrids inputs;
    for (std::size_t l = 0; l < potential.size(); ++l)
      inputs.push_back(head(potential[l], levels[l].local_size()));
    if (density.size() > 0) inputs.push_back(head(density, matrix_size));
    if (detail::all_finite(space, inputs)) return;
    for (std::size_t l = 0; l < potential.size(); ++l)
      detail::require_finite(space, inputs[l], concat("potential[", l, ']'));
    detail::require_finite(space, coefficients.index().blocks, density, density_name);
  }

  std::vector<Block> blocks;
  std::int64_t matrix_size;
  std::vector<Level> levels;
  std::int64_t atoms;
  bool check_values;
  /// The tuned kernels write only workspace, on streams of their own, and cannot trap. So their
  /// inputs are checked while they run.
  bool checks_late;
  detail::CoefficientStage coefficients;
  std::unique_ptr<detail::GridStage> stage;
};

Plan::Plan(const ExecutionSpace& space, const TaskList& list, const Options& options)
    : options_(options) {
  const ProfilingRegion region("psammos::grid::plan");
  state_ = std::make_unique<State>(space, list, checked_blocks(list), options);
}

void Plan::assign(const ExecutionSpace& space, const TaskList& list) {
  const ProfilingRegion region("psammos::grid::plan");
  std::vector<Block> blocks = checked_blocks(list);
  wait_for(space);
  state_.reset();
  if (!recycler_) recycler_ = std::make_shared<Recycler>();
  recycler_->begin_set_up();
  state_ = std::make_unique<State>(Workshop(space, recycler_), list, std::move(blocks), options_);
  recycler_->end_set_up(space);
}

Plan::State& Plan::state() const {
  require(state_ != nullptr, "the plan has no task list: it was moved from, or assign failed");
  return *state_;
}

Plan::~Plan() = default;
Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;

void Plan::collocate(const ExecutionSpace& space, const ConstValues& density, const Grids& grids,
                     Operator op, const Transfers& transfers) {
  const ProfilingRegion region("psammos::grid::collocate");
  check_grid_sizes(grids, state().levels, "grids");
  require_size(density.size(), state().matrix_size, "density");
  transfers.density();
  Transfers during{transfers.grid};
  const auto check = [&] { state().check(space, {}, density, "density"); };
  if (state().checks_late) {
    during.density = check;
  } else {
    check();
  }
  state().stage->collocate(space, state().coefficients.to_coefficients(space, density, op), grids,
                           during);
}

void Plan::integrate(const ExecutionSpace& space, const ConstGrids& potential, const Values& matrix,
                     const Derivatives& derivatives, MatrixKind kind, const Transfers& transfers) {
  const ProfilingRegion region("psammos::grid::integrate");
  State& state = this->state();
  check_grid_sizes(potential, state.levels, "potential");
  require_size(matrix.size(), state.matrix_size, "matrix");
  const bool with_forces = derivatives.forces.size() > 0;
  const bool with_virial = derivatives.virial.size() > 0;
  if (with_forces) require_size(derivatives.forces.size(), 3 * state.atoms, "derivatives.forces");
  if (with_virial) require_size(derivatives.virial.size(), 9, "derivatives.virial");
  const bool reads_density = with_forces || with_virial;
  if (reads_density)
    require_size(derivatives.density.size(), state.matrix_size, "derivatives.density");
  Transfers during{transfers.grid, [&] {
                     if (reads_density) transfers.density();
                     state.check(space, potential,
                                 reads_density ? derivatives.density : ConstValues(),
                                 "derivatives.density");
                   }};
  if (!state.checks_late) {
    for (std::size_t l = 0; l < potential.size(); ++l) during.grid(l);
    during.density();
    during = {};
  }

  const Operator op = kind == MatrixKind::potential ? Operator::ab : Operator::dadb;
  const detail::Polynomials moments = state.coefficients.polynomials(
      space, detail::CoefficientStage::extra_moment_degree(op, derivatives));
  state.stage->integrate(space, potential, moments, during);
  state.coefficients.from_moments(space, moments, op, matrix, derivatives);
}

const std::vector<Block>& Plan::blocks() const { return state().blocks; }
std::int64_t Plan::matrix_size() const { return state().matrix_size; }
const std::vector<Level>& Plan::levels() const { return state().levels; }

Values Plan::make_matrix(const ExecutionSpace& space) const {
  return detail::make_matrix(space, matrix_size());
}

Grids Plan::make_grids(const ExecutionSpace& space) const {
  return detail::make_grids(space, levels());
}

}  // namespace psammos::grid

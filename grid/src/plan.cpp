#include <psammos/core/error.hpp>
#include <psammos/grid/plan.hpp>

#include "buffers.hpp"
#include "coefficient_stage.hpp"
#include "finite_check.hpp"
#include "grid_stage.hpp"

namespace psammos::grid {
namespace {

using detail::check_grid_sizes;

std::unique_ptr<detail::GridStage> make_stage(const ExecutionSpace& space,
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
  State(const ExecutionSpace& space, const TaskList& list, const Options& options)
      : blocks(checked_blocks(list)),
        matrix_size(grid::matrix_size(blocks)),
        levels(list.levels),
        atoms(std::int64_t(list.positions.size())),
        check_values(options.check_values),
        coefficients(space, list, blocks),
        stage(make_stage(space, coefficients.products(), options)) {}

  void check_density(const ExecutionSpace& space, const ConstValues& density,
                     const char* name) const {
    if (check_values) detail::require_finite(space, coefficients.index().blocks, density, name);
  }

  std::vector<Block> blocks;
  std::int64_t matrix_size;
  std::vector<Level> levels;
  std::int64_t atoms;
  bool check_values;
  detail::CoefficientStage coefficients;
  std::unique_ptr<detail::GridStage> stage;
};

Plan::Plan(const ExecutionSpace& space, const TaskList& list, const Options& options) {
  const ProfilingRegion region("psammos::grid::plan");
  state_ = std::make_unique<State>(space, list, options);
}

Plan::~Plan() = default;
Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;

void Plan::collocate(const ExecutionSpace& space, const ConstValues& density, const Grids& grids,
                     Operator op, const Transfers& transfers) {
  const ProfilingRegion region("psammos::grid::collocate");
  check_grid_sizes(grids, state_->levels, "grids");
  require_size(density.size(), state_->matrix_size, "density");
  transfers.density();
  state_->check_density(space, density, "density");
  state_->stage->collocate(space, state_->coefficients.to_coefficients(space, density, op), grids,
                           transfers);
}

void Plan::integrate(const ExecutionSpace& space, const ConstGrids& potential, const Values& matrix,
                     const Derivatives& derivatives, MatrixKind kind, const Transfers& transfers) {
  const ProfilingRegion region("psammos::grid::integrate");
  State& state = *state_;
  check_grid_sizes(potential, state.levels, "potential");
  require_size(matrix.size(), state.matrix_size, "matrix");
  const bool with_forces = derivatives.forces.size() > 0;
  const bool with_virial = derivatives.virial.size() > 0;
  if (with_forces) require_size(derivatives.forces.size(), 3 * state.atoms, "derivatives.forces");
  if (with_virial) require_size(derivatives.virial.size(), 9, "derivatives.virial");
  const bool reads_density = with_forces || with_virial;
  if (reads_density)
    require_size(derivatives.density.size(), state.matrix_size, "derivatives.density");
  // The grid stage writes only workspace, so it may start before all inputs are checked.
  const Transfers checked{[&](std::size_t l) {
                            transfers.grid(l);
                            if (!state.check_values) return;
                            detail::require_finite(space,
                                                   head(potential[l], state.levels[l].local_size()),
                                                   concat("potential[", l, ']'));
                          },
                          [&] {
                            if (reads_density) transfers.density();
                          }};

  const Operator op = kind == MatrixKind::potential ? Operator::ab : Operator::dadb;
  const detail::Polynomials moments = state.coefficients.polynomials(
      space, detail::CoefficientStage::extra_moment_degree(op, derivatives));
  state.stage->integrate(space, potential, moments, checked);
  if (reads_density) state.check_density(space, derivatives.density, "derivatives.density");
  state.coefficients.from_moments(space, moments, op, matrix, derivatives);
}

const std::vector<Block>& Plan::blocks() const { return state_->blocks; }
std::int64_t Plan::matrix_size() const { return state_->matrix_size; }
const std::vector<Level>& Plan::levels() const { return state_->levels; }

Values Plan::make_matrix(const ExecutionSpace& space) const {
  return detail::make_matrix(space, matrix_size());
}

Grids Plan::make_grids(const ExecutionSpace& space) const {
  return detail::make_grids(space, levels());
}

}  // namespace psammos::grid

#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <psammos/core/kokkos.hpp>
#include <psammos/grid/operators.hpp>
#include <psammos/grid/task_list.hpp>
#include <string_view>
#include <vector>

namespace psammos {
class Recycler;
}

namespace psammos::grid {

/// The implementations of the step between polynomials and grids.
enum class Kernels {
  /// Point by point on one host thread: slow, and plain enough to be believed.
  oracle,
  portable,
  /// Needs PSAMMOS_ENABLE_TUNED_KERNELS.
  tuned,
};

inline constexpr Kernels fastest_kernels =
    PSAMMOS_ENABLE_TUNED_KERNELS != 0 ? Kernels::tuned : Kernels::portable;

std::string_view name_of(Kernels kernels);

/// The grid points that a task touches. Only the oracle offers the spheres, which are CP2K's.
enum class Footprint {
  /// A box around the task's sphere.
  box,
  /// The points within the radius, as in CP2K's triclinic cells.
  sphere,
  /// As in CP2K's orthorhombic cells up to 2026: for a task with no mask, the radius is rounded up
  /// to whole steps, and distances are from the grid cell that holds the centre.
  rounded_sphere,
  /// The same from 2027 on: the radius gains half a step, and is rounded up to eighths of one.
  widened_sphere,
};

struct Options {
  Kernels kernels = fastest_kernels;
  Footprint footprint = Footprint::box;
  /// The most on-chip memory that a GPU team may use. 0 means the value of the environment
  /// variable PSAMMOS_SCRATCH_BYTES if that is set, and otherwise all that the device has.
  std::size_t scratch_bytes = 0;
  /// Whether to refuse densities and potentials that are not finite. The check waits for the
  /// instance; without it, calls on a GPU return before their work is done.
  bool check_values = true;
};

using Values = DeviceArray<double>;
using ConstValues = DeviceArray<const double>;

/// One View per level.
template <class View>
struct GridSet : std::vector<View> {
  GridSet() = default;
  GridSet(std::initializer_list<View> views) : std::vector<View>(views) {}
  template <class Other>
  GridSet(const std::vector<Other>& views) : std::vector<View>(views.begin(), views.end()) {}
};
using Grids = GridSet<Values>;
using ConstGrids = GridSet<ConstValues>;

/// What integrate computes besides the matrix. Leave a View empty to do without it.
struct Derivatives {
  /// The density blocks P of the energy E = sum of weight P H.
  ConstValues density;
  /// [atom][axis]: +dE/dR.
  Values forces;
  /// [i][j]: the sum over both centres R of (r - R)_i d/dR_j, taken under the integral of E.
  Values virial;
};

enum class MatrixKind {
  /// <a|V|b>
  potential,
  /// (1/2) <grad a|V|grad b>
  kinetic_energy_density,
};

/// For a caller whose data lie on the host. A call runs each of these once, at the latest moment
/// for an input and the earliest for an output. Copies that they start on the instance then run
/// beside the kernels.
struct Transfers {
  /// Before the grid of this level is read, or after it is written.
  std::function<void(std::size_t level)> grid = [](std::size_t) {};
  /// Before the density is read, if it is.
  std::function<void()> density = [] {};
};

/// A task list made ready for many calls. All work is ordered on the instance passed in. A plan
/// owns its workspace, so its calls must not overlap; destroy it before Kokkos finalises.
///
/// Views may be longer than needed. Outputs are overwritten; no volume element is applied.
/// Bad input throws psammos::Error before any output is touched.
class Plan {
 public:
  /// Keeps no reference to `list`. Blocks.
  Plan(const ExecutionSpace& space, const TaskList& list, const Options& options = {});
  ~Plan();
  Plan(Plan&&) noexcept;
  Plan& operator=(Plan&&) noexcept;

  /// Takes another list, in the memory of the last one: for molecular dynamics, this is quicker
  /// than a new plan. Blocks. If `checked_blocks` refuses the list, the plan stays as it was; after
  /// any other failure it has no list until the next `assign`.
  void assign(const ExecutionSpace& space, const TaskList& list);

  /// grids = the sum over tasks of weight P_ab op(a, b)
  void collocate(const ExecutionSpace& space, const ConstValues& density, const Grids& grids,
                 Operator op = Operator::ab, const Transfers& transfers = {});

  /// Elements of `matrix` that belong to no task become zero.
  void integrate(const ExecutionSpace& space, const ConstGrids& potential, const Values& matrix,
                 const Derivatives& derivatives = {}, MatrixKind kind = MatrixKind::potential,
                 const Transfers& transfers = {});

  const std::vector<Block>& blocks() const;
  std::int64_t matrix_size() const;
  const std::vector<Level>& levels() const;

  /// Zeroed Views of the sizes that the calls need.
  Values make_matrix(const ExecutionSpace& space) const;
  Grids make_grids(const ExecutionSpace& space) const;

 private:
  struct State;
  /// Throws if there is none.
  State& state() const;

  Options options_;
  std::shared_ptr<Recycler> recycler_;
  std::unique_ptr<State> state_;
};

}  // namespace psammos::grid

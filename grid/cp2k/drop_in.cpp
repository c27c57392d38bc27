// CP2K's four entry points: checks of their arguments, and the lives of the lists and of Kokkos.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <psammos/core/startup.hpp>
#include <psammos/core/version.hpp>
#include <set>
#include <utility>

#include "recorder.hpp"
#include "translate.hpp"

// CP2K's choice of GPU for this rank, or -1. Absent from other host programs.
extern "C" [[gnu::weak]] int offload_get_chosen_device();

namespace psammos::cp2k {
namespace {

struct List {
  /// Empty if there are no tasks.
  std::optional<HostPlan> plan;
  std::optional<Recorder> recorder;
  int atoms = 0;

  void clear() {
    plan.reset();
    end_recording();
  }

  void end_recording() {
    const std::optional<Recorder> finished = std::exchange(recorder, std::nullopt);
    if (finished) finished->save();
  }
};

struct Library {
  std::recursive_mutex mutex;
  bool started = false;
  bool has_recorded = false;
  std::set<List*> lists;
  /// Kept for its memory: an MD run makes a list at every step.
  grid::TaskList input;
};

/// Never destroyed, because handlers that run at exit use it.
Library& library() {
  static auto* const instance = new Library;
  return *instance;
}

void report(const char* where, const std::exception& error) {
  std::fprintf(stderr, "psammos: error in %s: %s\n", where, error.what());
}

/// Views must go before Kokkos does, and CP2K does not free its lists when it stops early.
void release_lists() {
  for (List* list : library().lists) {
    try {
      list->clear();
    } catch (const std::exception& error) {
      report("saving the recording", error);
    }
  }
}

void start() {
  if (std::exchange(library().started, true)) return;
  if (!Kokkos::is_initialized()) {
    const bool chosen = on_gpu && offload_get_chosen_device != nullptr;
    start_kokkos({.device = chosen ? offload_get_chosen_device() : -1});
    std::atexit([] { Kokkos::finalize(); });
  }
  Kokkos::push_finalize_hook(release_lists);
  // A host that owns Kokkos may exit without ending it, and the recording must still be saved.
  std::atexit(release_lists);
  const std::string line = concat(
      "psammos ", version(), " runs CP2K's grid operations: ", grid::name_of(grid::fastest_kernels),
      " kernels on ", describe_back_end());
  std::fprintf(stderr, "%s\n", line.c_str());
}

/// CP2K's interface has no way to return an error.
template <class Body>
void run_or_stop(const char* name, const Body& body) {
  try {
    const std::lock_guard lock(library().mutex);
    body();
    return;
  } catch (const std::exception& error) {
    report(name, error);
  }
  std::exit(EXIT_FAILURE);
}

List& list_of(void* handle) {
  auto* list = static_cast<List*>(handle);
  require(library().lists.contains(list), "task_list is not a live list made by psammos");
  return *list;
}

HostValues values_of(const Buffer* buffer, std::int64_t needed, const std::string& name) {
  const std::size_t size =
      buffer == nullptr || buffer->host == nullptr ? 0 : buffer->bytes / sizeof(double);
  require(std::int64_t(size) >= needed, name, " holds ", size, " numbers but needs ", needed);
  return size == 0 ? HostValues() : HostValues(buffer->host, size);
}

HostValues matrix_of(const List& list, const Buffer* buffer, const char* name) {
  return values_of(buffer, list.plan ? list.plan->plan().matrix_size() : 0, name);
}

std::vector<HostValues> grids_of(const List& list, int count, const int* local_points,
                                 const Buffer* const* buffers) {
  const std::vector<grid::Level>* levels = list.plan ? &list.plan->plan().levels() : nullptr;
  require(levels == nullptr || count == int(levels->size()),
          "nlevels differs from the task list's");
  std::vector<HostValues> grids;
  for (int l = 0; l < count; ++l) {
    for (int axis = 0; levels != nullptr && axis < 3; ++axis) {
      require(triple(local_points, l)[axis] == (*levels)[l].local_points[axis],
              "npts_local differs from the task list's");
    }
    const std::int64_t needed = levels == nullptr ? 0 : (*levels)[l].local_size();
    grids.push_back(values_of(buffers[l], needed, concat("grids[", l, ']')));
  }
  return grids;
}

void zero(const std::vector<HostValues>& outputs) {
  for (const HostValues& output : outputs) std::ranges::fill(output, 0.0);
}

template <class T, class Item>
void fill(std::vector<T>& items, std::size_t count, const Item& item) {
  items.resize(count);
  const auto set = [&](std::size_t i) { items[i] = item(i); };
  // One core's way to memory would be a third of a long list's set-up on a GPU.
  if constexpr (std::is_same_v<T, grid::Task>) {
    if (count > 20'000) {
      const Kokkos::DefaultHostExecutionSpace host;
      check_calling_thread();
      Kokkos::parallel_for("psammos::cp2k::translate_tasks",
                           Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(host, 0, count),
                           set);
      return host.fence();
    }
  }
  for (std::size_t i = 0; i < count; ++i) set(i);
}

void install(const grid::TaskList& input, void** handle) {
  if (*handle == nullptr) *handle = *library().lists.insert(new List).first;
  List& list = list_of(*handle);
  list.end_recording();
  list.atoms = int(input.positions.size());
  if (input.tasks.empty()) return list.plan.reset();
  if (list.plan) {
    list.plan->assign(input);
  } else {
    list.plan.emplace(input);
  }
  const char* file = std::getenv("PSAMMOS_RECORD");
  if (file != nullptr && *file != '\0' && !std::exchange(library().has_recorded, true)) {
    list.recorder.emplace(file, input);
  }
}

}  // namespace

void grid_create_task_list(bool orthorhombic, int ntasks, int nlevels, int natoms, int nkinds,
                           int nblocks, const int* block_offsets, const double* atom_positions,
                           const int* atom_kinds, const BasisSet* const* basis_sets,
                           const int* levels, const int* atoms_a, const int* atoms_b,
                           const int* sets_a, const int* sets_b, const int* primitives_a,
                           const int* primitives_b, const int* border_masks, const int* blocks,
                           const double* radii, const double* separations, const int* npts_global,
                           const int* npts_local, const int* shifts, const int* border_widths,
                           const double* steps, const double* /*inverse_steps*/, void** handle) {
  run_or_stop("grid_create_task_list", [&] {
    start();
    require(std::min({ntasks, nlevels, natoms, nkinds, nblocks}) >= 0,
            "ntasks, nlevels, natoms, nkinds and nblocks must not be negative");
    grid::TaskList& input = library().input;
    fill(input.positions, natoms, [&](std::size_t a) { return triple(atom_positions, a); });
    fill(input.kinds, natoms, [&](std::size_t a) { return atom_kinds[a] - 1; });
    fill(input.basis_sets, nkinds, [&](std::size_t k) {
      return basis_sets[k] == nullptr ? grid::BasisSet() : translate(*basis_sets[k]);
    });
    fill(input.block_offsets, nblocks, [&](std::size_t b) { return block_offsets[b]; });
    fill(input.levels, nlevels, [&](std::size_t l) {
      return grid::Level{triple(npts_global, l), triple(npts_local, l), triple(shifts, l),
                         triple(border_widths, l), translate_steps(steps + 9 * l, orthorhombic)};
    });
    fill(input.tasks, ntasks, [&](std::size_t t) {
      return grid::Task{levels[t] - 1,   blocks[t] - 1, atoms_a[t] - 1,        atoms_b[t] - 1,
                        sets_a[t] - 1,   sets_b[t] - 1, primitives_a[t] - 1,   primitives_b[t] - 1,
                        border_masks[t], radii[t],      triple(separations, t)};
    });
    install(input, handle);
  });
}

void grid_free_task_list(void* handle) {
  if (handle == nullptr) return;
  run_or_stop("grid_free_task_list", [&] {
    List& list = list_of(handle);
    list.clear();
    library().lists.erase(&list);
    delete &list;
  });
}

void grid_collocate_task_list(void* handle, int func, int nlevels, const int* npts_local,
                              const Buffer* pab_blocks, Buffer* const* grids) {
  run_or_stop("grid_collocate_task_list", [&] {
    List& list = list_of(handle);
    const auto outputs = grids_of(list, nlevels, npts_local, grids);
    if (!list.plan) return zero(outputs);
    const HostValues density = matrix_of(list, pab_blocks, "pab_blocks");
    if (list.recorder) list.recorder->note_density(density, list.plan->plan().matrix_size());
    list.plan->collocate(grid::Operator(func), density, outputs);
  });
}

void grid_integrate_task_list(void* handle, bool compute_tau, int natoms, int nlevels,
                              const int* npts_local, const Buffer* pab_blocks,
                              const Buffer* const* grids, Buffer* hab_blocks, double* forces,
                              double* virial) {
  run_or_stop("grid_integrate_task_list", [&] {
    List& list = list_of(handle);
    require(natoms == list.atoms, "natoms differs from the task list's");
    const HostValues matrix = matrix_of(list, hab_blocks, "hab_blocks");
    const HostValues all_forces(forces, forces == nullptr ? 0 : std::size_t{3} * natoms);
    const HostValues all_virial(virial, virial == nullptr ? 0 : 9);
    if (!list.plan) return zero({matrix, all_forces, all_virial});
    const auto potential = grids_of(list, nlevels, npts_local, grids);
    const bool needs_density = forces != nullptr || virial != nullptr;
    const HostValues density =
        needs_density ? matrix_of(list, pab_blocks, "pab_blocks") : HostValues();
    if (list.recorder) list.recorder->note_potential(potential);
    list.plan->integrate(
        compute_tau ? grid::MatrixKind::kinetic_energy_density : grid::MatrixKind::potential,
        potential, density, matrix, all_forces, all_virial);
  });
}

}  // namespace psammos::cp2k

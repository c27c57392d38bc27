#include "cp2k_client.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <limits>
#include <psammos/core/monomials.hpp>

namespace psammos::cp2k {
namespace {

template <class Function>
Function symbol(void* library, const char* name) {
  return reinterpret_cast<Function>(dlsym(library, name));
}

template <class T>
void append(std::vector<T>& flat, const Triple<T>& triple) {
  flat.insert(flat.end(), triple.begin(), triple.end());
}

/// A basis set in CP2K's arrays.
struct FlatBasis {
  explicit FlatBasis(const grid::BasisSet& basis) {
    int row = 0;
    int most_primitives = 0;
    for (const grid::ShellSet& set : basis.sets) {
      l_min.push_back(set.l_min);
      l_max.push_back(set.l_max);
      primitives.push_back(int(set.exponents.size()));
      functions.push_back(set.function_count);
      first_functions.push_back(set.first_function + 1);
      row = std::max(row, primitives.back() * monomials_up_to(set.l_max));
      most_primitives = std::max(most_primitives, primitives.back());
    }
    contraction.resize(std::size_t(basis.function_count) * row);
    for (const grid::ShellSet& set : basis.sets) {
      exponents.insert(exponents.end(), set.exponents.begin(), set.exponents.end());
      exponents.resize(exponents.size() + most_primitives - set.exponents.size());
      const std::size_t length = set.exponents.size() * monomials_up_to(set.l_max);
      for (std::size_t f = 0; f < std::size_t(set.function_count); ++f) {
        std::copy_n(set.contraction.data() + f * length, length,
                    contraction.data() + (set.first_function + f) * row);
      }
    }
    view = {int(basis.sets.size()), basis.function_count, row,
            most_primitives,        l_min.data(),         l_max.data(),
            primitives.data(),      functions.data(),     first_functions.data(),
            contraction.data(),     exponents.data()};
  }

  std::vector<int> l_min, l_max, primitives, functions, first_functions;
  std::vector<double> contraction, exponents;
  BasisSet view{};
};

std::vector<Buffer*> pointers_to(std::vector<OwnedBuffer>& buffers) {
  std::vector<Buffer*> pointers(buffers.size());
  std::transform(buffers.begin(), buffers.end(), pointers.begin(), std::mem_fn(&OwnedBuffer::get));
  return pointers;
}

}  // namespace

EntryPoints EntryPoints::built_in() {
  return {grid_create_task_list, grid_free_task_list, grid_collocate_task_list,
          grid_integrate_task_list};
}

EntryPoints EntryPoints::load(const std::filesystem::path& library) {
  const auto path = std::filesystem::exists(library) ? std::filesystem::absolute(library) : library;
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail("cannot load ", library.string(), ": ", dlerror());
  const auto find = [&](auto& function, const char* name) {
    function = symbol<std::remove_reference_t<decltype(function)>>(handle, name);
    require(function != nullptr, library.string(), " has no function ", name);
  };
  EntryPoints entry{};
  find(entry.create, "grid_create_task_list");
  find(entry.free, "grid_free_task_list");
  find(entry.collocate, "grid_collocate_task_list");
  find(entry.integrate, "grid_integrate_task_list");
  if (const auto start = symbol<void (*)()>(handle, "offload_init")) start();
  if (const auto choose = symbol<void (*)(int)>(handle, "offload_set_chosen_device")) choose(0);
  if (const auto start = symbol<void (*)()>(handle, "grid_library_init")) start();
  return entry;
}

OwnedBuffer::OwnedBuffer(std::size_t size)
    : host_("psammos::cp2k::host_buffer", size),
      device_("psammos::cp2k::device_buffer", on_gpu ? size : 0),
      buffer_{size * sizeof(double), host_.data(), on_gpu ? device_.data() : nullptr} {}

struct Client::Arrays {
  explicit Arrays(const grid::TaskList& list) {
    for (const std::int64_t offset : list.block_offsets) {
      require(offset <= std::numeric_limits<int>::max(), "block_offsets are too large for CP2K");
      block_offsets.push_back(int(offset));
    }
    for (const Vector3& position : list.positions) append(positions, position);
    for (const int kind : list.kinds) kinds.push_back(kind + 1);
    bases.reserve(list.basis_sets.size());
    for (const auto& basis : list.basis_sets) basis_sets.push_back(&bases.emplace_back(basis).view);
    for (const grid::Level& level : list.levels) add(level);
    for (const grid::Task& task : list.tasks) add(task);
  }

  void add(const grid::Level& level) {
    append(points, level.points);
    append(local_points, level.local_points);
    append(shifts, level.shift);
    append(borders, level.border);
    const Lattice step(level.step);
    orthorhombic = orthorhombic && step.is_axis_aligned();
    for (int i = 0; i < 3; ++i) {
      append(steps, step[i]);
      append(inverse_steps, {step.dual(0)[i], step.dual(1)[i], step.dual(2)[i]});
    }
  }

  void add(const grid::Task& task) {
    levels.push_back(task.level + 1);
    blocks.push_back(task.block + 1);
    atoms_a.push_back(task.atom_a + 1);
    atoms_b.push_back(task.atom_b + 1);
    sets_a.push_back(task.set_a + 1);
    sets_b.push_back(task.set_b + 1);
    primitives_a.push_back(task.primitive_a + 1);
    primitives_b.push_back(task.primitive_b + 1);
    masks.push_back(task.border_mask);
    radii.push_back(task.radius);
    append(separations, task.separation);
  }

  bool orthorhombic = true;
  std::vector<FlatBasis> bases;
  std::vector<const BasisSet*> basis_sets;
  std::vector<int> block_offsets, kinds, points, local_points, shifts, borders;
  std::vector<int> levels, blocks, atoms_a, atoms_b, sets_a, sets_b, primitives_a, primitives_b,
      masks;
  std::vector<double> positions, steps, inverse_steps, radii, separations;
};

Client::Client(const EntryPoints& library, const grid::TaskList& list, std::size_t spare)
    : density(grid::matrix_size(grid::checked_blocks(list)) + spare),
      matrix(density.values().size()),
      forces(3 * list.positions.size()),
      virial(9),
      library_(library),
      arrays_(std::make_unique<Arrays>(list)) {
  for (const grid::Level& level : list.levels) {
    densities.emplace_back(level.local_size() + spare);
    potentials.emplace_back(level.local_size() + spare);
  }
}

Client::~Client() {
  if (handle_ != nullptr) library_.free(handle_);
}

void Client::create() {
  const Arrays& a = *arrays_;
  library_.create(a.orthorhombic, int(a.radii.size()), int(densities.size()), int(a.kinds.size()),
                  int(a.bases.size()), int(a.block_offsets.size()), a.block_offsets.data(),
                  a.positions.data(), a.kinds.data(), a.basis_sets.data(), a.levels.data(),
                  a.atoms_a.data(), a.atoms_b.data(), a.sets_a.data(), a.sets_b.data(),
                  a.primitives_a.data(), a.primitives_b.data(), a.masks.data(), a.blocks.data(),
                  a.radii.data(), a.separations.data(), a.points.data(), a.local_points.data(),
                  a.shifts.data(), a.borders.data(), a.steps.data(), a.inverse_steps.data(),
                  &handle_);
}

void Client::collocate(grid::Operator op) {
  library_.collocate(handle_, int(op), int(densities.size()), arrays_->local_points.data(),
                     density.get(), pointers_to(densities).data());
}

void Client::integrate(bool with_forces, bool with_virial, bool tau) {
  library_.integrate(handle_, tau, int(arrays_->kinds.size()), int(potentials.size()),
                     arrays_->local_points.data(),
                     with_forces || with_virial ? density.get() : nullptr,
                     pointers_to(potentials).data(), matrix.get(),
                     with_forces ? forces.data() : nullptr, with_virial ? virial.data() : nullptr);
}

}  // namespace psammos::cp2k

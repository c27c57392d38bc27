#include "embedding/workloads.hpp"

#include <map>
#include <numeric>

#include "support/checks.hpp"
#if PSAMMOS_ENABLE_GRID
#include "support/random_list.hpp"
#endif
#if PSAMMOS_ENABLE_PLANEWAVE
#include <psammos/planewave/eigensolver.hpp>
#include <psammos/planewave/elementwise.hpp>

#include "planewave/model.hpp"
#endif
#if PSAMMOS_ENABLE_AUGMENT
#include <psammos/augment/augmentation.hpp>
#endif
#if PSAMMOS_ENABLE_MD_REDUCE
#include <psammos/md_reduce/restraints.hpp>
#endif

namespace psammos::test {
namespace {

DeviceArray<double> noise(const ExecutionSpace& space, std::size_t count) {
  return upload(space, "noise", random_numbers(count, count));
}

#if PSAMMOS_ENABLE_GRID
Workload grid_workload(const ExecutionSpace& space, grid::Kernels kernels, bool check_values) {
  const grid::Recording input = random_input({.cell = Cell::triclinic});
  const auto plan = std::make_shared<grid::Plan>(
      space, input.list, grid::Options{.kernels = kernels, .check_values = check_values});
  const grid::Values density = upload(space, "density", input.density);
  const grid::Values matrix = plan->make_matrix(space);
  const grid::Grids grids = plan->make_grids(space);
  const grid::Derivatives derivatives{density, noise(space, 9), noise(space, 9)};
  return {density, matrix, [=] {
            plan->collocate(space, density, grids);
            plan->integrate(space, grids, matrix, derivatives);
          }};
}
#endif

#if PSAMMOS_ENABLE_PLANEWAVE
using planewave::matrix_in;
using Value = planewave::Complex<double>;

Workload planewave_workload(const ExecutionSpace& space, bool tuned, bool whole_iteration) {
  constexpr int bands = 4;
  const Model model(Model::Kind::k_point, true);
  const auto h = std::make_shared<planewave::Hamiltonian<>>(space, model.waves, model.grid,
                                                            planewave::Options{.tuned = tuned});
  const auto potential = upload(space, "potential", model.potential);
  h->set_potential(space, potential);
  h->set_atoms(space, model.atoms);
  h->set_couplings(space, model.d, model.q);
  const auto input = noise(space, 2 * h->size() * bands);
  const auto result = noise(space, input.size());
  const auto density = noise(space, potential.size());
  const auto weights = upload(space, "weights", Numbers(bands, 1));
  return {input, density, [=, solver = planewave::Eigensolver<>()]() mutable {
            const auto h_psi = matrix_in<Value>(result, h->size(), bands);
            h->apply(space, matrix_in<Value>(input, h->size(), bands), h_psi);
            if (whole_iteration) {
              h->set_potential(space, potential);
              h->set_couplings(space, model.d, model.q);
              solver.solve(space, *h, h_psi, {.max_iterations = 5});
              h->projector_derivatives(space, h_psi, weights, weights);
            }
            Kokkos::deep_copy(space, density, 0.0);
            h->add_density(space, h_psi, weights, density);
          }};
}
#endif

#if PSAMMOS_ENABLE_AUGMENT
Workload augment_workload(const ExecutionSpace& space) {
  using Integrals = Kokkos::View<double***, Kokkos::LayoutLeft, MemorySpace>;
  const planewave::PlaneWaves waves = Model(Model::Kind::k_zero, true).waves;
  const augment::GVectors g(space, waves, find_shells(waves));
  const auto numbers = noise(space, std::size_t{9} * g.shells());
  const Integrals integrals(numbers.data(), 3, 3, g.shells());
  const augment::Species species{augment::PairTable(space, {0, 1}), integrals, integrals};
  augment::Augmentation augmentation(space, g, {species}, {0, 0}, {{0, 0, 0}, {1, 2, 3}});
  const auto matrices = noise(space, augmentation.packed_size());
  const auto d = noise(space, matrices.size());
  const auto field = noise(space, 2 * g.size());
  const auto q = noise(space, 20 * g.size());
  return {matrices, d, [=, keeps_integrals = numbers]() mutable {
            const auto density = matrix_in<Value>(field, g.size(), 1);
            Kokkos::deep_copy(space, field, 0.0);
            augmentation.add_density(space, matrices, density);
            augmentation.compute_d(space, density, d);
            augmentation.forces(space, matrices, density);
            augmentation.stress(space, matrices, density);
            compute_q(space, species.pairs, g, integrals, matrix_in<double>(q, 10, 2 * g.size()));
          }};
}
#endif

#if PSAMMOS_ENABLE_MD_REDUCE
Workload md_workload(const ExecutionSpace& space, const std::vector<std::int64_t>& offsets) {
  using Table = Kokkos::View<double* [3], MemorySpace>;
  const std::size_t count = offsets.back();
  const auto positions = noise(space, 3 * count);
  const auto forces = noise(space, 3 * count);
  const auto masses = upload(space, "masses", Numbers(count, 2));
  std::vector<int> indices(count);
  std::iota(indices.rbegin(), indices.rend(), 0);
  md_reduce::Groups groups(space, offsets, upload(space, "indices", indices),
                           {.host_visible = true});
  md_reduce::Restraints restraints(space, groups, {{0, 1, 5}});
  return {positions, forces, [=]() mutable {
            const md_reduce::Atoms atoms{
                Table(positions.data(), count), masses, md_reduce::Images::none(), {}};
            Kokkos::deep_copy(space, forces, 0.0);
            groups.compute_gyration(space, atoms);
            restraints.apply(space, atoms, Table(forces.data(), count));
          }};
}
#endif

auto all_workloads() {
  using Space = const ExecutionSpace&;
  return std::map<std::string, Workload (*)(Space)>{
#if PSAMMOS_ENABLE_GRID
      {"grid", [](Space s) { return grid_workload(s, grid::fastest_kernels, false); }},
      {"grid, portable and checked",
       [](Space s) { return grid_workload(s, grid::Kernels::portable, true); }},
#endif
#if PSAMMOS_ENABLE_PLANEWAVE
      {"H psi", [](Space s) { return planewave_workload(s, planewave::Options().tuned, false); }},
      {"H psi on the FFT library", [](Space s) { return planewave_workload(s, false, false); }},
      {"solver and forces",
       [](Space s) { return planewave_workload(s, planewave::Options().tuned, true); }},
#endif
#if PSAMMOS_ENABLE_AUGMENT
      {"augment", augment_workload},
#endif
#if PSAMMOS_ENABLE_MD_REDUCE
      {"two groups", [](Space s) { return md_workload(s, {0, 5, 40}); }},
      {"large groups", [](Space s) { return md_workload(s, {0, 5, 40, 30000}); }},
#endif
  };
}

}  // namespace

ExecutionSpace own_instance() {
#if PSAMMOS_ON_GPU && KOKKOS_VERSION >= 40000
  return Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector{1, 1})[0];
#else
  return {};
#endif
}

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const auto& entry : all_workloads()) names.push_back(entry.first);
  return names;
}

Workload make_workload(const ExecutionSpace& space, const std::string& name) {
  return all_workloads().at(name)(space);
}

}  // namespace psammos::test

// The C interface, on host and device memory, against dense matrices and the C++ interface.
#include <psammos/psammos.h>

#include <list>
#include <psammos/planewave/elementwise.hpp>

#include "augment/analytic.hpp"
#include "embedding/workloads.hpp"
#include "md_reduce/system.hpp"
#if PSAMMOS_ON_GPU
#include <psammos/core/gpu_queue.hpp>
#endif

namespace psammos::test {
namespace {

void ok(int status) {
  INFO(psammos_last_error());
  REQUIRE(status == PSAMMOS_SUCCESS);
}

void refused(int status, const char* message, int expected = PSAMMOS_ERROR) {
  CHECK(status == expected);
  CHECK_THAT(psammos_last_error(), ContainsSubstring(message));
}

enum class Place { host, misaligned_host, device };

/// A caller with the index base 1, and the arrays that it has made.
class Caller {
 public:
  Caller() : place_(GENERATE(Place::host, Place::misaligned_host, Place::device)) {
    ok(psammos_initialize(-1));
    ok(psammos_context_create(stream(), 1, &context));
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() { psammos_finalize(); }

  /// A copy of the items, as numbers.
  template <class Number = double, class Item>
  Number* operator()(const std::vector<Item>& items) {
    const auto* bytes = reinterpret_cast<const char*>(items.data());
    const std::size_t shift = place_ == Place::misaligned_host ? 8 : 0;
    std::vector<char>& copy = host_.emplace_back(shift);
    copy.insert(copy.end(), bytes, bytes + items.size() * sizeof(Item));
    if (place_ != Place::device) return reinterpret_cast<Number*>(copy.data() + shift);
    return reinterpret_cast<Number*>(device_.emplace_back(upload({}, "array", copy)).data());
  }

  int* integers(const std::vector<int>& values) { return operator()<int>(values); }
  int* indices(std::vector<int> values) {
    for (int& value : values) ++value;
    return integers(values);
  }
  double* blank(std::size_t count) { return (*this)(Numbers(count, NAN)); }

  Numbers read(const double* data, std::size_t count) const {
    if (place_ != Place::device) return {data, data + count};
    ok(psammos_context_wait(context));
    return download({}, DeviceArray<const double>(data, count));
  }

  double distance(const double* data, const Numbers& expected) const {
    return relative_difference(read(data, expected.size()), expected);
  }

  psammos_context context{};

 private:
  void* stream() const {
#if PSAMMOS_ON_GPU
    if (place_ != Place::host) return stream_of(space_);
#endif
    return nullptr;
  }

  [[maybe_unused]] ExecutionSpace space_ = own_instance();
  Place place_;
  std::list<std::vector<char>> host_;
  std::list<DeviceArray<char>> device_;
};

template <class Item>
Numbers doubles_in(const std::vector<Item>& items) {
  const auto* first = reinterpret_cast<const double*>(items.data());
  return {first, reinterpret_cast<const double*>(items.data() + items.size())};
}

/// With two more rows, which hold 7.
Numbers padded(const Dense& matrix) {
  Dense whole(matrix.rows + 2, matrix.columns);
  for (std::size_t i = 0; i < whole.values.size(); ++i)
    whole.values[i] = i % whole.rows < matrix.rows ? matrix(i % whole.rows, i / whole.rows) : 7;
  return doubles_in(whole.values);
}

void give_atoms(Caller& caller, psammos_hamiltonian h, const Model& model) {
  for (const auto& shells : model.atoms.shells) {
    std::vector<int> l;
    Numbers forms;
    for (const planewave::ProjectorShell& shell : shells) {
      l.push_back(shell.l);
      forms.insert(forms.end(), shell.form.values.begin(), shell.form.values.end());
    }
    const int points = l.empty() ? 0 : int(forms.size() / l.size());
    ok(psammos_hamiltonian_add_species(h, int(l.size()), caller.integers(l), points,
                                       caller(forms)));
  }
  ok(psammos_hamiltonian_set_atoms(h, 5, caller.indices(model.atoms.species),
                                   caller(model.atoms.positions)));
  ok(psammos_hamiltonian_set_couplings(h, caller(model.d), caller(model.q)));
}

}  // namespace

TEST_CASE("the Hamiltonian works from C", "[c]") {
  Caller caller;
  const Model model(Model::Kind::k_point, true, 1.5);
  const Lattice& cell = model.waves.cell;
  const int size = int(model.waves.miller.size());
  const double* edges = caller(std::vector{cell[0], cell[1], cell[2]});
  const int* miller = caller.operator()<int>(model.waves.miller);
  psammos_hamiltonian h;
  ok(psammos_hamiltonian_create(caller.context, edges, model.waves.k.values, size, miller, 0,
                                model.grid.values, &h));
  ok(psammos_hamiltonian_set_potential(h, caller(model.potential)));
  give_atoms(caller, h, model);

  const Dense bands = model.random_bands(3);
  double* psi = caller(padded(bands));
  double* h_psi = caller(padded(Dense(size, 3)));
  double* s_psi = caller(padded(Dense(size, 3)));
  ok(psammos_hamiltonian_apply(h, 3, size + 2, psi, h_psi, s_psi));
  CHECK(caller.distance(h_psi, padded(model.h() * bands)) < 1e-12);
  CHECK(caller.distance(s_psi, padded(model.s() * bands)) < 1e-12);
  const Numbers expected = doubles_in((adjoint(model.projectors()) * bands).values);
  double* projections = caller.blank(expected.size());
  ok(psammos_hamiltonian_project(h, 3, size + 2, psi, projections));
  CHECK(caller.distance(projections, expected) < 1e-12);

  const Numbers weights{2, 1, 0.5};
  auto twin = model.hamiltonian<DoublePrecision>();
  const OnDevice<double> view(bands);
  const auto twin_density = on_device<double>(model.potential);
  twin.add_density({}, view.view(), on_device<double>(weights), twin_density);
  double* density = caller(model.potential);
  ok(psammos_hamiltonian_add_density(h, 3, size + 2, psi, caller(weights), density));
  CHECK(caller.distance(density, on_host(twin_density)) < 1e-13);
  const auto slopes = twin.projector_derivatives({}, view.view(), on_device<double>(weights),
                                                 on_device<double>(weights));
  double* forces = caller.blank(15);
  double* stress = caller.blank(9);
  ok(psammos_hamiltonian_derivatives(h, 3, size + 2, psi, caller(weights), caller(weights), forces,
                                     stress));
  CHECK(caller.distance(forces, doubles_in(slopes.forces)) < 1e-12);
  CHECK(caller.distance(stress, doubles_in(std::vector{slopes.stress})) < 1e-12);

  double* energies = caller.blank(3);
  refused(psammos_hamiltonian_solve(h, 3, size + 2, psi, 1e-8, 1, energies, nullptr),
          "3 bands are above", PSAMMOS_NOT_CONVERGED);
  CHECK(std::isfinite(caller.read(energies, 3)[2]));
  ok(psammos_hamiltonian_solve(h, 3, size + 2, psi, 1e-8, 200, energies, nullptr));
  const Numbers all = eigenvalues_of(model.h(), model.s());
  CHECK(caller.distance(energies, {all[0], all[1], all[2]}) < 1e-10);

  refused(psammos_hamiltonian_apply(h, 3, size - 1, psi, h_psi, nullptr), "apply: stride is");
  refused(psammos_hamiltonian_apply(h, 3, size, psi, nullptr, nullptr), "h_psi is NULL");
  refused(psammos_hamiltonian_apply(h, 3, size, psi, psi, nullptr), "must not overlap");
  refused(psammos_hamiltonian_set_atoms(h, 1, caller.integers({0}), forces), "species[0]");
  refused(psammos_hamiltonian_destroy({caller.context.id}), "live object", PSAMMOS_BAD_HANDLE);
  ok(psammos_hamiltonian_destroy(h));
  refused(psammos_hamiltonian_set_potential(h, density), "live object", PSAMMOS_BAD_HANDLE);

  int calls = 0;
  const auto count_call = [](void* user, int, const double*, int, double*, int) {
    return (*static_cast<int*>(user))++;
  };
  ok(psammos_hamiltonian_create_with_hook(caller.context, edges, model.waves.k.values, size, miller,
                                          0, count_call, &calls, &h));
  give_atoms(caller, h, model);
  Model flat = model;
  flat.potential.assign(model.potential.size(), 0);
  ok(psammos_hamiltonian_apply(h, 3, size + 2, caller(padded(bands)), h_psi, nullptr));
  CHECK(caller.distance(h_psi, padded(flat.h() * bands)) < 1e-12);
  refused(psammos_hamiltonian_apply(h, 3, size + 2, psi, h_psi, nullptr), "add_local returned 1");
}

TEST_CASE("augmentation works from C", "[c]") {
  using planewave::matrix_in;
  using Value = planewave::Complex<double>;
  Caller caller;
  const Analytic set({{0, 0, 0}, {1, 0.5, 0}, {-1, 2, 0.3}, {0.2, 0.1, -1}}, 70);
  const augment::Species species = set.species({0, 1, 2});
  const auto integrals = [&](const augment::RadialIntegrals& view) {
    return caller(download({}, DeviceArray<const double>(view.data(), view.size())));
  };
  const std::vector<Vector3> positions{{0, 1, 2}, {1, 1, 0}, {3, 1, 0}};
  augment::Augmentation twin({}, set.g, {species, {augment::PairTable({}, {1})}}, {0, 1, 0},
                             positions);
  psammos_augmentation a;
  ok(psammos_augmentation_create(caller.context, 70, 4, caller(set.g_vectors), 4,
                                 caller.indices({0, 1, 2, 3}), 0, PSAMMOS_HARMONICS_PSAMMOS, &a));
  ok(psammos_augmentation_add_species(a, 3, caller.integers({0, 1, 2}), integrals(species.values),
                                      integrals(species.slopes)));
  ok(psammos_augmentation_add_species(a, 1, caller.integers({1}), nullptr, nullptr));

  // Of the last two G.
  const auto in_columns = [](const Dense& q) {
    Numbers numbers;
    for (std::size_t i = 0; i < 4 * q.rows; ++i) {
      const Number value = q(i % q.rows, 2 + i / q.rows / 2);
      numbers.push_back(i / q.rows % 2 == 0 ? value.real() : value.imag());
    }
    return numbers;
  };
  double* q = caller.blank(std::size_t{4} * 45);
  ok(psammos_augmentation_compute_q(a, 1, 3, 2, q));
  CHECK(caller.distance(q, in_columns(set.q(species))) < 1e-14);
  ok(psammos_augmentation_compute_q_derivative(a, 1, 3, 3, 2, q));
  CHECK(caller.distance(q, in_columns(set.q(species, 2))) < 1e-14);
  refused(psammos_augmentation_compute_q(a, 3, 1, 2, q), "no species 3");
  refused(psammos_augmentation_compute_q(a, 1, 4, 2, q), "compute_q: ");
  refused(psammos_augmentation_compute_d(a, 1, q, q), "atoms have not been set");

  ok(psammos_augmentation_set_atoms(a, 3, caller.indices({0, 1, 0}), caller(positions)));
  const std::int64_t size = twin.packed_size();
  const Numbers projections = random_numbers(std::size_t{4} * 21, 1);
  const auto packed = on_device<double>(random_numbers(2 * size, 2));
  const auto numbers = on_device<double>(random_numbers(16, 3));
  double* matrices = caller(on_host(packed));
  double* field = caller(on_host(numbers));
  const auto twin_matrices = matrix_in<double>(packed, size, 2);
  const auto twin_field = matrix_in<Value>(numbers, 4, 2);
  twin.add_density_matrices({}, matrix_in<Value>(on_device<double>(projections), 21, 2),
                            on_device<double>({2, 1}), packed);
  ok(psammos_augmentation_add_density_matrices(a, 2, caller(projections), caller(Numbers{2, 1}),
                                               matrices));
  CHECK(caller.distance(matrices, on_host(packed)) < 1e-14);
  twin.add_density({}, twin_matrices, twin_field);
  ok(psammos_augmentation_add_density(a, 2, matrices, field));
  CHECK(caller.distance(field, on_host(numbers)) < 1e-13);
  double* forces = caller.blank(9);
  double* stress = caller.blank(9);
  ok(psammos_augmentation_derivatives(a, 2, matrices, field, forces, stress));
  CHECK(caller.distance(forces, doubles_in(twin.forces({}, twin_matrices, twin_field))) < 1e-12);
  CHECK(caller.distance(
            stress, doubles_in(std::vector{twin.stress({}, twin_matrices, twin_field)})) < 1e-12);
  twin.compute_d({}, twin_field, twin_matrices);
  ok(psammos_augmentation_compute_d(a, 2, field, matrices));
  CHECK(caller.distance(matrices, on_host(packed)) < 1e-13);
  const Numbers expected = twin.unpack(on_host(head(packed, size)));
  double* squares = caller.blank(expected.size());
  ok(psammos_augmentation_unpack(a, matrices, squares));
  CHECK(caller.distance(squares, expected) < 1e-13);
  ok(psammos_augmentation_destroy(a));
}

TEST_CASE("group reductions work from C", "[c]") {
  Caller caller;
  constexpr int count = 50;
  md::System system({3, 20}, count, 4);
  const bool interleaved = GENERATE(true, false);
  const auto place = [&](int atom, int axis) {
    return interleaved ? 3 * atom + axis : count * axis + atom;
  };
  Numbers positions(std::size_t{3} * count);
  std::vector<float> masses(count);
  std::vector<std::int8_t> bytes(positions.size());
  std::vector<int> words(count);
  for (int i = 0; i < 3 * count; ++i) {
    positions[place(i / 3, i % 3)] = system.position(i / 3, i % 3);
    bytes[place(i / 3, i % 3)] = std::int8_t(-system.images[i]);
    words[i / 3] += (system.images[i] + 512) << (10 * (i % 3));
    masses[i / 3] = md::System::mass(i / 3);
  }
  const double* x = caller(positions);
  const auto* images = caller.operator()<std::int8_t>(bytes);
  psammos_atoms atoms{count,
                      {x, x + place(0, 1), x + place(0, 2)},
                      place(1, 0),
                      caller.operator()<float>(masses),
                      4,
                      {images, images + place(0, 1), images + place(0, 2)},
                      place(1, 0),
                      PSAMMOS_IMAGES_INT8,
                      PSAMMOS_SIGN_NAMD,
                      {}};
  for (int i = 0; i < 9; ++i) atoms.cell[i] = system.cell[i / 3][i % 3];

  psammos_groups groups;
  ok(psammos_groups_create(caller.context, 2, caller.integers({1, 1}), nullptr, &groups));
  ok(psammos_groups_set_members(groups, caller.integers({3, 20}), caller.indices(system.indices)));
  md::Groups twin = system.groups();
  twin.compute_gyration({}, system.atoms());
  double* centres = caller.blank(8);
  double* gyrations = caller.blank(14);
  ok(psammos_groups_compute(groups, &atoms, centres, gyrations));
  CHECK(caller.distance(centres, doubles_in(system.centres())) < 1e-14);
  CHECK(caller.distance(gyrations, doubles_in(twin.host_gyrations({}))) < 1e-13);

  atoms.images[0] = caller.integers(words);
  atoms.image_stride = 1;
  atoms.image_kind = PSAMMOS_IMAGES_PACKED32;
  atoms.image_sign = PSAMMOS_SIGN_LAMMPS;
  const std::vector<psammos_spring> springs{{1, 2, 3, {1, 0, 0}, 2}, {2, PSAMMOS_POINT, 5, {}, 0}};
  md::Restraints restraints({}, twin, {{0, 1, 3, {1, 0, 0}, 2}, {1, md::Spring::point, 5}});
  const auto expected = on_device<double>(positions);
  restraints.apply({}, system.atoms(),
                   Kokkos::View<double**, Kokkos::LayoutStride, MemorySpace>(
                       expected.data(), Kokkos::LayoutStride(count, place(1, 0), 3, place(0, 1))));
  double* f = caller(positions);
  double* totals = caller.blank(10);
  double* results = caller.blank(10);
  ok(psammos_groups_set_springs(groups, 2, caller.operator()<psammos_spring>(springs)));
  ok(psammos_groups_apply_springs(groups, &atoms, f, f + place(0, 1), f + place(0, 2), place(1, 0),
                                  totals, results));
  CHECK(caller.distance(f, on_host(expected)) < 1e-13);
  CHECK(caller.distance(totals, doubles_in(std::vector{restraints.host_totals({})})) < 1e-13);
  CHECK(caller.distance(results, doubles_in(restraints.host_springs({}))) < 1e-13);

  double on_the_host[8];
  atoms.masses = caller.operator()<float>(std::vector<float>(count));
  refused(psammos_groups_compute(groups, &atoms, on_the_host, nullptr), "has no centre");
  atoms.image_sign = 0;
  refused(psammos_groups_compute(groups, &atoms, centres, nullptr), "image_sign");
  refused(psammos_groups_set_members(groups, caller.integers({1, 1}), caller.integers({1, 0})),
          "negative index");
  refused(psammos_groups_set_members(groups, caller.integers({1, -1}), nullptr), "sizes[1]");
}

TEST_CASE("the C interface leaves an application's Kokkos running", "[c]") {
  psammos_context context;
  refused(psammos_context_create(nullptr, 0, &context), "not initialised", PSAMMOS_BAD_HANDLE);
  ok(psammos_initialize(-1));
  ok(psammos_initialize(-1));
  ok(psammos_context_create(nullptr, 0, &context));
  ok(psammos_finalize());
  ok(psammos_context_wait(context));
  refused(psammos_context_set_ranks(context, 0, 0), "MPI");
  ok(psammos_finalize());
  refused(psammos_finalize(), "not initialised", PSAMMOS_BAD_HANDLE);
  CHECK(Kokkos::is_initialized());
  CHECK(std::string(psammos_version()) == PSAMMOS_VERSION_STRING);
}

}  // namespace psammos::test

#include <psammos/augment/augmentation.hpp>
#include <psammos/planewave/elementwise.hpp>

#include "objects.hpp"

namespace {

using namespace psammos;
using namespace psammos::augment;
using namespace psammos::c;

struct AugmentationObject : Object {
  using Object::Object;

  Augmentation& of_atoms() const {
    require(augmentation != nullptr, "the atoms have not been set");
    return *augmentation;
  }

  const Species& species_at(int index) const {
    const std::int64_t place = std::int64_t{index} - context.index_base;
    require(place >= 0 && place < std::int64_t(species.size()), "there is no species ", index);
    return species[place];
  }

  Columns<const double> matrices(Arrays& arrays, const double* data, int components) const {
    const std::int64_t size = of_atoms().packed_size();
    require(components >= 0, "components is negative");
    return {arrays.in(data, size * components, "matrices").data(), size, components, size};
  }

  Columns<const Value> potential(Arrays& arrays, const double* data, int components) const {
    require(components >= 0, "components is negative");
    const Value* numbers = arrays.in(as_complex(data), g->size() * components, "potential").data();
    return {numbers, g->size(), components, g->size()};
  }

  Columns<double> q(Arrays& arrays, const Species& of, double* data, int count) const {
    const std::int64_t pairs = of.pairs.pairs();
    require(count >= 0, "count is negative");
    return {arrays.out(data, 2 * pairs * count, "the output").data(), pairs, 2L * count, pairs};
  }

  DeviceArray<double> vectors;
  std::unique_ptr<GVectors> g;
  int shells = 0;
  Harmonics harmonics{};
  std::vector<Species> species;
  std::unique_ptr<Augmentation> augmentation;
  std::int64_t projectors = 0;
};

/// In the layout that the kernels read fastest.
RadialIntegrals transposed(const ExecutionSpace& space, Arrays& arrays, const double* data,
                           const char* name, const PairTable& table, int shells) {
  if (data == nullptr) return {};
  const int pairs = table.radial_pairs();
  const int per_shell = pairs * (table.max_l() + 1);
  const auto given = arrays.in(data, std::int64_t{per_shell} * shells, name);
  const Kokkos::View<double***, Kokkos::LayoutRight, MemorySpace> copy(
      Kokkos::view_alloc(space, Kokkos::WithoutInitializing, std::string("psammos::c::integrals")),
      pairs, table.max_l() + 1, shells);
  planewave::for_each_element(
      space, "psammos::c::transpose", shells, per_shell,
      KOKKOS_LAMBDA(std::int64_t shell, std::int64_t i) {
        copy(i % pairs, i / pairs, shell) = given(i + shell * per_shell);
      });
  wait_for(space);
  return copy;
}

template <class Body>
int with(const char* call, psammos_augmentation handle, const Body& body) {
  return with_object<AugmentationObject>(call, handle.id, body);
}

}  // namespace

int psammos_augmentation_create(psammos_context context, double volume, int count,
                                const double* g_vectors, int shells, const int* shell_of,
                                int half_sphere, int harmonics,
                                psammos_augmentation* augmentation) {
  return create<AugmentationObject>(
      __func__, context, augmentation, [&](AugmentationObject& object, Arrays& arrays) {
        const ExecutionSpace& space = object.context.space;
        require(PSAMMOS_HARMONICS_PSAMMOS <= harmonics &&
                    harmonics <= PSAMMOS_HARMONICS_QUANTUM_ESPRESSO,
                "harmonics is not one of psammos_harmonics");
        const auto given = arrays.in(g_vectors, 3L * count, "g_vectors");
        object.vectors = allocate<double>(space, "psammos::c::g_vectors", given.size());
        Kokkos::deep_copy(space, object.vectors, given);
        object.g = std::make_unique<GVectors>(
            space, volume, planewave::matrix_in<double>(object.vectors, 3, count),
            arrays.own_indices(shell_of, count, "shell_of"),
            half_sphere != 0 ? Sphere::half : Sphere::full);
        require(object.g->shells() <= shells, "shell_of reaches beyond the ", shells, " shells");
        object.shells = shells;
        object.harmonics = Harmonics(harmonics);
      });
}

int psammos_augmentation_destroy(psammos_augmentation augmentation) {
  return destroy<AugmentationObject>(__func__, augmentation.id);
}

int psammos_augmentation_add_species(psammos_augmentation augmentation, int radial_projectors,
                                     const int* l, const double* values, const double* slopes) {
  return with(__func__, augmentation, [&](AugmentationObject& object, Arrays& arrays) {
    const ExecutionSpace& space = object.context.space;
    const PairTable pairs(space, arrays.to_host<int>(l, radial_projectors, "l"), object.harmonics);
    object.species.push_back({pairs,
                              transposed(space, arrays, values, "values", pairs, object.shells),
                              transposed(space, arrays, slopes, "slopes", pairs, object.shells)});
  });
}

int psammos_augmentation_set_atoms(psammos_augmentation augmentation, int atoms, const int* species,
                                   const double* positions) {
  return with(__func__, augmentation, [&](AugmentationObject& object, Arrays& arrays) {
    const std::vector<int> species_of = arrays.indices_on_host(species, atoms, "species");
    object.augmentation = std::make_unique<Augmentation>(
        object.context.space, *object.g, object.species, species_of,
        arrays.to_host<Vector3>(positions, atoms, "positions"), object.context.ranks);
    object.projectors = 0;
    for (const int s : species_of) object.projectors += object.species[s].pairs.projectors();
  });
}

int psammos_augmentation_compute_q(psammos_augmentation augmentation, int species, int first,
                                   int count, double* q) {
  return with(__func__, augmentation, [&](AugmentationObject& object, Arrays& arrays) {
    const Species& of = object.species_at(species);
    compute_q(object.context.space, of.pairs, *object.g, of.values, object.q(arrays, of, q, count),
              std::int64_t{first} - object.context.index_base);
  });
}

int psammos_augmentation_compute_q_derivative(psammos_augmentation augmentation, int species,
                                              int axis, int first, int count, double* derivative) {
  return with(__func__, augmentation, [&](AugmentationObject& object, Arrays& arrays) {
    const Species& of = object.species_at(species);
    const int base = object.context.index_base;
    compute_q_derivative(object.context.space, of.pairs, *object.g, of.values, of.slopes,
                         larger(axis, -1) - base, object.q(arrays, of, derivative, count),
                         std::int64_t{first} - base);
  });
}

int psammos_augmentation_add_density_matrices(psammos_augmentation augmentation, int bands,
                                              const double* projections, const double* weights,
                                              double* matrices) {
  return with(__func__, augmentation, [&](AugmentationObject& object, Arrays& arrays) {
    const std::int64_t size = object.of_atoms().packed_size();
    const std::int64_t count = object.projectors;
    const Value* numbers = arrays.in(as_complex(projections), count * bands, "projections").data();
    object.of_atoms().add_density_matrices(object.context.space, {numbers, count, bands, count},
                                           arrays.in(weights, bands, "weights"),
                                           arrays.in_out(matrices, size, "matrices"));
  });
}

int psammos_augmentation_add_density(psammos_augmentation augmentation, int components,
                                     const double* matrices, double* density) {
  return with(__func__, augmentation, [&](AugmentationObject& object, Arrays& arrays) {
    const auto input = object.matrices(arrays, matrices, components);
    const std::int64_t count = object.g->size();
    Value* numbers = arrays.in_out(as_complex(density), count * components, "density").data();
    object.of_atoms().add_density(object.context.space, input, {numbers, count, components, count});
  });
}

int psammos_augmentation_compute_d(psammos_augmentation augmentation, int components,
                                   const double* potential, double* d) {
  return with(__func__, augmentation, [&](AugmentationObject& object, Arrays& arrays) {
    const auto input = object.potential(arrays, potential, components);
    const std::int64_t size = object.of_atoms().packed_size();
    object.of_atoms().compute_d(
        object.context.space, input,
        {arrays.out(d, size * components, "d").data(), size, components, size});
  });
}

int psammos_augmentation_unpack(psammos_augmentation augmentation, const double* packed,
                                double* squares) {
  return with(__func__, augmentation, [&](AugmentationObject& object, Arrays& arrays) {
    const Augmentation& atoms = object.of_atoms();
    require(squares != nullptr, "squares is NULL");
    arrays.give(atoms.unpack(arrays.to_host<double>(packed, atoms.packed_size(), "packed")),
                squares);
  });
}

int psammos_augmentation_derivatives(psammos_augmentation augmentation, int components,
                                     const double* matrices, const double* potential,
                                     double* forces, double* stress) {
  return with(__func__, augmentation, [&](AugmentationObject& object, Arrays& arrays) {
    const ExecutionSpace& space = object.context.space;
    const auto packed = object.matrices(arrays, matrices, components);
    const auto field = object.potential(arrays, potential, components);
    if (forces != nullptr) arrays.give(object.of_atoms().forces(space, packed, field), forces);
    if (stress != nullptr)
      arrays.give(std::vector{object.of_atoms().stress(space, packed, field)}, stress);
  });
}

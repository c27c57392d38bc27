#include <algorithm>
#include <psammos/planewave/eigensolver.hpp>

#include "objects.hpp"

namespace {

using namespace psammos;
using namespace psammos::c;
using namespace psammos::planewave;

struct HamiltonianObject : Object {
  using Object::Object;

  /// The last column may end with its last plane wave.
  std::int64_t extent(int bands, int stride) const {
    require(bands >= 0, "bands is negative");
    require(stride >= h->size(), "stride is ", stride, ", but there are ", h->size(),
            " plane waves");
    return bands == 0 ? 0 : std::int64_t{bands - 1} * stride + h->size();
  }

  Columns<const Value> input(Arrays& arrays, const double* psi, int bands, int stride) const {
    return {arrays.in(as_complex(psi), extent(bands, stride), "psi").data(), h->size(), bands,
            stride};
  }

  /// Padding must come back as it was.
  Columns<Value> output(Arrays& arrays, double* data, int bands, int stride, const char* name,
                        bool is_read = false) const {
    const std::int64_t size = extent(bands, stride);
    const auto values = is_read || stride > h->size() ? arrays.in_out(as_complex(data), size, name)
                                                      : arrays.out(as_complex(data), size, name);
    return {values.data(), h->size(), bands, stride};
  }

  std::unique_ptr<Hamiltonian<>> h;
  Eigensolver<> solver;
  Communicator band_ranks;
  Atoms atoms;
  std::int64_t grid_points = 0;
  std::int64_t couplings = 0;
};

PlaneWaves waves_of(Arrays& arrays, const double* cell, const double* k, int waves,
                    const int* miller, int gamma_only) {
  return {Lattice(arrays.to_host<Matrix3>(cell, 1, "cell")[0], "cell"),
          arrays.to_host<Vector3>(k, 1, "k")[0], arrays.to_host<Index3>(miller, waves, "miller"),
          gamma_only != 0};
}

template <class Body>
int with(const char* call, psammos_hamiltonian handle, const Body& body) {
  return with_object<HamiltonianObject>(call, handle.id, body);
}

}  // namespace

int psammos_hamiltonian_create(psammos_context context, const double* cell, const double* k,
                               int waves, const int* miller, int gamma_only, const int* grid,
                               psammos_hamiltonian* hamiltonian) {
  return create<HamiltonianObject>(
      __func__, context, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
        const Index3 points = arrays.to_host<Index3>(grid, 1, "grid")[0];
        object.h = std::make_unique<Hamiltonian<>>(
            object.context.space, waves_of(arrays, cell, k, waves, miller, gamma_only), points);
        object.grid_points = std::int64_t{points[0]} * points[1] * points[2];
        object.band_ranks = object.context.ranks;
        object.solver = Eigensolver<>(object.band_ranks);
      });
}

int psammos_hamiltonian_create_with_hook(psammos_context context, const double* cell,
                                         const double* k, int waves, const int* miller,
                                         int gamma_only, psammos_add_local add_local, void* user,
                                         psammos_hamiltonian* hamiltonian) {
  return create<HamiltonianObject>(
      __func__, context, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
        require(add_local != nullptr, "add_local is NULL");
        const HostHooks<DoublePrecision> hooks{
            [=](const ExecutionSpace& space, Columns<const Value> psi, Columns<Value> h_psi) {
              // The caller may work on another stream.
              wait_for(space);
              const int status = add_local(
                  user, int(psi.columns), reinterpret_cast<const double*>(psi.data),
                  int(psi.stride), reinterpret_cast<double*>(h_psi.data), int(h_psi.stride));
              require(status == 0, "add_local returned ", status);
            },
            [ranks = object.context.ranks](const ExecutionSpace& space,
                                           const DeviceArray<double>& values) {
              ranks.sum(space, values);
            }};
        object.h = std::make_unique<Hamiltonian<>>(
            object.context.space, waves_of(arrays, cell, k, waves, miller, gamma_only), Index3{},
            Options{}, hooks);
      });
}

int psammos_hamiltonian_destroy(psammos_hamiltonian hamiltonian) {
  return destroy<HamiltonianObject>(__func__, hamiltonian.id);
}

int psammos_hamiltonian_add_species(psammos_hamiltonian hamiltonian, int shells, const int* l,
                                    int points, const double* forms) {
  return with(__func__, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
    std::vector<ProjectorShell> species;
    const std::vector<int> momenta = arrays.to_host<int>(l, shells, "l");
    const auto values = arrays.to_host<double>(forms, std::int64_t{points} * shells, "forms");
    species.reserve(momenta.size());
    for (std::ptrdiff_t s = 0; s < shells; ++s)
      species.push_back(
          {momenta[s], {{values.begin() + s * points, values.begin() + (s + 1) * points}}});
    object.atoms.shells.push_back(species);
  });
}

int psammos_hamiltonian_set_atoms(psammos_hamiltonian hamiltonian, int atoms, const int* species,
                                  const double* positions) {
  return with(__func__, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
    const Atoms given{object.atoms.shells, arrays.indices_on_host(species, atoms, "species"),
                      arrays.to_host<Vector3>(positions, atoms, "positions")};
    object.h->set_atoms(object.context.space, given);
    object.atoms = given;
    object.couplings = 0;
    for (const int s : given.species) {
      std::int64_t projectors = 0;
      for (const ProjectorShell& shell : given.shells[s]) projectors += 2 * shell.l + 1;
      object.couplings += projectors * projectors;
    }
  });
}

int psammos_hamiltonian_set_couplings(psammos_hamiltonian hamiltonian, const double* d,
                                      const double* q) {
  return with(__func__, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
    object.h->set_couplings(object.context.space, arrays.to_host<double>(d, object.couplings, "d"),
                            arrays.to_host<double>(q, q == nullptr ? 0 : object.couplings, "q"));
  });
}

int psammos_hamiltonian_set_potential(psammos_hamiltonian hamiltonian, const double* potential) {
  return with(__func__, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
    object.h->set_potential(object.context.space,
                            arrays.in(potential, object.grid_points, "potential"));
  });
}

int psammos_hamiltonian_apply(psammos_hamiltonian hamiltonian, int bands, int stride,
                              const double* psi, double* h_psi, double* s_psi) {
  return with(__func__, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
    require(bands == 0 || (psi != h_psi && psi != s_psi && (s_psi == nullptr || h_psi != s_psi)),
            "psi, h_psi and s_psi must not overlap");
    const auto input = object.input(arrays, psi, bands, stride);
    const auto h = object.output(arrays, h_psi, bands, stride, "h_psi");
    const auto s = object.output(arrays, s_psi, s_psi == nullptr ? 0 : bands, stride, "s_psi");
    object.h->apply(object.context.space, input, h, s);
  });
}

int psammos_hamiltonian_project(psammos_hamiltonian hamiltonian, int bands, int stride,
                                const double* psi, double* projections) {
  return with(__func__, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
    const auto input = object.input(arrays, psi, bands, stride);
    const std::int64_t count = object.h->projector_count();
    Value* output = arrays.out(as_complex(projections), count * bands, "projections").data();
    object.h->project(object.context.space, input, {output, count, bands, count});
  });
}

int psammos_hamiltonian_add_density(psammos_hamiltonian hamiltonian, int bands, int stride,
                                    const double* psi, const double* weights, double* density) {
  return with(__func__, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
    const auto input = object.input(arrays, psi, bands, stride);
    object.h->add_density(object.context.space, input, arrays.in(weights, bands, "weights"),
                          arrays.in_out(density, object.grid_points, "density"));
  });
}

int psammos_hamiltonian_derivatives(psammos_hamiltonian hamiltonian, int bands, int stride,
                                    const double* psi, const double* weights,
                                    const double* eigenvalues, double* forces, double* stress) {
  return with(__func__, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
    const auto input = object.input(arrays, psi, bands, stride);
    const ProjectorDerivatives result = object.h->projector_derivatives(
        object.context.space, input, arrays.in(weights, bands, "weights"),
        arrays.in(eigenvalues, object.h->has_overlap() ? bands : 0, "eigenvalues"));
    arrays.give(result.forces, forces);
    arrays.give(std::vector{result.stress}, stress);
  });
}

int psammos_hamiltonian_solve(psammos_hamiltonian hamiltonian, int bands, int stride, double* psi,
                              double tolerance, int max_iterations, double* eigenvalues,
                              double* residuals) {
  return with(__func__, hamiltonian, [&](HamiltonianObject& object, Arrays& arrays) {
    const auto vectors = object.output(arrays, psi, bands, stride, "psi", true);
    const Solution solution =
        object.solver.solve(object.context.space, *object.h, vectors,
                            {.tolerance = tolerance, .max_iterations = max_iterations});
    const std::int64_t first = object.band_ranks.starts_with(bands)[object.band_ranks.rank()];
    const auto own = [&](const std::vector<double>& all) {
      return std::vector(all.begin() + first, all.begin() + first + bands);
    };
    arrays.give(own(solution.eigenvalues), eigenvalues);
    arrays.give(own(solution.residuals), residuals);
    if (solution.stop == Stop::converged) return;
    arrays.finish();
    throw StatusError(
        PSAMMOS_NOT_CONVERGED,
        concat(std::ranges::count(solution.converged, false),
               " bands are above the tolerance, at the limit of ",
               solution.stop == Stop::iteration_limit ? "iterations" : "the precision"));
  });
}

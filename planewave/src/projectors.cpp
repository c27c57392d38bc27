#include "projectors.hpp"

#include "budget.hpp"

namespace psammos::planewave::detail {
namespace {

/// Per atom: dE/dR, then dE/d strain.
constexpr int derivative_terms = 12;

/// mixed = weight (d - eigenvalue q) projections. Null pointers stand for 1, 0, 0 and 0.
template <class Real>
struct Coupling {
  const Real* d;
  const Real* q = nullptr;
  const Real* weights = nullptr;
  const Real* eigenvalues = nullptr;
};

template <class Scalar>
void couple(const ExecutionSpace& space, const ProjectorTables& tables, int first_projector,
            const Coupling<RealOf<Scalar>>& with, const Columns<Scalar>& projections,
            const Columns<Scalar>& mixed) {
  using Real = RealOf<Scalar>;
  for_each_element(
      space, "psammos::planewave::couple", projections.rows, projections.columns,
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t band) {
        const AtomEntry& atom = tables.atoms(tables.atom_of_projector(first_projector + row));
        const int first_row = atom.first_projector - first_projector;
        Scalar sum(0);
        for (std::int64_t j = 0, entry = atom.first_coupling + row - first_row; j < atom.count;
             ++j, entry += atom.count) {
          const Real shift = with.q == nullptr ? 0 : with.eigenvalues[band] * with.q[entry];
          sum += (with.d[entry] - shift) * projections(first_row + j, band);
        }
        mixed(row, band) = with.weights == nullptr ? sum : with.weights[band] * sum;
      });
}

template <class Real>
void make_beta(const ExecutionSpace& space, const ProjectorTables& tables, int first_atom,
               int atoms, int first_projector, const Columns<Complex<Real>>& beta) {
  for_each_element(
      space, "psammos::planewave::make_projectors", beta.rows, atoms,
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t a) {
        const AtomEntry& atom = tables.atoms(first_atom + a);
        const Complex<double> phase = tables.phase(atom, g);
        for (int i = 0, form = atom.first_form; i < atom.count; ++i, ++form) {
          beta(g, atom.first_projector - first_projector + i) = Complex<Real>(
              tables.form_at(form, g).value * tables.times_power_of_minus_i(form, phase));
        }
      });
}

/// The energy changes by 2 Re sum of conj(change of beta) partner, so one pass gives all terms.
template <class Real>
void add_derivatives(const ExecutionSpace& space, const ProjectorTables& tables,
                     const WaveSpace<Real>& wave_space, int first_atom, int atoms,
                     int first_projector, const Columns<Complex<Real>>& partner,
                     const DeviceArray<double>& sums) {
  constexpr int threads = on_gpu ? 512 : 1;
  const bool gamma_only = wave_space.gamma_only;
  const std::int64_t zero_row = wave_space.zero_row;
  Kokkos::parallel_for(
      "psammos::planewave::projector_derivatives", Range(space, 0, std::int64_t{atoms} * threads),
      KOKKOS_LAMBDA(std::int64_t job) {
        const std::int64_t index = first_atom + job / threads;
        const AtomEntry atom = tables.atoms(index);
        double terms[derivative_terms] = {};
        for (std::int64_t g = job % threads; g < partner.rows; g += threads) {
          const Complex<double> phase =
              2.0 * multiplicity(gamma_only, zero_row, g) * tables.phase(atom, g);
          Complex<double> total;
          Vector3 gradient{0, 0, 0};
          for (int i = 0, form = atom.first_form; i < atom.count; ++i, ++form) {
            const Complex<double> overlap =
                Kokkos::conj(tables.times_power_of_minus_i(form, phase)) *
                Complex<double>(partner(g, atom.first_projector - first_projector + i));
            total += tables.form_at(form, g).value * overlap;
            gradient = add(gradient, tables.form_at(form, g).gradient, overlap.real());
          }
          const Vector3 q = tables.wave_vectors(g);
          for (int a = 0; a < 3; ++a) {
            terms[a] -= q[a] * total.imag();
            for (int b = 0; b < 3; ++b)
              terms[3 + 3 * a + b] -= q[a] * gradient[b] + (a == b ? total.real() / 2 : 0);
          }
        }
        for (int t = 0; t < derivative_terms; ++t)
          Kokkos::atomic_add(&sums(index * derivative_terms + t), terms[t]);
      });
}

}  // namespace

template <class Real>
Projectors<Real>::Projectors(const ExecutionSpace& space, const WaveSpace<Real>& wave_space,
                             const PlaneWaves& waves, const Atoms& atoms, const Options& options)
    : wave_space_(wave_space),
      volume_(waves.cell.volume()),
      tables_(space, waves, atoms),
      atoms_(download(space, tables_.atoms)) {
  // All ranks must cut the atoms alike, so they go by the total of their plane waves.
  const auto total_rows =
      upload(space, "psammos::planewave::rows", std::vector{Real(wave_space.rows)});
  wave_space.sum(space, total_rows.data(), 1);
  const auto rows = larger(wave_space.rows, std::int64_t(download(space, total_rows)[0]));
  stored_ = divide(false, rows, options.workspace_bytes);
  fastest_ = divide(can_factor && !options.stored_projectors, rows, options.workspace_bytes);
  if constexpr (can_factor) {
    if (fastest_.factored)
      factored_ = std::make_shared<FactoredProjectors>(space, tables_, wave_space,
                                                       fastest_.most_projectors);
  }
}

template <class Real>
auto Projectors<Real>::divide(bool factored, std::int64_t total_rows,
                              std::size_t workspace_bytes) const -> Division {
  constexpr std::int64_t least_bands = 64;
  const auto elements = [&](const Chunk& chunk, std::int64_t rows) {
    return factored ? chunk.atoms * round_up<std::int64_t>(rows, FactoredProjectors::block)
                    : chunk.projectors * rows;
  };
  Division division{factored};
  for (int a = 0; a < int(atoms_.size()); ++a) {
    const Chunk alone{a, 1, atoms_[a].first_projector, atoms_[a].count};
    Chunk joined = a == 0 ? alone : division.chunks.back();
    joined.atoms += 1;
    joined.projectors += alone.projectors;
    // Each projector also has two rows of projections.
    if (a > 0 &&
        sizeof(Value) * (elements(joined, total_rows) + 2 * least_bands * joined.projectors) <=
            workspace_bytes) {
      division.chunks.back() = joined;
    } else {
      division.chunks.push_back(alone);
    }
  }
  std::int64_t most_elements = 0;
  for (const Chunk& chunk : division.chunks) {
    division.most_projectors = larger(division.most_projectors, chunk.projectors);
    division.elements = larger(division.elements, elements(chunk, wave_space_.rows));
    most_elements = larger(most_elements, elements(chunk, total_rows));
  }
  division.most_bands = within_budget(workspace_bytes, sizeof(Value) * most_elements,
                                      2 * sizeof(Value) * division.most_projectors, 1024);
  return division;
}

template <class Real>
void Projectors<Real>::set_couplings(const ExecutionSpace& space, const std::vector<double>& d,
                                     const std::vector<double>& q) {
  const auto check = [&](const std::vector<double>& matrices, const char* name) {
    const std::size_t size =
        atoms_.empty()
            ? 0
            : atoms_.back().first_coupling + std::size_t(atoms_.back().count) * atoms_.back().count;
    require(matrices.size() == size, name, " has ", matrices.size(), " elements but needs ", size);
    for (std::size_t a = 0; a < atoms_.size(); ++a) {
      const double* matrix = matrices.data() + atoms_[a].first_coupling;
      for (int i = 0, n = atoms_[a].count; i < n * n; ++i) {
        require(std::abs(matrix[i] - matrix[i % n * n + i / n]) <= 1e-6 * (1 + std::abs(matrix[i])),
                name, " is not finite and symmetric for atom ", a);
      }
    }
  };
  check(d, "d");
  if (!q.empty()) check(q, "q");
  // Both or neither, since D with another q would give wrong numbers silently.
  auto d_room = d_;
  auto q_room = q_;
  reserve(space, "psammos::planewave::d", d_room, d.size());
  reserve(space, "psammos::planewave::q", q_room, q.size());
  d_ = upload(space, "psammos::planewave::d", std::vector<Real>(d.begin(), d.end()), d_room);
  q_ = upload(space, "psammos::planewave::q", std::vector<Real>(q.begin(), q.end()), q_room);
}

template <class Real>
void Projectors<Real>::make_resident(const ExecutionSpace& space, const Division& division,
                                     const Chunk& chunk) {
  if (resident_ == &chunk) return;
  resident_ = nullptr;
  reserve(space, "psammos::planewave::projectors", beta_, division.elements);
  if (!division.factored) {
    make_beta(space, tables_, chunk.first_atom, chunk.atoms, chunk.first_projector, beta_of(chunk));
  } else if constexpr (can_factor) {
    factored_->make_phases(space, chunk, beta_.data());
  }
  resident_ = &chunk;
}

template <class Real>
template <class Body>
void Projectors<Real>::for_each_block(const ExecutionSpace& space, const Division& division,
                                      Columns<const Value> psi, const Body& body) {
  const std::int64_t size = division.most_projectors * smaller(division.most_bands, psi.columns);
  reserve(space, "psammos::planewave::projections", projections_, 2 * size);
  wave_space_.with_scalar([&]<class Scalar>(Scalar) {
    for (const Chunk& chunk : division.chunks) {
      for (std::int64_t first = 0; first < psi.columns; first += division.most_bands) {
        const std::int64_t bands = smaller(division.most_bands, psi.columns - first);
        const auto both = matrix_in<Scalar>(projections_, chunk.projectors, 2 * bands);
        make_resident(space, division, chunk);
        inner_products(space, division, chunk, psi.slice(first, bands), both.slice(0, bands));
        body(chunk, first, both.slice(0, bands), both.slice(bands, bands));
      }
    }
  });
}

template <class Real>
template <class Scalar>
void Projectors<Real>::inner_products(const ExecutionSpace& space, const Division& division,
                                      const Chunk& chunk, Columns<const Value> psi,
                                      Columns<Scalar> projections) const {
  if (!division.factored) {
    wave_space_.inner_products(space, beta_of(chunk), psi, projections);
  } else if constexpr (can_factor) {
    const Columns<Real> parts = as_scalars<Real>(projections);
    factored_->project(space, chunk, beta_.data(), psi, parts);
    wave_space_.sum(space, parts.data, parts.rows * parts.columns);
  }
}

template <class Real>
template <class Scalar>
void Projectors<Real>::add_projectors(const ExecutionSpace& space, const Chunk& chunk,
                                      Columns<Scalar> mixed, Columns<Value> result) const {
  if (!fastest_.factored) {
    WaveSpace<Real>::combine(space, 1, beta_of(chunk), mixed, 1, result);
  } else if constexpr (can_factor) {
    factored_->add(space, chunk, beta_.data(), as_scalars<Real>(mixed), result);
  }
}

template <class Real>
void Projectors<Real>::apply(const ExecutionSpace& space, Columns<const Value> psi,
                             Columns<Value> h_psi, Columns<Value> s_psi) {
  if (d_.size() == 0) return;
  for_each_block(
      space, fastest_, psi,
      [&](const Chunk& chunk, std::int64_t first, auto projections, auto mixed) {
        const auto add_to = [&](const Columns<Value>& result, const DeviceArray<Real>& matrices) {
          couple(space, tables_, chunk.first_projector, {matrices.data()}, projections, mixed);
          add_projectors(space, chunk, mixed, result.slice(first, mixed.columns));
        };
        add_to(h_psi, d_);
        if (has_overlap() && s_psi.columns > 0) add_to(s_psi, q_);
      });
}

template <class Real>
void Projectors<Real>::project(const ExecutionSpace& space, Columns<const Value> psi,
                               Columns<Value> projections) {
  for_each_block(
      space, fastest_, psi,
      [&](const Chunk& chunk, std::int64_t first, auto block, auto /*spare*/) {
        copy_columns(
            space, block,
            projections.slice(first, block.columns).row_slice(chunk.first_projector, block.rows));
      });
}

template <class Real>
ProjectorDerivatives Projectors<Real>::derivatives(const ExecutionSpace& space,
                                                   Columns<const Value> psi, const Real* weights,
                                                   const Real* eigenvalues) {
  ProjectorDerivatives result{std::vector<Vector3>(atoms_.size()), {}};
  if (d_.size() == 0) return result;
  const auto sums = upload(space, "psammos::planewave::derivatives",
                           std::vector<double>(atoms_.size() * derivative_terms), derivative_sums_);
  for_each_block(space, stored_, psi,
                 [&]<class Scalar>(const Chunk& chunk, std::int64_t first,
                                   Columns<Scalar> projections, Columns<Scalar> mixed) {
                   couple(space, tables_, chunk.first_projector,
                          {d_.data(), has_overlap() ? q_.data() : nullptr, weights + first,
                           has_overlap() ? eigenvalues + first : nullptr},
                          projections, mixed);
                   // The projectors have done their part, and give their place to psi mixed^H.
                   const Columns<Value> partner = beta_of(chunk);
                   resident_ = nullptr;
                   gemm(space, Op::plain, Op::adjoint, 1,
                        as_scalars<Scalar>(psi.slice(first, mixed.columns)), mixed, 0,
                        as_scalars<Scalar>(partner));
                   add_derivatives(space, tables_, wave_space_, chunk.first_atom, chunk.atoms,
                                   chunk.first_projector, partner, sums);
                 });

  const std::vector<double> own = download(space, sums);
  const auto shared = upload(space, "psammos::planewave::derivatives",
                             std::vector<Real>(own.begin(), own.end()), shared_sums_);
  wave_space_.sum(space, shared.data(), shared.size());
  const std::vector<Real> terms = download(space, shared);
  for (std::size_t a = 0; a < atoms_.size(); ++a) {
    for (int i = 0; i < 3; ++i) result.forces[a][i] = -terms[a * derivative_terms + i];
    for (int i = 0; i < 9; ++i)
      result.stress[i / 3][i % 3] -= terms[a * derivative_terms + 3 + i] / volume_;
  }
  return result;
}

template class Projectors<float>;
template class Projectors<double>;

}  // namespace psammos::planewave::detail

psammos::planewave::BandView<double> psammos::planewave::atomic_functions(
    const ExecutionSpace& space, const PlaneWaves& waves, const Atoms& atoms) {
  const detail::ProjectorTables tables(space, waves, atoms);
  BandView<double> functions(
      Kokkos::view_alloc(space, Kokkos::WithoutInitializing,
                         std::string("psammos::planewave::atomic_functions")),
      waves.miller.size(), tables.atom_of_projector.size());
  detail::make_beta<double>(space, tables, 0, int(atoms.positions.size()), 0, functions);
  wait_for(space);
  return functions;
}

// The vectors that Davidson's method has gathered, with H and S times them, and the solutions
// within their span.
#pragma once

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "band_kernels.hpp"
#include "dense_eigen.hpp"
#include "split_hamiltonian.hpp"

namespace psammos::planewave::detail {

/// What a solver keeps between calls.
template <class Real>
struct SolverWorkspace {
  DeviceArray<Complex<Real>> tall;
  DeviceArray<Complex<Real>> transposed;
  DeviceArray<Real> small;
  DeviceArray<Real> reals;
  DeviceArray<Real> found;
  DeviceArray<Real> energies;
  DeviceArray<Real> diagonal;
  DeviceArray<Pick> picks;
  std::tuple<DenseEigensolver<Real>, DenseEigensolver<Complex<Real>>> dense;
};

template <class Policy, class Scalar>
class SearchSpace {
  using Real = Policy::Storage;
  using Value = Complex<Real>;
  using Vectors = Columns<Value>;
  using Small = Columns<Scalar>;

 public:
  SearchSpace(const ExecutionSpace& space, SplitHamiltonian<Policy>& hamiltonian, int bands,
              int capacity, SolverWorkspace<Real>& memory)
      : space_(space),
        hamiltonian_(hamiltonian),
        waves_(hamiltonian.wave_space()),
        bands_(bands),
        capacity_(capacity),
        picks_(memory.picks),
        dense_(std::get<DenseEigensolver<Scalar>>(memory.dense)) {
    const auto take = [&](const char* label, auto& array, std::size_t size) {
      reserve(space, label, array, size);
      return head(array, size);
    };
    const auto tall =
        take("psammos::planewave::search_space", memory.tall,
             waves_.rows * (capacity * (hamiltonian.has_overlap() ? 3 : 2) + 2 * bands));
    small_ = take("psammos::planewave::subspace", memory.small,
                  std::size_t{std::is_same_v<Scalar, Real> ? 1 : 2} * capacity * capacity * 6);
    reals_ = take("psammos::planewave::subspace_values", memory.reals, capacity);
    found_ = take("psammos::planewave::eigenvalues", memory.found, capacity);
    take("psammos::planewave::picks", picks_, capacity);
    const Vectors all = matrix_in<Value>(tall, waves_.rows, 0);
    block_ = all.slice(0, bands);
    spare_ = all.slice(bands, bands);
    v_ = all.slice(2 * bands, capacity);
    h_v_ = all.slice(2 * bands + capacity, capacity);
    s_v_ = hamiltonian.has_overlap() ? all.slice(2 * bands + 2 * capacity, capacity) : v_;
    Kokkos::deep_copy(space, small_, Real(0));
  }

  /// Two blocks of one vector per band, for the caller's use. `grow` takes its input from the
  /// first.
  Vectors block() const { return block_; }
  Vectors spare() const { return spare_; }

  int size() const { return size_; }
  std::int64_t applications() const { return applications_; }
  double application_seconds() const { return application_seconds_; }
  /// Of the latest subspace problem.
  const std::vector<Real>& eigenvalues() const { return eigenvalues_; }

  std::vector<Real> norms(const Vectors& vectors) const {
    return column_norms(space_, waves_, vectors, reals_);
  }

  /// Adds what is new in these columns of the block, and solves the subspace problem. Returns
  /// false, with the space as it was, if nothing is new or rounding has made the space dependent.
  bool grow(const std::vector<int>& columns) {
    const std::vector<Real> lengths = norms(block_.slice(0, columns.back() + 1));
    std::vector<Pick> picks;
    for (const int column : columns) {
      require(std::isfinite(lengths[column]), "psi, or H times it, is not finite");
      if (lengths[column] > 0) picks.push_back({column, 1.0 / lengths[column]});
    }
    if (picks.empty()) return false;
    // Preconditioned residuals are seldom near the span, so they are first tried as they are.
    const Vectors fresh = (careful_ ? spare_ : v_.slice(size_, bands_)).slice(0, picks.size());
    pick(block_, picks, fresh);
    make_real(space_, waves_, fresh);
    if (careful_) remove_span(fresh);
    const int count = careful_ ? append_independent(fresh) : int(fresh.columns);
    if (count == 0) return false;
    const Vectors s_v = hamiltonian_.has_overlap() ? s_v_.slice(size_, count) : Vectors();
    wait_for(space_);
    const Kokkos::Timer timer;
    hamiltonian_.apply(space_, v_.slice(size_, count), h_v_.slice(size_, count), s_v);
    wait_for(space_);
    application_seconds_ += timer.seconds();
    applications_ += count;
    if (diagonalise(size_, size_ + count)) return true;
    if (careful_) return false;
    careful_ = true;
    return (size_ == 0 || diagonalise(size_, size_)) && grow(columns);
  }

  /// Keeps only the solutions, one per band.
  void restart() {
    const auto keep = [&](const Vectors& vectors) {
      combine(vectors, solutions().slice(0, bands_), spare_);
      copy_columns(space_, spare_, vectors.slice(0, bands_));
    };
    keep(v_);
    keep(h_v_);
    if (hamiltonian_.has_overlap()) keep(s_v_);
    if (careful_) return require(diagonalise(0, bands_), "S is not positive definite: check q");
    size_ = bands_;
    set_diagonal(space_, matrix(projected_h, capacity_, size_), found_);
    set_diagonal(space_, matrix(projected_s, capacity_, size_));
    set_diagonal(space_, solutions());
  }

  /// Solves again in the basis of the solutions, which removes the error that badly conditioned
  /// vectors have left. False if that has been done.
  bool polish() {
    if (std::exchange(polished_, true)) return false;
    careful_ = true;
    restart();
    return true;
  }

  /// Puts H x in the block and S x in the spare one, for these solutions x.
  void expand(const std::vector<int>& bands) {
    std::vector<Pick> picks(bands.size());
    for (std::size_t i = 0; i < bands.size(); ++i) picks[i] = {bands[i], 1};
    const Small chosen = matrix(first_work, size_, picks.size());
    pick(solutions(), picks, chosen);
    combine(h_v_, chosen, block_.slice(0, chosen.columns));
    combine(s_v_, chosen, spare_.slice(0, chosen.columns));
  }

  void write_solutions(const Vectors& psi) const { combine(v_, solutions().slice(0, bands_), psi); }

 private:
  enum Slot { projected_h, projected_s, latest_solutions, first_work, second_work, third_work };

  Small matrix(Slot slot, std::int64_t rows, std::int64_t columns) const {
    auto* all = reinterpret_cast<Scalar*>(small_.data());
    return {all + std::int64_t{slot} * capacity_ * capacity_, rows, columns, rows};
  }
  Small solutions() const { return matrix(latest_solutions, size_, size_); }

  void combine(const Vectors& vectors, const Small& mixing, const Vectors& result) const {
    waves_.combine(space_, 1, vectors.slice(0, mixing.rows), mixing, 0, result);
  }

  template <class T>
  void pick(const Columns<T>& from, const std::vector<Pick>& picks, const Columns<T>& to) const {
    pick_columns(space_, from, upload(space_, "psammos::planewave::picks", picks, picks_).data(),
                 to);
  }

  /// The solutions are an S-orthonormal basis of the span, which the vectors themselves are not.
  void remove_span(const Vectors& fresh) const {
    const Small overlaps = matrix(first_work, size_, fresh.columns);
    const Small in_solutions = matrix(second_work, size_, fresh.columns);
    waves_.inner_products(space_, s_v_.slice(0, size_), fresh, overlaps);
    gemm(space_, Op::adjoint, Op::plain, 1, solutions(), overlaps, 0, in_solutions);
    gemm(space_, Op::plain, Op::plain, 1, solutions(), in_solutions, 0, overlaps);
    waves_.combine(space_, -1, v_.slice(0, size_), overlaps, 1, fresh);
  }

  /// Orthonormalises through the eigenvectors of the overlap matrix. Unlike a Cholesky factor,
  /// they show which directions to drop. Returns how many are left.
  int append_independent(const Vectors& fresh) {
    constexpr Real least_weight = 300 * std::numeric_limits<Real>::epsilon();
    const std::int64_t count = fresh.columns;
    if (count == 0) return 0;
    const Small overlaps = matrix(first_work, count, count);
    const Small identity = matrix(second_work, count, count);
    waves_.inner_products(space_, fresh, fresh, overlaps);
    set_diagonal(space_, identity);
    if (!solve_dense(overlaps, identity, int(count), false)) return 0;
    const std::vector<Real> weights = download(space_, head(reals_, count));
    std::vector<Pick> picks;
    for (int i = 0; i < count; ++i) {
      if (weights[i] > least_weight * larger(Real(1), weights.back()))
        picks.push_back({i, 1 / std::sqrt(weights[i])});
    }
    const Small mixing = matrix(third_work, count, picks.size());
    pick(overlaps, picks, mixing);
    combine(fresh, mixing, v_.slice(size_, mixing.columns));
    return int(mixing.columns);
  }

  /// Enters the vectors from `known` on in the projected matrices, and solves for all `size`.
  bool diagonalise(int known, int size) {
    const Small h = matrix(first_work, size, size);
    const Small s = matrix(second_work, size, size);
    const auto update = [&](Slot slot, const Vectors& applied, const Small& copy) {
      const Small whole = matrix(slot, capacity_, size).row_slice(0, size);
      // Only the upper triangle is read. Narrower panels would slow a CPU's BLAS, and any a GPU's.
      const int panels = on_gpu ? 1 : divide_up(size - known, 96);
      for (int panel = 0, first = known; first < size; ++panel) {
        const int count = (size - first) / (panels - panel);
        const Small added = matrix(third_work, first + count, count);
        waves_.inner_products(space_, v_.slice(0, added.rows), applied.slice(first, count), added);
        copy_columns(space_, added, whole.slice(first, count).row_slice(0, added.rows));
        first += count;
      }
      copy_columns(space_, whole, copy);
    };
    update(projected_h, h_v_, h);
    update(projected_s, s_v_, s);
    const int wanted = careful_ ? size : smaller(size, bands_);
    if (!solve_dense(h, s, wanted, !careful_)) return false;
    size_ = size;
    copy_columns(space_, h.slice(0, wanted), solutions());
    Kokkos::deep_copy(space_, found_, reals_);
    eigenvalues_ = download(space_, head(reals_, size));
    return true;
  }

  /// One rank solves for all, since others could pick other vectors of a degenerate eigenvalue.
  bool solve_dense(const Small& a, const Small& b, int wanted, bool must_be_well_conditioned) {
    const Communicator& ranks = hamiltonian_.ranks();
    bool solved = false;
    ranks.together([&] {
      solved = ranks.rank() == 0 && dense_.solve(space_, a, b, reals_.data(), wanted) &&
               (!must_be_well_conditioned || is_well_conditioned(b));
    });
    ranks.broadcast(solved);
    if (!solved) return false;
    ranks.broadcast(space_, DeviceArray<Scalar>(a.data, a.rows * wanted));
    ranks.broadcast(space_, head(reals_, a.rows));
    return true;
  }

  /// The factor's diagonal holds each unit vector's distance from the span of those before it.
  bool is_well_conditioned(const Small& factor) const {
    const Real least = 4 * std::pow(Policy::epsilon, Real(0.25));
    const Small diagonal = matrix(third_work, 1, factor.columns);
    copy_columns(space_, Small(factor.data, 1, factor.columns, factor.stride + 1), diagonal);
    const auto distances = download(space_, DeviceArray<Scalar>(diagonal.data, factor.columns));
    return std::ranges::all_of(
        distances, [&](const Scalar& each) { return Complex<Real>(each).real() > least; });
  }

  ExecutionSpace space_;
  SplitHamiltonian<Policy>& hamiltonian_;
  const WaveSpace<Real>& waves_;
  int bands_;
  int capacity_;
  int size_ = 0;
  /// Whether new vectors are made orthogonal to the space, and all solutions are found.
  bool careful_ = false;
  bool polished_ = false;
  std::int64_t applications_ = 0;
  double application_seconds_ = 0;
  DeviceArray<Real> small_;
  DeviceArray<Real> reals_;
  DeviceArray<Real> found_;
  DeviceArray<Pick>& picks_;
  Vectors block_;
  Vectors spare_;
  Vectors v_;
  Vectors h_v_;
  Vectors s_v_;
  DenseEigensolver<Scalar>& dense_;
  std::vector<Real> eigenvalues_;
};

}  // namespace psammos::planewave::detail

#include <algorithm>
#include <numeric>
#include <psammos/planewave/blocks.hpp>
#include <psammos/planewave/eigensolver.hpp>

#include "search_space.hpp"

namespace psammos::planewave {
namespace {

std::vector<int> first_numbers(std::size_t count) {
  std::vector<int> numbers(count);
  std::ranges::iota(numbers, 0);
  return numbers;
}

template <class Policy, class Scalar>
class Davidson {
  using Real = Policy::Storage;

 public:
  /// `shares` are the ranks' bands.
  Davidson(const ExecutionSpace& space, detail::SplitHamiltonian<Policy>& hamiltonian,
           const Starts& shares, const SolverOptions& options,
           detail::SolverWorkspace<Real>& memory)
      : space_(space),
        hamiltonian_(hamiltonian),
        shares_(shares),
        bands_(int(shares.back())),
        options_(options),
        search_(space, hamiltonian, bands_, options.depth * bands_, memory),
        energies_(memory.energies) {
    // The preconditioner's constants are for rydberg.
    std::vector<Real> diagonal = download(space, hamiltonian.kinetic_energies());
    for (Real& element : diagonal) element = Real(2 * (element + hamiltonian.mean_potential()));
    diagonal_ = upload(space, "psammos::planewave::diagonal", diagonal, memory.diagonal);
    result_.residuals.resize(bands_);
    checks_.resize(bands_);
  }

  Solution run(Bands<Policy> psi) {
    start(psi);
    // A converged band is locked: it stays in the subspace problem, but adds no more vectors.
    // That problem can still move it, so it is looked at again before the end.
    std::vector<int> active = first_numbers(bands_);
    bool stalled = false;
    Stop unless_converged = Stop::precision_limit;
    while (true) {
      const std::vector<int> open = find_residuals(active);
      if (open.empty() || stalled || result_.iterations == options_.max_iterations) {
        if (!open.empty() && !stalled) unless_converged = Stop::iteration_limit;
        active = stale_bands();
        if (active.empty()) return finish(psi, unless_converged);
        continue;
      }
      ++result_.iterations;
      stalled = !improve(active, open);
      for (std::size_t i = 0; i < open.size(); ++i) active[i] = active[open[i]];
      active.resize(open.size());
    }
  }

 private:
  /// When a band's residual was last found.
  struct Check {
    int iteration;
    double eigenvalue;
  };

  void start(Bands<Policy> psi) {
    constexpr int most_tries = 8;
    hamiltonian_.to_rows(space_, shares_, psi, search_.block());
    search_.grow(first_numbers(bands_));
    for (int attempt = 0; search_.size() < bands_; ++attempt) {
      require(attempt < most_tries,
              "psi has more columns than there are independent plane waves, or S is not positive "
              "definite");
      const int missing = bands_ - search_.size();
      detail::fill_random(space_, hamiltonian_.kinetic_energies(), attempt,
                          hamiltonian_.first_row(), search_.block().slice(0, missing));
      search_.grow(first_numbers(missing));
    }
  }

  Reals<Policy> energies_of(const std::vector<int>& bands, Real scale) {
    std::vector<Real> chosen(bands.size());
    for (std::size_t i = 0; i < bands.size(); ++i)
      chosen[i] = scale * search_.eigenvalues()[bands[i]];
    return upload(space_, "psammos::planewave::energies", chosen, energies_);
  }

  /// Leaves the residuals of these bands in the block, and returns the columns that can still gain.
  std::vector<int> find_residuals(const std::vector<int>& bands) {
    search_.expand(bands);
    const auto residuals = search_.block().slice(0, bands.size());
    compute_residuals<Policy>(space_, residuals, search_.spare().slice(0, bands.size()),
                              energies_of(bands, 1), residuals);
    const std::vector<Real> norms = search_.norms(residuals);
    // Rounding leaves residuals in proportion to the largest energy that the space has held.
    const auto& eigenvalues = search_.eigenvalues();
    scale_ =
        std::max<double>({scale_, std::abs(eigenvalues.front()), std::abs(eigenvalues.back())});
    const double reachable = 32 * Policy::epsilon * scale_;
    std::vector<int> open;
    for (int i = 0; i < int(bands.size()); ++i) {
      require(std::isfinite(norms[i]), "H psi is not finite");
      result_.residuals[bands[i]] = norms[i];
      checks_[bands[i]] = {result_.iterations, eigenvalues[bands[i]]};
      if (norms[i] > std::max(options_.tolerance_of(bands[i]), reachable)) open.push_back(i);
    }
    return open;
  }

  /// Those whose residuals are out of date.
  std::vector<int> stale_bands() const {
    std::vector<int> bands = first_numbers(bands_);
    std::erase_if(bands, [&](int band) {
      const double move = std::abs(search_.eigenvalues()[band] - checks_[band].eigenvalue);
      return checks_[band].iteration == result_.iterations ||
             (!options_.recheck_all && std::sqrt(move) <= options_.tolerance_of(band));
    });
    return bands;
  }

  /// Returns false if the space can grow no more.
  bool improve(const std::vector<int>& bands, const std::vector<int>& open) {
    precondition<Policy>(space_, diagonal_, energies_of(bands, 2),
                         search_.block().slice(0, bands.size()));
    if (search_.size() + int(open.size()) > options_.depth * bands_) search_.restart();
    if (search_.grow(open)) return true;
    if (search_.size() == bands_) return search_.polish();
    // A large space can turn dependent where the solutions alone do not.
    search_.restart();
    return search_.grow(open);
  }

  Solution finish(Bands<Policy> psi, Stop unless_converged) {
    search_.write_solutions(search_.block());
    hamiltonian_.to_bands(space_, shares_, search_.block(), psi);
    wait_for(space_);
    result_.eigenvalues.assign(search_.eigenvalues().begin(),
                               search_.eigenvalues().begin() + bands_);
    result_.applications = search_.applications();
    result_.application_seconds = search_.application_seconds();
    for (int band = 0; band < bands_; ++band) {
      result_.converged.push_back(result_.residuals[band] <= options_.tolerance_of(band));
      if (!result_.converged.back()) result_.stop = unless_converged;
    }
    return result_;
  }

  ExecutionSpace space_;
  detail::SplitHamiltonian<Policy>& hamiltonian_;
  Starts shares_;
  int bands_;
  SolverOptions options_;
  detail::SearchSpace<Policy, Scalar> search_;
  DeviceArray<Real>& energies_;
  Reals<Policy> diagonal_;
  double scale_ = 1;
  std::vector<Check> checks_;
  Solution result_;
};

}  // namespace

template <class Policy>
Eigensolver<Policy>::Eigensolver(const Communicator& band_ranks)
    : ranks_(band_ranks),
      workspace_(std::make_shared<detail::SolverWorkspace<typename Policy::Storage>>()) {}

template <class Policy>
Solution Eigensolver<Policy>::solve(const ExecutionSpace& space, Hamiltonian<Policy>& hamiltonian,
                                    Bands<Policy> psi, const SolverOptions& options) {
  const ProfilingRegion region("psammos::planewave::solve");
  constexpr std::int64_t largest_subspace = 32768;
  const Starts shares = ranks_.starts_with(psi.columns);
  std::int64_t size_on_first_rank = hamiltonian.size();
  ranks_.broadcast(size_on_first_rank);
  ranks_.together([&] {
    require(hamiltonian.size() == size_on_first_rank, "hamiltonian differs from that of rank 0");
    psi = checked(psi, "psi", hamiltonian.size(), psi.columns);
    require(options.tolerance >= 0, "options.tolerance must not be negative");
    require(options.max_iterations >= 0, "options.max_iterations must not be negative");
    require(options.depth >= 2 && options.depth * shares.back() <= largest_subspace,
            "options.depth must be at least 2, and at most ", largest_subspace,
            " over the number of bands");
  });
  if (shares.back() == 0) return {};
  detail::SplitHamiltonian<Policy> split(hamiltonian, ranks_, workspace_->transposed);
  return split.wave_space().with_scalar([&](auto scalar) {
    return Davidson<Policy, decltype(scalar)>(space, split, shares, options, *workspace_).run(psi);
  });
}

template class Eigensolver<SinglePrecision>;
template class Eigensolver<MixedPrecision>;
template class Eigensolver<DoublePrecision>;

Solution solve(const ExecutionSpace& space, Hamiltonian<DoublePrecision>& hamiltonian,
               Hamiltonian<SinglePrecision>& draft, Bands<DoublePrecision> psi,
               const SolverOptions& options) {
  require(draft.size() == hamiltonian.size(), "draft has ", draft.size(),
          " plane waves, but hamiltonian has ", hamiltonian.size());
  psi = checked(psi, "psi", hamiltonian.size(), psi.columns);
  const auto storage =
      allocate<Complex<float>>(space, "psammos::planewave::draft", psi.rows * psi.columns);
  const auto rough_psi = matrix_in<Complex<float>>(storage, psi.rows, psi.columns);
  copy_columns(space, psi, rough_psi);
  SolverOptions rough = options;
  // Well above what single precision can reach, where it would converge slowly.
  rough.tolerance = std::max(options.tolerance, 1e-3);
  const Solution early = solve(space, draft, rough_psi, rough);
  // A start that was good already must not be rounded.
  if (early.iterations > 0) copy_columns(space, rough_psi, psi);

  SolverOptions rest = options;
  rest.max_iterations -= early.iterations;
  Solution solution = solve(space, hamiltonian, psi, rest);
  solution.iterations += early.iterations;
  solution.applications += early.applications;
  solution.application_seconds += early.application_seconds;
  return solution;
}

}  // namespace psammos::planewave

#include "coefficient_stage.hpp"

#include "contraction.hpp"
#include "pair_kernel.hpp"

namespace psammos::grid::detail {
namespace {

/// Plain products of shells up to this l have unrolled kernels.
constexpr int most_unrolled = 2;

// Bounds for the general kernel, whose threads take several pairs each.
constexpr std::int64_t most_workspace = std::int64_t{1} << 25;
constexpr std::int64_t most_gpu_workers = 1 << 16;
constexpr int pairs_per_turn = on_gpu ? 1 : 16;

/// Each Cartesian monomial is one of lower degree times a linear form in the steps.
void append_step_transform(const Lattice& step, int top_degree, std::vector<double>& all) {
  const std::size_t start = all.size();
  all.resize(start + StepTransforms::size_below(top_degree + 1));
  const auto entry = [&](const Index3& steps, const Index3& cartesian) -> double& {
    const int degree = steps[X] + steps[Y] + steps[Z];
    const auto place = [&](const Index3& powers) {
      return monomial_index(powers[X], powers[Y], powers[Z]) - monomials_up_to(degree - 1);
    };
    const int within = place(steps) * monomials_of(degree) + place(cartesian);
    return all[start + StepTransforms::size_below(degree) + within];
  };
  all[start] = 1;
  for (int degree = 1; degree <= top_degree; ++degree) {
    for_monomials_of(degree, [&](int i, int j, int k) {
      const int component = i > 0 ? X : j > 0 ? Y : Z;
      Index3 lower{i, j, k};
      --lower[component];
      for_monomials_of(degree - 1, [&](int u, int v, int w) {
        for (int axis = 0; axis < 3; ++axis) {
          Index3 raised{u, v, w};
          ++raised[axis];
          entry(raised, {i, j, k}) += step[axis][component] * entry({u, v, w}, lower);
        }
      });
    });
  }
}

struct PairClass {
  int l_a;
  int l_b;
  const int* members;
  std::int64_t count;
};

template <PairJob Job, int LA, int LB>
struct UnrolledKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const PlainProduct op;
    PairWork<Job, Fixed<LA>, Fixed<LB>, PlainProduct>(arguments, members[i], {}, {}, op).run({});
  }

  PairArguments arguments;
  const int* members;
};

template <PairJob Job>
struct GeneralKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t worker) const {
    const Arena arena{{workspace + (on_gpu ? worker : worker * workspace_size), workers}};
    for (auto turn = worker * pairs_per_turn; turn < pairs.count;
         turn += workers * pairs_per_turn) {
      for (auto i = turn; i < smaller(turn + pairs_per_turn, pairs.count); ++i) {
        PairWork<Job, int, int, OperatorTerms>(arguments, pairs.members[i], pairs.l_a, pairs.l_b,
                                               op)
            .run(arena);
      }
    }
  }

  PairArguments arguments;
  PairClass pairs;
  OperatorTerms op;
  double* workspace;
  std::int64_t workspace_size;
  std::int64_t workers;
};

template <PairJob Job, int Index = 0>
void run_unrolled(const ExecutionSpace& space, const PairArguments& arguments,
                  const PairClass& pairs) {
  constexpr int l_a = Index / (most_unrolled + 1);
  constexpr int l_b = Index % (most_unrolled + 1);
  if constexpr (l_a <= most_unrolled) {
    if (pairs.l_a != l_a || pairs.l_b != l_b) {
      return run_unrolled<Job, Index + 1>(space, arguments, pairs);
    }
    Kokkos::parallel_for("psammos::grid::low_shell_pairs", Range(space, 0, pairs.count),
                         UnrolledKernel<Job, l_a, l_b>{arguments, pairs.members});
  }
}

template <PairJob Job>
void run_general(const ExecutionSpace& space, const PairArguments& arguments,
                 const PairClass& pairs, const OperatorTerms& op, Values& workspace) {
  const std::int64_t size = pair_workspace_size(pairs.l_a, pairs.l_b);
  const std::int64_t workers =
      smaller(pairs.count, on_gpu ? smaller(most_gpu_workers, most_workspace / size)
                                  : std::int64_t{host_threads(space)});
  reserve(space, "psammos::grid::pair_workspace", workspace, workers * size);
  Kokkos::parallel_for("psammos::grid::general_shell_pairs", Range(space, 0, workers),
                       GeneralKernel<Job>{arguments, pairs, op, workspace.data(), size, workers});
}

template <PairJob Job>
void run_pairs(const ExecutionSpace& space, const PairIndex& index, const PairArguments& arguments,
               Operator op, Values& workspace) {
  const OperatorTerms terms = terms_of(op);
  for (int l_a = 0; l_a <= max_angular_momentum; ++l_a) {
    for (int l_b = 0; l_b <= max_angular_momentum; ++l_b) {
      const int first = index.class_starts[pair_class(l_a, l_b)];
      const int end = index.class_starts[pair_class(l_a, l_b) + 1];
      if (first == end) continue;
      const PairClass pairs{l_a, l_b, index.by_class.data() + first, end - first};
      if (op == Operator::ab && larger(l_a, l_b) <= most_unrolled) {
        run_unrolled<Job>(space, arguments, pairs);
      } else {
        run_general<Job>(space, arguments, pairs, terms, workspace);
      }
    }
  }
}

PairArguments arguments_for(const PairIndex& index, const StepTransforms& transforms,
                            const Polynomials& polynomials, const ConstValues& density) {
  return {index.basis,
          index.blocks.data(),
          index.pairs.data(),
          index.images.data(),
          transforms,
          polynomials,
          density.data(),
          nullptr,
          nullptr,
          false};
}

}  // namespace

CoefficientStage::CoefficientStage(const ExecutionSpace& space, const TaskList& list,
                                   const std::vector<Block>& blocks)
    : multigrid_(space, list.levels),
      index_(space, list, blocks, multigrid_),
      atoms_(list.positions.size()) {
  if (!multigrid_.skew) return;
  int top_degree = max_degree;
  while (top_degree > max_extra_degree &&
         index_.class_starts[pair_class(0, top_degree - max_extra_degree)] ==
             index_.class_starts.back()) {
    --top_degree;
  }
  std::vector<double> all;
  for (const LevelGeometry& level : multigrid_.levels) {
    append_step_transform(level.step, top_degree, all);
  }
  transform_size_ = StepTransforms::size_below(top_degree + 1);
  step_transforms_ = upload(space, "psammos::grid::step_transforms", all);
}

Products CoefficientStage::products() const {
  const std::int64_t exponents = index_.basis.distinct_exponents;
  return {multigrid_, index_.gaussians, exponents * exponents};
}

Polynomials CoefficientStage::polynomials(const ExecutionSpace& space, int extra_degree) {
  Polynomials result = index_.layout(extra_degree);
  reserve(space, "psammos::grid::polynomials", polynomials_, result.size);
  result.values = polynomials_.data();
  return result;
}

Polynomials CoefficientStage::to_coefficients(const ExecutionSpace& space,
                                              const ConstValues& density, Operator op) {
  const Polynomials coefficients = polynomials(space, terms_of(op).order());
  const PairArguments arguments =
      arguments_for(index_, {step_transforms_.data(), transform_size_}, coefficients, density);
  run_pairs<PairJob::coefficients>(space, index_, arguments, op, workspace_);
  return coefficients;
}

int CoefficientStage::extra_moment_degree(Operator op, const Derivatives& derivatives) {
  const int for_forces = derivatives.forces.size() > 0 ? 1 : 0;
  return terms_of(op).order() + (derivatives.virial.size() > 0 ? 2 : for_forces);
}

void CoefficientStage::from_moments(const ExecutionSpace& space, const Polynomials& moments,
                                    Operator op, const Values& matrix,
                                    const Derivatives& derivatives) {
  reserve(space, "psammos::grid::pair_matrices", pair_matrices_, index_.element_count);
  PairArguments arguments = arguments_for(index_, {step_transforms_.data(), transform_size_},
                                          moments, derivatives.density);
  arguments.pair_matrices = pair_matrices_.data();
  arguments.with_virial = derivatives.virial.size() > 0;
  if (derivatives.forces.size() > 0 || arguments.with_virial) {
    reserve(space, "psammos::grid::pair_forces", pair_forces_, index_.pairs.size() * force_terms);
    arguments.pair_forces = pair_forces_.data();
    run_pairs<PairJob::matrix_and_forces>(space, index_, arguments, op, workspace_);
    sum_forces(space, index_, pair_forces_,
               head(derivatives.forces, smaller(derivatives.forces.size(), 3 * atoms_)),
               head(derivatives.virial, arguments.with_virial ? 9 : 0));
  } else {
    run_pairs<PairJob::matrix>(space, index_, arguments, op, workspace_);
  }
  contract_blocks(space, index_, pair_matrices_, matrix);
}

}  // namespace psammos::grid::detail

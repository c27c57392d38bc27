#include "coefficient_stage.hpp"

namespace psammos::grid::detail {
namespace {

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

}  // namespace

CoefficientStage::CoefficientStage(const Workshop& space, const TaskList& list,
                                   const std::vector<Block>& blocks, std::size_t scratch_bytes)
    : recycler_(space.recycler),
      multigrid_(space, list.levels),
      index_(space, list, blocks, multigrid_),
      atoms_(list.positions.size()),
      scratch_bytes_(scratch_bytes),
      basis_sets_(list.basis_sets),
      launcher_(space.shared<PairLauncher>()) {
  pair_matrices_for(space, Operator::ab);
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
  // The work on a product grows with the powers of y in it.
  const auto& first = index_.first_product_of_class;
  std::int64_t powers = 0;
  for (int degree = 0; degree <= max_pair_degree; ++degree)
    powers += first.back() - first[pair_class(0, degree)];
  return {multigrid_, index_.gaussians, exponents * exponents, powers < 100'000};
}

Polynomials CoefficientStage::polynomials(const ExecutionSpace& space, int extra_degree) {
  Polynomials result = index_.layout(extra_degree);
  reserve(Workshop(space, recycler_), "psammos::grid::polynomials", polynomials_, result.size);
  result.values = polynomials_.data();
  return result;
}

const OperatorWeights& CoefficientStage::weights_for(const ExecutionSpace& space, Operator op) {
  return weights_.try_emplace(op, Workshop(space, recycler_), basis_sets_, op).first->second.view();
}

const PairMatrices& CoefficientStage::pair_matrices_for(const ExecutionSpace& space, Operator op) {
  return matrix_layouts_.try_emplace(op, Workshop(space, recycler_), index_, weights_for(space, op))
      .first->second;
}

PairArguments CoefficientStage::arguments_for(const ExecutionSpace& space, Operator op,
                                              const Polynomials& polynomials,
                                              const ConstValues& density) {
  return {.sets = index_.basis.sets.data(),
          .primitives = index_.basis.primitives.data(),
          .weights = weights_for(space, op),
          .blocks = index_.blocks.data(),
          .pairs = index_.pairs.data(),
          .images = index_.images.data(),
          .transforms = {step_transforms_.data(), transform_size_},
          .polynomials = polynomials,
          .density = density.data()};
}

template <PairJob Job>
void CoefficientStage::run_pairs(const ExecutionSpace& space, const PairArguments& arguments) {
  launcher_->begin(space, scratch_bytes_);
  // The slowest start first.
  for (int l_a = max_angular_momentum; l_a >= 0; --l_a) {
    for (int l_b = max_angular_momentum; l_b >= 0; --l_b) {
      const int first = index_.class_starts[pair_class(l_a, l_b)];
      const int end = index_.class_starts[pair_class(l_a, l_b) + 1];
      if (first == end) continue;
      const PairClass pairs{l_a + arguments.weights.a.order, l_b + arguments.weights.b.order,
                            index_.by_class.data() + first, end - first};
      if (larger(pairs.l_a, pairs.l_b) <= highest_small_l) {
        run_small_pairs<Job>(space, arguments, pairs, *launcher_);
      } else {
        run_large_pairs<Job>(space, arguments, pairs, index_.basis.most_functions, *launcher_);
      }
    }
  }
  launcher_->join(space);
}

Polynomials CoefficientStage::to_coefficients(const ExecutionSpace& space,
                                              const ConstValues& density, Operator op) {
  const Polynomials coefficients = polynomials(space, terms_of(op).order());
  run_pairs<PairJob::coefficients>(space, arguments_for(space, op, coefficients, density));
  return coefficients;
}

int CoefficientStage::extra_moment_degree(Operator op, const Derivatives& derivatives) {
  const int for_forces = derivatives.forces.size() > 0 ? 1 : 0;
  return terms_of(op).order() + (derivatives.virial.size() > 0 ? 2 : for_forces);
}

void CoefficientStage::from_moments(const ExecutionSpace& space, const Polynomials& moments,
                                    Operator op, const Values& matrix,
                                    const Derivatives& derivatives) {
  const PairMatrices& layout = pair_matrices_for(space, op);
  reserve(Workshop(space, recycler_), "psammos::grid::pair_matrices", pair_matrices_, layout.size);
  PairArguments arguments = arguments_for(space, op, moments, derivatives.density);
  arguments.first_elements = layout.first_elements.data();
  arguments.pair_matrices = pair_matrices_.data();
  arguments.with_virial = derivatives.virial.size() > 0;
  if (derivatives.forces.size() > 0 || arguments.with_virial) {
    reserve(Workshop(space, recycler_), "psammos::grid::pair_forces", pair_forces_,
            index_.pairs.size() * force_terms);
    arguments.pair_forces = pair_forces_.data();
    run_pairs<PairJob::matrix_and_forces>(space, arguments);
    sum_forces(space, index_, pair_forces_,
               head(derivatives.forces, smaller(derivatives.forces.size(), 3 * atoms_)),
               head(derivatives.virial, arguments.with_virial ? 9 : 0));
  } else {
    run_pairs<PairJob::matrix>(space, arguments);
  }
  contract_blocks(space, index_, arguments.weights, layout, pair_matrices_, matrix);
}

}  // namespace psammos::grid::detail

// Between matrix blocks and the polynomials of the products. Written once, for every back end.
#pragma once

#include <map>
#include <psammos/grid/plan.hpp>

#include "grid_stage.hpp"
#include "shell_pair.hpp"

namespace psammos::grid::detail {

class CoefficientStage {
 public:
  /// `scratch_bytes` caps the on-chip memory of a GPU team.
  CoefficientStage(const Workshop& space, const TaskList& list, const std::vector<Block>& blocks,
                   std::size_t scratch_bytes);

  const PairIndex& index() const { return index_; }

  /// What a grid stage is made from.
  Products products() const;

  /// Storage for one call's coefficients or moments, valid until the next call.
  Polynomials polynomials(const ExecutionSpace& space, int extra_degree);

  Polynomials to_coefficients(const ExecutionSpace& space, const ConstValues& density, Operator op);

  /// The degree that `from_moments` needs beyond that of each product.
  static int extra_moment_degree(Operator op, const Derivatives& derivatives);

  void from_moments(const ExecutionSpace& space, const Polynomials& moments, Operator op,
                    const Values& matrix, const Derivatives& derivatives);

 private:
  // Made when an operator is first used.
  const OperatorWeights& weights_for(const ExecutionSpace& space, Operator op);
  const PairMatrices& pair_matrices_for(const ExecutionSpace& space, Operator op);

  PairArguments arguments_for(const ExecutionSpace& space, Operator op,
                              const Polynomials& polynomials, const ConstValues& density);
  template <PairJob Job>
  void run_pairs(const ExecutionSpace& space, const PairArguments& arguments);

  std::shared_ptr<Recycler> recycler_;
  Multigrid multigrid_;
  PairIndex index_;
  std::size_t atoms_;
  std::size_t scratch_bytes_;
  std::vector<BasisSet> basis_sets_;
  std::map<Operator, WeightTables> weights_;
  std::map<Operator, PairMatrices> matrix_layouts_;
  int transform_size_ = 0;
  ConstValues step_transforms_;
  Values polynomials_;
  Values pair_matrices_;
  Values pair_forces_;
  std::shared_ptr<PairLauncher> launcher_;
};

}  // namespace psammos::grid::detail

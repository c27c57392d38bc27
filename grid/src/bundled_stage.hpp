// All that the portable and the tuned grid stage have in common: everything but the kernels.
#pragma once

#include "padded_grids.hpp"
#include "separation.hpp"

namespace psammos::grid::detail {

/// What a kernel gets for one group of bundles.
struct BundleWork {
  BundleGroup group;
  /// Of the polynomials in this call.
  int degree;
  const Piece* pieces;
  const LevelGeometry* levels;
  const PaddedLevel* padded_levels;
  double* grids;
  std::int64_t copy_size;
  int copies;
  Polynomials polynomials;

  KOKKOS_FUNCTION double* polynomial_of(const Piece& piece) const {
    return polynomials.of(piece.product, group.pair_degree);
  }
};

enum class Direction { collocate, integrate };

struct KernelNeeds {
  BundleRules rules;
  Padding padding;
};

class BundledStage : public GridStage {
 public:
  void collocate(const ExecutionSpace& space, const Polynomials& coefficients,
                 const Grids& grids) final {
    collocating_.grids.fill_with_zeros(space);
    run(space, Direction::collocate, work_for(collocating_, coefficients));
    collocating_.grids.fold_into(space, grids);
  }

  void integrate(const ExecutionSpace& space, const ConstGrids& grids,
                 const Polynomials& moments) final {
    integrating_.grids.fill_from(space, grids);
    Kokkos::deep_copy(space, view_of(moments), 0.0);
    run(space, Direction::integrate, work_for(integrating_, moments));
  }

 protected:
  BundledStage(const ExecutionSpace& space, const Products& products, const KernelNeeds& collocate,
               const KernelNeeds& integrate)
      : multigrid_(products.multigrid),
        pieces_(cut_pieces(space, products, longest_for_both(collocate.rules, integrate.rules))),
        collocating_{{space, multigrid_, pieces_, collocate.rules},
                     {space, multigrid_, collocate.padding}},
        integrating_{{space, multigrid_, pieces_, integrate.rules},
                     {space, multigrid_, integrate.padding}} {}

  bool is_skew() const { return multigrid_.skew; }

 private:
  /// Adds into the grids or the moments.
  virtual void run(const ExecutionSpace& space, Direction direction,
                   const std::vector<BundleWork>& work) = 0;

  struct Side {
    BundleList list;
    PaddedGrids grids;
  };

  static PerDegree<int> longest_for_both(const BundleRules& a, const BundleRules& b) {
    PerDegree<int> longest{};
    for (int d = 0; d <= max_pair_degree; ++d) longest[d] = smaller(a.longest[d], b.longest[d]);
    return longest;
  }

  std::vector<BundleWork> work_for(const Side& side, const Polynomials& polynomials) const {
    std::vector<BundleWork> work;
    work.reserve(side.list.groups.size());
    for (const BundleGroup& group : side.list.groups) {
      work.push_back({group, group.pair_degree + polynomials.extra_degree, pieces_.data(),
                      multigrid_.device_levels.data(), side.grids.levels(), side.grids.values(),
                      side.grids.copy_size(), side.grids.copies(), polynomials});
    }
    return work;
  }

  Multigrid multigrid_;
  DeviceArray<const Piece> pieces_;
  Side collocating_;
  Side integrating_;
};

}  // namespace psammos::grid::detail

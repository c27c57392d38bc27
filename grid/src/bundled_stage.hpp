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
  bool* marks;
  const double* const* original_grids;
  std::int64_t copy_size;
  int copies;
  Polynomials polynomials;

  KOKKOS_FUNCTION double* polynomial_of(const Piece& piece) const {
    return polynomials.of(piece.product, group.pair_degree);
  }
};

/// The first level has most of the points but half of the work, so it can travel to or from the
/// host while the rest is worked on.
enum class Part { apart, rest };

struct KernelNeeds {
  BundleRules rules;
  Padding padding;
};

class BundledStage : public GridStage {
 public:
  void collocate(const ExecutionSpace& space, const Polynomials& coefficients, const Grids& grids,
                 const Transfers& transfers) final {
    const auto deliver = [&](std::size_t first, std::size_t end) {
      collocated_.fold_into(space, first, end, grids);
      for (auto l = first; l < end; ++l) transfers.grid(l);
    };
    collocated_.fill_with_zeros(space);
    then_finish(space, [&] {
      for (const Part part : {Part::apart, Part::rest})
        start(space, Direction::collocate, part,
              work_for(Direction::collocate, part, coefficients));
      transfers.density();
      finish(space, Part::apart);
      deliver(0, levels_apart_);
    });
    deliver(levels_apart_, grids.size());
  }

  void integrate(const ExecutionSpace& space, const ConstGrids& grids, const Polynomials& moments,
                 const Transfers& transfers) final {
    const auto take = [&](Part part, std::size_t first, std::size_t end) {
      for (auto l = first; l < end; ++l) transfers.grid(l);
      integrated_.fill_from(space, first, end, grids);
      start(space, Direction::integrate, part, work_for(Direction::integrate, part, moments));
    };
    Kokkos::deep_copy(space, view_of(moments), 0.0);
    then_finish(space, [&] {
      take(Part::rest, levels_apart_, grids.size());
      take(Part::apart, 0, levels_apart_);
      transfers.density();
    });
  }

 protected:
  BundledStage(const Workshop& space, const Products& products, const KernelNeeds& collocate,
               const KernelNeeds& integrate)
      : multigrid_(products.multigrid),
        levels_apart_(collocate.rules.first_level_apart ? 1 : 0),
        pieces_(cut_pieces(space, products, longest_for_both(collocate.rules, integrate.rules))),
        list_(space, multigrid_, pieces_, collocate.rules, integrate.rules),
        collocated_(space, multigrid_, collocate.padding),
        integrated_(space, multigrid_, integrate.padding) {}

  bool is_skew() const { return multigrid_.skew; }

 private:
  /// Adds into the grids or the moments, after the work on `space` and perhaps beside later work.
  virtual void start(const ExecutionSpace& space, Direction direction, Part part,
                     const std::vector<BundleWork>& work) = 0;
  /// Makes later work on `space` follow that part. The rest includes the other.
  virtual void finish(const ExecutionSpace& /*space*/, Part /*part*/) {}

  /// Also if `body` throws, since the next call would otherwise run beside its kernels.
  template <class Body>
  void then_finish(const ExecutionSpace& space, const Body& body) {
    try {
      body();
    } catch (...) {
      finish(space, Part::rest);
      throw;
    }
    finish(space, Part::rest);
  }

  static PerDegree<int> longest_for_both(const BundleRules& a, const BundleRules& b) {
    PerDegree<int> longest{};
    for (int d = 0; d <= max_pair_degree; ++d) longest[d] = smaller(a.longest[d], b.longest[d]);
    return longest;
  }

  std::vector<BundleWork> work_for(Direction direction, Part part,
                                   const Polynomials& polynomials) const {
    std::vector<BundleWork> work;
    work.reserve(list_.groups.size());
    const PaddedGrids& grids = direction == Direction::collocate ? collocated_ : integrated_;
    for (const BundleGroup& group : list_.groups) {
      if (group.direction != direction || group.is_apart != (part == Part::apart)) continue;
      work.push_back({group, group.pair_degree + polynomials.extra_degree, pieces_.data(),
                      multigrid_.device_levels.data(), grids.levels(), grids.values(),
                      grids.marks(), grids.originals(), grids.copy_size(), grids.copies(),
                      polynomials});
    }
    return work;
  }

  Multigrid multigrid_;
  std::size_t levels_apart_;
  DeviceArray<const Piece> pieces_;
  BundleList list_;
  PaddedGrids collocated_;
  PaddedGrids integrated_;
};

}  // namespace psammos::grid::detail

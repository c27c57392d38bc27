// Picks a kernel and a bundle shape for each degree, within the scratch budget.
#pragma once

#include <psammos/core/error.hpp>

#include "collocate_kernel.hpp"
#include "integrate_kernel.hpp"

namespace psammos::grid::detail::tuned {

/// Calls body(kernel) with an empty kernel for a degree. Registers bound all the choices.
template <class Machine, bool Skew>
struct Variants {
  template <int Top, int Powers, int Stack, int Teams>
  using Integrate = IntegrateKernel<Machine, DegreeRange<Top, Powers>, Stack, Teams, Skew>;
  template <int Top, int Powers, int Quartets, int Teams>
  using Collocate = CollocateKernel<Machine, DegreeRange<Top, Powers>, Quartets, Teams, Skew>;

  template <class Body>
  static void to_integrate(int degree, const Body& body) {
    if (degree == 0) return body(Integrate<0, 1, 4, 4>{});
    if (degree == 1) return body(Integrate<1, 2, 2, 4>{});
    if (degree == 2) return body(Integrate<2, 3, 2, 4>{});
    if (degree == 3) return body(Integrate<3, 4, 2, 3>{});
    if (degree == 4) return body(Integrate<4, 5, 1, 3>{});
    if (degree == 5) return body(Integrate<5, 6, 1, 2>{});
    if (degree == 6) return body(Integrate<6, 7, 1, 2>{});
    if (degree <= 8) return body(Integrate<8, 3, 2, 2>{});
    if (degree <= 12) return body(Integrate<12, 2, 2, 2>{});
    body(Integrate<max_degree, 1, 4, 2>{});
  }

  template <class Body>
  static void to_collocate(int degree, const Body& body) {
    if (degree == 0) return body(Collocate<0, 1, 8, 4>{});
    if (degree == 1) return body(Collocate<1, 2, 8, 3>{});
    if (degree == 2) return body(Collocate<2, 3, 4, 3>{});
    if (degree == 3) return body(Collocate<3, 4, 4, 2>{});
    if (degree == 4) return body(Collocate<4, 5, 4, 2>{});
    if (degree == 5) return body(Collocate<5, 6, 2, 2>{});
    if (degree == 6) return body(Collocate<6, 7, 2, 2>{});
    if (degree <= 8) return body(Collocate<8, 5, 2, 2>{});
    if (degree <= 12) return body(Collocate<12, 6, 1, 2>{});
    body(Collocate<max_degree, 4, 1, 2>{});
  }
};

template <class Machine>
class TunedStage final : public BundledStage {
 public:
  TunedStage(const Workshop& space, const Products& products, std::size_t scratch_bytes)
      : BundledStage(space, products,
                     needs_of(Direction::collocate, space, products, scratch_bytes),
                     needs_of(Direction::integrate, space, products, scratch_bytes)),
        queue_(space.shared<typename Machine::Queue>()) {}

 private:
  using Tile = MatrixTile<Machine::lanes>;
  static constexpr int streams_per_part = Machine::Queue::first_urgent;

  /// Calls body(kernel) with an empty kernel of the right type.
  template <bool Skew, class Body>
  static void with_kernel(Direction direction, int degree, const Body& body) {
    if (direction == Direction::collocate)
      return Variants<Machine, Skew>::to_collocate(degree, body);
    Variants<Machine, Skew>::to_integrate(degree, body);
  }

  static std::size_t bytes_per_point(int degree, int width) {
    return sizeof(double) * (degree + 1) * width;
  }

  /// The longest extent whose tables fit the budget in every call.
  static int longest_within(std::size_t budget, Direction direction, int pair_degree, int width) {
    int longest = max_extent;
    for (int degree = pair_degree; degree <= pair_degree + max_extra_degree; ++degree) {
      with_kernel<false>(direction, degree, [&](auto kernel) {
        const int points = int(budget / bytes_per_point(degree, width));
        longest = smaller(longest, (points - decltype(kernel)::padding) / 3);
      });
    }
    return longest;
  }

  static KernelNeeds needs_of(Direction direction, const ExecutionSpace& space,
                              const Products& products, std::size_t scratch_bytes) {
    // Narrower bundles cost less than boxes cut shorter than this.
    constexpr int comfortable_extent = 32;
    // The tallest stack of planes, and the rows that a tile can overshoot a bundle by.
    constexpr Padding padding{{0, max_extent + Tile::columns, 4 * tile_z - 1}, interleave, 1};
    const std::size_t budget = smaller(scratch_bytes, Machine::Queue::scratch_limit(space));
    const bool collocates = direction == Direction::collocate;
    // A smaller level travels in less time than the extra launches take.
    const auto& levels = products.multigrid.levels;
    const bool apart = levels.size() > 1 && (!on_gpu || levels[0].shape.local_size() > 400'000);
    KernelNeeds needs{{{}, {}, 3000, apart, products.are_few ? 3 * max_extent : least_size_step},
                      padding};
    // With few products, a call lasts as long as its largest bundle and its launches.
    const int most_useful = !products.are_few                  ? max_extent
                            : products.gaussians.size() < 2048 ? 24
                                                               : 32;
    // Members of a skew cell's bundle share their exponent, so fewer of them lie close together.
    const int last_wide_degree = products.multigrid.skew ? 0 : 1;
    for (int degree = 0; degree <= max_pair_degree; ++degree) {
      // Collocate is bound by its atomics, which wider bundles make fewer.
      int width = !collocates                  ? Tile::columns
                  : degree <= last_wide_degree ? 32
                  : degree <= 4                ? 16
                                               : 8;
      if (products.are_few) width = smaller(width, 16);
      const auto longest = [&] { return longest_within(budget, direction, degree, width); };
      while (width > (collocates ? Tile::depth : 2) && longest() < comfortable_extent) width /= 2;
      require(longest() > 0, "options.scratch_bytes: ", budget,
              " bytes are too few for the tuned kernels");
      needs.rules.width[degree] = width;
      needs.rules.longest[degree] = smaller(longest(), most_useful);
    }
    return needs;
  }

  void start(const ExecutionSpace& space, Direction direction, Part levels,
             const std::vector<BundleWork>& work) override {
    if (work.empty()) return;
    queue_->fork(space);
    int stream = 0;
    for (const BundleWork& part : work) {
      queue_->switch_to(first_stream(levels) + stream++ % streams_per_part);
      const auto launch = [&](auto kernel) {
        using Kernel = decltype(kernel);
        const std::size_t bytes = (part.group.extent_sum + Kernel::padding) *
                                  bytes_per_point(part.degree, part.group.width);
        queue_->launch(Kernel::label, part.group.count, bytes, Kernel{part});
      };
      if (is_skew()) {
        with_kernel<true>(direction, part.degree, launch);
      } else {
        with_kernel<false>(direction, part.degree, launch);
      }
    }
  }

  void finish(const ExecutionSpace& space, Part levels) override {
    queue_->join(space, first_stream(levels));
  }

  static int first_stream(Part levels) {
    return levels == Part::apart ? Machine::Queue::first_urgent : 0;
  }

  std::shared_ptr<typename Machine::Queue> queue_;
};

}  // namespace psammos::grid::detail::tuned

#include "portable_collocate.hpp"
#include "portable_integrate.hpp"

namespace psammos::grid::detail {
namespace {

// Kokkos offers no more on-chip scratch than this on every GPU.
constexpr std::size_t most_fast_scratch = 40 << 10;
// Larger scratch is device memory, reserved for all teams at once.
constexpr std::size_t most_slow_scratch = 256 << 20;
constexpr int most_threads = 128;

/// A team takes `turn` bundles in a row. CPU threads take the next turn that is free, and GPU teams
/// take turns in order.
template <class Kernel>
struct BundleLoop {
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    constexpr std::uintptr_t alignment = sizeof(Pack);
    auto* memory = static_cast<char*>(team.team_scratch(scratch_level).get_shmem(scratch_bytes));
    memory += (alignment - reinterpret_cast<std::uintptr_t>(memory) % alignment) % alignment;
    const Scratch scratch{reinterpret_cast<double*>(memory)};
    double* grids = work.grids + team.league_rank() % work.copies * work.copy_size;
    const std::int64_t count = work.group.count;
    for (auto first = team.league_rank() * turn; first < count;
         first = on_gpu ? first + team.league_size() * turn
                        : Kokkos::atomic_fetch_add(next, turn)) {
      for (auto b = first; b < smaller(first + turn, count); ++b) {
        Kernel(team, scratch, work, work.group.bundles[b], grids).run();
        synchronise(team);
      }
    }
  }

  BundleWork work;
  std::int64_t turn;
  std::int64_t* next;
  int scratch_level;
  std::size_t scratch_bytes;
};

template <class Kernel>
void launch(const ExecutionSpace& space, const BundleWork& work, std::size_t scratch_budget,
            bool adds_to_grids) {
  // A small box has too few planes and tiles for all rows of threads.
  const int threads = !on_gpu ? 1 : work.group.extent_sum > 72 ? most_threads : most_threads / 2;
  const std::size_t bytes = (Kernel::scratch_size(work, threads) + 2 * pack_size) * sizeof(double);
  const int level = on_gpu && bytes <= smaller(scratch_budget, most_fast_scratch) ? 0 : 1;
  // Neighbouring bundles share grid points, so a CPU thread keeps them for its cache.
  const int turn = on_gpu ? 1 : divide_up(work.group.count, 32 * host_threads(space));
  int teams = divide_up(work.group.count, turn);
  // A CPU team adds without atomics, so it needs a copy of the grids to itself.
  if (!on_gpu) teams = smaller(teams, adds_to_grids ? work.copies : host_threads(space));
  if (on_gpu && level == 1) teams = smaller(teams, int(most_slow_scratch / bytes));
  Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>,
                     Kokkos::LaunchBounds<most_threads, 4>>
      policy(space, teams, threads);
  policy.set_chunk_size(1).set_scratch_size(level, Kokkos::PerTeam(int(bytes)));
  std::int64_t next = std::int64_t{teams} * turn;
  Kokkos::parallel_for(Kernel::label, policy, BundleLoop<Kernel>{work, turn, &next, level, bytes});
  if (!on_gpu) wait_for(space);
}

KernelNeeds needs_of(Direction direction, const ExecutionSpace& space, bool skew) {
  const bool collocates = direction == Direction::collocate;
  KernelNeeds needs{};
  for (int degree = 0; degree <= max_pair_degree; ++degree) {
    needs.rules.width[degree] =
        collocates ? portable_collocate_width(degree) : PortableIntegrate<false>::width;
    // A GPU's launches follow each other, and each waits for its largest bundle.
    needs.rules.longest[degree] = on_gpu ? 32 : max_extent;
  }
  needs.rules.overhead = 1000;
  needs.rules.size_step = on_gpu ? least_size_step : 3 * max_extent;
  const int overrun = skew ? PortableIntegrate<true>::overrun : PortableIntegrate<false>::overrun;
  needs.padding = collocates ? Padding{.beyond = {pack_size - 1, tile_length - 1, tile_depth - 1},
                                       .copies = host_threads(space),
                                       .marks_rows = !on_gpu}
                             : Padding{.beyond = {overrun, 0, 0}};
  return needs;
}

class PortableStage final : public BundledStage {
 public:
  PortableStage(const Workshop& space, const Products& products, std::size_t scratch_bytes)
      : BundledStage(space, products,
                     needs_of(Direction::collocate, space, products.multigrid.skew),
                     needs_of(Direction::integrate, space, products.multigrid.skew)),
        scratch_bytes_(scratch_bytes) {}

 private:
  void start(const ExecutionSpace& space, Direction direction, Part /*part*/,
             const std::vector<BundleWork>& work) override {
    const auto collocate =
        is_skew() ? launch<PortableCollocate<true>> : launch<PortableCollocate<false>>;
    const auto integrate =
        is_skew() ? launch<PortableIntegrate<true>> : launch<PortableIntegrate<false>>;
    for (const BundleWork& group : work) {
      const bool collocates = direction == Direction::collocate;
      (collocates ? collocate : integrate)(space, group, scratch_bytes_, collocates);
    }
  }

  std::size_t scratch_bytes_;
};

}  // namespace

std::unique_ptr<GridStage> make_portable_stage(const Workshop& space, const Products& products,
                                               std::size_t scratch_bytes) {
  return std::make_unique<PortableStage>(space, products, scratch_bytes);
}

}  // namespace psammos::grid::detail

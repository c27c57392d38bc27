#include "bundles.hpp"

#include <bit>
#include <psammos/core/sort.hpp>

namespace psammos::grid::detail {
namespace {

/// One team cuts a stretch of pieces; no bundle crosses into the next. A longer stretch would take
/// its costs past 32 bits.
constexpr int longest_stretch = 256;

constexpr int size_classes = 3 * max_extent / least_size_step;
constexpr int shapes = (max_pair_degree + 1) * size_classes;
/// A group's key counts by direction, by whether it is apart, and by falling shape.
constexpr int group_count = 4 * shapes;

/// At slot 2 piece + direction: the members of the bundle that starts there, or 0. The directions
/// share each launch, since those are most of a short list's time.
using MemberCounts = DeviceArray<std::uint8_t>;
using RulesByDirection = Kokkos::Array<BundleRules, 2>;

KOKKOS_FUNCTION Box joined(const Box& a, const Box& b) {
  return {a[X].joined(b[X]), a[Y].joined(b[Y]), a[Z].joined(b[Z])};
}

KOKKOS_FUNCTION Index3 extent_of(const Box& box) {
  return {box[X].size(), box[Y].size(), box[Z].size()};
}

/// Finds the cheapest cuts of a stretch by dynamic programming, from its end to its start. Each
/// vector lane follows one of the places where a bundle that starts at the current piece can end,
/// so there must be as many lanes as the width.
template <bool Skew>
struct ChooseCuts {
  static constexpr int few_lanes = 8;

  template <int Lanes>
  struct Ends {
    int low[3][Lanes];
    int high[3][Lanes];
    /// Of all that follows the end.
    unsigned cost[Lanes];
    std::uint8_t best_count[longest_stretch];
  };

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int direction = team.league_rank() % 2;
    int width = 0;
    for (int d = 0; d <= max_pair_degree; ++d)
      width = larger(width, by_direction[direction].width[d]);
    // A GPU gains nothing from fewer lanes.
    if (!on_gpu && width <= few_lanes) return cut<few_lanes>(team, direction);
    cut<max_width>(team, direction);
  }

  template <int Lanes>
  KOKKOS_FUNCTION void cut(const Team& team, int direction) const {
    auto& ends = *static_cast<Ends<Lanes>*>(team.team_shmem().get_shmem(sizeof(Ends<Lanes>)));
    const BundleRules& rules = by_direction[direction];
    const int first = team.league_rank() / 2 * stretch;
    const int size = smaller(stretch, int(pieces.size()) - first);
    const auto slot = [&](int i) -> std::uint8_t& { return counts(2 * (first + i) + direction); };
    unsigned cost = 0;
    for (int i = size - 1, family_end = size; i >= 0; --i) {
      const Piece* piece = &pieces(first + i);
      // A CPU would not look far enough ahead on a walk this short.
      const Piece& ahead = pieces(first + larger(i - prefetch_distance, 0));
      prefetch(&ahead.window);
      prefetch(&ahead.level);
      if (i + 1 < size && !same_family(piece[0], piece[1])) family_end = i + 1;
      const int most = smaller(rules.width[piece->degree], family_end - i);
      const unsigned best = cheapest(team, ends, rules, *piece, i, most, cost);
      cost = best / max_width;
      Kokkos::single(Kokkos::PerThread(team), [&] {
        ends.best_count[i] = std::uint8_t(max_width - best % max_width);
        slot(i) = 0;
      });
    }
    Kokkos::single(Kokkos::PerThread(team), [&] {
      for (int i = 0; i < size; i += ends.best_count[i]) slot(i) = ends.best_count[i];
    });
  }

  /// The least of cost max_width + (max_width - count), over bundles of up to `most` pieces.
  template <int Lanes>
  KOKKOS_FUNCTION unsigned cheapest(const Team& team, Ends<Lanes>& ends, const BundleRules& rules,
                                    const Piece& piece, int index, int most,
                                    unsigned cost_after) const {
    const Box window = piece.window;
    const Matrix3 metric = levels(piece.level).metric;
    const double exponent = piece.exponent;
    const int longest = rules.longest[piece.degree];
    const int overhead = rules.overhead;
    unsigned best = 0;
    const auto try_lane = [&](int lane, unsigned& least) PSAMMOS_INLINE_LAMBDA {
      const int count = 1 + int(unsigned(lane - index) % Lanes);
      // Lanes that are out of play start afresh too, so that they hold nothing stale.
      const int fresh = -(int{count == 1} | int{count > most});
      // For a condition, g++ would mask the loads and stores, and they would wait for each other.
      const auto start_with = [&](int value, int kept) { return kept ^ ((kept ^ value) & fresh); };
      Index3 extent{};
      for (int axis = 0; axis < 3; ++axis) {
        const Interval kept{ends.low[axis][lane], ends.high[axis][lane]};
        const Interval range = window[axis].joined(
            {start_with(window[axis].low, kept.low), start_with(window[axis].high, kept.high)});
        ends.low[axis][lane] = range.low;
        ends.high[axis][lane] = range.high;
        extent[axis] = smaller(range.size(), max_extent + 1);
      }
      const unsigned after = start_with(int(cost_after), int(ends.cost[lane]));
      ends.cost[lane] = after;
      const unsigned fits = unsigned{count <= most} &
                            unsigned{larger(extent[X], larger(extent[Y], extent[Z])) <= longest} &
                            unsigned{!Skew || splits_safely(metric, exponent, extent)};
      // Kernels pad each axis by a few points.
      const unsigned total = after + (extent[X] + 3) * (extent[Y] + 2) * (extent[Z] + 1) + overhead;
      // A mask and no branch, so that a CPU does all lanes at once.
      const unsigned ruled_out = (fits | unsigned{count == 1}) - 1;
      least = smaller(least, (total * max_width + (max_width - count)) | ruled_out);
    };
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team, Lanes), try_lane,
                            Kokkos::Min<unsigned>(best));
    return best;
  }

  KOKKOS_FUNCTION bool same_family(const Piece& a, const Piece& b) const {
    return a.level == b.level && a.degree == b.degree && (!Skew || a.exponent == b.exponent);
  }

  DeviceArray<const Piece> pieces;
  DeviceArray<const LevelGeometry> levels;
  RulesByDirection by_direction;
  int stretch;
  MemberCounts counts;
};

template <bool Skew>
void choose_cuts(const ExecutionSpace& space, const Multigrid& multigrid,
                 const DeviceArray<const Piece>& pieces, const RulesByDirection& rules,
                 const MemberCounts& counts) {
  using Kernel = ChooseCuts<Skew>;
  const auto size = std::int64_t(pieces.size());
  // A GPU team takes a microsecond for each piece, which shows when there are few teams.
  const int stretch =
      on_gpu ? int(clamped<std::int64_t>(size / 4096 * max_width, max_width, longest_stretch))
             : longest_stretch;
  Teams policy(space, 2 * int(divide_up<std::int64_t>(size, stretch)), 1, on_gpu ? max_width : 1);
  policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(typename Kernel::template Ends<max_width>)));
  Kokkos::parallel_for("psammos::grid::choose_cuts", policy,
                       Kernel{pieces, multigrid.device_levels, rules, stretch, counts});
}

DeviceArray<const int> find_starts(const Workshop& space, const MemberCounts& counts) {
  return find_places(
      space, "psammos::grid::bundle_starts", int(counts.size()),
      KOKKOS_LAMBDA(int slot) { return counts(slot) != 0; });
}

/// Also finds each bundle's group.
DeviceArray<Bundle> enclose(const Workshop& space, const DeviceArray<const Piece>& pieces,
                            const MemberCounts& counts, const DeviceArray<const int>& starts,
                            const RulesByDirection& rules, const DeviceArray<SortKey>& group_keys) {
  auto bundles = allocate<Bundle>(space, "psammos::grid::bundles", starts.size());
  Kokkos::parallel_for(
      "psammos::grid::enclose_bundles", Range(space, 0, std::int64_t(starts.size())),
      KOKKOS_LAMBDA(std::int64_t b) {
        const int first = starts(b) / 2;
        const int direction = starts(b) % 2;
        const int count = counts(starts(b));
        const Piece& piece = pieces(first);
        Box box = piece.window;
        for (int i = 1; i < count; ++i) box = joined(box, pieces(first + i).window);
        const Index3 extent = extent_of(box);
        bundles(b) = {{box[X].low, box[Y].low, box[Z].low}, extent, first, count, piece.level};
        const int size_class = (extent[X] + extent[Y] + extent[Z] - 1) / rules[direction].size_step;
        const bool is_apart = rules[direction].first_level_apart && piece.level == 0;
        group_keys(b) = (2 * direction + int{is_apart}) * shapes + shapes - 1 -
                        (piece.degree * size_classes + size_class);
      });
  return bundles;
}

}  // namespace

BundleList::BundleList(const Workshop& space, const Multigrid& multigrid,
                       const DeviceArray<const Piece>& pieces, const BundleRules& collocate,
                       const BundleRules& integrate) {
  if (pieces.size() == 0) return;
  const RulesByDirection rules{collocate, integrate};
  const auto counts = allocate<std::uint8_t>(space, "psammos::grid::members", 2 * pieces.size());
  (multigrid.skew ? choose_cuts<true> : choose_cuts<false>)(space, multigrid, pieces, rules,
                                                            counts);
  const auto slots = find_starts(space, counts);
  auto keys = allocate<SortKey>(space, "psammos::grid::group_keys", slots.size());
  const auto unsorted = enclose(space, pieces, counts, slots, rules, keys);
  bundles = gather(space, unsorted, sort_keys(space, keys, std::bit_width(unsigned{group_count})));

  const auto starts = download(space, find_group_starts(space, keys, 1, group_count));
  for (int key = 0; key < group_count; ++key) {
    if (starts[key] == starts[key + 1]) continue;
    const int direction = key / (2 * shapes);
    const int degree = (shapes - 1 - key % shapes) / size_classes;
    const int size_class = (shapes - 1 - key % shapes) % size_classes;
    const BundleRules& own = rules[direction];
    groups.push_back({bundles.data() + starts[key], starts[key + 1] - starts[key], degree,
                      own.width[degree],
                      smaller((size_class + 1) * own.size_step, 3 * own.longest[degree]),
                      Direction(direction), key / shapes % 2 != 0});
  }
}

}  // namespace psammos::grid::detail

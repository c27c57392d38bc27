#include "bundles.hpp"

#include <bit>
#include <psammos/core/sort.hpp>

namespace psammos::grid::detail {
namespace {

/// One thread cuts this many pieces; no bundle crosses into the next stretch.
constexpr int stretch = 256;

// On a GPU, bundles of about one size are launched together, with no more scratch than they need.
constexpr int size_step = on_gpu ? 24 : 3 * max_extent;
constexpr int size_classes = 3 * max_extent / size_step;
constexpr int group_count = (max_pair_degree + 1) * size_classes;

KOKKOS_FUNCTION Box joined(const Box& a, const Box& b) {
  return {a[X].joined(b[X]), a[Y].joined(b[Y]), a[Z].joined(b[Z])};
}

KOKKOS_FUNCTION Index3 extent_of(const Box& box) {
  return {box[X].size(), box[Y].size(), box[Z].size()};
}

/// Finds the cheapest cuts of a stretch by dynamic programming, from its end to its start.
struct ChooseCuts {
  KOKKOS_FUNCTION void operator()(std::int64_t job) const {
    const int first = int(job) * stretch;
    const int size = smaller(stretch, int(pieces.size()) - first);
    float cost_from[stretch + 1];
    std::uint8_t best_count[stretch];
    cost_from[size] = 0;
    int family_end = size;
    for (int i = size - 1; i >= 0; --i) {
      const Piece* run = &pieces(first + i);
      if (i + 1 < size && !same_family(run[0], run[1])) family_end = i + 1;
      const int most = smaller(rules.width[run->degree], family_end - i);
      Box box = run->window;
      for (int count = 1; count <= most; ++count) {
        box = joined(box, run[count - 1].window);
        const Index3 extent = extent_of(box);
        if (count > 1 && !fits(*run, extent)) break;
        // Kernels pad each axis by a few points.
        const int points = (extent[X] + 3) * (extent[Y] + 2) * (extent[Z] + 1) + rules.overhead;
        const float cost = float(points) + cost_from[i + count];
        if (count == 1 || cost <= cost_from[i]) {
          cost_from[i] = cost;
          best_count[i] = std::uint8_t(count);
        }
      }
    }
    for (int i = 0, next = 0; i < size; ++i) {
      starts(first + i) = i == next ? 1 : 0;
      if (i == next) next += best_count[i];
    }
  }

  KOKKOS_FUNCTION bool same_family(const Piece& a, const Piece& b) const {
    return a.level == b.level && a.degree == b.degree && (!skew || a.exponent == b.exponent);
  }

  KOKKOS_FUNCTION bool fits(const Piece& piece, const Index3& extent) const {
    return larger(extent[X], larger(extent[Y], extent[Z])) <= rules.longest[piece.degree] &&
           (!skew || splits_safely(levels(piece.level).metric, piece.exponent, extent));
  }

  DeviceArray<const Piece> pieces;
  DeviceArray<const LevelGeometry> levels;
  BundleRules rules;
  bool skew;
  DeviceArray<std::int64_t> starts;
};

/// `place` counts the bundles that start before each piece. Also finds each bundle's group.
DeviceArray<Bundle> enclose(const ExecutionSpace& space, const DeviceArray<const Piece>& pieces,
                            const DeviceArray<std::int64_t>& place,
                            const DeviceArray<SortKey>& group_keys) {
  const int size = int(pieces.size());
  auto bundles = allocate<Bundle>(space, "psammos::grid::bundles", group_keys.size());
  Kokkos::parallel_for(
      "psammos::grid::enclose_bundles", Range(space, 0, size), KOKKOS_LAMBDA(std::int64_t first) {
        if (place(first + 1) == place(first)) return;
        const Piece& piece = pieces(first);
        Box box = piece.window;
        int end = int(first) + 1;
        for (; end < size && place(end + 1) == place(end); ++end) {
          box = joined(box, pieces(end).window);
        }
        const Index3 extent = extent_of(box);
        bundles(place(first)) = {{box[X].low, box[Y].low, box[Z].low},
                                 extent,
                                 int(first),
                                 end - int(first),
                                 piece.level};
        const int size_class = (extent[X] + extent[Y] + extent[Z] - 1) / size_step;
        group_keys(place(first)) = group_count - 1 - (piece.degree * size_classes + size_class);
      });
  return bundles;
}

}  // namespace

BundleList::BundleList(const ExecutionSpace& space, const Multigrid& multigrid,
                       const DeviceArray<const Piece>& pieces, const BundleRules& rules) {
  const auto size = std::int64_t(pieces.size());
  const auto place = allocate<std::int64_t>(space, "psammos::grid::bundle_places", size + 1);
  Kokkos::deep_copy(space, place, 0);
  Kokkos::parallel_for("psammos::grid::choose_cuts",
                       Range(space, 0, divide_up<std::int64_t>(size, stretch)),
                       ChooseCuts{pieces, multigrid.device_levels, rules, multigrid.skew, place});
  auto keys =
      allocate<SortKey>(space, "psammos::grid::group_keys", counts_to_offsets(space, place));
  const auto unsorted = enclose(space, pieces, place, keys);
  bundles = gather(space, unsorted, sort_keys(space, keys, std::bit_width(unsigned{group_count})));

  const auto starts = download(space, find_group_starts(space, keys, 1, group_count));
  for (int key = 0; key < group_count; ++key) {
    if (starts[key] == starts[key + 1]) continue;
    const int degree = (group_count - 1 - key) / size_classes;
    const int size_class = (group_count - 1 - key) % size_classes;
    groups.push_back({bundles.data() + starts[key], starts[key + 1] - starts[key], degree,
                      rules.width[degree],
                      smaller((size_class + 1) * size_step, 3 * rules.longest[degree])});
  }
}

}  // namespace psammos::grid::detail

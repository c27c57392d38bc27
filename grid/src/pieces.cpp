#include "pieces.hpp"

#include <bit>
#include <limits>
#include <psammos/core/error.hpp>
#include <psammos/core/sort.hpp>
#include <psammos/core/unroll.hpp>

namespace psammos::grid::detail {
namespace {

/// The windows of one footprint along one axis.
struct AxisCut {
  /// Calls body(window, move), where the window has been moved by whole periods into the cell.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_window(const Body& body) const {
    // These need one pass. The others take each period that the box meets.
    const bool whole = folded || periodic;
    for (int start = whole ? box.high : box.low - wrap(box.low, period); start <= box.high;
         start += period) {
      split(folded ? allowed : periodic ? box : box.clipped(allowed.shifted(start)), body);
    }
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void split(const Interval& range, const Body& body) const {
    // Few ranges need a division, and those would take most of a CPU's time here.
    const int size = range.size();
    const int parts = size > longest ? divide_up(size, longest) : int{size > 0};
    for (int part = 1, low = range.low; part <= parts; ++part) {
      const Interval window{low, part == parts ? range.high : range.low + size * part / parts - 1};
      const int middle = window.low + window.size() / 2;
      const int move = 0 <= middle && middle < period ? 0 : wrap(middle, period) - middle;
      body(window.shifted(move), move);
      low = window.high + 1;
    }
  }

  Interval box;
  Interval allowed;
  int period;
  int longest;
  bool periodic;
  bool folded;
};

struct Cutter {
  KOKKOS_FORCEINLINE_FUNCTION Triple<AxisCut> cuts(const Gaussian& gaussian) const {
    const LevelGeometry& level = levels(gaussian.level);
    const Box box = level.footprint(gaussian);
    int limit = longest[gaussian.degree];
    const auto extent = [&](int axis) { return smaller(box[axis].size(), limit); };
    while (skew && limit > 1 &&
           !splits_safely(level.metric, gaussian.exponent, {extent(X), extent(Y), extent(Z)})) {
      --limit;
    }
    Triple<AxisCut> result{};
    for_up_to(Fixed<2>{}, [&](int axis) PSAMMOS_INLINE_LAMBDA {
      const int period = level.shape.points[axis];
      const Interval allowed = level.allowed(axis, gaussian.border_mask);
      const bool periodic = allowed.size() == period && level.shape.local_points[axis] == period;
      // A box just short of the period is folded too: all folded boxes bundle without waste.
      const bool folded = !skew && box[axis].size() + 2 >= period;
      result[axis] = {box[axis], allowed, period, limit, periodic, folded};
    });
    return result;
  }

  KOKKOS_FUNCTION std::int64_t count(int product) const {
    const auto axes = cuts(gaussians(product));
    std::int64_t total = 1;
    for_up_to(Fixed<2>{}, [&](int axis) PSAMMOS_INLINE_LAMBDA {
      int windows = 0;
      axes[axis].for_each_window([&](const Interval&, int) { ++windows; });
      total *= windows;
    });
    return total;
  }

  KOKKOS_FUNCTION void make(int product, bool has_siblings, Piece* out) const {
    const Gaussian& gaussian = gaussians(product);
    const auto axes = cuts(gaussian);
    const auto reach = [&](int axis, const Interval& window) PSAMMOS_INLINE_LAMBDA {
      return axes[axis].folded ? axes[axis].box : window;
    };
    const Index3 whole = gaussian.centre.whole;
    const int folded_axes = int{axes[X].folded} + 2 * int{axes[Y].folded} + 4 * int{axes[Z].folded};
    axes[Z].for_each_window([&](const Interval& z, int move_z) PSAMMOS_INLINE_LAMBDA {
      axes[Y].for_each_window([&](const Interval& y, int move_y) PSAMMOS_INLINE_LAMBDA {
        axes[X].for_each_window([&](const Interval& x, int move_x) PSAMMOS_INLINE_LAMBDA {
          *out++ = {
              {{whole[X] + move_x, whole[Y] + move_y, whole[Z] + move_z}, gaussian.centre.fraction},
              product,
              gaussian.exponent,
              {x, y, z},
              {reach(X, x), reach(Y, y), reach(Z, z)},
              std::int16_t(gaussian.level),
              std::int8_t(gaussian.degree),
              std::uint8_t(folded_axes),
              has_siblings};
        });
      });
    });
  }

  DeviceArray<const Gaussian> gaussians;
  DeviceArray<const LevelGeometry> levels;
  PerDegree<int> longest;
  bool skew;
};

/// A CPU finds the keys of several pieces at once, one in each vector lane.
constexpr int key_lanes = on_gpu ? 1 : 32;
using Points = unsigned[4][key_lanes];

/// Moves bit n of 16 to bit 4 n.
KOKKOS_FORCEINLINE_FUNCTION SortKey spread_bits(SortKey bits) {
  bits = (bits | bits << 24) & 0x0000'00ff'0000'00ff;
  bits = (bits | bits << 12) & 0x000f'000f'000f'000f;
  bits = (bits | bits << 6) & 0x0303'0303'0303'0303;
  return (bits | bits << 3) & 0x1111'1111'1111'1111;
}

/// The places of points on a Hilbert curve through four dimensions, by Skilling's transform.
KOKKOS_FUNCTION void find_hilbert_indices(Points& points, int bits, SortKey (&indices)[key_lanes]) {
  for (int place = bits - 1; place > 0; --place) {
    const unsigned bit = 1U << place;
    for (int lane = 0; lane < key_lanes; ++lane) {
      for_up_to(Fixed<3>{}, [&](int i) PSAMMOS_INLINE_LAMBDA {
        // A mask and no branch, so that a CPU does all lanes at once.
        const unsigned reflected = (points[i][lane] & bit) - (points[i][lane] >> place) % 2;
        const unsigned exchanged = (points[0][lane] ^ points[i][lane]) & (bit - 1) & ~reflected;
        points[0][lane] ^= reflected | exchanged;
        points[i][lane] ^= exchanged;
      });
    }
  }
  for (int lane = 0; lane < key_lanes; ++lane) {
    SortKey gray = 0;
    for_up_to(Fixed<3>{}, [&](int i) PSAMMOS_INLINE_LAMBDA {
      gray = 2 * gray + spread_bits(points[i][lane] & ((1U << bits) - 1));
    });
    for_up_to(Fixed<5>{}, [&](int i) PSAMMOS_INLINE_LAMBDA { gray ^= gray >> (1 << i); });
    indices[lane] = gray;
  }
}

/// Keys that sort by family, then along a curve through the windows' centres and sizes. In an
/// axis-aligned cell each piece has tables of its own, so different exponents are one family.
class PieceOrder {
 public:
  explicit PieceOrder(const Products& products)
      : gaussians_(products.gaussians.data()),
        level_count_(products.multigrid.levels.size()),
        exponent_pairs_(products.multigrid.skew ? products.exponent_pairs : 1),
        family_bits_(std::bit_width((max_pair_degree + 1) * level_count_ * exponent_pairs_)) {
    int widest = 128;
    for (const LevelGeometry& level : products.multigrid.levels) {
      for (int axis = 0; axis < 3; ++axis) widest = larger(widest, level.shape.points[axis]);
    }
    axis_bits_ = std::bit_width(2U * widest - 1);
    curve_bits_ = smaller(4 * axis_bits_, 64 - family_bits_);
  }

  int key_bits() const { return family_bits_ + curve_bits_; }

  /// For up to key_lanes pieces.
  KOKKOS_FUNCTION void find_keys(const Piece* pieces, int count, SortKey* keys) const {
    Points points = {};
    for (int lane = 0; lane < count; ++lane) {
      const Box& window = pieces[lane].window;
      // Size weighs half as much as position, which gave the tightest bundles for water.
      points[0][lane] = (window[X].size() + window[Y].size() + window[Z].size()) / 2;
      for (int axis = 0; axis < 3; ++axis)
        points[3 - axis][lane] = larger(0, window[axis].low + window[axis].high);
    }
    SortKey indices[key_lanes];
    find_hilbert_indices(points, axis_bits_, indices);
    for (int lane = 0; lane < count; ++lane) {
      const Piece& piece = pieces[lane];
      const SortKey exponents = exponent_pairs_ > 1 ? gaussians_[piece.product].exponent_pair : 0;
      const SortKey family =
          (SortKey(piece.degree) * level_count_ + piece.level) * exponent_pairs_ + exponents;
      keys[lane] = (family << curve_bits_) | (indices[lane] >> (4 * axis_bits_ - curve_bits_));
    }
  }

 private:
  const Gaussian* gaussians_;
  SortKey level_count_;
  SortKey exponent_pairs_;
  int family_bits_;
  int axis_bits_;
  int curve_bits_;
};

}  // namespace

DeviceArray<const Piece> cut_pieces(const Workshop& space, const Products& products,
                                    const PerDegree<int>& longest) {
  const Cutter cutter{products.gaussians, products.multigrid.device_levels, longest,
                      products.multigrid.skew};
  const auto count = std::int64_t(products.gaussians.size());
  const auto first = allocate<std::int64_t>(space, "psammos::grid::first_pieces", count + 1);
  // Each can start a bundle in both directions.
  constexpr std::int64_t most_pieces = std::numeric_limits<int>::max() / 2;
  Kokkos::parallel_for(
      "psammos::grid::count_pieces", Range(space, 0, count + 1), KOKKOS_LAMBDA(std::int64_t p) {
        first(p) = p < count ? smaller(cutter.count(int(p)), most_pieces) : 0;
      });
  const std::int64_t total = counts_to_offsets(space, first);
  require(total < most_pieces,
          "tasks: the radii are too large for these grids; their boxes fall "
          "into more than ",
          most_pieces, " pieces");
  const auto pieces = allocate<Piece>(space, "psammos::grid::pieces", total);
  auto keys = allocate<SortKey>(space, "psammos::grid::piece_keys", total);
  const PieceOrder order(products);
  // A CPU finds the keys while the pieces are in its cache.
  constexpr std::int64_t run = on_gpu ? 1 : 8 * key_lanes;
  Kokkos::parallel_for(
      "psammos::grid::cut_pieces", Range(space, 0, divide_up(count, run)),
      KOKKOS_LAMBDA(std::int64_t job) {
        const std::int64_t end = smaller((job + 1) * run, count);
        for (auto p = job * run; p < end; ++p)
          cutter.make(int(p), first(p + 1) - first(p) > 1, pieces.data() + first(p));
        for (auto i = first(job * run); i < first(end); i += key_lanes)
          order.find_keys(&pieces(i), int(smaller<std::int64_t>(key_lanes, first(end) - i)),
                          &keys(i));
      });
  return gather(space, pieces, sort_keys(space, keys, order.key_bits()));
}

}  // namespace psammos::grid::detail

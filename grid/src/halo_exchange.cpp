#include "halo_exchange.hpp"

#include "geometry.hpp"

namespace psammos::grid::detail {
namespace {

void move_values(const ExecutionSpace& space, const double* from, double* to, std::int64_t count,
                 bool adding) {
  Kokkos::parallel_for(
      "psammos::grid::move_planes", Range(space, 0, count),
      KOKKOS_LAMBDA(std::int64_t i) { to[i] = adding ? to[i] + from[i] : from[i]; });
}

/// Calls body(first in window, first in slab, count) for the planes that lie in both.
template <class Body>
void for_each_overlap(const Share& window, const Share& slab, int period, const Body& body) {
  for (const std::int64_t first : {slab.first, slab.first + period}) {
    const std::int64_t low = larger(window.first, first);
    const std::int64_t high = smaller(window.end(), first + slab.count);
    if (low < high) body(low - window.first, low - first, high - low);
  }
}

}  // namespace

void HaloExchange::Side::add(std::size_t level, std::int64_t in_grid, std::int64_t count) {
  runs.push_back({level, in_grid, starts.back(), count});
  starts.back() += count;
}

void HaloExchange::Side::pack(const ExecutionSpace& space, const ConstGrids& grids) const {
  for (const Run& run : runs) {
    move_values(space, grids[run.level].data() + run.in_grid, message.data() + run.in_message,
                run.count, false);
  }
}

void HaloExchange::Side::unpack(const ExecutionSpace& space, const Grids& grids,
                                bool adding) const {
  for (const Run& run : runs) {
    move_values(space, message.data() + run.in_message, grids[run.level].data() + run.in_grid,
                run.count, adding);
  }
}

HaloExchange::HaloExchange(const ExecutionSpace& space, const Communicator& ranks,
                           const std::vector<Level>& levels,
                           const std::vector<std::vector<Share>>& windows)
    : ranks_(ranks), slabs_(levels) {
  std::vector<Starts> cuts;
  for (Level& slab : slabs_) {
    const Share own = ranks.share_of(slab.points[Z]);
    slab.shift[Z] = int(own.first);
    slab.local_points[Z] = int(own.count);
    cuts.push_back(ranks.even_starts(slab.points[Z]));
  }
  for (int other = 0; other < ranks.size(); ++other) {
    for (Side* side : {&of_windows_, &of_slabs_}) side->starts.push_back(side->starts.back());
    for (std::size_t l = 0; l < levels.size(); ++l) {
      const Index3& points = levels[l].points;
      const std::int64_t plane = std::int64_t{points[X]} * points[Y];
      const auto slab_of = [&](int rank) {
        return Share{cuts[l][rank], cuts[l][rank + 1] - cuts[l][rank]};
      };
      for_each_overlap(windows[ranks.rank()][l], slab_of(other), points[Z],
                       [&](std::int64_t in_window, std::int64_t, std::int64_t count) {
                         of_windows_.add(l, plane * in_window, plane * count);
                       });
      for_each_overlap(windows[other][l], slab_of(ranks.rank()), points[Z],
                       [&](std::int64_t, std::int64_t in_slab, std::int64_t count) {
                         of_slabs_.add(l, plane * in_slab, plane * count);
                       });
    }
  }
  for (Side* side : {&of_windows_, &of_slabs_})
    side->message = allocate<double>(space, "psammos::grid::planes", side->starts.back());
}

void HaloExchange::sum_windows(const ExecutionSpace& space, const Grids& windows,
                               const Grids& slabs) const {
  of_windows_.pack(space, windows);
  ranks_.exchange(space, of_windows_.message.data(), of_windows_.starts, of_slabs_.message.data(),
                  of_slabs_.starts);
  for (std::size_t l = 0; l < slabs_.size(); ++l)
    Kokkos::deep_copy(space, head(slabs[l], slabs_[l].local_size()), 0.0);
  of_slabs_.unpack(space, slabs, true);
}

void HaloExchange::fill_windows(const ExecutionSpace& space, const ConstGrids& slabs,
                                const Grids& windows) const {
  of_slabs_.pack(space, slabs);
  ranks_.exchange(space, of_slabs_.message.data(), of_slabs_.starts, of_windows_.message.data(),
                  of_windows_.starts);
  of_windows_.unpack(space, windows, false);
}

}  // namespace psammos::grid::detail

#include "schedule.hpp"

#include <bit>

namespace psammos::md_reduce::detail {
namespace {

/// For one thread of the portable kernel, or two batches of the widest class.
constexpr int largest_small = tuned ? (2 * batch) << (classes - 1) : on_gpu ? 64 : 4096;

/// Short segments finish a small job soonest; long ones leave few partial sums of a large one.
std::int64_t segment_size(std::int64_t members) {
  constexpr std::int64_t step = tuned ? team_threads * batch : largest_small;
  constexpr std::int64_t most_segments = tuned ? 4096 : 65536;
  return step * divide_up(members, step * most_segments);
}

int class_of(std::int64_t size) {
  int c = 0;
  while (c + 1 < classes && (batch << c) < size) ++c;
  return c;
}

}  // namespace

Schedule::Schedule(const ExecutionSpace& space, const std::vector<std::int64_t>& offsets) {
  const std::int64_t step = segment_size(offsets.back());
  std::vector<Slot> slots;
  std::vector<Split> splits;
  std::vector<Slot> small[classes];
  for (int g = 0; g + 1 < int(offsets.size()); ++g) {
    const std::int64_t size = offsets[g + 1] - offsets[g];
    if (size <= largest_small) {
      small[class_of(size)].push_back({offsets[g], int(size), g});
      continue;
    }
    const Split split{int(slots.size()), int(divide_up(size, step))};
    for (std::int64_t begin = offsets[g]; begin < offsets[g + 1]; begin += step) {
      slots.push_back({begin, int(smaller(step, offsets[g + 1] - begin)), g});
      splits.push_back(split);
    }
  }
  pieces_.first_slot[0] = pieces_.first_team[0] = int(slots.size());
  for (int c = 0; c < classes; ++c) {
    slots.insert(slots.end(), small[c].begin(), small[c].end());
    pieces_.first_slot[c + 1] = int(slots.size());
    pieces_.first_team[c + 1] =
        pieces_.first_team[c] + divide_up(int(small[c].size()), team_threads >> c);
  }
  pieces_.slots = (slots_ = upload(space, "psammos::md_reduce::slots", slots)).data();
  pieces_.splits = (splits_ = upload(space, "psammos::md_reduce::splits", splits)).data();
  pieces_.arrivals =
      (arrivals_ = upload(space, "psammos::md_reduce::arrivals", std::vector<int>(splits.size())))
          .data();
  for (std::size_t g = 0; offsets.size() <= 3 && g + 1 < offsets.size(); ++g)
    pieces_.few_sizes[g] = int(offsets[g + 1] - offsets[g]);
  const std::vector<double> unwritten(most_sums * splits.size(),
                                      std::bit_cast<double>(~std::uint64_t{0}));
  pieces_.partial_sums =
      (partial_sums_ = upload(space, "psammos::md_reduce::partial_sums", unwritten)).data();
}

}  // namespace psammos::md_reduce::detail

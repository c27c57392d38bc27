#include "grid/job.hpp"

#include <print>

#include "grid/progress.hpp"
#include "support/grid_numbers.hpp"

namespace psammos::drivers {
namespace {

std::int64_t first_point(const grid::Level& slab) {
  return std::int64_t{slab.points[0]} * slab.points[1] * slab.shift[2];
}

}  // namespace

Job::Job(const grid::System& system, const grid::BuildOptions& options, const Settings& settings,
         const Communicator& all_ranks)
    : ranks(all_ranks), distribution(settings.distribution) {
  print_back_end(settings.kernels, ranks);
  timed("task list", [&] { list = grid::build_task_list(system, options); });
  timed("set-up", [&] {
    plan = std::make_unique<grid::DistributedPlan>(space, ranks, list, distribution,
                                                   grid::Options{.kernels = settings.kernels});
  });
  const Index3& points = list.levels.front().points;
  std::println("  {} atoms, {} tasks, {} levels, finest grid {} x {} x {}", list.positions.size(),
               list.tasks.size(), list.levels.size(), points[0], points[1], points[2]);
}

grid::Grids Job::distribute(const std::vector<Numbers>& whole) const {
  std::vector<Numbers> own;
  for (std::size_t l = 0; l < whole.size(); ++l) {
    const auto first = whole[l].begin() + first_point(plan->levels()[l]);
    own.emplace_back(first, first + plan->levels()[l].local_size());
  }
  return upload_grids(space, own);
}

std::vector<Numbers> Job::collect(const grid::Grids& own) const {
  std::vector<Numbers> grids = download_grids(space, own);
  for (std::size_t l = 0; distribution == grid::Distribution::slabs && l < grids.size(); ++l) {
    grids[l].insert(grids[l].begin(), first_point(plan->levels()[l]), 0);
    grids[l].resize(list.levels[l].local_size());
    ranks.sum(grids[l]);
  }
  return grids;
}

}  // namespace psammos::drivers

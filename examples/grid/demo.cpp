// The main job on a built-in box of water, checked against analytic overlaps.
#include <numeric>
#include <print>

#include "grid/job.hpp"
#include "grid/overlap.hpp"
#include "grid/progress.hpp"
#include "grid/resample.hpp"
#include "grid/water_box.hpp"
#include "support/grid_numbers.hpp"

namespace psammos::drivers {

void demo(const Settings& settings, const Communicator& ranks) {
  constexpr double tolerance = 1e-7;
  const grid::System system = water_box(settings.molecules_per_edge);
  const Job job(system, settings.build, settings, ranks);
  grid::DistributedPlan& plan = *job.plan;
  const Numbers overlap = analytic_overlap(system, plan.blocks());

  const Numbers ones(job.list.levels.front().local_size(), 1);
  const std::vector<Numbers> volume_elements = spread_potential(job.list.levels, ones);
  const grid::Grids potential = job.distribute(volume_elements);
  const grid::Values matrix = plan.make_matrix(job.space);
  const auto integrate_once = [&] { plan.integrate(job.space, potential, matrix); };
  timed("first integrate", integrate_once);
  timed("integrate", integrate_once);

  // Any symmetric matrix will do as P. This one is dense, and holds eight electrons per molecule.
  const double electrons = 8 * double(system.positions.size()) / 3;
  const double scale = electrons / trace_of_product(plan.blocks(), overlap, overlap);
  Numbers density = overlap;
  for (double& element : density) element *= scale;
  const grid::Values density_view = upload(job.space, "psammos::drivers::density", density);
  const grid::Grids grids = plan.make_grids(job.space);
  const auto collocate_once = [&] { plan.collocate(job.space, density_view, grids); };
  timed("first collocate", collocate_once);
  timed("collocate", collocate_once);

  double charge = 0;
  const std::vector<Numbers> whole = job.collect(grids);
  for (std::size_t l = 0; l < whole.size(); ++l)
    charge +=
        std::transform_reduce(whole[l].begin(), whole[l].end(), volume_elements[l].begin(), 0.0);
  const double trace = trace_of_product(plan.blocks(), density, overlap);
  const double error = largest_difference(download(job.space, matrix), overlap, 1);
  std::println("V = 1 matrix against analytic overlaps: largest error {:.1e}", error);
  std::println("integrated charge {:.10f}, trace(PS) {:.10f}: difference {:.1e}", charge, trace,
               charge - trace);
  require(error < tolerance && std::abs(charge - trace) < tolerance * trace,
          "the results are off by more than ", tolerance);
}

}  // namespace psammos::drivers

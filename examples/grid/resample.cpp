#include "grid/resample.hpp"

#include <fftw3.h>

#include <complex>
#include <psammos/core/error.hpp>
#include <psammos/core/integers.hpp>

namespace psammos::drivers {
namespace {

/// Fourier coefficients of a real function, [z][y][x / 2 + 1].
class Spectrum {
 public:
  explicit Spectrum(const Index3& points)
      : points_(points), values_(std::size_t(points[2]) * points[1] * (points[0] / 2 + 1)) {}

  Spectrum(const Index3& points, Numbers grid) : Spectrum(points) {
    execute(
        fftw_plan_dft_r2c_3d(points[2], points[1], points[0], grid.data(), data(), FFTW_ESTIMATE));
    for (auto& value : values_) value /= double(grid.size());
  }

  /// Adds the waves that both grids hold. An even grid cannot tell its highest wave from the
  /// opposite one, so that wave is left out, unless the other grid is the same along that axis.
  void add(const Spectrum& other, double scale) {
    Index3 low{};
    Index3 high{};
    for (int axis = 0; axis < 3; ++axis) {
      const int fewer = std::min(points_[axis], other.points_[axis]);
      low[axis] = -((fewer - 1) / 2);
      high[axis] = points_[axis] == other.points_[axis] ? fewer / 2 : -low[axis];
    }
    for (int k = low[2]; k <= high[2]; ++k) {
      for (int j = low[1]; j <= high[1]; ++j) {
        for (int i = 0; i <= high[0]; ++i) {
          values_[index(i, j, k)] += scale * other.values_[other.index(i, j, k)];
        }
      }
    }
  }

  Numbers to_grid() && {
    Numbers grid(std::size_t(points_[0]) * points_[1] * points_[2]);
    execute(fftw_plan_dft_c2r_3d(points_[2], points_[1], points_[0], data(), grid.data(),
                                 FFTW_ESTIMATE));
    return grid;
  }

 private:
  static void execute(fftw_plan plan) {
    require(plan != nullptr, "FFTW could not plan a transform");
    fftw_execute(plan);
    fftw_destroy_plan(plan);
  }

  fftw_complex* data() { return reinterpret_cast<fftw_complex*>(values_.data()); }

  std::size_t index(int i, int j, int k) const {
    const std::size_t row = std::size_t(wrap(k, points_[2])) * points_[1] + wrap(j, points_[1]);
    return row * (points_[0] / 2 + 1) + i;
  }

  Index3 points_;
  std::vector<std::complex<double>> values_;
};

}  // namespace

std::vector<Numbers> spread_potential(const std::vector<grid::Level>& levels,
                                      const Numbers& finest) {
  const Spectrum potential(levels.front().points, finest);
  std::vector<Numbers> grids;
  for (const grid::Level& level : levels) {
    Spectrum part(level.points);
    part.add(potential, Lattice(level.step).volume());
    grids.push_back(std::move(part).to_grid());
  }
  return grids;
}

Numbers gather_density(const std::vector<grid::Level>& levels, const std::vector<Numbers>& grids) {
  Spectrum sum(levels.front().points);
  for (std::size_t l = 0; l < levels.size(); ++l) sum.add(Spectrum(levels[l].points, grids[l]), 1);
  return std::move(sum).to_grid();
}

}  // namespace psammos::drivers

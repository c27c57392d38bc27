#define OMPI_SKIP_MPICXX
#include <memory>
#include <spfft/spfft.hpp>

#include "specialist.hpp"

namespace psammos::bench {

std::function<void(const double*, const double*, double*)> plan_spfft(
    const std::array<int, 3>& grid, const std::vector<int>& miller) {
  constexpr int all_threads = -1;
  const auto transform = std::make_shared<spfft::Transform>(
      all_threads, SPFFT_PU_HOST, SPFFT_TRANS_C2C, grid[0], grid[1], grid[2],
      int(miller.size() / 3), SPFFT_INDEX_TRIPLETS, miller.data());
  return [transform, points = std::size_t(grid[0]) * grid[1] * grid[2]](
             const double* psi, const double* potential, double* result) {
    transform->backward(psi, SPFFT_PU_HOST);
    double* values = transform->space_domain_data(SPFFT_PU_HOST);
    for (std::size_t i = 0; i < points; ++i) {
      values[2 * i] *= potential[i];
      values[2 * i + 1] *= potential[i];
    }
    transform->forward(SPFFT_PU_HOST, result, SPFFT_NO_SCALING);
  };
}

}  // namespace psammos::bench

// The library that specialises in sparse transforms: VkFFT on CUDA, and SpFFT on a CPU.
#pragma once

#include <array>
#include <functional>
#include <vector>

namespace psammos::bench {

/// In place on `batch` grids in device memory that are empty beyond `reach` on each axis. The
/// argument tells whether to start from those, with the sign -1, or to go back to them.
std::function<void(bool from_sparse)> plan_vkfft(const std::array<int, 3>& grid,
                                                 const std::array<int, 3>& reach, int batch,
                                                 bool is_double, void* grids, void* stream);

/// Applies a potential to one band, in double precision.
std::function<void(const double* psi, const double* potential, double* result)> plan_spfft(
    const std::array<int, 3>& grid, const std::vector<int>& miller);

}  // namespace psammos::bench

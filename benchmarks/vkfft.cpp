#define VKFFT_BACKEND 1
#include <vkFFT.h>

#include <memory>
#include <psammos/core/error.hpp>

#include "specialist.hpp"

namespace psammos::bench {
namespace {

/// VkFFT keeps pointers to its settings.
struct Plan {
  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { deleteVkFFT(&application); }

  VkFFTApplication application{};
  CUdevice device = 0;
  cudaStream_t stream = nullptr;
  void* buffer = nullptr;
  std::uint64_t bytes = 0;
};

}  // namespace

std::function<void(bool)> plan_vkfft(const std::array<int, 3>& grid,
                                     const std::array<int, 3>& reach, int batch, bool is_double,
                                     void* grids, void* stream) {
  const auto plan = std::make_shared<Plan>();
  require(cuCtxGetDevice(&plan->device) == CUDA_SUCCESS, "VkFFT found no device");
  plan->stream = static_cast<cudaStream_t>(stream);
  plan->buffer = grids;
  plan->bytes = std::uint64_t(is_double ? 16 : 8) * batch * grid[0] * grid[1] * grid[2];
  VkFFTConfiguration settings{};
  settings.FFTdim = 3;
  for (int axis = 0; axis < 3; ++axis) {
    settings.size[axis] = grid[axis];
    settings.performZeropadding[axis] = 1;
    settings.fft_zeropad_left[axis] = reach[axis] + 1;
    settings.fft_zeropad_right[axis] = grid[axis] - reach[axis];
  }
  settings.numberBatches = batch;
  settings.doublePrecision = is_double ? 1 : 0;
  settings.device = &plan->device;
  settings.stream = &plan->stream;
  settings.num_streams = 1;
  settings.buffer = &plan->buffer;
  settings.bufferSize = &plan->bytes;
  const VkFFTResult status = initializeVkFFT(&plan->application, settings);
  require(status == VKFFT_SUCCESS, "VkFFT could not plan, with status ", int(status));
  return [plan](bool from_sparse) {
    VkFFTLaunchParams launch{};
    require(VkFFTAppend(&plan->application, from_sparse ? -1 : 1, &launch) == VKFFT_SUCCESS,
            "VkFFT could not transform");
  };
}

}  // namespace psammos::bench

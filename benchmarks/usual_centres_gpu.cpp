#include <psammos/core/gpu.hpp>
#include <psammos/core/unroll.hpp>

#include "usual_centres.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <cub/device/device_segmented_reduce.cuh>
#endif

namespace psammos::bench {
namespace {

using md_reduce::Centre;
using Machine = Gpu<>;

struct Divide {
  KOKKOS_FUNCTION Centre operator()(const Centre& sum) const {
    return {add({}, sum.position, 1 / sum.mass), sum.mass};
  }
};

template <int Groups>
struct PairKernel {
  static constexpr int threads = 128;
  static constexpr int resident_teams = 1;
  static constexpr int waves = threads / Machine::lanes;

  PSAMMOS_LANE_FUNCTION void operator()() const {
    __shared__ double of_wave[waves][4 * Groups];
    __shared__ bool is_last;
    const int thread = Machine::thread();
    double own[4 * Groups];
    PSAMMOS_UNROLL
    for (int g = 0; g < Groups; ++g) {
      const std::int64_t member = offsets[g] + std::int64_t{Machine::team()} * threads + thread;
      const Centre term = member < offsets[g + 1] ? arrays.weighted(member) : Centre{};
      for (int i = 0; i < 4; ++i) own[4 * g + i] = i < 3 ? term.position[i] : term.mass;
    }
    PSAMMOS_UNROLL
    for (int i = 0; i < 4 * Groups; ++i) {
      for (int mask = 1; mask < Machine::lanes; mask *= 2)
        own[i] += Machine::shuffle_xor(own[i], mask);
      if (Machine::lane() == 0) of_wave[thread / Machine::lanes][i] = own[i];
    }
    Machine::sync_team();
    if (thread == 0) {
      for (int i = 0; i < 4 * Groups; ++i) {
        double sum = 0;
        for (const auto& each : of_wave) sum += each[i];
        Machine::atomic_add(sums + i, sum);
      }
      __threadfence();
      is_last = atomicInc(arrivals, gridDim.x - 1) == gridDim.x - 1;
    }
    Machine::sync_team();
    if (!is_last || thread >= Groups) return;
    volatile double* total = sums + 4 * thread;
    const Centre centre = Divide()({{total[0], total[1], total[2]}, total[3]});
    centres[thread] = centre;
    if (host_visible != nullptr) host_visible[thread] = centre;
    for (int i = 0; i < 4; ++i) total[i] = 0;
  }

  MdArrays arrays;
  std::int64_t offsets[3];
  double* sums;
  unsigned* arrivals;
  Centre* centres;
  Centre* host_visible;
};

#ifdef KOKKOS_ENABLE_CUDA
struct Weigh {
  KOKKOS_FUNCTION Centre operator()(int member) const { return arrays.weighted(member); }
  MdArrays arrays;
};

struct Add {
  KOKKOS_FUNCTION Centre operator()(const Centre& a, const Centre& b) const {
    return {add(a.position, b.position), a.mass + b.mass};
  }
};
#endif

}  // namespace

UsualCentres::UsualCentres(const MdArrays& arrays, const std::vector<std::int64_t>& offsets,
                           bool host_visible)
    : centres("centres", offsets.size() - 1),
      arrays_(arrays),
      offsets_(offsets),
      device_offsets_(upload({}, "offsets", std::vector<int>(offsets.begin(), offsets.end()))),
      host_visible_("host_centres", host_visible ? centres.size() : 0),
      sums_("sums", 8),
      arrivals_("arrivals", 1) {}

void UsualCentres::by_pairs() {
  const ExecutionSpace space;
  for (std::size_t g = 0; g < centres.size(); g += 2) {
    const auto launch = [&](auto count) {
      using Kernel = PairKernel<decltype(count){}>;
      const std::int64_t* own = &offsets_[g];
      const std::int64_t longest = larger(own[1] - own[0], own[count] - own[1]);
      const Kernel kernel{arrays_,
                          {own[0], own[1], own[count]},
                          sums_.data(),
                          arrivals_.data(),
                          centres.data() + g,
                          host_visible_.size() > 0 ? host_visible_.data() + g : nullptr};
      const int teams = int(divide_up<std::int64_t>(longest, Kernel::threads));
      run_gpu_kernel<<<teams, Kernel::threads, 0, stream_of(space)>>>(kernel);
    };
    g + 1 < centres.size() ? launch(Fixed<2>{}) : launch(Fixed<1>{});
  }
}

bool UsualCentres::by_segments() {
#ifdef KOKKOS_ENABLE_CUDA
  const ExecutionSpace space;
  std::size_t bytes = workspace_.size();
  const auto call = [&](void* workspace) {
    require(cub::DeviceSegmentedReduce::Reduce(
                workspace, bytes,
                thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Weigh{arrays_}),
                thrust::make_transform_output_iterator(centres.data(), Divide()),
                int(centres.size()), device_offsets_.data(), device_offsets_.data() + 1, Add(),
                Centre{}, stream_of(space)) == cudaSuccess,
            "CUB failed");
  };
  if (bytes == 0) {
    call(nullptr);
    workspace_ = allocate<char>(space, "workspace", bytes = larger<std::size_t>(bytes, 1));
  }
  call(workspace_.data());
  return true;
#else
  return false;
#endif
}

}  // namespace psammos::bench

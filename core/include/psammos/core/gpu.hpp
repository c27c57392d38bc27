// What a tuned kernel may ask of the hardware, the same for CUDA and HIP. Kernels take this as a
// template parameter, so that the tests can run them on an emulated machine of either width.
#pragma once

#include <psammos/core/gpu_queue.hpp>
#include <psammos/core/matrix_tile.hpp>

namespace psammos {

/// `best` is mma.m16n8k4 from NVIDIA compute capability 9.0, mma.m8n8k4 on 8.x, mfma on AMD from
/// CDNA 2, and plain arithmetic elsewhere.
enum class MatrixInstruction { best, m8n8k4, plain };

template <MatrixInstruction Instruction = MatrixInstruction::best>
struct Gpu {
  using Queue = GpuQueue;
  static constexpr int lanes = gpu_lanes;

  PSAMMOS_LANE_FUNCTION static int team() { return int(blockIdx.x); }
  PSAMMOS_LANE_FUNCTION static int thread() { return int(threadIdx.x); }
  PSAMMOS_LANE_FUNCTION static int team_size() { return int(blockDim.x); }
  PSAMMOS_LANE_FUNCTION static int lane() { return int(threadIdx.x % lanes); }

  /// The team's scratch memory, aligned to 16 bytes.
  PSAMMOS_LANE_FUNCTION static double* scratch() {
    extern __shared__ double2 dynamic_scratch[];
    return reinterpret_cast<double*>(dynamic_scratch);
  }

  PSAMMOS_LANE_FUNCTION static void sync_team() { __syncthreads(); }

  /// For memory that no thread writes while the kernel runs.
  template <class T>
  PSAMMOS_LANE_FUNCTION static T load_read_only(const T* address) {
    return __ldg(address);
  }

  // All lanes must reach a call of the functions below. With a `source` that is the same in all
  // lanes, shuffle is a broadcast.
#ifdef KOKKOS_ENABLE_CUDA
  template <class T>
  PSAMMOS_LANE_FUNCTION static T shuffle(T value, int source) {
    return __shfl_sync(~0U, value, source);
  }
  template <class T>
  PSAMMOS_LANE_FUNCTION static T shuffle_xor(T value, int mask) {
    return __shfl_xor_sync(~0U, value, mask);
  }

  PSAMMOS_LANE_FUNCTION static void atomic_add(double* address, double value) {
    atomicAdd(address, value);
  }
#else
  template <class T>
  PSAMMOS_LANE_FUNCTION static T shuffle(T value, int source) {
    return __shfl(value, source);
  }
  template <class T>
  PSAMMOS_LANE_FUNCTION static T shuffle_xor(T value, int mask) {
    return __shfl_xor(value, mask);
  }

  /// The hardware instruction, which is right for ordinary device memory only.
  PSAMMOS_LANE_FUNCTION static void atomic_add(double* address, double value) {
    unsafeAtomicAdd(address, value);
  }
#endif

  /// C += A B in the layout of MatrixTile.
  PSAMMOS_LANE_FUNCTION static void multiply_add(double (&c)[4],
                                                 const double (&a)[MatrixTile<lanes>::a_count],
                                                 double b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (Instruction == MatrixInstruction::plain) {
      plain_multiply_add<Gpu>(c, a, b);
    } else if constexpr (Instruction == MatrixInstruction::best && __CUDA_ARCH__ >= 900) {
      asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
          "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
          : "d"(a[0]), "d"(a[1]), "d"(b));
    } else {
      PSAMMOS_UNROLL
      for (int half = 0; half < 2; ++half) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(c[2 * half]), "+d"(c[2 * half + 1])
            : "d"(a[half]), "d"(b));
      }
    }
#elif defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || \
    defined(__gfx950__)
    if constexpr (Instruction == MatrixInstruction::plain) {
      plain_multiply_add<Gpu>(c, a, b);
    } else {
      using Four = double __attribute__((ext_vector_type(4)));
      const Four sum =
          __builtin_amdgcn_mfma_f64_16x16x4f64(a[0], b, Four{c[0], c[1], c[2], c[3]}, 0, 0, 0);
      PSAMMOS_UNROLL
      for (int e = 0; e < 4; ++e) c[e] = sum[e];
    }
#else
    plain_multiply_add<Gpu>(c, a, b);
#endif
  }
};

}  // namespace psammos

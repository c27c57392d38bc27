#include <array>
#include <psammos/core/error.hpp>
#include <psammos/core/gpu_queue.hpp>
#include <utility>

namespace psammos {
namespace {

using Stream = PSAMMOS_GPU_API(Stream_t);
using Event = PSAMMOS_GPU_API(Event_t);

#ifdef KOKKOS_ENABLE_CUDA
using Properties = cudaDeviceProp;
constexpr auto scratch_attribute = cudaDevAttrMaxSharedMemoryPerBlockOptin;
int device_of(const ExecutionSpace& space) { return space.cuda_device(); }
#else
using Properties = hipDeviceProp_t;
constexpr auto scratch_attribute = hipDeviceAttributeMaxSharedMemoryPerBlock;
int device_of(const ExecutionSpace& space) { return space.hip_device(); }
#endif

}  // namespace

void check_gpu(PSAMMOS_GPU_API(Error_t) status, const char* doing) {
  if (status == PSAMMOS_GPU_API(Success)) return;
  // Left pending, the error would be blamed on the next call.
  (void)PSAMMOS_GPU_API(GetLastError)();
  fail("GPU error while ", doing, ": ", PSAMMOS_GPU_API(GetErrorString)(status));
}

void select_device(const ExecutionSpace& space) {
  check_gpu(PSAMMOS_GPU_API(SetDevice)(device_of(space)), "selecting the device");
}

int gpu_count() {
  int count = 0;
  check_gpu(PSAMMOS_GPU_API(GetDeviceCount)(&count), "counting the devices");
  return count;
}

bool is_gpu_memory(const void* data) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes memory{};
  check_gpu(cudaPointerGetAttributes(&memory, data), "asking where an array lies");
  return memory.type == cudaMemoryTypeDevice || memory.type == cudaMemoryTypeManaged;
#else
  hipPointerAttribute_t memory{};
  const hipError_t status = hipPointerGetAttributes(&memory, data);
  // Before version 6, HIP answers so for ordinary host memory.
  if (status == hipErrorInvalidValue) return (void)hipGetLastError(), false;
  check_gpu(status, "asking where an array lies");
#if HIP_VERSION_MAJOR < 6
  return memory.memoryType == hipMemoryTypeDevice || memory.isManaged != 0;
#else
  return memory.type == hipMemoryTypeDevice || memory.isManaged != 0;
#endif
#endif
}

struct GpuQueue::Streams {
  /// Made when it is first needed, and only then told of a fork, since small calls use few.
  struct Side {
    Stream stream = nullptr;
    bool follows_fork = false;
    bool has_work = false;
  };

  Streams() = default;
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;
  ~Streams() {
    // A destructor can do nothing about a failure.
    for (const Side& side : sides) {
      if (side.stream != nullptr) (void)PSAMMOS_GPU_API(StreamDestroy)(side.stream);
    }
    for (Event event : {forked, finished}) {
      if (event != nullptr) (void)PSAMMOS_GPU_API(EventDestroy)(event);
    }
  }

  static void mark(Event& event, Stream stream) {
    if (event == nullptr) {
      check_gpu(PSAMMOS_GPU_API(EventCreateWithFlags)(&event, PSAMMOS_GPU_API(EventDisableTiming)),
                "creating an event");
    }
    check_gpu(PSAMMOS_GPU_API(EventRecord)(event, stream), "marking a stream");
  }

  static void follow(Stream stream, Event event) {
    check_gpu(PSAMMOS_GPU_API(StreamWaitEvent)(stream, event, 0), "ordering streams");
  }

  Stream for_launch() {
    Side& side = sides[current];
    if (side.stream == nullptr) {
      check_gpu(
          PSAMMOS_GPU_API(StreamCreateWithPriority)(
              &side.stream, PSAMMOS_GPU_API(StreamNonBlocking), current >= first_urgent ? -1 : 0),
          "creating a stream");
    }
    if (!std::exchange(side.follows_fork, true)) follow(side.stream, forked);
    side.has_work = true;
    return side.stream;
  }

  void join(Stream stream, int first) {
    for (int s = first; s < stream_count; ++s) {
      if (!std::exchange(sides[s].has_work, false)) continue;
      mark(finished, sides[s].stream);
      follow(stream, finished);
    }
  }

  std::array<Side, stream_count> sides{};
  Stream origin = nullptr;
  Event forked = nullptr;
  Event finished = nullptr;
  int current = 0;
  int scratch_limit = 0;
  /// Of the latest fork, as Kokkos Tools name it.
  std::uint32_t instance = 0;
};

GpuQueue::GpuQueue() : streams_(std::make_unique<Streams>()) {}
GpuQueue::~GpuQueue() = default;

std::size_t GpuQueue::scratch_limit(const ExecutionSpace& space) {
  int bytes = 0;
  check_gpu(PSAMMOS_GPU_API(DeviceGetAttribute)(&bytes, scratch_attribute, device_of(space)),
            "asking for the size of scratch memory");
  return bytes;
}

std::string GpuQueue::device_name(const ExecutionSpace& space) {
  Properties properties{};
  check_gpu(PSAMMOS_GPU_API(GetDeviceProperties)(&properties, device_of(space)),
            "asking for the device's name");
  return concat(properties.name, ", device ", device_of(space));
}

void GpuQueue::fork(const ExecutionSpace& space) {
  select_device(space);
  if (streams_->scratch_limit == 0) streams_->scratch_limit = int(scratch_limit(space));
  streams_->instance = Kokkos::Profiling::Experimental::device_id(space);
  streams_->origin = stream_of(space);
  Streams::mark(streams_->forked, streams_->origin);
  for (Streams::Side& side : streams_->sides) side.follows_fork = false;
}

void GpuQueue::join(const ExecutionSpace& space, int first) {
  streams_->join(stream_of(space), first);
}

void GpuQueue::switch_to(int stream) { streams_->current = stream % stream_count; }

void GpuQueue::launch(const char* label, const void* function, int teams, int threads,
                      std::size_t scratch_bytes, void* argument) try {
#ifdef KOKKOS_ENABLE_CUDA
  // Always the limit: the attribute belongs to the function, which other host threads may launch.
  if (scratch_bytes > 0) {
    check_gpu(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   streams_->scratch_limit),
              label);
  }
#endif
  const KernelEvent event(streams_->instance, label);
  Stream stream = streams_->for_launch();
  check_gpu(PSAMMOS_GPU_API(LaunchKernel)(function, dim3(teams), dim3(threads), &argument,
                                          scratch_bytes, stream),
            label);
} catch (const Error&) {
  // The caller's next work, or the freeing of memory, would otherwise run beside earlier launches.
  streams_->join(streams_->origin, 0);
  throw;
}

}  // namespace psammos

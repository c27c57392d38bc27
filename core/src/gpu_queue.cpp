#include <array>
#include <psammos/core/error.hpp>
#include <psammos/core/gpu_queue.hpp>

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
  Streams() = default;
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;
  ~Streams() {
    // A destructor can do nothing about a failure.
    for (Stream stream : side) {
      if (stream != nullptr) (void)PSAMMOS_GPU_API(StreamDestroy)(stream);
    }
    if (event != nullptr) (void)PSAMMOS_GPU_API(EventDestroy)(event);
  }

  void mark(Stream stream) const {
    check_gpu(PSAMMOS_GPU_API(EventRecord)(event, stream), "marking a stream");
  }
  void wait_for_mark(Stream stream) const {
    check_gpu(PSAMMOS_GPU_API(StreamWaitEvent)(stream, event, 0), "ordering streams");
  }

  std::array<Stream, 4> side{};
  Event event = nullptr;
  std::size_t current = 0;
  /// Of the latest fork, as Kokkos Tools name it.
  std::uint32_t instance = 0;
  int scratch_limit = 0;
};

GpuQueue::GpuQueue(const ExecutionSpace& space) : streams_(std::make_unique<Streams>()) {
  streams_->scratch_limit = int(scratch_limit(space));
  select_device(space);
  for (Stream& stream : streams_->side) {
    check_gpu(PSAMMOS_GPU_API(StreamCreateWithFlags)(&stream, PSAMMOS_GPU_API(StreamNonBlocking)),
              "creating a stream");
  }
  check_gpu(
      PSAMMOS_GPU_API(EventCreateWithFlags)(&streams_->event, PSAMMOS_GPU_API(EventDisableTiming)),
      "creating an event");
}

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
  streams_->instance = Kokkos::Profiling::Experimental::device_id(space);
  streams_->mark(stream_of(space));
  for (Stream stream : streams_->side) streams_->wait_for_mark(stream);
}

void GpuQueue::join(const ExecutionSpace& space) {
  for (Stream stream : streams_->side) {
    streams_->mark(stream);
    streams_->wait_for_mark(stream_of(space));
  }
}

void GpuQueue::switch_to(int stream) { streams_->current = stream % streams_->side.size(); }

void GpuQueue::launch(const char* label, const void* function, int teams, int threads,
                      std::size_t scratch_bytes, void* argument) {
#ifdef KOKKOS_ENABLE_CUDA
  // Always the limit: the attribute belongs to the function, which other host threads may launch.
  check_gpu(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 streams_->scratch_limit),
            label);
#endif
  const KernelEvent event(streams_->instance, label);
  Stream stream = streams_->side[streams_->current];
  check_gpu(PSAMMOS_GPU_API(LaunchKernel)(function, dim3(teams), dim3(threads), &argument,
                                          scratch_bytes, stream),
            label);
}

}  // namespace psammos

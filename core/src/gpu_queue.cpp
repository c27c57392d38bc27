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

void check(PSAMMOS_GPU_API(Error_t) status, const char* doing) {
  if (status != PSAMMOS_GPU_API(Success)) {
    fail("GPU error while ", doing, ": ", PSAMMOS_GPU_API(GetErrorString)(status));
  }
}

}  // namespace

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
    check(PSAMMOS_GPU_API(EventRecord)(event, stream), "marking a stream");
  }
  void wait_for_mark(Stream stream) const {
    check(PSAMMOS_GPU_API(StreamWaitEvent)(stream, event, 0), "ordering streams");
  }

  std::array<Stream, 4> side{};
  Event event = nullptr;
  std::size_t current = 0;
  int device = 0;
  int scratch_limit = 0;
};

GpuQueue::GpuQueue(const ExecutionSpace& space) : streams_(std::make_unique<Streams>()) {
  streams_->device = device_of(space);
  streams_->scratch_limit = int(scratch_limit(space));
  check(PSAMMOS_GPU_API(SetDevice)(streams_->device), "selecting the device");
  for (Stream& stream : streams_->side) {
    check(PSAMMOS_GPU_API(StreamCreateWithFlags)(&stream, PSAMMOS_GPU_API(StreamNonBlocking)),
          "creating a stream");
  }
  check(
      PSAMMOS_GPU_API(EventCreateWithFlags)(&streams_->event, PSAMMOS_GPU_API(EventDisableTiming)),
      "creating an event");
}

GpuQueue::~GpuQueue() = default;

std::size_t GpuQueue::scratch_limit(const ExecutionSpace& space) {
  int bytes = 0;
  check(PSAMMOS_GPU_API(DeviceGetAttribute)(&bytes, scratch_attribute, device_of(space)),
        "asking for the size of scratch memory");
  return bytes;
}

std::string GpuQueue::device_name(const ExecutionSpace& space) {
  Properties properties{};
  check(PSAMMOS_GPU_API(GetDeviceProperties)(&properties, device_of(space)),
        "asking for the device's name");
  return concat(properties.name, ", device ", device_of(space));
}

void GpuQueue::fork(const ExecutionSpace& space) {
  check(PSAMMOS_GPU_API(SetDevice)(streams_->device), "selecting the device");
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
  check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             streams_->scratch_limit),
        label);
#endif
  const ProfilingRegion region(label);
  Stream stream = streams_->side[streams_->current];
  check(PSAMMOS_GPU_API(LaunchKernel)(function, dim3(teams), dim3(threads), &argument,
                                      scratch_bytes, stream),
        label);
}

}  // namespace psammos

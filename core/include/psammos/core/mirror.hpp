// For interfaces that take plain pointers.
#pragma once

#include <psammos/core/kokkos.hpp>

namespace psammos {

/// Stands in for one array of the caller's: the array itself if kernels can use it, and
/// otherwise a copy, in memory that later calls reuse.
class Mirror {
 public:
  template <class T>
  DeviceArray<const T> for_reading(const ExecutionSpace& space, const T* data, std::size_t size) {
    return open(space, const_cast<T*>(data), size, Use::read);
  }

  /// The copy waits for `fetch`.
  template <class T>
  DeviceArray<const T> for_reading_later(const ExecutionSpace& space, const T* data,
                                         std::size_t size) {
    return open(space, const_cast<T*>(data), size, Use::read_later);
  }
  void fetch(const ExecutionSpace& space) const;

  /// The call must write every element.
  template <class T>
  DeviceArray<T> for_writing(const ExecutionSpace& space, T* data, std::size_t size) {
    return open(space, data, size, Use::write);
  }

  template <class T>
  DeviceArray<T> for_updating(const ExecutionSpace& space, T* data, std::size_t size) {
    return open(space, data, size, Use::update);
  }

  /// Starts to copy back what was written. Returns whether there was a copy, in which case the
  /// caller may use the array again only after a wait for the instance.
  bool close(const ExecutionSpace& space);

 private:
  enum class Use { read, read_later, write, update };

  template <class T>
  DeviceArray<T> open(const ExecutionSpace& space, T* data, std::size_t size, Use use) {
    return DeviceArray<T>(
        static_cast<T*>(open_bytes(space, data, size * sizeof(T), alignof(T), use)), size);
  }
  void* open_bytes(const ExecutionSpace& space, void* data, std::size_t bytes,
                   std::size_t alignment, Use use);

  DeviceArray<char> device_;
  HostSpan<char> host_;
  bool written_ = false;
};

}  // namespace psammos

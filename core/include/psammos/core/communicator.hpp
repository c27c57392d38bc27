// The ranks that share a piece of work.
#pragma once

#include <functional>
#include <memory>
#include <psammos/core/kokkos.hpp>
#include <psammos/core/lattice.hpp>
#include <span>

#if PSAMMOS_ENABLE_MPI
#include <mpi.h>
#endif

namespace psammos {

/// A run of items.
struct Share {
  std::int64_t first = 0;
  std::int64_t count = 0;

  std::int64_t end() const { return first + count; }
};

/// Where each rank's run starts, and then where the last one ends.
using Starts = std::vector<std::int64_t>;

/// How device memory reaches MPI.
enum class DeviceBuffers {
  /// Through pinned host memory, which every MPI can use.
  staged,
  /// As they are, for an MPI that was built for the GPU.
  direct,
};

namespace detail {
class Transport;
}

/// All ranks must make the same calls in the same order, and calls on copies must not overlap.
/// Those on device memory wait for the instance. With one rank they neither wait nor copy.
class Communicator {
 public:
  /// This process alone. Needs no MPI.
  Communicator() = default;

#if PSAMMOS_ENABLE_MPI
  /// Only collectives are used, so the caller's own messages are safe. `ranks` must outlive this.
  Communicator(MPI_Comm ranks, DeviceBuffers buffers = DeviceBuffers::staged);
  static Communicator from_fortran(MPI_Fint ranks, DeviceBuffers buffers = DeviceBuffers::staged);
#endif

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Cuts `count` items into runs whose lengths differ by at most one.
  Starts even_starts(std::int64_t count) const;
  Share share_of(std::int64_t count) const;
  /// The runs, if this rank's has `own` items.
  Starts starts_with(std::int64_t own) const;

  /// The ranks that give the same `colour`.
  Communicator split(int colour) const;
  /// The ranks that share this one's memory.
  Communicator on_this_node() const;

  /// Runs `step`, which must not communicate. If it throws on any rank, all throw its message.
  void together(const std::function<void()>& step) const;

  /// Replaces values by their sums over the ranks.
  void sum(std::span<double> values) const;
  void sum(std::span<Vector3> vectors) const {
    sum({reinterpret_cast<double*>(vectors.data()), 3 * vectors.size()});
  }
  void sum(const ExecutionSpace& space, const DeviceArray<double>& values) const;
  void sum(const ExecutionSpace& space, const DeviceArray<float>& values) const;

  /// Gives all ranks the values of rank 0.
  template <class T>
  void broadcast(T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    broadcast_bytes(&value, sizeof(T), 0);
  }
  template <class T>
  void broadcast(const ExecutionSpace& space, const DeviceArray<T>& values) const {
    broadcast_bytes(space, values.data(), values.size() * sizeof(T));
  }

  /// Each rank has filled its own run of `values`, and gets the others.
  template <class T>
  void gather(const ExecutionSpace& space, T* values, const Starts& starts) const {
    gather_items(space, values, starts, sizeof(T));
  }

  /// Sends run r of `from` to rank r, and receives run r of `to` from it. With one rank, copies.
  template <class T>
  void exchange(const ExecutionSpace& space, const T* from, const Starts& from_starts, T* to,
                const Starts& to_starts) const {
    exchange_items(space, from, from_starts, to, to_starts, sizeof(T));
  }

 private:
  struct State;
  Communicator(std::unique_ptr<detail::Transport> transport, DeviceBuffers buffers);

  void broadcast_bytes(void* data, std::size_t bytes, int root) const;
  void broadcast_bytes(const ExecutionSpace& space, void* data, std::size_t bytes) const;
  void gather_items(const ExecutionSpace& space, void* items, const Starts& starts,
                    int item_bytes) const;
  void exchange_items(const ExecutionSpace& space, const void* from, const Starts& from_starts,
                      void* to, const Starts& to_starts, int item_bytes) const;

  int rank_ = 0;
  int size_ = 1;
  std::shared_ptr<State> state_;
};

}  // namespace psammos

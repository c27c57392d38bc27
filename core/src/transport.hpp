// The collectives under a Communicator. Behind this interface, programs that pass no communicator
// do not link MPI.
#pragma once

#include <psammos/core/communicator.hpp>

namespace psammos::detail {

class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual std::unique_ptr<Transport> split(int colour) const = 0;
  virtual std::unique_ptr<Transport> on_this_node() const = 0;

  virtual void sum(double* values, std::size_t count) const = 0;
  virtual void sum(float* values, std::size_t count) const = 0;
  virtual void broadcast(char* data, std::size_t bytes, int root) const = 0;
  virtual void gather(char* items, const Starts& starts, int item_bytes) const = 0;
  virtual void exchange(const char* from, const Starts& from_starts, char* to,
                        const Starts& to_starts, int item_bytes) const = 0;
};

}  // namespace psammos::detail

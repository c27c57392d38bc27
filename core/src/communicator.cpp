#include <algorithm>
#include <numeric>
#include <psammos/core/error.hpp>

#include "transport.hpp"

namespace psammos {
namespace {

using PinnedBytes = Kokkos::View<char*, PinnedSpace>;

/// Device memory in a form that MPI can use.
class Message {
 public:
  /// With no `stage`, MPI uses the memory itself.
  Message(const ExecutionSpace& space, const void* data, std::size_t bytes, PinnedBytes* stage)
      : space_(space), device_(static_cast<char*>(const_cast<void*>(data)), bytes), stage_(stage) {
    if (stage == nullptr || stage->size() >= bytes) return;
    *stage = {};
    *stage = PinnedBytes(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("psammos::core::message")),
        bytes);
  }

  char* data() const { return stage_ == nullptr ? device_.data() : stage_->data(); }

  void load(std::size_t first, std::size_t end) const {
    const Kokkos::pair range(first, end);
    if (stage_ != nullptr)
      Kokkos::deep_copy(space_, Kokkos::subview(*stage_, range), Kokkos::subview(device_, range));
    wait_for(space_);
  }

  void store() const {
    if (stage_ == nullptr) return;
    const Kokkos::pair range(std::size_t{0}, device_.size());
    Kokkos::deep_copy(space_, device_, Kokkos::subview(*stage_, range));
    // The next message may use the stage from another instance.
    wait_for(space_);
  }

 private:
  const ExecutionSpace& space_;
  DeviceArray<char> device_;
  PinnedBytes* stage_;
};

}  // namespace

struct Communicator::State {
  Message message(const ExecutionSpace& space, const void* data, std::size_t bytes, int stage = 0) {
    return {space, data, bytes,
            on_gpu && buffers == DeviceBuffers::staged ? stages + stage : nullptr};
  }

  template <class T>
  void sum(const ExecutionSpace& space, const DeviceArray<T>& values) {
    const Message all = message(space, values.data(), values.size() * sizeof(T));
    all.load(0, values.size() * sizeof(T));
    transport->sum(reinterpret_cast<T*>(all.data()), values.size());
    all.store();
  }

  std::unique_ptr<detail::Transport> transport;
  DeviceBuffers buffers;
  PinnedBytes stages[2] = {};
};

Communicator::Communicator(std::unique_ptr<detail::Transport> transport, DeviceBuffers buffers)
    : rank_(transport->rank()),
      size_(transport->size()),
      state_(std::make_shared<State>(State{std::move(transport), buffers})) {}

Starts Communicator::even_starts(std::int64_t count) const {
  Starts starts(size_ + 1);
  for (int r = 0; r <= size_; ++r)
    starts[r] = count / size_ * r + std::min<std::int64_t>(r, count % size_);
  return starts;
}

Share Communicator::share_of(std::int64_t count) const {
  const Starts starts = even_starts(count);
  return {starts[rank_], starts[rank_ + 1] - starts[rank_]};
}

Starts Communicator::starts_with(std::int64_t own) const {
  std::vector<double> counts(size_ + 1);
  counts[rank_ + 1] = double(own);
  sum(counts);
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return {counts.begin(), counts.end()};
}

Communicator Communicator::split(int colour) const {
  require(colour >= 0, "colour must not be negative");
  return size_ == 1 ? *this : Communicator(state_->transport->split(colour), state_->buffers);
}

Communicator Communicator::on_this_node() const {
  return size_ == 1 ? *this : Communicator(state_->transport->on_this_node(), state_->buffers);
}

void Communicator::together(const std::function<void()>& step) const {
  if (size_ == 1) return step();
  std::string message;
  try {
    step();
  } catch (const std::exception& error) {
    message = concat("rank ", rank_, ": ", error.what());
  }
  const Starts starts = starts_with(std::int64_t(message.size()));
  if (starts.back() == 0) return;
  const auto after_first = std::ranges::upper_bound(starts, 0);
  message.resize(*after_first);
  broadcast_bytes(message.data(), message.size(), int(after_first - starts.begin()) - 1);
  fail(message);
}

void Communicator::sum(std::span<double> values) const {
  if (size_ > 1) state_->transport->sum(values.data(), values.size());
}

void Communicator::sum(const ExecutionSpace& space, const DeviceArray<double>& values) const {
  if (size_ > 1) state_->sum(space, values);
}

void Communicator::sum(const ExecutionSpace& space, const DeviceArray<float>& values) const {
  if (size_ > 1) state_->sum(space, values);
}

void Communicator::broadcast_bytes(void* data, std::size_t bytes, int root) const {
  if (size_ > 1) state_->transport->broadcast(static_cast<char*>(data), bytes, root);
}

void Communicator::broadcast_bytes(const ExecutionSpace& space, void* data,
                                   std::size_t bytes) const {
  if (size_ == 1) return;
  const Message all = state_->message(space, data, bytes);
  all.load(0, rank_ == 0 ? bytes : 0);
  state_->transport->broadcast(all.data(), bytes, 0);
  if (rank_ > 0) all.store();
}

void Communicator::gather_items(const ExecutionSpace& space, void* items, const Starts& starts,
                                int item_bytes) const {
  require(int(starts.size()) == size_ + 1 && starts[0] == 0,
          "starts must begin with 0 and have one more entry than there are ranks");
  if (size_ == 1) return;
  const Message all = state_->message(space, items, starts.back() * item_bytes);
  all.load(starts[rank_] * item_bytes, starts[rank_ + 1] * item_bytes);
  state_->transport->gather(all.data(), starts, item_bytes);
  all.store();
}

void Communicator::exchange_items(const ExecutionSpace& space, const void* from,
                                  const Starts& from_starts, void* to, const Starts& to_starts,
                                  int item_bytes) const {
  for (const Starts* starts : {&from_starts, &to_starts}) {
    require(int(starts->size()) == size_ + 1 && starts->front() == 0,
            "starts must begin with 0 and have one more entry than there are ranks");
  }
  const std::size_t sent_bytes = from_starts.back() * item_bytes;
  const std::size_t received_bytes = to_starts.back() * item_bytes;
  if (size_ == 1) {
    return Kokkos::deep_copy(space, DeviceArray<char>(static_cast<char*>(to), received_bytes),
                             DeviceArray<const char>(static_cast<const char*>(from), sent_bytes));
  }
  const Message sent = state_->message(space, from, sent_bytes);
  const Message received = state_->message(space, to, received_bytes, 1);
  sent.load(0, sent_bytes);
  state_->transport->exchange(sent.data(), from_starts, received.data(), to_starts, item_bytes);
  received.store();
}

}  // namespace psammos

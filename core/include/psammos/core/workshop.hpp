// For objects that are set up again and again: their arrays take the memory of the last time's.
// On a GPU, allocating and freeing take longer than a small set-up, and a CPU has to clear new
// pages.
#pragma once

#include <any>
#include <memory>
#include <psammos/core/kokkos.hpp>

namespace psammos {

/// Holds on to the arrays that it hands out. One that nobody else holds can be handed out again,
/// so all work on them must be ordered on one instance.
class Recycler {
 public:
  /// Uninitialised, and with at least `size` elements.
  template <class T>
  DeviceArray<T> take(const ExecutionSpace& space, const std::string& label, std::size_t size) {
    if (Kept* kept = best_fit(label, typeid(DeviceArray<T>), size * sizeof(T))) {
      kept->round = round_;
      return std::any_cast<DeviceArray<T>>(kept->array);
    }
    // The next time will need about as much, but perhaps a little more.
    auto array = allocate<T>(space, label, size + size / 16 + 1);
    const auto holders = [](const std::any& own) {
      return std::any_cast<const DeviceArray<T>&>(own).use_count();
    };
    kept_.push_back({label, array, holders, array.data(), array.size() * sizeof(T), round_});
    return array;
  }

  /// The array that starts here is not handed out again.
  void forget(const void* data);

  /// The one T that all set-ups share, for things like streams.
  template <class T>
  std::shared_ptr<T> shared() {
    for (const std::any& object : shared_) {
      if (const auto* found = std::any_cast<std::shared_ptr<T>>(&object)) return *found;
    }
    return std::any_cast<std::shared_ptr<T>>(shared_.emplace_back(std::make_shared<T>()));
  }

  /// A copy that lasts until the set-up ends.
  template <class T>
  HostSpan<const T> keep_copy(const std::vector<T>& host) {
    const auto copy = std::make_shared<const std::vector<T>>(host);
    copies_.push_back(copy);
    return HostSpan<const T>(copy->data(), copy->size());
  }

  void begin_set_up();
  /// Waits for `space`. Frees what has not been taken since the end of the set-up before, and this
  /// one's temporary arrays beyond `most_idle_bytes`.
  void end_set_up(const ExecutionSpace& space,
                  std::size_t most_idle_bytes = std::size_t{256} << 20);

 private:
  struct Kept {
    bool is_idle() const { return holders(array) == 1; }

    std::string label;
    std::any array;
    int (*holders)(const std::any&);
    const void* data;
    std::size_t bytes;
    /// When it was last taken.
    std::int64_t round;
  };

  Kept* best_fit(const std::string& label, const std::type_info& type, std::size_t bytes);

  std::vector<std::shared_ptr<const void>> copies_;
  std::vector<std::any> shared_;
  std::vector<Kept> kept_;
  /// Even during a set-up, and odd between two.
  std::int64_t round_ = 0;
};

/// An instance, with a recycler or none. The functions below stand in for those of an instance.
struct Workshop {
  Workshop(const ExecutionSpace& space, std::shared_ptr<Recycler> from = {})
      : instance(space), recycler(std::move(from)) {}
  operator const ExecutionSpace&() const { return instance; }

  template <class T>
  std::shared_ptr<T> shared() const {
    return recycler ? recycler->shared<T>() : std::make_shared<T>();
  }

  ExecutionSpace instance;
  std::shared_ptr<Recycler> recycler;
};

template <class T>
DeviceArray<T> allocate(const Workshop& space, const std::string& label, std::size_t size) {
  return space.recycler ? head(space.recycler->take<T>(space, label, size), size)
                        : allocate<T>(space.instance, label, size);
}

template <class T>
void reserve(const Workshop& space, const char* label, DeviceArray<T>& array, std::size_t size) {
  if (!space.recycler) return reserve(space.instance, label, array, size);
  if (array.size() >= size) return;
  if (array.size() > 0) wait_for(space);
  space.recycler->forget(array.data());
  array = {};
  array = space.recycler->take<T>(space, label, size);
}

/// With a recycler, a short array is not waited for: a wait takes longer than a copy.
template <class T>
DeviceArray<T> upload(const Workshop& space, const std::string& label, const std::vector<T>& host) {
  auto device = allocate<T>(space, label, host.size());
  if (!space.recycler || host.size() * sizeof(T) > std::size_t{64} << 10)
    return upload(space.instance, label.c_str(), host, device);
  Kokkos::deep_copy(space.instance, device, space.recycler->keep_copy(host));
  return device;
}

}  // namespace psammos

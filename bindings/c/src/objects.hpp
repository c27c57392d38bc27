// The objects behind handles, and the passage from exceptions to status codes.
#pragma once

#include <psammos/psammos.h>

#include <psammos/core/communicator.hpp>
#include <psammos/core/error.hpp>
#include <psammos/core/mirror.hpp>

namespace psammos::c {

/// A failure with a status of its own.
struct StatusError : Error {
  StatusError(psammos_status code, const std::string& message) : Error(message), status(code) {}
  psammos_status status;
};

struct Context {
  ExecutionSpace space;
  int index_base = 0;
  Communicator ranks{};
};

struct Object {
  explicit Object(const Context& made_on) : context(made_on) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  std::int64_t id = 0;
  Context context;
  /// One for each array of a call, in order.
  std::vector<Mirror> mirrors;
};

struct ContextObject : Object {
  using Object::Object;
};

/// Ids are never used twice, so a stale handle is always caught.
std::int64_t adopt(std::shared_ptr<Object> object);
/// Null if there is none.
std::shared_ptr<Object> find_object(std::int64_t id);
void discard(std::int64_t id);

int report(psammos_status status, const char* call, const char* message) noexcept;

template <class Body>
int guarded(const char* call, const Body& body) noexcept {
  try {
    body();
    return PSAMMOS_SUCCESS;
  } catch (const StatusError& error) {
    return report(error.status, call, error.what());
  } catch (const std::exception& error) {
    return report(PSAMMOS_ERROR, call, error.what());
  }
}

template <class Kind>
std::shared_ptr<Kind> object_of(std::int64_t id) {
  auto object = std::dynamic_pointer_cast<Kind>(find_object(id));
  if (!object) throw StatusError(PSAMMOS_BAD_HANDLE, "the handle is not that of a live object");
  return object;
}

using Value = Kokkos::complex<double>;

inline Value* as_complex(double* pairs) { return reinterpret_cast<Value*>(pairs); }
inline const Value* as_complex(const double* pairs) {
  return reinterpret_cast<const Value*>(pairs);
}

/// The arrays of one call. Counts may be negative, and pointers null, since they are checked here.
class Arrays {
 public:
  explicit Arrays(Object& object) : object_(object), space_(object.context.space) {}

  template <class T>
  DeviceArray<const T> in(const T* data, std::int64_t count, const char* name) {
    return next(data, count, name).for_reading(space_, data, count);
  }
  template <class T>
  DeviceArray<T> out(T* data, std::int64_t count, const char* name) {
    return next(data, count, name).for_writing(space_, data, count);
  }
  template <class T>
  DeviceArray<T> in_out(T* data, std::int64_t count, const char* name) {
    return next(data, count, name).for_updating(space_, data, count);
  }

  /// For what the C++ interface takes on the host. T may be several of the caller's numbers.
  template <class T, class Number>
  std::vector<T> to_host(const Number* data, std::int64_t count, const char* name) {
    return download(space_, in(reinterpret_cast<const T*>(data), count, name));
  }
  std::vector<int> indices_on_host(const int* data, std::int64_t count, const char* name);

  /// A copy that starts at 0, and that the object may keep.
  DeviceArray<int> own_indices(const int* data, std::int64_t count, const char* name);

  /// For what the C++ interface returns. T is made of doubles, and a null `data` is skipped.
  template <class T>
  void give(const std::vector<T>& values, double* data) {
    if (data == nullptr) return;
    DeviceArray<T> place = out(reinterpret_cast<T*>(data), values.size(), "");
    upload(space_, "psammos::c::result", values, place);
  }
  template <class T>
  void give(const DeviceArray<const T>& values, double* data) {
    if (data != nullptr)
      Kokkos::deep_copy(space_, out(reinterpret_cast<T*>(data), values.size(), ""), values);
  }

  /// Copies outputs back to the host. Returns whether all work is done.
  bool finish();

 private:
  Mirror& next(const void* data, std::int64_t count, const char* name);

  Object& object_;
  const ExecutionSpace& space_;
  std::size_t used_ = 0;
};

/// Runs body(object, arrays).
template <class Kind, class Body>
int with_object(const char* call, std::int64_t id, const Body& body) noexcept {
  return guarded(call, [&] {
    const std::shared_ptr<Kind> object = object_of<Kind>(id);
    Arrays arrays(*object);
    body(*object, arrays);
    arrays.finish();
  });
}

/// Makes an object on a context, and lets fill(object, arrays) set it up.
template <class Kind, class Handle, class Fill>
int create(const char* call, psammos_context context, Handle* handle, const Fill& fill) noexcept {
  return guarded(call, [&] {
    require(handle != nullptr, "the place for the handle is NULL");
    handle->id = 0;
    const auto object = std::make_shared<Kind>(object_of<ContextObject>(context.id)->context);
    Arrays arrays(*object);
    fill(*object, arrays);
    arrays.finish();
    handle->id = adopt(object);
  });
}

template <class Kind>
int destroy(const char* call, std::int64_t id) noexcept {
  return guarded(call, [&] {
    object_of<Kind>(id);
    discard(id);
  });
}

}  // namespace psammos::c

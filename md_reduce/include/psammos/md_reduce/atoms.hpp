// An MD engine's arrays, described where they lie. Nothing here owns or copies memory.
#pragma once

#include <psammos/core/error.hpp>
#include <psammos/core/integers.hpp>
#include <psammos/core/kokkos.hpp>
#include <psammos/core/lattice.hpp>

namespace psammos::md_reduce {

namespace detail {

template <class View>
auto* device_data(const View& view) {
  static_assert(
      Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible);
  return view.data();
}

}  // namespace detail

/// Three numbers per atom.
template <class T>
struct Triples {
  Triples() = default;

  /// A View of (n, 3) in any layout. Further columns are left alone.
  template <class... Properties>
  Triples(const Kokkos::View<Properties...>& view) : stride(view.stride(0)), size(view.extent(0)) {
    static_assert(int(Kokkos::View<Properties...>::traits::rank) == 2);
    require(view.extent(1) >= 3, "the View '", view.label(), "' must be (atoms, 3)");
    for (int axis = 0; axis < 3; ++axis)
      first[axis] = detail::device_data(view) + axis * view.stride(1);
  }

  template <class View>
  Triples(const View& x, const View& y, const View& z)
      : first{detail::device_data(x), y.data(), z.data()}, stride(x.stride(0)), size(x.extent(0)) {
    static_assert(int(View::traits::rank) == 1);
    for (const View* other : {&y, &z}) {
      require(other->extent(0) == x.extent(0) && other->stride(0) == x.stride(0), "the Views '",
              x.label(), "' and '", other->label(), "' differ in length or stride");
    }
  }

  T* first[3] = {};
  std::int64_t stride = 0;
  std::int64_t size = 0;
};

/// One float or double per atom.
struct Masses {
  template <class... Properties>
  Masses(const Kokkos::View<Properties...>& view)
      : data(detail::device_data(view)),
        stride(view.stride(0)),
        size(view.extent(0)),
        single(sizeof(*view.data()) == sizeof(float)) {
    using View = Kokkos::View<Properties...>;
    static_assert(int(View::traits::rank) == 1 &&
                  std::is_floating_point_v<typename View::value_type> &&
                  sizeof(typename View::value_type) <= sizeof(double));
  }

  const void* data;
  std::int64_t stride;
  std::int64_t size;
  bool single;
};

/// How image counts unwrap a position. The engines differ, so there is no default.
enum class ImageSign {
  /// position + count times lattice vector
  lammps = 1,
  /// position - count times lattice vector
  namd = -1,
};

/// How often each atom has crossed the cell along each lattice vector.
class Images {
 public:
  enum class Kind { none, int8, int16, int32, int64, packed32, packed64 };

  /// For positions that are unwrapped already.
  static Images none() { return {}; }

  /// Signed integers of any width, in one View of (n, 3) or in three.
  template <class View, class... Others>
  Images(ImageSign image_sign, const View& view, const Others&... others) : sign(int(image_sign)) {
    using Count = View::non_const_value_type;
    static_assert(std::is_integral_v<Count> && std::is_signed_v<Count>);
    const Triples<const Count> counts(view, others...);
    kind = sizeof(Count) == 1   ? Kind::int8
           : sizeof(Count) == 2 ? Kind::int16
           : sizeof(Count) == 4 ? Kind::int32
                                : Kind::int64;
    for (int axis = 0; axis < 3; ++axis) first[axis] = counts.first[axis];
    stride = counts.stride;
    size = counts.size;
  }

  /// LAMMPS's imageint: three biased counts of 10 bits in 32, or of 21 bits in 64.
  template <class View>
  static Images packed(ImageSign image_sign, const View& view) {
    using Word = View::non_const_value_type;
    static_assert(int(View::traits::rank) == 1 && std::is_integral_v<Word> && sizeof(Word) >= 4);
    Images images;
    images.kind = sizeof(Word) == 4 ? Kind::packed32 : Kind::packed64;
    images.sign = int(image_sign);
    images.first[0] = detail::device_data(view);
    images.stride = view.stride(0);
    images.size = view.extent(0);
    return images;
  }

  Kind kind = Kind::none;
  int sign = 0;
  const void* first[3] = {};
  std::int64_t stride = 0;
  std::int64_t size = INT64_MAX;

 private:
  Images() = default;
};

struct Atoms {
  Triples<const double> positions;
  Masses masses;
  Images images;
  Lattice cell;
};

}  // namespace psammos::md_reduce

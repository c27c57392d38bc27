#include <algorithm>
#include <array>
#include <psammos/md_reduce/restraints.hpp>

#include "objects.hpp"

namespace {

using namespace psammos;
using namespace psammos::c;
using namespace psammos::md_reduce;

struct GroupsObject : Object {
  using Object::Object;

  std::unique_ptr<Groups> groups;
  std::unique_ptr<Restraints> restraints;
};

struct Members {
  Members(Arrays& arrays, int count, const int* sizes, const int* list) : offsets(1) {
    for (const int size : arrays.to_host<int>(sizes, count, "sizes")) {
      require(size >= 0, "sizes[", offsets.size() - 1, "] is negative");
      offsets.push_back(offsets.back() + size);
    }
    if (list != nullptr) indices = arrays.own_indices(list, offsets.back(), "indices");
  }

  std::vector<std::int64_t> offsets;
  DeviceArray<int> indices;
};

template <class T>
using Strided = Kokkos::View<T*, Kokkos::LayoutStride, MemorySpace>;

/// Axes that are interleaved travel as one array.
template <class T>
std::array<Strided<T>, 3> axes_of(Arrays& arrays, const std::array<T*, 3>& first, int count,
                                  int stride, const char* name) {
  require(count >= 0 && stride > 0, name, " needs a count of at least 0 and a positive stride");
  const std::int64_t reach = count == 0 ? 0 : std::int64_t{count - 1} * stride + 1;
  const auto open = [&](T* data, std::int64_t size) {
    if constexpr (std::is_const_v<T>) {
      return arrays.in(data, size, name).data();
    } else {
      return arrays.in_out(data, size, name).data();
    }
  };
  const auto [low, high] = std::minmax({first[0], first[1], first[2]}, std::less<>());
  const bool together = low != nullptr && high - low < reach;
  T* all = together ? open(low, high - low + reach) : nullptr;
  std::array<Strided<T>, 3> axes;
  for (int axis = 0; axis < 3; ++axis) {
    axes[axis] = Strided<T>(together ? all + (first[axis] - low) : open(first[axis], reach),
                            Kokkos::LayoutStride(count, stride));
  }
  return axes;
}

template <class Count>
Images images_as(Arrays& arrays, const psammos_atoms& atoms, bool packed = false) {
  require(atoms.image_sign == PSAMMOS_SIGN_LAMMPS || atoms.image_sign == PSAMMOS_SIGN_NAMD,
          "atoms.image_sign is not one of psammos_image_sign");
  const auto axis = [&](int i) { return static_cast<const Count*>(atoms.images[packed ? 0 : i]); };
  const auto [x, y, z] = axes_of<const Count>(arrays, {axis(0), axis(1), axis(2)}, atoms.count,
                                              atoms.image_stride, "atoms.images");
  if constexpr (sizeof(Count) >= 4) {
    if (packed) return Images::packed(ImageSign(atoms.image_sign), x);
  }
  return {ImageSign(atoms.image_sign), x, y, z};
}

Images images_of(Arrays& arrays, const psammos_atoms& atoms) {
  switch (atoms.image_kind) {
    case PSAMMOS_IMAGES_NONE:
      return Images::none();
    case PSAMMOS_IMAGES_INT8:
      return images_as<std::int8_t>(arrays, atoms);
    case PSAMMOS_IMAGES_INT16:
      return images_as<std::int16_t>(arrays, atoms);
    case PSAMMOS_IMAGES_INT32:
    case PSAMMOS_IMAGES_PACKED32:
      return images_as<std::int32_t>(arrays, atoms, atoms.image_kind == PSAMMOS_IMAGES_PACKED32);
    case PSAMMOS_IMAGES_INT64:
    case PSAMMOS_IMAGES_PACKED64:
      return images_as<std::int64_t>(arrays, atoms, atoms.image_kind == PSAMMOS_IMAGES_PACKED64);
    default:
      fail("atoms.image_kind is not one of psammos_images");
  }
}

md_reduce::Atoms atoms_of(Arrays& arrays, const psammos_atoms* given) {
  require(given != nullptr, "atoms is NULL");
  const psammos_atoms& atoms = *given;
  require(atoms.mass_bytes == 4 || atoms.mass_bytes == 8, "atoms.mass_bytes must be 4 or 8");
  const auto [x, y, z] = axes_of<const double>(arrays, std::to_array(atoms.positions), atoms.count,
                                               atoms.position_stride, "atoms.positions");
  const auto masses = [&]<class Real>(Real) {
    return Masses(arrays.in(static_cast<const Real*>(atoms.masses), atoms.count, "atoms.masses"));
  };
  Matrix3 cell{};
  for (int i = 0; i < 9; ++i) cell[i / 3][i % 3] = atoms.cell[i];
  return {{x, y, z},
          atoms.mass_bytes == 4 ? masses(0.F) : masses(0.0),
          images_of(arrays, atoms),
          atoms.image_kind == PSAMMOS_IMAGES_NONE ? Lattice() : Lattice(cell, "atoms.cell")};
}

/// Results that the host can read at once must not hide a group with no centre.
template <class Body>
int with(const char* call, psammos_groups handle, const Body& body) {
  return with_object<GroupsObject>(call, handle.id, [&](GroupsObject& object, Arrays& arrays) {
    body(object, arrays);
    if (arrays.finish()) object.groups->wait(object.context.space);
  });
}

}  // namespace

int psammos_groups_create(psammos_context context, int count, const int* sizes, const int* indices,
                          psammos_groups* groups) {
  return create<GroupsObject>(__func__, context, groups, [&](GroupsObject& object, Arrays& arrays) {
    const Members members(arrays, count, sizes, indices);
    object.groups = std::make_unique<Groups>(object.context.space, members.offsets, members.indices,
                                             GroupOptions{.ranks = object.context.ranks});
  });
}

int psammos_groups_destroy(psammos_groups groups) {
  return destroy<GroupsObject>(__func__, groups.id);
}

int psammos_groups_set_members(psammos_groups groups, const int* sizes, const int* indices) {
  return with(__func__, groups, [&](GroupsObject& object, Arrays& arrays) {
    const Members members(arrays, object.groups->size(), sizes, indices);
    object.groups->set_members(object.context.space, members.offsets, members.indices);
  });
}

int psammos_groups_compute(psammos_groups groups, const psammos_atoms* atoms, double* centres,
                           double* gyrations) {
  return with(__func__, groups, [&](GroupsObject& object, Arrays& arrays) {
    require(centres != nullptr, "centres is NULL");
    if (gyrations == nullptr) {
      object.groups->compute_centres(object.context.space, atoms_of(arrays, atoms));
    } else {
      object.groups->compute_gyration(object.context.space, atoms_of(arrays, atoms));
    }
    arrays.give(object.groups->centres(), centres);
    arrays.give(object.groups->gyrations(), gyrations);
  });
}

int psammos_groups_set_springs(psammos_groups groups, int count, const psammos_spring* springs) {
  return with(__func__, groups, [&](GroupsObject& object, Arrays& arrays) {
    const int base = object.context.index_base;
    std::vector<Spring> list;
    for (const psammos_spring& given : arrays.to_host<psammos_spring>(springs, count, "springs")) {
      require(given.a >= base && (given.b >= base || given.b == PSAMMOS_POINT), "springs[",
              list.size(), "] names a group below the index base");
      list.push_back({given.a - base,
                      given.b == PSAMMOS_POINT ? Spring::point : given.b - base,
                      given.stiffness,
                      {given.offset[0], given.offset[1], given.offset[2]},
                      given.length});
    }
    object.restraints = std::make_unique<Restraints>(object.context.space, *object.groups, list);
  });
}

int psammos_groups_apply_springs(psammos_groups groups, const psammos_atoms* atoms, double* force_x,
                                 double* force_y, double* force_z, int force_stride, double* totals,
                                 double* springs) {
  return with(__func__, groups, [&](GroupsObject& object, Arrays& arrays) {
    require(object.restraints != nullptr, "the springs have not been set");
    const md_reduce::Atoms engine = atoms_of(arrays, atoms);
    const auto [x, y, z] =
        axes_of<double>(arrays, {force_x, force_y, force_z}, atoms->count, force_stride, "forces");
    object.restraints->apply(object.context.space, engine, {x, y, z});
    arrays.give(object.restraints->totals(), totals);
    arrays.give(object.restraints->springs(), springs);
  });
}

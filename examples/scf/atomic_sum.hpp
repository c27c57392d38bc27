// A field that is one spherical function per species, summed over the atoms.
#pragma once

#include <functional>
#include <psammos/planewave/radial.hpp>

#include "scf/fields.hpp"
#include "scf/input.hpp"

namespace psammos::scf {

struct Structure {
  Structure(const Sphere& g_sphere, const Input& input);

  Sphere sphere;
  std::vector<int> species;
  std::vector<Vector3> positions;
  /// By species, the sum over its atoms of exp(-i G . position).
  std::vector<Field> factors;
};

class AtomicSum {
 public:
  /// The function's integral over space with exp(-i q . r).
  using Form = std::function<planewave::RadialTable::Sample(int species, double q)>;

  AtomicSum(const Structure& structure, const Form& form);

  const Field& field() const { return field_; }

  /// -dE/dR for E = the integral of this field times `other`.
  Forces forces(const Field& other) const;

  /// -(dE/d strain) / volume, with `other` spread like a density.
  Matrix3 stress(const Field& other) const;

 private:
  const Structure& structure_;
  /// By species and shell.
  std::vector<DeviceArray<planewave::RadialTable::Sample>> forms_;
  Field field_;
};

}  // namespace psammos::scf

#pragma once

#include <deque>

#include "scf/fields.hpp"
#include "scf/input.hpp"

namespace psammos::scf {

/// Anderson's mixing of densities, which minimises the Hartree energy of the residual.
class Mixer {
 public:
  Mixer(const Sphere& sphere, const Input& input, const Field& first_density);

  /// The next input density. `residual` is output minus input.
  Field next(const Field& input, const Field& residual);

 private:
  struct Step {
    Field input;
    Field residual;
  };

  const Sphere& sphere_;
  double fraction_;
  std::size_t history_;
  double screening_;
  double least_factor_;
  /// The latest first.
  std::deque<Step> steps_;
};

}  // namespace psammos::scf

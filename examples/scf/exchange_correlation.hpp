#pragma once

#include <psammos/core/communicator.hpp>

#include "scf/fields.hpp"
#include "scf/functional.hpp"

namespace psammos::scf {

struct ExchangeCorrelation {
  double energy = 0;
  Field potential;
  /// The part of the stress that comes from the gradient's direction.
  Matrix3 gradient_stress{};
};

/// `density` includes the core's.
ExchangeCorrelation exchange_correlation(const Functional& functional, const Sphere& sphere,
                                         const Grid& grid, const Field& density,
                                         const Communicator& ranks);

}  // namespace psammos::scf

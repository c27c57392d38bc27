#pragma once

#include <vector>

namespace psammos {

/// The real solid harmonic r^l Y_lm as coefficients of the monomials of degree l.
///
/// Y_lm is orthonormal on the sphere and has no Condon-Shortley phase. Negative m go with sines:
/// for l = 1, m = -1, 0 and 1 are positive multiples of y, z and x.
std::vector<double> solid_harmonic(int l, int m);

}  // namespace psammos

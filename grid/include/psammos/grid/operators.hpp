#pragma once

#include <array>

namespace psammos::grid {

/// What collocate makes of a pair of functions a and b, centred at A and B. The values are those
/// of CP2K's grid_func.
enum class Operator {
  /// a b
  ab = 100,
  /// (1/2) grad a . grad b
  dadb = 200,
  /// a d_i b - (d_i a) b
  adb_minus_dab_x = 301,
  adb_minus_dab_y,
  adb_minus_dab_z,
  /// (r - B)_j (a d_i b - (d_i a) b), named by i, then j
  ardb_minus_darb_xx = 411,
  ardb_minus_darb_xy,
  ardb_minus_darb_xz,
  ardb_minus_darb_yx = 421,
  ardb_minus_darb_yy,
  ardb_minus_darb_yz,
  ardb_minus_darb_zx = 431,
  ardb_minus_darb_zy,
  ardb_minus_darb_zz,
  /// d_i (a b)
  dab_plus_adb_x = 501,
  dab_plus_adb_y,
  dab_plus_adb_z,
  /// (d_i a) (d_i b)
  dx = 601,
  dy,
  dz,
  /// (d_i d_j a) (d_i d_j b)
  dxdy = 701,
  dydz,
  dzdx,
  dxdx = 801,
  dydy,
  dzdz,
  /// -(d_i a) b
  dab_x = 901,
  dab_y,
  dab_z,
  /// -a d_i b
  adb_x,
  adb_y,
  adb_z,
  /// 2 alpha (r - A)_i a b, where alpha is the exponent of a
  core_x = 1001,
  core_y,
  core_z,
};

const std::array<Operator, 35>& all_operators();

}  // namespace psammos::grid

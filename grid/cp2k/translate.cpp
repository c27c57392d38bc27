#include "translate.hpp"

#include <psammos/core/monomials.hpp>

namespace psammos::cp2k {

grid::BasisSet translate(const BasisSet& basis) {
  grid::BasisSet result{basis.function_count, {}};
  for (std::ptrdiff_t s = 0; s < basis.set_count; ++s) {
    grid::ShellSet& set = result.sets.emplace_back();
    const int primitives = basis.primitive_counts[s];
    // The soft bases of GAPW keep sets that have lost all their primitives.
    if (primitives == 0 || basis.function_counts[s] == 0) {
      set.exponents.assign(primitives, 1);
      continue;
    }
    set.l_min = basis.l_min[s];
    set.l_max = basis.l_max[s];
    set.first_function = basis.first_functions[s] - 1;
    set.function_count = basis.function_counts[s];
    require(0 <= set.l_max && set.l_max <= grid::max_angular_momentum, "basis_sets: lmax is ",
            set.l_max, "; the limit is ", grid::max_angular_momentum);
    require(primitives > 0 && primitives <= basis.most_primitives &&
                primitives <= basis.most_cartesians / monomials_up_to(set.l_max) &&
                set.first_function >= 0 && set.function_count > 0 &&
                set.function_count <= basis.function_count - set.first_function,
            "basis_sets: set ", s + 1, " reaches outside the arrays of its basis set");
    const double* exponents = basis.exponents + s * basis.most_primitives;
    set.exponents.assign(exponents, exponents + primitives);
    const int row_length = primitives * monomials_up_to(set.l_max);
    for (std::ptrdiff_t f = 0; f < set.function_count; ++f) {
      const double* row = basis.contraction + (set.first_function + f) * basis.most_cartesians;
      set.contraction.insert(set.contraction.end(), row, row + row_length);
    }
  }
  return result;
}

Matrix3 translate_steps(const double* steps, bool orthorhombic) {
  Matrix3 result{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) result[i][j] = orthorhombic && i != j ? 0 : steps[3 * i + j];
  }
  return result;
}

}  // namespace psammos::cp2k

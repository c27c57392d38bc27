#include <algorithm>
#include <psammos/core/error.hpp>

#include "operator_terms.hpp"

namespace psammos::grid {

const std::array<Operator, 35>& all_operators() {
  static const auto operators = [] {
    using O = Operator;
    std::array<Operator, 35> all;
    auto next = std::ranges::copy(std::array{O::ab, O::dadb}, all.begin()).out;
    for (const Operator x :
         {O::adb_minus_dab_x, O::ardb_minus_darb_xx, O::ardb_minus_darb_yx, O::ardb_minus_darb_zx,
          O::dab_plus_adb_x, O::dx, O::dxdy, O::dxdx, O::dab_x, O::adb_x, O::core_x}) {
      for (int axis = 0; axis < 3; ++axis) *next++ = Operator(int(x) + axis);
    }
    return all;
  }();
  return operators;
}

namespace detail {
namespace {

Action derivative(int axis, int second_axis = -1) {
  Action action;
  ++action.derivatives[axis];
  if (second_axis >= 0) ++action.derivatives[second_axis];
  return action;
}

Action times_offset(int axis, Action action = {}) {
  action.offset_axis = axis;
  return action;
}

OperatorTerms sum_of(std::initializer_list<OperatorTerms::Term> terms) { return {terms}; }

OperatorTerms::Term on_both(const Action& action, double weight = 1) {
  return {weight, action, action};
}

}  // namespace

OperatorTerms terms_of(Operator op) {
  const auto& all = all_operators();
  const int code = int(op);
  require(std::ranges::contains(all, op), "op is ", code, ", which is no operator");
  // The hundreds of a code name its family and the last digit its axis.
  const int axis = (code % 10 + 2) % 3;
  const Action none;
  const Action d = derivative(axis);
  switch (code / 100) {
    case 1:
      return sum_of({on_both(none)});
    case 2:
      return sum_of(
          {on_both(derivative(0), 0.5), on_both(derivative(1), 0.5), on_both(derivative(2), 0.5)});
    case 3:
      return sum_of({{1, none, d}, {-1, d, none}});
    case 4: {
      const Action across = derivative(code / 10 % 10 - 1);
      return sum_of({{1, none, times_offset(axis, across)}, {-1, across, times_offset(axis)}});
    }
    case 5:
      return sum_of({{1, none, d}, {1, d, none}});
    case 6:
      return sum_of({on_both(d)});
    case 7:
      return sum_of({on_both(derivative(axis, (axis + 1) % 3))});
    case 8:
      return sum_of({on_both(derivative(axis, axis))});
    case 9:
      return op < Operator::adb_x ? sum_of({{-1, d, none}}) : sum_of({{-1, none, d}});
    default: {
      OperatorTerms core = sum_of({{2, times_offset(axis), none}});
      core.times_exponent_a = true;
      return core;
    }
  }
}

}  // namespace detail
}  // namespace psammos::grid

// One CPU thread's transform of a line of packs. Each step is compiled once, since it unrolls all
// radices.
#pragma once

#include "complex_pack.hpp"
#include "lines.hpp"

namespace psammos::planewave::detail {

template <class Real>
class PackedLine {
 public:
  using Value = ComplexPack<Real>;

  PackedLine(const LinePlan<Real>& plan, Value* buffer) : plan_(plan), buffer_(buffer) {}

  /// Toward real space, from stage `first` on, leaving out the last `spared` stages.
  [[gnu::noinline, gnu::flatten]] void forward(int first = 0, int spared = 0) const {
    line().forward(first, plan_.stage_count - spared);
  }

  /// Undoes `forward`.
  [[gnu::noinline, gnu::flatten]] void backward(int first = 0, int spared = 0) const {
    line().backward(first, plan_.stage_count - spared);
  }

  /// The first stage, from from[places[point]]. A negative place stands for zero.
  [[gnu::noinline, gnu::flatten]] void enter(const Value* from, const int* places) const {
    static constexpr Value zero{};
    line().template enter<Lanes::along>(
        [&](int, int point) { return *(places[point] < 0 ? &zero : from + places[point]); });
  }

  /// Undoes `enter`.
  [[gnu::noinline, gnu::flatten]] void leave(Value* to, const int* places) const {
    line().template leave<Lanes::along>([&](int, int point, const Value& value) {
      if (places[point] >= 0) to[places[point]] = value;
    });
  }

  /// The last stage, the product with factors[place][lane], and the last stage undone.
  [[gnu::noinline, gnu::flatten]] void multiply(const Value::Reals* factors) const {
    line().turn([&]<int Radix>(int, int first, Value(&v)[Radix]) {
      for_up_to(Fixed<Radix - 1>{}, [&](int a) {
        v[a] = {v[a].re * factors[first + a], v[a].im * factors[first + a]};
      });
      return true;
    });
  }

 private:
  Lines<OneLine, Real, max_radix, Value> line() const { return {plan_, buffer_, 1, Divisor(1)}; }

  const LinePlan<Real>& plan_;
  Value* buffer_;
};

}  // namespace psammos::planewave::detail

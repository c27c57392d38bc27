// As many complex numbers as a CPU's vector register has lanes, with their parts in two registers.
#pragma once

#include <bit>
#include <psammos/core/pack.hpp>
#include <psammos/core/unroll.hpp>
#include <psammos/planewave/columns.hpp>

namespace psammos::planewave::detail {

/// Has as much of Complex's interface as the transforms use.
template <class Real>
struct ComplexPack {
  using value_type = Real;
  using Reals [[gnu::vector_size(sizeof(Pack))]] = Real;
  static constexpr int lanes = sizeof(Pack) / sizeof(Real);

  Reals real() const { return re; }
  Reals imag() const { return im; }

  Complex<Real> get(int lane) const { return {re[lane], im[lane]}; }
  void set(int lane, const Complex<Real>& value) {
    re[lane] = value.real();
    im[lane] = value.imag();
  }

  ComplexPack operator-() const { return {-re, -im}; }
  ComplexPack operator+(const ComplexPack& b) const { return {re + b.re, im + b.im}; }
  ComplexPack operator-(const ComplexPack& b) const { return {re - b.re, im - b.im}; }
  ComplexPack operator*(const Complex<Real>& b) const {
    return {re * b.real() - im * b.imag(), re * b.imag() + im * b.real()};
  }
  friend ComplexPack operator*(Real a, const ComplexPack& b) { return {a * b.re, a * b.im}; }
  void operator+=(const ComplexPack& b) { *this = *this + b; }
  void operator*=(const Complex<Real>& b) { *this = *this * b; }

  Reals re;
  Reals im;
};

/// The lanes of a and b in turn, from lane `First` of each on.
template <int First, class Reals, int... Lanes>
Reals interleaved(Reals a, Reals b, std::integer_sequence<int, Lanes...>) {
  return __builtin_shufflevector(a, b, (First + Lanes / 2 + Lanes % 2 * int{sizeof...(Lanes)})...);
}

/// Lane j of to[i] becomes lane i of from[j], for as many packs as there are lanes.
template <class Real>
[[gnu::flatten]] void transpose(const ComplexPack<Real>* from, ComplexPack<Real>* to) {
  using Value = ComplexPack<Real>;
  constexpr int half = Value::lanes / 2;
  constexpr auto each_lane = std::make_integer_sequence<int, Value::lanes>{};
  constexpr Fixed<Value::lanes - 1> last;
  for (const auto part : {&Value::re, &Value::im}) {
    // Each round rotates the bits of (row, lane) by one.
    typename Value::Reals rows[2][Value::lanes];
    constexpr int rounds = std::countr_zero(unsigned{Value::lanes});
    for_up_to(last, [&](int i) { rows[0][i] = from[i].*part; });
    for_up_to(Fixed<rounds - 1>{}, [&](int round) {
      const auto& in = rows[round % 2];
      auto& out = rows[1 - round % 2];
      for_up_to(Fixed<half - 1>{}, [&](int i) {
        out[2 * i] = interleaved<0>(in[i], in[half + i], each_lane);
        out[2 * i + 1] = interleaved<half>(in[i], in[half + i], each_lane);
      });
    });
    for_up_to(last, [&](int i) { to[i].*part = rows[rounds % 2][i]; });
  }
}

}  // namespace psammos::planewave::detail

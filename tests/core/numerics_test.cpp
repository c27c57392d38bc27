#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <numbers>
#include <numeric>
#include <psammos/core/exponential.hpp>
#include <psammos/core/harmonics.hpp>
#include <psammos/core/lattice.hpp>
#include <psammos/core/monomials.hpp>
#include <psammos/core/precision.hpp>
#include <psammos/core/sort.hpp>

#include "support/checks.hpp"

namespace psammos::test {
namespace {

struct EverySeventh {
  KOKKOS_FUNCTION bool operator()(int i) const { return i % 7 == 2; }
};

template <class Policy>
double geometric_sum(int terms, double rate) {
  using Compute = Policy::Compute;
  using Storage = Policy::Storage;
  static_assert(std::is_same_v<decltype(std::exp(Compute{})), Compute>);
  Storage sum = 0;
  Kokkos::parallel_reduce(
      "geometric_sum", Range(ExecutionSpace(), 0, terms),
      KOKKOS_LAMBDA(std::int64_t i, Storage& total) {
        total += std::exp(Compute(-rate) * Compute(i));
      },
      sum);
  return sum;
}

void take_exponentials(const ExecutionSpace& space, const DeviceArray<double>& values) {
  Kokkos::parallel_for(
      "take_exponentials", Range(space, 0, std::int64_t(values.size()) / pack_size),
      KOKKOS_LAMBDA(std::int64_t i) {
        UnalignedPack& pack = pack_at(&values(i * pack_size));
        pack = exponential_of(pack);
      });
}

}  // namespace

TEMPLATE_TEST_CASE("each precision is as exact as it says on the device", "[core]", SinglePrecision,
                   MixedPrecision, DoublePrecision) {
  const double exact = std::expm1(-0.125 * 40) / std::expm1(-0.125);
  CHECK_THAT(geometric_sum<TestType>(40, 0.125), WithinRel(exact, 8.0 * TestType::epsilon));
}

TEST_CASE("the exponential of a pack is the library's", "[core]") {
  const ExecutionSpace space;
  Numbers arguments{
      0, 709, -706, -720, vanishing_exponent, -1e300, 1e-300, -0.5 * std::numbers::ln2};
  for (const double r : random_numbers(4000, 1)) arguments.push_back(700 * r * r * r);
  const auto values = upload(space, "arguments", arguments);
  take_exponentials(space, values);
  const Numbers found = download(space, values);
  for (std::size_t i = 0; i < found.size(); ++i) {
    CAPTURE(arguments[i]);
    REQUIRE_THAT(found[i], WithinRel(std::exp(arguments[i]), 1e-15) ||
                               WithinAbs(0, arguments[i] < -707 ? 1e-307 : 0));
  }
  CHECK(found[4] == 0);
}

TEST_CASE("monomials are numbered in the documented order", "[core]") {
  std::vector<std::string> unrolled;
  for_monomials_up_to(Fixed<2>{}, [&](int i, int j, int k) {
    unrolled.push_back(std::string(i, 'x') + std::string(j, 'y') + std::string(k, 'z'));
  });
  CHECK(unrolled ==
        std::vector<std::string>{"", "x", "y", "z", "xx", "xy", "xz", "yy", "yz", "zz"});
  int next = 0;
  for_monomials_up_to(18, [&](int i, int j, int k) { REQUIRE(monomial_index(i, j, k) == next++); });
  CHECK(next == monomials_up_to(18));
}

TEST_CASE("solid harmonics equal the standard library's spherical ones", "[core]") {
  const double theta = GENERATE(0.4, 1.9);
  const double phi = GENERATE(0.7, -2.3);
  const Vector3 r{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi),
                  std::cos(theta)};
  for (int l = 0; l <= 8; ++l) {
    for (int m = -l; m <= l; ++m) {
      const Numbers coefficients = solid_harmonic(l, m);
      double value = 0;
      std::size_t next = 0;
      for_monomials_of(l, [&](int i, int j, int k) {
        value += coefficients[next++] * std::pow(r[0], i) * std::pow(r[1], j) * std::pow(r[2], k);
      });
      // std::sph_legendre has the Condon-Shortley phase.
      const double polar = std::sph_legendre(l, std::abs(m), theta) * (m % 2 == 0 ? 1 : -1);
      const double around = m < 0 ? std::sin(-m * phi) : std::cos(m * phi);
      CAPTURE(l, m);
      REQUIRE_THAT(value, WithinAbs(polar * around * (m == 0 ? 1 : std::numbers::sqrt2), 1e-13));
    }
  }
  CHECK_THAT(error_of([] { solid_harmonic(1, 2); }), ContainsSubstring("m = 2"));
}

TEST_CASE("keys sort stably on the device", "[core]") {
  const int size = GENERATE(0, 1, 63, 1000, 20011);
  const int bits = GENERATE(1, 9, 64);
  std::vector<SortKey> keys;
  for (const double r : random_numbers(size, bits))
    keys.push_back(SortKey(std::ldexp(r + 1, bits - 1)));
  std::vector<int> expected(size);
  std::ranges::iota(expected, 0);
  std::ranges::stable_sort(expected, {}, [&](int i) { return keys[i]; });

  const ExecutionSpace space;
  auto device_keys = upload(space, "keys", keys);
  CHECK(download(space, sort_keys(space, device_keys, bits)) == expected);
  std::ranges::sort(keys);
  CHECK(download(space, device_keys) == keys);
}

TEST_CASE("offsets and group starts", "[core]") {
  const ExecutionSpace space;
  const auto counts = upload<std::int64_t>(space, "counts", {2, 0, std::int64_t{1} << 40, 1});
  CHECK(counts_to_offsets(space, counts) == (std::int64_t{1} << 40) + 3);
  CHECK(download(space, counts) == std::vector<std::int64_t>{0, 2, 2, (std::int64_t{1} << 40) + 2});
  const auto keys = upload<SortKey>(space, "keys", {3, 9, 30, 31, 39, 70});
  CHECK(download(space, find_group_starts(space, keys, 10, 4)) == std::vector<int>{0, 2, 2, 2, 5});
}

TEST_CASE("many groups start where a search finds them", "[core]") {
  constexpr int groups = 700;
  const int size = GENERATE(0, 50, 5000);
  std::vector<SortKey> keys;
  for (const double r : random_numbers(size, 1)) keys.push_back(SortKey((r + 1) * groups * 1.5));
  std::ranges::sort(keys);
  std::vector<int> expected(groups + 1);
  for (SortKey g = 0; g <= groups; ++g)
    expected[g] = int(std::ranges::lower_bound(keys, 3 * g) - keys.begin());
  const ExecutionSpace space;
  const auto starts = find_group_starts(space, upload(space, "keys", keys), 3, groups);
  CHECK(download(space, starts) == expected);
}

TEST_CASE("the places where a condition holds come in order", "[core]") {
  const int size = GENERATE(0, 2, 100'000);
  std::vector<int> expected;
  for (int i = 2; i < size; i += 7) expected.push_back(i);
  const ExecutionSpace space;
  CHECK(download(space, find_places(space, "places", size, EverySeventh{})) == expected);
}

}  // namespace psammos::test

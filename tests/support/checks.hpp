#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <psammos/core/error.hpp>
#include <psammos/core/kokkos.hpp>
#include <psammos/core/traps.hpp>

#include "support/numbers.hpp"
#if PSAMMOS_ENABLE_GRID
#include "support/grid_numbers.hpp"
#endif

namespace psammos::test {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using drivers::largest_difference;
using drivers::Numbers;
using drivers::random_numbers;
using drivers::relative_difference;
#if PSAMMOS_ENABLE_GRID
using drivers::Results;
using drivers::run_calls;
#endif

/// The message of the psammos::Error that `action` throws. Its input may hold a NaN.
template <class Action>
std::string error_of(const Action& action) {
  const WithoutTraps without_traps;
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace psammos::test

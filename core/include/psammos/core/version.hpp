#pragma once

#include <string>

namespace psammos {

/// The version of the library that is linked; <psammos/core/config.hpp> has that of the headers.
std::string version();

/// The Kokkos back end with its thread count or device. Kokkos must be running.
std::string describe_back_end();

}  // namespace psammos

#pragma once

#include <cfenv>

namespace psammos {

/// Suspends this thread's floating-point traps, which Fortran debug builds turn on, for a library
/// that computes with infinities and NaNs on purpose.
class WithoutTraps {
 public:
  WithoutTraps() { std::feholdexcept(&saved_); }
  ~WithoutTraps() { std::fesetenv(&saved_); }
  WithoutTraps(const WithoutTraps&) = delete;
  WithoutTraps& operator=(const WithoutTraps&) = delete;

 private:
  std::fenv_t saved_{};
};

}  // namespace psammos

// Linked into a program, this turns on the traps of gfortran's -ffpe-trap=invalid,zero,overflow.
// Threads that start later inherit them.
#include <cfenv>

namespace {

[[gnu::constructor]] void turn_traps_on() {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
}

}  // namespace

#include <Kokkos_Core.hpp>
#include <catch2/catch_session.hpp>
#include <cstdlib>

int main(int argc, char** argv) {
  setenv("KOKKOS_DISABLE_WARNINGS", "TRUE", 0);
  const Kokkos::ScopeGuard kokkos;
  return Catch::Session().run(argc, argv);
}

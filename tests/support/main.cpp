#include <catch2/catch_session.hpp>
#include <psammos/core/startup.hpp>

#include "support/kokkos_events.hpp"

int main(int argc, char** argv) {
  psammos::test::prepare_for_events();
  psammos::start_kokkos();
  const int status = Catch::Session().run(argc, argv);
  Kokkos::finalize();
  return status;
}

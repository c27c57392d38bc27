// The centre of a group of which each rank owns one atom, at x = its rank.
#include <cstdio>
#include <print>
#include <psammos/core/startup.hpp>
#include <psammos/md_reduce/groups.hpp>

namespace {

bool centre_is_right(const psammos::Communicator& ranks) {
  namespace md = psammos::md_reduce;
  const psammos::ExecutionSpace space;
  const Kokkos::View<double* [3]> positions("positions", 1);
  const Kokkos::View<double*> masses("masses", 1);
  Kokkos::deep_copy(space, positions, ranks.rank());
  Kokkos::deep_copy(space, masses, 1.0);

  md::Groups groups(space, {0, 1}, {}, {.ranks = ranks});
  groups.compute_centres(space, {positions, masses, md::Images::none(), {}});
  const double x = groups.host_centres(space)[0].position[0];
  if (ranks.rank() == 0) std::println("x = {:.8f}", x);
  return std::abs(x - (ranks.size() - 1) / 2.0) < 1e-12;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  // One GPU per rank of a node. An application that starts Kokkos itself leaves this out.
  psammos::start_kokkos(psammos::resources_of(MPI_COMM_WORLD));
  const bool right = centre_is_right(MPI_COMM_WORLD);
  Kokkos::finalize();
  MPI_Finalize();
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}

#include <psammos/planewave/blocks.hpp>

#include <psammos/planewave/elementwise.hpp>

namespace psammos::planewave {

namespace {

void check_map(const ExecutionSpace& space, const DeviceArray<const int>& map, std::int64_t points,
               const char* name) {
  const auto size = std::int64_t(map.size());
  std::int64_t first_bad = size;
  Kokkos::parallel_reduce(
      "psammos::planewave::check_map", Range(space, 0, size),
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t& first) {
        if (map(g) >= points) first = smaller(first, g);
      },
      Kokkos::Min<std::int64_t>(first_bad));
  wait_for(space);
  require(size == 0 || first_bad >= size, name, '[', first_bad, "] is beyond the grid's ", points,
          " points");
}

}  // namespace

IndexMap::IndexMap(const ExecutionSpace& space, const DeviceArray<const int>& to_g,
                   std::int64_t grid_points, const DeviceArray<const int>& to_minus_g)
    : to_g_(to_g), to_minus_g_(to_minus_g), grid_points_(grid_points) {
  require(grid_points >= 0, "grid_points is negative");
  require(to_minus_g.size() == 0 || to_minus_g.size() == to_g.size(), "to_minus_g has ",
          to_minus_g.size(), " elements, but to_g has ", to_g.size());
  check_map(space, to_g, grid_points, "to_g");
  check_map(space, to_minus_g, grid_points, "to_minus_g");
}

template <class Policy>
void apply_kinetic(const ExecutionSpace& space, const Reals<Policy>& kinetic,
                   ConstBands<Policy> psi, Bands<Policy> h_psi) {
  const auto rows = std::int64_t(kinetic.size());
  checked(psi, "psi", rows, psi.columns);
  checked(h_psi, "h_psi", rows, psi.columns);
  for_each_element(
      space, "psammos::planewave::kinetic", rows, psi.columns,
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t band) {
        h_psi(g, band) = kinetic(g) * psi(g, band);
      });
}

template <class Policy>
void scatter(const ExecutionSpace& space, const IndexMap& map, ConstBands<Policy> psi,
             FftGrids<Policy> grids) {
  const auto& to_g = map.to_g();
  const auto& to_minus_g = map.to_minus_g();
  checked(psi, "psi", to_g.size(), psi.columns);
  zero_columns(space, checked(grids, "grids", map.grid_points(), psi.columns));
  for_each_element(
      space, "psammos::planewave::scatter", to_g.size(), psi.columns,
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t band) {
        const int point = to_g(g);
        if (point < 0) return;
        const Complex<typename Policy::Compute> value(psi(g, band));
        grids(point, band) = value;
        const int opposite = to_minus_g.size() > 0 ? to_minus_g(g) : -1;
        if (opposite >= 0 && opposite != point) grids(opposite, band) = Kokkos::conj(value);
      });
}

template <class Policy>
void multiply(const ExecutionSpace& space, const Reals<Policy>& potential, FftGrids<Policy> grids) {
  checked(grids, "grids", potential.size(), grids.columns);
  for_each_element(
      space, "psammos::planewave::multiply", potential.size(), grids.columns,
      KOKKOS_LAMBDA(std::int64_t point, std::int64_t band) {
        grids(point, band) *= typename Policy::Compute(potential(point));
      });
}

template <class Policy>
void gather(const ExecutionSpace& space, const IndexMap& map, FftGrids<Policy> grids,
            Bands<Policy> h_psi) {
  const auto& to_g = map.to_g();
  checked(h_psi, "h_psi", to_g.size(), h_psi.columns);
  checked(grids, "grids", map.grid_points(), h_psi.columns);
  for_each_element(
      space, "psammos::planewave::gather", to_g.size(), h_psi.columns,
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t band) {
        if (to_g(g) >= 0) h_psi(g, band) += Complex<typename Policy::Storage>(grids(to_g(g), band));
      });
}

template <class Policy>
void compute_residuals(const ExecutionSpace& space, ConstBands<Policy> h_psi,
                       ConstBands<Policy> s_psi, const Reals<Policy>& eigenvalues,
                       Bands<Policy> residuals) {
  checked(h_psi, "h_psi", residuals.rows, residuals.columns);
  checked(s_psi, "s_psi", residuals.rows, residuals.columns);
  require_size(eigenvalues.size(), residuals.columns, "eigenvalues");
  for_each_element(
      space, "psammos::planewave::residuals", residuals.rows, residuals.columns,
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t band) {
        residuals(g, band) = h_psi(g, band) - eigenvalues(band) * s_psi(g, band);
      });
}

template <class Policy>
void precondition(const ExecutionSpace& space, const Reals<Policy>& diagonal,
                  const Reals<Policy>& eigenvalues, Bands<Policy> residuals,
                  const DeviceArray<const int>& converged, double floor) {
  using Real = Policy::Storage;
  checked(residuals, "residuals", diagonal.size(), residuals.columns);
  require_size(eigenvalues.size(), residuals.columns, "eigenvalues");
  if (converged.size() > 0) require_size(converged.size(), residuals.columns, "converged");
  require(std::isfinite(floor) && floor > 0, "floor must be positive and finite");
  for_each_element(
      space, "psammos::planewave::precondition", diagonal.size(), residuals.columns,
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t band) {
        if (converged.size() > 0 && converged(band) != 0) return;
        const Real x = diagonal(g) - eigenvalues(band);
        residuals(g, band) /= larger(Real(floor), (1 + x + std::sqrt(1 + (x - 1) * (x - 1))) / 2);
      });
}

#define PSAMMOS_INSTANTIATE_BLOCKS(P)                                                              \
  template void apply_kinetic<P>(const ExecutionSpace&, const Reals<P>&, ConstBands<P>, Bands<P>); \
  template void scatter<P>(const ExecutionSpace&, const IndexMap&, ConstBands<P>, FftGrids<P>);    \
  template void multiply<P>(const ExecutionSpace&, const Reals<P>&, FftGrids<P>);                  \
  template void gather<P>(const ExecutionSpace&, const IndexMap&, FftGrids<P>, Bands<P>);          \
  template void compute_residuals<P>(const ExecutionSpace&, ConstBands<P>, ConstBands<P>,          \
                                     const Reals<P>&, Bands<P>);                                   \
  template void precondition<P>(const ExecutionSpace&, const Reals<P>&, const Reals<P>&, Bands<P>, \
                                const DeviceArray<const int>&, double);

PSAMMOS_INSTANTIATE_BLOCKS(SinglePrecision)
PSAMMOS_INSTANTIATE_BLOCKS(MixedPrecision)
PSAMMOS_INSTANTIATE_BLOCKS(DoublePrecision)

}  // namespace psammos::planewave

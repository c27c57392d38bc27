#include <algorithm>
#include <psammos/augment/radial.hpp>
#include <psammos/planewave/elementwise.hpp>

namespace psammos::augment {

using planewave::RadialTable;

namespace {

void interpolate(const ExecutionSpace& space, const DeviceArray<double>& table,
                 const DeviceArray<double>& lengths, bool slopes, double* result) {
  Kokkos::parallel_for(
      "psammos::augment::radial_integrals", Range(space, 0, std::int64_t(lengths.size())),
      KOKKOS_LAMBDA(std::int64_t shell) {
        const RadialTable::Sample sample = RadialTable::interpolate(table.data(), lengths(shell));
        result[shell] = slopes ? sample.slope : sample.value;
      });
  wait_for(space);
}

}  // namespace

std::vector<int> shells_of(const planewave::Pseudopotential& pseudo) {
  std::vector<int> shells(pseudo.projectors.size());
  for (std::size_t i = 0; i < shells.size(); ++i) shells[i] = pseudo.projectors[i].l;
  return shells;
}

RadialTables::RadialTables(const planewave::Pseudopotential& pseudo, double q_max)
    : radial_pairs_(pair_index(0, int(pseudo.projectors.size()))) {
  for (const auto& entry : pseudo.augmentation)
    momenta_ = larger(momenta_, std::get<2>(entry.first) + 1);
  tables_.resize(std::size_t(radial_pairs_) * momenta_);
  for (int l = 0; l < momenta_; ++l) {
    std::vector<int> places;
    std::vector<std::vector<double>> functions;
    for (const auto& [key, function] : pseudo.augmentation) {
      if (std::get<2>(key) != l) continue;
      places.push_back(pair_index(std::get<0>(key), std::get<1>(key)) * momenta_ + l);
      functions.emplace_back(function.begin(), function.begin() + pseudo.projector_points);
    }
    auto transforms = planewave::bessel_transforms(pseudo.mesh, functions, l, q_max);
    for (std::size_t i = 0; i < places.size(); ++i) tables_[places[i]] = std::move(transforms[i]);
  }
}

RadialIntegrals RadialTables::on_shells(const ExecutionSpace& space,
                                        const std::vector<double>& lengths, bool slopes) const {
  if (tables_.empty()) return {};
  for (const double length : lengths) {
    require(tables_.front().reaches(length), "lengths holds ", length,
            ", which the radial tables do not reach; make them with a larger q_max");
  }
  // With the shell fastest, neighbouring G read neighbouring numbers.
  const Kokkos::View<double***, Kokkos::LayoutRight, MemorySpace> integrals(
      Kokkos::view_alloc(space, std::string("psammos::augment::radial_integrals")), radial_pairs_,
      momenta_, lengths.size());
  const auto on_device = upload(space, "psammos::augment::lengths", lengths);
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    if (tables_[i].values.empty()) continue;
    interpolate(space, upload(space, "psammos::augment::radial_table", tables_[i].values),
                on_device, slopes, integrals.data() + i * lengths.size());
  }
  return integrals;
}

}  // namespace psammos::augment

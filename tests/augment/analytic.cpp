#include "augment/analytic.hpp"

#include <numeric>
#include <psammos/planewave/elementwise.hpp>

namespace psammos::test {
namespace {

using namespace augment;
using planewave::matrix_in;

Numbers flattened(const std::vector<Vector3>& vectors) {
  Numbers numbers;
  for (const Vector3& vector : vectors) numbers.insert(numbers.end(), vector.begin(), vector.end());
  return numbers;
}

DeviceArray<int> own_shells(std::size_t count) {
  std::vector<int> shells(count);
  std::ranges::iota(shells, 0);
  return upload(ExecutionSpace(), "shells", shells);
}

}  // namespace

Analytic::Analytic(const std::vector<Vector3>& vectors, double volume, Sphere sphere)
    : g_vectors(vectors),
      components(on_device<double>(flattened(vectors))),
      g({}, volume, matrix_in<double>(components, 3, vectors.size()), own_shells(vectors.size()),
        sphere) {}

Species Analytic::species(const std::vector<int>& shells) const {
  const PairTable pairs({}, shells);
  const auto tabulate = [&](bool slopes) {
    Kokkos::View<double***, Kokkos::LayoutLeft, MemorySpace> view(
        "radial", pairs.radial_pairs(), pairs.max_l() + 1, g_vectors.size());
    const auto host = Kokkos::create_mirror_view(view);
    for (std::size_t i = 0; i < host.size(); ++i) {
      const double width = 0.1 + 0.01 * double(i % host.extent(0));
      const int l = int(i / host.extent(0) % host.extent(1));
      const double q = norm(g_vectors[i / host.extent(0) / host.extent(1)]);
      const double value = std::pow(q / 2, l) * std::exp(-width * q * q);
      host.data()[i] = !slopes ? value : q > 0 ? (l / q - 2 * width * q) * value : 0.5 * (l == 1);
    }
    Kokkos::deep_copy(view, host);
    return view;
  };
  return {pairs, tabulate(false), tabulate(true)};
}

Dense Analytic::q(const Species& species, int axis) const {
  return read_q(species.pairs.pairs(), g_vectors.size(), [&](Columns<double> result) {
    axis < 0
        ? compute_q({}, species.pairs, g, species.values, result)
        : compute_q_derivative({}, species.pairs, g, species.values, species.slopes, axis, result);
  });
}

Dense read_q(std::size_t pairs, std::size_t count,
             const std::function<void(Columns<double>)>& fill) {
  const std::size_t padded = pairs + 1;
  const auto storage = on_device<double>(Numbers(padded * 2 * count, NAN));
  fill(matrix_in<double>(storage, padded, 2 * count));
  const Numbers numbers = on_host(storage);
  Dense q(pairs, count);
  for (std::size_t g = 0; g < count; ++g) {
    for (std::size_t p = 0; p < pairs; ++p)
      q(p, g) = {numbers[2 * g * padded + p], numbers[(2 * g + 1) * padded + p]};
    REQUIRE(std::isnan(numbers[2 * g * padded + pairs]));
  }
  return q;
}

std::vector<Vector3> random_vectors(std::size_t count, double size, std::uint64_t seed) {
  const Numbers numbers = random_numbers(3 * count, seed);
  std::vector<Vector3> vectors(count);
  for (std::size_t i = 0; i < numbers.size(); ++i) vectors[i / 3][int(i % 3)] = size * numbers[i];
  return vectors;
}

}  // namespace psammos::test

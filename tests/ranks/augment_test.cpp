#include <psammos/planewave/elementwise.hpp>

#include "augment/analytic.hpp"
#include "ranks/world.hpp"
#include "scf/crystal.hpp"

namespace psammos::test {
namespace {

using namespace augment;
using planewave::matrix_in;

struct Outputs {
  Numbers density;
  /// D, the forces and the stress.
  std::vector<Numbers> sums;
};

Outputs run_on(const std::vector<Vector3>& vectors, const Share& own, const Communicator& ranks) {
  const Analytic set(part_of(vectors, own), 90, Sphere::half);
  Augmentation augmentation({}, set.g, {set.species({0, 1, 2}), set.species({1})}, {0, 1, 0},
                            {{0, 0, 1}, {1, 2, 3}, {-2, 1, 0.5}}, ranks);
  const auto matrices = on_device<double>(random_numbers(augmentation.packed_size(), 1));
  const auto numbers = on_device<double>(
      part_of(random_numbers(2 * vectors.size(), 2), {2 * own.first, 2 * own.count}));
  const auto field = matrix_in<Augmentation::Value>(numbers, own.count, 1);
  const DeviceArray<double> d("d", matrices.size());
  augmentation.compute_d({}, field, d);
  Outputs outputs{{}, {on_host(d), {}, {}}};
  for (const Vector3& force : augmentation.forces({}, matrices, field))
    outputs.sums[1].insert(outputs.sums[1].end(), force.begin(), force.end());
  for (const Vector3& row : augmentation.stress({}, matrices, field))
    outputs.sums[2].insert(outputs.sums[2].end(), row.begin(), row.end());
  augmentation.add_density({}, matrices, field);
  outputs.density = on_host(numbers);
  return outputs;
}

}  // namespace

TEST_CASE("G-vectors split over ranks give the same augmentation", "[.ranks]") {
  const Communicator ranks = world();
  // With two G, some ranks have none.
  const int count = GENERATE(2, 301);
  std::vector<Vector3> vectors(count);
  for (int g = 1; g < count; ++g) vectors[g] = {std::sin(g), 0.01 * g, std::cos(3 * g)};
  const Share own = ranks.share_of(count);
  const Outputs expected = run_on(vectors, {0, count}, {});
  const Outputs ours = run_on(vectors, own, ranks);
  CHECK(relative_difference(ours.density,
                            part_of(expected.density, {2 * own.first, 2 * own.count})) < 1e-13);
  for (int i = 0; i < 3; ++i) CHECK(relative_difference(ours.sums[i], expected.sums[i]) < 1e-13);
}

TEST_CASE("psammos-scf gives the same results on 1, 2, 3 and 4 ranks", "[mpi]") {
  const bool gamma_only = GENERATE(false, true);
  const Crystal crystal{.k_points = gamma_only ? "gamma" : "automatic\n3 2 1 0 0 0"};
  const Json expected = crystal.run(on_ranks(1));
  const auto check = [&](int ranks, const char* options) {
    CAPTURE(gamma_only, ranks, options);
    const Json ours = crystal.run(on_ranks(ranks), options);
    CHECK(ours["scf_iterations"] == expected["scf_iterations"]);
    for (const char* key :
         {"total_energy_Ry", "fermi_energy_Ha", "forces_Ry_per_bohr", "stress_Ry_per_bohr3"})
      CHECK(distance(ours[key], expected[key]) < 1e-10);
    for (std::size_t k = 0; k < expected["k_points"].size(); ++k) {
      for (const char* key : {"num_plane_waves", "occupations"})
        CHECK(distance(ours["k_points"][k][key], expected["k_points"][k][key]) < 1e-9);
    }
  };
  for (const int ranks : {2, 3, 4}) check(ranks, "");
  if (gamma_only) return;
  check(3, "--pools 3");
  check(4, "--pools 2");
}

}  // namespace psammos::test

#include "scf/mixer.hpp"

#include "scf/electrostatics.hpp"

namespace psammos::scf {
namespace {

/// Kerker's damping of long waves, which the electrons screen.
Field screened(const Sphere& sphere, const Field& residual, double screening, double least_factor) {
  const Waves waves = sphere.waves();
  Field result = zeros<Complex>(residual.size());
  for_each(
      residual.size(), KOKKOS_LAMBDA(std::int64_t g) {
        const double square = dot(waves(g), waves(g));
        if (g > 0)
          result(g) = (square + least_factor * screening) / (square + screening) * residual(g);
      });
  return result;
}

/// The square of a solid's Thomas-Fermi wave number, less for a cell that is mostly empty.
double screening_of(const Sphere& sphere, const Field& density) {
  const double mean = download({}, head(density, 1))[0].real();
  const double filled_share = mean * mean * sphere.volume() / sphere.integral(density, density);
  return std::min(0.8, 2 * filled_share);
}

}  // namespace

Mixer::Mixer(const Sphere& sphere, const Input& input, const Field& first_density)
    : sphere_(sphere),
      fraction_(input.mixing),
      history_(input.mixing_history),
      screening_(screening_of(sphere, first_density)),
      // An insulator screens by no more than its dielectric constant.
      least_factor_(input.smearing == Smearing::none ? 0.1 : 0.01) {}

Field Mixer::next(const Field& input, const Field& residual) {
  const auto product = [&](const Step& a, const Step& b) {
    return sphere_.integral(a.residual, hartree_potential(sphere_, b.residual));
  };
  const auto minus = [](const Step& a, const Step& b, double scale) {
    return Step{add(a.input, b.input, -scale), add(a.residual, b.residual, -scale)};
  };
  const Step latest{input, residual};
  Step best = latest;
  // Gram-Schmidt on the differences, which drops those that add nothing.
  std::vector<std::pair<Step, double>> directions;
  for (const Step& earlier : steps_) {
    Step direction = minus(earlier, latest, 1);
    const double before = product(direction, direction);
    for (const auto& [known, square] : directions)
      direction = minus(direction, known, product(direction, known) / square);
    const double square = product(direction, direction);
    if (square <= 1e-20 * before) continue;
    best = minus(best, direction, product(best, direction) / square);
    directions.emplace_back(direction, square);
  }
  steps_.push_front(latest);
  if (steps_.size() > history_) steps_.pop_back();
  return add(best.input, screened(sphere_, best.residual, screening_, least_factor_), fraction_);
}

}  // namespace psammos::scf

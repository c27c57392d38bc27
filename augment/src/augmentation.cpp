#include <numbers>
#include <psammos/augment/augmentation.hpp>
#include <utility>

#include "consumers.hpp"

namespace psammos::augment {
namespace {

using detail::Value;
using planewave::checked;
using planewave::for_each_element;

/// Where an atom's numbers start.
struct Offsets {
  std::int64_t pair;
  std::int64_t projector;
};

/// The atoms of one ultrasoft species.
struct Kind {
  /// Contracts the matrices with the Gaunt table.
  void to_channels(const ExecutionSpace& space, const double* matrices,
                   double* coefficients) const {
    const auto rows = species.pairs.couplings().pairs_of_channel;
    const auto own = blocks;
    const Offsets* starts = offsets.data();
    for_each_element(
        space, "psammos::augment::to_channels", own.channels, own.padded(),
        KOKKOS_LAMBDA(std::int64_t channel, std::int64_t atom) {
          coefficients[own.place(channel, atom)] =
              atom < own.atoms
                  ? rows.sum(
                        channel, [&](int pair) { return matrices[starts[atom].pair + pair]; })
                  : 0;
        });
  }

  /// Leaves zeros in `integrals`, which spares a short sphere one launch in three.
  void to_pairs(const ExecutionSpace& space, double* integrals, double* matrices) const {
    const auto rows = species.pairs.couplings().channels_of_pair;
    const auto own = blocks;
    const Offsets* starts = offsets.data();
    const int pairs = species.pairs.pairs();
    Kokkos::parallel_for(
        "psammos::augment::to_pairs",
        Kokkos::TeamPolicy<ExecutionSpace>(space, own.padded(), on_gpu ? 192 : 1),
        KOKKOS_LAMBDA(const Team& team) {
          const int atom = team.league_rank();
          const auto integral = [&](int channel) -> double& {
            return integrals[own.place(channel, atom)];
          };
          for (int pair = team.team_rank(); pair < pairs && atom < own.atoms;
               pair += team.team_size())
            matrices[starts[atom].pair + pair] = rows.sum(pair, integral);
          team.team_barrier();
          for (int channel = team.team_rank(); channel < own.channels; channel += team.team_size())
            integral(channel) = 0;
        });
  }

  void add_products(const ExecutionSpace& space, Columns<const Value> projections,
                    const double* weights, double* matrices) const {
    const int count = species.pairs.projectors();
    const Offsets* starts = offsets.data();
    for_each_element(
        space, "psammos::augment::density_matrices", count * count, blocks.atoms,
        KOKKOS_LAMBDA(std::int64_t entry, std::int64_t atom) {
          const int i = int(entry) % count;
          const int j = int(entry) / count;
          if (i > j) return;
          double sum = 0;
          for (std::int64_t band = 0; band < projections.columns; ++band) {
            const Value* own = &projections(starts[atom].projector, band);
            sum += weights[band] * (own[i].real() * own[j].real() + own[i].imag() * own[j].imag());
          }
          matrices[starts[atom].pair + pair_index(i, j)] += sum;
        });
  }

  std::int64_t size() const { return std::int64_t{blocks.channels} * blocks.padded(); }

  Species species;
  std::vector<int> members;
  DeviceArray<const Offsets> offsets;
  DeviceArray<const Vector3> positions;
  detail::AtomBlocks blocks;
};

Kind make_kind(const ExecutionSpace& space, const Species& species, const std::vector<int>& members,
               const std::vector<Offsets>& offsets, const std::vector<Vector3>& positions) {
  detail::AtomBlocks blocks{int(members.size()), species.pairs.couplings().channels.count, nullptr};
  std::vector<Offsets> own(members.size());
  std::vector<Vector3> in_turns(blocks.padded());
  for (std::size_t i = 0; i < members.size(); ++i) {
    own[i] = offsets[members[i]];
    in_turns[i] = add({0, 0, 0}, positions[members[i]], 0.5 / std::numbers::pi);
  }
  const auto on_device = upload(space, "psammos::augment::positions", in_turns);
  blocks.positions = on_device.data();
  return {species, members, upload(space, "psammos::augment::offsets", own), on_device, blocks};
}

}  // namespace

struct Augmentation::State {
  detail::Source source_of(const Kind& kind) const {
    return {kind.species.pairs, g, {kind.species.values, "species.values", kind.species.pairs, g}};
  }

  /// Calls body(kind, component), unless there is no G.
  template <class Body>
  void for_each_part(std::int64_t components, const Body& body) const {
    for (const Kind& kind : kinds) {
      for (std::int64_t c = 0; c < components && g.size() > 0; ++c) body(kind, c);
    }
  }

  void integrate(const ExecutionSpace& space, const Kind& kind, const Value* potential, int axis) {
    if (!std::exchange(integrals_are_zero, false)) Kokkos::deep_copy(space, integrals, 0.0);
    detail::add_integrals(space, source_of(kind), kind.blocks, potential, axis, integrals.data());
  }

  GVectors g;
  Communicator ranks;
  std::vector<Kind> kinds{};
  /// By atom.
  std::vector<int> projectors{};
  Offsets totals{};
  std::int64_t augmented_pairs = 0;
  DeviceArray<double> coefficients{};
  DeviceArray<double> integrals{};
  bool integrals_are_zero = false;
  DeviceArray<double> strain_sums{};
};

Augmentation::Augmentation(const ExecutionSpace& space, const GVectors& g,
                           const std::vector<Species>& species, const std::vector<int>& species_of,
                           const std::vector<Vector3>& positions, const Communicator& ranks)
    : state_(std::make_shared<State>(State{g, ranks})) {
  require(species_of.size() == positions.size(), "species_of has ", species_of.size(),
          " entries for ", positions.size(), " positions");
  State& state = *state_;
  std::vector<Offsets> offsets;
  std::vector<std::vector<int>> members(species.size());
  for (int a = 0; a < int(positions.size()); ++a) {
    require(species_of[a] >= 0 && std::size_t(species_of[a]) < species.size(), "species_of[", a,
            "] is ", species_of[a], ", outside [0, ", species.size(), ')');
    require(is_finite(positions[a]), "positions[", a, "] is not finite");
    const PairTable& pairs = species[species_of[a]].pairs;
    members[species_of[a]].push_back(a);
    offsets.push_back(state.totals);
    state.projectors.push_back(pairs.projectors());
    state.totals.pair += pairs.pairs();
    state.totals.projector += pairs.projectors();
  }
  std::int64_t largest = 0;
  for (std::size_t s = 0; s < species.size(); ++s) {
    if (members[s].empty() || species[s].values.extent(0) == 0 || species[s].pairs.pairs() == 0)
      continue;
    state.kinds.push_back(make_kind(space, species[s], members[s], offsets, positions));
    // A View that is too small is reported now.
    state.source_of(state.kinds.back());
    state.augmented_pairs += std::int64_t(members[s].size()) * species[s].pairs.pairs();
    largest = larger(largest, state.kinds.back().size());
  }
  state.coefficients = allocate<double>(space, "psammos::augment::coefficients", largest);
  state.integrals = allocate<double>(space, "psammos::augment::integrals", largest);
  state.strain_sums = allocate<double>(space, "psammos::augment::strain_sums", 9);
}

std::int64_t Augmentation::packed_size() const { return state_->totals.pair; }

std::vector<double> Augmentation::unpack(const std::vector<double>& packed) const {
  require(std::int64_t(packed.size()) == packed_size(), "packed has ", packed.size(),
          " elements but needs ", packed_size());
  std::vector<double> squares;
  const double* matrix = packed.data();
  for (const int count : state_->projectors) {
    for (int i = 0; i < count * count; ++i)
      squares.push_back(
          matrix[pair_index(smaller(i / count, i % count), larger(i / count, i % count))]);
    matrix += pair_index(0, count);
  }
  return squares;
}

void Augmentation::add_density_matrices(const ExecutionSpace& space,
                                        Columns<const Value> projections,
                                        const DeviceArray<const double>& weights,
                                        const DeviceArray<double>& matrices) const {
  projections = checked(projections, "projections", state_->totals.projector, projections.columns);
  require_size(weights.size(), projections.columns, "weights");
  require_size(matrices.size(), packed_size(), "matrices");
  for (const Kind& kind : state_->kinds)
    kind.add_products(space, projections, weights.data(), matrices.data());
}

void Augmentation::add_density(const ExecutionSpace& space, Columns<const double> matrices,
                               Columns<Value> density) {
  const ProfilingRegion region("psammos::augment::add_density");
  const State& state = *state_;
  matrices = checked(matrices, "matrices", packed_size(), matrices.columns);
  density = checked(density, "density", state.g.size(), matrices.columns);
  state.for_each_part(matrices.columns, [&](const Kind& kind, std::int64_t c) {
    kind.to_channels(space, &matrices(0, c), state.coefficients.data());
    detail::add_density(space, state.source_of(kind), kind.blocks, state.coefficients.data(),
                        1 / state.g.volume(), &density(0, c));
  });
}

void Augmentation::compute_d(const ExecutionSpace& space, Columns<const Value> potential,
                             Columns<double> d) {
  const ProfilingRegion region("psammos::augment::compute_d");
  State& state = *state_;
  potential = checked(potential, "potential", state.g.size(), potential.columns);
  d = checked(d, "d", packed_size(), potential.columns);
  if (state.augmented_pairs < d.rows || state.g.size() == 0) planewave::zero_columns(space, d);
  state.for_each_part(d.columns, [&](const Kind& kind, std::int64_t c) {
    state.integrate(space, kind, &potential(0, c), -1);
    kind.to_pairs(space, state.integrals.data(), &d(0, c));
    state.integrals_are_zero = true;
  });
  for (std::int64_t c = 0; c < d.columns; ++c)
    state.ranks.sum(space, DeviceArray<double>(&d(0, c), d.rows));
}

std::vector<Vector3> Augmentation::forces(const ExecutionSpace& space,
                                          Columns<const double> matrices,
                                          Columns<const Value> potential) {
  const ProfilingRegion region("psammos::augment::forces");
  State& state = *state_;
  matrices = checked(matrices, "matrices", packed_size(), matrices.columns);
  potential = checked(potential, "potential", state.g.size(), matrices.columns);
  std::vector<Vector3> forces(state.projectors.size());
  state.for_each_part(matrices.columns, [&](const Kind& kind, std::int64_t c) {
    kind.to_channels(space, &matrices(0, c), state.coefficients.data());
    const std::vector<double> coefficients = download(space, head(state.coefficients, kind.size()));
    for (int axis = 0; axis < 3; ++axis) {
      state.integrate(space, kind, &potential(0, c), axis);
      const std::vector<double> slopes = download(space, head(state.integrals, kind.size()));
      for (int a = 0; a < kind.blocks.atoms; ++a) {
        for (int channel = 0; channel < kind.blocks.channels; ++channel) {
          const std::int64_t place = kind.blocks.place(channel, a);
          forces[kind.members[a]][axis] -= coefficients[place] * slopes[place];
        }
      }
    }
  });
  state.ranks.sum(forces);
  return forces;
}

Matrix3 Augmentation::stress(const ExecutionSpace& space, Columns<const double> matrices,
                             Columns<const Value> potential) {
  const ProfilingRegion region("psammos::augment::stress");
  const State& state = *state_;
  matrices = checked(matrices, "matrices", packed_size(), matrices.columns);
  potential = checked(potential, "potential", state.g.size(), matrices.columns);
  Matrix3 stress{};
  state.for_each_part(matrices.columns, [&](const Kind& kind, std::int64_t c) {
    detail::Source source = state.source_of(kind);
    source.slopes = {kind.species.slopes, "species.slopes", kind.species.pairs, state.g};
    kind.to_channels(space, &matrices(0, c), state.coefficients.data());
    detail::strain_derivative(space, source, kind.blocks, state.coefficients.data(),
                              &potential(0, c), state.strain_sums);
    const std::vector<double> sums = download(space, state.strain_sums);
    for (int i = 0; i < 9; ++i) stress[i / 3][i % 3] += sums[i] / state.g.volume();
  });
  state.ranks.sum(stress.values);
  return stress;
}

}  // namespace psammos::augment

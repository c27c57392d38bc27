#include "scf/system.hpp"

namespace psammos::scf {
namespace {

using planewave::Pseudopotential;

template <class Item, class Function>
auto each_of(const std::vector<Item>& items, const Function& function) {
  std::vector<decltype(function(items.front()))> results;
  results.reserve(items.size());
  for (const Item& item : items) results.push_back(function(item));
  return results;
}

std::string functional_of(const Input& input, const std::vector<Pseudopotential>& pseudos) {
  if (!input.functional.empty()) return functional_named(input.functional, "input_dft");
  std::string name;
  for (std::size_t s = 0; s < pseudos.size(); ++s) {
    const std::string own =
        functional_named(pseudos[s].functional, input.pseudopotentials[s].string());
    require(s == 0 || own == name, "the pseudopotentials are for both ", name, " and ", own,
            "; choose with input_dft");
    name = own;
  }
  return name;
}

double count_electrons(const Input& input, const std::vector<Pseudopotential>& pseudos) {
  double electrons = -input.charge;
  for (const int species : input.species) electrons += pseudos[species].valence;
  require(electrons > 0, "tot_charge leaves no electrons");
  return electrons;
}

int count_bands(const Input& input, double electrons) {
  const int filled = int(std::lround(electrons / 2));
  const bool fixed = input.smearing == Smearing::none;
  require(!fixed || std::abs(electrons - 2 * filled) < 1e-8, electrons,
          " electrons need occupations = 'smearing'");
  if (input.bands == 0)
    return fixed ? filled : std::max(int(std::lround(0.6 * electrons)), filled + 4);
  require(2 * input.bands >= electrons - 1e-12, "nbnd = ", input.bands, " is too few for ",
          electrons, " electrons");
  return input.bands;
}

/// Without a smooth grid of its own, pw.x uses the dense one for the bands too.
Index3 smooth_lengths(const Input& input) {
  return input.has_smooth_grid() ? input.smooth_grid : input.dense_grid;
}

augment::Augmentation make_augmentation(const System& system) {
  const std::vector<double>& lengths = system.sphere().shells.lengths;
  const auto species = each_of(system.pseudos, [&](const Pseudopotential& pseudo) {
    const augment::RadialTables tables(pseudo, lengths.back());
    return augment::Species{
        {{}, augment::shells_of(pseudo)},
        tables.values({}, lengths),
        system.input.stress ? tables.slopes({}, lengths) : augment::RadialIntegrals()};
  });
  const augment::GVectors& all = system.sphere().g;
  const Share own = system.ranks.all.share_of(all.size());
  const augment::GVectors g({}, all.volume(), all.cartesian().slice(own.first, own.count),
                            DeviceArray<const int>(all.shell_of().data() + own.first, own.count),
                            all.sphere());
  return {{}, g, species, system.input.species, system.input.positions, system.ranks.all};
}

}  // namespace

System::System(const Input& settings, const Ranks& division)
    : input(settings),
      ranks(division),
      pseudos(each_of(input.pseudopotentials, planewave::read_upf)),
      functional(functional_of(input, pseudos)),
      electrons(count_electrons(input, pseudos)),
      bands(count_bands(input, electrons)),
      structure(Sphere(input.cell, input.density_cutoff), input),
      ewald(structure, each_of(pseudos, [](const auto& pseudo) { return pseudo.valence; }),
            input.forces || input.stress),
      dense(sphere(), input.density_cutoff, input.dense_grid),
      smooth(sphere(), 4 * input.wave_cutoff, smooth_lengths(input)),
      forms(each_of(pseudos,
                    [&](const auto& pseudo) {
                      return planewave::FormFactors(pseudo, sphere().shells.lengths.back());
                    })),
      local_potential(structure, [&](int s, double q) { return forms[s].local_potential(q); }),
      core_density(structure, [&](int s, double q) { return forms[s].core_density(q); }),
      atomic_density(structure, [&](int s, double q) { return forms[s].valence_density(q); }) {
  const double q_max = std::sqrt(2 * input.wave_cutoff);
  projectors = {
      each_of(pseudos, [&](const auto& pseudo) { return projector_shells(pseudo, q_max); }),
      input.species, input.positions};
  orbitals = {each_of(pseudos, [&](const auto& pseudo) { return orbital_shells(pseudo, q_max); }),
              input.species, input.positions};
  const auto overlaps = each_of(pseudos, [](const auto& pseudo) {
    return expand_over_m(pseudo, augmentation_charges(pseudo));
  });
  bool ultrasoft = false;
  for (const int s : input.species) {
    const std::vector<double> d = expand_over_m(pseudos[s], pseudos[s].d);
    bare_d.insert(bare_d.end(), d.begin(), d.end());
    charges.insert(charges.end(), overlaps[s].begin(), overlaps[s].end());
    charges.resize(bare_d.size());
    ultrasoft = ultrasoft || !overlaps[s].empty();
  }
  if (ultrasoft) {
    augmentation = make_augmentation(*this);
  } else {
    charges.clear();
  }
}

Field starting_density(const System& system) {
  const Field& atoms = system.atomic_density.field();
  const double mean = system.electrons / system.sphere().volume();
  const double found = download({}, head(atoms, 1))[0].real();
  // Some files have no density.
  Field density = scaled(atoms, found > 0 ? mean / found : 0);
  Kokkos::deep_copy(head(density, 1), Complex(mean));
  return density;
}

}  // namespace psammos::scf

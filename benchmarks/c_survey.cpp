// What the C interface costs, with arrays on the device and on the host.
#include <psammos/psammos.h>

#include "interface_survey.hpp"
#include "planewave_models.hpp"
#include "timing.hpp"

namespace psammos::bench {
namespace {

using drivers::Numbers;

void check(int status) { require(status == PSAMMOS_SUCCESS, psammos_last_error()); }

struct Survey {
  /// Times call(in, out) on arrays of these lengths.
  template <class Call>
  void time(const std::string& input, const std::string& name, std::size_t in_size,
            std::size_t out_size, const Call& call) const {
    const auto add = [&](const char* where, const double* in, double* out) {
      report.add({"C, " + input, name + where,
                  median_seconds(report.repeats(), [&] { check(call(in, out)); })});
    };
    Numbers in = drivers::random_numbers(in_size, 1);
    for (double& number : in) number += 2;
    Numbers out(out_size);
    add(", host arrays", in.data(), out.data());
    if (on_gpu) add(", device arrays", upload({}, "in", in).data(), upload({}, "out", out).data());
  }

  void hamiltonian(const Model& model, const std::string& input) const {
    const planewave::PlaneWaves& waves = model.waves;
    const int rows = int(waves.miller.size());
    psammos_hamiltonian h{};
    check(psammos_hamiltonian_create(context, waves.cell[0].values, waves.k.values, rows,
                                     waves.miller[0].values, 0, model.grid.values, &h));
    std::vector<int> l;
    Numbers forms;
    for (const planewave::ProjectorShell& shell : model.atoms.shells[0]) {
      l.push_back(shell.l);
      forms.insert(forms.end(), shell.form.values.begin(), shell.form.values.end());
    }
    check(psammos_hamiltonian_add_species(h, int(l.size()), l.data(), int(forms.size() / l.size()),
                                          forms.data()));
    check(psammos_hamiltonian_set_atoms(h, int(model.atoms.species.size()),
                                        model.atoms.species.data(),
                                        model.atoms.positions[0].values));
    check(psammos_hamiltonian_set_couplings(h, model.d.data(), nullptr));
    check(psammos_hamiltonian_set_potential(h, model.potential.data()));
    for (const int bands : {1, model.bands}) {
      const std::size_t size = std::size_t{2} * rows * bands;
      time(input, concat("H on ", bands), size, size, [&](const double* psi, double* h_psi) {
        return psammos_hamiltonian_apply(h, bands, rows, psi, h_psi, nullptr);
      });
    }
    check(psammos_hamiltonian_destroy(h));
  }

  void augmentation(const Model& model, const std::string& input) const {
    const planewave::Shells shells = find_shells(model.waves);
    std::vector<Vector3> g(model.waves.miller.size());
    for (std::size_t i = 0; i < g.size(); ++i) g[i] = model.waves.wave_vector(i);
    psammos_augmentation a{};
    check(psammos_augmentation_create(context, model.waves.cell.volume(), int(g.size()),
                                      g[0].values, int(shells.lengths.size()),
                                      shells.shell_of.data(), 1, PSAMMOS_HARMONICS_PSAMMOS, &a));
    const int l[] = {0, 0, 1, 1, 2, 2};
    const Numbers integrals = drivers::random_numbers(shells.lengths.size() * 21 * 5, 2);
    check(psammos_augmentation_add_species(a, 6, l, integrals.data(), nullptr));
    const std::size_t atoms = model.atoms.species.size();
    check(psammos_augmentation_set_atoms(a, int(atoms), model.atoms.species.data(),
                                         model.atoms.positions[0].values));
    const std::size_t packed = atoms * 18 * 19 / 2;
    time(input, "density", packed, 2 * g.size(), [&](const double* in, double* out) {
      return psammos_augmentation_add_density(a, 1, in, out);
    });
    time(input, "D", 2 * g.size(), packed, [&](const double* in, double* out) {
      return psammos_augmentation_compute_d(a, 1, in, out);
    });
    check(psammos_augmentation_destroy(a));
  }

  void groups(int count, int size) const {
    psammos_groups made{};
    check(psammos_groups_create(context, count, std::vector(count, size).data(), nullptr, &made));
    const std::size_t atoms = std::size_t(count) * size;
    time(concat(count, " groups of ", size), "centres", 4 * atoms, std::size_t{4} * count,
         [&](const double* in, double* centres) {
           const psammos_atoms arrays{int(atoms),
                                      {in, in + atoms, in + 2 * atoms},
                                      1,
                                      in + 3 * atoms,
                                      sizeof(double),
                                      {},
                                      0,
                                      PSAMMOS_IMAGES_NONE,
                                      PSAMMOS_SIGN_LAMMPS,
                                      {9, 0, 0, 0, 9, 0, 0, 0, 9}};
           return psammos_groups_compute(made, &arrays, centres, nullptr);
         });
    check(psammos_groups_destroy(made));
  }

  Report& report;
  psammos_context context{};
};

}  // namespace

void survey_c_interface(Report& report) {
  Survey survey{report};
  check(psammos_initialize(-1));
  check(psammos_context_create(nullptr, 0, &survey.context));
  for (const int cells : {1, 2}) {
    const std::string input = concat(8 * cells * cells * cells, " Si");
    survey.hamiltonian(silicon(cells, false), input);
    survey.augmentation(silicon(cells, true), input);
  }
  survey.groups(2, 50);
  survey.groups(333'333, 3);
  check(psammos_finalize());
}

}  // namespace psammos::bench

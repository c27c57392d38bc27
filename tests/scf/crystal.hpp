// Two made-up ultrasoft atoms in a triclinic cell.
#pragma once

#include <iomanip>
#include <psammos/core/lattice.hpp>

#include "scf/results.hpp"

namespace psammos::test {

inline std::string model_atom() {
  constexpr int points = 401;
  const auto section = [](const std::string& name, const auto& f, const char* attributes = "") {
    std::string text = concat('<', name, attributes, '>');
    for (int i = 0; i < points; ++i)
      text += concat(std::setprecision(14), f(0.001 + 0.02 * i), '\n');
    return text + "</" + name + ">\n";
  };
  const auto bell = [](int power, double scale) {
    return [=](double r) { return scale * std::pow(r, power) * std::exp(-r * r); };
  };
  return concat(
      "<UPF version='2.0.1'><PP_HEADER element='X' pseudo_type='US' is_ultrasoft='T' "
      "core_correction='T' functional='PBE' z_valence='3' mesh_size='",
      points, "' number_of_wfc='0' number_of_proj='2'/>\n",
      section("PP_R", [](double r) { return r; }), section("PP_RAB", [](double) { return 0.02; }),
      section("PP_LOCAL", [](double r) { return -6 * std::erf(r) / r; }),
      section("PP_NLCC", bell(0, 0.05)), section("PP_RHOATOM", bell(2, 1)), "<PP_NONLOCAL>",
      section("PP_BETA.1", bell(1, 1), " angular_momentum='0'"),
      section("PP_BETA.2", bell(2, 1), " angular_momentum='1'"),
      "<PP_DIJ>4 0 0 1</PP_DIJ><PP_AUGMENTATION q_with_l='F' nqf='0' nqlc='3'><PP_Q>0 0 0 0</PP_Q>",
      section("PP_QIJ.1.1", bell(2, 0.5)), section("PP_QIJ.1.2", bell(3, 0.4)),
      section("PP_QIJ.2.2", bell(4, 0.6)), "</PP_AUGMENTATION></PP_NONLOCAL></UPF>\n");
}

struct Crystal {
  std::string input(const std::string& electrons = "conv_thr=1d-14") const {
    std::ostringstream text;
    text << std::setprecision(15) << "&control pseudo_dir='.', tprnfor=T, tstress=T /\n"
         << "&system ibrav=0, nat=2, ntyp=1, ecutwfc=12, ecutrho=110, nosym=T, nbnd=10,\n"
         << "occupations='smearing', smearing='" << smearing << "', degauss=0.05 /\n&electrons "
         << electrons << " /\nATOMIC_SPECIES\nX\"1 1 x.upf\nK_POINTS " << k_points
         << "\nCELL_PARAMETERS bohr\n";
    for (const Vector3& a : cell) text << a[0] << ' ' << a[1] << ' ' << a[2] << '\n';
    text << "ATOMIC_POSITIONS bohr\n";
    for (const Vector3& r : {first, second})
      text << "X\"1 " << r[0] << ' ' << r[1] << ' ' << r[2] << '\n';
    return text.str();
  }

  /// `before` and `after` are shell text around the command.
  Json run(const std::string& before = "", const std::string& after = "") const {
    const TemporaryFolder folder;
    folder.write("x.upf", model_atom());
    return run_scf(folder, folder.write("pw.in", input()), before, after);
  }

  std::string smearing = "mv";
  std::string k_points = "crystal\n1\n0.1 0.2 0.3 1";
  Matrix3 cell{{{5.1, 0.2, 0.1}, {-0.3, 5.6, 0.4}, {0.2, 0.1, 6.2}}};
  Vector3 first{};
  Vector3 second{2.1, 2.4, 2.9};
};

}  // namespace psammos::test

// psammos-scf against Quantum ESPRESSO: recorded results, and runs of pw.x itself.
#include <psammos/core/text.hpp>

#include "scf/results.hpp"

namespace psammos::test {
namespace {

namespace fs = std::filesystem;

void check_agreement(const Json& ours, const Json& expected, double shear_tolerance = 1e-7) {
  const auto difference = [&](const char* key) { return distance(ours.at(key), expected.at(key)); };
  CHECK(difference("lattice_vectors_bohr") < 1e-9);
  CHECK(difference("total_energy_Ry") < 1e-6);
  CHECK(difference("fermi_energy_Ha") < 1e-6);
  CHECK(difference("forces_Ry_per_bohr") < 1e-5);
  const Numbers stress = flattened(expected["stress_Ry_per_bohr3"]);
  for (int i = 0; i < 9; ++i) {
    CHECK_THAT(ours["stress_Ry_per_bohr3"][i / 3][i % 3].get<double>(),
               WithinAbs(stress.at(i), i % 4 == 0 ? 1e-7 : shear_tolerance));
  }
  // An unfolded list starts with the points that were given.
  REQUIRE(ours["k_points"].size() >= expected["k_points"].size());
  for (std::size_t k = 0; k < expected["k_points"].size(); ++k)
    CHECK(distance(ours["k_points"][k]["eigenvalues_Ha"],
                   expected["k_points"][k]["eigenvalues_Ha"]) < 1e-6);
}

/// The numbers in each element of this name.
std::vector<Numbers> elements_of(const std::string& xml, const std::string& name,
                                 double scale = 1) {
  std::vector<Numbers> found;
  for (auto at = xml.find('<' + name); at != std::string::npos; at = xml.find('<' + name, at + 1)) {
    const std::size_t begin = xml.find('>', at) + 1;
    found.emplace_back();
    for (const auto word :
         split(std::string_view(xml).substr(begin, xml.find('<', begin) - begin), " \n"))
      found.back().push_back(scale * parse_real(word).value_or(NAN));
  }
  return found;
}

void compare_with_pw(const std::string& input) {
  const std::string with_pseudos = concat("ESPRESSO_PSEUDO=", setting("PSAMMOS_ESPRESSO_PSEUDO"));
  const fs::path pw = setting("PSAMMOS_PW");
  const TemporaryFolder folder;
  folder.write("pw.in", input);
  const Outcome outcome = folder.run(concat(with_pseudos, " OMP_NUM_THREADS=1 ", pw, " -in pw.in"));
  if (outcome.status != 0) FAIL(outcome.output);
  const std::string whole = contents_of(folder / "pwscf.xml");
  const std::string xml = whole.substr(whole.find("<output>"));
  const auto one = [&](const char* name, double scale = 1) {
    return elements_of(xml, name, scale).at(0);
  };
  Json expected{{"lattice_vectors_bohr", {one("a1"), one("a2"), one("a3")}},
                {"total_energy_Ry", one("etot", 2)},
                {"fermi_energy_Ha", one("fermi_energy")},
                {"forces_Ry_per_bohr", one("forces", 2)},
                {"stress_Ry_per_bohr3", one("stress", 2)}};
  for (const Numbers& levels : elements_of(xml, "eigenvalues"))
    expected["k_points"].push_back({{"eigenvalues_Ha", levels}});
  // With ultrasoft atoms, pw.x's shear stress misses the derivative of its own energy by up to
  // 3e-6. Ours is tested against that derivative in scf/driver_test.cpp.
  const bool ultrasoft = xml.contains("<uspp>true");
  check_agreement(run_scf(folder, "pw.in", with_pseudos), expected, ultrasoft ? 5e-6 : 1e-7);
}

}  // namespace

TEST_CASE("psammos-scf reproduces the recorded cases", "[scf][reference]") {
  const char* name = GENERATE("si2_nc_kpoints", "si8_nc_gamma", "si2_us_triclinic",
                              "si2_us_triclinic_lda", "h2o_us_gamma", "cu_us_metal");
  CAPTURE(name);
  const fs::path place = fs::absolute(setting("PSAMMOS_REFERENCE_DIR")) / "planewave" / name;
  const Json ours = run_scf(TemporaryFolder(), "pw.in", concat("cd ", place, " &&"));
  const Json expected = Json::parse(contents_of(place / "expected.json"));
  check_agreement(ours, expected);
  for (const auto& entry : expected.items()) {
    CAPTURE(entry.key());
    CHECK((ours.contains(entry.key()) || entry.key() == "conventions"));
    if (entry.key().starts_with("num_") || entry.key().starts_with("fft_"))
      CHECK(ours[entry.key()] == entry.value());
  }
  for (const auto& term : expected["stress_terms_kbar"].items())
    CHECK(distance(ours["stress_terms_kbar"].at(term.key()), term.value()) < 0.03);
  REQUIRE(ours["k_points"].size() == expected["k_points"].size());
  for (std::size_t k = 0; k < expected["k_points"].size(); ++k) {
    for (const char* key : {"k_crystal", "k_cartesian_inv_bohr", "weight", "num_plane_waves"})
      CHECK(distance(ours["k_points"][k].at(key), expected["k_points"][k][key]) < 1e-9);
  }
}

TEST_CASE("psammos-scf agrees with pw.x on other materials", "[scf][espresso]") {
  const char* name =
      GENERATE("aluminium_fcc", "magnesium_hcp", "iron_bcc", "boron_nitride_rhombohedral",
               "nickel_silicide_monoclinic", "hydroxide_triclinic");
  CAPTURE(name);
  compare_with_pw(contents_of(concat("tests/scf/cases/", name, ".in")));
}

TEST_CASE("psammos-scf builds pw.x's lattices", "[scf][espresso]") {
  const int ibrav =
      GENERATE(1, 2, 3, -3, 4, 5, -5, 6, 7, 8, 9, -9, 91, 10, 11, 12, -12, 13, -13, 14);
  CAPTURE(ibrav);
  compare_with_pw(
      concat("&control tprnfor=T, tstress=T /\n&system ibrav=", ibrav,
             ", A=3.1, B=3.4, C=3.9, cosAB=0.2, cosAC=-0.15, cosBC=0.1, nat=1, ntyp=1, ecutwfc=9, "
             "nosym=T /\n"
             "&electrons conv_thr=1d-13 /\nATOMIC_SPECIES\nMg 24 Mg.pz-n-vbc.UPF\n"
             "ATOMIC_POSITIONS alat\nMg 0.1 0 0\nK_POINTS tpiba\n1\n0.1 0.05 0.15 1\n"));
}

}  // namespace psammos::test

// UPF files made of Gaussians, whose transforms are known; and real files, by their sum rules.
#include <algorithm>
#include <iomanip>
#include <numbers>
#include <psammos/planewave/radial.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"

namespace psammos::test {
namespace {

using namespace planewave;
using std::numbers::pi;
namespace fs = std::filesystem;

constexpr int points = 800;

template <class Function>
std::string on_mesh(const Function& f) {
  std::ostringstream out;
  out << std::scientific << std::setprecision(14);
  for (int i = 0; i < points; ++i)
    out << (i % 4 == 0 ? '\n' : ' ') << f(1e-4 * std::exp(0.015 * i));
  return out.str() + '\n';
}

std::string section(const std::string& name, const std::string& body,
                    const std::string& attributes = "") {
  return concat('<', name, attributes, '>', body, "</", name, ">\n");
}

/// r^power exp(-r^2)
std::string gaussian(int power) {
  return on_mesh([=](double r) { return std::pow(r, power) * std::exp(-r * r); });
}

std::string shared_sections() {
  return section("PP_INFO", "\n &input a<b <PP_R> /\n") +
         section("PP_MESH", section("PP_R", on_mesh([](double r) { return r; })) +
                                section("PP_RAB", on_mesh([](double r) { return 0.015 * r; }))) +
         section("PP_LOCAL", on_mesh([](double r) { return -6 * std::erf(2 * r) / r; })) +
         section("PP_NLCC", gaussian(0)) + section("PP_RHOATOM", gaussian(2));
}

/// An ultrasoft potential with one p projector, whose Q has polynomials for l = 0, 1 and 2.
std::string version_1() {
  return section("PP_HEADER", concat("\n 0 Version\n Al Element\n US Type\n T Core\n SLA  PZ   "
                                     "NOGX NOGC   PZ Functional\n 3.0 Z\n 0 E\n 0 0 Cut\n 1 L\n ",
                                     points, " Mesh\n 1 1 Counts\n")) +
         shared_sections() +
         section("PP_NONLOCAL",
                 section("PP_BETA", concat("\n 1 1 Beta L\n ", points, gaussian(2))) +
                     section("PP_DIJ", "\n 1 Number\n 1 1 5.0D+00\n") +
                     section("PP_QIJ", "\n 2 nqf\n" +
                                           section("PP_RINNER", "\n 1 0.5\n 2 0.6\n 3 0.7\n") +
                                           " 1 1 1 i j l\n 0.44 Q_int" + gaussian(2) +
                                           section("PP_QFCOEF", "\n 1 2 3 4\n 5 6\n"))) +
         section("PP_PSWFC", "\n3P 1 1.00 Wavefunction" + gaussian(2));
}

std::string version_2() {
  return concat(
             "<?xml version=\"1.0\"?>\n<UPF version=\"2.0.1\">\n<!-- <PP_HEADER/> -->\n<PP_HEADER "
             "comment='a > b' element=\"Al \" pseudo_type=\"US\"\n"
             " is_ultrasoft=\"T\" is_paw=\".false.\" has_so=\"false\" core_correction=\".TRUE.\" "
             "functional=\"SLA PZ NOGX NOGC\" z_valence=\" 3.0\"\n"
             " mesh_size=\"",
             points, "\" number_of_wfc=\"1\" number_of_proj=\"1\"/>\n") +
         shared_sections() +
         section("PP_NONLOCAL",
                 section("PP_BETA.1", gaussian(2), " angular_momentum=\"1\"") +
                     section("PP_DIJ", "5") +
                     section("PP_AUGMENTATION",
                             section("PP_Q", "0.44") + section("PP_QFCOEF", "1 2 3 4 5 6") +
                                 section("PP_RINNER", "0.5 0.6 0.7") +
                                 section("PP_QIJ.1.1", gaussian(2)),
                             " q_with_l=\"F\" nqf=\"2\" nqlc=\"3\"")) +
         section("PP_CHI.1", gaussian(2), " l=\"1\"") + "</UPF>\n";
}

Pseudopotential parse(const std::string& contents) {
  const TemporaryFolder folder;
  return read_upf(folder.write("al.upf", contents));
}

double overlap(const Pseudopotential& pseudo, const RadialFunction& a, const RadialFunction& b) {
  Numbers product(a.values.size());
  for (std::size_t i = 0; i < product.size(); ++i) product[i] = a.values[i] * b.values[i];
  return a.l == b.l ? integrate(pseudo.mesh, product) : 0;
}

/// Each of these ties together sections that were read apart.
void check_sum_rules(const Pseudopotential& pseudo, double charge_tolerance) {
  const std::size_t far = std::ranges::upper_bound(pseudo.mesh.r, 5.0) - pseudo.mesh.r.begin();
  if (!pseudo.coulomb)
    CHECK_THAT(pseudo.local.at(far) * pseudo.mesh.r[far], WithinRel(-pseudo.valence, 2e-3));
  const std::size_t count = pseudo.projectors.size();
  const Numbers charges = augmentation_charges(pseudo);
  for (std::size_t i = 0; i < charges.size(); ++i) {
    if (pseudo.projectors[i / count].l == pseudo.projectors[i % count].l)
      CHECK_THAT(charges[i], WithinAbs(pseudo.q[i], charge_tolerance));
  }
  // Orbitals are normalised with S or, in files converted from the RRKJ3 format, without it.
  if (pseudo.orbitals.empty()) return;
  const RadialFunction& orbital = pseudo.orbitals.front();
  double norm = overlap(pseudo, orbital, orbital);
  if (std::abs(norm - 1) < 1e-4) return;
  for (std::size_t i = 0; i < charges.size(); ++i) {
    norm += overlap(pseudo, orbital, pseudo.projectors[i / count]) * charges[i] *
            overlap(pseudo, orbital, pseudo.projectors[i % count]);
  }
  CHECK_THAT(norm, WithinAbs(1, 0.02));
}

/// Returns how many files were loaded.
int check_folder(const fs::path& folder) {
  int loaded = 0;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    const auto has = [&](const char* part) { return name.contains(part); };
    const std::string message = error_of([&] { read_upf(entry.path()); });
    CAPTURE(name, message);
    if (!has(".UPF") && !has(".upf")) {
      CHECK_THAT(message, ContainsSubstring("not a UPF file"));
    } else if (has("kjpaw") && name != "B.pbe-n-kjpaw_psl.0.1.UPF") {
      // That one is ultrasoft, despite its name.
      CHECK_THAT(message, ContainsSubstring("PAW"));
    } else if (has("rel") || has("_r.") || has("pb_s")) {
      CHECK_THAT(message, ContainsSubstring("fully relativistic"));
    } else {
      // The lead file's PP_Q differs from its functions, with or without their polynomials.
      check_sum_rules(read_upf(entry.path()), has("Pb.pz") ? 3e-3 : 2e-4);
      ++loaded;
    }
  }
  return loaded;
}

}  // namespace

TEST_CASE("both versions of UPF give the analytic transforms", "[planewave][upf]") {
  const std::string text = GENERATE(
      version_1(), version_2(), replaced(version_1(), "\n", "\r\n"),
      replaced(version_2(), "e-1", "D-1"), replaced(version_2(), "nqlc=\"3", "nqlc=\"0"),
      replaced(version_1(), "<PP_PSWFC>",
               "<PP_ADDINFO>\n3P 2 1 0.0 1\n1 0.0\n</PP_ADDINFO><PP_PSWFC>"),
      replaced(version_1(), " SLA  PZ   NOGX NOGC   PZ F", "\tSLA PZ NOGX NOGC PZ Exchange F"),
      replaced(version_1(), " US ", " us "));
  const Pseudopotential pseudo = parse(text);
  CHECK(pseudo.element + ' ' + pseudo.functional == "Al SLA PZ NOGX NOGC");
  CHECK(pseudo.orbitals.at(0).l == 1);
  CHECK(expand_over_m(pseudo, pseudo.d) == Numbers{2.5, 0, 0, 0, 2.5, 0, 0, 0, 2.5});
  CHECK(pseudo.q == Numbers{0.44});
  const double r = pseudo.mesh.r[580];
  REQUIRE((0.5 < r && r < 0.7));
  CHECK_THAT(pseudo.augmentation.at({0, 0, 0})[580], WithinRel(r * r * std::exp(-r * r), 1e-12));
  CHECK_THAT(pseudo.augmentation.at({0, 0, 2})[580],
             WithinRel(std::pow(r, 4) * (5 + 6 * r * r), 1e-12));

  const FormFactors forms(pseudo, 4);
  const ProjectorShell shell = projector_shells(pseudo, 4).at(0);
  CHECK_THAT(forms.local_potential(0).value, WithinAbs(3 * pi / 4, 1e-6));
  for (const double q : {0.003, 1.2345, 4.0}) {
    const double bell = std::sqrt(pi) * std::exp(-q * q / 4);
    const double local = -12 * pi * std::exp(-q * q / 16) / (q * q);
    CHECK_THAT(shell.form.at(q).value, WithinAbs(q * bell / 8, 1e-8));
    CHECK_THAT(shell.form.at(q).slope, WithinAbs((1 - q * q / 2) * bell / 8, 1e-6));
    CHECK_THAT(forms.core_density(q).value, WithinAbs(pi * bell, 1e-7));
    CHECK_THAT(forms.valence_density(q).value, WithinAbs(bell / 4, 1e-8));
    CHECK_THAT(forms.local_potential(q).value, WithinRel(local, 1e-6));
    CHECK_THAT(forms.local_potential(q).slope, WithinRel(-local * (2 / q + q / 8), 1e-5));
  }
  CHECK_THAT(error_of([&] { forms.core_density(4.1); }),
             ContainsSubstring("outside a radial table"));
}

TEST_CASE("a noisy tail is left out, unless the range is raised", "[planewave][upf]") {
  Pseudopotential pseudo = parse(version_2());
  const double clean = FormFactors(pseudo, 1).local_potential(0).value;
  REQUIRE(pseudo.mesh.r.back() > 12);
  for (std::size_t i = 0; i < pseudo.local.size(); ++i)
    pseudo.local[i] += pseudo.mesh.r[i] > 10.5 ? 1e-3 : 0;
  CHECK(FormFactors(pseudo, 1).local_potential(0).value == clean);
  CHECK(FormFactors(pseudo, 1, 12).local_potential(0).value > clean + 1);
}

TEST_CASE("radial quadrature keeps its order for an even count", "[planewave][upf]") {
  const RadialMesh mesh{{0, 1, 2, 3, 4, 5}, Numbers(6, 1)};
  CHECK_THAT(integrate(mesh, Numbers{0, 1, 4, 9, 16, 25}), WithinRel(125.0 / 3, 1e-14));
  CHECK_THAT(integrate(mesh, Numbers{0, 1, 8, 27, 64}), WithinRel(64.0, 1e-14));
  for (int l = 0; l <= 6; ++l) {
    const RadialTable table = bessel_transforms(mesh, {{0, 0.75, 0}}, l, 12).front();
    for (const double q : {0.0, 0.5, 3.0, 6.9, 7.1, 12.0})
      CHECK_THAT(table.at(q).value, WithinAbs(std::sph_bessel(l, q), 1e-13));
  }
}

TEST_CASE("a damaged or unsupported UPF file is named with its section",
          "[planewave][upf][errors]") {
  const auto check = [](const std::string& text, const char* from, const std::string& to,
                        const char* message) {
    CHECK_THAT(error_of([&] { parse(replaced(text, from, to)); }),
               ContainsSubstring("al.upf") && ContainsSubstring(message));
  };
  check(version_2(), "is_paw=\".false.\"", "is_paw=\"T\"", "PAW");
  check(version_2(), "has_so=\"false\"", "has_so=\"true\"", "fully relativistic");
  check(version_1(), "<PP_PSWFC>", "<PP_ADDINFO>\n3P 2 1 1.5 1\n1 0.5\n</PP_ADDINFO><PP_PSWFC>",
        "fully relativistic");
  for (const std::string count : {"2000000000", "1000000000000"}) {
    check(version_2(), "\"800\"", '"' + count + '"', "al.upf:6: mesh_size");
    check(version_1(), "800 Mesh", count + " Mesh", "al.upf:11: the mesh size");
  }
  check(version_2(), "\"800\"", "\"799\"", ": it holds 800 numbers, not 799");
  check(version_2(), ">0.44<", ">NaN<", "section PP_Q of ");
  check(version_1(), "<PP_R>\n1.0", "<PP_R>\n1,0", "al.upf:18: '1,0");
  check(version_1(), "<PP_RAB>\n1", "<PP_RAB>\n-1", "a step is negative");
  check(version_1(), "3.0 Z", "-3.0 Z", "the valence must be");
  check(version_1(), " 1 Number", " 0 Number", "more elements than it counts");
  check(version_2(), "</UPF>", version_2(), "it comes twice");
  check(replaced(version_2(), "0.6 0.7", "0.6 9"), "4 5 6", "4 5 1e308", "Q overflows");
  check(version_2(), "</PP_LOCAL>", "", "it is never closed");
  check(version_2(), "PP_NLCC", "PP_OTHER", "PP_NLCC is missing");
  check(version_1(), " 5 6\n", " 5\n", "section PP_QIJ of ");
  check(version_1(), " 1 1 5.0D", " 1 2 5.0D", "section PP_DIJ of ");
  check(version_1(), "PP_HEADER", "HEAD", "not a UPF file");
}

TEST_CASE("the reference pseudopotentials load or are refused", "[planewave][upf][reference]") {
  const fs::path folder = setting("PSAMMOS_REFERENCE_DIR") / "pseudo";
  CHECK(check_folder(folder) == 14);
}

TEST_CASE("Quantum ESPRESSO's pseudopotentials load or are refused",
          "[planewave][upf][reference]") {
  const fs::path folder = setting("PSAMMOS_ESPRESSO_PSEUDO");
  CHECK(check_folder(folder) > 30);
}

}  // namespace psammos::test

// psammos-scf on a made-up ultrasoft atom, against finite differences of its own energy.
#include "scf/crystal.hpp"

namespace psammos::test {

TEST_CASE("the SCF's forces and stress are derivatives of its energy", "[scf]") {
  const Crystal crystal{GENERATE("gauss", "mp", "mv", "fd")};
  const Json results = crystal.run();
  constexpr double step = 1e-5;
  const auto minus_slope = [&](const auto& change) {
    Crystal moved[2] = {crystal, crystal};
    change(moved[0], -step);
    change(moved[1], step);
    return (moved[0].run()["total_energy_Ry"].get<double>() -
            moved[1].run()["total_energy_Ry"].get<double>()) /
           (2 * step);
  };
  // The grid of the exchange-correlation energy pulls on both atoms, which the net force removes.
  double force = 0;
  for (const Json& term : results["force_terms_Ry_per_bohr"]) force += term[1][2].get<double>();
  CHECK_THAT(force, WithinAbs(minus_slope([](Crystal& c, double h) { c.second[2] += h; }), 1e-6));
  const int to = crystal.smearing.size() > 2 || crystal.smearing == "fd" ? 0 : 1;
  const double stress = minus_slope([&](Crystal& c, double h) {
                          for (Vector3* r : {&c.cell[0], &c.cell[1], &c.cell[2], &c.second})
                            (*r)[to] += h * (*r)[0];
                        }) /
                        Lattice(crystal.cell).volume();
  CHECK_THAT(results["stress_Ry_per_bohr3"][to][0].get<double>(), WithinAbs(stress, 1e-8));
}

TEST_CASE("the SCF at Gamma equals that at k = 0", "[scf][sanitizer]") {
  const Json real = Crystal{"gauss", "gamma"}.run();
  const Json complex = Crystal{"gauss", "automatic\n1 1 1 0 0 0"}.run();
  CHECK(real["species"][0] == "X\"1");
  for (const char* key : {"total_energy_Ry", "forces_Ry_per_bohr", "stress_Ry_per_bohr3"})
    CHECK(distance(real[key], complex[key]) < 1e-6);
}

TEST_CASE("psammos-scf fails in one line, and keeps earlier results", "[scf][errors]") {
  const TemporaryFolder folder;
  folder.write("x.upf", model_atom());
  folder.write("out.json", "earlier");
  const auto fails = [&](const std::string& input, const char* message,
                         const char* output = "out.json") {
    folder.write("pw.in", input);
    const Outcome outcome = folder.run(concat("psammos-scf pw.in --json ", output));
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.output, ContainsSubstring(message));
    CHECK(contents_of(folder / "out.json") == "earlier");
  };
  const std::string input = Crystal().input();
  fails(Crystal().input("electron_maxstep=2"), "no convergence after electron_maxstep = 2");
  fails(replaced(input, "nbnd=10", "input_dft='hse'"), "'hse' is not supported");
  fails(replaced(input, "nbnd=10", "nbnd=2"), "nbnd = 2 is too few");
  fails(replaced(input, "occupations='smearing'", "tot_charge=1"), "need occupations");
  fails(replaced(input, "2.1 2.4 2.9", "5.1 0.2 0.1"), "atoms 1 and 2 coincide");
  fails(replaced(input, "x.upf", "y.upf"), "cannot read ./y.upf");
  fails(input, "is also an input", "pw.in");
  fails(input, "is also an input", "x.upf");
  fails(input, "cannot write", "nowhere/out.json");
  folder.write("pw.in", Crystal().input("electron_maxstep=2, scf_must_converge=.false."));
  CHECK(run_scf(folder, "pw.in")["converged"] == false);
}

}  // namespace psammos::test

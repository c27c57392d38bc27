#include "support/json.hpp"

namespace psammos::test {
namespace {

namespace fs = std::filesystem;

const std::string data = R"(3 atoms, says the title

3 atoms
2 atom types
1 bonds
-1 9 xlo xhi
0 10 ylo yhi
2 12 zlo zhi
2 -1 3 xy xz yz

Masses

1 1.0
2 3.0

Bond Coeffs # hybrid

1 harmonic 1 1

Atoms # full

7 2 1 0.5 1 1 3 0 0 -1
1 1 1 0.5 4 5 7 1 0 0
3 1 2 -1.0 0 5 7 0 300 0

Bonds

1 1 1 3
)";

const std::string frame_start = R"(ITEM: TIMESTEP
50
ITEM: NUMBER OF ATOMS
3
ITEM: BOX BOUNDS xy xz yz pp pp pp
-2 11 2
0 13 -1
2 12 3
)";

const std::string dump = frame_start + R"(ITEM: ATOMS id x y z ix iy iz
3 0 5 7 0 300 0
7 1 1 3 0 0 -1
1 4 5 7 1 0 0
)";

/// Of (14, 5, 7), three times (600, 3005, 7), and (2, -2, -7).
const Json centre_of_all{1816 / 5.0, 9018 / 5.0, 21 / 5.0};

Outcome run_com(const TemporaryFolder& folder, const std::string& data_text,
                const std::string& dump_text, const std::string& options = "") {
  folder.write("in.data", data_text);
  folder.write("in.dump", dump_text);
  return folder.run(concat("psammos-com in.data ", dump_text.empty() ? "" : "in.dump ", options,
                           " --json out.json"));
}

Json results_of(const std::string& data_text, const std::string& dump_text = "",
                const std::string& options = "") {
  const TemporaryFolder folder;
  const Outcome outcome = run_com(folder, data_text, dump_text, options);
  if (outcome.status != 0) FAIL(outcome.output);
  return Json::parse(contents_of(folder / "out.json"));
}

/// Everything in `expected` is in `found`, to 1e-10 of the largest number in its list.
void check_contains(const Json& found, const Json& expected) {
  if (expected.is_object()) {
    for (const auto& entry : expected.items()) {
      CAPTURE(entry.key());
      check_contains(found.at(entry.key()), entry.value());
    }
  } else if (expected.is_string() || expected.is_null()) {
    CHECK(found == expected);
  } else if (expected.is_array() && !expected[0].is_number()) {
    REQUIRE(found.size() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) check_contains(found[i], expected[i]);
  } else {
    CHECK(relative_difference(flattened(found), flattened(expected)) < 1e-10);
  }
}

}  // namespace

TEST_CASE("psammos-com reads each form of a dump", "[md_reduce][com]") {
  const std::string general =
      replaced(replaced(frame_start, "xy xz yz", "abc origin"), "-2 11 2\n0 13 -1\n2 12 3",
               "10 0 0 -1\n2 10 0 0\n-1 3 10 2");
  const std::string scaled =
      "ITEM: ATOMS id xs ys zs ix iy iz\n1 .48 .35 .5 1 0 0\n3 .08 .35 .5 0 300 0\n7 .196 .07 .1 0 "
      "0 -1\n";
  const Json results = results_of(
      data,
      "ITEM: UNITS\nlj\nITEM: TIME\n0.5\n" + dump + replaced(dump, "\n", " \r\n") + frame_start +
          "ITEM: ATOMS zu element ix yu id xu\n7 C 1 5 1 14\n7 C 0 3005 3 600\n-7 H 0 -2 7 2\n" +
          frame_start + scaled + general + scaled + frame_start +
          "ITEM: ATOMS id xsu ysu zsu\n1 1.48 .35 .5\n3 .08 300.35 .5\n7 .196 .07 -.9\n",
      "--group 'a\"=type:2' --group b=id:1,5-9 --per-molecule --spring b,point,2,8,1.5,4,1");
  REQUIRE(results["configurations"].size() == 7);
  CHECK(results["molecule_ids"] == Json{1, 2});
  for (const Json& frame : results["configurations"]) {
    check_contains(frame, {{"com", {{"all", centre_of_all}, {"a\"", {600, 3005, 7}}}},
                           {"molecule_com", {{453.5, 2255, 7}, {2, -2, -7}}}});
    check_contains(frame["spring"], {{"energy", 9}, {"atom_forces", {{1, 0, 0, 3}, {7, 0, 0, 3}}}});
  }
}

TEST_CASE("psammos-com reads each atom style", "[md_reduce][com]") {
  const auto check = [](const std::string& heading, const char* first, const char* second,
                        const char* options = "") {
    const std::string atoms = concat(heading, "\n\n7 ", first, " 1 1 3 0 0 -1\n1 ", first,
                                     " 4 5 7 1 0 0 # a remark\n3 ", second, " 0 5 7 0 300 0\n");
    const std::string text = replaced(data.substr(0, data.find("Atoms #")), "1 bonds", "") + atoms;
    check_contains(results_of(text, "", options)["configurations"][0]["com"]["all"], centre_of_all);
  };
  check("Atoms", "1", "2");
  check("Atoms", "1 0.5", "2 -1");
  check("Atoms", "9 1", "9 2", "--atom-style bond");
  check("Atoms # angle/kk", "9 1", "9 2");
  check("Atoms # id mol type q x y z", "9 1 0", "9 2 0");
  check("Atoms # sphere", "2 1 5", "1 1 15");
  check("Atom Type Labels\n\n1 H\n2 C\n\nAtoms # atomic", "H", "C");
  check("Atoms", "1 1", "2 3");
  check("Atoms\nid type x y z", "1", "2");
  check("Atoms # id q type x y z ix iy iz", "2 1", "1 2");
  check("Atoms", "1 0.5 -1 0.7", "2 0.5 1 0.7", "--atom-style electron");
  check("Atoms # template", "9 2 2 1", "9 1 1 2");
  check("Atoms # spin", "1 2.2", "2 2.2", "--atom-style 'id type sp x y z'");
}

TEST_CASE("psammos-com takes masses from the sizes of particles", "[md_reduce][com]") {
  const auto mass_of = [](const char* count, const char* sections, const char* options = "") {
    const std::string text = concat("title\n2 atoms\n1 atom types\n1 ", count, "\nAtoms", sections);
    return results_of(text, "", options)["groups"]["all"]["mass"].get<double>();
  };
  CHECK_THAT(mass_of("ellipsoids",
                     " # hybrid\n1 1 0 0 0 4 1 2\n2 1 0 0 0 4 0 5\nEllipsoids\n1 1 2 3 1 0 0 0\n",
                     "--atom-style 'hybrid bond ellipsoid'"),
             WithinRel(2 * M_PI + 5, 1e-14));
  CHECK_THAT(mass_of("lines", "\n1 1 1 1 2 0 0 0\n2 1 1 0 6 0 0 0\nLines\n1 -3 -4 3 4\n"),
             WithinRel(20 + M_PI, 1e-14));
  CHECK_THAT(
      mass_of("triangles", "\n1 1 1 1 2 1 1 0\n2 1 1 0 6 0 0 0\nTriangles\n1 0 0 0 3 0 0 0 3 0\n"),
      WithinRel(9 + M_PI, 1e-14));
  CHECK(mass_of("bodies", "\n1 1 1 2 0 0 0\n2 1 0 5 0 0 0\nBodies\n1 1 2\n1\n0.5 0.5\n") == 7);
}

TEST_CASE("psammos-com names what is wrong, and keeps earlier results",
          "[md_reduce][com][errors]") {
  const auto refuses = [](const std::string& data_text, const std::string& dump_text,
                          const char* message, const char* options = "") {
    const TemporaryFolder folder;
    folder.write("out.json", "earlier");
    const Outcome outcome = run_com(folder, data_text, dump_text, options);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.output, ContainsSubstring(message));
    CHECK(contents_of(folder / "out.json") == "earlier");
  };
  refuses(data, replaced(dump, "ix iy iz", "vx vy vz"),
          "in.dump:9: the coordinates are wrapped and have no image flags; add ix iy iz");
  refuses(data, dump + dump.substr(0, dump.size() - 14), "in.dump:23: the frame is cut short");
  refuses(data, dump.substr(0, dump.size() - 1), "in.dump:12: the last line has no line end");
  refuses(data, replaced(dump, "\n7 1", "\n3 1"), "in.dump:11: the id 3 comes twice");
  refuses(data, replaced(dump, "\n7 1", "\n2 1"), "no atom 2");
  for (const std::string count : {"2000000000", "1000000000000"}) {
    refuses(data, replaced(dump, "ATOMS\n3", "ATOMS\n" + count), "in.dump:4: the number of atoms");
    refuses(replaced(data, "\n3 atoms", '\n' + count + " atoms"), "", "in.data:3: the number of");
  }
  refuses(data, replaced(dump, "\n50", "\n50 000"), "in.dump:2: the timestep must stand alone");
  refuses(data, replaced(dump, "pp pp pp", "p p p"), "in.dump:5: the boundary 'p'");
  refuses(data, replaced(dump, "2 12 3", "12 2 3"), "in.dump:8: the box has no positive length");
  refuses(data, frame_start + "ITEM: ATOMS id xsu ysu zsu\n1 1e308 0 0\n",
          "in.dump:10: the position");
  refuses(replaced(data, "0 10 y", "0 10,5 y"), "", "in.data:7: '10,5' is neither a number");
  refuses(replaced(data, "0 10 y", "10 y"), "", "in.data:7: this is not a line");
  refuses(replaced(data, "0 10 y", "10 0 y"), "", "in.data:7: the box has no positive length");
  refuses(replaced(data, "ylo yhi", "xlo xhi"), "", "in.data:7: the header has 'xlo xhi' twice");
  refuses(replaced(data, "2 3.0", "1 3.0"), "", "in.data:14: the type 1 comes twice");
  refuses(replaced(data, "Masses", "Weights"), "", "in.data:23: the type 1 has no mass");
  refuses(replaced(data, "# full", "# spin"), "", "in.data:22: the style spin has had two orders");
  refuses("\n1 atoms\n1 atom types\nAtoms\n1 1 1 0 0 0\n", "", "fit both charge and molecular");
  refuses("\n1 atoms\n1 atom types\n1 ellipsoids\nAtoms\n1 1 1 1 0 0 0\n", "",
          "in.data:6: no later section");
  refuses("\n1 atoms\n2.5 mass\n", "", "in.data:3: this is a molecule file");
  refuses(data.substr(0, data.find("3 1 2 -1.0")), "",
          "in.data:23: the section of atoms ends after 2 of its 3");
  refuses(data.substr(0, data.find("Bonds")), "", "the file ends before its bonds");
  refuses(replaced(data, "\n3 atoms", "\n2 atoms"), "", "more than its 2 lines");
  refuses(replaced(data, " 0 300 0", ""), "", "in.data:24: this line has 7 columns");
  refuses(replaced(data, "# full", "# hybrid"), "", "'hybrid' does not tell the columns");
  refuses(data, "", "'fool' is not supported", "--atom-style fool");
  refuses(replaced(data, "2 3.0", "2 0"), "", "group 'heavy' has no centre",
          "--group heavy=type:2");
  refuses(data, "", "group 'a' is empty", "--group a=mol:5");
  refuses(data, "", "no group 'b'", "--spring all,b,1,0,0,0,0");
}

TEST_CASE("psammos-com streams a long dump, with the same bits on any number of threads",
          "[md_reduce][com]") {
  constexpr int atoms = 30000;
  const Numbers noise = random_numbers(atoms, 1);
  std::string lines;
  for (int i = 0; i < atoms; ++i)
    lines += concat(i + 1, ' ', 1 + i / 9000, " 1 ", 9 * noise[i], " 0.1 ", noise[i], " 7 -300 ",
                    i % 5, '\n');
  const TemporaryFolder folder;
  folder.write("in.data", concat("title\n", atoms,
                                 " atoms\n1 atom types\nMasses\n1 1.3\nAtoms # bond\n", lines));
  std::string frames;
  for (int step = 0; step < 9; ++step)
    frames += concat(
        "ITEM: TIMESTEP\n", step, "\nITEM: NUMBER OF ATOMS\n", atoms,
        "\nITEM: BOX BOUNDS pp pp pp\n0 1\n0 1\n0 1\nITEM: ATOMS id mol type x y z ix iy iz\n",
        lines);
  folder.write("in.dump", frames);
  const auto run = [&](int threads) {
    REQUIRE(folder
                .run(concat("OMP_NUM_THREADS=", threads,
                            " psammos-com in.data in.dump --per-molecule --json out.json"))
                .status == 0);
    return Json::parse(contents_of(folder / "out.json"))["configurations"];
  };
  const Json one = run(1);
  REQUIRE(one.size() == 10);
  for (const Json& frame : one) CHECK(frame["gyration_tensor"] == one[0]["gyration_tensor"]);
  CHECK(run(2) == one);
  CHECK(run(5) == one);
}

TEST_CASE("psammos-com reproduces LAMMPS", "[md_reduce][reference]") {
  const fs::path place = fs::absolute(setting("PSAMMOS_REFERENCE_DIR")) / "md" /
                         GENERATE("peptide_orthogonal", "chains_triclinic");
  const Json expected = Json::parse(contents_of(place / "expected.json"));
  const Json& spring = expected["spring"];
  const TemporaryFolder folder;
  const Outcome outcome = folder.run(concat(
      "cd ", place,
      " && psammos-com system.data frames.dump --per-molecule --group a=mol:1 --group b=mol:2-",
      expected["groups"]["b"]["last_molecule"].dump(), " --spring a,b,", spring["k"].dump(), ',',
      spring["offset"][0].dump(), ',', spring["offset"][1].dump(), ',', spring["offset"][2].dump(),
      ',', spring["r0"].dump(), " --json ", folder / "out.json"));
  if (outcome.status != 0) FAIL(outcome.output);
  const Json found = Json::parse(contents_of(folder / "out.json"));
  for (const char* key : {"groups", "spring", "configurations"})
    check_contains(found.at(key), expected[key]);
  // The ids in these rows would hide the forces' errors.
  for (std::size_t i = 0; i < expected["configurations"].size(); ++i) {
    const Json& wanted = expected["configurations"][i]["spring"];
    CHECK(distance(found["configurations"][i]["spring"]["atom_forces"], wanted["atom_forces"]) <
          1e-11);
  }
}

}  // namespace psammos::test

// What the drivers leave behind when they cannot finish, and what becomes of names in JSON.
#include "grid/water_box.hpp"
#include "scf/crystal.hpp"

namespace psammos::test {
namespace {

void write_inputs(const TemporaryFolder& folder) {
  folder.write("basis", drivers::water_basis);
  folder.write("h.xyz", "1\nLattice=\"3 0 0 0 3 0 0 0 3\"\nH 0 0 0\n");
  folder.write("x.upf", model_atom());
  folder.write("pw.in", Crystal().input("conv_thr=1"));
  std::string data = "title\n\n300 atoms\n1 atom types\n\nMasses\n\n1 1\n\nAtoms # molecular\n\n";
  for (int atom = 1; atom <= 300; ++atom) data += concat(atom, ' ', atom, " 1 0.1 0.2 0.3\n");
  folder.write("in.data",
               replaced(data, "types\n", "types\n0 1 xlo xhi\n0 1 ylo yhi\n0 1 zlo zhi\n"));
}

}  // namespace

TEST_CASE("a driver that is killed or fills the disk leaves the earlier file whole", "[failure]") {
  const TemporaryFolder folder;
  write_inputs(folder);
  folder.write("out.json", "earlier");
  // Past this size of file, a write kills the program, or fails if that signal is ignored.
  const std::string command =
      "ulimit -c 0; ulimit -f 4; psammos-com in.data --per-molecule --json out.json >/dev/null";
  const Outcome full = folder.run("trap '' XFSZ; " + command);
  CHECK(full.status == 1);
  CHECK_THAT(full.output, ContainsSubstring("cannot write out.json"));
  CHECK(folder.run("ls *.part").status != 0);
  CHECK(folder.run(command + "; test $? -gt 128").status == 0);
  CHECK(contents_of(folder / "out.json") == "earlier");
}

TEST_CASE("each driver reports a full disk", "[failure]") {
  const TemporaryFolder folder;
  write_inputs(folder);
  for (const char* command :
       {"psammos-grid integrate h.xyz --basis-file basis --basis demo -o",
        "psammos-scf pw.in --json", "psammos-com in.data --json", "psammos-com in.data >"}) {
    CAPTURE(command);
    const Outcome outcome = folder.run(concat(command, " /dev/full"));
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.output, ContainsSubstring("cannot write"));
  }
}

TEST_CASE("names stay text in JSON", "[drivers]") {
  const TemporaryFolder folder;
  write_inputs(folder);
  for (const std::string name : {"1e5", "null", "a\"b\\", "\xC3\xA9"}) {
    CAPTURE(name);
    folder.write("pw.in", replaced(Crystal().input("conv_thr=1"), "X\"1", name));
    CHECK(run_scf(folder, "pw.in")["species"][0] == name);
    folder.run(concat("psammos-com in.data --json out.json --group '", name, "=id:1'"));
    CHECK(Json::parse(contents_of(folder / "out.json"))["groups"].contains(name));
  }
  folder.write("pw.in", replaced(Crystal().input("conv_thr=1"), "X\"1", "X\xE9"));
  CHECK(run_scf(folder, "pw.in")["species"][0] == "X\xEF\xBF\xBD");
}

}  // namespace psammos::test

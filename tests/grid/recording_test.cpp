#include "support/checks.hpp"
#include "support/json.hpp"
#include "support/random_list.hpp"

namespace psammos::test {
namespace {

using namespace grid;

/// A file of format version 1, spelled out from the documentation. It must open in every release.
std::string version_1_file() {
  std::string bytes = "PSAMGRID";
  const auto put = [&](auto... values) {
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  };
  const auto count = [&](std::uint64_t items) { put(items); };
  put(1);
  count(2), put(0.1, 0.2, 0.3, 1.1, 1.2, 1.3);           // positions
  count(2), put(0, 0);                                   // kinds
  count(1), put(3), count(1), put(0, 1, 2, 1);           // a basis set with one set
  count(2), put(0.7, 0.9);                               // exponents
  count(8), put(1., 2., 3., 4., 5., 6., 7., 8.);         // contraction
  count(1), put(4, 5, 6, 1, 2, 1, -1, -2, -3, 0, 1, 0);  // a level
  put(0.5, 0.01, 0.02, 0.03, 0.6, 0.04, 0.05, 0.06, 0.7);
  count(1), put(std::int64_t{1});                                   // block offsets
  count(1), put(0, 0, 1, 0, 0, 0, 0, 1, 5, 2.5, -1.0, -1.5, -2.0);  // a task
  count(10), put(0., 1., 2., 3., 4., 5., 6., 7., 8., 9.);           // density
  count(1), count(2), put(-1.0, -2.0);                              // potential
  return bytes;
}

}  // namespace

TEST_CASE("a recording of format version 1 opens whole", "[grid][recording]") {
  const TemporaryFolder folder;
  const Recording recording = read_recording(folder.write("old", version_1_file()));
  const TaskList& list = recording.list;
  const ShellSet& set = list.basis_sets.at(0).sets.at(0);
  const Level& level = list.levels.at(0);
  const Task& task = list.tasks.at(0);
  CHECK(list.positions.at(1)[2] == 1.3);
  CHECK(std::vector{set.l_min, set.l_max, set.first_function, set.function_count} ==
        std::vector{0, 1, 2, 1});
  CHECK(set.exponents == Numbers{0.7, 0.9});
  CHECK(set.contraction.at(7) == 8);
  CHECK(std::vector{level.points[2], level.local_points[1], level.shift[2], level.border[1]} ==
        std::vector{6, 2, -3, 1});
  CHECK(level.step[1][2] == 0.04);
  CHECK(list.block_offsets.at(0) == 1);
  CHECK(std::vector{task.atom_a, task.atom_b, task.primitive_a, task.primitive_b,
                    task.border_mask} == std::vector{1, 0, 0, 1, 5});
  CHECK(Numbers{task.radius, task.separation[1], recording.density.at(9)} == Numbers{2.5, -1.5, 9});
  CHECK(recording.potential.at(0) == Numbers{-1, -2});

  write_recording(folder / "new", recording);
  CHECK(contents_of(folder / "new") == version_1_file());
}

TEST_CASE("a damaged recording is refused", "[grid][recording][errors]") {
  const TemporaryFolder folder;
  const std::string good = version_1_file();
  const auto error_reading = [&](const std::string& bytes) {
    return error_of([&] { read_recording(folder.write("damaged", bytes)); });
  };
  const auto with_byte = [&](std::size_t place, char value) {
    return std::string(good).replace(place, 1, 1, value);
  };
  for (std::size_t size = 8; size < good.size(); ++size) {
    REQUIRE_THAT(error_reading(good.substr(0, size)),
                 ContainsSubstring("damaged: the file is cut short"));
  }
  CHECK_THAT(error_reading(good + '\n'), ContainsSubstring("stray bytes"));
  CHECK_THAT(error_reading(with_byte(0, 'X')), ContainsSubstring("not a psammos recording"));
  CHECK_THAT(error_reading(with_byte(8, 2)), ContainsSubstring("format version 2"));
  CHECK_THAT(error_reading(with_byte(17, 1)), ContainsSubstring("claims 1099511627778 items"));
  CHECK_THAT(error_reading(with_byte(76, 9)), ContainsSubstring("kinds[0] is 9"));
  const auto with_number = [&](std::size_t place, auto value) {
    return std::string(good).replace(place, sizeof value, reinterpret_cast<const char*>(&value),
                                     sizeof value);
  };
  for (const std::int64_t count : {2'000'000'000L, 1'000'000'000'000L})
    CHECK_THAT(error_reading(with_number(12, count)), ContainsSubstring(concat("claims ", count)));
  CHECK_THAT(error_reading(with_number(236, Index3{10000, 10000, 10000})),
             ContainsSubstring("a level has 1000000000000 points"));
  CHECK_THAT(error_reading(with_number(352, std::int64_t{999'999'999'991})),
             ContainsSubstring("the matrix has 1000000000000 elements"));
}

TEST_CASE("recordings replay and can be timed", "[grid][recording][drivers]") {
  const TemporaryFolder folder;
  Recording input = random_input({.cell = Cell::triclinic, .domain = Domain::slab});
  write_recording(folder / "full.rec", input);
  write_recording(folder / "bare.rec", {input.list, {}, {}});
  const Outcome replay = folder.run("psammos-grid replay full.rec bare.rec --checked-tasks 10");
  INFO(replay.output);
  CHECK(replay.status == 0);

  const Outcome bench =
      folder.run(concat("psammos-bench grid full.rec --repeats 1 --json times.json --peer ",
                        build_folder() / "lib/libpsammos_cp2k.so"));
  REQUIRE(bench.status == 0);
  const Json rows = Json::parse(contents_of(folder / "times.json"))["rows"];
  REQUIRE(rows.size() == 6);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    CHECK(rows[i]["input"] == "full");
    CHECK(rows[i]["peers"][0]["difference"].get<double>() < 1e-12);
    CHECK_THAT(bench.output, ContainsSubstring(rows[i]["call"].get<std::string>()));
  }
  CHECK_THAT(folder.run("psammos-bench grid full.rec --peer libm.so.6").output,
             ContainsSubstring("has no function grid_create_task_list"));
}

}  // namespace psammos::test

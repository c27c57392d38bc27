// libFuzzer's entry to the reader that PSAMMOS_READER names. A reader must give finite numbers of
// the right count, or throw an Error that names the file.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <psammos/grid/recording.hpp>
#include <psammos/planewave/pseudopotential.hpp>

#include "com/data_file.hpp"
#include "com/dump_file.hpp"
#include "grid/cube_file.hpp"
#include "grid/matrix_market.hpp"
#include "grid/task_file.hpp"
#include "grid/xyz_file.hpp"
#include "scf/input.hpp"

namespace psammos::fuzz {
namespace {

/// Not an Error, so that it ends the run.
void expect(bool holds, const std::string& fault) {
  if (!holds) throw std::logic_error(fault);
}

void check(double number) { expect(std::isfinite(number), "a number is not finite"); }

template <class Items>
void check(const Items& items) {
  for (const auto& item : items) check(item);
}

template <class Items>
void check(const Items& items, std::size_t count) {
  expect(items.size() == count, concat("a list has ", items.size(), " items, not ", count));
  check(items);
}

void xyz(const std::string& file) {
  TextReader text(file);
  const drivers::Structure structure = drivers::read_xyz(text);
  check(structure.cell);
  check(structure.positions, structure.atomic_numbers.size());
}

void basis(const std::string& file) {
  for (const grid::ShellSet& set : grid::read_basis_set(file, "C", "large").sets)
    check(set.contraction);
}

void upf(const std::string& file) {
  const planewave::Pseudopotential pseudo = planewave::read_upf(file);
  const std::size_t points = pseudo.mesh.r.size();
  check(pseudo.local, pseudo.coulomb ? 0 : points);
  check(pseudo.d, pseudo.projectors.size() * pseudo.projectors.size());
  for (const auto& projector : pseudo.projectors) check(projector.values, points);
  for (const auto& orbital : pseudo.orbitals) check(orbital.values, points);
  for (const auto& function : pseudo.augmentation) check(function.second, points);
}

void pw(const std::string& file) {
  const scf::Input input = scf::read_input(file);
  check(input.positions, input.species.size());
  for (int axis = 0; axis < 3; ++axis) check(input.cell.dual(axis));
  double weights = 0;
  for (const scf::KPoint& point : input.k_points) {
    check(point.k);
    weights += point.weight;
  }
  expect(std::abs(weights - 2) < 1e-9, "the weights do not add up to 2");
}

void data(const std::string& file) {
  const com::DataFile read = com::read_data_file(file, "");
  check(read.topology.masses, read.topology.ids.size());
  check(read.frame.positions, read.topology.ids.size());
}

void dump(const std::string& file) {
  const std::vector<std::int64_t> ids{1, 3, 7};
  com::DumpFile frames(file, ids);
  for (com::Frame frame; frames.read(frame);) check(frame.positions, ids.size());
}

void cube(const std::string& file) {
  TextReader text(file);
  const drivers::Cube read = drivers::read_cube(text);
  check(read.values, std::size_t(read.points[0]) * read.points[1] * read.points[2]);
}

void matrix(const std::string& file) {
  // The first and the last atom have no block.
  const grid::TaskList list{{{}, {}, {}}, {0, 1, 1}, {{2, {}}, {1, {}}}, {}, {}, {}};
  const std::vector<grid::Block> blocks{
      {0, 0, 0, 2, 2}, {4, 0, 1, 2, 1}, {6, 1, 1, 1, 1}, {7, 1, 2, 1, 1}, {8, 2, 2, 1, 1}};
  TextReader text(file);
  check(drivers::read_matrix_market(text, list, blocks), 9);
}

void task(const std::string& file) {
  TextReader text(file);
  const drivers::TaskFile read = drivers::read_task_file(text);
  check(read.density, grid::matrix_size(grid::checked_blocks(read.list)));
  check(read.matrix, read.density.size());
}

void recording(const std::string& file) { grid::read_recording(file); }

void read_bytes(const std::uint8_t* bytes, std::size_t size) {
  static const std::map<std::string, void (*)(const std::string&)> readers{
      {"xyz", xyz},   {"basis", basis},        {"upf", upf},   {"pw", pw},
      {"data", data}, {"dump", dump},          {"cube", cube}, {"matrix", matrix},
      {"task", task}, {"recording", recording}};
  static const char* const name = std::getenv("PSAMMOS_READER");
  expect(name != nullptr && readers.contains(name), "PSAMMOS_READER names no reader");
  static const int descriptor = memfd_create("input", 0);
  static const std::string file = concat("/proc/self/fd/", descriptor);
  expect(pwrite(descriptor, bytes, size, 0) == ssize_t(size) && ftruncate(descriptor, size) == 0,
         "cannot write the input");
  try {
    readers.at(name)(file);
  } catch (const Error& error) {
    expect(std::string_view(error.what()).contains(file), error.what());
  }
}

}  // namespace
}  // namespace psammos::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  psammos::fuzz::read_bytes(bytes, size);
  return 0;
}

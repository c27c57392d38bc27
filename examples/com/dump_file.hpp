#pragma once

#include <psammos/core/text.hpp>

#include "com/frame.hpp"

namespace psammos::com {

/// Reads a text dump of LAMMPS's styles atom and custom, one frame at a time.
class DumpFile {
 public:
  /// Every frame must have the atoms with these ids, which rise.
  DumpFile(const std::filesystem::path& file, const std::vector<std::int64_t>& ids);

  /// False at the end of the file.
  bool read(Frame& frame);

 private:
  struct Columns;

  bool is_item(std::string_view name) const;
  void expect_item(std::string_view name);
  std::int64_t read_count(std::string_view what, std::int64_t most);
  void read_boundaries(std::size_t first_field);
  void read_box(Frame& frame);
  Columns find_columns() const;
  void read_atoms(Frame& frame);
  std::size_t place_of(std::int64_t id) const;

  TextReader text_;
  const std::vector<std::int64_t>& ids_;
  bool is_first_ = true;
  Vector3 origin_{};
  Triple<bool> periodic_{};
};

}  // namespace psammos::com

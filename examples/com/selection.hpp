// The groups and the spring that the command line asks for.
#pragma once

#include <psammos/md_reduce/restraints.hpp>

#include "com/frame.hpp"

namespace psammos::com {

struct Selection {
  /// Takes the texts of --group and --spring.
  Selection(const Topology& topology, const std::vector<std::string>& groups, bool per_molecule,
            const std::string& spring_text);

  /// The named groups, of which `all` is the first, and then the molecules.
  std::vector<std::string> names;
  std::vector<std::int64_t> offsets{0};
  std::vector<int> indices;
  std::size_t named = 0;
  /// By named group: its first and last molecule, if it is one range of them.
  std::vector<std::optional<std::pair<std::int64_t, std::int64_t>>> molecule_ranges;
  std::vector<std::int64_t> molecule_ids;
  std::optional<md_reduce::Spring> spring;

 private:
  void add_group(const Topology& topology, const std::string& text);
  void add_molecules(const Topology& topology);
  void add_spring(const std::string& text);
};

}  // namespace psammos::com

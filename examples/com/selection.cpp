#include "com/selection.hpp"

#include <algorithm>
#include <numeric>
#include <psammos/core/text.hpp>

namespace psammos::com {

Selection::Selection(const Topology& topology, const std::vector<std::string>& groups,
                     bool per_molecule, const std::string& spring_text)
    : names{"all"}, indices(topology.ids.size()), molecule_ranges(1) {
  std::ranges::iota(indices, 0);
  offsets.push_back(std::int64_t(indices.size()));
  for (const std::string& text : groups) add_group(topology, text);
  named = names.size();
  if (!spring_text.empty()) add_spring(spring_text);
  if (per_molecule) add_molecules(topology);
}

void Selection::add_group(const Topology& topology, const std::string& text) {
  const auto check = [&](bool holds, const char* message) {
    require(holds, "--group ", text, ": ", message);
  };
  const std::size_t equals = text.find('=');
  const std::size_t colon = text.find(':', equals);
  check(equals > 0 && colon != std::string::npos, "write NAME=mol:1-3,7, with mol, type or id");
  const std::string name = text.substr(0, equals);
  const std::string by = lower_case(text.substr(equals + 1, colon - equals - 1));
  check(!std::ranges::contains(names, name) && name != "point", "that name is taken");
  check(by == "mol" || by == "type" || by == "id", "select by mol, type or id");
  const auto& values = by == "mol"    ? topology.molecules
                       : by == "type" ? topology.types
                                      : topology.ids;
  check(!values.empty(), "the atom style has no molecules");
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges;
  for (const std::string_view range : split(std::string_view(text).substr(colon + 1), ", ")) {
    const std::size_t dash = range.find_first_of("-:");
    const std::int64_t first = parse_integer(range.substr(0, dash)).value_or(-1);
    const std::int64_t last =
        dash == std::string_view::npos ? first : parse_integer(range.substr(dash + 1)).value_or(-1);
    check(0 <= first && first <= last, "a range is N or FIRST-LAST");
    ranges.emplace_back(first, last);
  }
  for (int atom = 0; atom < int(values.size()); ++atom) {
    const auto holds = [&](const auto& range) {
      return range.first <= values[atom] && values[atom] <= range.second;
    };
    if (std::ranges::any_of(ranges, holds)) indices.push_back(atom);
  }
  names.push_back(name);
  offsets.push_back(std::int64_t(indices.size()));
  molecule_ranges.push_back(by == "mol" && ranges.size() == 1 ? std::optional(ranges[0])
                                                              : std::nullopt);
}

void Selection::add_molecules(const Topology& topology) {
  const auto& molecules = topology.molecules;
  std::vector<int> order;
  // Molecule 0 holds the atoms that are in none.
  for (int atom = 0; atom < int(molecules.size()); ++atom) {
    if (molecules[atom] > 0) order.push_back(atom);
  }
  require(!order.empty(), "--per-molecule: the data file has no molecules");
  std::ranges::stable_sort(order, {}, [&](int i) { return molecules[i]; });
  for (const int atom : order) {
    if (molecule_ids.empty() || molecule_ids.back() != molecules[atom]) {
      molecule_ids.push_back(molecules[atom]);
      names.push_back(concat("molecule ", molecules[atom]));
      offsets.push_back(offsets.back());
    }
    indices.push_back(atom);
    ++offsets.back();
  }
}

void Selection::add_spring(const std::string& text) {
  const auto fields = split(text, ",");
  require(fields.size() == 7, "--spring ", text, ": write A,B,K,X,Y,Z,R0");
  const auto group = [&](std::string_view name) {
    const auto found = std::ranges::find(names, name);
    require(found != names.end(), "--spring: there is no group '", name, "'");
    return int(found - names.begin());
  };
  const auto number = [&](std::string_view field) {
    const auto words = split(field);
    const auto value = parse_real(words.size() == 1 ? words[0] : field);
    require(value.has_value(), "--spring: '", field, "' is not a number");
    return value.value_or(0);
  };
  const md_reduce::Spring parsed{group(fields[0]),
                                 fields[1] == "point" ? md_reduce::Spring::point : group(fields[1]),
                                 number(fields[2]),
                                 {number(fields[3]), number(fields[4]), number(fields[5])},
                                 number(fields[6])};
  require(parsed.a != parsed.b && parsed.length >= 0,
          "--spring needs two different groups, and no negative R0");
  spring = parsed;
}

}  // namespace psammos::com

#include <bit>
#include <psammos/core/sort.hpp>
#include <psammos/md_reduce/restraints.hpp>

#include "group_state.hpp"

namespace psammos::md_reduce {
namespace {

using detail::Members;
using detail::Sums;

/// Evaluates the springs, as the members of one group whose sums are the totals.
struct SpringSums {
  static constexpr int width = 10;

  template <int N>
  KOKKOS_FUNCTION void add(int /*group*/, const Members<N>& members, Sums<width>& sums) const {
    for (int i = 0; i < N && members.has(i); ++i) {
      const Spring spring = springs[members.at(i)];
      const Centre a = centres[spring.a];
      const bool to_point = spring.b == Spring::point;
      const Centre b = to_point ? Centre{spring.offset, 1} : centres[spring.b];
      const Vector3 separation = psammos::add(b.position, a.position, -1);
      const Vector3 d = psammos::add(separation, spring.offset, to_point ? 0 : -1);
      const double distance = norm(d);
      // A group with no centre has been reported, and must not throw the atoms about meanwhile.
      const double stretch = a.mass > 0 && b.mass > 0 ? distance - spring.length : 0;
      const SpringResult result{
          spring.stiffness * stretch * stretch / 2, distance,
          psammos::add({}, d, spring.stiffness * stretch / (distance > 0 ? distance : 1))};
      results[members.at(i)] = result;
      sums.values[9] += result.energy;
      for (int n = 0; n < 9; ++n) sums.values[n] -= separation[n / 3] * result.force_on_a[n % 3];
    }
  }

  KOKKOS_FUNCTION void finish(int /*group*/, const Sums<width>& sums) const {
    totals->energy = sums.values[9];
    for (int n = 0; n < 9; ++n) totals->virial[n / 3][n % 3] = sums.values[n];
  }

  const Spring* springs;
  const Centre* centres;
  SpringResult* results;
  RestraintTotals* totals;
};

/// A group that springs pull on. One more of these ends the list.
struct Pulled {
  int group;
  int first_end;
  /// Among the members of all pulled groups.
  int first_entry;
  std::int64_t first_member;
};

/// A spring, with 1 at its group a and -1 at b.
struct End {
  int spring;
  int sign;
};

/// The members of the pulled groups, sorted by atom. One thread then adds all that an atom gets, in
/// a fixed order and with no atomic sums.
struct Entries {
  DeviceArray<SortKey> atoms;
  DeviceArray<int> pulled;
};

Entries sort_entries(const ExecutionSpace& space, const detail::GroupState& groups,
                     const DeviceArray<Pulled>& pulled, int count) {
  auto atoms = allocate<SortKey>(space, "psammos::md_reduce::entry_atoms", count);
  const auto owners = allocate<int>(space, "psammos::md_reduce::entry_groups", count);
  const auto indices = groups.indices;
  Kokkos::parallel_for(
      "psammos::md_reduce::list_entries", Range(space, 0, count),
      KOKKOS_LAMBDA(std::int64_t entry) {
        int low = 0;
        for (int high = int(pulled.size()) - 1; high - low > 1;) {
          const int middle = (low + high) / 2;
          (pulled(middle).first_entry <= entry ? low : high) = middle;
        }
        const std::int64_t member = pulled(low).first_member + entry - pulled(low).first_entry;
        atoms(entry) = indices.size() > 0 ? indices(member) : member;
        owners(entry) = low;
      });
  const int bits = std::bit_width(unsigned(groups.highest_atom));
  const DeviceArray<int> order = sort_keys(space, atoms, bits);
  Entries entries{atoms, gather(space, owners, order)};
  wait_for(space);
  return entries;
}

struct ForceKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t entry) const {
    const auto atom = std::int64_t(atoms[entry]);
    if (entry > 0 && atoms[entry - 1] == atoms[entry]) return;
    Vector3 acceleration{};
    for (; entry < count && std::int64_t(atoms[entry]) == atom; ++entry) {
      const Pulled* own = pulled + pulled_of[entry];
      const double mass = centres[own->group].mass;
      if (mass == 0) continue;
      const double inverse = inverse_masses != nullptr ? inverse_masses[own->group] : 1 / mass;
      for (int e = own->first_end; e < own[1].first_end; ++e)
        acceleration =
            add(acceleration, results[ends[e].spring].force_on_a, ends[e].sign * inverse);
    }
    const double mass = detail::mass_of(masses, atom);
    for (int axis = 0; axis < 3; ++axis)
      forces.first[axis][atom * forces.stride] += mass * acceleration[axis];
  }

  std::int64_t count;
  const SortKey* atoms;
  const int* pulled_of;
  const Pulled* pulled;
  const End* ends;
  const Centre* centres;
  const double* inverse_masses;
  const SpringResult* results;
  Masses masses;
  Triples<double> forces;
};

std::vector<std::vector<End>> ends_by_group(const std::vector<Spring>& springs, int groups) {
  std::vector<std::vector<End>> ends(groups);
  for (int s = 0; s < int(springs.size()); ++s) {
    const Spring& spring = springs[s];
    require(0 <= spring.a && spring.a < groups && Spring::point <= spring.b && spring.b < groups &&
                spring.a != spring.b,
            "springs[", s, "] joins ", spring.a, " and ", spring.b, ", which must be two of the ",
            groups, " groups");
    require(std::isfinite(spring.stiffness) && is_finite(spring.offset) &&
                std::isfinite(spring.length) && spring.length >= 0,
            "springs[", s, "] must be finite, with no negative length");
    ends[spring.a].push_back({s, 1});
    if (spring.b != Spring::point) ends[spring.b].push_back({s, -1});
  }
  return ends;
}

}  // namespace

struct Restraints::State {
  /// Lists the atoms that the springs pull on. Blocks.
  void follow_members(const ExecutionSpace& space) {
    const detail::GroupState& members = groups.state();
    entry_count = 0;
    for (Pulled& each : host_pulled) {
      each.first_entry = entry_count;
      if (each.group < 0) break;
      each.first_member = members.offsets[each.group];
      entry_count += int(members.offsets[each.group + 1] - each.first_member);
    }
    upload(space, "psammos::md_reduce::pulled", host_pulled, pulled);
    if (entry_count > 0) entries = sort_entries(space, members, pulled, entry_count);
    version = members.version;
  }

  Groups groups;
  detail::Schedule schedule;
  DeviceArray<Spring> springs;
  DeviceArray<SpringResult> results;
  DeviceArray<RestraintTotals> totals;
  std::vector<Pulled> host_pulled{};
  DeviceArray<Pulled> pulled{};
  DeviceArray<End> ends{};
  int entry_count = 0;
  Entries entries{};
  /// Of the indices that the entries are for.
  std::int64_t version = -1;
};

Restraints::Restraints(const ExecutionSpace& space, const Groups& groups,
                       const std::vector<Spring>& springs) {
  const auto by_group = ends_by_group(springs, groups.size());
  state_ = std::make_shared<State>(
      State{groups, detail::Schedule(space, {0, std::int64_t(springs.size())}),
            upload(space, "psammos::md_reduce::springs", springs),
            upload(space, "psammos::md_reduce::spring_results",
                   std::vector<SpringResult>(springs.size())),
            upload(space, "psammos::md_reduce::totals", std::vector<RestraintTotals>(1))});
  std::vector<Pulled>& pulled = state_->host_pulled;
  std::vector<End> ends;
  for (int g = 0; g < groups.size(); ++g) {
    if (by_group[g].empty()) continue;
    pulled.push_back({g, int(ends.size()), 0, 0});
    ends.insert(ends.end(), by_group[g].begin(), by_group[g].end());
  }
  pulled.push_back({-1, int(ends.size()), 0, 0});
  state_->ends = upload(space, "psammos::md_reduce::ends", ends);
}

void Restraints::apply(const ExecutionSpace& space, const Atoms& atoms,
                       const Triples<double>& forces) {
  State& state = *state_;
  const detail::GroupState& groups = state.groups.state();
  groups.check_reach("forces", forces.size);
  if (state.version != groups.version) state.follow_members(space);
  state.groups.compute_centres(space, atoms);
  reduce(space, "psammos::md_reduce::springs", state.schedule.pieces(),
         SpringSums{state.springs.data(), groups.centres.data(), state.results.data(),
                    state.totals.data()});
  Kokkos::parallel_for(
      "psammos::md_reduce::forces", Range(space, 0, state.entry_count),
      ForceKernel{state.entry_count, state.entries.atoms.data(), state.entries.pulled.data(),
                  state.pulled.data(), state.ends.data(), groups.centres.data(),
                  groups.inverse_masses(), state.results.data(), atoms.masses, forces});
}

DeviceArray<const SpringResult> Restraints::springs() const { return state_->results; }
DeviceArray<const RestraintTotals> Restraints::totals() const { return state_->totals; }

std::vector<SpringResult> Restraints::host_springs(const ExecutionSpace& space) const {
  std::vector<SpringResult> copy = download(space, springs());
  state_->groups.state().report_fault(space);
  return copy;
}

RestraintTotals Restraints::host_totals(const ExecutionSpace& space) const {
  const RestraintTotals copy = download(space, totals())[0];
  state_->groups.state().report_fault(space);
  return copy;
}

}  // namespace psammos::md_reduce

// A matrix product of channels and probes over G. A team makes both factors for a few G in scratch
// memory, and each of its threads keeps the sums of a few channels and atoms.
#include "consumers.hpp"

namespace psammos::augment::detail {
namespace {

constexpr int team_size = on_gpu ? most_channels / channel_tile : 1;

struct alignas(Tile::alignment) TwoPacks {
  Pack values[2];
};

template <int Width>
struct IntegralKernel {
  using Policy =
      Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<most_channels / channel_tile, 2>>;
  using Sums = Pack[channel_tile][Width];

  /// A thread's sums, over every `slices`-th row. Its atoms come in twos, which lie beside those of
  /// the next thread.
  struct Item {
    int first_channel;
    int first_atom;
    int slice;
  };

  KOKKOS_FUNCTION int team_atoms() const { return team_blocks * Width; }
  KOKKOS_FUNCTION int items() const { return atoms.channels / channel_tile * team_blocks; }
  KOKKOS_FUNCTION int slices() const { return larger(1, team_size / items()); }

  KOKKOS_FUNCTION Item item_at(int index) const {
    return {index % items() / team_blocks * channel_tile, index % team_blocks * 2, index / items()};
  }

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    Pack* rows = tile.claim(team);
    const int first_atom = team.league_rank() / g_teams * team_atoms();
    for (int i = team.team_rank(); i < tile.rows * tile.pitch; i += team_size) rows[i] = Pack{};
    // A GPU's thread has one item. A CPU's has all, so their sums wait in memory.
    Sums own = {};
    auto* waiting = reinterpret_cast<Sums*>(
        on_gpu ? nullptr
               : team.team_scratch(int{Tile::level})
                     .get_shmem_aligned(sizeof(Sums) * items(), Tile::alignment));
    const auto for_each_item = [&](const auto& body) PSAMMOS_INLINE_LAMBDA {
      if (on_gpu && team.team_rank() < items() * slices()) body(item_at(team.team_rank()), own);
      for (int i = 0; !on_gpu && i < items(); ++i) body(item_at(i), waiting[i]);
    };
    for_each_item([&](const Item&, Sums& sums) PSAMMOS_INLINE_LAMBDA { copy(own, sums); });

    for (std::int64_t first = std::int64_t{team.league_rank() % g_teams} * tile.rows;
         first < source.packs(); first += std::int64_t{g_teams} * tile.rows) {
      team.team_barrier();
      tile.share_rows(team, [&](int row, int part, int parts) PSAMMOS_INLINE_LAMBDA {
        fill(source.point_at((first + row) * pack_size), first_atom, part, parts,
             rows + row * tile.pitch);
      });
      team.team_barrier();
      for_each_item([&](const Item& item, Sums& sums)
                        PSAMMOS_INLINE_LAMBDA { multiply(rows, item, sums); });
    }
    for_each_item([&](const Item& item, Sums& sums)
                      PSAMMOS_INLINE_LAMBDA { deliver(item, first_atom, sums); });
  }

  /// A row is the channels, the atoms' even probes, and their odd ones.
  KOKKOS_FORCEINLINE_FUNCTION void fill(Point point, int first_atom, int part, int parts,
                                        Pack* row) const {
    const Probe probe(point, potential, axis);
    source.for_channels(point, part, parts,
                        [&](int channel, const Pack& value)
                            PSAMMOS_INLINE_LAMBDA { row[channel] = value; });
    for (int a = part; a < smaller(team_atoms(), atoms.atoms - first_atom); a += parts) {
      const Phase phase = point.phase(atoms.positions[first_atom + a]);
      row[atoms.channels + a] = probe.even(phase);
      row[atoms.channels + team_atoms() + a] = probe.odd(phase);
    }
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_sum(const Body& body) {
    for_up_to(Fixed<channel_tile * Width - 1>{},
              [&](int i) PSAMMOS_INLINE_LAMBDA { body(i / Width, i % Width); });
  }

  KOKKOS_FORCEINLINE_FUNCTION static void copy(const Sums& from, Sums& to) {
    for_each_sum([&](int c, int a) PSAMMOS_INLINE_LAMBDA { to[c][a] = from[c][a]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Pack* rows, const Item& item, Sums& kept) const {
    const int first_probe = atoms.channels + item.first_atom +
                            (item.first_channel < source.channels.first_odd ? 0 : team_atoms());
    Sums sums;
    copy(kept, sums);
    for (int r = item.slice, step = slices(); r < tile.rows; r += step) {
      const Pack* row = rows + r * tile.pitch;
      TwoPacks channels[channel_tile / 2];
      TwoPacks probes[Width / 2];
      for_up_to(Fixed<channel_tile / 2 - 1>{}, [&](int i) PSAMMOS_INLINE_LAMBDA {
        channels[i] = reinterpret_cast<const TwoPacks*>(row + item.first_channel)[i];
      });
      for_up_to(Fixed<Width / 2 - 1>{}, [&](int i) PSAMMOS_INLINE_LAMBDA {
        probes[i] = reinterpret_cast<const TwoPacks*>(row + first_probe)[i * team_blocks];
      });
      for_each_sum([&](int c, int a) PSAMMOS_INLINE_LAMBDA {
        sums[c][a] += channels[c / 2].values[c % 2] * probes[a / 2].values[a % 2];
      });
    }
    copy(sums, kept);
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(const Item& item, int first_atom,
                                           const Sums& sums) const {
    for_each_sum([&](int c, int a) PSAMMOS_INLINE_LAMBDA {
      const int atom = first_atom + item.first_atom + a / 2 * 2 * team_blocks + a % 2;
      if (atom < atoms.atoms)
        Kokkos::atomic_add(integrals + atoms.place(item.first_channel + c, atom),
                           sum_of_lanes(sums[c][a]));
    });
  }

  Source source;
  AtomBlocks atoms;
  Tile tile;
  int team_blocks;
  /// The teams that share out the G for the same atoms.
  int g_teams;
  const Value* potential;
  int axis;
  double* integrals;
};

}  // namespace

void add_integrals(const ExecutionSpace& space, const Source& source, const AtomBlocks& atoms,
                   const Value* potential, int axis, double* integrals) {
  const int most_blocks = clamped(most_channels / atoms.channels, 1, 8);
  const int groups = divide_up(atoms.blocks(), most_blocks);
  const int team_blocks = divide_up(atoms.blocks(), groups);
  const Tile tile(atoms.channels + 2 * team_blocks * atoms.width());
  // As many teams as run at once, since each ends with atomic sums.
  const int resident = on_gpu ? space.concurrency() / (atoms.width() == atoms.narrow ? 512 : 1024)
                              : host_threads(space);
  const int g_teams =
      int(clamped<std::int64_t>(on_gpu ? resident / groups : resident, 1,
                                divide_up<std::int64_t>(source.packs(), tile.rows)));
  atoms.with_width([&]<int Width>(Fixed<Width>) {
    using Kernel = IntegralKernel<Width>;
    const Kernel kernel{source, atoms, tile, team_blocks, g_teams, potential, axis, integrals};
    const std::size_t bytes =
        tile.bytes() +
        (on_gpu ? 0 : sizeof(typename Kernel::Sums) * kernel.items() + Tile::alignment);
    Kokkos::parallel_for("psammos::augment::integrals",
                         typename Kernel::Policy(space, groups * g_teams, team_size)
                             .set_scratch_size(Tile::level, Kokkos::PerTeam(bytes)),
                         kernel);
  });
}

}  // namespace psammos::augment::detail

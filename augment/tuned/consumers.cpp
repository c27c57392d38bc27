// The consumers on the matrix unit. Each is a product between channels, atoms and G that sums over
// one of the three. A team takes 32 G at a time, and passes channels through scratch memory.
#include "../src/consumers.hpp"

#include <psammos/core/gpu.hpp>

namespace psammos::augment::detail {
namespace {

using Machine = Gpu<MatrixInstruction::PSAMMOS_MATRIX_INSTRUCTION>;
using Matrix = MatrixTile<Machine::lanes>;

constexpr int team_g = 32;
/// Spreads four channels of four G over the banks.
constexpr int pitch = team_g + 4;
/// Tiles of channels whose sums fit in a lane's registers.
constexpr int most_tiles = 10;
constexpr int most_count = most_tiles * Matrix::rows;

/// What a launch works on: all is linear in the channels, so they can be taken in passes.
struct Pass {
  PSAMMOS_LANE_FUNCTION static int thread() {
    return int(threadIdx.y * Machine::lanes + threadIdx.x);
  }
  PSAMMOS_LANE_FUNCTION static int threads() { return int(blockDim.y * Machine::lanes); }
  PSAMMOS_LANE_FUNCTION static int wave() { return int(threadIdx.y); }
  KOKKOS_FUNCTION int tiles() const { return count / Matrix::rows; }
  KOKKOS_FUNCTION std::int64_t g_tiles() const {
    return divide_up<std::int64_t>(source.packs(), team_g);
  }

  /// [channel of the pass][G]
  PSAMMOS_LANE_FUNCTION static double& table(int channel, int g) {
    return Machine::scratch()[channel * pitch + g];
  }
  PSAMMOS_LANE_FUNCTION bool holds(int channel) const {
    return unsigned(channel - first) < unsigned(count);
  }
  PSAMMOS_LANE_FUNCTION bool is_odd(int channel) const {
    return first + channel >= source.channels.first_odd;
  }

  /// The channels that only pad stay zero from here on.
  PSAMMOS_LANE_FUNCTION void clear() const {
    for (int i = thread(); i < most_count * pitch; i += threads()) Machine::scratch()[i] = 0;
  }

  PSAMMOS_LANE_FUNCTION void fill(Point point) const {
    source.for_channels(point, thread() / team_g, threads() / team_g,
                        [&](int channel, double value) PSAMMOS_INLINE_LAMBDA {
                          if (holds(channel)) table(channel - first, thread() % team_g) = value;
                        });
  }

  /// Calls body(tile, element) for a lane's part of the tiles.
  template <class Body>
  PSAMMOS_LANE_FUNCTION void for_each_sum(const Body& body) const {
    PSAMMOS_UNROLL
    for (int i = 0; i < 4 * most_tiles; ++i) {
      if (i / 4 < tiles()) body(i / 4, i % 4);
    }
  }

  PSAMMOS_LANE_FUNCTION const double* coefficient(const double* all, int channel, int atom) const {
    return all + (std::int64_t{atom / 8} * atoms.channels + first + channel) * 8 + atom % 8;
  }

  Source source;
  AtomBlocks atoms;
  int first;
  int count;
};

/// Rows are atoms and columns G.
struct DensityKernel {
  static constexpr int threads = team_g / Matrix::columns * Machine::lanes;
  static constexpr int resident = 4;

  template <class Member>
  __device__ void operator()(const Member& team) const {
    pass.clear();
    for (std::int64_t tile = team.league_rank(); tile < pass.g_tiles();
         tile += team.league_size()) {
      const Point point = pass.source.point_at(tile * team_g + pass.thread() % team_g);
      Machine::sync_team();
      pass.fill(point);
      Machine::sync_team();
      add_columns(tile * team_g + pass.wave() * Matrix::columns);
    }
  }

  PSAMMOS_LANE_FUNCTION void add_columns(std::int64_t first_g) const {
    const int lane = Machine::lane();
    const auto& vectors = pass.source.vectors;
    Vector3 g[2];
    Value sums[2];
    for (int e = 0; e < 2; ++e) {
      const std::int64_t index = smaller(first_g + Matrix::c_column(lane, e), vectors.columns - 1);
      g[e] = {vectors(0, index), vectors(1, index), vectors(2, index)};
    }
    const int first_odd = clamped(pass.source.channels.first_odd - pass.first, 0, pass.count);
    for (int first_atom = 0; first_atom < pass.atoms.atoms; first_atom += Matrix::rows) {
      double even[4] = {};
      double odd[4] = {};
      multiply(even, first_atom, 0, first_odd);
      multiply(odd, first_atom, first_odd, pass.count);
      PSAMMOS_UNROLL
      for (int e = 0; e < 4; ++e) {
        const Phase phase =
            phase_of(dot(g[e % 2], pass.atoms.positions[first_atom + Matrix::c_row(lane, e)]));
        sums[e % 2] += Value(even[e], -odd[e]) * Value(phase.cosine, -phase.sine);
      }
    }
    for (int e = 0; e < 2; ++e) {
      const Value total(sum_down_column<Machine>(sums[e].real()),
                        sum_down_column<Machine>(sums[e].imag()));
      const std::int64_t index = first_g + Matrix::c_column(lane, e);
      if (lane < Matrix::column_period && index < vectors.columns) density[index] += scale * total;
    }
  }

  PSAMMOS_LANE_FUNCTION void multiply(double (&sums)[4], int first_atom, int begin, int end) const {
    const int lane = Machine::lane();
    const int column = pass.wave() * Matrix::columns + Matrix::b_column(lane);
    for (int tile = begin + Matrix::inner(lane); tile < end; tile += Matrix::rows) {
      PSAMMOS_UNROLL
      for (int step = 0; step < Matrix::rows; step += Matrix::depth) {
        double a[Matrix::a_count];
        for (int e = 0; e < Matrix::a_count; ++e)
          a[e] = Machine::load_read_only(
              pass.coefficient(coefficients, tile, first_atom + Matrix::a_row(lane, e)) + 8 * step);
        Machine::multiply_add(sums, a, pass.table(tile + step, column));
      }
    }
  }

  Pass pass;
  const double* coefficients;
  double scale;
  Value* density;
};

/// Rows are channels and columns atoms. With few atoms, the waves share out the G as well.
struct IntegralKernel {
  static constexpr int threads = 256;
  static constexpr int resident = 2;
  static constexpr int waves = threads / Machine::lanes;

  /// After the table.
  struct Weighted {
    Vector3 g;
    Probe probe;
  };

  template <class Member>
  __device__ void operator()(const Member& team) const {
    const int lane = Machine::lane();
    const int g_teams = team.league_size() / groups;
    const int first_atom =
        (team.league_rank() / g_teams * team_blocks + pass.wave() % team_blocks) * Matrix::columns;
    const int slice = pass.wave() / team_blocks;
    const bool works = slice < slices && first_atom < pass.atoms.atoms;
    const Vector3 position =
        pass.atoms.positions[works ? first_atom + atom_in(Matrix::b_column(lane)) : 0];
    auto* weighted = reinterpret_cast<Weighted*>(&pass.table(most_count, 0));
    double sums[most_tiles][4] = {};
    pass.clear();
    for (std::int64_t tile = team.league_rank() % g_teams; tile < pass.g_tiles(); tile += g_teams) {
      const Point point = pass.source.point_at(tile * team_g + pass.thread() % team_g);
      const Probe probe(point, potential, axis);
      Machine::sync_team();
      if (pass.thread() < team_g)
        weighted[pass.thread()] = {{point.g[0], point.g[1], point.g[2]}, probe};
      pass.fill(point);
      Machine::sync_team();
      for (int g = slice * Matrix::depth + Matrix::inner(lane); works && g < team_g;
           g += slices * Matrix::depth)
        multiply(sums, g, weighted[g].probe, phase_of(dot(weighted[g].g, position)));
    }
    // The slices meet in the table, since atomic sums are what a short sphere waits for.
    double* shared = &pass.table(0, 0) + pass.wave() % team_blocks * Machine::lanes + lane;
    for (int other = 1; other < slices; ++other) {
      Machine::sync_team();
      pass.for_each_sum([&](int t, int e) PSAMMOS_INLINE_LAMBDA {
        if (slice == other) shared[(4 * t + e) * team_blocks * Machine::lanes] = sums[t][e];
      });
      Machine::sync_team();
      pass.for_each_sum([&](int t, int e) PSAMMOS_INLINE_LAMBDA {
        if (slice == 0) sums[t][e] += shared[(4 * t + e) * team_blocks * Machine::lanes];
      });
    }
    pass.for_each_sum([&](int t, int e) PSAMMOS_INLINE_LAMBDA {
      const int atom = first_atom + atom_in(Matrix::c_column(lane, e));
      const int channel = pass.first + t * Matrix::rows + Matrix::c_row(lane, e);
      if (slice == 0 && atom < pass.atoms.atoms)
        Machine::atomic_add(integrals + pass.atoms.place(channel, atom), sums[t][e]);
    });
  }

  /// Neighbouring lanes get neighbouring atoms, whose atomic sums then share a sector.
  PSAMMOS_LANE_FUNCTION static int atom_in(int column) {
    return Matrix::wide ? column : column / 2 + column % 2 * 4;
  }

  PSAMMOS_LANE_FUNCTION void multiply(double (&sums)[most_tiles][4], int g, const Probe& probe,
                                      const Phase& phase) const {
    const double even = probe.even(phase);
    const double odd = probe.odd(phase);
    // Tiles past the end are zero, and cost less than branches would.
    PSAMMOS_UNROLL
    for (int t = 0; t < most_tiles; ++t) {
      const int first = t * Matrix::rows;
      double a[Matrix::a_count];
      for (int e = 0; e < Matrix::a_count; ++e)
        a[e] = pass.table(first + Matrix::a_row(Machine::lane(), e), g);
      Machine::multiply_add(sums[t], a, pass.is_odd(first) ? odd : even);
    }
  }

  Pass pass;
  int groups;
  int team_blocks;
  int slices;
  const Value* potential;
  int axis;
  double* integrals;
};

/// Rows are channels and columns G. The table takes the product, which each channel's derivatives
/// are then weighted with.
struct StressKernel {
  static constexpr int threads = DensityKernel::threads;
  static constexpr int resident = 3;

  template <class Member>
  __device__ void operator()(const Member& team) const {
    double terms[9] = {};
    for (std::int64_t tile = team.league_rank(); tile < pass.g_tiles();
         tile += team.league_size()) {
      weigh_channels(tile * team_g);
      const int g = pass.thread() % team_g;
      Point point = pass.source.point_at(tile * team_g + g);
      StrainSlopes slopes{};
      pass.source.for_radial_share<true>(
          point, pass.thread() / team_g, threads / team_g,
          [&](auto l, int first_channel, const Sloped<double>& q) PSAMMOS_INLINE_LAMBDA {
            Sloped<double> factors[2 * decltype(l){} + 1];
            for_up_to(l + l, [&](int m) PSAMMOS_INLINE_LAMBDA {
              factors[m] =
                  q * (pass.holds(first_channel + m) ? pass.table(first_channel + m - pass.first, g)
                                                     : 0);
            });
            slopes.add(l, point, factors);
          });
      slopes.add_to(point, terms);
    }
    double own = 0;
    PSAMMOS_UNROLL
    for (int i = 0; i < 9; ++i) {
      for (int mask = 1; mask < Machine::lanes; mask *= 2)
        terms[i] += Machine::shuffle_xor(terms[i], mask);
      if (i == Machine::lane()) own = terms[i];
    }
    if (Machine::lane() < 9) Machine::atomic_add(sums + Machine::lane(), own);
  }

  PSAMMOS_LANE_FUNCTION void weigh_channels(std::int64_t first_g) const {
    const int lane = Machine::lane();
    const int first_column = pass.wave() * Matrix::columns;
    const Point point = pass.source.point_at(first_g + first_column + Matrix::b_column(lane));
    const Probe probe(point, potential);
    double products[most_tiles][4] = {};
    for (int atom = Matrix::inner(lane); atom < round_up(pass.atoms.atoms, int{Matrix::depth});
         atom += Matrix::depth) {
      // With no branch between them, all loads are under way while the phase is made.
      const double* column = pass.coefficient(coefficients, 0, atom);
      double a[most_tiles][Matrix::a_count];
      PSAMMOS_UNROLL
      for (int t = 0; t < most_tiles; ++t) {
        for (int e = 0; e < Matrix::a_count; ++e)
          a[t][e] = t < pass.tiles() ? column[8 * (t * Matrix::rows + Matrix::a_row(lane, e))] : 0;
      }
      const Phase phase = point.phase(pass.atoms.positions[atom]);
      PSAMMOS_UNROLL
      for (int t = 0; t < most_tiles; ++t)
        Machine::multiply_add(products[t], a[t],
                              pass.is_odd(t * Matrix::rows) ? probe.odd(phase) : probe.even(phase));
    }
    Machine::sync_team();
    pass.for_each_sum([&](int t, int e) PSAMMOS_INLINE_LAMBDA {
      pass.table(t * Matrix::rows + Matrix::c_row(lane, e),
                 first_column + Matrix::c_column(lane, e)) = products[t][e];
    });
    Machine::sync_team();
  }

  Pass pass;
  const double* coefficients;
  const Value* potential;
  double* sums;
};

/// Launches as many teams as run at once, for each of `groups` sets of atoms alike.
template <class Kernel>
void launch(const ExecutionSpace& space, const char* label, Kernel kernel, int groups = 1,
            int waves = Kernel::threads / Machine::lanes) {
  // 47 KB, which any GPU has.
  constexpr std::size_t bytes =
      sizeof(double) * most_count * pitch + sizeof(IntegralKernel::Weighted) * team_g;
  // A multiprocessor holds about this many threads.
  constexpr int threads_each = 2048;
  const int resident = Kernel::resident * Kernel::threads / (waves * Machine::lanes);
  Pass& pass = kernel.pass;
  const auto teams = clamped<std::int64_t>(space.concurrency() / threads_each * resident / groups,
                                           1, pass.g_tiles());
  for (pass.first = 0; pass.first < pass.atoms.channels; pass.first += most_count) {
    pass.count = smaller(most_count, pass.atoms.channels - pass.first);
    Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<Kernel::threads, Kernel::resident>>
    policy(space, int(groups * teams), waves, int{Machine::lanes});
    Kokkos::parallel_for(label, policy.set_scratch_size(0, Kokkos::PerTeam(bytes)), kernel);
  }
}

}  // namespace

void add_density(const ExecutionSpace& space, const Source& source, const AtomBlocks& atoms,
                 const double* coefficients, double scale, Value* density) {
  launch(space, "psammos::augment::density",
         DensityKernel{{source, atoms, 0, 0}, coefficients, scale, density});
}

void add_integrals(const ExecutionSpace& space, const Source& source, const AtomBlocks& atoms,
                   const Value* potential, int axis, double* integrals) {
  const int blocks = divide_up(atoms.atoms, int{Matrix::columns});
  const int groups = divide_up(blocks, int{IntegralKernel::waves});
  const int team_blocks = divide_up(blocks, groups);
  const int slices = smaller(IntegralKernel::waves / team_blocks, 4);
  // Idle waves would load the schedulers unevenly, but too few fill the table slowly.
  const int waves = larger(team_blocks * slices, IntegralKernel::waves / 2 + 1);
  launch(space, "psammos::augment::integrals",
         IntegralKernel{
             {source, atoms, 0, 0}, groups, team_blocks, slices, potential, axis, integrals},
         groups, waves);
}

void strain_derivative(const ExecutionSpace& space, const Source& source, const AtomBlocks& atoms,
                       const double* coefficients, const Value* potential,
                       const DeviceArray<double>& sums) {
  Kokkos::deep_copy(space, sums, 0.0);
  launch(space, "psammos::augment::stress",
         StressKernel{{source, atoms, 0, 0}, coefficients, potential, sums.data()});
}

}  // namespace psammos::augment::detail

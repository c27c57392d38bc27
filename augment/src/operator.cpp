#include <limits>

#include "source.hpp"

namespace psammos::augment {
namespace {

using detail::Point;

int count_shells(const ExecutionSpace& space, Columns<const double> vectors, const int* shell_of) {
  constexpr int invalid = std::numeric_limits<int>::max();
  int highest = 0;
  Kokkos::parallel_reduce(
      "psammos::augment::check_g", Range(space, 0, vectors.columns),
      KOKKOS_LAMBDA(std::int64_t g, int& most) {
        const double size = norm({vectors(0, g), vectors(1, g), vectors(2, g)});
        most = larger(most, shell_of[g] >= 0 && size < 1e100 ? shell_of[g] : invalid);
      },
      Kokkos::Max<int>(highest));
  wait_for(space);
  require(highest != invalid, "cartesian must be finite, and shell_of must not be negative");
  return larger(highest + 1, 0);
}

constexpr int team_size = 192;
using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<team_size, 4>>;

/// A pair's terms, for registers.
struct PairTerms {
  /// Two harmonics couple to at most two m of each l, and to one of l = 0.
  static constexpr int most = 2 * max_projector_l + 1;

  KOKKOS_FORCEINLINE_FUNCTION PairTerms(const detail::SparseRows& rows, int pair)
      : used(rows.starts(pair + 1) - rows.starts(pair)) {
    for_up_to(Fixed<most - 1>{}, [&](int t) PSAMMOS_INLINE_LAMBDA {
      terms[t] = rows.terms(rows.starts(pair) + smaller(t, used - 1));
    });
  }

  int used;
  detail::Term terms[most];
};

/// A team writes the channels of a few G to scratch memory, and then sums them, with neighbouring
/// threads on neighbouring pairs.
template <bool Derivative>
struct OperatorKernel {
  /// Loads are slow while the writes fill the memory system, so a thread keeps its pair's terms.
  /// The derivative has no registers left for that.
  static constexpr bool keeps_pair = on_gpu && !Derivative;

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    Pack* rows = tile.claim(team);
    const int pairs = int(result.rows);
    const int own_pair = team.league_rank() / g_teams * team_size + team.team_rank();
    const PairTerms own(terms, smaller(own_pair, pairs - 1));
    const int step = tile.rows * pack_size;
    for (std::int64_t first = std::int64_t{team.league_rank() % g_teams} * step;
         2 * first < result.columns; first += std::int64_t{g_teams} * step) {
      tile.share_rows(team, [&](int row, int part, int parts) PSAMMOS_INLINE_LAMBDA {
        Point point = source.point_at(offset + first + row * pack_size);
        Pack* channels = rows + row * tile.pitch;
        if (Derivative) return write_derivatives(point, part, parts, channels);
        source.for_channels(point, part, parts,
                            [&](int channel, const Pack& value)
                                PSAMMOS_INLINE_LAMBDA { channels[channel] = value; });
      });
      team.team_barrier();
      const int count = int(smaller<std::int64_t>(step, result.columns / 2 - first));
      if (keeps_pair && own_pair < pairs)
        write_pair(rows, own, count, &result(own_pair, 2 * first));
      for (int pair = team.team_rank(); !keeps_pair && pair < pairs; pair += team.team_size())
        write_pair(rows, {terms, pair}, count, &result(pair, 2 * first));
      team.team_barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_derivatives(Point& point, int part, int parts,
                                                     Pack* row) const {
    source.template for_radial_share<true>(
        point, part, parts,
        [&](auto l, int first_channel, const Sloped<Pack>& radial) PSAMMOS_INLINE_LAMBDA {
          Sloped<Pack> harmonics[2 * decltype(l){} + 1];
          sloped_harmonics_of(l, point.direction, axis, harmonics);
          const Sloped<Pack> q{point.off_zero * radial.value, point.along(axis) * radial.slope};
          for_up_to(l + l, [&](int m) PSAMMOS_INLINE_LAMBDA {
            row[first_channel + m] = (q * harmonics[m]).slope;
          });
        });
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_pair(const Pack* rows, const PairTerms& pair, int count,
                                              double* next) const {
    const bool odd = pair.terms[0].index >= source.channels.first_odd;
    for (int g = 0; g < count; ++g, next += 2 * result.stride) {
      const Pack* channels = rows + g / pack_size * tile.pitch;
      double sum = 0;
      for_up_to(Fixed<PairTerms::most - 1>{}, [&](int t) PSAMMOS_INLINE_LAMBDA {
        if (t < pair.used)
          sum += pair.terms[t].coefficient * lane_of(channels[pair.terms[t].index], g % pack_size);
      });
      next[0] = odd ? 0 : scale * sum;
      next[result.stride] = odd ? -scale * sum : 0;
    }
  }

  detail::Source source;
  detail::SparseRows terms;
  detail::Tile tile;
  Columns<double> result;
  std::int64_t offset;
  double scale;
  int axis;
  /// The teams that share out the G for the same pairs.
  int g_teams;
};

template <bool Derivative>
void launch(const ExecutionSpace& space, const PairTable& pairs, const detail::Source& source,
            Columns<double> result, std::int64_t first, double scale, int axis) {
  const char* name = Derivative ? "derivative" : "q";
  require(result.columns % 2 == 0, name, " needs two columns per G, but has ", result.columns);
  require(first >= 0 && first <= source.vectors.columns - result.columns / 2, name,
          " has room for ", result.columns / 2, " G from first = ", first,
          " on, but there are only ", source.vectors.columns, " in all");
  result = planewave::checked(result, name, pairs.pairs(), result.columns);
  if (result.rows == 0 || result.columns == 0) return;
  const detail::Tile tile(source.channels.count);
  // Several teams per place on the GPU even out the end.
  constexpr int threads_per_team = 128;
  const int groups =
      OperatorKernel<Derivative>::keeps_pair ? divide_up(pairs.pairs(), team_size) : 1;
  const int teams = int(clamped<std::int64_t>(
      on_gpu ? space.concurrency() / threads_per_team / groups : host_threads(space), 1,
      divide_up<std::int64_t>(result.columns / 2, tile.rows * pack_size)));
  Kokkos::parallel_for(Derivative ? "psammos::augment::q_derivative" : "psammos::augment::q",
                       Policy(space, groups * teams, on_gpu ? team_size : 1)
                           .set_scratch_size(tile.level, Kokkos::PerTeam(tile.bytes())),
                       OperatorKernel<Derivative>{source, pairs.couplings().channels_of_pair, tile,
                                                  result, first, scale, axis, teams});
}

std::vector<double> components_of(const planewave::PlaneWaves& waves) {
  std::vector<double> components;
  for (std::size_t g = 0; g < waves.miller.size(); ++g) {
    for (const double component : waves.wave_vector(g)) components.push_back(component);
  }
  return components;
}

}  // namespace

detail::RadialView::RadialView(const RadialIntegrals& view, const char* name,
                               const PairTable& pairs, const GVectors& g)
    : data(view.data()) {
  const int needed[3] = {pairs.radial_pairs(), pairs.max_l() + 1, g.shells()};
  for (int i = 0; i < 3; ++i) {
    require(view.extent(i) >= std::size_t(needed[i]) || needed[0] == 0, name, " is ",
            view.extent(0), " x ", view.extent(1), " x ", view.extent(2), " but needs ", needed[0],
            " radial pairs x ", needed[1], " l x ", needed[2], " shells");
    strides[i] = std::int64_t(view.stride(i));
  }
}

GVectors::GVectors(const ExecutionSpace& space, double volume, Columns<const double> cartesian,
                   const DeviceArray<const int>& shell_of, Sphere sphere)
    : volume_(volume), sphere_(sphere), cartesian_(cartesian), shell_of_(shell_of) {
  require(std::isfinite(volume) && volume > 0, "volume must be positive and finite");
  require(cartesian.rows == 3, "cartesian must be (3, G), but has ", cartesian.rows, " rows");
  require_size(shell_of.size(), size(), "shell_of");
  shells_ = count_shells(space, cartesian, shell_of.data());
}

GVectors::GVectors(const ExecutionSpace& space, const planewave::PlaneWaves& waves,
                   const planewave::Shells& shells) {
  const auto vectors = upload(space, "psammos::augment::g_vectors", components_of(waves));
  *this = GVectors(space, waves.cell.volume(),
                   planewave::matrix_in<double>(vectors, 3, waves.miller.size()),
                   upload(space, "psammos::augment::shell_of", shells.shell_of),
                   waves.gamma_only ? Sphere::half : Sphere::full);
  own_vectors_ = vectors;
}

void compute_q(const ExecutionSpace& space, const PairTable& pairs, const GVectors& g,
               const RadialIntegrals& values, Columns<double> q, std::int64_t first) {
  launch<false>(space, pairs, {pairs, g, {values, "values", pairs, g}}, q, first, 1 / g.volume(),
                0);
}

void compute_q_derivative(const ExecutionSpace& space, const PairTable& pairs, const GVectors& g,
                          const RadialIntegrals& values, const RadialIntegrals& slopes, int axis,
                          Columns<double> derivative, std::int64_t first) {
  require(0 <= axis && axis < 3, "axis is ", axis, ", not 0, 1 or 2");
  launch<true>(space, pairs, {pairs, g, {values, "values", pairs, g}, {slopes, "slopes", pairs, g}},
               derivative, first, 1, axis);
}

}  // namespace psammos::augment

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
using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<team_size, 5>>;

/// A team writes the channels of a few G to scratch memory, and then sums them with neighbouring
/// threads on neighbouring pairs.
template <bool Derivative>
struct OperatorKernel {
  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    Pack* rows = tile.claim(team);
    const std::int64_t first = std::int64_t{team.league_rank()} * tile.rows * pack_size;
    tile.share_rows(team, [&](int row, int part, int parts) PSAMMOS_INLINE_LAMBDA {
      Point point = source.point_at(offset + first + row * pack_size);
      Pack* channels = rows + row * tile.pitch;
      if (Derivative) return write_derivatives(point, part, parts, channels);
      source.for_channels(point, part, parts,
                          [&](int channel, const Pack& value)
                              PSAMMOS_INLINE_LAMBDA { channels[channel] = value; });
    });
    team.team_barrier();
    const int pairs = int(result.rows);
    const int count = int(smaller<std::int64_t>(tile.rows * pack_size, result.columns / 2 - first));
    const int slices = larger(1, team.team_size() / pairs);
    for (int job = team.team_rank(); job < pairs * slices; job += team.team_size()) {
      write_pair(reinterpret_cast<const double*>(rows), job % pairs, job / pairs, slices, count,
                 &result(job % pairs, 2 * first));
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

  /// Keeps the pair's terms in registers.
  KOKKOS_FORCEINLINE_FUNCTION void write_pair(const double* channels, int pair, int slice,
                                              int slices, int count, double* row) const {
    // Two harmonics couple to at most two m of each l, and to one of l = 0.
    constexpr Fixed<2 * max_projector_l> last;
    const int first_term = terms.starts(pair);
    const int used = terms.starts(pair + 1) - first_term;
    detail::Term own[last + 1];
    for_up_to(last, [&](int t) PSAMMOS_INLINE_LAMBDA {
      own[t] = terms.terms(first_term + smaller(t, used - 1));
    });
    const bool odd = own[0].index >= source.channels.first_odd;
    for (int g = slice; g < count; g += slices) {
      const double* at_g = channels + g / pack_size * tile.pitch * pack_size + g % pack_size;
      double sum = 0;
      for_up_to(last, [&](int t) PSAMMOS_INLINE_LAMBDA {
        if (t < used) sum += own[t].coefficient * at_g[own[t].index * pack_size];
      });
      row[2 * g * result.stride] = odd ? 0 : scale * sum;
      row[(2 * g + 1) * result.stride] = odd ? -scale * sum : 0;
    }
  }

  detail::Source source;
  detail::SparseRows terms;
  detail::Tile tile;
  Columns<double> result;
  std::int64_t offset;
  double scale;
  int axis;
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
  detail::Tile tile(source.channels.count);
  if (getenv("ROWS")) tile.rows = atoi(getenv("ROWS"));
  const auto teams = divide_up<std::int64_t>(result.columns / 2, tile.rows * pack_size);
  Kokkos::parallel_for(Derivative ? "psammos::augment::q_derivative" : "psammos::augment::q",
                       Policy(space, int(teams), on_gpu ? team_size : 1)
                           .set_scratch_size(tile.level, Kokkos::PerTeam(tile.bytes())),
                       OperatorKernel<Derivative>{source, pairs.couplings().channels_of_pair, tile,
                                                  result, first, scale, axis});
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
  planewave::check_length(shell_of, "shell_of", size());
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

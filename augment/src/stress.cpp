#include "consumers.hpp"

namespace psammos::augment::detail {
namespace {

template <int Width>
struct StressKernel {
  using value_type = double[];
  using size_type = int;

  /// Of the energy's terms: their derivative by |G|, and |G| times their gradient on the sphere.
  struct Slopes {
    Pack radial;
    Pack tangential[3];
  };

  KOKKOS_FUNCTION void operator()(std::int64_t job, double* sums) const {
    const Point point = source.point_at(job * pack_size);
    const Probe probe(point, potential);
    Slopes slopes{};
    for (int block = 0; block < atoms.blocks(); ++block) {
      Pack probes[2][Width];
      for_up_to(Fixed<Width - 1>{}, [&](int a) PSAMMOS_INLINE_LAMBDA {
        const Phase phase = point.phase(atoms.positions[block * Width + a]);
        probes[0][a] = probe.even(phase);
        probes[1][a] = probe.odd(phase);
      });
      source.for_each_l([&](auto l) PSAMMOS_INLINE_LAMBDA {
        add_channels(l, point, block, probes[l % 2], slopes);
      });
    }
    for_up_to(Fixed<8>{}, [&](int i) PSAMMOS_INLINE_LAMBDA {
      sums[i] += sum_of_lanes(point.off_zero * point.direction[i / 3] *
                              (slopes.radial * point.g[i % 3] + slopes.tangential[i % 3]));
    });
  }

  template <int L>
  KOKKOS_FORCEINLINE_FUNCTION void add_channels(Fixed<L> l, const Point& point, int block,
                                                const Pack (&probes)[Width], Slopes& slopes) const {
    // The factors of each harmonic, with their derivatives by |G|.
    Sloped<Pack> factors[2 * L + 1] = {};
    for (int r = 0; r < source.channels.radial_count[L]; ++r) {
      const Pack value = source.radial(source.values, point, L, r);
      const Pack slope = source.radial(source.slopes, point, L, r);
      const auto* row =
          coefficients + std::int64_t{block} * atoms.channels + source.first_channel(L, r);
      for_up_to(l + l, [&](int m) PSAMMOS_INLINE_LAMBDA {
        const PerAtom<Width> each = row[m];
        Pack sum{};
        for_up_to(Fixed<Width - 1>{},
                  [&](int a) PSAMMOS_INLINE_LAMBDA { sum += each.values[a] * probes[a]; });
        factors[m] = factors[m] + Sloped<Pack>{sum * value, sum * slope};
      });
    }
    for_up_to(Fixed<2>{}, [&](int axis) PSAMMOS_INLINE_LAMBDA {
      Sloped<Pack> harmonics[2 * L + 1];
      sloped_harmonics_of(l, point.direction, axis, harmonics);
      for_up_to(l + l, [&](int m) PSAMMOS_INLINE_LAMBDA {
        slopes.tangential[axis] += factors[m].value * harmonics[m].slope;
        if (axis == 0) slopes.radial += factors[m].slope * harmonics[m].value;
      });
    });
  }

  Source source;
  AtomBlocks atoms;
  const PerAtom<Width>* coefficients;
  const Value* potential;
  int value_count = 9;
};

}  // namespace

Matrix3 strain_derivative(const ExecutionSpace& space, const Source& source,
                          const AtomBlocks& atoms, const double* coefficients,
                          const Value* potential) {
  double sums[9] = {};
  atoms.with_width([&]<int Width>(Fixed<Width>) {
    Kokkos::parallel_reduce(
        "psammos::augment::stress", Range(space, 0, source.packs()),
        StressKernel<Width>{source, atoms, reinterpret_cast<const PerAtom<Width>*>(coefficients),
                            potential},
        HostSpan<double>(sums, 9));
  });
  wait_for(space);
  return {{{sums[0], sums[1], sums[2]}, {sums[3], sums[4], sums[5]}, {sums[6], sums[7], sums[8]}}};
}

}  // namespace psammos::augment::detail

#include "consumers.hpp"

namespace psammos::augment::detail {
namespace {

template <int Width>
struct StressKernel {
  using value_type = double[];
  using size_type = int;

  KOKKOS_FUNCTION void operator()(std::int64_t job, double* sums) const {
    const Point point = source.point_at(job * pack_size);
    const Probe probe(point, potential);
    StrainSlopes slopes{};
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
    slopes.add_to(point, sums);
  }

  template <int L>
  KOKKOS_FORCEINLINE_FUNCTION void add_channels(Fixed<L> l, const Point& point, int block,
                                                const Pack (&probes)[Width],
                                                StrainSlopes& slopes) const {
    Sloped<Pack> factors[2 * L + 1] = {};
    for (int r = 0; r < source.channels.radial_count[L]; ++r) {
      const Radial& radial = source.radial_of(L, r);
      const Pack value = source.values.at(radial, point);
      const Pack slope = source.slopes.at(radial, point);
      const auto* row = coefficients + std::int64_t{block} * atoms.channels + radial.first_channel;
      for_up_to(l + l, [&](int m) PSAMMOS_INLINE_LAMBDA {
        const PerAtom<Width> each = row[m];
        Pack sum{};
        for_up_to(Fixed<Width - 1>{},
                  [&](int a) PSAMMOS_INLINE_LAMBDA { sum += each.values[a] * probes[a]; });
        factors[m] = factors[m] + Sloped<Pack>{sum * value, sum * slope};
      });
    }
    slopes.add(l, point, factors);
  }

  Source source;
  AtomBlocks atoms;
  const PerAtom<Width>* coefficients;
  const Value* potential;
  int value_count = 9;
};

}  // namespace

void strain_derivative(const ExecutionSpace& space, const Source& source, const AtomBlocks& atoms,
                       const double* coefficients, const Value* potential,
                       const DeviceArray<double>& sums) {
  atoms.with_width([&]<int Width>(Fixed<Width>) {
    Kokkos::parallel_reduce(
        "psammos::augment::stress", Range(space, 0, source.packs()),
        StressKernel<Width>{source, atoms, reinterpret_cast<const PerAtom<Width>*>(coefficients),
                            potential},
        sums);
  });
}

}  // namespace psammos::augment::detail

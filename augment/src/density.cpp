#include "consumers.hpp"

namespace psammos::augment::detail {
namespace {

/// A thread takes two packs of G, so that each coefficient that it loads is used twice.
template <int Width>
struct DensityKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t job) const {
    const Point points[2] = {source.point_at(2 * job * pack_size),
                             source.point_at((2 * job + 1) * pack_size)};
    Pack real[2] = {};
    Pack imag[2] = {};
    for (int block = 0; block < atoms.blocks(); ++block) {
      // [parity][atom][point]
      Pack sums[2][Width][2] = {};
      source.for_each_l([&](auto l)
                            PSAMMOS_INLINE_LAMBDA { add_channels(l, points, block, sums[l % 2]); });
      for_up_to(Fixed<2 * Width - 1>{}, [&](int i) PSAMMOS_INLINE_LAMBDA {
        const int a = i / 2;
        const int p = i % 2;
        const Phase phase = points[p].phase(atoms.positions[block * Width + a]);
        real[p] += sums[0][a][p] * phase.cosine - sums[1][a][p] * phase.sine;
        imag[p] -= sums[0][a][p] * phase.sine + sums[1][a][p] * phase.cosine;
      });
    }
    for (int i = 0; i < 2 * pack_size; ++i) {
      const std::int64_t g = 2 * job * pack_size + i;
      if (g >= source.vectors.columns) continue;
      density[g] += scale * Value(lane_of(real[i / pack_size], i % pack_size),
                                  lane_of(imag[i / pack_size], i % pack_size));
    }
  }

  template <int L>
  KOKKOS_FORCEINLINE_FUNCTION void add_channels(Fixed<L> l, const Point (&points)[2], int block,
                                                Pack (&sums)[Width][2]) const {
    Pack harmonics[2][2 * L + 1];
    harmonics_of(l, points[0].direction, harmonics[0]);
    harmonics_of(l, points[1].direction, harmonics[1]);
    for (int r = 0; r < source.channels.radial_count[L]; ++r) {
      const Radial& radial = source.radial_of(L, r);
      const Pack q[2] = {source.values.at(radial, points[0]), source.values.at(radial, points[1])};
      const auto* row = coefficients + std::int64_t{block} * atoms.channels + radial.first_channel;
      for_up_to(l + l, [&](int m) PSAMMOS_INLINE_LAMBDA {
        const PerAtom<Width> factors = row[m];
        const Pack channel[2] = {q[0] * harmonics[0][m], q[1] * harmonics[1][m]};
        for_up_to(Fixed<Width - 1>{}, [&](int a) PSAMMOS_INLINE_LAMBDA {
          sums[a][0] += factors.values[a] * channel[0];
          sums[a][1] += factors.values[a] * channel[1];
        });
      });
    }
  }

  Source source;
  AtomBlocks atoms;
  const PerAtom<Width>* coefficients;
  double scale;
  Value* density;
};

}  // namespace

void add_density(const ExecutionSpace& space, const Source& source, const AtomBlocks& atoms,
                 const double* coefficients, double scale, Value* density) {
  atoms.with_width([&]<int Width>(Fixed<Width>) {
    Kokkos::parallel_for(
        "psammos::augment::density", Range(space, 0, divide_up<std::int64_t>(source.packs(), 2)),
        DensityKernel<Width>{source, atoms, reinterpret_cast<const PerAtom<Width>*>(coefficients),
                             scale, density});
  });
}

}  // namespace psammos::augment::detail

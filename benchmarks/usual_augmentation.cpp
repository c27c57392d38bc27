#include "usual_augmentation.hpp"

#include <numbers>
#include <psammos/core/harmonics.hpp>
#include <psammos/planewave/elementwise.hpp>
#include <psammos/planewave/gemm.hpp>

namespace psammos::bench {
namespace {

using planewave::for_each_element;
using planewave::matrix_in;
using planewave::Op;

constexpr int max_l = 4;
constexpr int harmonic_count = (max_l + 1) * (max_l + 1);
constexpr std::int64_t chunk_numbers = std::int64_t{1} << (on_gpu ? 28 : 20);

}  // namespace

UsualAugmentation::UsualAugmentation(const std::vector<int>& shells, const augment::GVectors& g,
                                     const Radial& values, const Radial& slopes)
    : g_(g), values_(values), slopes_(slopes) {
  std::vector<Index3> projectors;
  for (int s = 0; s < int(shells.size()); ++s) {
    for (int m = -shells[s]; m <= shells[s]; ++m) projectors.push_back({s, shells[s], m});
  }
  pairs_ = augment::pair_index(0, int(projectors.size()));
  std::vector<double> gaunt(std::size_t(pairs_) * harmonic_count);
  std::vector<int> radial_pair;
  std::vector<double> weights;
  for (int j = 0; j < int(projectors.size()); ++j) {
    for (int i = 0; i <= j; ++i) {
      const Index3 &a = projectors[i], &b = projectors[j];
      radial_pair.push_back(augment::pair_index(a[0], b[0]));
      weights.push_back(i == j ? 1 : 2);
      for (int lm = 0; lm < harmonic_count; ++lm) {
        const int l = int(std::sqrt(lm));
        gaunt[lm * pairs_ + augment::pair_index(i, j)] =
            augment::gaunt(l, lm - l * (l + 1), a[1], a[2], b[1], b[2]);
      }
    }
  }
  gaunt_ = upload(space_, "gaunt", gaunt);
  radial_pair_ = upload(space_, "radial_pair", radial_pair);
  pair_weight_ = upload(space_, "pair_weight", weights);
  harmonics_ = allocate<double>(space_, "harmonics", 4 * harmonic_count * g.size());
  for (auto* array : {&phases_, &products_, &derivative_})
    *array = allocate<double>(space_, "chunk", chunk_numbers);
  terms_ = allocate<double>(space_, "terms", chunk_numbers / pairs_);
  tabulate_harmonics();
}

void UsualAugmentation::tabulate_harmonics() const {
  const auto vectors = g_.cartesian();
  const Matrix table = matrix_in<double>(harmonics_, harmonic_count, 4 * g_.size());
  for_each_element(
      space_, "harmonics", vectors.columns, 3, KOKKOS_LAMBDA(std::int64_t g, std::int64_t axis) {
        const double length = norm({vectors(0, g), vectors(1, g), vectors(2, g)});
        const double scale = length > 0 ? 1 / length : 0;
        const double u[3] = {scale * vectors(0, g), scale * vectors(1, g), scale * vectors(2, g)};
        for_up_to(Fixed<max_l>{}, [&](auto l) {
          Sloped<double> y[2 * decltype(l){} + 1];
          sloped_harmonics_of(l, u, int(axis), y);
          for (int m = 0; m <= 2 * l; ++m) {
            if (axis == 0) table(l * l + m, g) = y[m].value;
            table(l * l + m, (axis + 1) * vectors.columns + g) = length > 0 ? y[m].slope : 0;
          }
        });
      });
}

void UsualAugmentation::compute_q(Matrix q, int axis, std::int64_t first) const {
  const auto vectors = g_.cartesian();
  const int* shell_of = g_.shell_of().data();
  const Matrix table = matrix_in<double>(harmonics_, harmonic_count, 4 * g_.size());
  const Matrix gaunt = matrix_in<double>(gaunt_, pairs_, harmonic_count);
  const int* radial_pair = radial_pair_.data();
  const Radial values = values_;
  const Radial slopes = slopes_;
  const double scale = 4 * std::numbers::pi / (axis < 0 ? g_.volume() : 1);
  const auto pairs = std::uint32_t(pairs_);
  Kokkos::parallel_for(
      "usual_q", Range(space_, 0, pairs * (q.columns / 2)), KOKKOS_LAMBDA(std::int64_t job) {
        const auto pair = std::uint32_t(job) % pairs;
        const std::int64_t column = std::uint32_t(job) / pairs;
        const std::int64_t g = first + column;
        double parts[2] = {};
        for_up_to(Fixed<max_l>{}, [&](auto l) PSAMMOS_INLINE_LAMBDA {
          const auto angular = [&](std::int64_t in) PSAMMOS_INLINE_LAMBDA {
            double sum = 0;
            for (int lm = l * l; lm < (l + 1) * (l + 1); ++lm)
              sum += gaunt(pair, lm) * table(lm, in);
            return sum;
          };
          const double value = values(radial_pair[pair], int{l}, shell_of[g]);
          const double term = axis < 0 ? value * angular(g)
                                       : value * angular((axis + 1) * vectors.columns + g) +
                                             slopes(radial_pair[pair], int{l}, shell_of[g]) *
                                                 vectors(axis, g) * angular(g);
          parts[l % 2] += (l + 1) % 4 < 2 ? term : -term;
        });
        q(pair, 2 * column) = scale * parts[0];
        q(pair, 2 * column + 1) = scale * parts[1];
      });
}

/// exp(-i G . position), or with a potential its product with the conjugate of that.
UsualAugmentation::Matrix UsualAugmentation::phases(const DeviceArray<Vector3>& positions,
                                                    std::int64_t first, std::int64_t count,
                                                    const Value* potential) const {
  const auto vectors = g_.cartesian();
  const auto atoms = std::uint32_t(positions.size());
  const Matrix result = matrix_in<double>(phases_, atoms, 2 * count);
  Kokkos::parallel_for(
      "usual_phases", Range(space_, 0, atoms * count), KOKKOS_LAMBDA(std::int64_t job) {
        const auto atom = std::uint32_t(job) % atoms;
        const std::int64_t column = std::uint32_t(job) / atoms;
        const std::int64_t g = first + column;
        const double angle = dot({vectors(0, g), vectors(1, g), vectors(2, g)}, positions(atom));
        Value phase(std::cos(angle), -std::sin(angle));
        if (potential != nullptr) phase = potential[g] * Kokkos::conj(phase);
        result(atom, 2 * column) = phase.real();
        result(atom, 2 * column + 1) = phase.imag();
      });
  return result;
}

/// Calls deliver(G, sum of weight q products), with one warp per G.
template <class Deliver>
void UsualAugmentation::sum_over_pairs(Matrix q, Matrix products, const Deliver& deliver) const {
  constexpr int threads = on_gpu ? 8 : 1;
  const double* weights = pair_weight_.data();
  Kokkos::parallel_for(
      "usual_sum",
      Teams(space_, int(divide_up<std::int64_t>(q.columns / 2, threads)), threads, on_gpu ? 32 : 1),
      KOKKOS_LAMBDA(const Team& team) {
        const std::int64_t g = std::int64_t{team.league_rank()} * threads + team.team_rank();
        if (2 * g >= q.columns) return;
        Value sum;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, int(q.rows)),
            [&](int p, Value& total) {
              total += weights[p] * Value(q(p, 2 * g), q(p, 2 * g + 1)) *
                       Value(products(p, 2 * g), products(p, 2 * g + 1));
            },
            sum);
        Kokkos::single(Kokkos::PerThread(team), [&] { deliver(g, sum); });
      });
}

template <class Body>
void UsualAugmentation::for_each_chunk(std::int64_t atoms, const Body& body) const {
  const std::int64_t size = chunk_numbers / 2 / larger<std::int64_t>(atoms, pairs_);
  for (std::int64_t first = 0; first < g_.size(); first += size)
    body(first, smaller(size, g_.size() - first));
}

UsualAugmentation::Matrix UsualAugmentation::products(const DeviceArray<Vector3>& positions,
                                                      Matrix matrices, std::int64_t first,
                                                      std::int64_t count) const {
  const Matrix result = matrix_in<double>(products_, pairs_, 2 * count);
  gemm(space_, Op::plain, Op::plain, 1, matrices, phases(positions, first, count, nullptr), 0,
       result);
  return result;
}

namespace {

struct AddTo {
  KOKKOS_FUNCTION void operator()(std::int64_t g, const UsualAugmentation::Value& sum) const {
    density[g] += sum;
  }
  UsualAugmentation::Value* density;
};

/// Leaves what multiplies G in the stress.
struct StressTerm {
  KOKKOS_FUNCTION void operator()(std::int64_t g, const UsualAugmentation::Value& sum) const {
    const double length = norm({vectors(0, g), vectors(1, g), vectors(2, g)});
    terms[g] = length > 0 ? (Kokkos::conj(potential[g]) * sum).real() / length : 0;
  }
  augment::Columns<const double> vectors;
  const UsualAugmentation::Value* potential;
  double* terms;
};

}  // namespace

void UsualAugmentation::add_density(Matrix q, const DeviceArray<Vector3>& positions,
                                    Matrix matrices, Value* density) const {
  for_each_chunk(matrices.columns, [&](std::int64_t first, std::int64_t count) {
    sum_over_pairs(q.slice(2 * first, 2 * count), products(positions, matrices, first, count),
                   AddTo{density + first});
  });
}

void UsualAugmentation::compute_d(Matrix q, const DeviceArray<Vector3>& positions,
                                  const Value* potential, Matrix d) const {
  for_each_chunk(d.columns, [&](std::int64_t first, std::int64_t count) {
    gemm(space_, Op::plain, Op::adjoint, g_.volume(), q.slice(2 * first, 2 * count),
         phases(positions, first, count, potential), first == 0 ? 0 : 1, d);
  });
}

void UsualAugmentation::add_stress(const DeviceArray<Vector3>& positions, Matrix matrices,
                                   const Value* potential, double* stress) const {
  for_each_chunk(matrices.columns, [&](std::int64_t first, std::int64_t count) {
    const Matrix weighted = products(positions, matrices, first, count);
    const Matrix derivative = matrix_in<double>(derivative_, pairs_, 2 * count);
    const auto vectors = g_.cartesian().slice(first, count);
    for (int axis = 0; axis < 3; ++axis) {
      compute_q(derivative, axis, first);
      sum_over_pairs(derivative, weighted, StressTerm{vectors, potential + first, terms_.data()});
      gemm(space_, Op::plain, Op::plain, 1 / g_.volume(), vectors,
           matrix_in<double>(terms_, count, 1), 1, Matrix(stress + 3 * axis, 3, 1, 3));
    }
  });
}

}  // namespace psammos::bench

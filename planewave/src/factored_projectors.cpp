// Vector lanes hold bands. A tile has two packs of real columns: at Gamma two packs of bands, and
// otherwise psi and -i psi, whose real products with a projector are the parts of the complex one.
#include "factored_projectors.hpp"

#include <numeric>
#include <psammos/core/pack.hpp>
#include <psammos/core/unroll.hpp>

namespace psammos::planewave::detail {
namespace {

using Value = FactoredProjectors::Value;
constexpr int block = FactoredProjectors::block;

/// Two packs per form must stay in registers.
constexpr int largest_group = pack_size == 8 ? 12 : 6;

/// The phases come from memory in bursts, one atom at a time, which a CPU does not foresee.
constexpr int phases_ahead = 2 * block;

/// One plane wave of a tile.
struct Row {
  Pack real[2];
  Pack imag[2];
};

/// Times -i for odd l.
Value turned(const Value& phase, bool odd) {
  return odd ? Value(phase.imag(), -phase.real()) : phase;
}

template <int Last, int Odd>
void project_group(Fixed<Last> last, const double* forms, const Value* phases, Fixed<Odd>,
                   const Row* tile, double* coefficients) {
  Pack sums[Last + 1][2];
  for_up_to(last, [&](int i) PSAMMOS_INLINE_LAMBDA {
    for (int h = 0; h < 2; ++h) sums[i][h] = pack_at(coefficients + (2 * i + h) * pack_size);
  });
  for (int g = 0; g < block; ++g, forms += Last + 1) {
    __builtin_prefetch(phases + g + phases_ahead);
    const Value phase = turned(phases[g], Odd != 0);
    const Pack first = phase.real() * tile[g].real[0] + phase.imag() * tile[g].imag[0];
    const Pack second = phase.real() * tile[g].real[1] + phase.imag() * tile[g].imag[1];
    for_up_to(last, [&](int i) PSAMMOS_INLINE_LAMBDA {
      sums[i][0] += forms[i] * first;
      sums[i][1] += forms[i] * second;
    });
  }
  for_up_to(last, [&](int i) PSAMMOS_INLINE_LAMBDA {
    for (int h = 0; h < 2; ++h) pack_at(coefficients + (2 * i + h) * pack_size) = sums[i][h];
  });
}

template <int Last, int Odd>
void add_group(Fixed<Last> last, const double* forms, const Value* phases, Fixed<Odd>,
               const double* coefficients, Row* tile) {
  Pack factors[Last + 1][2];
  for_up_to(last, [&](int i) PSAMMOS_INLINE_LAMBDA {
    for (int h = 0; h < 2; ++h) factors[i][h] = pack_at(coefficients + (2 * i + h) * pack_size);
  });
  for (int g = 0; g < block; ++g, forms += Last + 1) {
    __builtin_prefetch(phases + g + phases_ahead);
    const Value phase = turned(phases[g], Odd != 0);
    Pack sums[2] = {};
    for_up_to(last, [&](int i) PSAMMOS_INLINE_LAMBDA {
      sums[0] += forms[i] * factors[i][0];
      sums[1] += forms[i] * factors[i][1];
    });
    for (int h = 0; h < 2; ++h) {
      tile[g].real[h] += phase.real() * sums[h];
      tile[g].imag[h] += phase.imag() * sums[h];
    }
  }
}

}  // namespace

/// One tile of bands, and one of `parts` shares of the work on it.
struct FactoredProjectors::Job {
  /// Calls body(pack, lane, band) for the real columns that exist.
  template <class Body>
  void for_each_column(const Body& body) const {
    for (int column = 0; column < 2 * pack_size; ++column) {
      const std::int64_t band = first_band + (gamma_only ? column : column % pack_size);
      if (band < bands) body(column / pack_size, column % pack_size, band);
    }
  }

  std::int64_t share(std::int64_t total, int offset) const {
    return total * (part + offset) / parts;
  }

  const Chunk& chunk;
  bool gamma_only;
  std::int64_t first_band;
  std::int64_t bands;
  std::int64_t part;
  std::int64_t parts;
  double* coefficients;
};

FactoredProjectors::FactoredProjectors(const ExecutionSpace& space, const ProjectorTables& tables,
                                       const WaveSpace<double>& wave_space, int most_projectors)
    : tables_(tables),
      wave_space_(wave_space),
      blocks_(divide_up<std::int64_t>(wave_space.rows, block)),
      groups_(tables.angular_momenta.size()),
      form_in_slot_(groups_.size()),
      forms_(Kokkos::view_alloc(space, std::string("psammos::planewave::grouped_forms")),
             blocks_ * block * groups_.size()),
      coefficients_(
          allocate<double>(space, "psammos::planewave::tile_projections",
                           std::size_t{2} * pack_size * most_projectors * host_threads(space))) {
  wait_for(space);
  for (std::size_t a = 0; a < tables.atoms.size(); ++a) {
    const AtomEntry& atom = tables.atoms(a);
    if (atom.count > 0 && groups_[atom.first_form].count == 0)
      group_forms(atom.first_form, atom.count);
  }
}

void FactoredProjectors::group_forms(int first, int count) {
  int slot = first;
  for (const bool odd : {false, true}) {
    const int begin = slot;
    for (int form = first; form < first + count; ++form) {
      if ((tables_.angular_momenta(form) % 2 == 1) == odd) form_in_slot_[slot++] = form;
    }
    for (int start = begin; start < slot; start += groups_[start].count) {
      const int size = divide_up(slot - start, divide_up(slot - start, largest_group));
      groups_[start] = {size, odd};
      for (int i = 0; i < size; ++i) {
        const int form = form_in_slot_[start + i];
        const double sign = tables_.angular_momenta(form) % 4 < 2 ? 1 : -1;
        for (std::int64_t g = 0; g < wave_space_.rows; ++g) {
          forms_((g / block * groups_.size() + start) * block + g % block * size + i) =
              sign * tables_.form_at(form, g).value;
        }
      }
    }
  }
}

void FactoredProjectors::make_phases(const ExecutionSpace& space, const Chunk& chunk,
                                     Value* phases) const {
  for_each_element(
      space, "psammos::planewave::make_phases", blocks_ * block, chunk.atoms,
      [&](std::int64_t g, std::int64_t a) {
        phases[(g / block * chunk.atoms + a) * block + g % block] =
            g < wave_space_.rows ? tables_.phase(tables_.atoms(chunk.first_atom + a), g) : Value();
      });
}

template <class Body>
void FactoredProjectors::for_each_job(const ExecutionSpace& space, const char* label,
                                      const Chunk& chunk, std::int64_t bands,
                                      const Body& body) const {
  const std::int64_t width = wave_space_.gamma_only ? 2 * pack_size : pack_size;
  const std::int64_t tiles = divide_up(bands, width);
  const std::int64_t stride = std::int64_t{2} * pack_size * chunk.projectors;
  if (stride == 0) return;
  const auto workers = smaller<std::int64_t>(host_threads(space), coefficients_.size() / stride);
  const std::int64_t parts = workers / std::gcd(workers, tiles);
  Kokkos::parallel_for(label, Range(space, 0, workers), [&](std::int64_t worker) {
    for (std::int64_t job = worker; job < tiles * parts; job += workers) {
      body(Job{chunk, wave_space_.gamma_only, job / parts * width, bands, job % parts, parts,
               coefficients_.data() + worker * stride});
    }
  });
}

/// Calls body(Fixed<forms - 1>, forms, phases, Fixed<odd>, coefficients).
template <class Body>
void FactoredProjectors::for_each_group(const Job& job, const Value* phases,
                                        std::int64_t block_index, int first_atom, int end_atom,
                                        const Body& body) const {
  for (int a = first_atom; a < end_atom; ++a) {
    const AtomEntry& atom = tables_.atoms(job.chunk.first_atom + a);
    for (int i = 0; i < atom.count; i += groups_[atom.first_form + i].count) {
      const int slot = atom.first_form + i;
      with_fixed<0, largest_group - 1>(groups_[slot].count - 1, [&](auto last) {
        with_fixed<0, 1>(int{groups_[slot].odd}, [&](auto odd) {
          body(last, &forms_((block_index * groups_.size() + slot) * block),
               phases + (block_index * job.chunk.atoms + a) * block, odd,
               job.coefficients +
                   2 * pack_size * (atom.first_projector - job.chunk.first_projector + i));
        });
      });
    }
  }
}

template <class Body>
void FactoredProjectors::for_each_coefficient(const Job& job, int first_atom, int end_atom,
                                              Columns<double> matrix, const Body& body) const {
  for (int a = first_atom; a < end_atom; ++a) {
    const AtomEntry& atom = tables_.atoms(job.chunk.first_atom + a);
    const int first = atom.first_projector - job.chunk.first_projector;
    job.for_each_column([&](int pack, int lane, std::int64_t band) {
      for (int i = 0; i < atom.count; ++i) {
        const int row = first + form_in_slot_[atom.first_form + i] - atom.first_form;
        body(job.coefficients[(2 * (first + i) + pack) * pack_size + lane],
             matrix(job.gamma_only ? row : 2 * row + pack, band));
      }
    });
  }
}

void FactoredProjectors::project(const ExecutionSpace& space, const Chunk& chunk,
                                 const Value* phases, Columns<const Value> psi,
                                 Columns<double> projections) const {
  for_each_job(space, "psammos::planewave::project", chunk, psi.columns, [&](const Job& job) {
    const int first_atom = int(job.share(chunk.atoms, 0));
    const int end_atom = int(job.share(chunk.atoms, 1));
    std::fill_n(job.coefficients, 2 * pack_size * chunk.projectors, 0);
    // Lanes with no band stay zero, and rows past the end meet zero forms.
    Row tile[block] = {};
    for (std::int64_t b = 0; b < blocks_ && first_atom < end_atom; ++b) {
      job.for_each_column([&](int pack, int lane, std::int64_t band) {
        for (std::int64_t g = b * block; g < smaller((b + 1) * block, psi.rows); ++g) {
          const Value value = turned(psi(g, band), !job.gamma_only && pack == 1) *
                              double(multiplicity(job.gamma_only, wave_space_.zero_row, g));
          tile[g - b * block].real[pack][lane] = value.real();
          tile[g - b * block].imag[pack][lane] = value.imag();
        }
      });
      for_each_group(job, phases, b, first_atom, end_atom,
                     [&](auto last, const double* forms, const Value* own, auto odd, double* sums) {
                       project_group(last, forms, own, odd, tile, sums);
                     });
    }
    for_each_coefficient(job, first_atom, end_atom, projections,
                         [](double sum, double& projection) { projection = sum; });
  });
}

void FactoredProjectors::add(const ExecutionSpace& space, const Chunk& chunk, const Value* phases,
                             Columns<double> mixed, Columns<Value> result) const {
  for_each_job(
      space, "psammos::planewave::add_projectors", chunk, result.columns, [&](const Job& job) {
        std::fill_n(job.coefficients, 2 * pack_size * chunk.projectors, 0);
        for_each_coefficient(job, 0, chunk.atoms, mixed,
                             [](double& factor, double value) { factor = value; });
        for (std::int64_t b = job.share(blocks_, 0); b < job.share(blocks_, 1); ++b) {
          Row tile[block] = {};
          for_each_group(job, phases, b, 0, chunk.atoms,
                         [&](auto last, const double* forms, const Value* own, auto odd,
                             double* factors) { add_group(last, forms, own, odd, factors, tile); });
          job.for_each_column([&](int pack, int lane, std::int64_t band) {
            for (std::int64_t g = b * block; g < smaller((b + 1) * block, result.rows); ++g) {
              const Value value(tile[g - b * block].real[pack][lane],
                                tile[g - b * block].imag[pack][lane]);
              result(g, band) += !job.gamma_only && pack == 1 ? -turned(value, true) : value;
            }
          });
        }
      });
}

}  // namespace psammos::planewave::detail

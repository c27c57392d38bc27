// The fused local potential. One kernel transforms the occupied sticks along z. A second does y, x,
// the potential, x and y for one plane without leaving scratch memory; where a plane does not fit,
// three kernels do that through a slab of the occupied columns.
#pragma once

#include "../src/lines.hpp"
#include "../src/local_stage.hpp"

namespace psammos::planewave::detail::tuned {

/// Calls use(i, load(i)) for i below `size`, with several loads under way before the first use.
template <class Machine, int Depth, class Load, class Use>
PSAMMOS_LANE_FUNCTION void for_loaded(int size, const Load& load, const Use& use) {
  const int step = Machine::team_size();
  for (int start = Machine::thread(); start < size; start += Depth * step) {
    decltype(load(0)) loaded[Depth];
    PSAMMOS_UNROLL
    for (int d = 0; d < Depth; ++d) loaded[d] = load(smaller(start + d * step, size - 1));
    PSAMMOS_UNROLL
    for (int d = 0; d < Depth; ++d) {
      if (start + d * step < size) use(start + d * step, loaded[d]);
    }
  }
  Machine::sync_team();
}

/// In double precision, kernels for radices up to this need fewer registers, so more threads hide
/// each other's waits. Single precision has those threads with any radix.
template <class Real>
inline constexpr int short_radix = sizeof(Real) == sizeof(double) ? 12 : max_radix;

/// As many threads as have registers for the radix `top`.
template <class Real>
constexpr int most_threads(int top) {
  return top <= short_radix<Real> ? 768 : 512;
}

/// Teams take the columns of a slab in multiples of this, which are whole sectors of memory.
inline constexpr int slab_alignment = 4;

KOKKOS_INLINE_FUNCTION int slab_pitch(int width) { return round_up(width, 2 * slab_alignment); }

/// A batch of transforms. Sticks are [transform][z][stick]; slabs are [transform][z][y][column].
template <class Real>
struct Batch {
  LinePlan<Real> along[3];
  int stick_count;
  int first_x;
  int width;
  int transforms;
  std::int64_t first_transform;
  Complex<Real>* sticks;
  Complex<Real>* slabs;
};

template <class Machine, class Policy, int Top, bool ToRealSpace>
struct StickKernel {
  using Real = Policy::Compute;
  using Value = Complex<Real>;
  static constexpr const char* label = "psammos::planewave::fused_sticks";
  static constexpr int threads = most_threads<Real>(Top);
  static constexpr int resident_teams = 1;

  PSAMMOS_LANE_FUNCTION void operator()() const {
    // One band after the other, so that its scattered rows meet in the cache.
    const int index = Machine::team() % (batch.stick_count / tile.value);
    const int transform = Machine::team() / (batch.stick_count / tile.value);
    const LinePlan<Real>& plan = batch.along[2];
    const Lines<Machine, Real, Top> lines{plan, reinterpret_cast<Value*>(Machine::scratch()),
                                          tile.value + 1, tile};
    Value* sticks = batch.sticks + (std::int64_t{transform} * plan.length * batch.stick_count +
                                    index * tile.value);
    const auto for_rows = [&](const auto& body) {
      const Wave* first = waves + tile_starts[index];
      for_loaded<Machine, 3>(
          tile_starts[index + 1] - tile_starts[index],
          [&](int w) { return work.load(first[w], batch.first_transform + transform); },
          [&](int, const auto& row) { body(row); });
    };
    if constexpr (ToRealSpace) {
      for (int i = Machine::thread(); i < plan.length * lines.pitch; i += Machine::team_size())
        lines.buffer[i] = Value();
      Machine::sync_team();
      for_rows([&](const auto& row) {
        work.scatter(row,
                     [&](int line, int z, const auto& value) { lines.at(line, z) = Value(value); });
      });
      lines.forward(0, plan.stage_count - 1);
      lines.finish_into(sticks, batch.stick_count);
    } else {
      lines.resume_from(sticks, batch.stick_count);
      lines.backward(0, plan.stage_count - 1);
      for_rows([&](const auto& row) {
        work.gather(row, batch.first_transform + transform,
                    [&](int line, int z) { return lines.at(line, z); });
      });
    }
  }

  Batch<Real> batch;
  BandWork<typename Policy::Storage> work;
  const Wave* waves;
  const int* tile_starts;
  Divisor tile;
};

enum class Part { whole_plane, columns_to_real_space, rows, columns_back };

/// What happens in real space. Both arrays are [z][x][y], each axis in digit-reversed order.
template <class Real>
struct RealSpace {
  const Real* potential;
  /// If not null, the weighted squares are added to this, and nothing is transformed back.
  double* density;
  /// For each transform of the batch.
  const Complex<double>* weights;
};

template <class Machine, class Real, int Top, Part Which>
struct PlaneKernel {
  using Value = Complex<Real>;
  static constexpr const char* label = "psammos::planewave::fused_planes";
  static constexpr int threads = most_threads<Real>(Top);
  static constexpr int resident_teams = 1;

  PSAMMOS_LANE_FUNCTION void operator()() const {
    // Teams that follow each other take the same part of different transforms, so that they find
    // their part of the potential in the cache.
    const int transform = Machine::team() % batch.transforms;
    const int first = Machine::team() / batch.transforms % parts * lines;
    const int z = Machine::team() / batch.transforms / parts;
    const int height = batch.along[1].length;
    const int width = batch.width;
    const std::int64_t plane = std::int64_t{transform} * batch.along[2].length + z;
    Value* sticks = batch.sticks + plane * batch.stick_count;
    Value* scratch = reinterpret_cast<Value*>(Machine::scratch());
    const int pitch = slab_pitch(width);
    const int stages = batch.along[1].stage_count;
    if constexpr (Which == Part::whole_plane) {
      // An odd pitch keeps the lanes that walk down a column in different banks.
      const Lines<Machine, Real, Top> columns{batch.along[1], scratch, width | 1, Divisor(width)};
      to_real_space(columns, 0, sticks, stages);
      for (int y = 0; y < height; y += lines) {
        do_rows<Lanes::across>(&columns.at(0, y), columns.pitch, &columns.at(0, height), transform,
                               z, y);
      }
      if (real_space.density == nullptr) back(columns, 0, sticks, stages);
    } else if constexpr (Which == Part::rows) {
      do_rows<Lanes::along>(batch.slabs + (plane * height + first) * pitch, pitch, scratch,
                            transform, z, first);
    } else {
      Value* slab = batch.slabs + (plane * height * pitch + first);
      const Divisor count(smaller(lines, width - first));
      const Lines<Machine, Real, Top> columns{batch.along[1], scratch, count.value, count};
      if constexpr (Which == Part::columns_to_real_space) {
        to_real_space(columns, first, sticks, stages - 1);
        columns.finish_into(slab, pitch);
      } else {
        columns.resume_from(slab, pitch);
        back(columns, first, sticks, stages - 1);
      }
    }
  }

  Batch<Real> batch;
  RealSpace<Real> real_space;
  const int* stick_at;
  /// The rows, or columns, that a team transforms at a time, and the teams per plane.
  int lines;
  int parts;

 private:
  PSAMMOS_LANE_FUNCTION void to_real_space(const Lines<Machine, Real, Top>& columns, int first,
                                           const Value* sticks, int stages) const {
    columns.template enter<Lanes::across>([&](int line, int y) PSAMMOS_INLINE_LAMBDA {
      const int stick = Machine::load_read_only(stick_at + (y * batch.width + first + line));
      return stick < 0 ? Value() : sticks[stick];
    });
    columns.forward(1, stages);
  }

  PSAMMOS_LANE_FUNCTION void back(const Lines<Machine, Real, Top>& columns, int first,
                                  Value* sticks, int stages) const {
    columns.backward(1, stages);
    columns.template leave<Lanes::across>(
        [&](int line, int y, const Value& value) PSAMMOS_INLINE_LAMBDA {
          const int stick = Machine::load_read_only(stick_at + (y * batch.width + first + line));
          if (stick >= 0) sticks[stick] = value;
        });
  }

  /// Along x, for the rows from y on, whose occupied columns are in `narrow`.
  template <Lanes Order>
  PSAMMOS_LANE_FUNCTION void do_rows(Value* narrow, int pitch, Value* wide, int transform, int z,
                                     int y) const {
    const LinePlan<Real>& plan = batch.along[0];
    const int height = batch.along[1].length;
    const Divisor count(smaller(lines, height - y));
    const Lines<Machine, Real, Top> rows{plan, wide, count.value | (Order == Lanes::along ? 1 : 0),
                                         count};
    rows.template enter<Order>([&](int line, int x) PSAMMOS_INLINE_LAMBDA {
      const int column = column_of(x, batch.first_x, plan.length);
      return column < batch.width ? narrow[line * pitch + column] : Value();
    });
    rows.forward(1, plan.stage_count - 1);
    const int corner = z * plan.length * height + y;
    rows.turn([&](int line, int x, auto& values) PSAMMOS_INLINE_LAMBDA {
      constexpr Fixed<int(sizeof(values) / sizeof(Value)) - 1> last;
      const int first = corner + x * height + line;
      if (real_space.density == nullptr) {
        for_up_to(last, [&](int a) PSAMMOS_INLINE_LAMBDA {
          values[a] *= Machine::load_read_only(real_space.potential + (first + a * height));
        });
        return true;
      }
      const Complex<Real> weights(real_space.weights[transform]);
      for_up_to(last, [&](int a) PSAMMOS_INLINE_LAMBDA {
        const Value v = values[a];
        Machine::atomic_add(
            real_space.density + (first + a * height),
            weights.real() * v.real() * v.real() + weights.imag() * v.imag() * v.imag());
      });
      return false;
    });
    if (real_space.density != nullptr) return;
    rows.backward(1, plan.stage_count - 1);
    rows.template leave<Order>([&](int line, int x, const Value& value) PSAMMOS_INLINE_LAMBDA {
      const int column = column_of(x, batch.first_x, plan.length);
      if (column < batch.width) narrow[line * pitch + column] = value;
    });
  }
};

}  // namespace psammos::planewave::detail::tuned

// A team, or a CPU thread, transforms lines of any length in stages of short transforms. The
// radices are chosen at run time, so one kernel serves all lengths. Real space stays in
// digit-reversed order: the potential is permuted once instead.
#pragma once

#include "line_plan.hpp"

namespace psammos::planewave::detail {

/// Which way neighbouring lanes lie. Only the first stage can run along the lines.
enum class Lanes { across, along };

/// In place of a machine: one thread with one line, which it walks without dividing.
struct OneLine {};

/// For plans with no radix above `Top`. Stages end with a barrier.
template <class Machine, class Real, int Top, class Value = Complex<Real>>
struct Lines {
  PSAMMOS_LANE_FUNCTION Value& at(int line, int point) const {
    return buffer[point * pitch + line];
  }

  /// The first stage toward real space, which takes its input from load(line, point).
  template <Lanes Order, class Load>
  PSAMMOS_LANE_FUNCTION void enter(const Load& load) const {
    forward<Order>(plan.stages[0], load);
  }

  /// Stages `first` to `end` - 1.
  PSAMMOS_LANE_FUNCTION void forward(int first, int end) const {
    for (int s = first; s < end; ++s) {
      forward<Lanes::across>(plan.stages[s], [&](int line, int point)
                                                 PSAMMOS_INLINE_LAMBDA { return at(line, point); });
    }
  }

  /// Undoes stages `end` - 1 down to `first`.
  PSAMMOS_LANE_FUNCTION void backward(int first, int end) const {
    for (int s = end - 1; s >= first; --s) {
      backward<Lanes::across>(plan.stages[s],
                              [&](int line, int point, const Value& value)
                                  PSAMMOS_INLINE_LAMBDA { at(line, point) = value; });
    }
  }

  /// Undoes the first stage, into store(line, point, value).
  template <Lanes Order, class Store>
  PSAMMOS_LANE_FUNCTION void leave(const Store& store) const {
    backward<Order>(plan.stages[0], store);
  }

  /// The last stage, into memory that has the lines side by side.
  PSAMMOS_LANE_FUNCTION void finish_into(Value* to, int to_pitch) const {
    last_stage<1>(buffer, pitch, to, to_pitch);
  }

  /// Undoes the last stage, from such memory.
  PSAMMOS_LANE_FUNCTION void resume_from(const Value* from, int from_pitch) const {
    last_stage<-1>(from, from_pitch, buffer, pitch);
  }

  /// The last stage. Calls visit(line, first point, values), and undoes the stage if that says so.
  template <class Visit>
  PSAMMOS_LANE_FUNCTION void turn(const Visit& visit) const {
    for_each_short<Lanes::across>(
        plan.stages[plan.stage_count - 1],
        [&](auto last, int line, int first, int) PSAMMOS_INLINE_LAMBDA {
          Value v[decltype(last){} + 1];
          for_up_to(last, [&](int a) PSAMMOS_INLINE_LAMBDA { v[a] = at(line, first + a); });
          dft<1>(v);
          if (!visit(line, first, v)) return;
          dft<-1>(v);
          for_up_to(last, [&](int a) PSAMMOS_INLINE_LAMBDA { at(line, first + a) = v[a]; });
        });
  }

  const LinePlan<Real>& plan;
  Value* buffer;
  int pitch;
  Divisor lines;

 private:
  /// Calls body(Fixed<radix - 1>, line, first point, offset within the span).
  template <Lanes Order, class Body>
  PSAMMOS_LANE_FUNCTION void for_each_short(const Stage& stage, const Body& body) const {
    if constexpr (std::is_same_v<Machine, OneLine>) {
      with_fixed<0, Top - 1>(stage.radix - 1, [&](auto last) PSAMMOS_INLINE_LAMBDA {
        const int span = stage.span.value;
        for (int block = 0; block < plan.length; block += span * (last + 1)) {
          for (int offset = 0; offset < span; ++offset) body(last, 0, block + offset, offset);
        }
      });
    } else {
      share_out<Order>(stage, body);
    }
  }

  template <Lanes Order, class Body>
  PSAMMOS_LANE_FUNCTION void share_out(const Stage& stage, const Body& body) const {
    const int jobs = lines.value * stage.count;
    with_fixed<0, Top - 1>(stage.radix - 1, [&](auto last) PSAMMOS_INLINE_LAMBDA {
      for (int job = Machine::thread(); job < jobs; job += Machine::team_size()) {
        if constexpr (Order == Lanes::along) {
          const int line = stage.span.into(job);
          body(last, line, job - line * stage.count, job - line * stage.count);
        } else {
          const int index = lines.into(job);
          const int block = stage.span.into(index) * stage.span.value;
          body(last, job - index * lines.value, index + block * last, index - block);
        }
      }
    });
    Machine::sync_team();
  }

  /// Calls body(output, its rotation) for all outputs but the first.
  template <Lanes Order, class Last, class Body>
  PSAMMOS_LANE_FUNCTION void for_rotations(const Stage& stage, Last last, int offset,
                                           const Body& body) const {
    const int span = stage.span.value;
    if (span == 1) return;
    const bool along = Order == Lanes::along;
    const Complex<Real>* first =
        plan.rotations + stage.first_rotation + (along ? span * last + offset : offset * last);
    for_up_to(last - Fixed<1>{},
              [&](int k) PSAMMOS_INLINE_LAMBDA { body(k + 1, first[along ? k * span : k]); });
  }

  template <int Sign>
  PSAMMOS_LANE_FUNCTION void last_stage(const Value* from, int from_pitch, Value* to,
                                        int to_pitch) const {
    for_each_short<Lanes::across>(plan.stages[plan.stage_count - 1],
                                  [&](auto last, int line, int first, int) PSAMMOS_INLINE_LAMBDA {
                                    Value v[decltype(last){} + 1];
                                    for_up_to(last, [&](int a) PSAMMOS_INLINE_LAMBDA {
                                      v[a] = from[(first + a) * from_pitch + line];
                                    });
                                    dft<Sign>(v);
                                    for_up_to(last, [&](int a) PSAMMOS_INLINE_LAMBDA {
                                      to[(first + a) * to_pitch + line] = v[a];
                                    });
                                  });
  }

  template <Lanes Order, class Load>
  PSAMMOS_LANE_FUNCTION void forward(const Stage& stage, const Load& load) const {
    const int span = stage.span.value;
    for_each_short<Order>(stage, [&](auto last, int line, int first,
                                     int offset) PSAMMOS_INLINE_LAMBDA {
      Value v[decltype(last){} + 1];
      for_up_to(last, [&](int a) PSAMMOS_INLINE_LAMBDA { v[a] = load(line, first + a * span); });
      dft<1>(v);
      this->template for_rotations<Order>(stage, last, offset,
                                          [&](int k, const Complex<Real>& rotation)
                                              PSAMMOS_INLINE_LAMBDA { v[k] *= rotation; });
      for_up_to(last, [&](int k) PSAMMOS_INLINE_LAMBDA { at(line, first + k * span) = v[k]; });
    });
  }

  template <Lanes Order, class Store>
  PSAMMOS_LANE_FUNCTION void backward(const Stage& stage, const Store& store) const {
    const int span = stage.span.value;
    for_each_short<Order>(stage, [&](auto last, int line, int first,
                                     int offset) PSAMMOS_INLINE_LAMBDA {
      Value v[decltype(last){} + 1];
      for_up_to(last, [&](int k) PSAMMOS_INLINE_LAMBDA { v[k] = at(line, first + k * span); });
      this->template for_rotations<Order>(
          stage, last, offset, [&](int k, const Complex<Real>& rotation) PSAMMOS_INLINE_LAMBDA {
            v[k] *= Kokkos::conj(rotation);
          });
      dft<-1>(v);
      for_up_to(last, [&](int a) PSAMMOS_INLINE_LAMBDA { store(line, first + a * span, v[a]); });
    });
  }
};

}  // namespace psammos::planewave::detail

// Chooses the shape of each kernel's teams.
#pragma once

#include <algorithm>

#include "kernels.hpp"

namespace psammos::planewave::detail::tuned {

/// The variant of the kernels that takes a plan. Its radices rise.
template <class Real>
int top_of(const LinePlan<Real>& plan) {
  return plan.stages[plan.stage_count - 1].radix <= short_radix<Real> ? short_radix<Real>
                                                                      : max_radix;
}

template <class Real, class Body>
void with_top(int top, const Body& body) {
  if (top == max_radix) return body(Fixed<max_radix>{});
  body(Fixed<short_radix<Real>>{});
}

struct TeamShape {
  int top = max_radix;
  int threads = 0;
  int lines = 0;
  std::size_t scratch_bytes = 0;
  double cost = HUGE_VAL;

  bool fits() const { return threads > 0; }
};

/// Estimates a multiprocessor's time for a kernel, in units of one point per thread.
template <class Real>
class ShapeSearch {
 public:
  /// `capacity` is the scratch memory that the teams on a multiprocessor share.
  ShapeSearch(int lanes, std::size_t budget, std::size_t capacity)
      : lanes_(lanes), budget_(budget), capacity_(capacity) {}

  /// The time of a team for all stages of `lines` lines. Idle lanes cost a part of their time,
  /// since the busy ones then run faster.
  static double time_for(const LinePlan<Real>& plan, int lines, int threads) {
    const double barrier = 12;
    double time = 0;
    for (int s = 0; s < plan.stage_count; ++s) {
      const double rounds = double(lines) * plan.stages[s].count / threads;
      time += plan.stages[s].radix * (rounds + std::ceil(rounds)) / 2 + barrier;
    }
    return time;
  }

  /// Shares `all_lines` out evenly, in multiples. points(lines) is the scratch memory of a team,
  /// and time(lines, threads) its time for all of them.
  template <class Points, class Time>
  TeamShape best(int top, int all_lines, int multiple, const Points& points,
                 const Time& time) const {
    // The driver keeps this much for each team.
    constexpr std::size_t reserved = 1 << 10;
    TeamShape chosen;
    for (const int teams : {1, 2, 3, 4, 6, 8}) {
      const int threads = most_threads<Real>(top) / teams / lanes_ * lanes_;
      for (int parts = 1; threads > 0 && parts <= all_lines; ++parts) {
        const int lines = round_up(divide_up(all_lines, parts), multiple);
        const std::size_t bytes = points(lines) * sizeof(Complex<Real>);
        if (bytes > budget_ || teams * (bytes + reserved) > capacity_ + reserved) continue;
        // Fewer than eight lines side by side waste memory sectors and banks.
        // A team that is alone has nobody to fill its waits.
        const double cost = time(lines, threads) / teams * (lines < 8 ? 1 + 2.0 / lines : 1) *
                            (1 + 0.15 / (teams * teams));
        if (cost < chosen.cost) chosen = {top, threads, lines, bytes, cost};
      }
    }
    return chosen;
  }

 private:
  int lanes_;
  std::size_t budget_;
  std::size_t capacity_;
};

struct Schedule {
  bool in_one_kernel() const { return plane.fits(); }

  TeamShape plane;
  TeamShape columns;
  TeamShape rows;
};

template <class Real>
Schedule schedule_planes(const ShapeSearch<Real>& search, const LinePlan<Real>& along_x,
                         const LinePlan<Real>& along_y, int width) {
  const int top_x = top_of(along_x);
  const int top_y = top_of(along_y);
  const std::size_t pitch = width | 1;
  const std::size_t length = along_x.length;
  const std::size_t height = along_y.length;
  const auto row_time = [&](int lines, int threads) {
    return divide_up(along_y.length, lines) * search.time_for(along_x, lines, threads);
  };
  const auto column_time = [&](int lines, int threads) {
    return divide_up(width, lines) * search.time_for(along_y, lines, threads);
  };
  Schedule schedule{
      search.best(
          larger(top_x, top_y), along_y.length, 1,
          [&](int lines) { return height * pitch + lines * length; },
          [&](int lines, int threads) {
            return column_time(width, threads) + row_time(lines, threads);
          }),
      search.best(
          top_y, width, slab_alignment, [&](int lines) { return lines * height; }, column_time),
      search.best(
          top_x, along_y.length, 1, [&](int lines) { return (lines | 1) * length; }, row_time)};
  // Going through the slab costs about this much more than the arithmetic.
  const double slab_penalty = 2;
  if (schedule.plane.cost > slab_penalty * (schedule.columns.cost + schedule.rows.cost))
    schedule.plane = {};
  return schedule;
}

}  // namespace psammos::planewave::detail::tuned

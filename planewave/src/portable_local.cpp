// Pruned batches of 1-D transforms on the FFT library: z on the occupied sticks, y on the occupied
// columns, and x on everything. A CPU thread takes one tile of sticks or one plane at a time, which
// stays in its cache; a GPU takes all sticks, and as many planes as the budget allows, of several
// small transforms together. The planes are transformed out of place, which is faster and leaves
// the zeros around the input for the next.
#include <psammos/planewave/fft.hpp>

#include <psammos/planewave/elementwise.hpp>
#include "local_stage.hpp"

namespace psammos::planewave::detail {
namespace {

constexpr int tile_size = 16;
/// The launches for one transform take a GPU about as long as the work on this many points.
constexpr std::int64_t launch_points = 1 << 19;

/// Within a job: a kernel on a GPU, and plain loops on a CPU.
template <class Body>
void for_each_point([[maybe_unused]] const ExecutionSpace& space, int fast, int slow,
                    const Body& body) {
#if PSAMMOS_ON_GPU
  for_each_element(space, "psammos::planewave::between_transforms", fast, slow, body);
#else
  for (int j = 0; j < slow; ++j) {
    for (int i = 0; i < fast; ++i) body(i, j);
  }
#endif
}

/// Where an occupied stick starts.
struct StickPlace {
  int in_sticks;
  int in_slab;
};

/// The loops between the transforms. Sticks are [group][plane][stick]. A slab is [x][plane][y],
/// with a pitch. Real space is [plane][y][x]. Planes are [z][transform of those taken together].
template <class Policy>
struct Steps {
  using Real = Policy::Storage;
  using Compute = Policy::Compute;
  using Value = Complex<Compute>;

  /// The offset within its group of a point on a tile's line.
  KOKKOS_FUNCTION int place_of(int wave, int line, int z, int transform) const {
    if (!on_gpu) return z * group_sticks + line;
    return (z * together + transform) * group_sticks + tile_of[wave] * tile_size + line;
  }

  /// Of those that are taken together from `transform` on.
  int present(const BandWork<Real>& work, std::int64_t transform) const {
    return int(smaller<std::int64_t>(together, work.transforms() - transform));
  }

  void scatter(const ExecutionSpace& space, const BandWork<Real>& work, std::int64_t transform,
               int first, int end, Value* group) const {
    const Steps s = *this;
    for_each_point(
        space, group_sticks * grid[2] * together, 1,
        KOKKOS_LAMBDA(int i, int) { group[i] = Value(); });
    for_each_point(
        space, end - first, present(work, transform), KOKKOS_LAMBDA(int i, int t) {
          work.scatter(work.load(s.waves[first + i], transform + t),
                       [&](int line, int z, const Complex<Real>& value) {
                         group[s.place_of(first + i, line, z, t)] = Value(value);
                       });
        });
  }

  void gather(const ExecutionSpace& space, const BandWork<Real>& work, std::int64_t transform,
              int first, int end, const Value* group) const {
    const Steps s = *this;
    for_each_point(
        space, end - first, present(work, transform), KOKKOS_LAMBDA(int i, int t) {
          work.gather(work.load(s.waves[first + i], transform + t), transform + t,
                      [&](int line, int z) { return group[s.place_of(first + i, line, z, t)]; });
        });
  }

  /// Between the sticks, from the planes of `z` on, and a slab.
  template <Toward Direction>
  void move_sticks(const ExecutionSpace& space, Value* sticks, int z, Value* slab) const {
    const Steps s = *this;
    for_each_point(
        space, stick_count, planes(), KOKKOS_LAMBDA(int stick, int plane) {
          const StickPlace place = s.places[stick];
          Value& in_sticks = sticks[place.in_sticks + (z * s.together + plane) * s.group_sticks];
          Value& in_slab = slab[place.in_slab + plane * s.grid[1]];
          (Direction == Toward::real_space ? in_slab : in_sticks) =
              Direction == Toward::real_space ? in_sticks : in_slab;
        });
  }

  void multiply(const ExecutionSpace& space, const Compute* potential, Value* box) const {
    const int points = plane_points();
    const int per_z = together;
    for_each_point(
        space, points, planes(), KOKKOS_LAMBDA(int i, int plane) {
          box[plane * points + i] *= potential[plane / per_z * points + i];
        });
  }

  void add_squares(const ExecutionSpace& space, const BandWork<Real>& work, std::int64_t transform,
                   Real scale, const Value* box, Real* density) const {
    const int points = plane_points();
    const int per_z = together;
    const int count = present(work, transform);
    for_each_point(
        space, points, depth, KOKKOS_LAMBDA(int i, int z) {
          for (int t = 0; t < (on_gpu ? count : 1); ++t) {
            const Complex<Real> weights = scale * work.weights_of(transform + t);
            const Value value = box[(z * per_z + t) * points + i];
            density[z * points + i] += weights.real() * value.real() * value.real() +
                                       weights.imag() * value.imag() * value.imag();
          }
        });
  }

  int planes() const { return depth * together; }
  int plane_points() const { return grid[0] * grid[1]; }

  /// On a CPU an odd number of cache lines, so that a line along x spreads over the cache's sets.
  int pitch() const { return on_gpu ? planes() * grid[1] : round_up(grid[1] + 4, 8) - 4; }

  Index3 grid;
  int group_sticks;
  /// The z and the transforms that a slab holds.
  int depth = 1;
  int together = 1;
  int stick_count = 0;
  const Wave* waves = nullptr;
  const int* tile_of = nullptr;
  const StickPlace* places = nullptr;
};

template <class Policy>
class PortableLocal final : public LocalStage<Policy> {
  using Real = Policy::Storage;
  using Compute = Policy::Compute;
  using Value = Complex<Compute>;

 public:
  PortableLocal(const ExecutionSpace& space, const StickLayout& layout, const Options& options,
                int most_together = 16)
      : steps_{layout.grid, on_gpu ? layout.sticks() : tile_size},
        group_starts_(on_gpu ? std::vector{0, layout.tile_starts.back()} : layout.tile_starts),
        sticks_size_(std::int64_t{layout.sticks()} * layout.grid[2]),
        potential_(Kokkos::view_alloc(space, std::string("psammos::planewave::potential")),
                   std::size_t(layout.grid[0]) * layout.grid[1] * layout.grid[2]) {
    divide_budget(space, options.workspace_bytes, most_together);
    if (steps_.together > 1) --steps_.together;
    if (steps_.together > 1)
      one_by_one_ = std::make_unique<PortableLocal>(space, layout, options, 1);
    sticks_size_ *= steps_.together;
    upload_tables(space, layout);
    sticks_ = allocate<Value>(space, "psammos::planewave::sticks", batch_ * sticks_size_);
    planes_ =
        allocate<Value>(space, "psammos::planewave::planes", workers_ * buffers * slab_size());
    wait_for(space);
    plan_transforms(layout);
    zero_columns(space, matrix_in<Value>(planes_, planes_.size(), 1));
  }

  void set_potential(const ExecutionSpace& space, const Real* potential, double scale) override {
    if (one_by_one_) one_by_one_->set_potential(space, potential, scale);
    const auto kept = potential_;
    Kokkos::parallel_for(
        "psammos::planewave::keep_potential", Range(space, 0, std::int64_t(kept.size())),
        KOKKOS_LAMBDA(std::int64_t i) { kept(i) = Compute(scale * potential[i]); });
  }

  void apply(const ExecutionSpace& space, const BandWork<Real>& work) override {
    if (is_few(work)) return one_by_one_->apply(space, work);
    for (std::int64_t first = 0; first < work.transforms(); first += batch_ * steps_.together) {
      const std::int64_t count = smaller(batch_, work.transforms() - first);
      to_real_space(space, work, first, count,
                    [&](std::int64_t /*transform*/, Value* sticks, int z, const Buffers& own) {
                      steps_.multiply(space, potential_.data() + z * steps_.plane_points(),
                                      own.box);
                      along_x_[int(back)].run(space, own.box, own.returning);
                      for (const Stretch& each : along_y_[int(back)])
                        each.fft.run(space, own.returning + each.start, own.box + each.start);
                      steps_.template move_sticks<back>(space, sticks, z, own.box);
                    });
      for_each_group(space, count, [&](std::int64_t t, int begin, int end, Value* group) {
        along_z_[int(back)].run(space, group, group);
        steps_.gather(space, work, first + t, begin, end, group);
      });
    }
  }

  void add_density(const ExecutionSpace& space, const BandWork<Real>& work, double scale,
                   Real* density) override {
    if (is_few(work)) return one_by_one_->add_density(space, work, scale, density);
    for (std::int64_t first = 0; first < work.transforms(); first += batch_ * steps_.together) {
      to_real_space(space, work, first, smaller(batch_, work.transforms() - first),
                    [&](std::int64_t transform, Value* /*sticks*/, int z, const Buffers& own) {
                      steps_.add_squares(space, work, transform, Real(scale), own.box,
                                         density + z * steps_.plane_points());
                    });
    }
  }

 private:
  static constexpr Toward forth = Toward::real_space;
  static constexpr Toward back = Toward::reciprocal_space;

  /// A worker's. The first two stay zero where the plane waves do not reach.
  struct Buffers {
    Value* scattered;
    Value* entering;
    Value* box;
    Value* returning;
  };
  static constexpr int buffers = 4;

  /// The occupied columns are one or two stretches of x, on each side of the wrap.
  struct Stretch {
    int start;
    Fft<Compute> fft;
  };

  /// Rounded, so that all buffers are aligned alike.
  std::int64_t slab_size() const {
    return round_up<std::int64_t>(std::int64_t{steps_.pitch()} * steps_.grid[0], 16);
  }

  Buffers buffers_of(std::int64_t worker) const {
    Value* first = planes_.data() + worker * buffers * slab_size();
    return {first, first + slab_size(), first + 2 * slab_size(), first + 3 * slab_size()};
  }

  void plan_transforms(const StickLayout& layout) {
    const Index3& grid = layout.grid;
    const Buffers own = buffers_of(0);
    const int before_wrap = smaller(layout.width, grid[0] - layout.first_x);
    const int sticks = steps_.group_sticks * steps_.together;
    for (const Toward toward : {forth, back}) {
      const auto plan = [&](const FftShape& shape, int start) {
        return Fft<Compute>(shape, toward, own.entering + start, own.box + start);
      };
      along_z_.emplace_back(FftShape{{grid[2]}, sticks, {sticks, 1}}, toward, sticks_.data(),
                            sticks_.data());
      along_x_.push_back(
          plan({{grid[0]}, steps_.planes() * grid[1], {steps_.pitch(), 1}, {1, grid[0]}}, 0));
      for (const auto& [x, count] :
           {std::pair{layout.first_x, before_wrap}, {0, layout.width - before_wrap}}) {
        if (count == 0) continue;
        const int start = x * steps_.pitch();
        along_y_[int(toward)].push_back(
            {start,
             plan({{grid[1]}, count * steps_.planes(), {1, steps_.pitch() / steps_.planes()}},
                  start)});
      }
    }
  }

  void upload_tables(const ExecutionSpace& space, const StickLayout& layout) {
    const int group = steps_.group_sticks;
    std::vector<StickPlace> places;
    for (int i = 0; i < int(layout.stick_at.size()); ++i) {
      const int stick = layout.stick_at[i];
      const int x = (layout.first_x + i % layout.width) % layout.grid[0];
      if (stick >= 0) {
        places.push_back({stick / group * group * layout.grid[2] + stick % group,
                          x * steps_.pitch() + i / layout.width});
      }
    }
    steps_.stick_count = int(places.size());
    std::vector<int> tiles;
    for (int tile = 0; on_gpu && tile < layout.tiles; ++tile)
      tiles.resize(layout.tile_starts[tile + 1], tile);
    steps_.waves = (waves_ = upload(space, "psammos::planewave::waves", layout.waves)).data();
    steps_.tile_of = (tile_of_ = upload(space, "psammos::planewave::tiles", tiles)).data();
    steps_.places = (places_ = upload(space, "psammos::planewave::stick_places", places)).data();
  }

  void divide_budget(const ExecutionSpace& space, std::size_t budget, int most_together) {
    // A GPU's FFT library may take as much again as the arrays that it transforms.
    const std::size_t bytes = sizeof(Value) * (on_gpu ? 2 : 1);
    const std::size_t plane_bytes = bytes * buffers * slab_size();
    const std::size_t stick_bytes = bytes * sticks_size_;
    const int planes = int(within_budget(budget, stick_bytes, plane_bytes,
                                         on_gpu ? steps_.grid[2] : host_threads(space)));
    workers_ = on_gpu ? 1 : planes;
    steps_.depth = on_gpu ? planes : 1;
    while (steps_.grid[2] % steps_.depth != 0) --steps_.depth;
    batch_ = within_budget(budget, planes * plane_bytes, stick_bytes, workers_);
    if (!on_gpu) return;
    const auto wanted = clamped<std::int64_t>(1 + 4 * launch_points / points(), 1, most_together);
    steps_.together = int(within_budget(budget, 0, planes * plane_bytes + stick_bytes, wanted));
  }

  std::int64_t points() const { return std::int64_t(potential_.size()); }

  /// Whether more launches cost less than the idle part of the transforms taken together.
  bool is_few(const BandWork<Real>& work) const {
    return one_by_one_ && work.transforms() * (points() + launch_points) <
                              steps_.together * points() + launch_points;
  }

  /// Calls body(transform in the batch, its first wave, its end, its sticks) for each group.
  template <class Body>
  void for_each_group(const ExecutionSpace& space, std::int64_t count, const Body& body) {
    const auto groups = std::int64_t(group_starts_.size()) - 1;
    for_each_job(space, count * groups, workers_, [&](std::int64_t job, std::int64_t /*worker*/) {
      body(job / groups, group_starts_[job % groups], group_starts_[job % groups + 1],
           sticks_.data() + job * (sticks_size_ / groups));
    });
  }

  /// One worker takes a plane for the whole batch, so it alone touches that part of a density.
  template <class InRealSpace>
  void to_real_space(const ExecutionSpace& space, const BandWork<Real>& work, std::int64_t first,
                     std::int64_t count, const InRealSpace& in_real_space) {
    for_each_group(space, count, [&](std::int64_t t, int begin, int end, Value* group) {
      steps_.scatter(space, work, first + t, begin, end, group);
      along_z_[int(forth)].run(space, group, group);
    });
    for_each_job(space, steps_.grid[2] / steps_.depth, workers_,
                 [&](std::int64_t job, std::int64_t worker) {
                   const Buffers own = buffers_of(worker);
                   const int z = int(job) * steps_.depth;
                   for (std::int64_t t = 0; t < count; ++t) {
                     Value* sticks = sticks_.data() + t * sticks_size_;
                     steps_.template move_sticks<forth>(space, sticks, z, own.scattered);
                     for (const Stretch& each : along_y_[int(forth)])
                       each.fft.run(space, own.scattered + each.start, own.entering + each.start);
                     along_x_[int(forth)].run(space, own.entering, own.box);
                     in_real_space(first + t, sticks, z, own);
                   }
                 });
  }

  Steps<Policy> steps_;
  std::vector<int> group_starts_;
  std::int64_t sticks_size_;
  std::int64_t batch_ = 1;
  int workers_ = 1;
  DeviceArray<Compute> potential_;
  DeviceArray<Wave> waves_;
  DeviceArray<int> tile_of_;
  DeviceArray<StickPlace> places_;
  DeviceArray<Value> sticks_;
  DeviceArray<Value> planes_;
  // By direction.
  std::vector<Fft<Compute>> along_z_;
  std::vector<Stretch> along_y_[2];
  std::vector<Fft<Compute>> along_x_;
  /// On a GPU, it has the share of the budget of one more transform.
  std::unique_ptr<PortableLocal> one_by_one_;
};

}  // namespace

template <class Policy>
std::unique_ptr<LocalStage<Policy>> make_portable_local(const ExecutionSpace& space,
                                                        const Placement& placement,
                                                        const Options& options) {
  return std::make_unique<PortableLocal<Policy>>(space, StickLayout(placement, tile_size), options);
}

template std::unique_ptr<LocalStage<SinglePrecision>> make_portable_local(const ExecutionSpace&,
                                                                          const Placement&,
                                                                          const Options&);
template std::unique_ptr<LocalStage<MixedPrecision>> make_portable_local(const ExecutionSpace&,
                                                                         const Placement&,
                                                                         const Options&);
template std::unique_ptr<LocalStage<DoublePrecision>> make_portable_local(const ExecutionSpace&,
                                                                          const Placement&,
                                                                          const Options&);

}  // namespace psammos::planewave::detail

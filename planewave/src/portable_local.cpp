// Pruned batches of 1-D transforms on the FFT library: z on the occupied sticks, y on the occupied
// columns, and x on everything. A CPU thread takes one tile of sticks or one plane at a time, which
// stays in its cache; a GPU takes all sticks, and as many planes as the budget allows.
#include <psammos/planewave/fft.hpp>

#include "elementwise.hpp"
#include "local_stage.hpp"

namespace psammos::planewave::detail {
namespace {

constexpr int tile_size = 16;

/// Calls body(job, worker) on the host: on all threads for a CPU, and one by one for a GPU.
template <class Body>
void for_each_job(const ExecutionSpace& space, std::int64_t jobs, int workers, const Body& body) {
  const auto work = [&](std::int64_t worker) {
    for (auto job = jobs * worker / workers; job < jobs * (worker + 1) / workers; ++job)
      body(job, worker);
  };
#if PSAMMOS_ON_GPU
  (void)space;
  work(0);
#else
  Kokkos::parallel_for("psammos::planewave::pruned_transforms", Range(space, 0, workers), work);
#endif
}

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

/// The loops between the transforms. Sticks are [group][z][stick], a slab is [y][plane][column],
/// and a box is [y][plane][x].
template <class Policy>
struct Steps {
  using Real = typename Policy::Storage;
  using Compute = typename Policy::Compute;
  using Value = Complex<Compute>;

  /// The offset of a tile's line within its group.
  KOKKOS_FUNCTION int line_of(int wave, int line) const {
    return on_gpu ? tile_of[wave] * tile_size + line : line;
  }

  void scatter(const ExecutionSpace& space, const BandWork<Real>& work, std::int64_t transform,
               int first, int end, Value* group) const {
    const Steps s = *this;
    for_each_point(
        space, group_sticks * grid[2], 1, KOKKOS_LAMBDA(int i, int) { group[i] = Value(); });
    for_each_point(
        space, end - first, 1, KOKKOS_LAMBDA(int i, int) {
          work.scatter(work.load(s.waves[first + i], transform),
                       [&](int line, int z, const Complex<Real>& value) {
                         group[z * s.group_sticks + s.line_of(first + i, line)] = Value(value);
                       });
        });
  }

  void gather(const ExecutionSpace& space, const BandWork<Real>& work, std::int64_t transform,
              int first, int end, const Value* group) const {
    const Steps s = *this;
    for_each_point(
        space, end - first, 1, KOKKOS_LAMBDA(int i, int) {
          work.gather(work.load(s.waves[first + i], transform), transform, [&](int line, int z) {
            return group[z * s.group_sticks + s.line_of(first + i, line)];
          });
        });
  }

  /// Between the sticks, from plane `z` on, and a slab.
  template <Toward Direction>
  void move_sticks(const ExecutionSpace& space, Value* sticks, int z, Value* slab) const {
    const Steps s = *this;
    for_each_point(
        space, width, grid[1] * planes, KOKKOS_LAMBDA(int column, int row) {
          const int offset = s.stick_offsets[s.y_of(row) * s.width + column];
          const int point = offset + (z + s.plane_of(row)) * s.group_sticks;
          Value& entry = slab[row * s.width + column];
          if (Direction == Toward::real_space) {
            entry = offset < 0 ? Value() : sticks[point];
          } else if (offset >= 0) {
            sticks[point] = entry;
          }
        });
  }

  /// The occupied columns are two stretches of x, one on each side of the wrap.
  template <Toward Direction>
  void move_columns(const ExecutionSpace& space, Value* slab, Value* box) const {
    const int length = grid[0];
    const int row_length = width;
    const auto move = [&](int x, int column, int count) {
      move_stretch<Direction>(space, slab + column, row_length, box + x, count);
    };
    const int before_wrap = smaller(width, length - first_x);
    if (Direction == Toward::real_space) {
      clear(space, box + (width - before_wrap), first_x - (width - before_wrap));
      clear(space, box + first_x + before_wrap, length - first_x - before_wrap);
    }
    move(first_x, 0, before_wrap);
    move(0, before_wrap, width - before_wrap);
  }

  template <Toward Direction>
  void move_stretch(const ExecutionSpace& space, Value* slab, int row_length, Value* box,
                    int count) const {
    const int length = grid[0];
    for_each_point(
        space, count, grid[1] * planes, KOKKOS_LAMBDA(int i, int row) {
          Value& narrow = slab[row * row_length + i];
          Value& wide = box[row * length + i];
          (Direction == Toward::real_space ? wide : narrow) =
              Direction == Toward::real_space ? narrow : wide;
        });
  }

  void clear(const ExecutionSpace& space, Value* box, int count) const {
    const int length = grid[0];
    for_each_point(
        space, count, grid[1] * planes,
        KOKKOS_LAMBDA(int i, int row) { box[row * length + i] = Value(); });
  }

  void multiply(const ExecutionSpace& space, const Compute* potential, int z, Value* box) const {
    const Steps s = *this;
    for_each_point(
        space, grid[0], grid[1] * planes, KOKKOS_LAMBDA(int x, int row) {
          box[row * s.grid[0] + x] *= potential[s.grid_row(z, row) + x];
        });
  }

  void add_squares(const ExecutionSpace& space, const BandWork<Real>& work, std::int64_t transform,
                   Real scale, int z, const Value* box, Real* density) const {
    const Steps s = *this;
    for_each_point(
        space, grid[0], grid[1] * planes, KOKKOS_LAMBDA(int x, int row) {
          const Complex<Real> weights = scale * work.weights_of(transform);
          const Value value = box[row * s.grid[0] + x];
          density[s.grid_row(z, row) + x] += weights.real() * value.real() * value.real() +
                                             weights.imag() * value.imag() * value.imag();
        });
  }

  KOKKOS_FUNCTION int y_of(int row) const { return on_gpu ? row / planes : row; }
  KOKKOS_FUNCTION int plane_of(int row) const { return on_gpu ? row % planes : 0; }
  KOKKOS_FUNCTION int grid_row(int z, int row) const {
    return ((z + plane_of(row)) * grid[1] + y_of(row)) * grid[0];
  }

  Index3 grid;
  int first_x;
  int width;
  int group_sticks;
  int planes;
  const Wave* waves;
  const int* tile_of;
  /// [y][column]: where the stick starts among a transform's, or -1.
  const int* stick_offsets;
};

template <class Policy>
class PortableLocal final : public LocalStage<Policy> {
  using Real = typename Policy::Storage;
  using Compute = typename Policy::Compute;
  using Value = Complex<Compute>;

 public:
  PortableLocal(const ExecutionSpace& space, const StickLayout& layout, const Options& options)
      : steps_{layout.grid, layout.first_x, layout.width, on_gpu ? layout.sticks() : tile_size,
               1,           nullptr,        nullptr,      nullptr},
        group_starts_(on_gpu ? std::vector{0, layout.tile_starts.back()} : layout.tile_starts),
        sticks_size_(std::int64_t{layout.sticks()} * layout.grid[2]),
        potential_(Kokkos::view_alloc(space, std::string("psammos::planewave::potential")),
                   std::size_t(layout.grid[0]) * layout.grid[1] * layout.grid[2]) {
    upload_tables(space, layout);
    divide_budget(space, options.workspace_bytes);
    const Index3& grid = layout.grid;
    sticks_ = allocate<Value>(space, "psammos::planewave::sticks", batch_ * sticks_size_);
    planes_ =
        allocate<Value>(space, "psammos::planewave::planes", workers_ * (slab_size() + box_size()));
    const int columns = steps_.planes * layout.width;
    along_z_ = std::make_unique<Fft<Compute>>(
        FftShape{{grid[2]}, steps_.group_sticks, steps_.group_sticks, 1}, sticks_.data());
    along_y_ =
        std::make_unique<Fft<Compute>>(FftShape{{grid[1]}, columns, columns, 1}, planes_.data());
    along_x_ = std::make_unique<Fft<Compute>>(
        FftShape{{grid[0]}, grid[1] * steps_.planes, 1, grid[0]}, planes_.data());
  }

  void set_potential(const ExecutionSpace& space, const Real* potential, double scale) override {
    const auto kept = potential_;
    Kokkos::parallel_for(
        "psammos::planewave::keep_potential", Range(space, 0, std::int64_t(kept.size())),
        KOKKOS_LAMBDA(std::int64_t i) { kept(i) = Compute(scale * potential[i]); });
  }

  void apply(const ExecutionSpace& space, const BandWork<Real>& work) override {
    for (std::int64_t first = 0; first < work.transforms(); first += batch_) {
      const std::int64_t count = smaller(batch_, work.transforms() - first);
      to_real_space(space, work, first, count,
                    [&](std::int64_t /*transform*/, Value* sticks, int z, Value* slab, Value* box) {
                      steps_.multiply(space, potential_.data(), z, box);
                      along_x_->run(space, back, box);
                      steps_.template move_columns<back>(space, slab, box);
                      along_y_->run(space, back, slab);
                      steps_.template move_sticks<back>(space, sticks, z, slab);
                    });
      for_each_group(space, count, [&](std::int64_t t, int begin, int end, Value* group) {
        along_z_->run(space, back, group);
        steps_.gather(space, work, first + t, begin, end, group);
      });
    }
  }

  void add_density(const ExecutionSpace& space, const BandWork<Real>& work, double scale,
                   Real* density) override {
    for (std::int64_t first = 0; first < work.transforms(); first += batch_) {
      to_real_space(
          space, work, first, smaller(batch_, work.transforms() - first),
          [&](std::int64_t transform, Value* /*sticks*/, int z, Value* /*slab*/, Value* box) {
            steps_.add_squares(space, work, transform, Real(scale), z, box, density);
          });
    }
  }

 private:
  static constexpr Toward forth = Toward::real_space;
  static constexpr Toward back = Toward::reciprocal_space;

  // Rounded, so that all workers' arrays are aligned alike.
  std::int64_t slab_size() const {
    return round_up<std::int64_t>(std::int64_t{steps_.planes} * steps_.grid[1] * steps_.width, 16);
  }
  std::int64_t box_size() const {
    return round_up<std::int64_t>(std::int64_t{steps_.planes} * steps_.grid[1] * steps_.grid[0],
                                  16);
  }

  void upload_tables(const ExecutionSpace& space, const StickLayout& layout) {
    const int group = steps_.group_sticks;
    std::vector<int> offsets = layout.stick_at;
    for (int& stick : offsets)
      stick = stick < 0 ? -1 : stick / group * group * layout.grid[2] + stick % group;
    std::vector<int> tiles;
    for (int tile = 0; on_gpu && tile < layout.tiles; ++tile)
      tiles.resize(layout.tile_starts[tile + 1], tile);
    steps_.waves = (waves_ = upload(space, "psammos::planewave::waves", layout.waves)).data();
    steps_.tile_of = (tile_of_ = upload(space, "psammos::planewave::tiles", tiles)).data();
    steps_.stick_offsets =
        (stick_offsets_ = upload(space, "psammos::planewave::stick_offsets", offsets)).data();
  }

  void divide_budget(const ExecutionSpace& space, std::size_t budget) {
    // A GPU's FFT library may take as much again as the arrays that it transforms.
    const std::size_t bytes = sizeof(Value) * (on_gpu ? 2 : 1);
    const std::size_t plane_bytes = bytes * (slab_size() + box_size());
    const std::size_t stick_bytes = bytes * sticks_size_;
    const int planes = int(within_budget(budget, stick_bytes, plane_bytes,
                                         on_gpu ? steps_.grid[2] : host_threads(space)));
    workers_ = on_gpu ? 1 : planes;
    steps_.planes = on_gpu ? planes : 1;
    while (steps_.grid[2] % steps_.planes != 0) --steps_.planes;
    batch_ = within_budget(budget, planes * plane_bytes, stick_bytes, workers_);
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
      along_z_->run(space, forth, group);
    });
    for_each_job(space, steps_.grid[2] / steps_.planes, workers_,
                 [&](std::int64_t job, std::int64_t worker) {
                   Value* slab = planes_.data() + worker * (slab_size() + box_size());
                   Value* box = slab + slab_size();
                   const int z = int(job) * steps_.planes;
                   for (std::int64_t t = 0; t < count; ++t) {
                     Value* sticks = sticks_.data() + t * sticks_size_;
                     steps_.template move_sticks<forth>(space, sticks, z, slab);
                     along_y_->run(space, forth, slab);
                     steps_.template move_columns<forth>(space, slab, box);
                     along_x_->run(space, forth, box);
                     in_real_space(first + t, sticks, z, slab, box);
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
  DeviceArray<int> stick_offsets_;
  DeviceArray<Value> sticks_;
  DeviceArray<Value> planes_;
  std::unique_ptr<Fft<Compute>> along_z_;
  std::unique_ptr<Fft<Compute>> along_y_;
  std::unique_ptr<Fft<Compute>> along_x_;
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

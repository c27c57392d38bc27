// Runs the fused kernels over the bands, in batches on two streams.
#pragma once

#include <psammos/planewave/elementwise.hpp>
#include "schedule.hpp"

namespace psammos::planewave::detail::tuned {

/// Calls body(place in the kernels' order, point of the grid).
template <class Real, class Body>
struct PermutedLoop {
  KOKKOS_FUNCTION void operator()(std::int64_t place) const {
    const int length = batch.along[0].length;
    const int height = batch.along[1].length;
    const int row = int(place) / height;
    const int x = point_at(batch.along[0], row % length);
    const int y = point_at(batch.along[1], int(place) % height);
    body(place, (point_at(batch.along[2], row / length) * height + y) * length + x);
  }
  Batch<Real> batch;
  Body body;
};

template <class Machine, class Policy>
class FusedLocal final : public LocalStage<Policy> {
  using Storage = Policy::Storage;
  using Real = Policy::Compute;
  using Value = Complex<Real>;

 public:
  /// Null if a length has too large a prime factor, or its lines do not fit in scratch memory.
  static std::unique_ptr<LocalStage<Policy>> make(const ExecutionSpace& space,
                                                  const Placement& placement,
                                                  const Options& options) {
    const std::size_t capacity = Machine::Queue::scratch_limit(space);
    const std::size_t budget = smaller(scratch_budget(options.scratch_bytes), capacity);
    int tile = 16;
    while (tile > 2 && stick_scratch(placement.grid[2], tile) > smaller(budget, capacity / 4))
      tile /= 2;
    const StickLayout layout(placement, tile);
    for (const int length : layout.grid) {
      if (radices_of(length).empty() || stick_scratch(length, 2) > budget) return nullptr;
    }
    if (sizeof(Value) * slab_alignment * layout.grid[1] > budget) return nullptr;
    return std::make_unique<FusedLocal>(space, layout,
                                        ShapeSearch<Real>(Machine::lanes, budget, capacity),
                                        options.workspace_bytes);
  }

  FusedLocal(const ExecutionSpace& space, const StickLayout& layout,
             const ShapeSearch<Real>& search, std::size_t workspace_bytes)
      : batch_{{}, layout.sticks(), layout.first_x, layout.width, 0, 0, nullptr, nullptr},
        tile_(layout.tile),
        tiles_(layout.tiles),
        waves_(upload(space, "psammos::planewave::waves", layout.waves)),
        tile_starts_(upload(space, "psammos::planewave::tile_starts", layout.tile_starts)),
        stick_at_(upload(space, "psammos::planewave::stick_at", layout.stick_at)),
        potential_(Kokkos::view_alloc(space, std::string("psammos::planewave::potential")),
                   std::size_t(layout.grid[0]) * layout.grid[1] * layout.grid[2]) {
    std::vector<Value> rotations;
    for (int axis = 0; axis < 3; ++axis)
      batch_.along[axis] = plan_line(layout.grid[axis], rotations);
    rotations_ = upload(space, "psammos::planewave::rotations", rotations);
    for (LinePlan<Real>& plan : batch_.along) plan.rotations = rotations_.data();
    schedule_ = schedule_planes(search, batch_.along[0], batch_.along[1], layout.width);
    const LinePlan<Real>& along_z = batch_.along[2];
    const bool is_long = along_z.stage_count > 2 || tile_ * along_z.length > 240 * 16;
    stick_threads_ = clamped(round_up(tile_ * along_z.stages[0].count, int{Machine::lanes}),
                             int{Machine::lanes}, is_long ? 256 : 128);
    sticks_size_ = std::int64_t{layout.sticks()} * layout.grid[2];
    slab_size_ = schedule_.in_one_kernel()
                     ? 0
                     : std::int64_t{slab_pitch(layout.width)} * layout.grid[1] * layout.grid[2];
    divide_budget(workspace_bytes);
  }

  void set_potential(const ExecutionSpace& space, const Storage* potential, double scale) override {
    Real* kept = potential_.data();
    for_each_place(
        space, KOKKOS_LAMBDA(std::int64_t place, int point) {
          kept[place] = Real(scale * potential[point]);
        });
  }

  void apply(const ExecutionSpace& space, const BandWork<Storage>& work) override {
    run(space, work, {potential_.data(), nullptr, nullptr});
  }

  void add_density(const ExecutionSpace& space, const BandWork<Storage>& work, double scale,
                   Storage* density) override {
    reserve(space, "psammos::planewave::density", density_, potential_.size());
    reserve(space, "psammos::planewave::weights", weights_, work.transforms());
    const auto sums = density_;
    const auto weights = weights_;
    zero_columns(space, matrix_in<double>(sums, sums.size(), 1));
    Kokkos::parallel_for(
        "psammos::planewave::density_weights", Range(space, 0, work.transforms()),
        KOKKOS_LAMBDA(std::int64_t t) { weights(t) = Complex<double>(work.weights_of(t)); });
    run(space, work, {nullptr, sums.data(), weights.data()});
    for_each_place(
        space, KOKKOS_LAMBDA(std::int64_t place, int point) {
          density[point] += Storage(scale * sums(place));
        });
  }

 private:
  static std::size_t stick_scratch(int length, int tile) {
    return sizeof(Value) * length * (tile + 1);
  }

  void divide_budget(std::size_t budget) {
    // The idle end of each launch costs more than sticks that miss the cache.
    const std::int64_t batch_bytes = std::int64_t{256} << 20;
    const std::size_t each = sizeof(Value) * (sticks_size_ + slab_size_);
    const auto wanted = clamped<std::int64_t>(batch_bytes / (sizeof(Value) * sticks_size_), 4, 256);
    const int streams = 2;
    const std::int64_t transforms =
        within_budget(budget, sizeof(double) * potential_.size(), each, streams * wanted);
    streams_ = int(smaller<std::int64_t>(transforms, streams));
    batch_size_ = transforms / streams_;
  }

  template <class Body>
  void for_each_place(const ExecutionSpace& space, const Body& body) const {
    Kokkos::parallel_for("psammos::planewave::permute_grid",
                         Range(space, 0, std::int64_t(potential_.size())),
                         PermutedLoop<Real, Body>{batch_, body});
  }

  void run(const ExecutionSpace& space, const BandWork<Storage>& work, RealSpace<Real> real_space) {
    const std::int64_t total = work.transforms();
    if (total == 0) return;
    const std::int64_t size = divide_up(total, divide_up(total, batch_size_));
    const std::int64_t stream_size = size * (sticks_size_ + slab_size_);
    reserve(space, "psammos::planewave::sticks", workspace_,
            smaller<std::int64_t>(streams_, divide_up(total, size)) * stream_size);
    const bool returns = real_space.density == nullptr;
    queue_.fork(space);
    for (Batch<Real> batch = batch_; batch.first_transform < total; batch.first_transform += size) {
      const int stream = int(batch.first_transform / size % streams_);
      queue_.switch_to(stream);
      batch.transforms = int(smaller(size, total - batch.first_transform));
      batch.sticks = workspace_.data() + stream * stream_size;
      batch.slabs = batch.sticks + size * sticks_size_;
      launch_sticks<true>(batch, work);
      launch_plane_kernels(batch, real_space);
      if (returns) {
        launch_sticks<false>(batch, work);
      } else {
        real_space.weights += size;
      }
    }
    queue_.join(space);
  }

  void launch_plane_kernels(const Batch<Real>& batch, const RealSpace<Real>& real_space) {
    if (schedule_.in_one_kernel())
      return launch_planes<Part::whole_plane>(batch, real_space, schedule_.plane,
                                              schedule_.plane.lines);
    launch_planes<Part::columns_to_real_space>(batch, real_space, schedule_.columns, batch.width);
    launch_planes<Part::rows>(batch, real_space, schedule_.rows, batch.along[1].length);
    if (real_space.density == nullptr)
      launch_planes<Part::columns_back>(batch, real_space, schedule_.columns, batch.width);
  }

  template <bool ToRealSpace>
  void launch_sticks(const Batch<Real>& batch, const BandWork<Storage>& work) {
    with_top<Real>(top_of(batch.along[2]), [&](auto top) {
      using Kernel = StickKernel<Machine, Policy, decltype(top){}, ToRealSpace>;
      queue_.launch(
          Kernel::label, tiles_ * batch.transforms, stick_scratch(batch.along[2].length, tile_),
          Kernel{batch, work, waves_.data(), tile_starts_.data(), Divisor(tile_)}, stick_threads_);
    });
  }

  /// The teams of a plane share out `lines` lines.
  template <Part Which>
  void launch_planes(const Batch<Real>& batch, const RealSpace<Real>& real_space,
                     const TeamShape& shape, int lines) {
    with_top<Real>(shape.top, [&](auto top) {
      using Kernel = PlaneKernel<Machine, Real, decltype(top){}, Which>;
      const int parts = divide_up(lines, shape.lines);
      queue_.launch(Kernel::label, batch.along[2].length * parts * batch.transforms,
                    shape.scratch_bytes,
                    Kernel{batch, real_space, stick_at_.data(), shape.lines, parts}, shape.threads);
    });
  }

  Machine::Queue queue_;
  Batch<Real> batch_;
  Schedule schedule_;
  int tile_;
  int tiles_;
  int stick_threads_ = 0;
  int streams_ = 1;
  std::int64_t batch_size_ = 1;
  std::int64_t sticks_size_ = 0;
  std::int64_t slab_size_ = 0;
  DeviceArray<Wave> waves_;
  DeviceArray<int> tile_starts_;
  DeviceArray<int> stick_at_;
  DeviceArray<Value> rotations_;
  DeviceArray<Real> potential_;
  DeviceArray<double> density_;
  DeviceArray<Complex<double>> weights_;
  DeviceArray<Value> workspace_;
};

}  // namespace psammos::planewave::detail::tuned

// The local potential on a CPU, with one line of the grid in each vector lane. Along z the lanes
// hold sticks. These are then transposed, so that along y and x the lanes hold the planes of a
// layer, and no butterfly moves a number between lanes.
#include <algorithm>
#include <array>
#include <psammos/core/prefetch.hpp>
#include <psammos/planewave/elementwise.hpp>

#include "local_stage.hpp"
#include "packed_line.hpp"

namespace psammos::planewave::detail {
namespace {

template <class Policy>
class PackedLocal final : public LocalStage<Policy> {
  using Storage = Policy::Storage;
  using Real = Policy::Compute;
  using Line = PackedLine<Real>;
  using Value = Line::Value;

 public:
  static constexpr int lanes = Value::lanes;

  /// In packs.
  struct Sizes {
    explicit Sizes(const StickLayout& layout)
        : layers(divide_up(layout.grid[2], lanes)),
          pitch(layout.grid[1] | 1),
          line(larger(layout.grid[0], layers * lanes)),
          scratch(line + std::int64_t{pitch} * layout.width),
          sticks(std::int64_t{layers} * layout.sticks()),
          real_space(std::int64_t{layers} * layout.grid[1] * layout.grid[0]) {}

    std::size_t bytes(std::int64_t workers, std::int64_t transforms, std::int64_t densities) const {
      return sizeof(Value) * (workers * scratch + transforms * sticks) +
             sizeof(Storage) * densities * lanes * real_space;
    }

    int layers;
    /// Between a slab's columns. It is odd, so that a row spreads over the cache's sets.
    int pitch;
    int line;
    /// A worker's line and slab.
    std::int64_t scratch;
    /// Of one transform: [layer][stick].
    std::int64_t sticks;
    std::int64_t real_space;
  };

  PackedLocal(const ExecutionSpace& space, StickLayout layout, std::size_t budget)
      : layout_(std::move(layout)),
        sizes_(layout_),
        potential_(
            allocate<Real>(space, "psammos::planewave::potential", lanes * sizes_.real_space)) {
    divide_budget(budget, host_threads(space));
    sticks_ = allocate<Value>(space, "psammos::planewave::sticks", batch_ * sizes_.sticks);
    scratch_ = allocate<Value>(space, "psammos::planewave::planes", workers_ * sizes_.scratch);
    const Index3& grid = layout_.grid;
    Kokkos::deep_copy(space, potential_, Real(0));
    for (int axis = 0; axis < 3; ++axis) {
      along_[axis] = plan_line(grid[axis], rotations_);
      for (int place = 0; place < grid[axis]; ++place)
        points_[axis].push_back(point_at(along_[axis], place));
    }
    for (LinePlan<Real>& plan : along_) plan.rotations = rotations_.data();
    for (int x = 0; x < grid[0]; ++x) {
      const int column = column_of(x, layout_.first_x, grid[0]);
      columns_.push_back(column < layout_.width ? column * sizes_.pitch : -1);
    }
    for (int column = 0; column < layout_.width; ++column) {
      for (int y = 0; y < grid[1]; ++y)
        stick_at_.push_back(layout_.stick_at[y * layout_.width + column]);
    }
  }

  void set_potential(const ExecutionSpace& space, const Storage* potential, double scale) override {
    for_each_place(space, [&](std::int64_t place, int point) {
      potential_(place) = Real(scale * potential[point]);
    });
  }

  void apply(const ExecutionSpace& space, const BandWork<Storage>& work) override {
    const auto* potential = reinterpret_cast<const Value::Reals*>(potential_.data());
    for (std::int64_t first = 0; first < work.transforms(); first += batch_) {
      const std::int64_t count = smaller(batch_, work.transforms() - first);
      make_sticks(space, work, first, count);
      for_each_part(space, count, sizes_.layers, [&](std::int64_t t, int layer, Value* scratch) {
        Value* sticks = sticks_of(t, layer);
        for_each_row(sticks, layer, scratch, [&](const Line& line, Value* row, std::int64_t place) {
          line.multiply(potential + place);
          line.backward(1, 1);
          line.leave(row, columns_.data());
        });
        for_each_column(scratch, [&](const Line& line, const int* places) {
          line.backward(1);
          line.leave(sticks, places);
        });
      });
      finish_sticks(space, work, first, count);
    }
  }

  void add_density(const ExecutionSpace& space, const BandWork<Storage>& work, double scale,
                   Storage* density) override {
    const std::int64_t size = lanes * sizes_.real_space;
    reserve(space, "psammos::planewave::density", sums_, densities_ * size);
    zero_columns(space, matrix_in<Storage>(sums_, size, densities_));
    for (std::int64_t first = 0; first < work.transforms(); first += batch_) {
      const std::int64_t count = smaller(batch_, work.transforms() - first);
      make_sticks(space, work, first, count);
      for_each_part(space, densities_, sizes_.layers,
                    [&](std::int64_t copy, int layer, Value* scratch) {
                      for (std::int64_t t = copy; t < count; t += densities_)
                        add_squares(sticks_of(t, layer), layer, scratch, work.weights_of(first + t),
                                    &sums_(copy * size));
                    });
    }
    for_each_place(space, [&](std::int64_t place, int point) {
      Storage sum = 0;
      for (std::int64_t copy = 0; copy < densities_; ++copy) sum += sums_(copy * size + place);
      density[point] += Storage(scale * sum);
    });
  }

 private:
  void divide_budget(std::size_t budget, int threads) {
    workers_ = within_budget(budget, sizes_.bytes(0, 1, 1), sizes_.bytes(1, 0, 0), threads);
    batch_ = within_budget(budget, sizes_.bytes(workers_, 0, 1), sizes_.bytes(0, 1, 0), workers_);
    densities_ = within_budget(budget, sizes_.bytes(workers_, batch_, 0), sizes_.bytes(0, 0, 1),
                               smaller(batch_, divide_up<std::int64_t>(workers_, sizes_.layers)));
  }

  /// Calls body(transform, part, scratch). With a transform for each worker, each keeps to its own,
  /// whose sticks stay in its cache.
  template <class Body>
  void for_each_part(const ExecutionSpace& space, std::int64_t transforms, int parts,
                     const Body& body) const {
    for_each_job(space, transforms * parts, int(workers_),
                 [&](std::int64_t job, std::int64_t worker) {
                   body(job / parts, int(job % parts), &scratch_(worker * sizes_.scratch));
                 });
  }

  /// Calls body(place in [layer][y][x][lane], point of the grid). The stages permute each axis.
  template <class Body>
  void for_each_place(const ExecutionSpace& space, const Body& body) const {
    const Index3& grid = layout_.grid;
    for_each_part(space, sizes_.layers, grid[1], [&](std::int64_t layer, int y, Value*) {
      const std::int64_t first = (layer * grid[1] + y) * grid[0] * lanes;
      for (int lane = 0; lane < lanes && layer * lanes + lane < grid[2]; ++lane) {
        const int row = (points_[2][layer * lanes + lane] * grid[1] + points_[1][y]) * grid[0];
        for (int x = 0; x < grid[0]; ++x) body(first + x * lanes + lane, row + points_[0][x]);
      }
    });
  }

  Value* sticks_of(std::int64_t transform, int layer) const {
    return &sticks_(transform * sizes_.sticks + std::int64_t{layer} * layout_.sticks());
  }

  /// Calls body(row) for the rows in a tile of sticks, which lie all over a band.
  template <class Body>
  void for_each_wave(const BandWork<Storage>& work, std::int64_t transform, int tile, bool writes,
                     const Body& body) const {
    const std::vector<Wave>& waves = layout_.waves;
    for (int i = layout_.tile_starts[tile], end = layout_.tile_starts[tile + 1]; i < end; ++i) {
      const int ahead = waves[smaller<std::size_t>(i + prefetch_distance, waves.size() - 1)].row;
      prefetch(&work.psi(ahead, work.gamma_only ? 2 * transform : transform));
      if (writes) {
        prefetch(&work.h_psi(ahead, work.gamma_only ? 2 * transform : transform));
        if (work.kinetic != nullptr) prefetch(work.kinetic + ahead);
      }
      body(work.load(waves[i], transform));
    }
  }

  void make_sticks(const ExecutionSpace& space, const BandWork<Storage>& work, std::int64_t first,
                   std::int64_t count) const {
    for_each_part(space, count, layout_.tiles, [&](std::int64_t t, int tile, Value* line) {
      std::fill_n(line, sizes_.layers * lanes, Value{});
      for_each_wave(work, first + t, tile, false, [&](const auto& row) {
        work.scatter(row, [&](int stick, int z, const Complex<Storage>& value) {
          line[z].set(stick, Complex<Real>(value));
        });
      });
      Line(along_[2], line).forward();
      for (int layer = 0; layer < sizes_.layers; ++layer)
        transpose(line + layer * lanes, sticks_of(t, layer) + tile * lanes);
    });
  }

  void finish_sticks(const ExecutionSpace& space, const BandWork<Storage>& work, std::int64_t first,
                     std::int64_t count) const {
    for_each_part(space, count, layout_.tiles, [&](std::int64_t t, int tile, Value* line) {
      for (int layer = 0; layer < sizes_.layers; ++layer)
        transpose(sticks_of(t, layer) + tile * lanes, line + layer * lanes);
      Line(along_[2], line).backward();
      for_each_wave(work, first + t, tile, true, [&](const auto& row) {
        work.gather(row, first + t, [&](int stick, int z) { return line[z].get(stick); });
      });
    });
  }

  /// Calls body(a column of the slab, the sticks at its points).
  template <class Body>
  void for_each_column(Value* scratch, const Body& body) const {
    for (std::ptrdiff_t column = 0; column < layout_.width; ++column) {
      body(Line(along_[1], scratch + sizes_.line + column * sizes_.pitch),
           &stick_at_[column * layout_.grid[1]]);
    }
  }

  /// Takes a layer to real space but for the last stage along x, and calls body(line, its row of
  /// the slab, its first place in packs).
  template <class Body>
  void for_each_row(const Value* sticks, int layer, Value* scratch, const Body& body) const {
    for_each_column(scratch, [&](const Line& line, const int* places) {
      line.enter(sticks, places);
      line.forward(1);
    });
    const Line line(along_[0], scratch);
    for (int y = 0; y < layout_.grid[1]; ++y) {
      Value* row = scratch + sizes_.line + y;
      line.enter(row, columns_.data());
      line.forward(1, 1);
      body(line, row, (std::int64_t{layer} * layout_.grid[1] + y) * layout_.grid[0]);
    }
  }

  void add_squares(const Value* sticks, int layer, Value* scratch, Complex<Storage> weights,
                   Storage* sums) const {
    for_each_row(sticks, layer, scratch, [&](const Line& line, Value*, std::int64_t first) {
      line.forward(along_[0].stage_count - 1);
      for (int x = 0; x < layout_.grid[0]; ++x) {
        const Value value = scratch[x];
        Storage* __restrict__ own = sums + (first + x) * lanes;
        for (int lane = 0; lane < lanes; ++lane) {
          own[lane] += weights.real() * value.re[lane] * value.re[lane] +
                       weights.imag() * value.im[lane] * value.im[lane];
        }
      }
    });
  }

  StickLayout layout_;
  Sizes sizes_;
  std::int64_t workers_ = 1;
  std::int64_t batch_ = 1;
  /// A job adds to one layer of one of these, and there are enough to keep the workers busy.
  std::int64_t densities_ = 1;
  DeviceArray<Real> potential_;
  DeviceArray<Value> sticks_;
  DeviceArray<Value> scratch_;
  DeviceArray<Storage> sums_;
  std::vector<Complex<Real>> rotations_;
  std::array<LinePlan<Real>, 3> along_{};
  /// By axis and place.
  std::array<std::vector<int>, 3> points_;
  /// By x: where its column starts in a slab, or -1.
  std::vector<int> columns_;
  /// [column][y]
  std::vector<int> stick_at_;
};

}  // namespace

template <class Policy>
std::unique_ptr<LocalStage<Policy>> make_packed_local(const ExecutionSpace& space,
                                                      const Placement& placement,
                                                      const Options& options) {
  // FFTW finds wider vectors at run time.
  if (pack_size < 4) return nullptr;
  for (const int length : placement.grid) {
    if (radices_of(length).empty()) return nullptr;
  }
  using Stage = PackedLocal<Policy>;
  StickLayout layout(placement, Stage::lanes);
  if (typename Stage::Sizes(layout).bytes(1, 1, 1) > options.workspace_bytes) return nullptr;
  return std::make_unique<Stage>(space, std::move(layout), options.workspace_bytes);
}

template std::unique_ptr<LocalStage<SinglePrecision>> make_packed_local(const ExecutionSpace&,
                                                                        const Placement&,
                                                                        const Options&);
template std::unique_ptr<LocalStage<MixedPrecision>> make_packed_local(const ExecutionSpace&,
                                                                       const Placement&,
                                                                       const Options&);
template std::unique_ptr<LocalStage<DoublePrecision>> make_packed_local(const ExecutionSpace&,
                                                                        const Placement&,
                                                                        const Options&);

}  // namespace psammos::planewave::detail

// The grid stage as its definition reads: every product, every point, one exponential each.
#include <algorithm>
#include <array>

#include "grid_stage.hpp"

namespace psammos::grid::detail {
namespace {

using HostGrids = std::vector<std::vector<double>>;

/// The points of one product's footprint.
class Region {
 public:
  Region(const LevelGeometry& level, const Gaussian& gaussian, Footprint footprint)
      : level_(level), gaussian_(gaussian), footprint_(footprint), radius_(gaussian.radius) {
    if (footprint != Footprint::box && gaussian.border_mask != 0) footprint_ = Footprint::sphere;
    Gaussian enclosing = gaussian;
    if (footprint_ == Footprint::rounded_sphere || footprint_ == Footprint::widened_sphere) {
      const auto [shortest, longest] =
          std::minmax({norm(level.step[X]), norm(level.step[Y]), norm(level.step[Z])});
      const double steps = radius_ / shortest;
      radius_ =
          shortest * (footprint_ == Footprint::rounded_sphere ? std::max(1.0, std::ceil(steps))
                                                              : std::ceil(8 * steps + 4) / 8);
      enclosing.radius = radius_ + 2 * longest;
    }
    bounds_ = level.footprint(enclosing);
    for (int axis = 0; axis < 3; ++axis) {
      // A centre on a grid point pairs it with the next in space, whichever way the indices run.
      const bool pairs_back = level.step[axis][axis] < 0 && gaussian.centre.fraction[axis] == 0;
      corner_[axis] = gaussian.centre.whole[axis] - int{pairs_back};
    }
  }

  /// Calls body(local index, offset from the centre in steps, distance squared).
  template <class Body>
  void for_each_point(const Body& body) const {
    const Index3& size = level_.shape.local_points;
    for (int z = bounds_[Z].low; z <= bounds_[Z].high; ++z) {
      for (int y = bounds_[Y].low; y <= bounds_[Y].high; ++y) {
        for (int x = bounds_[X].low; x <= bounds_[X].high; ++x) {
          const Index3 point{x, y, z};
          Index3 local{};
          Vector3 offset{};
          bool allowed = true;
          for (int axis = 0; axis < 3; ++axis) {
            local[axis] = wrap(point[axis], level_.shape.points[axis]);
            offset[axis] = gaussian_.centre.offset_of(axis, point[axis]);
            allowed = allowed && level_.allowed(axis, gaussian_.border_mask).contains(local[axis]);
          }
          const Vector3 r = level_.step.cartesian(offset);
          if (!allowed || !contains(point, dot(r, r))) continue;
          body((std::int64_t{local[Z]} * size[Y] + local[Y]) * size[X] + local[X], offset,
               dot(r, r));
        }
      }
    }
  }

 private:
  bool contains(const Index3& point, double distance_squared) const {
    if (footprint_ == Footprint::box) return true;
    if (footprint_ == Footprint::sphere) return distance_squared <= radius_ * radius_;
    // The two points on either side of the centre count as distance zero.
    Vector3 steps{};
    for (int axis = 0; axis < 3; ++axis) {
      const int beyond = point[axis] - corner_[axis];
      steps[axis] = beyond > 0 ? beyond - 1 : beyond;
    }
    return norm(level_.step.cartesian(steps)) <= radius_ * (1 + 1e-12);
  }

  const LevelGeometry& level_;
  const Gaussian& gaussian_;
  Footprint footprint_;
  double radius_;
  Box bounds_{};
  /// The lowest indices of the grid cell that holds the centre.
  Index3 corner_{};
};

class OracleStage final : public GridStage {
 public:
  OracleStage(const ExecutionSpace& space, const Products& products, Footprint footprint,
              Terms terms)
      : levels_(products.multigrid.levels),
        gaussians_(download(space, products.gaussians)),
        footprint_(footprint),
        terms_(terms) {}

  void collocate(const ExecutionSpace& space, const Polynomials& coefficients, const Grids& grids,
                 const Transfers& transfers) override {
    transfers.density();
    std::vector<double> values = download(space, view_of(coefficients));
    HostGrids sums;
    for (const LevelGeometry& level : levels_) sums.emplace_back(level.shape.local_size());
    for_each_term(coefficients, values, sums,
                  [&](double coefficient, double& point, double factor) {
                    point += term(coefficient * factor);
                  });
    for (std::size_t level = 0; level < sums.size(); ++level) {
      copy_to_device(space, sums[level], grids[level]);
      transfers.grid(level);
    }
  }

  void integrate(const ExecutionSpace& space, const ConstGrids& grids, const Polynomials& moments,
                 const Transfers& transfers) override {
    std::vector<double> sums(moments.size);
    HostGrids values;
    for (std::size_t level = 0; level < grids.size(); ++level) {
      transfers.grid(level);
      values.push_back(download(space, grids[level]));
    }
    transfers.density();
    for_each_term(moments, sums, values, [&](double& moment, double point, double factor) {
      moment += term(point * factor);
    });
    copy_to_device(space, sums, view_of(moments));
  }

 private:
  double term(double value) const { return terms_ == Terms::values ? value : std::abs(value); }

  static void copy_to_device(const ExecutionSpace& space, const std::vector<double>& from,
                             const Values& to) {
    Kokkos::deep_copy(space, head(to, from.size()),
                      HostSpan<const double>(from.data(), from.size()));
    wait_for(space);
  }

  /// Calls body(entry of a polynomial, grid value, monomial times Gaussian at that point).
  template <class Body>
  void for_each_term(Polynomials layout, std::vector<double>& entries, HostGrids& grids,
                     const Body& body) const {
    layout.values = entries.data();
    for (std::size_t product = 0; product < gaussians_.size(); ++product) {
      const Gaussian& gaussian = gaussians_[product];
      const LevelGeometry& level = levels_[gaussian.level];
      const int degree = gaussian.degree + layout.extra_degree;
      double* polynomial = layout.of(int(product), gaussian.degree);
      const auto at_point = [&](std::int64_t index, const Vector3& offset,
                                double distance_squared) {
        std::array<std::array<double, max_degree + 1>, 3> powers;
        for (int axis = 0; axis < 3; ++axis) {
          powers[axis][0] = 1;
          for (int k = 1; k <= degree; ++k) {
            powers[axis][k] = powers[axis][k - 1] * offset[axis] * level.unit[axis];
          }
        }
        const double value = std::exp(-gaussian.exponent * distance_squared);
        double& point = grids[gaussian.level][index];
        double* entry = polynomial;
        for_monomials_up_to(degree, [&](int i, int j, int k) {
          body(*entry++, point, value * powers[X][i] * powers[Y][j] * powers[Z][k]);
        });
      };
      Region(level, gaussian, footprint_).for_each_point(at_point);
    }
  }

  std::vector<LevelGeometry> levels_;
  std::vector<Gaussian> gaussians_;
  Footprint footprint_;
  Terms terms_;
};

}  // namespace

std::unique_ptr<GridStage> make_oracle_stage(const ExecutionSpace& space, const Products& products,
                                             Footprint footprint, Terms terms) {
  return std::make_unique<OracleStage>(space, products, footprint, terms);
}

}  // namespace psammos::grid::detail

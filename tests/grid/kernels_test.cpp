// The fast grid stages against the oracle, entry by entry, to 1e-12 of the terms' magnitudes.
#include <algorithm>

#include "grid/src/coefficient_stage.hpp"
#include "support/checks.hpp"
#include "support/emulated_stage.hpp"
#include "support/random_list.hpp"

namespace psammos::test {
namespace {

using namespace grid;
using namespace grid::detail;

constexpr std::size_t small_scratch = 64 << 10;
constexpr std::size_t any_scratch = 1 << 30;

struct Candidate {
  std::string name;
  std::unique_ptr<GridStage> stage;
};

/// The emulated GPUs are slow, so only some cases run on them.
enum class Emulation { off, on };

std::vector<Candidate> candidates_for(Products products, [[maybe_unused]] Emulation emulation) {
  const ExecutionSpace space;
  std::vector<Candidate> all;
  products.are_few = false;
  all.push_back({"portable", make_portable_stage(space, products, any_scratch)});
#if PSAMMOS_ON_GPU
  all.push_back({"portable with no fast scratch", make_portable_stage(space, products, 1)});
#else
  if (emulation == Emulation::on) {
    all.push_back({"32 emulated lanes", make_emulated_stage(32, products, any_scratch)});
    all.push_back({"64 emulated lanes", make_emulated_stage(64, products, small_scratch)});
  }
#endif
#if PSAMMOS_ENABLE_TUNED_KERNELS
  all.push_back({"tuned", make_tuned_stage(space, products, any_scratch)});
  all.push_back({"tuned in 64 KB", make_tuned_stage(space, products, small_scratch)});
  products.are_few = true;
  all.push_back({"tuned for few products", make_tuned_stage(space, products, any_scratch)});
#endif
  return all;
}

class Comparison {
 public:
  Comparison(const Recipe& recipe, Emulation emulation)
      : name_(name_of(recipe)),
        input_(random_input(recipe)),
        coefficients_(space_, input_.list, checked_blocks(input_.list), any_scratch),
        oracle_(make_oracle_stage(space_, coefficients_.products(), Footprint::box)),
        scale_(
            make_oracle_stage(space_, coefficients_.products(), Footprint::box, Terms::magnitudes)),
        candidates_(candidates_for(coefficients_.products(), emulation)) {}

  void collocate(Operator op) {
    const Polynomials polynomials =
        coefficients_.to_coefficients(space_, upload(space_, "density", input_.density), op);
    CAPTURE(int(op));
    compare([&](GridStage& stage) {
      const Grids grids = drivers::upload_grids(space_, input_.potential);
      stage.collocate(space_, polynomials, grids, {});
      Numbers all;
      for (const Numbers& grid : drivers::download_grids(space_, grids))
        all.insert(all.end(), grid.begin(), grid.end());
      return all;
    });
  }

  void integrate(int extra_degree) {
    const Polynomials moments = coefficients_.polynomials(space_, extra_degree);
    const Grids potential = drivers::upload_grids(space_, input_.potential);
    CAPTURE(extra_degree);
    compare([&](GridStage& stage) {
      Kokkos::deep_copy(space_, view_of(moments), NAN);
      stage.integrate(space_, potential, moments, {});
      return download(space_, view_of(moments));
    });
  }

 private:
  template <class Call>
  void compare(const Call& call) {
    const Numbers expected = call(*oracle_);
    const Numbers scale = call(*scale_);
    INFO(name_);
    REQUIRE(std::ranges::max(scale) > 1e-30);
    for (const Candidate& candidate : candidates_) {
      Numbers errors = call(*candidate.stage);
      // The floor is for sums of nothing but the far tails, where an exponent's own rounding shows.
      for (std::size_t i = 0; i < errors.size(); ++i)
        errors[i] = (errors[i] - expected[i]) / (scale[i] + 1e-60);
      INFO(candidate.name);
      CHECK(largest_difference(errors, Numbers(errors.size()), 1) < 1e-12);
    }
  }

  ExecutionSpace space_;
  std::string name_;
  Recording input_;
  CoefficientStage coefficients_;
  std::unique_ptr<GridStage> oracle_;
  std::unique_ptr<GridStage> scale_;
  std::vector<Candidate> candidates_;
};

void compare_both_ways(const Recipe& recipe, Emulation emulation = Emulation::on) {
  Comparison comparison(recipe, emulation);
  comparison.collocate(Operator::ab);
  comparison.integrate(1);
}

}  // namespace

TEST_CASE("kernels match the oracle for every cell kind and domain", "[grid][kernels]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic, Cell::sixty_degrees,
                             Cell::rotated, Cell::reversed);
  const Domain domain = GENERATE(Domain::whole, Domain::masked, Domain::slab);
  const std::uint64_t seed = 10 * int(cell) + int(domain);
  compare_both_ways({.cell = cell, .domain = domain, .tasks = 30, .seed = seed});
  compare_both_ways({.cell = cell, .domain = domain, .tasks = 1500, .seed = seed + 100},
                    Emulation::off);
}

TEST_CASE("kernels match the oracle for every operator", "[grid][kernels]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic);
  Comparison comparison({.cell = cell, .domain = Domain::masked, .tasks = 60}, Emulation::off);
  for (const Operator op : all_operators()) comparison.collocate(op);
}

TEST_CASE("kernels match the oracle for every degree", "[grid][kernels]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic);
  const int degree = GENERATE(range(0, max_pair_degree + 1));
  Comparison comparison({.cell = cell,
                         .l_a = degree / 2,
                         .l_b = degree - degree / 2,
                         .atoms = 2,
                         .tasks = degree < 6 ? 40 : 11,
                         .least_exponent = 1.5,
                         .seed = std::uint64_t(degree)},
                        Emulation::on);
  comparison.collocate(Operator::ab);
  comparison.collocate(Operator::dxdy);
  comparison.integrate(0);
  comparison.integrate(max_extra_degree);
}

// Few calls, because compute-sanitizer makes each one slow.
TEST_CASE("every variant of the kernels matches the oracle once", "[grid][kernels][sanitizer]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::sixty_degrees);
  // With 0 and 4 more, these make the degrees 0 to 7, 9, 11, 14 and 18.
  const auto l = GENERATE(std::array{0, 1}, std::array{2, 3}, std::array{7, 7});
  Comparison comparison({.cell = cell,
                         .domain = Domain::slab,
                         .l_a = l[0],
                         .l_b = l[1],
                         .atoms = 2,
                         .tasks = l[0] == 7 ? 12 : 50,
                         .least_exponent = 1.5},
                        Emulation::off);
  comparison.collocate(Operator::ab);
  comparison.collocate(Operator::dxdy);
  comparison.integrate(0);
  comparison.integrate(max_extra_degree);
}

TEST_CASE("kernels match the oracle with full bundles", "[grid][kernels]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic);
  const int l = GENERATE(0, 1);
  Comparison comparison({.cell = cell,
                         .l_a = l,
                         .l_b = l,
                         .atoms = 2,
                         .tasks = 300,
                         .least_exponent = 2,
                         .most_exponent = 2},
                        Emulation::on);
  comparison.collocate(Operator::ab);
  comparison.collocate(Operator::dxdx);
  comparison.integrate(2);
}

TEST_CASE("kernels match the oracle for boxes that wrap many times", "[grid][kernels]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::sixty_degrees);
  const Domain domain = GENERATE(Domain::whole, Domain::slab);
  const Recipe recipe{.cell = cell,
                      .domain = domain,
                      .l_b = 1,
                      .tasks = 6,
                      .points = {9, 2, 13},
                      .least_exponent = 0.15,
                      .most_exponent = 0.3};
  compare_both_ways(recipe, domain == Domain::whole ? Emulation::on : Emulation::off);
}

TEST_CASE("kernels match the oracle for boxes wider than a bundle", "[grid][kernels]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic);
  compare_both_ways({.cell = cell,
                     .l_a = 0,
                     .l_b = 1,
                     .tasks = 4,
                     .points = {70, 135, 66},
                     .step = 0.1,
                     .least_exponent = 0.25,
                     .most_exponent = 0.3});
}

TEST_CASE("kernels match the oracle for very tight Gaussians", "[grid][kernels]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic, Cell::sixty_degrees);
  const double exponent = GENERATE(40.0, 600.0, 5000.0);
  // The radii are far beyond the decay, so that every overflow has its chance.
  Recipe recipe{.cell = cell,
                .l_b = 1,
                .tasks = 200,
                .step = 0.2,
                .least_exponent = exponent / 1.5,
                .most_exponent = exponent,
                .decay = 1.5 * exponent};
  compare_both_ways(recipe, Emulation::off);
  recipe.tasks = 8;
  if (exponent < 1000) compare_both_ways(recipe);
}

}  // namespace psammos::test

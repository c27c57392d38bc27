#include "pair_index.hpp"

#include <bit>
#include <psammos/core/error.hpp>
#include <psammos/core/sort.hpp>

namespace psammos::grid::detail {
namespace {

// A GPU needs many threads with about equal work; a CPU gains more from sharing.
constexpr int most_images = on_gpu ? 8 : 128;
constexpr int image_classes = on_gpu ? most_images : 1;

struct SortedTasks {
  DeviceArray<const Task> tasks;
  DeviceArray<SortKey> keys;
  DeviceArray<int> order;
  /// Skipped tasks have this key, which sorts last.
  SortKey skipped;
};

struct FoundPairs {
  DeviceArray<Pair> pairs;
  DeviceArray<SortKey> keys;
  /// Positions among the sorted tasks.
  DeviceArray<int> first_tasks;
};

SortKey keys_per_set_pair(const BasisTables& basis) {
  return SortKey(basis.most_primitives) * basis.most_primitives;
}

SortedTasks sort_tasks(const Workshop& space, const TaskList& list, const PairIndex& index,
                       const Multigrid& multigrid, std::int64_t set_pairs) {
  const DeviceArray<const Task> tasks =
      on_gpu ? DeviceArray<const Task>(upload(space, "psammos::grid::tasks", list.tasks))
             : DeviceArray<const Task>(list.tasks.data(), list.tasks.size());
  auto keys = allocate<SortKey>(space, "psammos::grid::task_keys", tasks.size());
  const auto blocks = index.blocks;
  const auto levels = multigrid.device_levels;
  const SortKey primitives = index.basis.most_primitives;
  const SortKey skipped = set_pairs * keys_per_set_pair(index.basis);
  Kokkos::parallel_for(
      "psammos::grid::task_keys", Range(space, 0, std::int64_t(tasks.size())),
      KOKKOS_LAMBDA(std::int64_t t) {
        const Task& task = tasks(t);
        const SortKey set_pair = blocks(task.block).set_pair(task.set_a, task.set_b);
        keys(t) = task.radius < levels(task.level).least_radius
                      ? skipped
                      : (set_pair * primitives + task.primitive_a) * primitives + task.primitive_b;
      });
  const auto order = sort_keys(space, keys, std::bit_width(skipped));
  return {tasks, keys, order, skipped};
}

/// Cuts the sorted tasks into pairs. The offsets of the pairs are left for later.
FoundPairs find_pairs(const Workshop& space, const SortedTasks& sorted,
                      const DeviceArray<const BlockEntry>& blocks) {
  const auto count = std::int64_t(sorted.keys.size());
  const auto place = allocate<std::int64_t>(space, "psammos::grid::pair_places", count + 1);
  Kokkos::parallel_for(
      "psammos::grid::mark_pairs", Range(space, 0, count + 1), KOKKOS_LAMBDA(std::int64_t t) {
        const bool starts = t < count && sorted.keys(t) != sorted.skipped &&
                            (t % most_images == 0 || sorted.keys(t) != sorted.keys(t - 1));
        place(t) = starts ? 1 : 0;
      });
  const std::int64_t pairs = counts_to_offsets(space, place);
  FoundPairs found{allocate<Pair>(space, "psammos::grid::pairs", pairs),
                   allocate<SortKey>(space, "psammos::grid::pair_keys", pairs),
                   allocate<int>(space, "psammos::grid::first_tasks", pairs)};
  Kokkos::parallel_for(
      "psammos::grid::make_pairs", Range(space, 0, count), KOKKOS_LAMBDA(std::int64_t t) {
        if (place(t + 1) == place(t)) return;
        std::int64_t end = t + 1;
        while (end < count && end % most_images != 0 && sorted.keys(end) == sorted.keys(t)) ++end;
        const Task& task = sorted.tasks(sorted.order(t));
        const BlockEntry& block = blocks(task.block);
        found.pairs(place(t)) = {task.block,
                                 block.kind_a.first_set + task.set_a,
                                 block.kind_b.first_set + task.set_b,
                                 task.primitive_a,
                                 task.primitive_b,
                                 0,
                                 int(end - t),
                                 0};
        found.keys(place(t)) = sorted.keys(t);
        found.first_tasks(place(t)) = int(t);
      });
  return found;
}

/// Orders the pairs by class, and gives each its products and matrix elements.
void place_pairs(const Workshop& space, const DeviceArray<Pair>& pairs, PairIndex& index) {
  const auto count = std::int64_t(pairs.size());
  const auto sets = index.basis.sets;
  auto keys = allocate<SortKey>(space, "psammos::grid::class_keys", count);
  const auto elements = allocate<std::int64_t>(space, "psammos::grid::first_elements", count);
  Kokkos::parallel_for(
      "psammos::grid::classify_pairs", Range(space, 0, count), KOKKOS_LAMBDA(std::int64_t p) {
        const SetEntry& a = sets(pairs(p).set_a);
        const SetEntry& b = sets(pairs(p).set_b);
        keys(p) = pair_class(a.l_max, b.l_max) * image_classes +
                  (most_images - pairs(p).product_count) % image_classes;
        elements(p) = std::int64_t{a.monomials()} * b.monomials();
      });
  index.element_count = counts_to_offsets(space, elements);
  const auto by_class =
      sort_keys(space, keys, std::bit_width(SortKey{pair_classes} * image_classes));

  const auto products = allocate<std::int64_t>(space, "psammos::grid::first_products", count + 1);
  Kokkos::parallel_for(
      "psammos::grid::count_products", Range(space, 0, count + 1), KOKKOS_LAMBDA(std::int64_t i) {
        products(i) = i < count ? pairs(by_class(i)).product_count : 0;
      });
  start_counts_to_offsets(space, products);
  Kokkos::parallel_for(
      "psammos::grid::place_pairs", Range(space, 0, count), KOKKOS_LAMBDA(std::int64_t i) {
        Pair& pair = pairs(by_class(i));
        pair.first_product = int(products(i));
        pair.first_element = elements(by_class(i));
      });

  const auto starts = find_group_starts(space, keys, image_classes, pair_classes);
  index.by_class = by_class;
  index.class_starts = download(space, starts);
  index.first_product_of_class = download(space, gather(space, products, starts));
}

void make_products(const Workshop& space, const TaskList& list, const SortedTasks& sorted,
                   const FoundPairs& found, const Multigrid& multigrid, PairIndex& index) {
  const std::int64_t count = index.first_product_of_class.back();
  const auto images = allocate<Image>(space, "psammos::grid::images", count);
  const auto gaussians = allocate<Gaussian>(space, "psammos::grid::gaussians", count);
  const auto positions = upload(space, "psammos::grid::positions", list.positions);
  const auto levels = multigrid.device_levels;
  const BasisTables basis = index.basis;
  Kokkos::parallel_for(
      "psammos::grid::make_products", Range(space, 0, std::int64_t(found.pairs.size())),
      KOKKOS_LAMBDA(std::int64_t p) {
        const Pair pair = found.pairs(p);
        const SetEntry& set_a = basis.sets(pair.set_a);
        const SetEntry& set_b = basis.sets(pair.set_b);
        const PrimitiveEntry a = basis.primitive(set_a, pair.primitive_a);
        const PrimitiveEntry b = basis.primitive(set_b, pair.primitive_b);
        const double exponent = a.exponent + b.exponent;
        const std::int64_t exponent_pair =
            std::int64_t{smaller(a.rank, b.rank)} * basis.distinct_exponents +
            larger(a.rank, b.rank);
        for (int i = 0; i < pair.product_count; ++i) {
          const Task& task = sorted.tasks(sorted.order(found.first_tasks(p) + i));
          const Vector3 centre =
              add(positions(task.atom_a), task.separation, b.exponent / exponent);
          images(pair.first_product + i) = {task.separation, task.level};
          gaussians(pair.first_product + i) = {
              levels(task.level).locate(centre), task.level,       exponent,     task.radius,
              set_a.l_max + set_b.l_max,         task.border_mask, exponent_pair};
        }
      });
  index.images = images;
  index.gaussians = gaussians;
}

}  // namespace

PairIndex::PairIndex(const Workshop& space, const TaskList& list, const std::vector<Block>& layouts,
                     const Multigrid& multigrid)
    : basis(space, list.basis_sets) {
  const auto kinds = kinds_of(list.basis_sets);
  std::vector<BlockEntry> entries;
  entries.reserve(layouts.size());
  std::int64_t set_pairs = 0;
  for (const Block& layout : layouts) {
    const auto kind_of = [&](int atom) { return atom < 0 ? KindEntry{} : kinds[list.kinds[atom]]; };
    entries.push_back({layout, kind_of(layout.atom_a), kind_of(layout.atom_b), set_pairs});
    set_pairs = entries.back().set_pair(entries.back().kind_a.set_count, 0);
  }
  blocks = upload(space, "psammos::grid::blocks", entries);

  const SortedTasks sorted = sort_tasks(space, list, *this, multigrid, set_pairs);
  const FoundPairs found = find_pairs(space, sorted, blocks);
  pairs = found.pairs;
  set_pair_starts = find_group_starts(space, found.keys, keys_per_set_pair(basis), set_pairs);
  place_pairs(space, found.pairs, *this);
  make_products(space, list, sorted, found, multigrid, *this);
}

Polynomials PairIndex::layout(int extra_degree) const {
  Polynomials polynomials{nullptr, 0, extra_degree, {}};
  for (int degree = 0; degree <= max_pair_degree; ++degree) {
    const std::int64_t first = first_product_of_class[pair_class(0, degree)];
    const std::int64_t end = first_product_of_class[pair_class(0, degree + 1)];
    const int length = monomials_up_to(degree + extra_degree);
    polynomials.origin[degree] = polynomials.size - first * length;
    polynomials.size += (end - first) * length;
  }
  return polynomials;
}

}  // namespace psammos::grid::detail

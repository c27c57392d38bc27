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
  KOKKOS_FUNCTION bool joins_previous(int t) const {
    return t % most_images != 0 && keys(t) == keys(t - 1);
  }

  KOKKOS_FUNCTION bool starts_pair(int t) const { return keys(t) != skipped && !joins_previous(t); }

  /// Of the pair that starts at `first`.
  KOKKOS_FUNCTION int product_count(int first) const {
    int end = first + 1;
    while (end < int(keys.size()) && joins_previous(end)) ++end;
    return end - first;
  }

  DeviceArray<const Task> tasks;
  /// Like the tasks, in the list's order.
  DeviceArray<const std::uint8_t> classes;
  DeviceArray<SortKey> keys;
  DeviceArray<int> order;
  /// Skipped tasks have this key, which sorts last.
  SortKey skipped;
};

/// What placing the pairs needs. Memory sets a CPU's pace, so the tasks and the pairs, which are
/// many times as large, are left alone until then.
struct FoundPairs {
  /// Positions among the sorted tasks.
  DeviceArray<int> first_tasks;
  DeviceArray<SortKey> keys;
  DeviceArray<SortKey> class_keys;
  DeviceArray<int> product_counts;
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
  const auto classes = allocate<std::uint8_t>(space, "psammos::grid::classes", tasks.size());
  const auto blocks = index.blocks;
  const auto sets = index.basis.sets;
  const auto levels = multigrid.device_levels;
  const SortKey primitives = index.basis.most_primitives;
  const SortKey skipped = set_pairs * keys_per_set_pair(index.basis);
  Kokkos::parallel_for(
      "psammos::grid::task_keys", Range(space, 0, std::int64_t(tasks.size())),
      KOKKOS_LAMBDA(std::int64_t t) {
        const Task& task = tasks(t);
        const BlockEntry& block = blocks(task.block);
        const SortKey set_pair = block.set_pair(task.set_a, task.set_b);
        keys(t) = task.radius < levels(task.level).least_radius
                      ? skipped
                      : (set_pair * primitives + task.primitive_a) * primitives + task.primitive_b;
        classes(t) = std::uint8_t(pair_class(sets(block.kind_a.first_set + task.set_a).l_max,
                                             sets(block.kind_b.first_set + task.set_b).l_max));
      });
  const auto order = sort_keys(space, keys, std::bit_width(skipped));
  return {tasks, classes, keys, order, skipped};
}

FoundPairs find_pairs(const Workshop& space, const SortedTasks& sorted) {
  const auto first_tasks = find_places(
      space, "psammos::grid::first_tasks", int(sorted.keys.size()),
      KOKKOS_LAMBDA(int t) { return sorted.starts_pair(t); });
  const std::size_t count = first_tasks.size();
  FoundPairs found{first_tasks, allocate<SortKey>(space, "psammos::grid::pair_keys", count),
                   allocate<SortKey>(space, "psammos::grid::class_keys", count),
                   allocate<int>(space, "psammos::grid::product_counts", count)};
  Kokkos::parallel_for(
      "psammos::grid::classify_pairs", Range(space, 0, std::int64_t(count)),
      KOKKOS_LAMBDA(std::int64_t p) {
        const int t = found.first_tasks(p);
        const int products = sorted.product_count(t);
        const int own_class = sorted.classes(sorted.order(t));
        found.keys(p) = sorted.keys(t);
        found.class_keys(p) = own_class * image_classes + (most_images - products) % image_classes;
        found.product_counts(p) = products;
      });
  return found;
}

/// Where a class starts among the ordered pairs, and among the products.
struct ClassStart {
  int pair;
  int product;
};

/// Orders the pairs by class, and returns the first product of each.
DeviceArray<int> place_products(const Workshop& space, const FoundPairs& found, PairIndex& index) {
  const auto counts = found.product_counts;
  const auto count = std::int64_t(counts.size());
  auto keys = found.class_keys;
  const auto by_class =
      sort_keys(space, keys, std::bit_width(SortKey{pair_classes} * image_classes));
  auto first_products = allocate<int>(space, "psammos::grid::first_products", count);
  const auto starts = allocate<ClassStart>(space, "psammos::grid::class_starts", pair_classes + 1);
  Kokkos::parallel_scan(
      "psammos::grid::place_products", Range(space, 0, count + 1),
      KOKKOS_LAMBDA(std::int64_t i, int& before, bool final) {
        if (final) {
          const int own_class = i < count ? int(keys(i) / image_classes) : pair_classes;
          for (int c = i > 0 ? int(keys(i - 1) / image_classes) + 1 : 0; c <= own_class; ++c)
            starts(c) = {int(i), before};
          if (i < count) first_products(by_class(i)) = before;
        }
        if (i < count) before += counts(by_class(i));
      });
  index.by_class = by_class;
  for (const ClassStart start : download(space, starts)) {
    index.class_starts.push_back(start.pair);
    index.first_product_of_class.push_back(start.product);
  }
  return first_products;
}

void make_pairs(const Workshop& space, const TaskList& list, const SortedTasks& sorted,
                const FoundPairs& found, const Multigrid& multigrid, PairIndex& index) {
  const auto first_products = place_products(space, found, index);
  const auto pairs = allocate<Pair>(space, "psammos::grid::pairs", found.keys.size());
  const std::int64_t count = index.first_product_of_class.back();
  const auto images = allocate<Image>(space, "psammos::grid::images", count);
  const auto gaussians = allocate<Gaussian>(space, "psammos::grid::gaussians", count);
  const auto positions = upload(space, "psammos::grid::positions", list.positions);
  const auto levels = multigrid.device_levels;
  const auto blocks = index.blocks;
  const BasisTables basis = index.basis;
  // Kokkos would send a functor with all of both through constant memory, and wait for that.
  const auto tasks = sorted.tasks;
  const auto order = sorted.order;
  const auto first_tasks = found.first_tasks;
  const auto product_counts = found.product_counts;
  Kokkos::parallel_for(
      "psammos::grid::make_pairs", Range(space, 0, std::int64_t(pairs.size())),
      KOKKOS_LAMBDA(std::int64_t p) {
        const Task& first = tasks(order(first_tasks(p)));
        const Pair pair{first.block,
                        blocks(first.block).kind_a.first_set + first.set_a,
                        blocks(first.block).kind_b.first_set + first.set_b,
                        first.primitive_a,
                        first.primitive_b,
                        first_products(p),
                        product_counts(p)};
        pairs(p) = pair;
        const SetEntry& set_a = basis.sets(pair.set_a);
        const SetEntry& set_b = basis.sets(pair.set_b);
        const PrimitiveEntry a = basis.primitive(set_a, pair.primitive_a);
        const PrimitiveEntry b = basis.primitive(set_b, pair.primitive_b);
        const double exponent = a.exponent + b.exponent;
        const std::int64_t exponent_pair =
            std::int64_t{smaller(a.rank, b.rank)} * basis.distinct_exponents +
            larger(a.rank, b.rank);
        for (int i = 0; i < pair.product_count; ++i) {
          const int t = first_tasks(p) + i;
          prefetch_ahead(tasks, order, t);
          const Task& task = tasks(order(t));
          const Vector3 centre =
              add(positions(task.atom_a), task.separation, b.exponent / exponent);
          images(pair.first_product + i) = {task.separation, task.level};
          gaussians(pair.first_product + i) = {
              levels(task.level).locate(centre), task.level,       exponent,     task.radius,
              set_a.l_max + set_b.l_max,         task.border_mask, exponent_pair};
        }
      });
  index.pairs = pairs;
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
  const FoundPairs found = find_pairs(space, sorted);
  set_pair_starts = find_group_starts(space, found.keys, keys_per_set_pair(basis), set_pairs);
  make_pairs(space, list, sorted, found, multigrid, *this);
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

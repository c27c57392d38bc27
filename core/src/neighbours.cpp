#include <algorithm>
#include <psammos/core/error.hpp>
#include <psammos/core/integers.hpp>
#include <psammos/core/neighbours.hpp>

namespace psammos {

NeighbourSearch::NeighbourSearch(const Lattice& cell, const std::vector<Vector3>& positions,
                                 double range)
    : cell_(cell), range_(range) {
  constexpr double most_bins = 1 << 20;
  constexpr double most_images = 200;
  for (int axis = 0; axis < 3; ++axis) {
    const double cells = range * norm(cell.dual(axis));
    require(cells <= most_images, "cell is too thin: a range of ", range, " spans more than ",
            most_images, " of its images");
    bins_[axis] = int(std::max(1.0, 2 / std::max(cells, 2 / most_bins)));
    reach_[axis] = int(cells * bins_[axis]) + 1;
  }
  for (const Vector3& position : positions) {
    const Vector3 fractional = cell.fractional(position);
    Vector3 whole{};
    Index3 bin{};
    for (int axis = 0; axis < 3; ++axis) {
      whole[axis] = std::floor(fractional[axis]);
      bin[axis] = std::min(int((fractional[axis] - whole[axis]) * bins_[axis]), bins_[axis] - 1);
    }
    atoms_in_[key_of(bin)].push_back(int(positions_.size()));
    positions_.push_back(add(position, cell.cartesian(whole), -1));
    bin_of_.push_back(bin);
  }
}

std::int64_t NeighbourSearch::key_of(const Index3& bin) const {
  return (std::int64_t{bin[2]} * bins_[1] + bin[1]) * bins_[0] + bin[0];
}

std::vector<NeighbourSearch::Neighbour> NeighbourSearch::around(int atom) const {
  std::vector<Neighbour> found;
  const auto visit = [&](const Index3& offset) {
    Index3 bin{};
    Vector3 image{};
    for (int axis = 0; axis < 3; ++axis) {
      const int unwrapped = bin_of_[atom][axis] + offset[axis];
      bin[axis] = wrap(unwrapped, bins_[axis]);
      image[axis] = double(unwrapped - bin[axis]) / bins_[axis];
    }
    const auto members = atoms_in_.find(key_of(bin));
    if (members == atoms_in_.end()) return;
    const Vector3 translation = cell_.cartesian(image);
    for (const int other : members->second) {
      const Vector3 separation = add(add(positions_[other], positions_[atom], -1), translation);
      if (norm(separation) <= range_) found.push_back({other, separation});
    }
  };
  for (int k = -reach_[2]; k <= reach_[2]; ++k) {
    for (int j = -reach_[1]; j <= reach_[1]; ++j) {
      for (int i = -reach_[0]; i <= reach_[0]; ++i) visit({i, j, k});
    }
  }
  std::ranges::stable_sort(found, {}, &Neighbour::atom);
  return found;
}

}  // namespace psammos

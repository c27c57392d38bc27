#include <psammos/core/workshop.hpp>

namespace psammos {

Recycler::Kept* Recycler::best_fit(const std::string& label, const std::type_info& type,
                                   std::size_t bytes) {
  // A far larger array is left to be freed.
  std::size_t most_bytes = 16 * bytes + (64 << 10);
  Kept* best = nullptr;
  for (Kept& kept : kept_) {
    if (kept.bytes < bytes || kept.bytes >= most_bytes || kept.label != label ||
        kept.array.type() != type || !kept.is_idle())
      continue;
    best = &kept;
    most_bytes = kept.bytes;
  }
  return best;
}

void Recycler::forget(const void* data) {
  std::erase_if(kept_, [&](const Kept& kept) { return kept.data == data; });
}

void Recycler::begin_set_up() { round_ += 2 - round_ % 2; }

void Recycler::end_set_up(const ExecutionSpace& space, std::size_t most_idle_bytes) {
  wait_for(space);
  copies_.clear();
  std::size_t idle_bytes = 0;
  std::erase_if(kept_, [&](const Kept& kept) {
    if (!kept.is_idle() || kept.round == round_ - 1) return false;
    if (kept.round < round_ || idle_bytes + kept.bytes > most_idle_bytes) return true;
    idle_bytes += kept.bytes;
    return false;
  });
  ++round_;
}

}  // namespace psammos

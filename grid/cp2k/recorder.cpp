#include "recorder.hpp"

namespace psammos::cp2k {

Recorder::Recorder(const std::filesystem::path& file, const grid::TaskList& list)
    : file_(std::filesystem::absolute(file)), recording_{list, {}, {}} {
  save();
}

void Recorder::note_density(ConstHostValues density, std::int64_t size) {
  recording_.density.assign(density.begin(), density.begin() + size);
}

void Recorder::note_potential(const std::vector<HostValues>& grids) {
  recording_.potential.resize(grids.size());
  for (std::size_t l = 0; l < grids.size(); ++l) {
    recording_.potential[l].assign(grids[l].begin(),
                                   grids[l].begin() + recording_.list.levels[l].local_size());
  }
}

void Recorder::save() const { grid::write_recording(file_, recording_); }

}  // namespace psammos::cp2k

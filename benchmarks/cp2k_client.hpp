// Calls a library with CP2K's grid interface as CP2K does.
#pragma once

#include <filesystem>
#include <psammos/core/kokkos.hpp>
#include <psammos/grid/operators.hpp>
#include <psammos/grid/task_list.hpp>
#include <span>

#include "cp2k_interface.hpp"

namespace psammos::cp2k {

struct EntryPoints {
  /// Those of the psammos in this program.
  static EntryPoints built_in();

  /// Loads a shared library for good, and starts it if it is CP2K's.
  static EntryPoints load(const std::filesystem::path& library);

  decltype(&grid_create_task_list) create;
  decltype(&grid_free_task_list) free;
  decltype(&grid_collocate_task_list) collocate;
  decltype(&grid_integrate_task_list) integrate;
};

/// On a GPU, pinned host memory with device memory beside it, as in CP2K's GPU builds.
class OwnedBuffer {
 public:
  explicit OwnedBuffer(std::size_t size);

  std::span<double> values() const { return {host_.data(), host_.size()}; }
  Buffer* get() { return &buffer_; }

 private:
  Kokkos::View<double*, PinnedSpace> host_;
  DeviceArray<double> device_;
  Buffer buffer_;
};

/// One library with one task list, and the buffers of its calls.
class Client {
 public:
  /// `spare` makes each buffer that much longer than needed.
  Client(const EntryPoints& library, const grid::TaskList& list, std::size_t spare = 0);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  /// A later call replaces the list, as at each step of an MD run.
  void create();
  /// From `density` to `densities`.
  void collocate(grid::Operator op = grid::Operator::ab);
  /// From `potentials` to `matrix`, and on request to `forces` and `virial`.
  void integrate(bool with_forces = false, bool with_virial = false, bool tau = false);

  OwnedBuffer density;
  OwnedBuffer matrix;
  std::vector<OwnedBuffer> densities;
  std::vector<OwnedBuffer> potentials;
  std::vector<double> forces;
  std::vector<double> virial;

 private:
  struct Arrays;
  EntryPoints library_;
  std::unique_ptr<const Arrays> arrays_;
  void* handle_ = nullptr;
};

}  // namespace psammos::cp2k

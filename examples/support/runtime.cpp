#include "support/runtime.hpp"

#include <chrono>
#include <cstdio>
#include <psammos/core/error.hpp>
#include <psammos/core/startup.hpp>
#include <psammos/core/version.hpp>
#include <thread>

namespace psammos::drivers {
namespace {

struct KokkosSession {
  explicit KokkosSession(const Resources& resources = {}) { start_kokkos(resources); }
  KokkosSession(const KokkosSession&) = delete;
  KokkosSession& operator=(const KokkosSession&) = delete;
  ~KokkosSession() { Kokkos::finalize(); }
};

#if PSAMMOS_ENABLE_MPI
class MpiSession {
 public:
  MpiSession() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &failures_);
  }
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession() { MPI_Finalize(); }

  /// Returns if all ranks fail within a few seconds. Any other would wait for this one forever.
  void meet_after_failure(int rank, const char* message) const {
    MPI_Request meeting = MPI_REQUEST_NULL;
    MPI_Ibarrier(failures_, &meeting);
    for (int tries = 0; tries < 500; ++tries) {
      int all_came = 0;
      MPI_Test(&meeting, &all_came, MPI_STATUS_IGNORE);
      if (all_came != 0) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    std::fflush(stdout);
    std::fprintf(stderr, "rank %d: %s\n", rank, message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }

 private:
  MPI_Comm failures_ = MPI_COMM_NULL;
};
#endif

}  // namespace

std::function<void()> with_kokkos(std::function<void()> work) {
  return [work = std::move(work)] {
    const KokkosSession kokkos;
    work();
  };
}

std::function<void()> on_all_ranks(std::function<void(const Communicator&)> work) {
#if PSAMMOS_ENABLE_MPI
  return [work = std::move(work)] {
    const MpiSession mpi;
    const int rank = Communicator(MPI_COMM_WORLD).rank();
    try {
      require(rank == 0 || std::freopen("/dev/null", "w", stdout) != nullptr,
              "cannot open /dev/null");
      const KokkosSession kokkos(resources_of(MPI_COMM_WORLD));
      work(MPI_COMM_WORLD);
    } catch (const std::exception& error) {
      mpi.meet_after_failure(rank, error.what());
      if (rank == 0) throw;
    }
  };
#else
  return with_kokkos([work = std::move(work)] { work({}); });
#endif
}

std::string describe_resources(const Communicator& ranks) {
  return describe_back_end() + (ranks.size() > 1 ? concat(", ", ranks.size(), " ranks") : "");
}

}  // namespace psammos::drivers

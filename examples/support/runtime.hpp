// Starts Kokkos and MPI only for real work, so that --help answers at once.
#pragma once

#include <functional>
#include <psammos/core/communicator.hpp>

namespace psammos::drivers {

std::function<void()> with_kokkos(std::function<void()> work);

/// Also with MPI, if psammos was built for it. Only rank 0 prints, and only it throws a failure
/// that all ranks meet. A failure that some do not meet ends the job.
std::function<void()> on_all_ranks(std::function<void(const Communicator&)> work);

/// The back end, and the ranks if there are several.
std::string describe_resources(const Communicator& ranks);

}  // namespace psammos::drivers

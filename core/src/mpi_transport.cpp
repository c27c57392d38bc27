#include <algorithm>
#include <limits>
#include <psammos/core/error.hpp>

#include "transport.hpp"

namespace psammos {
namespace {

/// MPI counts in int, so longer arrays go in pieces.
constexpr std::size_t longest_piece = std::size_t{1} << 27;

/// Only a caller who chose MPI_ERRORS_RETURN ever sees a failure.
void check(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, text, &length);
  fail(call, " failed: ", text);
}

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

void require_running_mpi() { require(mpi_is_running(), "a communicator needs MPI to be running"); }

struct Runs {
  explicit Runs(const Starts& starts) {
    require(starts.back() <= std::numeric_limits<int>::max(), "an exchange of ", starts.back(),
            " numbers is beyond MPI's limit of 2^31 - 1");
    for (std::size_t r = 0; r + 1 < starts.size(); ++r) {
      firsts.push_back(int(starts[r]));
      counts.push_back(int(starts[r + 1] - starts[r]));
    }
  }

  std::vector<int> firsts;
  std::vector<int> counts;
};

struct ItemType {
  explicit ItemType(int bytes) {
    require_running_mpi();
    check(MPI_Type_contiguous(bytes, MPI_BYTE, &type), "MPI_Type_contiguous");
    check(MPI_Type_commit(&type), "MPI_Type_commit");
  }
  ItemType(const ItemType&) = delete;
  ItemType& operator=(const ItemType&) = delete;
  ~ItemType() { MPI_Type_free(&type); }

  MPI_Datatype type{};
};

class MpiTransport : public detail::Transport {
 public:
  MpiTransport(MPI_Comm ranks, bool owned) : ranks_(ranks), owned_(owned) {
    require_running_mpi();
    require(ranks != MPI_COMM_NULL && ranks != MPI_Comm{}, "the communicator is null");
    check(MPI_Comm_rank(ranks, &rank_), "MPI_Comm_rank");
    check(MPI_Comm_size(ranks, &size_), "MPI_Comm_size");
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override {
    if (owned_ && mpi_is_running()) MPI_Comm_free(&ranks_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  std::unique_ptr<Transport> split(int colour) const override {
    MPI_Comm part = MPI_COMM_NULL;
    check(MPI_Comm_split(ranks(), colour, rank_, &part), "MPI_Comm_split");
    return std::make_unique<MpiTransport>(part, true);
  }

  std::unique_ptr<Transport> on_this_node() const override {
    MPI_Comm part = MPI_COMM_NULL;
    check(MPI_Comm_split_type(ranks(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part),
          "MPI_Comm_split_type");
    return std::make_unique<MpiTransport>(part, true);
  }

  void sum(double* values, std::size_t count) const override { sum(values, count, MPI_DOUBLE); }
  void sum(float* values, std::size_t count) const override { sum(values, count, MPI_FLOAT); }

  void broadcast(char* data, std::size_t bytes, int root) const override {
    for (std::size_t done = 0; done < bytes; done += longest_piece) {
      const int piece = int(std::min(longest_piece, bytes - done));
      check(MPI_Bcast(data + done, piece, MPI_BYTE, root, ranks()), "MPI_Bcast");
    }
  }

  void gather(char* items, const Starts& starts, int item_bytes) const override {
    const Runs runs(starts);
    const ItemType item(item_bytes);
    check(MPI_Allgatherv(MPI_IN_PLACE, 0, item.type, items, runs.counts.data(), runs.firsts.data(),
                         item.type, ranks()),
          "MPI_Allgatherv");
  }

  void exchange(const char* from, const Starts& from_starts, char* to, const Starts& to_starts,
                int item_bytes) const override {
    const Runs sent(from_starts);
    const Runs received(to_starts);
    const ItemType item(item_bytes);
    check(MPI_Alltoallv(from, sent.counts.data(), sent.firsts.data(), item.type, to,
                        received.counts.data(), received.firsts.data(), item.type, ranks()),
          "MPI_Alltoallv");
  }

 private:
  MPI_Comm ranks() const {
    require_running_mpi();
    return ranks_;
  }

  template <class T>
  void sum(T* values, std::size_t count, MPI_Datatype type) const {
    for (std::size_t done = 0; done < count; done += longest_piece) {
      const int piece = int(std::min(longest_piece, count - done));
      check(MPI_Allreduce(MPI_IN_PLACE, values + done, piece, type, MPI_SUM, ranks()),
            "MPI_Allreduce");
    }
  }

  MPI_Comm ranks_;
  bool owned_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace

Communicator::Communicator(MPI_Comm ranks, DeviceBuffers buffers)
    : Communicator(std::make_unique<MpiTransport>(ranks, false), buffers) {}

Communicator Communicator::from_fortran(MPI_Fint ranks, DeviceBuffers buffers) {
  require_running_mpi();
  return {MPI_Comm_f2c(ranks), buffers};
}

}  // namespace psammos

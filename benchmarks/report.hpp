// Prints a benchmark's results as they come, and saves them as JSON.
#pragma once

#include <cmath>
#include <psammos/core/communicator.hpp>

namespace psammos::bench {

struct Peer {
  std::string name;
  double seconds;
  /// The largest difference from psammos's result, over the largest value.
  double difference = NAN;
};

struct Row {
  std::string input;
  std::string call;
  double seconds;
  std::vector<Peer> peers{};
  /// Of the memory's bandwidth.
  double share_of_limit = NAN;
  std::string note{};
};

class Report {
 public:
  Report(std::string benchmark, int repeats, const Communicator& ranks = {});

  int repeats() const { return repeats_; }
  const Communicator& ranks() const { return ranks_; }

  void add(const Row& row);

  /// The rows that are nearest to their peers, and farthest from the bandwidth.
  void print_ranking() const;

  /// Only rank 0 writes.
  void save(const std::string& json_file) const;

 private:
  std::string benchmark_;
  int repeats_;
  Communicator ranks_;
  std::vector<Row> rows_;
};

}  // namespace psammos::bench

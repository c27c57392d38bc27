#include "ranks/world.hpp"
#include "support/files.hpp"

namespace psammos::test {

TEST_CASE("the modules give the same results on 1, 2, 3 and 4 ranks", "[mpi]") {
  const int ranks = GENERATE(1, 2, 3, 4);
  const Outcome outcome = TemporaryFolder().run(on_ranks(ranks) + "psammos-tests '[ranks]'");
  INFO(outcome.output);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.output, ContainsSubstring("All tests passed"));
}

TEST_CASE("collectives move what they say", "[.ranks]") {
  const ExecutionSpace space;
  const Communicator ranks = world();
  const int size = ranks.size();
  const int rank = ranks.rank();
  const auto values = upload(space, "values", std::vector<float>{1, float(rank)});
  ranks.sum(space, values);
  CHECK(download(space, values) == std::vector{float(size), float(size * (size - 1)) / 2});

  // Rank r sends r + 1 copies of 10 r + q to rank q.
  std::vector<int> sent;
  std::vector<int> expected;
  for (int other = 0; other < size; ++other) {
    sent.insert(sent.end(), rank + 1, 10 * rank + other);
    expected.insert(expected.end(), other + 1, 10 * other + rank);
  }
  const auto received = allocate<int>(space, "received", expected.size());
  ranks.exchange<int>(space, upload(space, "sent", sent).data(),
                      ranks.even_starts(std::int64_t(sent.size())), received.data(),
                      ranks.starts_with(rank + 1));
  CHECK(download(space, received) == expected);

  CHECK(ranks.split(rank % 2).size() == (size + 1 - rank % 2) / 2);
  CHECK(ranks.on_this_node().size() == size);
}

TEST_CASE("a failure on one rank is thrown on all", "[.ranks]") {
  const Communicator ranks = world();
  const auto step = [&] { require(ranks.rank() + 1 < ranks.size(), "the last fails"); };
  CHECK(error_of([&] { ranks.together(step); }) ==
        (ranks.size() == 1 ? "" : concat("rank ", ranks.size() - 1, ": ")) + "the last fails");
  CHECK_THAT(error_of([] { (void)Communicator(MPI_COMM_NULL); }), ContainsSubstring("is null"));
}

}  // namespace psammos::test

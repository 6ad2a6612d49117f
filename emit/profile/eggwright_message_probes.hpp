// Times the collectives that emitted code calls, over all ranks. See probes.ts.
//
// The request's numbers are the seconds to spend and each probe's count of elements, and its inputs
// their kinds. The answer has the number of ranks, and the best time of each.

#include "eggwright_caller.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace {

constexpr int shortMessage = 4096, shortRepeats = 8;

// In a collective, `count` is what one rank holds in all, and each piece is its share of that.
void communicate(const std::string& kind, int count, double* sent, double* received) {
  const MPI_Comm all = MPI_COMM_WORLD;
  int rank, ranks;
  MPI_Comm_rank(all, &rank);
  MPI_Comm_size(all, &ranks);
  const int piece = (count + ranks - 1) / ranks;
  if (kind == "permutation") {
    // Ranks that are far apart lie on different nodes, if any do.
    MPI_Sendrecv(sent, count, MPI_DOUBLE, (rank + ranks / 2) % ranks, 0, received, count, MPI_DOUBLE,
                 (rank + ranks - ranks / 2) % ranks, 0, all, MPI_STATUS_IGNORE);
  } else if (kind == "allGather") {
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, received, piece, MPI_DOUBLE, all);
  } else if (kind == "allToAll") {
    MPI_Alltoall(sent, piece, MPI_DOUBLE, received, piece, MPI_DOUBLE, all);
  } else {
    const std::vector<int> counts(ranks, piece);
    MPI_Reduce_scatter(sent, received, counts.data(), MPI_DOUBLE, MPI_SUM, all);
  }
}

double slowest(double seconds) {
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

}  // namespace

int main(int, char** argv) {
  eggwright::Caller caller(argv);
  if (!caller.await()) return 0;
  const int ranks = caller.processes, probes = int(caller.numbers().size()) - 1;
  const auto countOf = [&](int probe) { return int(caller.numbers()[1 + probe]); };
  std::vector<std::string> kinds;
  for (int probe = 0; probe < probes; ++probe) kinds.push_back(caller.text(probe));
  int largest = 0;
  for (int probe = 0; probe < probes; ++probe) largest = std::max(largest, countOf(probe));
  std::vector<double> sent(largest + ranks, 1.0), received(sent);

  // Rounds over all probes spread each over the whole time, so that one busy spell spoils none.
  std::vector<double> best(probes, std::numeric_limits<double>::infinity());
  const double begun = MPI_Wtime();
  for (int round = 0; round < 2 || slowest(MPI_Wtime() - begun) < caller.numbers()[0]; ++round)
    for (int probe = 0; probe < probes; ++probe) {
      const int repeats = countOf(probe) <= shortMessage ? shortRepeats : 1;
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      for (int repeat = 0; repeat < repeats; ++repeat)
        communicate(kinds[probe], countOf(probe), sent.data(), received.data());
      best[probe] = std::min(best[probe], slowest(MPI_Wtime() - start) / repeats);
    }

  std::string answer = std::to_string(ranks);
  for (double seconds : best) answer += " " + std::to_string(std::llround(1e12 * seconds)) + "e-12";
  caller.answer(answer);
}

// Times the collectives that emitted code calls, over all ranks. See probes.ts.
//
// Arguments: the seconds to spend, and then pairs of a kind and a count of elements.
// Prints "measured", the number of ranks, and the best time of each pair.

#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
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

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int probes = (argc - 2) / 2;
  const auto countOf = [argv](int probe) { return std::atoi(argv[3 + 2 * probe]); };
  int largest = 0;
  for (int probe = 0; probe < probes; ++probe) largest = std::max(largest, countOf(probe));
  std::vector<double> sent(largest + ranks, 1.0), received(sent);

  // Rounds over all probes spread each over the whole time, so that one busy spell spoils none.
  std::vector<double> best(probes, std::numeric_limits<double>::infinity());
  const double begun = MPI_Wtime();
  for (int round = 0; round < 2 || slowest(MPI_Wtime() - begun) < std::atof(argv[1]); ++round)
    for (int probe = 0; probe < probes; ++probe) {
      const int repeats = countOf(probe) <= shortMessage ? shortRepeats : 1;
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      for (int repeat = 0; repeat < repeats; ++repeat)
        communicate(argv[2 + 2 * probe], countOf(probe), sent.data(), received.data());
      best[probe] = std::min(best[probe], slowest(MPI_Wtime() - start) / repeats);
    }

  if (rank == 0) {
    std::printf("measured %d", ranks);
    for (double seconds : best) std::printf(" %.6e", seconds);
    std::printf("\n");
  }
  MPI_Finalize();
}

// Eggwright's runtime, MIT licence: how all processes of an MPI job take calls from Node.
//
// Only process 0 hears from Node, so they need share no folder. An array passes by all of them in
// windows, of which each keeps or fills its own part, so none ever holds the whole.
#ifndef EGGWRIGHT_CALLER_HPP
#define EGGWRIGHT_CALLER_HPP

// MPI's old C++ classes would need a library of their own.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <ctime>

#include "eggwright_channel.hpp"

namespace eggwright {

constexpr std::int64_t windowBytes = 1 << 20;

// Starts MPI until the program ends, unless that has been done, and gives the rank of this process.
inline int joinMpi() {
  int started, threads, rank;
  MPI_Initialized(&started);
  if (!started) {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threads);
    std::atexit([] {
      int ended;
      MPI_Finalized(&ended);
      if (!ended) MPI_Finalize();
    });
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

// Collective. Each process's `fill(first byte, window, bytes)` writes its own elements among zeros,
// and process 0 is handed what all have written, by `take` with the same arguments.
template <class Fill, class Take>
void gatherWindows(std::int64_t bytes, Fill fill, Take take) {
  const bool isFirst = joinMpi() == 0;
  std::vector<std::uint64_t> words;
  for (std::int64_t first = 0; first < bytes; first += windowBytes) {
    const std::int64_t count = std::min(windowBytes, bytes - first);
    words.assign((count + 7) / 8, 0);
    char* const window = reinterpret_cast<char*>(words.data());
    fill(first, window, count);
    MPI_Reduce(isFirst ? MPI_IN_PLACE : window, window, int(words.size()), MPI_UINT64_T, MPI_BOR, 0, MPI_COMM_WORLD);
    if (isFirst) take(first, window, count);
  }
}

// All its calls are collective, but for `fail`. Inputs must be read in the order of their slots, each
// at most once, and may be left out.
class Caller {
 public:
  using Size = std::int64_t;

  const int rank = joinMpi();
  int processes = 0;
  Channel channel;

  // The command line is `PROGRAM MODE PROCESSES FOLDER`, with 0 for any number. With `--serve` all processes
  // see the folder. With `--relay` only the first does, and it may be empty.
  static bool isCalling(int argc, char** argv) {
    return argc == 4 && (std::strcmp(argv[1], "--serve") == 0 || std::strcmp(argv[1], "--relay") == 0);
  }

  explicit Caller(char** argv) : channel(argv[3]), isShared(std::strcmp(argv[1], "--serve") == 0) {
    MPI_Comm_size(MPI_COMM_WORLD, &processes);
    // The launcher of another MPI starts each process as a world of its own.
    if (const int wanted = std::atoi(argv[2]); wanted > 0 && wanted != processes)
      fail("the launcher started " + std::to_string(processes) + " of " + argv[2] +
           " processes together. Check that it and MPICXX belong to one MPI");
  }

  const std::vector<double>& numbers() const { return channel.request.numbers; }
  // An input that was not sent has none.
  Size inputBytes(int slot) const { return Size(channel.request.inputBytes[slot]); }
  Size outputBytes(int slot) const { return Size(channel.request.outputBytes[slot]); }

  // Waits for a request, and is false once Node has gone.
  bool await() {
    auto& [numbers, inputs, outputs] = channel.request;
    const int goesOn = rank == 0 && channel.await();
    int counts[] = {goesOn, int(numbers.size()), int(inputs.size()), int(outputs.size())};
    // A blocking broadcast would spin for as long as Node is idle.
    MPI_Request request;
    MPI_Ibcast(counts, 4, MPI_INT, 0, MPI_COMM_WORLD, &request);
    constexpr long longestNap = 5000000;
    timespec nap{0, 20000};
    for (int arrived = 0; MPI_Test(&request, &arrived, MPI_STATUS_IGNORE), !arrived;) {
      nanosleep(&nap, nullptr);
      nap.tv_nsec = std::min(longestNap, nap.tv_nsec + nap.tv_nsec / 8);
    }
    if (!counts[0]) return false;
    const int* count = counts + 1;
    for (auto* list : {&numbers, &inputs, &outputs}) {
      list->resize(*count++);
      MPI_Bcast(list->data(), int(list->size()), MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
    return true;
  }

  // Calls `visit(first byte, window, bytes)` for each window of an input, in order.
  template <class Visit>
  void read(int slot, Visit visit) {
    std::vector<double> words((std::min(windowBytes, inputBytes(slot)) + 7) / 8);
    for (Size first = 0; first < inputBytes(slot); first += windowBytes) {
      const Size count = std::min(windowBytes, inputBytes(slot) - first);
      if (rank == 0 || hasFolder()) channel.get(slot, first, words.data(), count);
      if (!hasFolder()) MPI_Bcast(words.data(), int(count), MPI_BYTE, 0, MPI_COMM_WORLD);
      visit(first, reinterpret_cast<const char*>(words.data()), count);
    }
  }

  // Each process takes a range of bytes of its own choice.
  void readRange(int slot, Size start, void* to, Size bytes) {
    if (hasFolder()) return bytes > 0 ? channel.get(slot, start, to, bytes) : void();
    read(slot, [&](Size first, const char* window, Size count) {
      const Size low = std::max(first, start), high = std::min(first + count, start + bytes);
      if (low < high) std::memcpy(static_cast<char*>(to) + (low - start), window + (low - first), high - low);
    });
  }

  std::string text(int slot) {
    std::string bytes(inputBytes(slot), '\0');
    readRange(slot, 0, bytes.data(), inputBytes(slot));
    return bytes;
  }

  // A symbol of the shared library that an input holds.
  void* library(int slot, const char* symbol) { return Channel::load(text(slot), symbol, isShared ? channel.folder : ""); }

  // `fill` is as for `gatherWindows`. Every output must be written.
  template <class Fill>
  void write(int slot, Fill fill) {
    gatherWindows(outputBytes(slot), fill,
                  [&](Size first, const char* window, Size count) { channel.put(slot, first, window, count); });
  }

  // The ranges of all processes must cover the output.
  void writeRange(int slot, Size start, const void* from, Size bytes) {
    if (hasFolder()) return channel.put(slot, start, from, bytes);
    write(slot, [&](Size first, char* window, Size count) {
      const Size low = std::max(first, start), high = std::min(first + count, start + bytes);
      if (low < high) std::memcpy(window + (low - first), static_cast<const char*>(from) + (low - start), high - low);
    });
  }

  // Ends a call, with the text of process 0.
  void answer(const std::string& text = "") const {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) Channel::answer(text);
  }

  // Ends all processes. Node rejects the call with this text.
  [[noreturn]] static void fail(const std::string& text) { Channel::fail(text); }

  // Runs `work`, and fails with whatever it throws.
  template <class Work>
  auto guard(Work work) const {
    try {
      return work();
    } catch (const std::bad_alloc&) {
      fail("process " + std::to_string(rank) + " is out of memory");
    } catch (const std::exception& error) {
      fail("process " + std::to_string(rank) + " failed: " + error.what());
    }
  }

  bool hasFolder() const { return isShared; }

 private:
  const bool isShared;
};

}  // namespace eggwright

#endif

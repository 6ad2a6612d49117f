// Eggwright's runtime, MIT licence: deals the blocks of a run to the processes, as data of StarPU-MPI.
//
// All processes make the same calls in the same order. Each block is contiguous, and is registered
// when a task first uses it.
#ifndef EGGWRIGHT_STARPU_MPI_BLOCKS_HPP
#define EGGWRIGHT_STARPU_MPI_BLOCKS_HPP

#include "eggwright_starpu_mpi_own.hpp"
#include "eggwright_task_records.hpp"

// After our headers, which say how MPI's is to be read.
#include <starpu_mpi.h>

namespace eggwright::tasks {

class DealtBlocks {
 public:
  // MPI counts the bytes of a message in an `int`.
  static constexpr Index mostBytes = INT32_MAX;

  const int rank = starpu_mpi_world_rank(), processes = starpu_mpi_world_size();

  explicit DealtBlocks(OwnBlocks& given) : own(given), geometry(given.geometry), copied(processes) {
    Index bytes = 0;
    for (const Grid& grid : geometry.arrays) bytes += grid.whole.bytes();
    mostCopied = max(leastCopied, bytes / processes / 2);
  }

  ~DealtBlocks() {
    entries.forEach([](Entry& entry) {
      if (entry.data) starpu_data_unregister_no_coherency(entry.data);
    });
  }

  Box boxOf(const Use& use) const { return use.made ? use.made->box : gridOf(use.block).blockBox(use.block); }

  starpu_data_handle_t dataOf(const Use& use) {
    Entry& entry = entries[use.block];
    if (entry.data) return entry.data;
    // Every process has run its maker, and so has its elements. Such blocks are dealt in turn.
    if (use.made) return adopt(*use.made, int(madeCount++ % processes));
    const int owner = ownerOfBlock(gridOf(use.block), use.block, processes);
    return entry.data = newData(boxOf(use).bytes(), owner, owner == rank ? own.elementsOf(gridOf(use.block), use.block) : nullptr);
  }

  // With no `home`, it lies in StarPU's own memory.
  starpu_data_handle_t newData(Index bytes, int owner, void* home = nullptr) {
    starpu_data_handle_t data;
    starpu_vector_data_register(&data, home ? STARPU_MAIN_RAM : -1, uintptr_t(home), uint32_t(max(bytes, 1)), 1);
    starpu_mpi_data_register(data, tags++, owner);
    return data;
  }

  // Moves the elements of a made block, which only its owner need have, into StarPU's memory.
  starpu_data_handle_t adopt(Made& made, int owner) {
    const starpu_data_handle_t data = entries[made.number].data = newData(made.box.bytes(), owner);
    if (owner == rank) {
      memcpy(acquire(data, STARPU_W), made.elements, made.box.bytes());
      starpu_data_release(data);
    }
    free(made.elements);
    made.elements = nullptr;
    return data;
  }

  // Notes that a process will run a task. StarPU keeps the copies that it has been sent.
  void noteUses(const Task& task, int process) {
    const uint64_t bit = uint64_t(1) << process % 64;
    Index needed = 0;
    for (const Use& use : task.uses) {
      const Index bytes = starpu_mpi_data_get_rank(dataOf(use)) == process ? 0 : boxOf(use).bytes();
      Entry& entry = entries[use.block];
      if (entry.round != round) entry.holders = 0, entry.round = round;
      if (!(entry.holders & bit)) copied[process] += bytes;
      entry.holders = use.writes ? 0 : entry.holders | bit;
      needed += bytes;
    }
    // What fills the room by itself would be sent anew for each task that reads it.
    mostCopied = max(mostCopied, 2 * needed);
    isFull |= copied[process] > mostCopied;
  }

  // Without this, a process would in the end hold all that its tasks have read.
  void dropCopiesIfFull() {
    if (!isFull) return;
    starpu_mpi_cache_flush_all_data(MPI_COMM_WORLD);
    starpu_mpi_wait_for_all(MPI_COMM_WORLD);
    copied.assign(processes, 0);
    isFull = false;
    ++round;
  }

  // Waits for the tasks and messages that were submitted before.
  static void* acquire(starpu_data_handle_t data, starpu_data_access_mode mode) {
    if (starpu_data_acquire(data, mode) != 0) throw std::bad_alloc();
    return starpu_data_handle_to_pointer(data, STARPU_MAIN_RAM);
  }

  // StarPU keeps it for the tasks that were submitted before.
  void forget(const Made& made) {
    Entry& entry = entries[made.number];
    if (entry.data) starpu_data_unregister_submit(entry.data);
    entry = {};
  }

 private:
  // Each drop waits for all tasks so far, which must be rare.
  static constexpr Index leastCopied = 1 << 25;

  struct Entry {
    starpu_data_handle_t data;
    // A bit for each process that has had a copy since the last drop, which is that of this round.
    uint64_t holders;
    Index round;
  };

  OwnBlocks& own;
  const Geometry& geometry;
  Table<Entry> entries;
  Index tags = 0, madeCount = 0, round = 0, mostCopied;
  // The bytes that each process has been sent in this round.
  std::vector<Index> copied;
  bool isFull = false;

  const Grid& gridOf(Index block) const { return geometry.arrays[geometry.arrayOfBlock(block)]; }
};

}  // namespace eggwright::tasks

#endif

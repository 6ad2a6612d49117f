// Eggwright's runtime, MIT licence: deals the blocks of a run to the processes, as data of StarPU-MPI.
//
// All processes make the same calls in the same order. Each block is contiguous, in StarPU's own
// memory, and is registered when a task first uses it.
#ifndef EGGWRIGHT_STARPU_MPI_BLOCKS_HPP
#define EGGWRIGHT_STARPU_MPI_BLOCKS_HPP

#include <starpu_mpi.h>

#include "eggwright_task_records.hpp"

namespace eggwright::tasks {

// Block-cyclic over a grid of processes that is as near a square as can be. Its columns go along
// the axis with the most blocks, and its rows along the next, unless that has too few to share out.
inline int ownerOfBlock(const Grid& grid, Index block, int processes) {
  Index at[mostRank];
  grid.split(block - grid.firstBlock, grid.blocks, at);
  int longest = 0, next = -1;
  for (int axis = 1; axis < grid.whole.rank; ++axis) {
    if (grid.blocks[axis] >= grid.blocks[longest]) next = longest, longest = axis;
    else if (next < 0 || grid.blocks[axis] >= grid.blocks[next]) next = axis;
  }
  int rows = 1;
  for (int divisor = 2; divisor * divisor <= processes; ++divisor)
    if (processes % divisor == 0) rows = divisor;
  if (next < 0 || grid.blocks[next] <= rows) return int(at[longest] % processes);
  const int columns = processes / rows;
  return int(at[next] % rows * columns + at[longest] % columns);
}

class DealtBlocks {
 public:
  // MPI counts the bytes of a message in an `int`.
  static constexpr Index mostBytes = INT32_MAX;

  const int rank = starpu_mpi_world_rank(), processes = starpu_mpi_world_size();

  DealtBlocks(const Program& given, const Geometry& cut, void* const* whole)
      : program(given), geometry(cut), arrays(whole) {}

  ~DealtBlocks() {
    entries.forEach([](Entry& entry) {
      if (entry.data) starpu_data_unregister_no_coherency(entry.data);
    });
  }

  Box boxOf(const Use& use) const { return use.made ? use.made->box : gridOf(use.block).blockBox(use.block); }

  starpu_data_handle_t dataOf(const Use& use) {
    Entry& entry = entries[use.block];
    entry.written |= use.writes;
    if (entry.data) return entry.data;
    const Box box = boxOf(use);
    // Made blocks are dealt in turn. Every process has run their maker, and so has their elements.
    const int owner = use.made ? int(madeCount++ % processes) : ownerOfBlock(gridOf(use.block), use.block, processes);
    starpu_vector_data_register(&entry.data, -1, 0, uint32_t(max(box.bytes(), 1)), 1);
    starpu_mpi_data_register(entry.data, tags++, owner);
    if (owner != rank) return entry.data;
    void* const elements = acquire(entry.data, STARPU_W);
    if (use.made) memcpy(elements, use.made->elements, box.bytes());
    else copyBox(box, gridOf(use.block).whole, arrays[geometry.arrayOfBlock(use.block)], box, elements);
    starpu_data_release(entry.data);
    return entry.data;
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

  // Brings what was written of the results into the arrays of process 0.
  void gather() {
    forEachResult([](starpu_data_handle_t data, Index) {
      starpu_mpi_get_data_on_node_detached(MPI_COMM_WORLD, data, 0, nullptr, nullptr);
    });
    if (rank == 0)
      forEachResult([&](starpu_data_handle_t data, Index block) {
        const Box box = gridOf(block).blockBox(block);
        copyBox(box, box, acquire(data, STARPU_R), gridOf(block).whole, arrays[geometry.arrayOfBlock(block)]);
        starpu_data_release(data);
      });
    starpu_mpi_wait_for_all(MPI_COMM_WORLD);
  }

 private:
  struct Entry {
    starpu_data_handle_t data;
    bool written;
  };

  const Program& program;
  const Geometry& geometry;
  void* const* const arrays;
  Table<Entry> entries;
  Index tags = 0, madeCount = 0;

  const Grid& gridOf(Index block) const { return geometry.arrays[geometry.arrayOfBlock(block)]; }

  template <class Visit>
  void forEachResult(Visit visit) {
    for (Index block = 0; block < geometry.blockCount; ++block)
      if (entries[block].written && program.arrays[geometry.arrayOfBlock(block)].role != Role::workspace)
        visit(entries[block].data, block);
  }
};

}  // namespace eggwright::tasks

#endif

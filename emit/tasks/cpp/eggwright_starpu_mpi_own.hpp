// Eggwright's runtime, MIT licence: the blocks of a run's arrays that live on this process.
#ifndef EGGWRIGHT_STARPU_MPI_OWN_HPP
#define EGGWRIGHT_STARPU_MPI_OWN_HPP

#include "eggwright_caller.hpp"
#include "eggwright_task_geometry.hpp"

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

class OwnBlocks {
 public:
  const Geometry geometry;

  OwnBlocks(const Program& program, const Index* layout) : geometry(program, layout) {
    MPI_Comm_size(MPI_COMM_WORLD, &processes);
  }

  ~OwnBlocks() { blocks.forEach(free); }

  // Contiguous, and zeros at first.
  char* elementsOf(const Grid& grid, Index block) {
    void*& elements = blocks[block];
    if (!elements && !(elements = calloc(max(grid.blockBox(block).bytes(), 1), 1))) throw std::bad_alloc();
    return static_cast<char*>(elements);
  }

  // Takes this process's part from some bytes of a whole array.
  void take(int array, Index first, const char* window, Index bytes) {
    eachRun(array, first, bytes, [&](char* own, Index at, Index count) { memcpy(own, window + at, count); });
  }

  void give(int array, Index first, char* window, Index bytes) {
    eachRun(array, first, bytes, [&](char* own, Index at, Index count) { memcpy(window + at, own, count); });
  }

 private:
  const int rank = joinMpi();
  int processes = 0;
  Table<void*> blocks;

  // A run lies in one row of one block.
  template <class Copy>
  void eachRun(int array, Index first, Index bytes, Copy copy) {
    const Grid& grid = geometry.arrays[array];
    const Index size = grid.whole.elementBytes, end = (first + bytes) / size;
    for (Index element = first / size, count = 0; element < end; element += count) {
      Index at[mostRank], block = 0, offset = 0;
      grid.split(element, grid.whole.shape, at);
      for (int axis = 0; axis < grid.whole.rank; ++axis) {
        const Index full = grid.tile[axis] * grid.tilesOfBlock[axis], before = at[axis] / full;
        const Index side = min(full, grid.whole.shape[axis] - before * full), within = at[axis] - before * full;
        block = block * grid.blocks[axis] + before;
        offset = offset * side + within;
        count = min(side - within, end - element);
      }
      block += grid.firstBlock;
      if (ownerOfBlock(grid, block, processes) == rank)
        copy(elementsOf(grid, block) + offset * size, element * size - first, count * size);
    }
  }
};

}  // namespace eggwright::tasks

#endif

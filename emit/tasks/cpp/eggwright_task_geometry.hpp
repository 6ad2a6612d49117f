// Eggwright's runtime, MIT licence: where the tiles and blocks of a layout lie.
//
// A layout is a row of whole numbers: the extent of each range, the tile of each range, the tiles of
// a block for each axis of each array, and the passes of a task for each fusible loop.
#ifndef EGGWRIGHT_TASK_GEOMETRY_HPP
#define EGGWRIGHT_TASK_GEOMETRY_HPP

#include "eggwright_task_lists.hpp"

namespace eggwright::tasks {

// Some elements of an array.
struct Box {
  int rank, elementBytes;
  Index start[mostRank], shape[mostRank];

  Index elements() const {
    Index product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= shape[axis];
    return product;
  }

  Index bytes() const { return elements() * elementBytes; }
};

// The elements of `inner`, in a row-major buffer that holds those of `outer`.
inline View<void> viewWithin(const Box& outer, void* buffer, const Box& inner) {
  View<void> view{};
  Index stride = 1, offset = 0;
  for (int axis = inner.rank - 1; axis >= 0; --axis) {
    view.shape[axis] = inner.shape[axis];
    view.start[axis] = inner.start[axis];
    if (axis < inner.rank - 1) view.strides[axis] = stride;
    offset += (inner.start[axis] - outer.start[axis]) * stride;
    stride *= outer.shape[axis];
  }
  if (buffer) view.elements = static_cast<char*>(buffer) + offset * inner.elementBytes;
  return view;
}

// Copies the elements of `part` between two row-major buffers whose boxes both contain it.
inline void copyBox(const Box& part, const Box& fromBox, const void* from, const Box& toBox, void* to) {
  const View<void> source = viewWithin(fromBox, const_cast<void*>(from), part);
  const View<void> target = viewWithin(toBox, to, part);
  const Index width = part.shape[part.rank - 1];
  for (Index row = 0, rows = width > 0 ? part.elements() / width : 0; row < rows; ++row) {
    Index read = 0, written = 0, rest = row;
    for (int axis = part.rank - 2; axis >= 0; rest /= part.shape[axis--]) {
      read += rest % part.shape[axis] * source.strides[axis];
      written += rest % part.shape[axis] * target.strides[axis];
    }
    memcpy(static_cast<char*>(target.elements) + written * part.elementBytes,
           static_cast<const char*>(source.elements) + read * part.elementBytes, width * part.elementBytes);
  }
}

// The tiles of all arrays are numbered in one row, and so are their blocks, each array row-major.
struct Grid {
  Box whole;
  Index tile[mostRank], tiles[mostRank], tilesOfBlock[mostRank], blocks[mostRank];
  Index firstTile, tileCount, firstBlock, blockCount;

  // `place` counts within this array.
  Box tileBox(Index place) const {
    Index at[mostRank];
    split(place, tiles, at);
    Box box = whole;
    for (int axis = 0; axis < whole.rank; ++axis) cut(box, axis, at[axis], tile[axis]);
    return box;
  }

  Box blockBox(Index block) const {
    Index at[mostRank];
    split(block - firstBlock, blocks, at);
    Box box = whole;
    for (int axis = 0; axis < whole.rank; ++axis) cut(box, axis, at[axis], tile[axis] * tilesOfBlock[axis]);
    return box;
  }

  Index blockOfTile(Index place) const {
    if (blockCount == tileCount) return firstBlock + place;
    Index at[mostRank], block = 0;
    split(place, tiles, at);
    for (int axis = 0; axis < whole.rank; ++axis) block = block * blocks[axis] + at[axis] / tilesOfBlock[axis];
    return firstBlock + block;
  }

  void split(Index place, const Index* counts, Index* at) const {
    for (int axis = whole.rank - 1; axis > 0; place /= counts[axis--]) at[axis] = place % counts[axis];
    at[0] = place;
  }

 private:
  void cut(Box& box, int axis, Index at, Index length) const {
    box.start[axis] = at * length;
    box.shape[axis] = min(length, whole.shape[axis] - at * length);
  }
};

struct Geometry {
  List<Range> ranges;
  List<Grid> arrays;
  const Index* passesOfLoops;
  Index tileCount = 0, blockCount = 0;

  Geometry(const Program& program, const Index* layout) {
    for (int place = 0; place < program.rangeCount; ++place) {
      const Index extent = layout[place], tile = layout[program.rangeCount + place];
      ranges.push({extent, tile, (extent + tile - 1) / tile});
    }
    layout += 2 * program.rangeCount;
    for (int place = 0; place < program.arrayCount; ++place) {
      add(program.arrays[place], layout);
      layout += program.arrays[place].rank;
    }
    passesOfLoops = layout;
  }

  Range cutOf(const Axis& axis) const {
    if (axis.kind == Axis::whole) return {axis.value, axis.value, 1};
    const Range& range = ranges[axis.value];
    return axis.kind == Axis::elements ? range : Range{range.tiles, 1, range.tiles};
  }

  Index eventsAlong(const Axis& axis) const { return axis.kind == Axis::whole ? axis.value : ranges[axis.value].tiles; }

  // For a block below `blockCount`.
  int arrayOfBlock(Index block) const {
    int array = 0;
    while (block >= arrays[array].firstBlock + arrays[array].blockCount) ++array;
    return array;
  }

 private:
  void add(const Array& array, const Index* tilesOfBlock) {
    Grid grid{{array.rank, bytesOf(array.type), {}, {}}, {}, {}, {}, {}, tileCount, 1, blockCount, 1};
    for (int axis = 0; axis < array.rank; ++axis) {
      const auto [extent, tile, tiles] = cutOf(array.axes[axis]);
      grid.whole.shape[axis] = extent;
      grid.tile[axis] = tile;
      grid.tilesOfBlock[axis] = tilesOfBlock[axis];
      grid.tileCount *= grid.tiles[axis] = tiles;
      grid.blockCount *= grid.blocks[axis] = (tiles + tilesOfBlock[axis] - 1) / tilesOfBlock[axis];
    }
    arrays.push(grid);
    tileCount += grid.tileCount;
    blockCount += grid.blockCount;
  }
};

}  // namespace eggwright::tasks

#endif

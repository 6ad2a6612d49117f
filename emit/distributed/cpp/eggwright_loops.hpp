// Eggwright's runtime, MIT licence: tiled loops over blocks.
#ifndef EGGWRIGHT_LOOPS_HPP
#define EGGWRIGHT_LOOPS_HPP

#include "eggwright_block.hpp"

#ifdef __has_builtin
#define EGGWRIGHT_SHUFFLES __has_builtin(__builtin_shufflevector)
#else
#define EGGWRIGHT_SHUFFLES 0
#endif

// No product in a formula is fused with a sum. Clang decides that where the formula is written, and
// GCC in the loop that it is inlined into. Before GCC 12, that takes -ffp-contract=off.
#if defined(__clang__)
#pragma clang fp contract(off)
#elif __GNUC__ >= 12
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
#endif

namespace eggwright {

namespace detail {

// Element (i, j) of a tile, in one array, is data[i * down + j * across].
struct Cursor {
  double* data;
  Size down, across;
};

// Computes one tile. Cursor 0 is the target's.
using Kernel = void (*)(const void* formula, const Cursor* cursors, Size rows, Size columns);

struct Loop {
  Size extent;
  std::vector<Size> strides;  // One for each array; 0 where the array lacks the index.

  Size nearest() const {
    Size least = std::numeric_limits<Size>::max();
    for (Size stride : strides)
      if (stride > 0) least = std::min(least, stride);
    return least;
  }
};

// Joins loops that are one run in every array, so that tiles are long.
inline void fuse(std::vector<Loop>& loops) {
  for (std::size_t a = 0; a < loops.size(); ++a)
    for (std::size_t b = 0; b < loops.size(); ++b) {
      bool follows = a != b;
      for (std::size_t n = 0; follows && n < loops[a].strides.size(); ++n)
        follows = loops[b].strides[n] == loops[a].strides[n] * loops[a].extent;
      if (!follows) continue;
      loops[a].extent *= loops[b].extent;
      loops.erase(loops.begin() + b);
      return fuse(loops);
    }
}

// A loop shorter than this is not worth being a side of a tile.
constexpr Size shortLoop = 4;
constexpr Size tileElements = 2048;

// The loop with the least stride in an array, short ones last; loops.size() if there is none.
inline std::size_t fastest(const std::vector<Loop>& loops, std::size_t array) {
  const auto rank = [&](std::size_t l) {
    return std::pair(loops[l].extent < shortLoop, loops[l].strides[array]);
  };
  std::size_t best = loops.size();
  for (std::size_t l = 0; l < loops.size(); ++l)
    if (loops[l].strides[array] > 0 && (best == loops.size() || rank(l) < rank(best))) best = l;
  return best;
}

// Copies a tile that is contiguous across to one that is contiguous down. No side is below 4.
inline void transposeTile(const Cursor to, const Cursor from, Size rows, Size columns) {
#if EGGWRIGHT_SHUFFLES
  typedef double Four __attribute__((vector_size(32)));
  // The last square of a side overlaps the one before it.
  for (Size j = 0; j < columns; j += 4)
    for (Size i = 0; i < rows; i += 4) {
      const Size row = std::min(i, rows - 4), column = std::min(j, columns - 4);
      const double* const in = from.data + row * from.down + column;
      double* const out = to.data + row + column * to.across;
      Four a, b, c, d;
      std::memcpy(&a, in, sizeof a);
      std::memcpy(&b, in + from.down, sizeof b);
      std::memcpy(&c, in + 2 * from.down, sizeof c);
      std::memcpy(&d, in + 3 * from.down, sizeof d);
      const Four evenAB = __builtin_shufflevector(a, b, 0, 4, 2, 6);
      const Four oddAB = __builtin_shufflevector(a, b, 1, 5, 3, 7);
      const Four evenCD = __builtin_shufflevector(c, d, 0, 4, 2, 6);
      const Four oddCD = __builtin_shufflevector(c, d, 1, 5, 3, 7);
      a = __builtin_shufflevector(evenAB, evenCD, 0, 1, 4, 5);
      b = __builtin_shufflevector(oddAB, oddCD, 0, 1, 4, 5);
      c = __builtin_shufflevector(evenAB, evenCD, 2, 3, 6, 7);
      d = __builtin_shufflevector(oddAB, oddCD, 2, 3, 6, 7);
      std::memcpy(out, &a, sizeof a);
      std::memcpy(out + to.across, &b, sizeof b);
      std::memcpy(out + 2 * to.across, &c, sizeof c);
      std::memcpy(out + 3 * to.across, &d, sizeof d);
    }
#else
  for (Size j = 0; j < columns; ++j)
    for (Size i = 0; i < rows; ++i) to.data[i + j * to.across] = from.data[i * from.down + j];
#endif
}

inline bool canTranspose(const Cursor& from, Size rows, Size columns) {
  return from.down > 1 && from.across == 1 && rows >= 4 && columns >= 4;
}

// Lays a tile of an operand out contiguously in `scratch`, so that a kernel can run on vectors.
inline Cursor staged(const Cursor from, Size rows, Size columns, double* scratch) {
  const Cursor to{scratch, 1, from.across == 0 ? 0 : rows};
  if (canTranspose(from, rows, columns)) {
    transposeTile(to, from, rows, columns);
    return to;
  }
  for (Size j = 0; j < (from.across == 0 ? 1 : columns); ++j) {
    const double* const column = from.data + j * from.across;
    if (from.down == 0) std::fill_n(scratch + j * rows, rows, +*column);
    else
      for (Size i = 0; i < rows; ++i) scratch[i + j * rows] = column[i * from.down];
  }
  return to;
}

// Runs a kernel over all indices of the arrays, the target first. A tile spans the target's
// fastest loop and, in a transposition, the operand's. The loops over tiles go in order of their
// least stride, so a cache line that one tile has begun is soon finished by another.
// With `stages`, the kernel gets contiguous operands wherever the target is contiguous.
EGGWRIGHT_OUTLINED inline void sweep(std::initializer_list<const Operand*> arrays, Kernel kernel,
                                     const void* formula, bool stages = true) {
  const std::size_t count = arrays.size();
  std::vector<Loop> loops;
  std::vector<int> indices;
  std::vector<Cursor> cursors;
  for (const Operand* array : arrays) {
    for (const Axis& axis : array->axes) {
      if (axis.extent == 0) return;
      if (axis.extent == 1) continue;
      const std::size_t l = std::find(indices.begin(), indices.end(), axis.index) - indices.begin();
      if (l == loops.size()) {
        indices.push_back(axis.index);
        loops.push_back({axis.extent, std::vector<Size>(count)});
      }
      loops[l].strides[cursors.size()] = axis.stride;
    }
    cursors.push_back({array->data, 0, 0});
  }
  fuse(loops);
  while (loops.size() < 2) loops.push_back({1, std::vector<Size>(count)});

  const auto bringNearestTo = [&loops](std::size_t position) {
    for (std::size_t l = position + 1; l < loops.size(); ++l)
      if (loops[l].nearest() < loops[position].nearest()) std::swap(loops[l], loops[position]);
  };
  bringNearestTo(0);
  if (fastest(loops, 0) < loops.size()) std::swap(loops[0], loops[fastest(loops, 0)]);
  bringNearestTo(1);
  bool transposes = false, shuffles = false;
  for (std::size_t n = 1; n < count && !transposes; ++n) {
    const std::size_t l = fastest(loops, n);
    transposes = l > 0 && l < loops.size() && loops[0].strides[n] > 0;
    if (!transposes) continue;
    std::swap(loops[1], loops[l]);
    shuffles = loops[0].strides[0] == 1 && loops[1].strides[n] == 1;
  }

  const Size extents[2] = {loops[0].extent, loops[1].extent};
  std::size_t stagedCount = 0;
  for (std::size_t n = 0; n < count; ++n) {
    cursors[n].down = loops[0].strides[n];
    cursors[n].across = loops[1].strides[n];
    stagedCount += stages && cursors[0].down == 1 && cursors[n].down != 1;
  }
  Size sides[2] = {extents[0], extents[1]};
  if (transposes || stagedCount > 0) {
    // Element by element, a tile must keep a cache line for each row; by shuffles it need not.
    sides[0] = std::min<Size>(extents[0], transposes && !shuffles ? 32 : 128);
    sides[1] = tileElements / sides[0] / 8 * 8;
  }
  std::vector<double> scratch(stagedCount * sides[0] * std::min(sides[1], extents[1]));
  std::vector<Cursor> tiles(cursors);
  for (int l = 0; l < 2; ++l) {
    loops[l].extent = progressionLength(0, sides[l], extents[l]);
    for (Size& stride : loops[l].strides) stride *= sides[l];
  }
  std::vector<std::size_t> nesting;
  for (std::size_t l = 0; l < loops.size(); ++l) {
    nesting.push_back(l);
    for (std::size_t k = l; k > 0 && loops[l].nearest() < loops[nesting[k - 1]].nearest(); --k)
      std::swap(nesting[k], nesting[k - 1]);
  }

  std::vector<Size> positions(loops.size());
  for (bool more = true; more;) {
    const Size rows = std::min(sides[0], extents[0] - positions[0] * sides[0]);
    const Size columns = std::min(sides[1], extents[1] - positions[1] * sides[1]);
    for (std::size_t n = 0, used = 0; stagedCount > 0 && n < count; ++n)
      tiles[n] = cursors[n].down == 1
                     ? cursors[n]
                     : staged(cursors[n], rows, columns, &scratch[rows * columns * used++]);
    kernel(formula, stagedCount > 0 ? tiles.data() : cursors.data(), rows, columns);
    more = false;
    for (std::size_t l : nesting) {
      more = positions[l] + 1 < loops[l].extent;
      const Size steps = more ? 1 : -positions[l];
      positions[l] += steps;
      for (std::size_t n = 0; n < count; ++n) cursors[n].data += steps * loops[l].strides[n];
      if (more) break;
    }
  }
}

template <bool Adds, class Formula, std::size_t... N>
void tile(const void* erased, const Cursor* cursors, Size rows, Size columns) {
  const Formula& formula = *static_cast<const Formula*>(erased);
  const Cursor at[] = {cursors[0], cursors[N + 1]...};
  const bool contiguous = ((at[0].down == 1) && ... && (at[N + 1].down == 1));
  for (Size j = 0; j < columns; ++j) {
    double* const out = at[0].data + j * at[0].across;
    if (contiguous) {
      // The target overlaps an operand only element for element.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
      for (Size i = 0; i < rows; ++i) {
        const double value = formula(at[N + 1].data[i + j * at[N + 1].across]...);
        out[i] = Adds ? out[i] + value : value;
      }
    } else if (Adds && at[0].down == 0) {
      double total = 0;
      for (Size i = 0; i < rows; ++i)
        total += formula(at[N + 1].data[i * at[N + 1].down + j * at[N + 1].across]...);
      *out += total;
    } else {
      for (Size i = 0; i < rows; ++i) {
        const double value = formula(at[N + 1].data[i * at[N + 1].down + j * at[N + 1].across]...);
        out[i * at[0].down] = Adds ? out[i * at[0].down] + value : value;
      }
    }
  }
}

struct Identity {
  double operator()(double value) const { return value; }
};

inline void copyTile(const void* same, const Cursor* cursors, Size rows, Size columns) {
  if (cursors[0].down == 1 && canTranspose(cursors[1], rows, columns))
    transposeTile(cursors[0], cursors[1], rows, columns);
  else tile<false, Identity, 0>(same, cursors, rows, columns);
}

template <bool Adds, class Formula, std::size_t... N>
constexpr Kernel kernelOf(std::index_sequence<N...>) {
  return tile<Adds, Formula, N...>;
}

EGGWRIGHT_OUTLINED inline void clear(const Operand& target) {
  std::fill_n(target.data, target.size(), 0.0);
}

}  // namespace detail

// target = formula(operands...), element by element, with operands broadcast as needed. If the target
// lacks an index and is an operand too, each point sees what the one before it has left.
template <class Formula, class... Operands>
void assign(const Operand& target, const Formula& formula, const Operands&... operands) {
  detail::sweep({&target, &operands...},
                detail::kernelOf<false, Formula>(std::index_sequence_for<Operands...>()), &formula);
}

// The same, summed over the indices that the target lacks.
template <class Formula, class... Operands>
void sum(const Operand& target, const Formula& formula, const Operands&... operands) {
  detail::clear(target);
  detail::sweep({&target, &operands...},
                detail::kernelOf<true, Formula>(std::index_sequence_for<Operands...>()), &formula);
}

// Copies, or adds, between two views of the same elements.
EGGWRIGHT_OUTLINED inline void copy(const Block& source, const Block& target, bool adds = false) {
  std::vector<int> indices(target.modes.size());
  for (std::size_t m = 0; m < indices.size(); ++m) indices[m] = static_cast<int>(m);
  const Operand from(source, indices.data(), indices.size());
  const Operand to(target, indices.data(), indices.size());
  const detail::Identity same;
  detail::sweep({&to, &from}, adds ? detail::tile<true, detail::Identity, 0> : detail::copyTile, &same,
                adds);
}

// Copies to `block` the part of `whole` that one pass of a loop sees, with zeros past the end.
EGGWRIGHT_OUTLINED inline void slice(Block block, Block whole, int mode, Size pass) {
  const Size width = block.modes[mode].extent;
  clip(whole, mode, pass * width, width);
  if (whole.modes[mode].extent < width) std::fill_n(block.data, block.size(), 0.0);
  clip(block, mode, 0, whole.modes[mode].extent);
  copy(whole, block);
}

// The reverse of a slice. What lies past the end is dropped.
EGGWRIGHT_OUTLINED inline void insert(Block whole, Update update, Block block, int mode,
                                      Size pass) {
  const Size width = block.modes[mode].extent;
  clip(whole, mode, pass * width, width);
  clip(block, mode, 0, whole.modes[mode].extent);
  copy(block, whole, update == accumulate);
}

}  // namespace eggwright

#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC pop_options
#endif

#endif

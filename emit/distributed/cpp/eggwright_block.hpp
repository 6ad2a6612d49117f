// Eggwright's runtime, MIT licence: a process's block of a tensor, and views of it.
#ifndef EGGWRIGHT_BLOCK_HPP
#define EGGWRIGHT_BLOCK_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "eggwright_math.hpp"

// Below it gets a form that suits lambdas.
#undef EGGWRIGHT_INLINE

// A plan is hundreds of calls, each made once. Inlining them, or optimizing the code between them,
// would gain nothing and be slow to compile.
#if defined(__GNUC__)
#define EGGWRIGHT_OUTLINED __attribute__((noinline))
#else
#define EGGWRIGHT_OUTLINED
#endif
#if defined(__GNUC__) && !defined(__clang__)
#define EGGWRIGHT_RUNS_ONCE __attribute__((optimize("O0")))
// A lambda inherits that level. This mark lets it join an optimized loop all the same.
#define EGGWRIGHT_INLINE __attribute__((always_inline))
#else
#define EGGWRIGHT_RUNS_ONCE
#define EGGWRIGHT_INLINE
#endif

namespace eggwright {

using Size = std::int64_t;
using Shape = std::initializer_list<Size>;
using Modes = std::initializer_list<int>;
using Tuples = std::initializer_list<Modes>;

enum Update { overwrite, accumulate };

// When a temporary gets its storage.
enum Allocation { now, later };


// MPI and BLAS count in 32 bits.
inline int narrow(Size count, const char* what) {
  if (count > std::numeric_limits<int>::max())
    throw std::overflow_error(std::string(what) + " of " + std::to_string(count) +
                              " elements does not fit in 32 bits; use a larger grid");
  return static_cast<int>(count);
}

// How many of first, first + period, ... lie below end.
inline Size progressionLength(Size first, Size period, Size end) {
  return first < end ? (end - first + period - 1) / period : 0;
}

// Local index l, below `extent`, stands for the global index shift + l * period, below `length`.
// It lies l * stride elements into the block.
struct Mode {
  Size length, shift, period, extent, stride;
};

// A view of some elements of a tensor. It owns nothing.
struct Block {
  double* data = nullptr;
  std::vector<Mode> modes;

  Size size() const {
    Size elements = 1;
    for (const Mode& mode : modes) elements *= mode.extent;
    return elements;
  }
};

// One mode of an operand, and the index of a local step that runs along it.
struct Axis {
  int index;
  Size extent, stride;
};

// A block with an index for each mode, partial modes excepted.
struct Operand {
  double* data;
  std::vector<Axis> axes;

  EGGWRIGHT_OUTLINED Operand(const Block& block, const int* indices, std::size_t count)
      : data(block.data) {
    for (std::size_t m = 0; m < count; ++m) {
      const Mode& mode = block.modes[m];
      const std::size_t first = std::find(indices, indices + count, indices[m]) - indices;
      if (first == m) {
        axes.push_back({indices[m], mode.extent, mode.stride});
      } else if (block.size() > 0) {
        // A later mode of a diagonal is whole, so it is addressed by the global index.
        data += block.modes[first].shift * mode.stride;
        for (Axis& axis : axes)
          if (axis.index == indices[m]) axis.stride += block.modes[first].period * mode.stride;
      }
    }
  }
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;
  EGGWRIGHT_OUTLINED ~Operand() {}

  const Axis* find(int index) const {
    for (const Axis& axis : axes)
      if (axis.index == index) return &axis;
    return nullptr;
  }
  Size size() const {
    Size elements = 1;
    for (const Axis& axis : axes) elements *= axis.extent;
    return elements;
  }
};

// The elements of `block` that `other` also describes. In each mode, one of the two progressions
// must contain the other.
EGGWRIGHT_OUTLINED inline Block overlap(const Block& block, const Block& other) {
  Block part = block;
  Size offset = 0;
  for (std::size_t m = 0; m < part.modes.size() && m < other.modes.size(); ++m) {
    Mode& mode = part.modes[m];
    const Mode& finer = other.modes[m];
    if (finer.period <= mode.period) continue;
    offset += (finer.shift - mode.shift) / mode.period * mode.stride;
    mode = {mode.length, finer.shift, finer.period, finer.extent,
            finer.period / mode.period * mode.stride};
  }
  if (part.data != nullptr && part.size() > 0) part.data += offset;
  return part;
}

// The same elements, packed into `data`. Storage position k holds mode order[k].
EGGWRIGHT_OUTLINED inline Block packed(const Block& block, const std::vector<int>& order,
                                       double* data) {
  Block compact{data, block.modes};
  Size stride = 1;
  for (int m : order) {
    compact.modes[m].stride = stride;
    stride *= compact.modes[m].extent;
  }
  return compact;
}

// Keeps at most `count` local indices of one mode, from `first` on.
inline void clip(Block& block, std::size_t m, Size first, Size count) {
  Mode& mode = block.modes[m];
  mode.extent = std::max<Size>(0, std::min(count, mode.extent - first));
  mode.shift += first * mode.period;
  if (block.data != nullptr && block.size() > 0) block.data += first * mode.stride;
}

}  // namespace eggwright

#endif

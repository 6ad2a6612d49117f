// Eggwright's runtime, MIT licence: packing and unpacking of symmetric and antisymmetric pairs of modes.
#ifndef EGGWRIGHT_PACKING_HPP
#define EGGWRIGHT_PACKING_HPP

#include "eggwright_block.hpp"

namespace eggwright {

// Two modes of a whole tensor, which are stored as one in the place of the first. It holds (x, y) at
// x (x + sign) / 2 + y, for y <= x if the sign is 1, and for y < x if it is -1.
struct Pair {
  int first, second, sign;
  // In a target: whether sign times the element at (y, x) is added, and the diagonal is halved.
  bool folds = false, halves = false;
};

using Pairs = std::initializer_list<Pair>;

namespace detail {

// A mode of a block. Where it is one mode of the whole tensor, the sign is 0 and `second` is `first`.
struct PackedMode {
  Pair pair;
  Size extent, stride;

  Size offset(Size x, Size y) const {
    const Size row = std::max(x, y);
    return stride * (pair.sign == 0 ? x : row * (row + pair.sign) / 2 + std::min(x, y));
  }
  int sign(Size x, Size y) const { return pair.sign < 0 ? (x > y) - (x < y) : 1; }
  bool has(int mode) const { return pair.first == mode || pair.second == mode; }
};

inline std::vector<PackedMode> packedModes(const Block& block, Pairs pairs) {
  std::vector<PackedMode> packed;
  for (int mode = 0; packed.size() < block.modes.size(); ++mode) {
    Pair own{mode, mode, 0};
    for (const Pair& pair : pairs)
      if (pair.first == mode || pair.second == mode) own = pair;
    const Mode& stored = block.modes[packed.size()];
    if (own.first == mode) packed.push_back({own, stored.extent, stored.stride});
  }
  return packed;
}

// Adds `factor` times a row of the whole tensor, which runs along `mode` from 0 at `indices`.
inline void addRow(double* row, Size stride, Size length, double factor, const double* source,
                   const std::vector<PackedMode>& read, const std::vector<Size>& indices, int mode) {
  PackedMode along{};
  for (const PackedMode& packed : read) {
    const Size x = indices[packed.pair.first], y = indices[packed.pair.second];
    if (packed.has(mode)) {
      along = packed;
    } else {
      if (packed.sign(x, y) == 0) return;
      factor *= packed.sign(x, y);
      source += packed.offset(x, y);
    }
  }
  if (along.pair.sign == 0) {
    for (Size n = 0; n < length; ++n) row[n * stride] += factor * source[n * along.stride];
    return;
  }
  const bool isFirst = along.pair.first == mode;
  const Size other = indices[isFirst ? along.pair.second : along.pair.first];
  for (Size n = 0; n < length; ++n) {
    const int sign = isFirst ? along.sign(n, other) : along.sign(other, n);
    if (sign != 0) row[n * stride] += sign * factor * source[along.offset(n, other)];
  }
}

}  // namespace detail

// The source is a tensor of this shape with the pairs `from` packed, and the target has those of `to`.
// Every mode that a pair has a part in is whole on this process.
EGGWRIGHT_OUTLINED inline void repack(const Block& target, Update update, const Block& source,
                                      Shape shape, Pairs from, Pairs to) {
  if (target.size() == 0) return;
  const std::vector<detail::PackedMode> read = detail::packedModes(source, from);
  const std::vector<detail::PackedMode> written = detail::packedModes(target, to);
  // The modes of the whole tensor, the target's fastest first, and how far each runs.
  std::vector<detail::PackedMode> byStride(written);
  std::sort(byStride.begin(), byStride.end(), [](const auto& a, const auto& b) {
    return std::pair(a.extent == 1, a.stride) < std::pair(b.extent == 1, b.stride);
  });
  std::vector<int> loops;
  std::vector<Size> extents(shape), indices(shape.size()), mirrored;
  for (const detail::PackedMode& packed : byStride) {
    if (packed.pair.sign != 0) loops.push_back(packed.pair.second);
    else extents[packed.pair.first] = packed.extent;
    loops.push_back(packed.pair.first);
  }
  std::vector<Pair> folded;
  for (const Pair& pair : to)
    if (pair.folds) folded.push_back(pair);

  const detail::PackedMode inner = byStride[0];
  const auto writeRow = [&] {
    double* row = target.data;
    double weight = 1;
    Size length = inner.extent;
    for (const detail::PackedMode& packed : written) {
      const Size x = indices[packed.pair.first], y = indices[packed.pair.second];
      if (x < y + (packed.pair.sign < 0)) return;
      row += packed.offset(x, y);
      if (!packed.has(loops[0])) weight *= packed.pair.halves && x == y ? 0.5 : 1;
      else if (packed.pair.sign != 0) length = x + (packed.pair.sign > 0);
    }
    for (Size n = 0; update == overwrite && n < length; ++n) row[n * inner.stride] = 0;
    double& diagonal = row[(length - 1) * inner.stride];
    const double before = diagonal;
    if (inner.pair.halves) diagonal = 0;
    for (Size image = 0; image < Size{1} << folded.size(); ++image) {
      mirrored = indices;
      int mode = loops[0];
      double factor = weight;
      for (std::size_t n = 0; n < folded.size(); ++n) {
        if (!(image >> n & 1)) continue;
        std::swap(mirrored[folded[n].first], mirrored[folded[n].second]);
        if (folded[n].second == loops[0]) mode = folded[n].first;
        factor *= folded[n].sign;
      }
      detail::addRow(row, inner.stride, length, factor, source.data, read, mirrored, mode);
    }
    if (inner.pair.halves) diagonal = before + diagonal / 2;
  };
  for (std::size_t loop = 0; loop < loops.size();) {
    writeRow();
    for (loop = 1; loop < loops.size() && ++indices[loops[loop]] == extents[loops[loop]]; ++loop)
      indices[loops[loop]] = 0;
  }
}

}  // namespace eggwright

#endif

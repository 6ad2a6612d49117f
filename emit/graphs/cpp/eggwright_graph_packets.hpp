// Eggwright's runtime, MIT licence: sets of vertices, and the packets that carry one with its values.
#ifndef EGGWRIGHT_GRAPH_PACKETS_HPP
#define EGGWRIGHT_GRAPH_PACKETS_HPP

#include <algorithm>

#include "eggwright_graph_grid.hpp"

namespace eggwright::graphs {

// Writes the places of the set bits in ascending order, and gives their number.
inline Index listBits(const void* bitmap, Index words, int32_t* list) {
  Index count = 0;
  for (Index at = 0; at < words; ++at) {
    uint32_t word;
    std::memcpy(&word, static_cast<const char*>(bitmap) + 4 * at, 4);
    for (; word != 0; word &= word - 1) list[count++] = int32_t(32 * at + __builtin_ctz(word));
  }
  return count;
}

// Both a bitmap and a list, so that all work on a small set is small.
struct Set {
  Index words = 0, count = 0;
  Buffer<uint32_t> bits;
  Buffer<int32_t> list;

  explicit Set(Index room) : words(room / 32), bits(words), list(room) {}

  const int32_t* begin() const { return list; }
  const int32_t* end() const { return list + count; }

  void add(int32_t vertex) {
    if (bits[vertex >> 5] >> (vertex & 31) & 1) return;
    bits[vertex >> 5] |= 1u << (vertex & 31);
    list[count++] = vertex;
  }

  template <class Test>
  void keepIf(Test test) {
    Index kept = 0;
    for (const int32_t vertex : *this) {
      if (test(vertex)) list[kept++] = vertex;
      else bits[vertex >> 5] &= ~(1u << (vertex & 31));
    }
    count = kept;
  }

  void clear() {
    if (count > words / 8) std::memset(bits, 0, 4 * words);
    else for (const int32_t vertex : *this) bits[vertex >> 5] = 0;
    count = 0;
  }

  void sort() {
    if (count > words / 32) listBits(bits, words, list);
    else std::sort(list + 0, list + count);
  }
};

// An array of elements of 1, 4 or 8 bytes.
struct Values {
  char* data;
  int width;
};

namespace detail {

template <int width, bool gathers>
void copy(char* array, const int32_t* places, Index count, char* packed) {
  for (Index at = 0; at < count; ++at) {
    char *const element = array + Index(places[at]) * width, *const next = packed + at * width;
    std::memcpy(gathers ? next : element, gathers ? element : next, width);
  }
}

}  // namespace detail

// Both give the end of the packed elements.
inline char* gather(Values from, const int32_t* places, Index count, char* packed) {
  using detail::copy;
  (from.width == 1 ? copy<1, true> : from.width == 4 ? copy<4, true> : copy<8, true>)(from.data, places, count, packed);
  return packed + count * from.width;
}

inline const char* scatter(Values to, const int32_t* places, Index count, const char* packed) {
  using detail::copy;
  (to.width == 1 ? copy<1, false> : to.width == 4 ? copy<4, false> : copy<8, false>)(
      to.data, places, count, const_cast<char*>(packed));
  return packed + count * to.width;
}

// A packet names some vertices of one owner: a sparse one by 4 bytes for each of those, and a dense one
// by a bit for each that the owner has room for. Their values follow, one column after another.
struct Format {
  bool isDense;
  int32_t share;
  std::vector<Values> columns;

  // The `places` ascend, and the owner's start at `base`.
  void encode(const int32_t* places, Index count, int32_t base, Bytes& packet) const {
    const Index head = isDense ? share / 8 : 4 * count;
    packet.resize(head + count * width());
    auto* const words = reinterpret_cast<uint32_t*>(packet.data());
    if (isDense) std::memset(words, 0, head);
    for (Index at = 0; at < count; ++at) {
      const uint32_t local = places[at] - base;
      if (isDense) words[local >> 5] |= 1u << (local & 31);
      else words[at] = local;
    }
    char* next = packet.data() + head;
    for (const Values& column : columns) next = gather(column, places, count, next);
  }

  // Gives the number of vertices. Their values are the last bytes of the packet.
  Index decode(const Bytes& packet, int32_t* locals) const {
    if (isDense) return listBits(packet.data(), share / 32, locals);
    const Index count = packet.size() / (4 + width());
    if (count > 0) std::memcpy(locals, packet.data(), 4 * count);
    return count;
  }

  const char* valuesIn(const Bytes& packet, Index count) const { return packet.data() + packet.size() - count * width(); }

  Index width() const {
    Index sum = 0;
    for (const Values& column : columns) sum += column.width;
    return sum;
  }
};

}  // namespace eggwright::graphs

#endif

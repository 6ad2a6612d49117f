// Eggwright's runtime, MIT licence: the edges of `kroneckerEdges`, each made by one process.
#ifndef EGGWRIGHT_GRAPH_KRONECKER_HPP
#define EGGWRIGHT_GRAPH_KRONECKER_HPP

#include "eggwright_graph_part.hpp"

namespace eggwright::graphs {

// xoshiro128**. Its step is linear over GF(2), so any number of steps is a product with a matrix.
struct Random {
  uint32_t state[4];

  uint32_t next() {
    auto& [a, b, c, d] = state;
    const uint32_t scaled = b * 5, word = (scaled << 7 | scaled >> 25) * 9, shifted = b << 9;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = d << 11 | d >> 21;
    return word;
  }

  // From 0 up to below 1, from two words.
  double fraction() {
    const double high = next() >> 5;
    return (high * 0x1p26 + (next() >> 6)) / 0x1p53;
  }

  Random after(uint64_t words) const {
    static const std::vector<Random> powers = powersOfStep();
    Random later = *this;
    for (int bit = 0; bit < 64; ++bit)
      if (words >> bit & 1) later = later.times(&powers[128 * bit]);
    return later;
  }

 private:
  // A matrix is the images of the 128 states that have one bit.
  Random times(const Random* matrix) const {
    Random image{};
    for (int bit = 0; bit < 128; ++bit)
      for (int word = 0; word < 4; ++word) image.state[word] ^= matrix[bit].state[word] & -(state[bit / 32] >> bit % 32 & 1);
    return image;
  }

  static std::vector<Random> powersOfStep() {
    std::vector<Random> powers(64 * 128);
    for (int bit = 0; bit < 128; ++bit) {
      powers[bit].state[bit / 32] = 1u << bit % 32;
      powers[bit].next();
    }
    for (int at = 128; at < 64 * 128; ++at) powers[at] = powers[at - 128].times(&powers[at / 128 * 128 - 128]);
    return powers;
  }
};

// Where each part of the generator reads the one stream of random words.
struct Kronecker {
  // Appends so many bits to both ends of every edge, from one word.
  struct Pass {
    int levels;
    uint64_t start;
    // A threshold and an alias for each cell.
    const int32_t* table;
  };
  static constexpr int levels = 5, cells = 1 << 2 * levels;

  Random random;
  Index edges;
  std::vector<Pass> passes;
  uint64_t namesStart, weightsStart;

  // Processes take blocks of edges in turn, so that repeated edges arrive in their order.
  void fill(Builder& builder, Kind kind, int rank, int processes) const {
    constexpr Index block = 1 << 15;
    Buffer<int32_t> names(kind.vertices), sources(block), targets(block);
    Random stream = random.after(namesStart);
    for (int32_t vertex = 0; vertex < kind.vertices; ++vertex) {
      const auto other = int32_t(stream.fraction() * (vertex + 1));
      names[vertex] = names[other];
      names[other] = vertex;
    }
    for (Index round = 0; round < edges; round += block * processes) {
      const Index first = round + block * rank, count = min(block, edges - first);
      for (Index at = 0; at < count; ++at) sources[at] = targets[at] = 0;
      for (const Pass& pass : passes) {
        stream = random.after(pass.start + first);
        for (Index at = 0; at < count; ++at) {
          const uint32_t word = stream.next();
          const int32_t own = word % cells, alias = pass.table[2 * own + 1];
          const int32_t cell = alias ^ ((own ^ alias) & -int32_t(int32_t(word / cells) < pass.table[2 * own]));
          sources[at] = sources[at] << pass.levels | cell >> levels;
          targets[at] = targets[at] << pass.levels | (cell & ((1 << levels) - 1));
        }
      }
      for (Index at = 0; at < count; ++at) sources[at] = names[sources[at]], targets[at] = names[targets[at]];
      stream = random.after(weightsStart + 2 * first);
      for (Index at = 0; at < count; ++at) builder.post(sources[at], targets[at], kind.weighted ? stream.fraction() : 1);
      builder.deliver();
    }
  }
};

}  // namespace eggwright::graphs

#endif

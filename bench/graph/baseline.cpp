// What a C++ programmer would write: Beamer's direction-optimizing search, with the thresholds of the
// GAP suite, and a min-plus product. The graph is undirected, in compressed rows.
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace {

using Vertex = int32_t;
using Word = uint64_t;

constexpr int64_t alpha = 15, beta = 18;

// Gathers vertices for one thread, and appends them to the shared queue in batches.
class Batch {
 public:
  Batch(Vertex* queue, int64_t& end) : queue_(queue), end_(end) {}
  ~Batch() { flush(); }

  void push(Vertex vertex) {
    held_[count_++] = vertex;
    if (count_ == capacity) flush();
  }

 private:
  void flush() {
    std::copy_n(held_, count_, queue_ + __atomic_fetch_add(&end_, count_, __ATOMIC_RELAXED));
    count_ = 0;
  }

  static constexpr int capacity = 4096;
  Vertex* queue_;
  int64_t& end_;
  int count_ = 0;
  Vertex held_[capacity];
};

struct Search {
  int64_t vertices;
  const int32_t* starts;
  const Vertex* neighbors;
  // Until a vertex is reached, this is minus its degree less one, which saves a miss when it is.
  Vertex* parents;
  int32_t* levels;
  Vertex* queue;
  int64_t begin = 0, end = 0;

  // Gives the edges out of the new frontier.
  int64_t topDown(int32_t level) {
    const int64_t last = end;
    int64_t edges = 0;
#pragma omp parallel reduction(+ : edges) if (last - begin > 64)
    {
      Batch batch(queue, end);
#pragma omp for schedule(dynamic, 64) nowait
      for (int64_t at = begin; at < last; at++) {
        const Vertex source = queue[at];
        for (int32_t edge = starts[source], stop = starts[source + 1]; edge < stop; edge++) {
          const Vertex target = neighbors[edge];
          const Vertex old = parents[target];
          if (old >= 0 || !__sync_bool_compare_and_swap(parents + target, old, source)) continue;
          levels[target] = level;
          batch.push(target);
          edges += -old - 1;
        }
      }
    }
    begin = last;
    return edges;
  }

  // Gives the size of the new frontier.
  int64_t bottomUp(int32_t level, const Word* frontier, Word* next) {
    int64_t found = 0;
#pragma omp parallel for schedule(dynamic, 64) reduction(+ : found)
    for (int64_t word = 0; word < (vertices + 63) / 64; word++) {
      Word reached = 0;
      for (int64_t target = 64 * word; target < std::min(64 * word + 64, vertices); target++) {
        if (parents[target] >= -1) continue;
        for (int32_t edge = starts[target], stop = starts[target + 1]; edge < stop; edge++) {
          const Vertex source = neighbors[edge];
          if (!(frontier[source >> 6] >> (source & 63) & 1)) continue;
          parents[target] = source;
          levels[target] = level;
          reached |= Word{1} << (target & 63);
          break;
        }
      }
      next[word] = reached;
      found += __builtin_popcountll(reached);
    }
    return found;
  }
};

}  // namespace

extern "C" void search(int32_t vertices, const int32_t* starts, const Vertex* neighbors, Vertex root,
                       Vertex* parents, int32_t* levels) {
  static std::vector<Vertex> queue;
  static std::vector<Word> frontier, next;
  queue.resize(vertices);
  frontier.resize((vertices + 63) / 64);
  next.resize(frontier.size());
#pragma omp parallel for
  for (int64_t vertex = 0; vertex < vertices; vertex++) {
    parents[vertex] = starts[vertex] - starts[vertex + 1] - 1;
    levels[vertex] = -1;
  }
  Search search{vertices, starts, neighbors, parents, levels, queue.data()};
  queue[search.end++] = parents[root] = root;
  int32_t level = levels[root] = 0;
  int64_t unexplored = starts[vertices], edges = starts[root + 1] - starts[root];
  while (search.begin < search.end) {
    if (edges <= unexplored / alpha) {
      unexplored -= edges;
      edges = search.topDown(++level);
      continue;
    }
    std::fill(frontier.begin(), frontier.end(), 0);
    for (int64_t at = search.begin; at < search.end; at++)
      frontier[queue[at] >> 6] |= Word{1} << (queue[at] & 63);
    int64_t size = search.end - search.begin, before;
    do {
      before = size;
      size = search.bottomUp(++level, frontier.data(), next.data());
      frontier.swap(next);
    } while (size >= before || size > vertices / beta);
    search.begin = search.end = edges = 0;
    for (size_t word = 0; word < frontier.size(); word++)
      for (Word bits = frontier[word]; bits; bits &= bits - 1)
        queue[search.end++] = 64 * word + __builtin_ctzll(bits);
  }
#pragma omp parallel for
  for (int64_t vertex = 0; vertex < vertices; vertex++) parents[vertex] = std::max(parents[vertex], -1);
}

// For memory that nothing has touched yet.
extern "C" void prefer_huge_pages([[maybe_unused]] char* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  const size_t skipped = -reinterpret_cast<uintptr_t>(start) % (1 << 21);
  if (skipped < bytes) madvise(start + skipped, bytes - skipped, MADV_HUGEPAGE);
#endif
}

extern "C" void min_plus(int32_t vertices, const int32_t* starts, const Vertex* neighbors,
                         const double* weights, const double* x, double* y) {
#pragma omp parallel for schedule(dynamic, 1024)
  for (int64_t row = 0; row < vertices; row++) {
    double least = std::numeric_limits<double>::infinity();
    for (int32_t edge = starts[row]; edge < starts[row + 1]; edge++)
      least = std::min(least, weights[edge] + x[neighbors[edge]]);
    y[row] = least;
  }
}

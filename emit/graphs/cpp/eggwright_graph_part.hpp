// Eggwright's runtime, MIT licence: one process's part of a graph, and its making from edges.
#ifndef EGGWRIGHT_GRAPH_PART_HPP
#define EGGWRIGHT_GRAPH_PART_HPP

#include <memory>

#include "eggwright_graph_grid.hpp"

namespace eggwright::graphs {

// Compressed rows for the vertices of the grid's row. Neighbours are places among those of its column.
struct Table {
  Buffer<int32_t> starts, neighbors;
  Buffer<double> weights;
  Index entries = 0;
};

enum class Duplicates { min, sum, first };

struct Kind {
  int32_t vertices;
  bool directed = false, weighted = false;
  Duplicates duplicates = Duplicates::min;
};

// Collects entries in buckets of rows, each of which is then sorted within the cache and freed.
class Builder {
 public:
  Builder(Grid& onto, Kind of) : grid(onto), kind(of), outboxes(onto.all.size) {
    while (grid.verticesOf(grid.row) >> shift >= bucketCount) ++shift;
  }

  // An edge that every process is told of. Only its holder keeps it.
  void keep(int32_t source, int32_t target, double weight = 1) {
    eachCell(source, target, [&](Grid::Cell cell) {
      if (cell.rank == grid.rank) store({cell.row, cell.column}, weight);
    });
  }

  // An edge that only this process knows of. It waits for `deliver`.
  void post(int32_t source, int32_t target, double weight = 1) {
    eachCell(source, target, [&](Grid::Cell cell) {
      const Posted posted{{cell.row, cell.column}, weight};
      const char* const start = reinterpret_cast<const char*>(&posted);
      outboxes[cell.rank].insert(outboxes[cell.rank].end(), start, start + postedBytes());
    });
  }

  // All call it together. Repeated edges count in the order of these calls, and then of the ranks.
  void deliver() {
    grid.all.exchange([&](int rank) -> const Bytes& { return outboxes[rank]; }, [&](int, const Bytes& packet) {
      for (size_t at = 0; at < packet.size(); at += postedBytes()) {
        Posted posted{};
        std::memcpy(&posted.entry, &packet[at], sizeof(Entry));
        if (kind.weighted) std::memcpy(&posted.weight, &packet[at + sizeof(Entry)], sizeof(double));
        store(posted.entry, posted.weight);
      }
    });
    for (Bytes& outbox : outboxes) outbox.clear();
  }

  // All call it together, and all throw `std::length_error` if one part is too large.
  Table finish() {
    deliver();
    Index total = 0, largest = 0;
    for (const Bucket& bucket : buckets) {
      total += bucket.entries.size();
      largest = max(largest, bucket.entries.size());
    }
    if (grid.all.reduced(total, MPI_MAX) > INT32_MAX)
      throw std::length_error("one process would hold over 2^31 - 1 entries of the graph. Use more processes");
    const Index rows = grid.verticesOf(grid.row);
    Table table{Buffer<int32_t>(rows + 1), Buffer<int32_t>(total), Buffer<double>(kind.weighted ? total : 0)};
    Buffer<Sorted> sorted(largest), spare(largest);
    for (Index at = 0; at < bucketCount; ++at) {
      const Bucket bucket = std::move(buckets[at]);
      const Index count = bucket.entries.size();
      for (Index n = 0; n < count; ++n) sorted[n] = {bucket.entries[n], int32_t(n)};
      sortBy(&Entry::column, grid.verticesOf(grid.column), count, sorted, spare);
      sortBy(&Entry::row, Index(1) << shift, count, sorted, spare);
      append(table, sorted, count, bucket.weights.data());
    }
    for (Index row = 0; row < rows; ++row) table.starts[row + 1] += table.starts[row];
    return table;
  }

 private:
  struct Entry { int32_t row, column; };
  struct Posted { Entry entry; double weight; };
  struct Sorted { Entry entry; int32_t origin; };
  struct Bucket {
    std::vector<Entry> entries;
    std::vector<double> weights;
  };
  static constexpr int bucketCount = 256, digitBits = 11;

  Grid& grid;
  const Kind kind;
  int shift = 0;
  Bucket buckets[bucketCount];
  std::vector<Bytes> outboxes;

  size_t postedBytes() const { return kind.weighted ? sizeof(Posted) : sizeof(Entry); }

  template <class Visit>
  void eachCell(int32_t source, int32_t target, Visit visit) const {
    if (min(source, target) < 0 || max(source, target) >= kind.vertices)
      throw std::out_of_range("an edge ends at no vertex of the graph");
    visit(grid.cellOf(source, target));
    if (!kind.directed && source != target) visit(grid.cellOf(target, source));
  }

  void store(Entry entry, double weight) {
    Bucket& bucket = buckets[entry.row >> shift];
    bucket.entries.push_back(entry);
    if (kind.weighted) bucket.weights.push_back(weight);
  }

  // A stable radix sort, by the bits of a key that lie below `range`.
  static void sortBy(int32_t Entry::*key, Index range, Index count, Buffer<Sorted>& items, Buffer<Sorted>& spare) {
    for (int bit = 0; count > 1 && Index(1) << bit < range; bit += digitBits) {
      int32_t places[(1 << digitBits) + 1] = {};
      const auto digitOf = [&](const Sorted& item) { return item.entry.*key >> bit & ((1 << digitBits) - 1); };
      for (Index at = 0; at < count; ++at) ++places[digitOf(items[at]) + 1];
      for (int digit = 0; digit < 1 << digitBits; ++digit) places[digit + 1] += places[digit];
      for (Index at = 0; at < count; ++at) spare[places[digitOf(items[at])]++] = items[at];
      std::swap(items, spare);
    }
  }

  // Leaves the length of each row in the start of the next.
  void append(Table& table, const Sorted* sorted, Index count, const double* weights) const {
    for (Index at = 0; at < count; ++at) {
      const auto [entry, origin] = sorted[at];
      if (at == 0 || entry.row != sorted[at - 1].entry.row || entry.column != sorted[at - 1].entry.column) {
        if (kind.weighted) table.weights[table.entries] = weights[origin];
        table.neighbors[table.entries++] = entry.column;
        ++table.starts[entry.row + 1];
      } else if (kind.weighted) {
        double& kept = table.weights[table.entries - 1];
        if (kind.duplicates == Duplicates::sum) kept += weights[origin];
        else if (kind.duplicates == Duplicates::min) kept = minimum(kept, weights[origin]);
      }
    }
  }
};

// All processes call its functions together.
class Part {
 public:
  const Kind kind;
  std::unique_ptr<Grid> grid;
  // Of the vertices that this process owns.
  Buffer<int32_t> outDegrees, inDegrees;

  // `fill` gives the edges to a `Builder`. With `isMirrored` it gives an undirected edge both ways itself.
  template <class Fill>
  Part(MPI_Comm communicator, Kind of, int columns, Fill fill, bool isMirrored = false)
      : kind(of), grid(new Grid(communicator, of.vertices, columns)) {
    Builder builder(*grid, isMirrored ? entriesOnly() : kind);
    fill(builder);
    out = builder.finish();
    Buffer<int32_t> lengths(grid->verticesOf(grid->row));
    for (Index row = 0; row < grid->verticesOf(grid->row); ++row) lengths[row] = out.starts[row + 1] - out.starts[row];
    outDegrees = summed(grid->row, lengths);
    if (!kind.directed) return;
    lengths = Buffer<int32_t>(grid->verticesOf(grid->column));
    for (Index entry = 0; entry < out.entries; ++entry) ++lengths[out.neighbors[entry]];
    inDegrees = summed(grid->column, lengths);
  }

  // Rows of the edges out of each vertex, or into it. A directed graph is transposed on first use.
  const Table& table(bool isInto) {
    if (!isInto || !kind.directed) return out;
    if (!into.starts) into = dealt(*grid, true);
    return into;
  }

  int32_t* degrees(bool isInto) const { return isInto && kind.directed ? inDegrees : outDegrees; }

  // Moves the edges to another grid. Vertices keep their owners.
  void regrid(int columns) {
    if (columns == grid->row.size) return;
    into = Table();
    auto next = std::make_unique<Grid>(grid->all.communicator, kind.vertices, columns);
    out = dealt(*next, false);
    grid = std::move(next);
  }

 private:
  Table out, into;

  Kind entriesOnly() const { return {kind.vertices, true, kind.weighted, Duplicates::first}; }

  Buffer<int32_t> summed(const Group& group, const int32_t* counts) const {
    Buffer<int32_t> own(grid->owners.share);
    MPI_Reduce_scatter_block(counts, own, grid->owners.share, MPI_INT32_T, MPI_SUM, group.communicator);
    return own;
  }

  Table dealt(Grid& onto, bool transposes) const {
    constexpr Index round = 1 << 16;
    Builder builder(onto, entriesOnly());
    const Index most = grid->all.reduced(out.entries, MPI_MAX);
    for (Index first = 0, row = 0; first < most; first += round) {
      for (Index entry = first; entry < min(first + round, out.entries); ++entry) {
        while (out.starts[row + 1] <= entry) ++row;
        const int32_t ends[] = {grid->vertexAt(grid->row, int32_t(row)), grid->vertexAt(grid->column, out.neighbors[entry])};
        builder.post(ends[transposes], ends[!transposes], kind.weighted ? out.weights[entry] : 1);
      }
      builder.deliver();
    }
    return builder.finish();
  }
};

}  // namespace eggwright::graphs

#endif

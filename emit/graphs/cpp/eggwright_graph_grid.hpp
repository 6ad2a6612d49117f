// Eggwright's runtime, MIT licence: which process owns a vertex, which holds an edge, and how they talk.
#ifndef EGGWRIGHT_GRAPH_GRID_HPP
#define EGGWRIGHT_GRAPH_GRID_HPP

#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include "eggwright_math.hpp"

namespace eggwright::graphs {

// Zeros, of which only the pages that are touched take memory.
template <class Element>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index count) : elements(static_cast<Element*>(std::calloc(count + 1, sizeof(Element)))) {
    if (!elements) throw std::bad_alloc();
  }
  Buffer(Buffer&& other) noexcept : elements(std::exchange(other.elements, nullptr)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(elements, other.elements);
    return *this;
  }
  ~Buffer() { std::free(elements); }

  operator Element*() const { return elements; }

 private:
  Element* elements = nullptr;
};

using Bytes = std::vector<char>;

// Each run of `processes` vertices is dealt out one to a process, starting at a process that a hash
// picks. So all own equally many, and no pattern in the numbers puts the hubs together.
struct Owners {
  int32_t vertices;
  uint32_t processes;
  // The room for one process's vertices, in whole words of a bitmap.
  int32_t share;

  Owners(int32_t count, int among)
      : vertices(count), processes(among), share(int32_t((Index(count) / among / 32 + 1) * 32)) {}

  struct Place {
    int rank;
    int32_t local;
  };

  Place placeOf(uint32_t vertex) const {
    const uint32_t local = vertex / processes, rank = vertex % processes + turn(local);
    return {int(rank < processes ? rank : rank - processes), int32_t(local)};
  }

  int32_t vertexAt(uint32_t rank, uint32_t local) const {
    const uint32_t first = turn(local);
    return int32_t(local * processes + (rank < first ? rank + processes : rank) - first);
  }

  int32_t countOf(int rank) const {
    const int32_t whole = vertices / processes;
    return whole + (vertexAt(rank, whole) < vertices);
  }

 private:
  uint32_t turn(uint32_t local) const {
    uint32_t mixed = local * 0x9e3779b9u;
    mixed = (mixed ^ mixed >> 16) * 0x85ebca6bu;
    return uint32_t(uint64_t(mixed ^ mixed >> 13) * processes >> 32);
  }
};

// Some processes at equal distances in rank. Its vertices are those of its members, one share after another.
class Group {
 public:
  MPI_Comm communicator;
  const int first, stride, size, member;
  // The bytes that this process has sent to others.
  Index sent = 0;

  Group(MPI_Comm all, int rank, int distance, int count)
      : first(rank - rank / distance % count * distance), stride(distance), size(count), member(rank / distance % count) {
    MPI_Comm_split(all, first, member, &communicator);
  }
  Group(const Group&) = delete;
  ~Group() { MPI_Comm_free(&communicator); }

  int rankOf(int other) const { return first + other * stride; }

  // Sends `packetFor(member)` to each member, and calls `take(member, packet)` for what each has sent,
  // this one too, in their order. No sizes go ahead, so it takes one round.
  template <class PacketFor, class Take>
  void exchange(PacketFor packetFor, Take take) {
    for (int turn = 1; turn < size; ++turn) post((member + turn) % size, packetFor((member + turn) % size));
    for (int other = 0; other < size; ++other) take(other, other == member ? packetFor(other) : fetch(other));
    MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    requests.clear();
  }

  template <class Number>
  void reduce(Number* values, int count, MPI_Op operation) const {
    static_assert(sizeof(Number) == 8);
    const MPI_Datatype type = Number(0.5) > 0 ? MPI_DOUBLE : MPI_INT64_T;
    MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, communicator);
  }

  template <class Number>
  Number reduced(Number value, MPI_Op operation) const {
    reduce(&value, 1, operation);
    return value;
  }

 private:
  // MPI counts in 32 bits. A packet ends with the first slice that is shorter than this.
  static constexpr int slice = 1 << 30;
  std::vector<MPI_Request> requests;
  Bytes arrived;

  void post(int other, const Bytes& packet) {
    const Index length = packet.size();
    sent += length;
    for (Index at = 0; at <= length; at += slice) {
      const int count = int(min(slice, length - at));
      MPI_Isend(packet.data() + at, count, MPI_BYTE, other, 0, communicator, &requests.emplace_back());
    }
  }

  const Bytes& fetch(int other) {
    size_t length = 0;
    for (int count = slice; count == slice; length += count) {
      MPI_Status status;
      MPI_Probe(other, 0, communicator, &status);
      MPI_Get_count(&status, MPI_BYTE, &count);
      arrived.resize(length + count);
      MPI_Recv(arrived.data() + length, count, MPI_BYTE, other, 0, communicator, MPI_STATUS_IGNORE);
    }
    return arrived;
  }
};

inline int rankIn(MPI_Comm communicator) {
  int rank;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

inline int sizeOf(MPI_Comm communicator) {
  int size;
  MPI_Comm_size(communicator, &size);
  return size;
}

// Processes in rows of equal length. The entry (u, v) of a matrix lies in the row of u's owner and in
// the column of v's. With one column or one row, that is a partition in one dimension.
struct Grid {
  const int rank;
  const Owners owners;
  Group all, row, column;

  Grid(MPI_Comm communicator, int32_t vertices, int columns)
      : rank(rankIn(communicator)),
        owners(vertices, sizeOf(communicator)),
        all(communicator, rank, 1, sizeOf(communicator)),
        row(communicator, rank, 1, dividing(columns)),
        column(communicator, rank, columns, all.size / columns) {}

  // The holder of an entry, and the places of its ends among the vertices of that row and that column.
  struct Cell {
    int rank;
    int32_t row, column;
  };

  Cell cellOf(int32_t from, int32_t to) const {
    const Owners::Place u = owners.placeOf(from), v = owners.placeOf(to);
    const int within = u.rank % row.size;
    return {u.rank - within + v.rank % row.size, within * owners.share + u.local,
            v.rank / row.size * owners.share + v.local};
  }

  int32_t vertexAt(const Group& group, int32_t place) const {
    return owners.vertexAt(group.rankOf(place / owners.share), place % owners.share);
  }

  Index verticesOf(const Group& group) const { return Index(group.size) * owners.share; }

 private:
  int dividing(int columns) const {
    if (columns < 1 || all.size % columns != 0) throw std::invalid_argument("the columns of a grid must divide its processes");
    return columns;
  }
};

}  // namespace eggwright::graphs

#endif

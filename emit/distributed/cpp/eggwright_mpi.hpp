// Eggwright's runtime, MIT licence: redistributions and reductions as MPI collectives.
//
// Messages are packed in the target's local order, so a transposition is paid once, by the sender.
// Their sizes are checked on figures that a whole group shares, so its members fail together.
#ifndef EGGWRIGHT_MPI_HPP
#define EGGWRIGHT_MPI_HPP

#include "eggwright_contract.hpp"
#include "eggwright_tensor.hpp"

namespace eggwright {
namespace detail {

inline int messageCount(Size elements) { return narrow(elements, "a message"); }

// Rank 0 is first along every tuple, so no two ranks share more elements than it does with itself.
inline int largestPiece(const Tensor& source, const Tensor& target) {
  return messageCount(overlap(source.blockOn(0), target.blockOn(0)).size());
}

// A block of partial results, without its trailing modes of one element.
inline Block partialResults(const Tensor& source, const Tensor& target) {
  Block block = source.block();
  block.modes.resize(target.order().size());
  return block;
}

// Spreads the pieces that the other members of a group sent over the target.
inline void unpack(double* pieces, Size pieceSize, const Tensor& source, Tensor& target,
                   const Tuple& modes) {
  const Grid& grid = source.grid();
  for (int member = 0; member < grid.count(modes); ++member) {
    const int sender = grid.moved(grid.rank(), modes, member);
    if (sender == grid.rank()) continue;
    const Block part = overlap(target.block(), source.blockOn(sender));
    copy(packed(part, target.order(), pieces + member * pieceSize), part);
  }
}

}  // namespace detail

// Copies the elements that this process holds of both tensors.
EGGWRIGHT_OUTLINED inline void copyLocal(Tensor& target, const Tensor& source) {
  copy(overlap(source.block(), target.block()), overlap(target.block(), source.block()));
}

EGGWRIGHT_OUTLINED inline void allGather(Tensor& target, const Tensor& source, Modes gridModes) {
  const Grid& grid = source.grid();
  const Tuple modes(gridModes);
  const Size pieceSize = detail::largestPiece(source, target);
  const Buffer pieces(pieceSize * grid.count(modes));
  const Block own = packed(source.block(), target.order(),
                           pieces.data() + pieceSize * grid.position(grid.rank(), modes));
  copy(source.block(), own);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, pieces.data(), static_cast<int>(pieceSize),
                MPI_DOUBLE, grid.group(modes));
  copy(own, overlap(target.block(), source.block()));
  detail::unpack(pieces.data(), pieceSize, source, target, modes);
}

EGGWRIGHT_OUTLINED inline void allToAll(Tensor& target, const Tensor& source, Modes gridModes) {
  const Grid& grid = source.grid();
  const Tuple modes(gridModes);
  const Size pieceSize = detail::largestPiece(source, target);
  const Buffer sent(pieceSize * grid.count(modes)), received(pieceSize * grid.count(modes));
  for (int member = 0; member < grid.count(modes); ++member) {
    const int receiver = grid.moved(grid.rank(), modes, member);
    if (receiver == grid.rank()) continue;
    const Block part = overlap(source.block(), target.blockOn(receiver));
    copy(part, packed(part, target.order(), sent.data() + member * pieceSize));
  }
  MPI_Alltoall(sent.data(), static_cast<int>(pieceSize), MPI_DOUBLE, received.data(),
               static_cast<int>(pieceSize), MPI_DOUBLE, grid.group(modes));
  copyLocal(target, source);
  detail::unpack(received.data(), pieceSize, source, target, modes);
}

// Every block moves whole to another process.
EGGWRIGHT_OUTLINED inline void permutation(Tensor& target, const Tensor& source) {
  const Grid& grid = source.grid();
  detail::largestPiece(source, target);
  int receiver = grid.rank(), sender = grid.rank();
  for (std::size_t m = 0; m < source.order().size(); ++m) {
    const Tuple &from = source.distribution()[m], &to = target.distribution()[m];
    receiver = grid.moved(receiver, to, grid.position(grid.rank(), from));
    sender = grid.moved(sender, from, grid.position(grid.rank(), to));
  }
  if (receiver == grid.rank()) return copy(source.block(), target.block());

  const bool transposes = source.order() != target.order();
  const Buffer sent(transposes ? source.block().size() : 0);
  if (transposes) copy(source.block(), packed(source.block(), target.order(), sent.data()));
  MPI_Sendrecv(transposes ? sent.data() : source.block().data,
               static_cast<int>(source.block().size()), MPI_DOUBLE, receiver, 0,
               target.block().data, static_cast<int>(target.block().size()), MPI_DOUBLE, sender, 0,
               grid.communicator(), MPI_STATUS_IGNORE);
}

EGGWRIGHT_OUTLINED inline void reduceScatter(Tensor& target, Update update, const Tensor& source,
                                             Modes gridModes) {
  const Grid& grid = source.grid();
  const Tuple modes(gridModes);
  const Block partial = detail::partialResults(source, target);
  const Buffer sent(detail::messageCount(partial.size()));
  std::vector<int> counts;
  double* next = sent.data();
  for (int member = 0; member < grid.count(modes); ++member) {
    const Block part = overlap(partial, target.blockOn(grid.moved(grid.rank(), modes, member)));
    copy(part, packed(part, target.order(), next));
    counts.push_back(static_cast<int>(part.size()));
    next += part.size();
  }
  const Buffer addend(update == accumulate ? target.block().size() : 0);
  double* const total = update == accumulate ? addend.data() : target.block().data;
  MPI_Reduce_scatter(sent.data(), total, counts.data(), MPI_DOUBLE, MPI_SUM, grid.group(modes));
  if (update == accumulate)
    copy(packed(target.block(), target.order(), total), target.block(), true);
}

EGGWRIGHT_OUTLINED inline void allReduce(Tensor& target, Update update, const Tensor& source,
                                         Modes gridModes) {
  const int count = detail::messageCount(target.block().size());
  const Buffer addend(update == accumulate ? count : 0);
  const Block total = packed(target.block(), target.order(),
                             update == accumulate ? addend.data() : target.block().data);
  copy(detail::partialResults(source, target), total);
  MPI_Allreduce(MPI_IN_PLACE, total.data, count, MPI_DOUBLE, MPI_SUM,
                source.grid().group(gridModes));
  if (update == accumulate) copy(total, target.block(), true);
}

// What the driver needs to know of this target.
struct MpiRuntime {
  using Grid = eggwright::Grid;
  using Tensor = eggwright::Tensor;

  static void start(int& argc, char**& argv) { MPI_Init(&argc, &argv); }
  static void stop() { MPI_Finalize(); }
  static Grid grid(Modes sides) { return Grid(MPI_COMM_WORLD, sides); }
  static Tensor tensor(const Grid& grid, Shape shape, Tuples distribution) {
    return Tensor(grid, shape, distribution);
  }
  static Block block(const Tensor& tensor) { return tensor.block(); }
};

}  // namespace eggwright

#endif

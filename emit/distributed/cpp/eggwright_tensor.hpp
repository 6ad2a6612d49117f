// Eggwright's runtime, MIT licence: a grid of MPI processes, and tensors distributed over it.
#ifndef EGGWRIGHT_TENSOR_HPP
#define EGGWRIGHT_TENSOR_HPP

// MPI's C++ bindings are withdrawn from the standard, slow to compile, and not free of warnings.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <optional>

#include "eggwright_storage.hpp"

namespace eggwright {

using Tuple = std::vector<int>;

// Ranks fill the grid with grid mode 0 varying fastest. Making and destroying one is collective.
class Grid {
 public:
  EGGWRIGHT_OUTLINED Grid(MPI_Comm processes, std::vector<int> sides) : sides_(std::move(sides)) {
    int available;
    MPI_Comm_size(processes, &available);
    Size needed = 1;
    for (int side : sides_) needed *= side;
    if (needed != available)
      throw std::invalid_argument("the grid has " + std::to_string(needed) + " processes, but " +
                                  std::to_string(available) + " were started");
    MPI_Comm_dup(processes, &all_);
    MPI_Comm_rank(all_, &rank_);
  }
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid() {
    int finalized;
    MPI_Finalized(&finalized);
    if (finalized) return;
    for (auto& group : groups_) MPI_Comm_free(&group.second);
    MPI_Comm_free(&all_);
  }

  const std::vector<int>& sides() const { return sides_; }
  int rank() const { return rank_; }
  MPI_Comm communicator() const { return all_; }

  // The number of processes along some grid modes.
  int count(const Tuple& modes) const {
    int processes = 1;
    for (int mode : modes) processes *= sides_.at(mode);
    return processes;
  }

  // Where a rank lies along some grid modes, the first of them varying fastest.
  int position(int rank, const Tuple& modes) const {
    int place = 0;
    for (std::size_t k = modes.size(); k-- > 0;)
      place = place * sides_[modes[k]] + coordinate(rank, modes[k]);
    return place;
  }

  // The rank at the given position along `modes` that otherwise has the coordinates of `rank`.
  int moved(int rank, const Tuple& modes, int place) const {
    for (int mode : modes) {
      rank += (place % sides_[mode] - coordinate(rank, mode)) * stride(mode);
      place /= sides_[mode];
    }
    return rank;
  }

  // The processes that differ from this one only along `modes`, ranked by position.
  EGGWRIGHT_OUTLINED MPI_Comm group(const Tuple& modes) const {
    for (const auto& known : groups_)
      if (known.first == modes) return known.second;
    MPI_Comm split;
    MPI_Comm_split(all_, moved(rank_, modes, 0), position(rank_, modes), &split);
    groups_.emplace_back(modes, split);
    return split;
  }

 private:
  int stride(int mode) const {
    int ranks = 1;
    for (int k = 0; k < mode; ++k) ranks *= sides_[k];
    return ranks;
  }
  int coordinate(int rank, int mode) const { return rank / stride(mode) % sides_[mode]; }

  std::vector<int> sides_;
  MPI_Comm all_;
  int rank_;
  mutable std::vector<std::pair<Tuple, MPI_Comm>> groups_;
};

// Each mode is dealt out element by element over its tuple of grid modes. Storage position k
// holds mode order[k], and position 0 is contiguous. The contents start undefined.
class Tensor {
 public:
  EGGWRIGHT_OUTLINED Tensor(const Grid& grid, Shape shape, Tuples distribution, Modes order = {})
      : Tensor(nullptr, grid, shape, distribution, order) {
    allocate();
  }
  // A temporary of a plan. Its elements may move whenever more is taken from that storage.
  EGGWRIGHT_OUTLINED Tensor(Storage& storage, const Grid& grid, Shape shape, Tuples distribution,
                            Modes order = {}, Allocation allocation = now)
      : Tensor(&storage, grid, shape, distribution, order) {
    if (allocation == now) allocate();
  }
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;
  EGGWRIGHT_OUTLINED ~Tensor() { release(); }

  // Does nothing if there is storage already.
  EGGWRIGHT_OUTLINED void allocate() {
    if (block_.data != nullptr) return;
    (shared_ ? *shared_ : own_.emplace(block_.size())).take(block_.data, block_.size());
  }
  EGGWRIGHT_OUTLINED void release() {
    if (block_.data != nullptr) (shared_ ? *shared_ : *own_).give(block_.data);
    own_.reset();
  }

  const Grid& grid() const { return grid_; }
  const std::vector<Tuple>& distribution() const { return distribution_; }
  const std::vector<int>& order() const { return order_; }

  // The elements on this process.
  const Block& block() const { return block_; }

  // Which elements another rank holds, without data or strides.
  EGGWRIGHT_OUTLINED Block blockOn(int rank) const {
    Block block{nullptr, block_.modes};
    for (std::size_t m = 0; m < block.modes.size(); ++m) {
      const Size length = block.modes[m].length;
      const Size period = grid_.count(distribution_[m]);
      const Size shift = grid_.position(rank, distribution_[m]);
      block.modes[m] = {length, shift, period, progressionLength(shift, period, length), 0};
    }
    return block;
  }

 private:
  EGGWRIGHT_OUTLINED Tensor(Storage* shared, const Grid& grid, Shape shape, Tuples distribution,
                            Modes order)
      : shared_(shared),
        grid_(grid),
        distribution_(distribution.begin(), distribution.end()),
        order_(order) {
    if (shape.size() != distribution.size())
      throw std::invalid_argument("a tensor needs one tuple of grid modes for each mode");
    for (Size length : shape) block_.modes.push_back({length, 0, 1, length, 0});
    while (order_.size() < shape.size()) order_.push_back(static_cast<int>(order_.size()));
    block_ = packed(blockOn(grid.rank()), order_, nullptr);
  }

  Storage* shared_;
  std::optional<Storage> own_;
  const Grid& grid_;
  std::vector<Tuple> distribution_;
  std::vector<int> order_;
  Block block_;
};

inline const Block& blockOf(const Tensor& tensor) { return tensor.block(); }

EGGWRIGHT_OUTLINED inline Operand at(const Tensor& tensor, Modes indices) {
  return Operand(tensor.block(), indices.begin(), indices.size());
}

EGGWRIGHT_OUTLINED inline void expect(const Grid& grid, Modes sides) {
  if (grid.sides() != std::vector<int>(sides))
    throw std::invalid_argument("the grid does not have the sides that the plan was made for");
}

EGGWRIGHT_OUTLINED inline void expect(const Grid& grid, const Tensor& tensor, const char* name,
                                      Shape shape, Tuples distribution) {
  const auto demand = [name](bool holds, const char* what) {
    if (!holds) throw std::invalid_argument(std::string("the tensor ") + name + " must " + what);
  };
  demand(&tensor.grid() == &grid, "be on the grid that is passed with it");
  demand(tensor.block().data != nullptr, "have storage");
  demand(tensor.order().size() == shape.size(), "have the shape that the plan was made for");
  for (std::size_t m = 0; m < shape.size(); ++m) {
    demand(tensor.block().modes[m].length == shape.begin()[m],
           "have the shape that the plan was made for");
    demand(tensor.distribution()[m] == Tuple(distribution.begin()[m]),
           "have the distribution that the plan was made for");
    demand(tensor.order()[m] == static_cast<int>(m), "be in natural local order");
  }
}

}  // namespace eggwright

#endif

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

#include <new>

#include "eggwright_loops.hpp"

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

// Uninitialized doubles that start on a cache line.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Size elements) { reserve(elements); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  // Does nothing if there is storage already.
  void reserve(Size elements) {
    if (data_ == nullptr)
      data_ = static_cast<double*>(::operator new(elements * sizeof(double), alignment));
  }
  void release() {
    ::operator delete(data_, alignment);
    data_ = nullptr;
  }
  double* data() const { return data_; }

 private:
  static constexpr std::align_val_t alignment{64};
  double* data_ = nullptr;
};

// Each mode is dealt out element by element over its tuple of grid modes. Storage position k
// holds mode order[k], and position 0 is contiguous. The contents start undefined.
class Tensor {
 public:
  EGGWRIGHT_OUTLINED Tensor(const Grid& grid, Shape shape, Tuples distribution, Modes order = {})
      : grid_(grid), distribution_(distribution.begin(), distribution.end()), order_(order) {
    if (shape.size() != distribution.size())
      throw std::invalid_argument("a tensor needs one tuple of grid modes for each mode");
    for (Size length : shape) block_.modes.push_back({length, 0, 1, length, 0});
    while (order_.size() < shape.size()) order_.push_back(static_cast<int>(order_.size()));
    block_ = packed(blockOn(grid.rank()), order_, nullptr);
    allocate();
  }
  EGGWRIGHT_OUTLINED ~Tensor() {}

  EGGWRIGHT_OUTLINED void allocate() {
    storage_.reserve(block_.size());
    block_.data = storage_.data();
  }
  EGGWRIGHT_OUTLINED void release() {
    storage_.release();
    block_.data = nullptr;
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
  const Grid& grid_;
  std::vector<Tuple> distribution_;
  std::vector<int> order_;
  Block block_;
  Buffer storage_;
};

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

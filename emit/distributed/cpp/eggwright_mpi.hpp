// Eggwright's runtime, MIT licence: redistributions and reductions as MPI collectives.
//
// A *piece* is what one member of a group has for another. Pieces travel in *rounds*, a box of each
// at a time, so that a small buffer is enough and is still in cache when it is unpacked. Messages
// are packed in the target's local order, so a transposition is paid once, by the sender.
#ifndef EGGWRIGHT_MPI_HPP
#define EGGWRIGHT_MPI_HPP

#include "eggwright_contract.hpp"
#include "eggwright_tensor.hpp"

namespace eggwright {
namespace detail {

// The boxes depend only on figures that all processes share, so all make the same calls.
class Rounds {
 public:
  EGGWRIGHT_OUTLINED Rounds(const Tensor& source, const Tensor& target, Size slot)
      // Rank 0 is first along every tuple, so no piece is larger than the one that it keeps.
      : largest_(overlap(target.blockOn(0), source.blockOn(0))), order_(target.order()) {
    for (const Mode& mode : largest_.modes) sides_.push_back(mode.extent);
    firsts_.resize(sides_.size());
    more_ = largest_.size() > 0;
    // Halves the mode that leaves the longest runs of neighbours in both tensors.
    for (Size elements = largest_.size(); elements > slot;) {
      int best = 0;
      Size longest = 0;
      for (int m : order_) {
        const Size run = std::min(runThrough(m, source.order()), runThrough(m, order_));
        if (sides_[m] == 1 || run < longest) continue;
        longest = run;
        best = m;
      }
      elements /= sides_[best];
      sides_[best] = (sides_[best] + 1) / 2;
      elements *= sides_[best];
    }
  }

  bool more() const { return more_; }
  void next() {
    more_ = false;
    for (int m : order_) {
      more_ = firsts_[m] + sides_[m] < largest_.modes[m].extent;
      firsts_[m] = more_ ? firsts_[m] + sides_[m] : 0;
      if (more_) break;
    }
  }

  // This round's box of the elements of `block` that `other` also describes.
  EGGWRIGHT_OUTLINED Block box(const Block& block, const Block& other) const {
    Block piece = overlap(block, other);
    for (std::size_t m = 0; m < sides_.size(); ++m) clip(piece, m, firsts_[m], sides_[m]);
    return piece;
  }
  int largestBox() const { return static_cast<int>(box(largest_, largest_).size()); }

  // Returns the number of elements.
  EGGWRIGHT_OUTLINED int pack(const Block& box, double* message) const {
    copy(box, packed(box, order_, message));
    return static_cast<int>(box.size());
  }
  EGGWRIGHT_OUTLINED void unpack(double* message, const Block& box, bool adds = false) const {
    copy(packed(box, order_, message), box, adds);
  }

 private:
  Size runThrough(int mode, const std::vector<int>& order) const {
    Size run = sides_[mode];
    for (std::size_t k = 0; order[k] != mode; ++k) run *= sides_[order[k]];
    return run;
  }

  Block largest_;
  const std::vector<int>& order_;
  std::vector<Size> sides_, firsts_;
  bool more_;
};

// The processes that differ from this one only along some grid modes.
struct Group {
  EGGWRIGHT_OUTLINED Group(const Grid& grid, const Tuple& modes)
      : grid(grid), modes(modes), size(grid.count(modes)), own(grid.position(grid.rank(), modes)) {}

  MPI_Comm communicator() const { return grid.group(modes); }
  // Which elements of a tensor a member holds.
  Block blockOf(const Tensor& tensor, int member) const {
    return tensor.blockOn(grid.moved(grid.rank(), modes, member));
  }

  const Grid& grid;
  Tuple modes;
  int size, own;
};

// A block that needs no buffer still goes in parts, which bounds what MPI allocates beside them.
constexpr Size longestPart = 1 << 17;

struct Part {
  Part(const Block& block, Size first)
      : data(block.data + std::min(first, block.size())),
        count(static_cast<int>(std::clamp<Size>(block.size() - first, 0, longestPart))) {}

  double* data;
  int count;
};

// A block of partial results, without its trailing modes of one element.
inline Block partialResults(const Tensor& source, const Tensor& target) {
  Block block = source.block();
  block.modes.resize(target.order().size());
  return block;
}

}  // namespace detail

// Copies the elements that this process holds of both tensors.
EGGWRIGHT_OUTLINED inline void copyLocal(Tensor& target, const Tensor& source) {
  copy(overlap(source.block(), target.block()), overlap(target.block(), source.block()));
}

// The buffer has a slot for each member.
EGGWRIGHT_OUTLINED inline void allGather(Tensor& target, const Tensor& source, Modes gridModes,
                                         const Buffer& buffer) {
  const detail::Group group(source.grid(), gridModes);
  if (group.size == 1) return copyLocal(target, source);
  for (detail::Rounds round(source, target, buffer.size() / group.size); round.more();
       round.next()) {
    const int slot = round.largestBox();
    round.pack(round.box(source.block(), target.block()), buffer.data() + Size{slot} * group.own);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, buffer.data(), slot, MPI_DOUBLE,
                  group.communicator());
    for (int member = 0; member < group.size; ++member)
      round.unpack(buffer.data() + Size{slot} * member,
                   round.box(target.block(), group.blockOf(source, member)));
  }
}

// The buffer has two slots for each other member.
EGGWRIGHT_OUTLINED inline void allToAll(Tensor& target, const Tensor& source, Modes gridModes,
                                        const Buffer& buffer) {
  const detail::Group group(source.grid(), gridModes);
  if (group.size == 1) return copyLocal(target, source);
  const Size half = narrow(buffer.size() / 2, "a message"), slot = half / (group.size - 1);
  double *const sent = buffer.data(), *const received = sent + half;
  std::vector<int> starts(group.size), sentCounts(group.size), receivedCounts(group.size);
  for (detail::Rounds round(source, target, slot); round.more(); round.next()) {
    for (int member = 0; member < group.size; ++member) {
      if (member == group.own) continue;
      starts[member] = static_cast<int>(slot * (member - (member > group.own)));
      sentCounts[member] = round.pack(round.box(source.block(), group.blockOf(target, member)),
                                      sent + starts[member]);
      receivedCounts[member] =
          static_cast<int>(round.box(target.block(), group.blockOf(source, member)).size());
    }
    copy(round.box(source.block(), target.block()), round.box(target.block(), source.block()));
    MPI_Alltoallv(sent, sentCounts.data(), starts.data(), MPI_DOUBLE, received,
                  receivedCounts.data(), starts.data(), MPI_DOUBLE, group.communicator());
    for (int member = 0; member < group.size; ++member)
      if (member != group.own)
        round.unpack(received + starts[member],
                     round.box(target.block(), group.blockOf(source, member)));
  }
}

// Every block moves whole to another process. The buffer has two slots if the local order changes.
EGGWRIGHT_OUTLINED inline void permutation(Tensor& target, const Tensor& source,
                                           const Buffer& buffer) {
  const Grid& grid = source.grid();
  int receiver = grid.rank(), sender = grid.rank();
  for (std::size_t m = 0; m < source.order().size(); ++m) {
    const Tuple &from = source.distribution()[m], &to = target.distribution()[m];
    receiver = grid.moved(receiver, to, grid.position(grid.rank(), from));
    sender = grid.moved(sender, from, grid.position(grid.rank(), to));
  }
  const Block &from = source.block(), &to = target.block();
  if (receiver == grid.rank()) return copy(from, to);

  const auto exchange = [&](double* sent, int sentCount, double* received, int receivedCount) {
    MPI_Sendrecv(sent, sentCount, MPI_DOUBLE, receiver, 0, received, receivedCount, MPI_DOUBLE,
                 sender, 0, grid.communicator(), MPI_STATUS_IGNORE);
  };
  if (source.order() == target.order()) {
    for (Size first = 0; first < source.blockOn(0).size(); first += detail::longestPart) {
      const detail::Part sent(from, first), received(to, first);
      exchange(sent.data, sent.count, received.data, received.count);
    }
    return;
  }
  const Size slot = buffer.size() / 2;
  for (detail::Rounds round(source, target, slot); round.more(); round.next()) {
    const int count = round.pack(round.box(from, from), buffer.data());
    exchange(buffer.data(), count, buffer.data() + slot, static_cast<int>(slot));
    round.unpack(buffer.data() + slot, round.box(to, to));
  }
}

// The buffer has a slot for each member, and one for the sum.
EGGWRIGHT_OUTLINED inline void reduceScatter(Tensor& target, Update update, const Tensor& source,
                                             Modes gridModes, const Buffer& buffer) {
  const detail::Group group(source.grid(), gridModes);
  const Block partial = detail::partialResults(source, target);
  if (group.size == 1) return copy(partial, target.block(), update == accumulate);
  const Size slot = narrow(buffer.size(), "a message") / (group.size + 1);
  double *const sum = buffer.data(), *const sent = sum + slot;
  std::vector<int> counts(group.size);
  for (detail::Rounds round(source, target, slot); round.more(); round.next()) {
    double* next = sent;
    for (int member = 0; member < group.size; ++member)
      next += counts[member] = round.pack(round.box(partial, group.blockOf(target, member)), next);
    MPI_Reduce_scatter(sent, sum, counts.data(), MPI_DOUBLE, MPI_SUM, group.communicator());
    round.unpack(sum, round.box(target.block(), partial), update == accumulate);
  }
}

// The buffer has one slot if the sum is added to the target.
EGGWRIGHT_OUTLINED inline void allReduce(Tensor& target, Update update, const Tensor& source,
                                         Modes gridModes, const Buffer& buffer) {
  const detail::Group group(source.grid(), gridModes);
  const Block partial = detail::partialResults(source, target), &total = target.block();
  if (group.size == 1) return copy(partial, total, update == accumulate);
  const auto sumInPlace = [&group](double* data, int count) {
    MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_DOUBLE, MPI_SUM, group.communicator());
  };
  if (update == overwrite) {
    copy(partial, total);
    for (Size first = 0; first < total.size(); first += detail::longestPart) {
      const detail::Part part(total, first);
      sumInPlace(part.data, part.count);
    }
    return;
  }
  for (detail::Rounds round(source, target, buffer.size()); round.more(); round.next()) {
    sumInPlace(buffer.data(), round.pack(round.box(partial, total), buffer.data()));
    round.unpack(buffer.data(), round.box(total, partial), true);
  }
}

// What the driver needs to know of this target.
struct MpiRuntime {
  using Grid = eggwright::Grid;
  using Tensor = eggwright::Tensor;

  static void start(int&, char**&) {}
  static void stop() {}
  static Grid grid(Modes sides) { return Grid(MPI_COMM_WORLD, sides); }
  static Tensor tensor(const Grid& grid, Shape shape, Tuples distribution) {
    return Tensor(grid, shape, distribution);
  }
  // The most elements that a plan has held on this process, beside its inputs and outputs.
  template <class Plan>
  static std::optional<Size> peak(const Plan& plan) {
    return plan.storage.peak();
  }
};

}  // namespace eggwright

#endif

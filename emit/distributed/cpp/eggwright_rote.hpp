// Eggwright's runtime, MIT licence: our loops over the buffers of ROTE's tensors.
#ifndef EGGWRIGHT_ROTE_HPP
#define EGGWRIGHT_ROTE_HPP

// MPI's C++ bindings are withdrawn from the standard, slow to compile, and not free of warnings.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <optional>
#include <rote.hpp>

#include "eggwright_contract.hpp"

// The library holds these, so instantiating them again would only slow the compiler down.
extern template class rote::DistTensorBase<double>;
extern template class rote::DistTensor<double>;

namespace eggwright {

using RoteTensor = rote::DistTensor<double>;

// The elements on this process, in the order of the tensor's modes.
EGGWRIGHT_OUTLINED inline Block blockOf(const RoteTensor& tensor) {
  Block block{const_cast<double*>(tensor.LockedBuffer()), std::vector<Mode>(tensor.Order())};
  const rote::Permutation order = tensor.LocalPermutation();
  for (rote::Unsigned k = 0; k < tensor.Order(); ++k) {
    const rote::Mode m = order[k];
    block.modes[m] = {tensor.Dimension(m), tensor.ModeShift(m), tensor.ModeStride(m),
                      tensor.LocalDimension(k), tensor.LocalModeStride(k)};
  }
  return block;
}

EGGWRIGHT_OUTLINED inline Operand at(const RoteTensor& tensor, Modes indices) {
  return Operand(blockOf(tensor), indices.begin(), indices.size());
}

// A local redistribution into permuted storage, on which LocalRedistFrom crashes.
EGGWRIGHT_OUTLINED inline void copyLocal(RoteTensor& target, const RoteTensor& source) {
  const Block to = blockOf(target);
  copy(overlap(blockOf(source), to), to);
}

EGGWRIGHT_OUTLINED inline rote::IndexArray letters(const char* indices) {
  const std::string text = indices;
  return rote::IndexArray(text.begin(), text.end());
}

EGGWRIGHT_OUTLINED inline rote::ModeArray modes(Modes list) {
  return rote::ModeArray(list.begin(), list.end());
}

EGGWRIGHT_OUTLINED inline rote::ObjShape shape(Shape extents) {
  rote::ObjShape narrowed;
  for (Size extent : extents) narrowed.push_back(narrow(extent, "a mode"));
  return narrowed;
}

// A tensor with undefined contents. Storage position k holds mode order[k].
class RoteTemporary : public RoteTensor {
 public:
  EGGWRIGHT_OUTLINED RoteTemporary(const rote::Grid& grid, eggwright::Shape extents,
                                   const char* distribution, Modes order = {},
                                   Allocation allocation = now)
      : RoteTensor(std::string(distribution), grid) {
    if (order.size() > 0) SetLocalPermutation(rote::Permutation(modes(order)));
    if (allocation == now) ResizeTo(shape(extents));
  }
  EGGWRIGHT_OUTLINED ~RoteTemporary() {}
};

EGGWRIGHT_OUTLINED inline void expect(const rote::Grid& grid, Modes sides) {
  if (grid.Shape() != modes(sides))
    throw std::invalid_argument("the grid does not have the sides that the plan was made for");
}

// ROTE's local calls check neither distributions nor alignments, and several mishandle views.
EGGWRIGHT_OUTLINED inline void expect(const rote::Grid& grid, const RoteTensor& tensor,
                                      const char* name, Shape extents, const char* distribution) {
  const auto demand = [name](bool holds, const char* what) {
    if (!holds) throw std::invalid_argument(std::string("the tensor ") + name + " must " + what);
  };
  demand(&tensor.Grid() == &grid, "be on the grid that is passed with it");
  demand(tensor.Shape() == shape(extents), "have the shape that the plan was made for");
  demand(tensor.TensorDist() == rote::TensorDistribution(std::string(distribution)),
         "have the distribution that the plan was made for");
  demand(!tensor.Viewing(), "not be a view");
  demand(tensor.LocalStrides() == rote::Dimensions2Strides(tensor.LocalShape()), "be contiguous");
  for (rote::Mode m = 0; m < tensor.Order(); ++m) {
    demand(tensor.ModeAlignment(m) == 0, "have alignment 0");
    demand(tensor.LocalPermutation()[m] == m, "be in natural local order");
  }
}

// What the driver needs to know of this target.
struct RoteRuntime {
  using Grid = rote::Grid;
  using Tensor = RoteTemporary;

  static void start(int& argc, char**& argv) { rote::Initialize(argc, argv); }
  static void stop() { rote::Finalize(); }
  static Grid grid(Modes sides) { return Grid(MPI_COMM_WORLD, modes(sides)); }
  static Tensor tensor(const Grid& grid, Shape extents, Tuples distribution) {
    std::string text;
    Size elements = 1;
    const Size* extent = extents.begin();
    for (Modes tuple : distribution) {
      std::string list;
      Size period = 1;
      for (int mode : tuple) {
        list += (list.empty() ? "" : ",") + std::to_string(mode);
        period *= grid.Dimension(mode);
      }
      text += (text.empty() ? "(" : ",(") + list + ")";
      elements *= progressionLength(0, period, *extent++);
    }
    narrow(elements, "a local block");
    return Tensor(grid, extents, ("[" + text + "]").c_str());
  }
  // ROTE allocates its message buffers out of our sight.
  template <class Plan>
  static std::optional<Size> peak(const Plan&) {
    return std::nullopt;
  }
};

}  // namespace eggwright

#endif

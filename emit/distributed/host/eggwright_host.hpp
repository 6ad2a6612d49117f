// Eggwright's runtime, MIT licence: what stands between a C caller and a plan. It checks the
// arguments, owns the workspace, and turns every exception into a message.
#ifndef EGGWRIGHT_HOST_HPP
#define EGGWRIGHT_HOST_HPP

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "eggwright_math.hpp"

namespace eggwright {
namespace host {

using Shape = std::vector<Index>;

[[noreturn]] inline void refuse(const std::string& cause) { throw std::invalid_argument(cause); }

inline std::string text(const Shape& shape) {
  std::string list;
  for (Index extent : shape) list += (list.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + list + "]";
}

inline double productOf(const Shape& factors) {
  double product = 1;
  for (Index factor : factors) product *= factor;
  return product;
}

// The element at the indices i is `sign` times that at i[permutation[0]], i[permutation[1]], ...
struct Symmetry {
  Shape permutation;
  int sign;
};
using Symmetries = std::vector<Symmetry>;

// Two elements may differ by what rounding explains: a share of the largest finite element.
template <class Real>
void checkSymmetries(const std::string& name, const Real* data, const Shape& shape, const Symmetries& symmetries) {
  if (symmetries.empty()) return;
  const Index length = Index(productOf(shape)), last = shape.size() - 1;
  double largest = 0;
  for (Index at = 0; at < length; ++at)
    if (fabs(data[at]) > largest && fabs(data[at]) < infinity) largest = fabs(data[at]);
  const double tolerance = largest * (sizeof(Real) == 4 ? 1e-5 : 1e-10);
  for (const Symmetry& symmetry : symmetries) {
    Shape steps(shape.size()), indices(shape.size());
    for (Index mode = last, stride = 1; mode >= 0; stride *= shape[mode--]) steps[symmetry.permutation[mode]] = stride;
    for (Index row = 0, image = 0; row < length; row += shape[last]) {
      for (Index at = 0; at < shape[last]; ++at) {
        const double own = data[row + at], other = symmetry.sign * data[image + at * steps[last]];
        if (fabs(own - other) <= tolerance || own == other || (own != own && other != other)) continue;
        indices[last] = at;
        Shape there;
        for (Index mode : symmetry.permutation) there.push_back(indices[mode]);
        refuse("the array " + name + " breaks its symmetry: " + name + text(indices) + " must equal " +
               (there == indices ? "zero" : (symmetry.sign < 0 ? "-" : "") + name + text(there)));
      }
      for (Index mode = last - 1; mode >= 0; --mode) {
        image += steps[mode];
        if (++indices[mode] < shape[mode]) break;
        image -= steps[mode] * shape[mode];
        indices[mode] = 0;
      }
    }
  }
}

// One pass over the arguments of a call. Until a plan is prepared, only its extents and constants count.
class Check {
 public:
  explicit Check(bool isPrepared) : isPrepared_(isPrepared) {}

  // Those of the variable ranges, in order.
  std::vector<int32_t> extents;

  void extent(const std::string& name, Index given, Index kept) {
    const std::string cause = "the extent of " + name + " is " + std::to_string(given);
    if (kept < 1 || kept > INT32_MAX) refuse(cause + ", but must be from 1 to " + std::to_string(INT32_MAX));
    if (given != 0 && given != kept)
      refuse(cause + ", but the plan was prepared for " + std::to_string(kept) + ". Prepare another plan");
    extents.push_back(int32_t(kept));
  }

  // Of an array. No memory holds so many elements, and below that no offset can overflow.
  void length(const Shape& shape) {
    if (productOf(shape) > 0x1p44) refuse("the extents are too large: they need an array of " + text(shape));
  }

  // Of a matrix, or its stride.
  void side(const Shape& factors) {
    if (productOf(factors) > INT32_MAX)
      refuse("the extents are too large: the BLAS cannot count the " + text(factors) + " elements of a side");
  }

  template <class Array>
  void constant(const std::string& name, const Array& given, const Array& kept, const Shape& shape,
                const Symmetries& symmetries = {}) {
    if (given.data && given.data != kept.data)
      refuse("the constant " + name + " is not the array that the plan was prepared with. Prepare another plan");
    add(name, given.data ? given : kept, shape, false);
    if (!isPrepared_) checkSymmetries(name, kept.data, shape, symmetries);
  }

  template <class Array>
  void input(const std::string& name, const Array& given, const Shape& shape, const Symmetries& symmetries = {}) {
    if (!isPrepared_) return;
    add(name, given, shape, false);
    checkSymmetries(name, given.data, shape, symmetries);
  }

  template <class Array>
  void output(const std::string& name, const Array& given, const Shape& shape) {
    if (isPrepared_) add(name, given, shape, true);
  }

 private:
  struct Span {
    std::string name;
    uintptr_t start, end;
  };

  // The outputs come last, so each is compared with all other arrays.
  template <class Array>
  void add(const std::string& name, const Array& array, const Shape& shape, bool isWritten) {
    if (!array.data) refuse("the array " + name + ", of shape " + text(shape) + ", is missing");
    Shape given(std::begin(array.shape), std::end(array.shape));
    while (given.size() > shape.size() && given.back() == 0) given.pop_back();
    if (given != shape)
      refuse("the array " + name + " has shape " + text(given) + ", but must have " + text(shape));
    uintptr_t bytes = sizeof *array.data;
    for (Index extent : shape) bytes *= extent;
    const uintptr_t start = reinterpret_cast<uintptr_t>(array.data), end = start + bytes;
    if (start % sizeof *array.data != 0) refuse("the array " + name + " is not aligned to its elements");
    for (const Span& other : spans_)
      if (isWritten && start < other.end && other.start < end)
        refuse("the output " + name + " overlaps " + other.name + ". Give it storage of its own");
    spans_.push_back({name, start, end});
  }

  bool isPrepared_;
  std::vector<Span> spans_;
};

// Emitted code adds `inspect`, `setUp` and `run`.
template <class Arguments, class Element>
struct Plan {
  Arguments kept{};
  std::vector<int32_t> extents;
  Element* workspace = nullptr;
  std::shared_ptr<void> owner;  // Of the workspace.
  std::atomic<bool> isBusy{false};

  template <class DeviceArray>
  void hold(const std::shared_ptr<DeviceArray>& array) {
    owner = array;
    workspace = array->address;
  }

  void allocate(double length, void (*advise)(void*, size_t)) {
    constexpr size_t line = 64;
    const size_t bytes = length * sizeof(Element) < SIZE_MAX / 2 ? size_t(length) * sizeof(Element) : SIZE_MAX / 2;
    void* start;
    if (posix_memalign(&start, line, std::max(bytes, line)) != 0)
      refuse("there is no memory for a workspace of " + std::to_string(Index(length)) + " elements");
    owner.reset(start, [](void* own) { free(own); });
    advise(start, bytes);
    workspace = static_cast<Element*>(start);
  }
};

template <class Action>
const char* messageOf(Action action) noexcept {
  static thread_local char message[1024];
  try {
    action();
    return nullptr;
  } catch (const std::exception& error) {
    snprintf(message, sizeof message, "%s", error.what());
    return message;
  }
}

template <class Own, class Arguments>
const char* prepare(const char* own, const char* signature, Own** plan, const Arguments* arguments) {
  return messageOf([&] {
    if (!plan) refuse("the place for the plan is NULL");
    *plan = nullptr;
    // With another header the struct may be shorter, so this comes before any look at it.
    if (!signature || strcmp(signature, own) != 0)
      refuse("the caller and the library were built with different headers. Build both again");
    if (!arguments) refuse("the arguments are NULL");
    auto made = std::make_unique<Own>();
    made->kept = *arguments;
    Check check(false);
    made->inspect(*arguments, check);
    made->extents = check.extents;
    made->setUp();
    *plan = made.release();
  });
}

template <class Own, class Arguments>
const char* run(Own* plan, const Arguments* arguments) {
  return messageOf([&] {
    if (!plan) refuse("the plan is NULL. Prepare one first");
    if (!arguments) refuse("the arguments are NULL");
    Check check(true);
    plan->inspect(*arguments, check);
    if (plan->isBusy.exchange(true)) refuse("the plan is in use. Prepare one for each thread");
    const auto finish = [](Own* own) { own->isBusy = false; };
    const std::unique_ptr<Own, decltype(finish)> turn(plan, finish);
    plan->run(*arguments);
  });
}

}  // namespace host
}  // namespace eggwright

#endif

// Eggwright's runtime, MIT licence: what a vertex program is to the processes that hold a graph. Its
// kernels do all arithmetic and no communication, so they are a small library that needs no MPI.
#ifndef EGGWRIGHT_GRAPH_OPERATORS_HPP
#define EGGWRIGHT_GRAPH_OPERATORS_HPP

#include <stddef.h>

#include <utility>

#include "eggwright_math.hpp"

namespace eggwright::graphs {

// One value for each vertex.
struct Column {
  int width;
  // Whether `send` reads it of either end of an edge, and whether a step can change it.
  bool ofSource, ofTarget, isWritten;
};

// The first columns. The program's own fields follow.
enum Fact { idColumn, outDegreeColumn, inDegreeColumn, listensColumn, priorityColumn, firstField };

// The arrays that every kernel is given. Two follow for each column: as sources and as targets have it.
namespace frame {
enum { control, starts, neighbors, weights, list, members, given, inbox, marks, marked, columns };
}

// The doubles in `frame::control`. The program's parameters follow.
namespace slot {
enum { count, found, messages, step, parameters };
}

using Kernel = void (*)(void* const* frame);

// To mark a vertex is to set its bit in `marks`, and to append it to the `found` ones in `marked`. To
// post a message is to mark its target and write it to `inbox`, or else to combine it with the one there.
struct Operators {
  const Column* columns;
  int columnCount, parameterCount, messageWidth;
  bool hasListens, hasPriority;
  // Posts along the rows of the `count` vertices in `list`, and counts the `messages`.
  Kernel push;
  // Posts to each of `count` rows that listens, from its neighbours with a bit in `members`.
  Kernel pull;
  // Posts the `given` messages to the vertices in `list`.
  Kernel merge;
  // Posts the program's `otherwise` to the vertices in `list` that have no message.
  Kernel supply;
  // Hands the vertices in `list` their messages, and marks those that are active next.
  Kernel receive;
  // Computes whether the vertices in `list` listen, and their priorities.
  Kernel assess;
};

namespace detail {

template <class... Arrays, size_t... places>
inline void spread(void (*function)(Arrays*...), void* const* frame, std::index_sequence<places...>) {
  function(static_cast<Arrays*>(frame[places])...);
}

template <class... Arrays>
constexpr std::index_sequence_for<Arrays...> placesOf(void (*)(Arrays*...)) { return {}; }

}  // namespace detail

// A function of typed arrays, as a kernel.
template <auto function>
void kernel(void* const* frame) { detail::spread(function, frame, detail::placesOf(function)); }

}  // namespace eggwright::graphs

#endif

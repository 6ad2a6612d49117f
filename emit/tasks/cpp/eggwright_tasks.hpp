// Eggwright's runtime, MIT licence: all that the printed source of a task graph sees, on any back
// end. A body reaches its runtime only through `Context`, so the two can be compiled apart, and the
// standard headers, which take longer to compile than most graphs, are not needed here.
#ifndef EGGWRIGHT_TASKS_HPP
#define EGGWRIGHT_TASKS_HPP

#include <initializer_list>

#include "eggwright_math.hpp"

namespace eggwright::tasks {

using namespace eggwright;

constexpr int mostRank = 4;

enum class Access : uint8_t { pass, read, write, update };
enum class Type : uint8_t { f64, f32, i32, u8 };
enum class Role : uint8_t { input, output, update, workspace };

constexpr int bytesOf(Type type) { return type == Type::f64 ? 8 : type == Type::u8 ? 1 : 4; }

struct Axis {
  enum Kind { elements, tiles, whole } kind;
  Index value;  // The place of its range, or the extent of a whole axis.
};

// An array, or a family of events, whose type and role mean nothing.
struct Array {
  const char* name;
  Type type;
  Role role;
  int rank;
  const Axis* axes;
};

// One that is no view has the rank 0. An event that is given for a view makes that a slot.
struct Parameter {
  Access access = Access::pass;
  int rank = 0;
  Type type = Type::f64;
};

class Context;

struct TaskKind {
  const char* name;
  int priority;
  bool creates;
  // It makes no block, touches none and returns nothing, so its tasks may start before it has ended.
  bool releasesEarly;
  bool satisfies;  // Whether its body may satisfy any event.
  bool returns;
  int parameterCount;
  const Parameter* parameters;
  uint64_t satisfiable;  // A bit for each parameter that is an event which the body may satisfy.
  void (*body)(Context&);
};

struct Program {
  bool ordersByCreation, hasSlots;
  int rangeCount, arrayCount, familyCount, kindCount, fusibleCount;
  const Array* arrays;
  const Array* families;
  const TaskKind* kinds;  // The first starts the run.
};

struct Made;
struct Event;

// What one task hands to another.
struct Argument {
  enum Kind : int32_t { none, integer, real, tile, whole, made, event, gone } kind;
  int32_t array;
  union {
    Index number;  // An integer, or the row-major place of a tile in its array.
    double value;
    Made* block;
    Event* signal;
    const char* name;  // Of a made block or event, once the task has let go of it.
  };
};

inline Argument integer(Index number) { return {Argument::integer, 0, {number}}; }

inline Argument real(double value) {
  Argument argument{Argument::real, 0, {}};
  argument.value = value;
  return argument;
}

inline Argument whole(int array) { return {Argument::whole, array, {}}; }

struct Range {
  Index extent, tile, tiles;
};

// A tile, a whole array or a made block. Its last axis is contiguous. It has no elements if it is
// only passed on.
template <class Element>
struct View {
  Element* elements;
  Index shape[mostRank], start[mostRank], strides[mostRank - 1];
  Argument handle;

  operator Argument() const { return handle; }
};

// A piece of a message.
struct Text {
  const char* words;
  double number;

  Text(const char* given) : words(given), number(0) {}
  template <class Number>
  Text(Number given) : words(nullptr), number(double(given)) {}
};

using Indices = std::initializer_list<Index>;
using Arguments = std::initializer_list<Argument>;

// The running task. A failure, or the end of the run, leaves its body by an exception.
class Context {
 public:
  const Range& range(int place) const { return ranges[place]; }
  const Argument& argument(int place) const { return given[place]; }

  template <class Element>
  View<Element> view(int place) {
    View<void> found;
    locate(place, found);
    return typed<Element>(found);
  }

  // A new block of zeros.
  template <class Element>
  View<Element> block(const char* name, Type type, Indices shape) {
    View<void> found;
    make(name, type, shape, found);
    return typed<Element>(found);
  }

  virtual Argument tile(int array, Indices at) = 0;
  virtual Argument event(int family, Indices at) = 0;
  virtual Argument newEvent(const char* name) = 0;
  virtual void satisfy(Argument event, Argument block = {}) = 0;
  // A block for its output events, or the output event of a created task, which takes them over.
  virtual void returns(Argument value) = 0;
  virtual void create(int kind, Arguments arguments, Arguments after = {}, Arguments satisfies = {}) = 0;

  [[noreturn, gnu::cold]] void fail(std::initializer_list<Text> message) {
    throwFailure(message);
    __builtin_unreachable();
  }

  void leaveIfStopped() {
    if (__builtin_expect(isSet(stopFlag) | isSet(failureFlag), 0)) throwStop();
  }

 protected:
  friend class Fusion;

  const Range* ranges = nullptr;
  const Index* passesOfLoops = nullptr;
  const Argument* given = nullptr;
  const int32_t *stopFlag = nullptr, *failureFlag = nullptr;
  // Whether a fused loop is running, and whether the next creation joins the task before it.
  bool fusing = false, joins = false;

  ~Context() = default;
  virtual void locate(int place, View<void>& found) = 0;
  virtual void make(const char* name, Type type, Indices shape, View<void>& found) = 0;
  virtual void throwFailure(std::initializer_list<Text> message) = 0;
  virtual void throwStop() = 0;

 private:
  static int32_t isSet(const int32_t* flag) { return __atomic_load_n(flag, __ATOMIC_RELAXED); }

  template <class Element>
  static View<Element> typed(const View<void>& view) {
    const auto& [elements, shape, start, strides, handle] = view;
    return {static_cast<Element*>(elements),
            {shape[0], shape[1], shape[2], shape[3]},
            {start[0], start[1], start[2], start[3]},
            {strides[0], strides[1], strides[2]},
            handle};
  }
};

// Lives as long as a fusible loop runs. What so many passes in a row create becomes one task.
class Fusion {
 public:
  Fusion(Context& creator, int loop) : task(creator), passes(task.fusing ? 0 : task.passesOfLoops[loop]) {
    if (passes > 0) task.fusing = true;
  }
  Fusion(const Fusion&) = delete;
  ~Fusion() {
    if (passes > 0) task.fusing = task.joins = false;
  }

  void nextPass() {
    if (passes == 0 || left-- > 0) return;
    left = passes - 1;
    task.joins = false;
  }

 private:
  Context& task;
  const Index passes;
  Index left = 0;
};

}  // namespace eggwright::tasks

#endif

// Eggwright's runtime, MIT licence: tasks, events and made blocks as a run keeps them, and their names.
#ifndef EGGWRIGHT_TASK_RECORDS_HPP
#define EGGWRIGHT_TASK_RECORDS_HPP

#include <stdio.h>

#include <string>

#include "eggwright_task_geometry.hpp"

namespace eggwright::tasks {

struct Task;

// What a back end may keep with a task, an event or a made block. It starts as zeros.
union Handle {
  uint64_t bits[3];
  void* pointer;
};

// A block that a task has made. It lives while a task holds it, or an event carries it.
struct Made {
  const char* name;
  Type type;
  Box box;
  Index number;  // Among all blocks, after those of the arrays. It is used again once this one is gone.
  void* elements;
  Index holders;
  Handle handle;
};

struct Event {
  const char* name = nullptr;  // If a task has made it, and then it lives while a task holds it.
  Index holders = 0;
  int family = 0;
  Index place = 0;
  bool satisfied = false;
  Index satisfier = -1;
  Argument block{};  // What it carries,
  int giver = 0;     // and the kind of the task that gave it that.
  const Task* promiser = nullptr;  // In a stalled run, a waiting task that might have satisfied it.
  List<Task*, 2> waiters;
  Handle handle{};
};

// Counts one more holder of a made block or a made event, and says whether it is one.
inline bool retain(const Argument& argument) {
  const bool isEvent = argument.kind == Argument::event && argument.signal->name;
  if (!isEvent && argument.kind != Argument::made) return false;
  __atomic_add_fetch(isEvent ? &argument.signal->holders : &argument.block->holders, 1, __ATOMIC_RELAXED);
  return true;
}

// A call of `satisfy`.
struct Signal {
  Event* event;
  Argument block;
};

// A block that a task reads or writes.
struct Use {
  Index block;
  Made* made;  // Null for a block of an array.
  bool writes;
  bool received = false;  // Through a slot. These come last, and are added once the task is ready.
};

// One call of a body.
struct Part {
  int kind;
  Index firstArgument;
};

struct Task {
  // What a back end reads.
  List<Part> parts;         // More than one if it is fused.
  List<Use, 4> uses;        // Each block once. Blocks that it only passes on are not among them.
  List<Task*, 4> follows;   // During `Backend::link`: the tasks that it waits for, which have not ended.
  List<Event*> after;       // During `Backend::link`: the events that it waits for, none yet satisfied.
  List<Event*> satisfies;   // As it ends, with its result.
  bool hasSlots = false;
  int priority = 0;
  Handle handle{};

  List<Argument, 4> arguments;  // Once it is ready, the event in each slot has given way to its block.
  List<Signal> signals;
  Argument result{};
  List<Argument> held;  // The made blocks and events that it keeps alive.
  List<Task*> created;
  Index released = 0;  // How many of those the back end has been given.

  // Tasks are numbered as they start. `age` counts them as the back end is given them.
  Index number = -1, creator = -1, age = 0;
  List<Index, 4> predecessors;
  List<Task*, 4> successors;
  const Task* lastFollower = nullptr;
  Index awaited = 0, references = 1;
  bool ended = false;
  Task *older = nullptr, *newer = nullptr;

  void hold(const Argument& argument) {
    if (retain(argument)) held.push(argument);
  }

  void drop() {
    if (--references == 0) delete this;
  }
};

// As JavaScript writes it, so that all targets give the same messages.
[[gnu::cold]] inline std::string numberText(double number) {
  if (number != number) return "NaN";
  if (number == 0) return "0";
  if (number < 0) return "-" + numberText(-number);
  if (number == infinity) return "Infinity";
  char text[40];
  if (number < 1e15 && number == floor(number)) return snprintf(text, sizeof text, "%.0f", number), text;
  for (int decimals = 0; decimals < 17; ++decimals) {
    snprintf(text, sizeof text, "%.*e", decimals, number);
    if (strtod(text, nullptr) == number) break;
  }
  std::string digits;
  const char* next = text;
  for (; *next != 'e'; ++next)
    if (*next >= '0' && *next <= '9') digits += *next;
  const int point = atoi(next + 1) + 1, length = int(digits.size());
  if (point > 21 || point < -5)
    return (length > 1 ? digits.insert(1, ".") : digits) + (point > 0 ? "e+" : "e") + numberText(point - 1);
  if (point <= 0) return "0." + digits.insert(0, -point, '0');
  return point < length ? digits.insert(point, ".") : digits.append(point - length, '0');
}

struct Names {
  const Program& program;
  const Geometry& geometry;

  [[gnu::cold]] static std::string subscripted(const char* name, const Index* at, Index count) {
    std::string text = name;
    for (Index axis = 0; axis < count; ++axis) (text += axis == 0 ? '[' : ',') += numberText(double(at[axis]));
    return count > 0 ? text + "]" : text;
  }

  [[gnu::cold]] static std::string of(const Parameter& form) {
    static const char* const types[] = {"f64", "f32", "i32", "u8"};
    return form.rank == 0 ? "no block" : types[int(form.type)] + (" of rank " + numberText(form.rank));
  }

  [[gnu::cold]] std::string of(const Event& event) const {
    if (event.name) return event.name;
    const Array& family = program.families[event.family];
    List<Index> at;
    for (int axis = 0; axis < family.rank; ++axis) at.push(0);
    for (Index axis = family.rank - 1, rest = event.place; axis >= 0; --axis) {
      const Index count = geometry.eventsAlong(family.axes[axis]);
      at[axis] = rest % count;
      rest /= count;
    }
    return subscripted(family.name, at.begin(), at.size());
  }

  [[gnu::cold]] std::string of(const Argument& argument) const {
    switch (argument.kind) {
      case Argument::none: return "nothing";
      case Argument::integer: return numberText(double(argument.number));
      case Argument::real: return numberText(argument.value);
      case Argument::whole: return program.arrays[argument.array].name;
      case Argument::made: return argument.block->name;
      case Argument::event: return of(*argument.signal);
      case Argument::gone: return argument.name;
      case Argument::tile: break;
    }
    const Array& array = program.arrays[argument.array];
    const Grid& grid = geometry.arrays[argument.array];
    Index at[mostRank], count = 0;
    grid.split(argument.number, grid.tiles, at);
    for (int axis = 0; axis < array.rank; ++axis)
      if (array.axes[axis].kind != Axis::whole) at[count++] = at[axis];
    return subscripted(array.name, at, count);
  }

  [[gnu::cold]] std::string of(const Task& task, Index part) const {
    const auto [place, firstArgument] = task.parts[part];
    const TaskKind& kind = program.kinds[place];
    std::string text = kind.name;
    if (place == 0) return text;
    text += '(';
    for (int n = 0; n < kind.parameterCount; ++n) (text += n > 0 ? ", " : "") += of(task.arguments[firstArgument + n]);
    return text + ")";
  }

  [[gnu::cold]] std::string of(const Task& task) const {
    const Index more = task.parts.size() - 1;
    return more == 0 ? of(task, 0) : of(task, 0) + " and " + numberText(double(more)) + " more";
  }
};

}  // namespace eggwright::tasks

#endif

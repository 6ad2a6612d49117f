// Eggwright's runtime, MIT licence: serves the body of one running task. It finds the tiles in the
// back end's buffers, and records, fuses and orders the tasks that the body creates.
#ifndef EGGWRIGHT_TASK_BODY_HPP
#define EGGWRIGHT_TASK_BODY_HPP

#include <unistd.h>

#include "eggwright_task_graph.hpp"

namespace eggwright::tasks {

// A creator that never stops would otherwise fill the memory.
constexpr Index mostParts = 20'000'000, mostUses = 30'000'000;

// With a back end's own record, a task takes about 2 KB. Half of the memory is left for the rest.
inline Index mostWaitingTasks() {
  static const Index most = min(2'000'000, max(sysconf(_SC_PHYS_PAGES) / 4096 * sysconf(_SC_PAGESIZE), 100'000));
  return most;
}

// So many tasks keep any workers busy, and a back end's take more memory than ours.
constexpr Index mostReleasedEarly = 1 << 16;

// What the tasks of one creator have done to a block so far, and where the newest of them has it.
struct LedgerEntry {
  Index creator = -1;
  Task *writer = nullptr, *newest = nullptr;
  Index use = 0;
  List<Task*, 2> readers;
};

using Ledger = Table<LedgerEntry>;

class Body final : public Context {
 public:
  struct Stopped {};
  struct Failure {
    std::string message;
  };

  // Which part of the task is running.
  Index part = 0;

  // With no `buffers`, tiles lie in `arrays`. Only a creator needs a ledger.
  Body(Graph& run, Task& running, void* const* wholeArrays, void* const* supplied, Ledger* lent, const int32_t* stop)
      : graph(run), program(run.program), task(running), arrays(wholeArrays), buffers(supplied), ledger(lent) {
    ranges = graph.geometry.ranges.begin();
    passesOfLoops = graph.geometry.passesOfLoops;
    stopFlag = stop;
    failureFlag = &graph.failed;
  }

  ~Body() { freeCopies(); }

  void run(bool mayReleaseEarly) {
    for (; part < task.parts.size(); ++part) {
      kind = &program.kinds[task.parts[part].kind];
      given = &task.arguments[task.parts[part].firstArgument];
      leaveIfStopped();
      releasesEarly = mayReleaseEarly && kind->releasesEarly && kind->creates;
      // A failure of its own would have come before those of its tasks, so it runs on.
      if (releasesEarly) failureFlag = stopFlag;
      kind->body(*this);
      freeCopies();
    }
    orderNewest();
  }

 private:
  Graph& graph;
  const Program& program;
  Task& task;
  void* const* const arrays;
  void* const* const buffers;
  Ledger* const ledger;
  const TaskKind* kind = nullptr;
  bool releasesEarly = false;
  Index partsCreated = 0, usesCreated = 0, lastUse = 0;
  List<void*> copies;

  void freeCopies() {
    while (!copies.empty()) free(copies.pop());
  }

  // The parts of a fused task tend to go through its blocks in order.
  void* bufferOf(Index block) {
    while (task.uses[lastUse].block != block) lastUse = lastUse + 1 < task.uses.size() ? lastUse + 1 : 0;
    return buffers[lastUse];
  }

  void locate(int place, View<void>& found) override {
    const Argument& argument = given[place];
    const bool touches = kind->parameters[place].access != Access::pass;
    if (argument.kind == Argument::made) {
      const Made& made = *argument.block;
      found = viewWithin(made.box, !touches ? nullptr : buffers ? bufferOf(made.number) : made.elements, made.box);
    } else {
      const Grid& grid = graph.geometry.arrays[argument.array];
      const Box box = argument.kind == Argument::whole ? grid.whole : grid.tileBox(argument.number);
      if (!touches || !buffers) {
        found = viewWithin(grid.whole, touches ? arrays[argument.array] : nullptr, box);
      } else if (argument.kind == Argument::whole) {
        found = viewWithin(box, gather(grid), box);
      } else {
        const Index block = grid.blockOfTile(argument.number);
        found = viewWithin(grid.blockBox(block), bufferOf(block), box);
      }
    }
    found.handle = argument;
  }

  void* gather(const Grid& grid) {
    if (grid.blockCount == 1) return bufferOf(grid.firstBlock);
    copies.push(malloc(max(grid.whole.bytes(), 1)));
    if (!copies.back()) throw std::bad_alloc();
    for (Index block = grid.firstBlock; block < grid.firstBlock + grid.blockCount; ++block) {
      const Box box = grid.blockBox(block);
      copyBox(box, box, bufferOf(block), grid.whole, copies.back());
    }
    return copies.back();
  }

  void make(const char* name, Type type, Indices shape, View<void>& found) override {
    Box box{0, bytesOf(type), {}, {}};
    double bytes = box.elementBytes;
    for (Index extent : shape) {
      box.shape[box.rank++] = extent;
      bytes *= extent < 0 ? notANumber : double(extent);
    }
    Made made{name, type, box, 0, nullptr, 0, {}};
    if (bytes < 0x1p53) made.elements = graph.backend.allocate(made);
    if (!made.elements) failForShape(shape);
    memset(made.elements, 0, box.bytes());
    found = viewWithin(box, made.elements, box);
    found.handle = graph.enter(task, made);
  }

  [[gnu::cold]] void failForShape(Indices shape) {
    std::string text;
    for (Index extent : shape) (text += text.empty() ? "" : ", ") += numberText(double(extent));
    fail({"cannot make a block of shape [", text.c_str(), "]"});
  }

  [[gnu::cold]] void failOutside(const char* what, const char* name, Indices at) {
    fail({"there is no ", what, Names::subscripted(name, at.begin(), at.size()).c_str()});
  }

  Argument tile(int array, Indices at) override {
    const Array& declared = program.arrays[array];
    const Grid& grid = graph.geometry.arrays[array];
    const Index* next = at.begin();
    Index place = 0;
    for (int axis = 0; axis < declared.rank; ++axis) {
      if (declared.axes[axis].kind == Axis::whole) continue;
      if (*next < 0 || *next >= grid.tiles[axis]) failOutside("tile ", declared.name, at);
      place = place * grid.tiles[axis] + *next++;
    }
    return {Argument::tile, array, {place}};
  }

  static Argument handleOf(Event* event) {
    Argument handle{Argument::event, 0, {}};
    handle.signal = event;
    return handle;
  }

  Argument event(int family, Indices at) override {
    const Array& declared = program.families[family];
    const Axis* axis = declared.axes;
    Index place = 0;
    for (Index index : at) {
      const Index count = graph.geometry.eventsAlong(*axis++);
      if (index < 0 || index >= count) failOutside("event ", declared.name, at);
      place = place * count + index;
    }
    return handleOf(&graph.member(family, place));
  }

  Argument newEvent(const char* name) override {
    const Argument handle = handleOf(new Event);
    handle.signal->name = name;
    task.hold(handle);
    return handle;
  }

  Argument carried(const Argument& block) {
    if (block.kind == Argument::whole) fail({"an event cannot carry all of the array ", program.arrays[block.array].name});
    return block;
  }

  void satisfy(Argument event, Argument block) override {
    task.hold(event);
    task.signals.push({event.signal, carried(block)});
  }

  void returns(Argument value) override {
    if (value.kind != Argument::event) return void(task.result = carried(value));
    // An output event comes first among those that its task satisfies.
    Task** heir = &task.created.back();
    while ((*heir)->satisfies.empty() || (*heir)->satisfies[0] != value.signal) --heir;
    List<Event*>& owed = (*heir)->satisfies;
    // If only these two tasks have it, it is dropped, or a loop of tail calls would gather them all.
    if (value.signal->holders == 2) memmove(&owed[0], &owed[1], (owed.size() - 1) * sizeof(Event*)), owed.pop();
    for (Event* event : task.satisfies) (*heir)->hold(handleOf(event)), owed.push(event);
    task.satisfies.truncate();
  }

  void create(int place, Arguments arguments, Arguments after, Arguments satisfies) override {
    const TaskKind& created = program.kinds[place];
    if (++partsCreated > mostParts) failForTooMany(mostParts, " before fusion");
    if (usesCreated > mostUses) failForTooMany(mostUses, " dependences");
    if (!joins) openTask(created.priority);
    joins = fusing;
    Task& child = *task.created.back();
    if (created.priority > child.priority) child.priority = created.priority;
    child.parts.push({place, child.arguments.size()});
    for (const Argument& event : after) child.hold(event), child.after.push(event.signal);
    for (const Argument& event : satisfies) child.hold(event), child.satisfies.push(event.signal);
    const Parameter* taken = created.parameters;
    for (const Argument& argument : arguments) {
      child.arguments.push(argument);
      child.hold(argument);
      if (argument.kind == Argument::event && taken->rank > 0) child.after.push(argument.signal), child.hasSlots = true;
      else if (taken->access != Access::pass) useAll(child, argument, taken->access != Access::read);
      ++taken;
    }
  }

  [[gnu::cold]] void failForTooMany(Index limit, const char* unit) {
    fail({"too many tasks are waiting (the limit is ", limit, unit, "). Create them in rounds, or choose larger tiles"});
  }

  void openTask(int priority) {
    leaveIfStopped();
    orderNewest();
    // Those released early count until the creator ends, as they would have waited till then.
    const Index count = task.created.size(), live = __atomic_load_n(&graph.live, __ATOMIC_RELAXED);
    if (count + max(live - task.released, 0) > mostWaitingTasks()) failForTooMany(mostWaitingTasks(), "");
    if (releasesEarly) graph.releaseCreated(task, min(count, task.released + mostReleasedEarly - live));
    Task* const child = new Task;
    child->creator = task.number;
    child->priority = priority;
    child->references = 2;
    task.created.push(child);
  }

  void useAll(Task& child, const Argument& argument, bool writes) {
    if (writes && graph.isConstant(argument)) fail({graph.names.of(argument).c_str(), " may only be read"});
    if (argument.kind != Argument::whole) return use(child, graph.useOf(argument, writes));
    const Grid& grid = graph.geometry.arrays[argument.array];
    for (Index block = 0; block < grid.blockCount; ++block) use(child, {grid.firstBlock + block, nullptr, false});
  }

  void use(Task& child, Use wanted) {
    LedgerEntry& entry = (*ledger)[wanted.block];
    if (entry.creator != task.number) {
      entry.creator = task.number;
      entry.writer = entry.newest = nullptr;
      entry.readers.truncate();
    }
    if (entry.newest == &child) {
      child.uses[entry.use].writes |= wanted.writes;
    } else {
      entry.newest = &child;
      entry.use = child.uses.size();
      child.uses.push(wanted);
      ++usesCreated;
    }
  }

  // Once a task has all its parts: a reader follows the last writer, and a writer the readers since.
  void orderNewest() {
    if (task.created.empty() || !program.ordersByCreation) return;
    Task& child = *task.created.back();
    const auto follow = [&](Task* earlier) {
      if (!earlier || earlier->lastFollower == &child) return;
      earlier->lastFollower = &child;
      child.follows.push(earlier);
    };
    for (const Use& used : child.uses) {
      LedgerEntry& entry = (*ledger)[used.block];
      if (!used.writes || entry.readers.empty()) follow(entry.writer);
      if (!used.writes) {
        entry.readers.push(&child);
        continue;
      }
      for (Task* reader : entry.readers) follow(reader);
      entry.readers.truncate();
      entry.writer = &child;
    }
  }

  [[gnu::cold]] void throwFailure(std::initializer_list<Text> message) override {
    std::string text;
    for (const Text& piece : message) text += piece.words ? piece.words : numberText(piece.number);
    throw Failure{text};
  }

  [[gnu::cold]] void throwStop() override { throw Stopped{}; }
};

}  // namespace eggwright::tasks

#endif

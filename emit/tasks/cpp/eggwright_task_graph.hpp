// Eggwright's runtime, MIT licence: the graph of one run as it unfolds, and what it asks of a back end.
//
// The graph chooses no task and starts no thread. It tells the back end what each new task waits for,
// and counts along, so that it knows when nothing can start any more.
#ifndef EGGWRIGHT_TASK_GRAPH_HPP
#define EGGWRIGHT_TASK_GRAPH_HPP

#include <time.h>

#include "eggwright_task_faults.hpp"

namespace eggwright::tasks {

// A back end is called from any of its workers. Where the graph's lock is held, it must neither wait
// for a task nor call the run.
class Backend {
 public:
  // With the lock, for each task, and for those of one creator in the order of their creation. Only
  // now do `task.follows` and `task.after` say what it waits for.
  virtual void link(Task&) {}
  // Straight after that, without the lock.
  virtual void submit(Task&) {}
  // With the lock, once it waits for nothing more, and its slots are filled.
  virtual void ready(Task&) {}
  // With the lock, at most once for an event. After a failure, for all that tasks still wait for.
  virtual void satisfy(Event&) {}
  // Without the lock: storage for `made.box.bytes()`, or null. The run clears it.
  virtual void* allocate(Made& made) { return malloc(max(made.box.bytes(), 1)); }
  // With the lock, as the last task ends that holds it or can name an event which carries it.
  virtual void release(Made& made) { free(made.elements); }
  // With the lock, as the last task ends, after a failure too.
  virtual void finish() {}

 protected:
  ~Backend() = default;
};

inline double now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

class Graph {
 public:
  const Program& program;
  const Geometry geometry;
  const Names names{program, geometry};

  Graph(const Program& given, const Index* layout, Backend& chosen)
      : program(given), geometry(given, layout), backend(chosen) {
    Index count = 0;
    for (int place = 0; place < program.familyCount; ++place) {
      const Array& family = program.families[place];
      Index members = 1;
      for (int axis = 0; axis < family.rank; ++axis) members *= geometry.eventsAlong(family.axes[axis]);
      firstEvents.push(count);
      count += members;
    }
  }

  // Hands the first task to the back end.
  void start() {
    Task* const first = new Task;
    first->parts.push({0, 0});
    admit(*first);
  }

  // Numbers a task that waits for nothing more, and looks for races.
  void begin(Task& task) {
    SpinLock::Held held(lock);
    task.number = started++;
    if (hasFailed()) return;
    const std::string race = races.check(task, live == 1);
    if (!race.empty()) record(race, task);
  }

  // The part of `end` that lets other tasks go on. A back end may call it first.
  void settle(Task& task) {
    SpinLock::Held held(lock);
    settleWithLock(task);
  }

  // Hands on what it has created, satisfies its events, and frees it.
  void end(Task& task) {
    releaseCreated(task, task.created.size());
    SpinLock::Held held(lock);
    for (Index n = 0; n < task.created.size(); ++n) {
      if (n >= task.released) retire(*task.created[n]);
      task.created[n]->drop();
    }
    if (!task.ended) settleWithLock(task);
    (task.older ? task.older->newer : oldest) = task.newer;
    (task.newer ? task.newer->older : newest) = task.older;
    __atomic_store_n(&live, live - 1, __ATOMIC_RELAXED);
    retire(task);
    if (--active > 0) return;
    if (live > 0) return drain();
    finished = now();
    while (!keptByFamilies.empty()) letGo(keptByFamilies.pop());
    backend.finish();
  }

  // The first failure stands. From then on no body starts, and so the tasks that are left soon end.
  [[gnu::cold]] void fail(const std::string& message, const Task& task) {
    SpinLock::Held held(lock);
    // Had this task not released its tasks early, it would have failed before any of them began.
    if (task.released > 0 && task.number < culprit) failure.clear();
    record(message, task);
  }

  // Numbers and counts a new block, which its maker then holds.
  Argument enter(Task& maker, const Made& made) {
    Argument handle{Argument::made, 0, {}};
    handle.block = new Made(made);
    maker.hold(handle);
    SpinLock::Held held(lock);
    handle.block->number = spareNumbers.empty() ? geometry.blockCount + madeCount++ : spareNumbers.pop();
    mostMadeBytes = max(mostMadeBytes, madeBytes += made.box.bytes());
    return handle;
  }

  // For a tile or a made block.
  Use useOf(const Argument& view, bool writes) const {
    if (view.kind == Argument::made) return {view.block->number, view.block, writes};
    return {geometry.arrays[view.array].blockOfTile(view.number), nullptr, writes};
  }

  // Those that are not filled yet. A task that has any is not fused.
  template <class Visit>
  void forEachSlot(Task& task, Visit visit) const {
    const TaskKind& kind = program.kinds[task.parts[0].kind];
    for (int n = 0; task.hasSlots && n < kind.parameterCount; ++n)
      if (kind.parameters[n].rank > 0 && task.arguments[n].kind == Argument::event) visit(task.arguments[n], kind.parameters[n]);
  }

  bool hasFailed() const { return __atomic_load_n(&failed, __ATOMIC_RELAXED); }

 protected:
  friend class Body;

  Backend& backend;
  SpinLock lock;
  Index started = 0;
  // The tasks that the back end has and that have not ended, and those of them that wait for nothing.
  Index live = 0, active = 0;
  // The bytes of the made blocks that live, and the most that these have been.
  Index madeBytes = 0, mostMadeBytes = 0;
  std::string failure;
  double finished = 0;
  // Running bodies poll it, so it shares no cache line with what changes.
  alignas(64) int32_t failed = 0;

  void releaseCreated(Task& creator, Index count) {
    while (creator.released < count && !hasFailed()) admit(*creator.created[creator.released++]);
  }

  Event& member(int family, Index place) {
    SpinLock::Held held(lock);
    Event& event = events[firstEvents[family] + place];
    if (event.place != place || event.family != family) event.family = family, event.place = place;
    return event;
  }

  bool isConstant(const Argument& view) const {
    return view.kind == Argument::whole || (view.kind == Argument::tile && program.arrays[view.array].role == Role::input);
  }

 private:
  Index culprit = -1, madeCount = 0, admitted = 0;
  List<Index> firstEvents, spareNumbers;
  Table<Event> events;
  // Any task may yet name an event of a family, so its block lives to the end.
  List<Argument> keptByFamilies;
  Races races{names};
  Task *oldest = nullptr, *newest = nullptr;

  [[gnu::cold]] void record(const std::string& message, const Task& task) {
    if (!failure.empty()) return;
    failure = message;
    culprit = task.number;
    __atomic_store_n(&failed, 1, __ATOMIC_RELAXED);
  }

  void admit(Task& task) {
    {
      SpinLock::Held held(lock);
      task.predecessors.push(task.creator);
      Index kept = 0;
      for (Task* earlier : task.follows) {
        if (earlier->ended) task.predecessors.push(earlier->number);
        else (task.follows[kept++] = earlier)->successors.push(&task);
      }
      task.follows.truncate(kept);
      kept = 0;
      for (Event* event : task.after) {
        if (event->satisfied) task.predecessors.push(event->satisfier);
        else if (event->waiters.empty() || event->waiters.back() != &task) (task.after[kept++] = event)->waiters.push(&task);
      }
      task.after.truncate(kept);
      task.awaited = task.follows.size() + task.after.size();
      task.age = admitted++;
      task.older = newest;
      newest = (newest ? newest->newer : oldest) = &task;
      __atomic_store_n(&live, live + 1, __ATOMIC_RELAXED);
      backend.link(task);
      if (task.awaited == 0) makeReady(task);
    }
    backend.submit(task);
  }

  void settleWithLock(Task& task) {
    for (const auto& [event, block] : task.signals) give(task, *event, block);
    for (Event* event : task.satisfies) give(task, *event, task.result);
    for (Task* later : task.successors) arrive(*later, task.number);
    task.ended = true;
  }

  void give(const Task& task, Event& event, const Argument& block) {
    if (event.satisfied)
      return record("task " + names.of(task) + " satisfies the event " + names.of(event) + " a second time", task);
    event.block = block;
    event.giver = task.parts[0].kind;
    if (retain(block) && !event.name) keptByFamilies.push(block);
    satisfy(event, task.number);
  }

  // Why a slot cannot take what its event carries, if so.
  std::string misfit(const Event& event, const Parameter& slot) const {
    const Argument& block = event.block;
    Parameter given;
    if (block.kind == Argument::made) given = {slot.access, block.block->box.rank, block.block->type};
    if (block.kind == Argument::tile) given = {slot.access, program.arrays[block.array].rank, program.arrays[block.array].type};
    if (given.rank != slot.rank || given.type != slot.type)
      return "the event " + names.of(event) + " must carry " + names.of(slot) + ", but " +
             program.kinds[event.giver].name + " satisfied it with " + names.of(given);
    return slot.access > Access::read && isConstant(block) ? names.of(block) + " may only be read" : "";
  }

  // All are checked before any is filled, so that a failure names the task as it was created.
  void fillSlots(Task& task) {
    forEachSlot(task, [&](const Argument& given, const Parameter& slot) {
      const std::string problem = misfit(*given.signal, slot);
      if (!problem.empty()) record("task " + names.of(task) + " failed: " + problem, task);
    });
    if (hasFailed()) return;
    forEachSlot(task, [&](Argument& given, const Parameter& slot) {
      task.hold(given = given.signal->block);
      if (slot.access == Access::pass) return;
      Use wanted = useOf(given, slot.access != Access::read);
      for (Use& use : task.uses)
        if (use.block == wanted.block) return void(use.writes |= wanted.writes);
      wanted.received = true;
      task.uses.push(wanted);
    });
  }

  void makeReady(Task& task) {
    if (task.hasSlots) fillSlots(task);
    ++active;
    backend.ready(task);
  }

  void arrive(Task& task, Index from) {
    task.predecessors.push(from);
    if (--task.awaited == 0) makeReady(task);
  }

  void satisfy(Event& event, Index satisfier) {
    event.satisfied = true;
    event.satisfier = satisfier;
    for (Task* waiter : event.waiters) arrive(*waiter, satisfier);
    backend.satisfy(event);
    event.waiters.truncate();
  }

  // Every stall goes through an event, so to satisfy them all lets the waiting tasks end.
  [[gnu::cold]] void drain() {
    if (!hasFailed()) record(describeStall(names, oldest), *oldest);
    for (Task* task = oldest; task; task = task->newer)
      for (Event* event : task->after)
        if (!event->satisfied) satisfy(*event, -1);
  }

  // The task may be named in a message later, when its made blocks and events are gone.
  void retire(Task& task) {
    if (!task.held.empty())
      for (Argument& argument : task.arguments) {
        const bool isEvent = argument.kind == Argument::event && argument.signal->name;
        if (!isEvent && argument.kind != Argument::made) continue;
        argument.name = isEvent ? argument.signal->name : argument.block->name;
        argument.kind = Argument::gone;
      }
    for (const Argument& held : task.held) letGo(held);
    task.drop();
  }

  void letGo(const Argument& held) {
    Index& holders = held.kind == Argument::made ? held.block->holders : held.signal->holders;
    if (__atomic_sub_fetch(&holders, 1, __ATOMIC_ACQ_REL) > 0) return;
    if (held.kind == Argument::event) {
      if (held.signal->block.kind == Argument::made) letGo(held.signal->block);
      delete held.signal;
      return;
    }
    races.forget(*held.block);
    backend.release(*held.block);
    madeBytes -= held.block->box.bytes();
    spareNumbers.push(held.block->number);
    delete held.block;
  }
};

}  // namespace eggwright::tasks

#endif

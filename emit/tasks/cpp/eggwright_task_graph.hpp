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
  // With the lock, once it waits for nothing more: for a back end that does not follow the edges.
  virtual void ready(Task&) {}
  // With the lock, at most once for an event. After a failure, for all that tasks still wait for.
  virtual void satisfy(Event&) {}
  // Without the lock: storage for `made.box.bytes()`, or null. The run clears it.
  virtual void* allocate(Made& made) { return malloc(max(made.box.bytes(), 1)); }
  // With the lock, as the last task that holds it ends.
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
    backend.finish();
  }

  // The first failure stands. From then on no body starts, and so the tasks that are left soon end.
  [[gnu::cold]] void fail(const std::string& message, const Task& task) {
    SpinLock::Held held(lock);
    // Had this task not released its tasks early, it would have failed before any of them began.
    if (task.released > 0 && task.number < culprit) failure.clear();
    record(message, task);
  }

  bool hasFailed() const { return __atomic_load_n(&failed, __ATOMIC_RELAXED); }

 protected:
  friend class Body;

  Backend& backend;
  SpinLock lock;
  Index started = 0;
  // The tasks that the back end has and that have not ended, and those of them that wait for nothing.
  Index live = 0, active = 0;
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

  Index numberForMade() {
    SpinLock::Held held(lock);
    return spareNumbers.empty() ? geometry.blockCount + madeCount++ : spareNumbers.pop();
  }

 private:
  Index culprit = -1, madeCount = 0, admitted = 0;
  List<Index> firstEvents, spareNumbers;
  Table<Event> events;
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
    for (Event* event : task.satisfies) {
      if (!event->satisfied) satisfy(*event, task.number);
      else record("task " + names.of(task) + " satisfies the event " + names.of(*event) + " a second time", task);
    }
    for (Task* later : task.successors) arrive(*later, task.number);
    task.ended = true;
  }

  void makeReady(Task& task) {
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
    for (const Argument& held : task.held) {
      Index& holders = held.kind == Argument::made ? held.block->holders : held.signal->holders;
      if (__atomic_sub_fetch(&holders, 1, __ATOMIC_ACQ_REL) > 0) continue;
      if (held.kind == Argument::event) {
        delete held.signal;
        continue;
      }
      races.forget(*held.block);
      if (held.block->elements) backend.release(*held.block);
      spareNumbers.push(held.block->number);
      delete held.block;
    }
    task.drop();
  }
};

}  // namespace eggwright::tasks

#endif

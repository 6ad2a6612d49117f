// Eggwright's runtime, MIT licence: finds tasks that nothing orders, and says why a run has stalled.
// Neither depends on the schedule, since both look only at the edges of the graph.
#ifndef EGGWRIGHT_TASK_FAULTS_HPP
#define EGGWRIGHT_TASK_FAULTS_HPP

#include "eggwright_task_records.hpp"

namespace eggwright::tasks {

// The edges among the tasks that have started, to tell whether one precedes the newest.
//
// A search back from the newest task settles that, but may go far. So a creator, as it starts,
// claims all that precedes it and is not yet claimed. A task precedes its claimant, and that one's
// claimant, and so on, and the last of these is most often the creator of the task that asks.
class History {
 public:
  // All tasks below this number precede every task that is yet to start.
  Index first = 0;

  void add(const Task& task, bool creates) {
    nodes.push({edges.size(), -1, -1, -1});
    for (Index earlier : task.predecessors)
      if (earlier >= first) edges.push(earlier);
    ++unclaimed;
    if (creates) claim(task.number);
    queue.truncate();
    queue.push(newest = node(task.number).reachedFrom = task.number);
    searched = 0;
  }

  // `followers` are known to follow it, so to reach one is as good. The search goes on where it
  // stopped for the last question.
  bool precedesNewest(Index task, const Index* followers = nullptr, Index count = 0) {
    if (task < first) return true;
    const Index claimant = node(task).claimant, last = lastClaimant(task);
    for (;;) {
      if (reached(task) || reached(claimant) || reached(last)) return true;
      for (Index n = 0; n < count; ++n)
        if (reached(followers[n])) return true;
      if (searched == queue.size()) return false;
      forEachEdge(queue[searched++], [&](Index earlier) {
        if (!reached(earlier)) queue.push(earlier);
        node(earlier).reachedFrom = newest;
      });
    }
  }

  // For when the newest task is the only one that has not ended, so that all others will follow it.
  void forgetIfAllPrecede() {
    if (unclaimed > 1) return;
    first += nodes.size();
    unclaimed = 0;
    nodes.truncate();
    edges.truncate();
  }

 private:
  struct Node {
    Index firstEdge, claimant, shortcut, reachedFrom;
  };

  List<Node> nodes;
  List<Index> edges, queue;
  Index unclaimed = 0, newest = -1, searched = 0;

  Node& node(Index task) { return nodes[task - first]; }
  bool reached(Index task) { return task >= first && node(task).reachedFrom == newest; }

  template <class Visit>
  void forEachEdge(Index task, Visit visit) {
    const Index end = task + 1 - first < nodes.size() ? node(task + 1).firstEdge : edges.size();
    for (Index edge = node(task).firstEdge; edge < end; ++edge) visit(edges[edge]);
  }

  void claim(Index creator) {
    queue.truncate();
    for (queue.push(creator); !queue.empty();)
      forEachEdge(queue.pop(), [&](Index earlier) {
        if (node(earlier).claimant >= 0) return;
        node(earlier).claimant = node(earlier).shortcut = creator;
        --unclaimed;
        queue.push(earlier);
      });
  }

  Index lastClaimant(Index task) {
    Index last = task;
    while (node(last).shortcut >= 0) last = node(last).shortcut;
    while (task != last) {
      const Index next = node(task).shortcut;
      node(task).shortcut = last;
      task = next;
    }
    return last;
  }
};

// For each tile and made block, the last task that wrote it and those that have read it since.
class Races {
 public:
  explicit Races(const Names& given) : names(given), program(given.program), geometry(given.geometry) {
    // The tasks of one creator are ordered wherever they conflict, but for their slots.
    possible = !program.ordersByCreation || program.hasSlots;
    for (int kind = 1; kind < program.kindCount; ++kind) possible |= program.kinds[kind].creates;
  }

  ~Races() {
    tiles.forEach([](Tile& tile) { clear(tile); });
  }

  // Takes each task as it starts, and gives a message if it races with an earlier one.
  std::string check(Task& task, bool isAlone) {
    if (!possible) return {};
    const bool creates = program.kinds[task.parts[0].kind].creates;
    history.add(task, creates);
    std::string message;
    for (Index part = 0; part < task.parts.size(); ++part) {
      const TaskKind& kind = program.kinds[task.parts[part].kind];
      for (int n = 0; n < kind.parameterCount; ++n) {
        const Access access = kind.parameters[n].access;
        if (access == Access::pass) continue;
        const Argument& argument = task.arguments[task.parts[part].firstArgument + n];
        if (!touchAll({&task, part}, argument, access != Access::read, message)) return message;
      }
    }
    if (creates && isAlone) history.forgetIfAllPrecede();
    return message;
  }

  void forget(const Made& made) {
    if (possible) clear(tileOf(made));
  }

 private:
  struct Toucher {
    Task* task;
    Index part;
  };

  struct Tile {
    Toucher writer{};
    List<Toucher, 2> readers;
  };

  const Names& names;
  const Program& program;
  const Geometry& geometry;
  bool possible;
  History history;
  Table<Tile> tiles;

  Tile& tileOf(const Made& made) { return tiles[geometry.tileCount + made.number - geometry.blockCount]; }

  static void clear(Tile& tile) {
    if (tile.writer.task) tile.writer.task->drop();
    tile.writer.task = nullptr;
    while (!tile.readers.empty()) tile.readers.pop().task->drop();
  }

  bool touchAll(Toucher now, Argument argument, bool writes, std::string& message) {
    if (argument.kind == Argument::made) return touch(now, tileOf(*argument.block), argument, writes, message);
    if (program.arrays[argument.array].role == Role::input) return true;
    const Grid& grid = geometry.arrays[argument.array];
    const Index end = argument.kind == Argument::whole ? grid.tileCount : argument.number + 1;
    for (argument.kind = Argument::tile; argument.number < end; ++argument.number)
      if (!touch(now, tiles[grid.firstTile + argument.number], argument, writes, message)) return false;
    return true;
  }

  bool plainlyOrdered(const Task& earlier, const Task& task) const {
    const bool areSiblings = earlier.creator == task.creator && !earlier.hasSlots && !task.hasSlots;
    return &earlier == &task || (program.ordersByCreation && areSiblings);
  }

  bool followsWriter(const Task& task, const Tile& tile) {
    if (!tile.writer.task || plainlyOrdered(*tile.writer.task, task)) return true;
    // The latest readers follow the writer, and are nearer if it wrote long ago.
    constexpr Index few = 4;
    Index readers[few];
    const Index count = min(few, tile.readers.size());
    for (Index n = 0; n < count; ++n) readers[n] = tile.readers[tile.readers.size() - 1 - n].task->number;
    return history.precedesNewest(tile.writer.task->number, readers, count);
  }

  bool touch(Toucher now, Tile& tile, const Argument& which, bool writes, std::string& message) {
    Task& task = *now.task;
    if (!followsWriter(task, tile)) return message = describe(tile.writer, now, writes, which), false;
    if (writes) {
      for (const Toucher& reader : tile.readers)
        if (!plainlyOrdered(*reader.task, task) && !history.precedesNewest(reader.task->number))
          return message = describe(now, reader, false, which), false;
      clear(tile);
      tile.writer = now;
    } else {
      if (!tile.readers.empty() && tile.readers.back().task == &task) return true;
      if (tile.readers.full()) dropForgotten(tile.readers);
      tile.readers.push(now);
    }
    ++task.references;
    return true;
  }

  void dropForgotten(List<Toucher, 2>& readers) const {
    Index kept = 0;
    for (const Toucher& reader : readers) {
      if (reader.task->number < history.first) reader.task->drop();
      else readers[kept++] = reader;
    }
    if (2 * kept > readers.size()) readers.grow();
    readers.truncate(kept);
  }

  [[gnu::cold]] std::string describe(Toucher writer, Toucher other, bool bothWrite, const Argument& which) const {
    if (bothWrite && other.task->age < writer.task->age) return describe(other, writer, true, which);
    const std::string a = names.of(*writer.task, writer.part), b = names.of(*other.task, other.part);
    return (bothWrite ? "tasks " + a + " and " + b + " both write " + names.of(which)
                      : "task " + a + " writes " + names.of(which) + " and task " + b + " reads it") +
           ", and nothing orders them";
  }
};

[[gnu::cold]] inline std::string describeCycle(const Names& names, const Task* const* cycle, Index length) {
  constexpr Index mostNames = 12;
  std::string message = "tasks wait for each other in a cycle: ";
  for (Index n = 0; n < min(length, mostNames); ++n) message += names.of(*cycle[n]) + ", ";
  if (length > mostNames) message += numberText(double(length - mostNames)) + " more, ";
  return message + names.of(*cycle[0]);
}

// Why none of the waiting tasks, which are linked from the oldest on, can start. A cycle comes first,
// since a task within it might have led to the event that others wait for.
[[gnu::cold]] inline std::string describeStall(const Names& names, const Task* oldest) {
  struct Waiter {
    List<const Task*> waitsFor;
    Index depth = 0;  // From 1 its place on the path, or -1 once it is known to lead to no cycle.
  };
  Table<Waiter> waiters;
  for (const Task* task = oldest; task; task = task->newer) {
    for (const Task* later : task->successors) waiters[later->age].waitsFor.push(task);
    for (Event* event : task->satisfies) event->promiser = task;
    const TaskKind& kind = names.program.kinds[task->parts[0].kind];
    for (int n = 0; n < min(kind.parameterCount, 64); ++n)
      if (kind.satisfiable >> n & 1) task->arguments[n].signal->promiser = task;
  }
  std::string lost;
  for (const Task* task = oldest; task; task = task->newer)
    for (const Event* event : task->after) {
      if (event->satisfied) continue;
      if (event->promiser) waiters[task->age].waitsFor.push(event->promiser);
      else if (lost.empty())
        lost = "task " + names.of(*task) + " waits for the event " + names.of(*event) + ", which nothing satisfies";
    }

  List<const Task*> path;
  for (const Task* root = oldest; root; root = root->newer)
    for (path.push(root); !path.empty();) {
      Waiter& waiter = waiters[path.back()->age];
      waiter.depth = waiter.waitsFor.empty() ? -1 : path.size();
      if (waiter.depth < 0) {
        path.pop();
        continue;
      }
      const Task* const next = waiter.waitsFor.pop();
      const Index depth = waiters[next->age].depth;
      if (depth > 0) return describeCycle(names, &path[depth - 1], path.size() - depth + 1);
      if (depth == 0) path.push(next);
    }
  return lost;
}

}  // namespace eggwright::tasks

#endif

// Eggwright's runtime, MIT licence: runs a task graph on several processes, over StarPU-MPI.
//
// StarPU-MPI wants every process to submit the same tasks in the same order. So each unfolds the whole
// graph on its main thread, in an order that the graph's edges allow, and a task counts as ended once
// it is submitted. StarPU keeps that order wherever two tasks share a block that one writes. A task
// acts only through its blocks, and races are found as the graph unfolds, so the result is the same.
//
// A task whose body creates tasks or satisfies events decides how the graph goes on. Its blocks are
// sent to all processes, and each runs it. Any other runs once, where its written block lives.
// If it returns a block, that stays where it was made, and the task counts as ended only once all
// processes have been told its shape.
#ifndef EGGWRIGHT_STARPU_MPI_HPP
#define EGGWRIGHT_STARPU_MPI_HPP

#include <deque>
#include <functional>
#include <set>

#include "eggwright_starpu_mpi_blocks.hpp"
#include "eggwright_starpu_session.hpp"
#include "eggwright_task_driver.hpp"

namespace eggwright::tasks {

// Is told of a failure on the process that has met it, just before all processes end.
using FailureHandler = std::function<void(const Outcome&)>;

class Cluster final : public Backend {
 public:
  Cluster(const Program& program, const Call& call, OwnBlocks& own, const FailureHandler& handler)
      : traces(call.trace),
        untraced{call.layout, nullptr, call.workers, false, call.stop},
        onFailure(handler),
        graph(program, untraced, *this),
        bodies(program, untraced, plain),
        blocks(own),
        loads(blocks.processes) {
    starpu_codelet_init(&codelet);
    codelet.where = STARPU_CPU;
    codelet.cpu_funcs[0] = perform;
    codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
  }

  // The spans are those of this process.
  Outcome runAll() {
    starpu_mpi_barrier(MPI_COMM_WORLD);
    origin = now();
    graph.start();
    // To run a task everywhere is to wait for its blocks, and to learn a result is to wait for its task,
    // so all else is submitted first.
    for (;;) {
      if (!submittable.empty()) submitOnce(beginFirst(submittable));
      else if (!replicated.empty() && owed.size() < mostOwed) runEverywhere(beginFirst(replicated));
      else if (!owed.empty()) collectOldest();
      else break;
      blocks.dropCopiesIfFull();
    }
    starpu_mpi_wait_for_all(MPI_COMM_WORLD);
    const Outcome unfolded = graph.outcome();
    return {"", unfolded.tasks, now() - origin, std::move(spans), unfolded.madeBytes};
  }

 private:
  // A graph whose creators read no block would otherwise unfold without bound, ahead of its work.
  static constexpr int mostSubmitted = 1 << 15;
  // Nor may it go on without learning results, for until then their tasks hold all their blocks.
  static constexpr size_t mostOwed = 256;

  // What a task has returned, as all processes are told it.
  struct Receipt {
    Argument result;  // A made block is that of an argument, or else new, and then the rest describes it.
    Index argument;
    Made made;
    char name[256];
  };

  struct Owed {
    Task* task;
    starpu_data_handle_t receipt;
  };

  // A task as a worker needs it, when the graph has long let go of it.
  struct Submitted {
    Cluster& cluster;
    Task task;
    List<Made> made;
  };

  struct Plain final : Backend {} plain;
  const bool traces;
  const Call untraced;
  const FailureHandler& onFailure;
  // Only the main thread touches the first, which so stays the same on all processes.
  Run graph, bodies;
  DealtBlocks blocks;
  starpu_codelet codelet;
  std::deque<Task*> submittable, replicated;
  std::deque<Owed> owed;
  std::set<std::string> blockNames;
  // For each process, the bytes that were read there by tasks which return a block.
  std::vector<Index> loads;
  double origin = 0;
  SpinLock lock;
  std::vector<Span> spans;

  void ready(Task& task) override {
    const TaskKind& kind = graph.program.kinds[task.parts[0].kind];
    (task.creator < 0 || kind.creates || kind.satisfies ? replicated : submittable).push_back(&task);
  }

  void release(Made& made) override {
    blocks.forget(made);
    free(made.elements);
  }

  // The others may be waiting for a block that will never come, and only an abort ends that wait.
  void endIfFailed(Run& run, Index task) {
    if (!run.hasFailed()) return;
    SpinLock::Held held(lock);
    onFailure({run.outcome().failure, task + 1, 0, {}});
    MPI_Abort(MPI_COMM_WORLD, 1);
    _exit(1);
  }

  void checkSize(const Task& task, const Box& box) {
    if (box.bytes() > DealtBlocks::mostBytes)
      graph.fail("task " + graph.names.of(task) + " failed: MPI cannot send a block of 2 GiB or more", task);
    endIfFailed(graph, task.number);
  }

  Task& beginFirst(std::deque<Task*>& queue) {
    Task& task = *queue.front();
    queue.pop_front();
    graph.begin(task);
    endIfFailed(graph, task.number);
    for (const Use& use : task.uses) checkSize(task, blocks.boxOf(use));
    return task;
  }

  void end(Task& task) {
    const Index number = task.number;
    graph.end(task);
    endIfFailed(graph, number);
  }

  bool returns(const Task& task) const { return graph.program.kinds[task.parts[0].kind].returns; }

  void addSpan(const Task& task, int worker, double start) {
    Span span{graph.names.of(task), blocks.rank, worker, start - origin, now() - origin};
    SpinLock::Held held(lock);
    spans.push_back(std::move(span));
  }

  void runEverywhere(Task& task) {
    for (const Use& use : task.uses) starpu_mpi_get_data_on_all_nodes_detached(MPI_COMM_WORLD, blocks.dataOf(use));
    for (int process = 0; process < blocks.processes; ++process) blocks.noteUses(task, process);
    List<void*, 8> buffers;
    for (const Use& use : task.uses)
      buffers.push(blocks.acquire(blocks.dataOf(use), use.writes ? STARPU_RW : STARPU_R));
    const double start = now();
    graph.execute(task, buffers.begin(), 0);
    // The main thread has the number after the last worker's.
    if (traces && blocks.rank == 0) addSpan(task, int(starpu_worker_get_count()), start);
    endIfFailed(graph, task.number);
    for (const Use& use : task.uses) {
      starpu_data_release(blocks.dataOf(use));
      // What the owner has written stands.
      if (use.writes) starpu_mpi_cache_flush(MPI_COMM_WORLD, blocks.dataOf(use));
    }
    end(task);
  }

  // Where the most bytes that it writes live, or with none the most that it reads.
  int processFor(const Task& task) {
    bool writes = false;
    for (const Use& use : task.uses) writes |= use.writes;
    if (!writes && returns(task)) return leastLoadedFor(task);
    if (task.uses.empty()) return int(task.number % blocks.processes);
    std::vector<Index> bytes(blocks.processes);
    int best = -1;
    for (const Use& use : task.uses) {
      if (use.writes != writes) continue;
      const int owner = starpu_mpi_data_get_rank(blocks.dataOf(use));
      bytes[owner] += blocks.boxOf(use).bytes();
      if (best < 0 || bytes[owner] > bytes[best]) best = owner;
    }
    return best;
  }

  // Of those that have much of what it reads. Results would otherwise all drift to one process.
  int leastLoadedFor(const Task& task) {
    std::vector<Index> bytes(blocks.processes);
    Index all = 0, most = 0;
    for (const Use& use : task.uses) {
      const Index size = blocks.boxOf(use).bytes();
      most = max(most, bytes[starpu_mpi_data_get_rank(blocks.dataOf(use))] += size);
      all += size;
    }
    int best = -1;
    for (int process = 0; process < blocks.processes; ++process)
      if (2 * bytes[process] >= most && (best < 0 || loads[process] < loads[best])) best = process;
    loads[best] += all + 1;
    return best;
  }

  Submitted* copyOf(const Task& task) {
    Submitted* const copy = new Submitted{*this, {}, {}};
    copy->task.number = task.number;
    copy->task.creator = task.creator;
    for (const Part& part : task.parts) copy->task.parts.push(part);
    for (const Use& use : task.uses) copy->task.uses.push({use.block, nullptr, use.writes});
    for (const Argument& argument : task.arguments)
      if (argument.kind == Argument::made) copy->made.push(*argument.block);
    Made* made = copy->made.begin();
    for (Argument argument : task.arguments) {
      if (argument.kind == Argument::made) argument.block = made++;
      if (argument.kind == Argument::event && argument.signal->name) {
        argument.name = argument.signal->name;
        argument.kind = Argument::gone;
      }
      copy->task.arguments.push(argument);
    }
    return copy;
  }

  void submitOnce(Task& task) {
    List<starpu_data_descr, 8> data;
    for (const Use& use : task.uses) data.push({blocks.dataOf(use), use.writes ? STARPU_RW : STARPU_R});
    const int process = processFor(task);
    blocks.noteUses(task, process);
    if (returns(task)) {
      owed.push_back({&task, blocks.newData(sizeof(Receipt), process)});
      data.push({owed.back().receipt, STARPU_W});
    }
    Submitted* const copy = process == blocks.rank ? copyOf(task) : nullptr;
    // It fails only if no worker is a CPU, which `Session` has ruled out.
    if (starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet, STARPU_DATA_MODE_ARRAY, data.begin(), int(data.size()),
                               STARPU_EXECUTE_ON_NODE, process, STARPU_VALUE, &copy, sizeof copy,
                               STARPU_PRIORITY, task.priority,
                               STARPU_NAME, graph.program.kinds[task.parts[0].kind].name, 0) != 0)
      abort();
    if (starpu_task_nsubmitted() > mostSubmitted) starpu_task_wait_for_n_submitted(mostSubmitted / 2);
    if (returns(task)) starpu_mpi_get_data_on_all_nodes_detached(MPI_COMM_WORLD, owed.back().receipt);
    else end(task);
  }

  static void writeReceipt(Task& task, Receipt& receipt) {
    receipt = {task.result, -1, {}, {}};
    if (task.result.kind != Argument::made) return;
    Made& made = *task.result.block;
    for (Index n = 0; n < task.arguments.size(); ++n)
      if (task.arguments[n].kind == Argument::made && task.arguments[n].block == &made) return void(receipt.argument = n);
    receipt.made = {nullptr, made.type, made.box, 0, made.elements, 0, {}};
    snprintf(receipt.name, sizeof receipt.name, "%s", made.name);
    made.elements = nullptr;
  }

  void collectOldest() {
    const auto [task, data] = owed.front();
    owed.pop_front();
    const int process = starpu_mpi_data_get_rank(data);
    // It is under way already, unless copies were dropped since.
    starpu_mpi_get_data_on_all_nodes_detached(MPI_COMM_WORLD, data);
    Receipt receipt = *static_cast<const Receipt*>(blocks.acquire(data, STARPU_R));
    starpu_data_release(data);
    starpu_data_unregister_submit(data);
    task->result = receipt.argument < 0 ? receipt.result : task->arguments[receipt.argument];
    if (receipt.result.kind == Argument::made && receipt.argument < 0) {
      checkSize(*task, receipt.made.box);
      receipt.made.name = blockNames.insert(receipt.name).first->c_str();
      if (process != blocks.rank) receipt.made.elements = nullptr;
      task->result = graph.enter(*task, receipt.made);
      blocks.adopt(*task->result.block, process);
    }
    end(*task);
  }

  static void perform(void** interfaces, void* packed) {
    Submitted* submitted;
    starpu_codelet_unpack_args(packed, &submitted);
    Cluster& cluster = submitted->cluster;
    Task& task = submitted->task;
    List<void*, 8> buffers;
    for (Index n = 0; n < task.uses.size(); ++n)
      buffers.push(reinterpret_cast<void*>(STARPU_VECTOR_GET_PTR(interfaces[n])));
    const double start = cluster.traces ? now() : 0;
    cluster.bodies.execute(task, buffers.begin(), 0);
    cluster.endIfFailed(cluster.bodies, task.number);
    if (cluster.traces) cluster.addSpan(task, starpu_worker_get_id(), start);
    if (cluster.returns(task))
      writeReceipt(task, *reinterpret_cast<Receipt*>(STARPU_VECTOR_GET_PTR(interfaces[task.uses.size()])));
    // It has created no task that could hold what it has made.
    for (const Argument& held : task.held) {
      if (held.kind == Argument::event) delete held.signal;
      else free(held.block->elements), delete held.block;
    }
    delete submitted;
  }
};

// Moves the spans of all processes to the first. A span travels as four numbers and its name.
inline void gatherSpans(std::vector<Span>& spans, int rank, int processes) {
  double numbers[4];
  if (rank > 0) {
    std::string bytes;
    for (const auto& [name, process, worker, start, end] : spans) {
      const double own[] = {double(worker), start, end, double(name.size())};
      bytes.append(reinterpret_cast<const char*>(own), sizeof own) += name;
    }
    MPI_Send(bytes.data(), int(bytes.size()), MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    return spans.clear();
  }
  for (int process = 1; process < processes; ++process) {
    MPI_Status status;
    int count;
    MPI_Probe(process, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_CHAR, &count);
    std::string bytes(count, '\0');
    MPI_Recv(bytes.data(), count, MPI_CHAR, process, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (size_t at = 0; at < bytes.size(); at += sizeof numbers + size_t(numbers[3])) {
      memcpy(numbers, &bytes[at], sizeof numbers);
      const auto [worker, start, end, length] = numbers;
      spans.push_back({bytes.substr(at + sizeof numbers, size_t(length)), process, int(worker), start, end});
    }
  }
}

// All processes call this. The results stay in their own blocks, and the spans arrive on the first.
inline Outcome runOnCluster(const Program& program, const Call& call, OwnBlocks& own, const char* home,
                            const FailureHandler& onFailure) {
  const int rank = joinMpi();
  // StarPU measures a machine at its first start, and others must not read the files meanwhile.
  MPI_Comm machine;
  int place;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &place);
  if (place > 0) MPI_Barrier(machine);
  const Session session(call.workers, home);
  if (place == 0) MPI_Barrier(machine);
  MPI_Comm_free(&machine);
  if (session.problem) {
    fprintf(stderr, "%s\n", session.problem);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  {
    // Like the workers, the thread that sends and receives is not bound to a core.
    const LentEnvironment environment{"STARPU_MPI_NOBIND=1"};
    starpu_mpi_init_comm(nullptr, nullptr, 0, MPI_COMM_WORLD);
  }
  const int processes = starpu_mpi_world_size();
  // An idle worker spins, and may share its core with the very thread that would bring it work.
  const int hook = starpu_idle_hook_register([](void*) { return sched_yield(), 1u; }, nullptr);
  Outcome outcome = Cluster(program, call, own, onFailure).runAll();
  starpu_idle_hook_deregister(hook);
  starpu_mpi_shutdown();
  if (call.trace) gatherSpans(outcome.spans, rank, processes);
  return outcome;
}

// All processes call this, with the same inputs. The results arrive on the first.
inline Outcome run(const Program& program, const Call& call) {
  OwnBlocks own(program, call.layout);
  const auto each = [&](Role role, auto visit) {
    for (int n = 0; n < program.arrayCount; ++n)
      if (program.arrays[n].role == role || program.arrays[n].role == Role::update)
        visit(n, static_cast<char*>(call.arrays[n]), own.geometry.arrays[n].whole.bytes());
  };
  each(Role::input, [&](int n, const char* whole, Index bytes) { own.take(n, 0, whole, bytes); });
  const auto print = [](const Outcome& failed) { fprintf(stderr, "%s\n", failed.failure.c_str()); };
  const Outcome outcome = runOnCluster(program, call, own, nullptr, print);
  each(Role::output, [&](int n, char* whole, Index bytes) {
    gatherWindows(
        bytes, [&](Index first, char* window, Index count) { own.give(n, first, window, count); },
        [&](Index first, const char* window, Index count) { memcpy(whole + first, window, count); });
  });
  return outcome;
}

// Takes one call from Node. No process holds more of an array than its blocks and a window.
inline void serveCluster(char** argv) {
  Caller caller(argv);
  caller.guard([&] {
    if (!caller.await()) return;
    const Job job(caller.library(0, "eggwright_program"), caller.numbers());
    const std::string home = caller.text(1);
    OwnBlocks own(job.program, job.call.layout);
    for (int n = 0; n < job.program.arrayCount; ++n)
      caller.read(Job::firstArray + n, [&](Index first, const char* window, Index count) { own.take(n, first, window, count); });
    const auto fail = [](const Outcome& failed) { Caller::fail(jsonOf(failed)); };
    const Outcome outcome = runOnCluster(job.program, job.call, own, home.empty() ? nullptr : home.c_str(), fail);
    for (int n = 0; n < job.program.arrayCount; ++n)
      caller.write(n, [&](Index first, char* window, Index count) { own.give(n, first, window, count); });
    caller.answer(jsonOf(outcome));
  });
}

}  // namespace eggwright::tasks

#endif

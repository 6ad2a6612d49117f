// Eggwright's runtime, MIT licence: runs a task graph on StarPU, on one node, in place.
//
// Each block is a piece of StarPU's data, and each task one of its tasks, with an access mode for
// each block. StarPU's implicit order is off, since it would also chain the tasks of different
// creators, in whatever order they happened to be submitted. The graph's edges are declared instead.
#ifndef EGGWRIGHT_STARPU_HPP
#define EGGWRIGHT_STARPU_HPP

#include "eggwright_starpu_session.hpp"
#include "eggwright_task_run.hpp"

namespace eggwright::tasks {

class Starpu final : public Backend {
 public:
  Starpu(const Program& program, const Call& call) : run(program, call, *this), arrays(call.arrays) {
    run.releasesEarly = true;
    starpu_codelet_init(&codelet);
    codelet.where = STARPU_CPU;
    codelet.cpu_funcs[0] = perform;
    codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
  }

  ~Starpu() {
    blocks.forEach([](starpu_data_handle_t data) {
      if (data) starpu_data_unregister_no_coherency(data);
    });
  }

  Outcome runAll() {
    run.start();
    // A task submits those that it has created before it is counted as done, so this cannot return early.
    starpu_task_wait_for_all();
    return run.outcome();
  }

 private:
  Run run;
  void* const* const arrays;
  starpu_codelet codelet;
  Table<starpu_data_handle_t> blocks;

  // With one memory node StarPU never moves a block, so the body finds it where it was registered.
  static void perform(void**, void* argument) {
    Task& task = *static_cast<Task*>(argument);
    Run& run = runOf(task);
    run.begin(task);
    keepApart();
    run.execute(task, nullptr, starpu_worker_get_id());
    starpu_task* const own = starpuTask(task.handle);
    if (task.created.empty()) {
      run.end(task);
    } else {
      // The callback comes once StarPU has let go of its blocks, so the first new tasks can run while
      // the rest are being submitted.
      run.settle(task);
      own->callback_arg = &task;
      own->callback_func = [](void* creator) { runOf(*static_cast<Task*>(creator)).end(*static_cast<Task*>(creator)); };
    }
    // From now on no new task will follow it.
    own->destroy = 1;
  }

  static Run& runOf(const Task& task) { return *reinterpret_cast<Run*>(task.handle.bits[1]); }

  static starpu_task* starpuTask(const Handle& handle) { return static_cast<starpu_task*>(handle.pointer); }

  // StarPU's boxes have three axes. A fourth is described by its whole extent, which only counts bytes.
  static starpu_data_handle_t describe(const Box& outer, void* buffer, const Box& box) {
    const View<void> view = viewWithin(outer, buffer, box);
    const int last = box.rank - 1;
    const Index width = box.shape[last], height = last > 0 ? box.shape[last - 1] : 1;
    const Index depth = (last > 1 ? box.shape[last - 2] : 1) * (last > 2 ? box.shape[0] : 1);
    const Index row = last > 0 ? view.strides[last - 1] : width, plane = last > 1 ? view.strides[last - 2] : row * height;
    starpu_data_handle_t data;
    starpu_block_data_register(&data, STARPU_MAIN_RAM, uintptr_t(view.elements), uint32_t(row), uint32_t(plane),
                               uint32_t(width), uint32_t(height), uint32_t(depth), box.elementBytes);
    starpu_data_set_sequential_consistency_flag(data, 0);
    return data;
  }

  starpu_data_handle_t dataOf(const Use& use) {
    starpu_data_handle_t& data = blocks[use.block];
    if (data) return data;
    if (use.made) return data = describe(use.made->box, use.made->elements, use.made->box);
    const int array = run.geometry.arrayOfBlock(use.block);
    const Grid& grid = run.geometry.arrays[array];
    return data = describe(grid.whole, arrays[array], grid.blockBox(use.block));
  }

  // What it follows has not ended, and cannot while the lock is held, so StarPU still has it.
  void link(Task& task) override {
    starpu_task* const own = starpu_task_create();
    task.handle.pointer = own;
    task.handle.bits[1] = uintptr_t(&run);
    own->cl = &codelet;
    own->cl_arg = &task;
    own->name = run.program.kinds[task.parts[0].kind].name;
    own->priority = task.priority;
    own->sequential_consistency = 0;
    own->destroy = 0;
    own->nbuffers = int(task.uses.size());
    if (own->nbuffers > STARPU_NMAXBUFS) {
      // StarPU frees these with the task.
      own->dyn_handles = static_cast<starpu_data_handle_t*>(malloc(own->nbuffers * sizeof *own->dyn_handles));
      own->dyn_modes = static_cast<starpu_data_access_mode*>(malloc(own->nbuffers * sizeof *own->dyn_modes));
    }
    for (int n = 0; n < own->nbuffers; ++n) {
      (own->dyn_handles ? own->dyn_handles : own->handles)[n] = dataOf(task.uses[n]);
      (own->dyn_modes ? own->dyn_modes : own->modes)[n] = task.uses[n].writes ? STARPU_RW : STARPU_R;
    }
    List<starpu_task*, 8> awaited;
    for (const Task* earlier : task.follows) awaited.push(starpuTask(earlier->handle));
    for (Event* event : task.after) {
      // An event is a task with no code, which is submitted when the event is satisfied.
      if (!event->handle.pointer) event->handle.pointer = starpu_task_create();
      awaited.push(starpuTask(event->handle));
    }
    if (!awaited.empty()) starpu_task_declare_deps_array(own, unsigned(awaited.size()), awaited.begin());
  }

  static void submitOrAbort(starpu_task* task) {
    // It fails only if no worker is a CPU, which `Session` has ruled out.
    if (starpu_task_submit(task) != 0) abort();
  }

  void submit(Task& task) override { submitOrAbort(starpuTask(task.handle)); }

  void satisfy(Event& event) override {
    if (event.handle.pointer) submitOrAbort(starpuTask(event.handle));
  }

  void release(Made& made) override {
    starpu_data_handle_t& data = blocks[made.number];
    if (data) starpu_data_unregister_submit(data);
    data = nullptr;
    free(made.elements);
  }
};

// Runs take turns. `home` is where StarPU keeps what it measures, if not in its usual place.
inline Outcome runOnStarpu(const Program& program, const Call& call, const char* home) {
  const Session session(call.workers, home);
  if (session.problem) return {session.problem, 0, 0, {}};
  return Starpu(program, call).runAll();
}

inline Outcome run(const Program& program, const Call& call) { return runOnStarpu(program, call, nullptr); }

}  // namespace eggwright::tasks

#endif

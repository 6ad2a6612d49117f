// Eggwright's runtime, MIT licence: runs a task graph on the Open Community Runtime.
//
// Each task is an event-driven task (EDT), with a slot for each block, for the output event of each
// task that it follows, and for each event that it waits for. Each block is a data-block, which
// readers hold as constant and writers exclusively, and which an event of OCR passes to its slots. A
// data-block cannot lie in the caller's memory, so the arrays are copied in before the first task and
// out after the last.
#ifndef EGGWRIGHT_OCR_HPP
#define EGGWRIGHT_OCR_HPP

#include <pthread.h>
#include <unistd.h>

#include <deque>

#ifndef OCR_TYPE_H
#define OCR_TYPE_H x86.h
#endif
#define ENABLE_EXTENSION_LEGACY
#include <ocr.h>
// It needs the types of the header above.
#include <extensions/ocr-legacy.h>

#include "eggwright_ocr_machine.hpp"
#include "eggwright_task_run.hpp"

namespace eggwright::tasks {

class Ocr final : public Backend {
 public:
  Ocr(const Program& program, const Call& call) : run(program, call, *this), arrays(call.arrays) {
    run.releasesEarly = true;
  }

  // Starts OCR on the machine that a file describes, and works with it until it shuts down.
  Outcome runAll(const char* machine) {
    ocrConfig_t settings{0, nullptr, machine};
    ocrGuid_t context = NULL_GUID;
    ocrLegacyInit(&context, &settings);
    opening = templateOf<&Ocr::open>();
    performing = templateOf<&Ocr::perform>();
    closing = templateOf<&Ocr::close>();
    newEdt(opening, 0, 0, 0);
    ocrLegacyFinalize(context, true);
    return problem.empty() ? run.outcome() : Outcome{problem, 0, 0, {}};
  }

 private:
  // A queue of OCR holds 32,768 ready tasks, and overruns its memory with more. So once this many tasks
  // are in its hands, a new one gets a further slot, a gate, and as many gates may be open at a time.
  static constexpr Index window = 8192;
  static constexpr Index blocksOfClosing = 256;
  // Only in so many slots of an EDT does OCR allow a data-block that is also in another.
  static constexpr Index narrow = 64;

  Run run;
  void* const* const arrays;
  ocrGuid_t opening, performing, closing;
  std::vector<ocrGuid_t> blocks;
  std::string problem;

  // It guards the rest. The graph's lock is never taken within it.
  SpinLock lock;
  Index ungated = 0, openGates = 0;
  std::deque<ocrGuid_t> shutGates;
  List<ocrGuid_t> discarded;
  List<pthread_t> workers;

  static_assert(sizeof(ocrGuid_t) == sizeof(uint64_t), "OCR must be built with GUIDs of 64 bits");

  // A task keeps its output event, and its EDT if that has a gate or is too wide for events to fill its
  // slots. An event or a block keeps its own.
  enum Kept { own, gated, wide };
  static ocrGuid_t guidOf(const Handle& handle, Kept which = own) { return {intptr_t(handle.bits[which])}; }
  static void keep(Handle& handle, ocrGuid_t guid, Kept which = own) { handle.bits[which] = uint64_t(guid.guid); }

  struct Slots {
    const ocrEdtDep_t *begin, *end;
  };

  // Every EDT has two parameters: this back end, and a number for the member that it runs.
  template <void (Ocr::*member)(u64, Slots)>
  static ocrGuid_t templateOf() {
    const ocrEdt_t function = [](u32, u64* parameters, u32 count, ocrEdtDep_t slots[]) {
      (reinterpret_cast<Ocr*>(parameters[0])->*member)(parameters[1], {slots, slots + count});
      return NULL_GUID;
    };
    ocrGuid_t made;
    demand(ocrEdtTemplateCreate(&made, function, 2, EDT_PARAM_UNK));
    return made;
  }

  static void demand(u8 status) {
    if (status == 0) return;
    fprintf(stderr, "a call of OCR failed with the status %d\n", status);
    abort();
  }

  ocrGuid_t newEdt(ocrGuid_t pattern, u64 parameter, Index slots, u64 priority, ocrGuid_t* output = nullptr) {
    u64 parameters[] = {uintptr_t(this), parameter};
    ocrHint_t hint;
    ocrHintInit(&hint, OCR_HINT_EDT_T);
    ocrSetHintValue(&hint, OCR_HINT_EDT_PRIORITY, priority);
    ocrGuid_t edt;
    demand(ocrEdtCreate(&edt, pattern, 2, parameters, u32(slots), nullptr, EDT_PROP_NONE, &hint, output));
    return edt;
  }

  // The running EDT holds it. Gives null if memory has run out, which OCR itself would not survive.
  static void* newBlock(ocrGuid_t& guid, const Box& box) {
    const Index bytes = max(box.bytes(), 1);
    void* volatile trial = malloc(bytes);
    if (!trial) return nullptr;
    free(trial);
    void* elements = nullptr;
    return ocrDbCreate(&guid, &elements, bytes, DB_PROP_NONE, NULL_HINT, NO_ALLOC) == 0 ? elements : nullptr;
  }

  void open(u64, Slots) {
    for (int array = 0; array < run.program.arrayCount; ++array) {
      const Grid& grid = run.geometry.arrays[array];
      for (Index block = grid.firstBlock; block < grid.firstBlock + grid.blockCount; ++block) {
        const Box box = grid.blockBox(block);
        ocrGuid_t guid;
        void* const elements = newBlock(guid, box);
        if (!elements) {
          problem = std::string("there is no memory for the blocks of ") + run.program.arrays[array].name;
          return finish();
        }
        copyBox(box, grid.whole, arrays[array], box, elements);
        demand(ocrDbRelease(guid));
        blocks.push_back(guid);
      }
    }
    run.start();
  }

  ocrGuid_t dataOf(const Use& use) const { return use.made ? guidOf(use.made->handle) : blocks[use.block]; }

  ocrGuid_t carriedBy(const Event& event) const {
    return event.block.kind == Argument::none ? NULL_GUID : dataOf(run.useOf(event.block, false));
  }

  static ocrDbAccessMode_t modeOf(bool writes) { return writes ? DB_MODE_EW : DB_MODE_CONST; }

  // Events vanish as they fire, but none can while the graph's lock is held.
  static ocrGuid_t pending(Event& event) {
    ocrGuid_t guid = guidOf(event.handle);
    if (ocrGuidIsNull(guid)) demand(ocrEventCreate(&guid, OCR_EVENT_ONCE_T, EVT_PROP_TAKES_ARG));
    keep(event.handle, guid);
    return guid;
  }

  Index touchedViews(const Task& task) const {
    const TaskKind& kind = run.program.kinds[task.parts[0].kind];
    Index count = 0;
    for (int n = 0; n < kind.parameterCount; ++n) count += kind.parameters[n].access != Access::pass;
    return count;
  }

  // The slots are the gate if there is one, those that events fill, those that only wait, and the other
  // blocks: OCR sorts them by insertion, which is quick in this order.
  void link(Task& task) override {
    bool hasGate;
    {
      SpinLock::Held held(lock);
      hasGate = ungated == window;
      if (!hasGate) ++ungated;
    }
    const Index filled = task.hasSlots ? touchedViews(task) : 0;
    const Index slots = hasGate + filled + task.follows.size() + task.after.size() + task.uses.size();
    ocrGuid_t output;
    const ocrGuid_t edt = newEdt(performing, uintptr_t(&task) | hasGate, slots, task.priority, &output);
    keep(task.handle, output);
    if (hasGate) keep(task.handle, edt, gated);

    u32 slot = hasGate;
    if (filled > 0 && slots > narrow) {
      keep(task.handle, edt, wide);
      slot += u32(filled);
    } else {
      run.forEachSlot(task, [&](const Argument& given, const Parameter& taken) {
        if (taken.access == Access::pass) return;
        Event& event = *given.signal;
        const ocrGuid_t source = event.satisfied ? carriedBy(event) : pending(event);
        demand(ocrAddDependence(source, edt, slot++, modeOf(taken.access != Access::read)));
      });
      while (slot < hasGate + filled) demand(ocrAddDependence(NULL_GUID, edt, slot++, DB_MODE_NULL));
    }
    for (const Task* earlier : task.follows)
      demand(ocrAddDependence(guidOf(earlier->handle), edt, slot++, DB_MODE_NULL));
    for (Event* event : task.after) demand(ocrAddDependence(pending(*event), edt, slot++, DB_MODE_NULL));
    for (const Use& use : task.uses) demand(ocrAddDependence(dataOf(use), edt, slot++, modeOf(use.writes)));
  }

  void satisfy(Event& event) override {
    if (!ocrGuidIsNull(guidOf(event.handle))) demand(ocrEventSatisfy(guidOf(event.handle), carriedBy(event)));
  }

  // Only a task that waits for nothing else has its gate opened, so the window cannot cause a stall.
  void ready(Task& task) override {
    const ocrGuid_t edt = guidOf(task.handle, gated);
    if (!ocrGuidIsNull(guidOf(task.handle, wide))) fillWide(task, !ocrGuidIsNull(edt));
    if (ocrGuidIsNull(edt)) return;
    SpinLock::Held held(lock);
    shutGates.push_back(edt);
    openGateIfRoom();
  }

  // By now its blocks are known, and so it gets each only once.
  void fillWide(const Task& task, u32 slot) {
    const ocrGuid_t edt = guidOf(task.handle, wide);
    const Index end = slot + touchedViews(task);
    for (const Use& use : task.uses)
      if (use.received) demand(ocrAddDependence(dataOf(use), edt, slot++, modeOf(use.writes)));
    while (slot < end) demand(ocrAddDependence(NULL_GUID, edt, slot++, DB_MODE_NULL));
  }

  void openGateIfRoom() {
    if (openGates == window || shutGates.empty()) return;
    ++openGates;
    demand(ocrAddDependence(NULL_GUID, shutGates.front(), 0, DB_MODE_NULL));
    shutGates.pop_front();
  }

  void perform(u64 parameter, Slots slots) {
    const bool hasGate = parameter & 1;
    Task& task = *reinterpret_cast<Task*>(parameter - hasGate);
    Index worker = 0;
    {
      SpinLock::Held held(lock);
      --(hasGate ? openGates : ungated);
      openGateIfRoom();
      destroyDiscarded();
      while (worker < workers.size() && !pthread_equal(workers[worker], pthread_self())) ++worker;
      if (worker == workers.size()) workers.push(pthread_self());
    }
    run.begin(task);
    List<void*, 8> buffers;
    const ocrEdtDep_t* next = slots.end;
    for (const Use& use : task.uses) next -= !use.received;
    for (const Use& use : task.uses) {
      const ocrEdtDep_t* slot = use.received ? slots.begin : next++;
      while (!ocrGuidIsEq(slot->guid, dataOf(use))) ++slot;
      buffers.push(slot->ptr);
    }
    run.execute(task, buffers.begin(), int(worker));
    run.end(task);
  }

  void* allocate(Made& made) override {
    ocrGuid_t guid = NULL_GUID;
    void* const elements = newBlock(guid, made.box);
    keep(made.handle, guid);
    return elements;
  }

  // An EDT can destroy only what is in its first 64 slots or in none, so the next to start does it.
  void release(Made& made) override {
    SpinLock::Held held(lock);
    discarded.push(guidOf(made.handle));
  }

  void destroyDiscarded() {
    while (!discarded.empty()) demand(ocrDbDestroy(discarded.pop()));
  }

  void finish() override { closeFrom(0); }

  // A chain of EDTs reads the blocks, a few each, since to destroy one OCR searches all slots.
  void closeFrom(Index first) {
    const Index count = min(blocksOfClosing, Index(blocks.size()) - first);
    const ocrGuid_t edt = newEdt(closing, first, count, 0);
    for (Index n = 0; n < count; ++n) demand(ocrAddDependence(blocks[first + n], edt, u32(n), DB_MODE_CONST));
  }

  // Each destroys the blocks of the one before it.
  void close(u64 parameter, Slots slots) {
    const Index first = Index(parameter), count = Index(blocks.size()), end = min(first + blocksOfClosing, count);
    destroyDiscarded();
    for (Index block = first; block < end; ++block) {
      const int array = run.geometry.arrayOfBlock(block);
      const Role role = run.program.arrays[array].role;
      const Grid& grid = run.geometry.arrays[array];
      const Box box = grid.blockBox(block);
      if (role == Role::output || role == Role::update)
        copyBox(box, box, slots.begin[block - first].ptr, grid.whole, arrays[array]);
      discarded.push(blocks[block]);
    }
    if (first < count) return closeFrom(end);
    for (ocrGuid_t pattern : {opening, performing, closing}) demand(ocrEdtTemplateDestroy(pattern));
    ocrShutdown();
  }
};

// With no number of workers, OCR_CONFIG may name a machine of the caller's own.
inline Outcome run(const Program& program, const Call& call) {
  // A process has one OCR, so runs take turns.
  static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
  FILE* const file = tmpfile();
  if (!file) return {"OCR needs a temporary file, and none could be made", 0, 0, {}};
  writeOcrMachine(file, call.workers > 0 ? call.workers : int(max(sysconf(_SC_NPROCESSORS_ONLN), 1)));
  rewind(file);
  const char* const chosen = call.workers > 0 ? nullptr : getenv("OCR_CONFIG");
  const std::string machine = chosen && *chosen ? chosen : "/dev/fd/" + std::to_string(fileno(file));
  pthread_mutex_lock(&turn);
  Outcome outcome = Ocr(program, call).runAll(machine.c_str());
  pthread_mutex_unlock(&turn);
  fclose(file);
  return outcome;
}

}  // namespace eggwright::tasks

#endif

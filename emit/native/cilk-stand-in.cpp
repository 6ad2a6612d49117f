// Stands in for libcilkrts, which no current distribution packages. It defines what the output of
// GCC 7's -fcilkplus calls. The passes of a `cilk_for` run as OpenMP tasks. Nothing is ever stolen,
// so a spawned call ends before its caller goes on, and a missing `cilk_sync` does not show.
#include <omp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

namespace {

struct Worker;

// The compiler inlines accesses to both records, which fixes their layouts.
struct Frame {
  uint32_t flags;
  int32_t size;
  Frame* caller;
  Worker* worker;
};

struct Worker {
  Frame** tail;
  void* unused[8];
  Frame* current;
  void* alsoUnused[2];
  uint64_t pedigree[2];
  // With no thief, the deque need not remember what is pushed.
  Frame* deque[1];
};

static_assert(offsetof(Worker, current) == 72 && offsetof(Worker, pedigree) == 96);

thread_local Worker self;

void enter(Frame* frame) {
  frame->flags = 0;
  frame->caller = self.current;
  frame->worker = &self;
  self.current = frame;
  self.tail = self.deque;
}

int workers() {
  static const int count = [] {
    const char* const text = getenv("CILK_NWORKERS");
    const int asked = text ? atoi(text) : 0;
    return asked > 0 ? asked : omp_get_num_procs();
  }();
  return count;
}

template <class Count>
using Body = void (*)(void* data, Count first, Count last);

template <class Count>
void spawnPieces(Body<Count> body, void* data, Count count, Count grain) {
  const Count pieces = (count - 1) / grain + 1;
#pragma omp taskloop num_tasks(8 * workers())
  for (Count piece = 0; piece < pieces; ++piece)
    body(data, piece * grain, piece + 1 < pieces ? (piece + 1) * grain : count);
}

template <class Count>
void loop(Body<Count> body, void* data, Count count, int asked) {
  if (count == 0) return;
  const Count grain = asked > 0 ? Count(asked) : (count - 1) / Count(8 * workers()) + 1;
  if (count <= grain || workers() == 1) return body(data, 0, count);
  if (omp_in_parallel()) return spawnPieces(body, data, count, grain);
#pragma omp parallel num_threads(workers())
#pragma omp single
  spawnPieces(body, data, count, grain);
}

}  // namespace

// A real runtime in the same process must neither get these calls nor answer them.
#pragma GCC visibility push(hidden)
extern "C" {

int __cilkrts_get_nworkers() { return workers(); }
int __cilkrts_get_worker_number() { return omp_get_thread_num(); }

void __cilkrts_enter_frame_1(Frame* frame) { enter(frame); }
void __cilkrts_enter_frame_fast_1(Frame* frame) { enter(frame); }
void __cilkrts_leave_frame(Frame*) { self.tail = self.deque; }
void __cilkrts_save_fp_ctrl_state(Frame*) {}

// Only a frame that has been stolen from reaches these two.
void __cilkrts_sync(Frame*) {}
void __cilkrts_rethrow(Frame*) { abort(); }

void __cilkrts_cilk_for_32(Body<uint32_t> body, void* data, uint32_t count, int grain) {
  loop(body, data, count, grain);
}
void __cilkrts_cilk_for_64(Body<uint64_t> body, void* data, uint64_t count, int grain) {
  loop(body, data, count, grain);
}
}
#pragma GCC visibility pop

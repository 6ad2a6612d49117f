// Eggwright's emulation of CUDA, MIT licence: the threads of a block, as fibers on one processor.
//
// A thread runs until it waits, and the order is shuffled anew each time. So nothing but a barrier
// orders two threads, not even in one warp, and a missing barrier gives wrong values. The shuffles are
// seeded, so a run repeats.
#ifndef EGGWRIGHT_EMULATION_THREADS_HPP
#define EGGWRIGHT_EMULATION_THREADS_HPP

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
};

static dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulation {

constexpr unsigned warp = 32, mostThreads = 1024;
constexpr size_t stackBytes = 128 * 1024;

enum class State { ready, atBarrier, atShuffle, done };

struct Fiber {
  void* place[5];
  void* stack;
  State state;
  // The line of the barrier that it waits at.
  int line;
  uint64_t offered, received;
  unsigned partner;
};

static Fiber fibers[mostThreads];
static void* scheduler[5];
static void (*task)(void*);
static void* taskData;

// Unlike swapcontext, these make no system call. They may not share a function.
[[gnu::noinline, noreturn]] static void jump(void** to) { __builtin_longjmp(to, 1); }
[[gnu::noinline]] static void pass(void** from, void** to) {
  if (__builtin_setjmp(from) == 0) jump(to);
}

static inline Fiber& wait(State state, int line = 0) {
  Fiber& fiber = fibers[threadIdx.x];
  fiber.state = state;
  fiber.line = line;
  pass(fiber.place, scheduler);
  return fiber;
}

static void serve() {
  for (;;) {
    task(taskData);
    wait(State::done);
  }
}

[[gnu::noinline]] static void startFiber(Fiber& fiber) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = fiber.stack = malloc(stackBytes);
  context.uc_stack.ss_size = stackBytes;
  if (!fiber.stack) abort();
  makecontext(&context, serve, 0);
  if (__builtin_setjmp(scheduler) == 0) setcontext(&context);
}

static inline unsigned randomBelow(unsigned limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return unsigned((state >> 32) * limit >> 32);
}

// Lets a warp go on if all its threads have come to a shuffle.
static inline bool exchange(Fiber* lanes, unsigned count) {
  for (unsigned lane = 0; lane < warp; ++lane)
    if (lane >= count || lanes[lane].state != State::atShuffle) return false;
  for (unsigned lane = 0; lane < warp; ++lane) {
    lanes[lane].received = lanes[lanes[lane].partner].offered;
    lanes[lane].state = State::ready;
  }
  return true;
}

// Returns false if the threads wait for each other in different places, or for some that have ended.
static inline bool runBlock(unsigned count) {
  static unsigned order[mostThreads];
  for (unsigned thread = 0; thread < count; ++thread) fibers[thread].state = State::ready;
  for (;;) {
    for (unsigned n = 0; n < count; ++n) {
      const unsigned other = randomBelow(n + 1);
      order[n] = order[other];
      order[other] = n;
    }
    for (unsigned n = 0; n < count; ++n) {
      Fiber& fiber = fibers[threadIdx.x = order[n]];
      if (fiber.state != State::ready) continue;
      if (fiber.stack) pass(scheduler, fiber.place);
      else startFiber(fiber);
    }
    bool exchanged = false, together = fibers[0].state != State::atShuffle;
    for (unsigned first = 0; first < count; first += warp) exchanged |= exchange(fibers + first, count - first);
    if (exchanged) continue;
    for (unsigned thread = 1; thread < count; ++thread)
      together &= fibers[thread].state == fibers[0].state && fibers[thread].line == fibers[0].line;
    if (together && fibers[0].state == State::done) return true;
    for (unsigned thread = 0; thread < count; ++thread) {
      fibers[thread].state = State::ready;
      if (together) continue;
      free(fibers[thread].stack);
      fibers[thread].stack = nullptr;
    }
    if (!together) return false;
  }
}

}  // namespace emulation

#define __syncthreads() void(emulation::wait(emulation::State::atBarrier, __LINE__))

// Only one fiber runs at a time.
template <class Number>
static Number atomicAdd(Number* place, Number value) {
  const Number old = *place;
  *place = old + value;
  return old;
}

inline int atomicOr(int* place, int value) { return __atomic_fetch_or(place, value, __ATOMIC_RELAXED); }

template <class Bits>
static Bits atomicCAS(Bits* place, Bits expected, Bits value) {
  __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return expected;
}

// The mask must name the whole warp.
template <class Number>
static Number __shfl_xor_sync(unsigned, Number value, int distance) {
  emulation::Fiber& fiber = emulation::fibers[threadIdx.x];
  memcpy(&fiber.offered, &value, sizeof value);
  fiber.partner = (threadIdx.x ^ unsigned(distance)) % emulation::warp;
  memcpy(&value, &emulation::wait(emulation::State::atShuffle).received, sizeof value);
  return value;
}

#endif

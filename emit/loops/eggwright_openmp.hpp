// Eggwright's runtime, MIT licence: what loop nests need on OpenMP. It includes almost nothing, since
// the standard headers would take longer to compile than most programs.
#ifndef EGGWRIGHT_OPENMP_HPP
#define EGGWRIGHT_OPENMP_HPP

#include <stddef.h>
#include <stdint.h>

#include "eggwright_math.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef __linux__
#include <sys/mman.h>
#endif
#if __has_include(<cblas.h>)
#include <cblas.h>
#ifdef __ELF__
extern "C" {
[[gnu::weak]] int openblas_get_parallel();
[[gnu::weak]] void openblas_set_num_threads(int);
}
#endif
#endif

#define EGGWRIGHT_KERNEL [[gnu::noinline]] static void

#define EGGWRIGHT_HEAP_ARRAY(Element, name, length)                  \
  const eggwright::Borrowed<Element> EGGWRIGHT_OWNER_##name(length); \
  Element* const name = EGGWRIGHT_OWNER_##name.data

namespace eggwright {

// Storage that lasts for a block, and is too large for a small stack. It starts at a cache line.
template <class Element>
struct Borrowed {
  Element* const data;

  EGGWRIGHT_INLINE explicit Borrowed(size_t length)
      : data(static_cast<Element*>(__builtin_assume_aligned(allocate(length * sizeof(Element)), 64))) {}
  Borrowed(const Borrowed&) = delete;
  EGGWRIGHT_INLINE ~Borrowed() { release(data); }

 private:
  // The byte before the storage says how far back its block starts.
  [[gnu::malloc, gnu::noinline]] static void* allocate(size_t bytes) {
    auto* const block = static_cast<unsigned char*>(__builtin_malloc(bytes + 64));
    if (!block) __builtin_abort();
    const unsigned char gap = 64 - reinterpret_cast<uintptr_t>(block) % 64;
    block[gap - 1] = gap;
    return block + gap;
  }
  [[gnu::noinline]] static void release(void* storage) {
    auto* const start = static_cast<unsigned char*>(storage);
    __builtin_free(start - start[-1]);
  }
};

inline Index threads() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

// How many passes of an uneven loop a thread takes at once: few enough to even out the work, and
// enough that short passes do not fight over the counter.
inline Index grain(Index passes) { return min(max(passes / (64 * threads()), 1), 1024); }

namespace detail {

template <class Number>
EGGWRIGHT_INLINE Number load(Number& place) {
  Number value;
  __atomic_load(&place, &value, __ATOMIC_RELAXED);
  // Or else a loop that reads the place and tries again may keep its first value for ever, as GCC 7's does.
  __asm__ volatile("" : "+m"(place));
  return value;
}

// After a failure, `old` is what the place holds now.
template <class Number>
EGGWRIGHT_INLINE bool replace(Number& place, Number& old, Number value) {
  return __atomic_compare_exchange(&place, &old, &value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

}  // namespace detail

// Atomic updates, which give the value before. They need no runtime, and so serve Cilk too. One that
// would change nothing only loads, which leaves the cache line shared.
template <class Number>
EGGWRIGHT_INLINE Number fetchAdd(Number& place, typename detail::Same<Number>::Type value) {
  Number old = detail::load(place);
  while (!detail::replace(place, old, Number(old + value))) {}
  return old;
}
EGGWRIGHT_INLINE int32_t fetchAdd(int32_t& place, int32_t value) {
  return __atomic_fetch_add(&place, value, __ATOMIC_RELAXED);
}

template <class Number>
EGGWRIGHT_INLINE Number fetchMin(Number& place, typename detail::Same<Number>::Type value) {
  Number old = detail::load(place);
  while (value < old && !detail::replace(place, old, value)) {}
  return old;
}

template <class Number>
EGGWRIGHT_INLINE Number fetchOr(Number& place, typename detail::Same<Number>::Type value) {
  Number old = detail::load(place);
  while ((old | value) != old && !detail::replace(place, old, Number(old | value))) {}
  return old;
}

template <class Number>
EGGWRIGHT_INLINE Number swapIf(Number& place, typename detail::Same<Number>::Type expected,
                               typename detail::Same<Number>::Type value) {
  Number old = detail::load(place);
  while (old == expected && !detail::replace(place, old, value)) {}
  return old;
}

// Where the calling thread points this at a flag, setting the flag skips the remaining kernels.
static thread_local const int32_t* stopFlag = nullptr;

static inline bool stopped() { return stopFlag && __atomic_load_n(stopFlag, __ATOMIC_RELAXED); }

// While it lasts, this thread sees the flag of the one that started a parallel loop.
namespace {
struct Watch {
  const int32_t* const before = stopFlag;

  explicit Watch(const int32_t* flag) { stopFlag = flag; }
  Watch(const Watch&) = delete;
  ~Watch() { stopFlag = before; }
};
}  // namespace

// Call it on fresh storage: huge pages take fewer faults, and strided loops miss the TLB less.
inline void preferHugePages([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t mask = (uintptr_t{1} << 21) - 1;
  const uintptr_t address = reinterpret_cast<uintptr_t>(start);
  const uintptr_t first = (address + mask) & ~mask, last = (address + bytes) & ~mask;
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
#endif
}

#if __has_include(<cblas.h>)
namespace detail {

// A BLAS built on OpenMP sees that it is in a parallel loop. OpenBLAS on pthreads does not, and its
// threads would fight ours for the cores.
static inline void keepBlasOnOneThread() {
#ifdef __ELF__
  [[maybe_unused]] static const bool done = [] {
    constexpr int pthreads = 1;
    if (openblas_get_parallel && openblas_get_parallel() == pthreads) openblas_set_num_threads(1);
    return true;
  }();
#endif
}

}  // namespace detail

// C (+)= alpha op(A) op(B), column-major, on the calling thread.
template <class Real>
[[gnu::noinline]] static void gemm(char transposeA, char transposeB, int m, int n, int k, Real alpha,
                                   const Real* a, int lda, const Real* b, int ldb, Index accumulate,
                                   Real* c, int ldc) {
  detail::keepBlasOnOneThread();
  const Real beta = accumulate ? 1 : 0;
  const auto formA = transposeA == 'T' ? CblasTrans : CblasNoTrans;
  const auto formB = transposeB == 'T' ? CblasTrans : CblasNoTrans;
  // A BLAS clears all of C first. In a shallow product that pass is much of the work, unless the
  // columns that it clears are still in the cache when they are written.
  constexpr int shallow = 64, panel = 1 << 15;
  const int width = !accumulate && k <= shallow && m <= panel / 24 ? panel / 24 / m * 24 : n;
  for (Index j = 0; j < n; j += width) {
    const int w = min(width, n - j);
    const Real* const from = b + (transposeB == 'T' ? j : j * ldb);
    Real* const to = c + j * ldc;
    if constexpr (sizeof(Real) == sizeof(double))
      cblas_dgemm(CblasColMajor, formA, formB, m, w, k, alpha, a, lda, from, ldb, beta, to, ldc);
    else
      cblas_sgemm(CblasColMajor, formA, formB, m, w, k, alpha, a, lda, from, ldb, beta, to, ldc);
  }
}

// The lower triangle of C (+)= alpha op(A) op(A)', in the same way.
template <class Real>
[[gnu::noinline]] static void syrk(char transposeA, int n, int k, Real alpha, const Real* a, int lda,
                                   Index accumulate, Real* c, int ldc) {
  detail::keepBlasOnOneThread();
  const Real beta = accumulate ? 1 : 0;
  const auto form = transposeA == 'T' ? CblasTrans : CblasNoTrans;
  if constexpr (sizeof(Real) == sizeof(double))
    cblas_dsyrk(CblasColMajor, CblasLower, form, n, k, alpha, a, lda, beta, c, ldc);
  else
    cblas_ssyrk(CblasColMajor, CblasLower, form, n, k, alpha, a, lda, beta, c, ldc);
}
#endif

}  // namespace eggwright

#endif

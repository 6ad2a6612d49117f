// Times loops of the kinds that emitted code runs, on all cores at once. See probes.ts.

#include <cblas.h>
#include <omp.h>
#include <time.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#ifdef __ELF__
extern "C" __attribute__((weak)) int openblas_get_num_threads();
extern "C" __attribute__((weak)) void openblas_set_num_threads(int);
#endif

namespace {

using Size = std::int64_t;
constexpr double never = std::numeric_limits<double>::infinity();

// Unlike the wall clock, this one stands still while another program has the core.
double threadSeconds() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

// OpenBLAS may have threads of its own. Other libraries notice that they run in a parallel loop.
struct SerialBlas {
#ifdef __ELF__
  const int before = openblas_get_num_threads ? openblas_get_num_threads() : 1;
  SerialBlas() {
    if (before > 1) openblas_set_num_threads(1);
  }
  ~SerialBlas() {
    if (before > 1) openblas_set_num_threads(before);
  }
#endif
};

// One thread's storage. It hands out the part that was used longest ago, and so is not in the cache.
struct Arena {
  double* data;
  Size size, next;

  double* take(Size count) {
    if (next + count > size) next = 0;
    next += count;
    return data + next - count;
  }
};

// Every thread repeats the work until the time is up. Returns the mean of their best times.
template <class Work>
double onAllCores(double* storage, Size size, int threads, double seconds, const Work& work) {
  double total = 0;
  int started = 0;
#pragma omp parallel num_threads(threads) reduction(+ : total, started)
  {
    static thread_local Size next = 0;
    Arena arena{storage + size * omp_get_thread_num(), size, next};
    double best = never;
    const double end = omp_get_wtime() + seconds;
    do {
      const double start = threadSeconds();
      work(arena);
      best = std::min(best, threadSeconds() - start);
    } while (omp_get_wtime() < end);
    next = arena.next;
    total += best;
    ++started;
  }
  return total / started;
}

void multiply(Arena& arena, int m, int n, int k, int calls, bool transposes = false) {
  // Results are the operands of later passes, and must not grow.
  constexpr double tiny = 1e-15;
  const Size left = Size{m} * k, result = Size{m} * n;
  const double *a = arena.take(left * calls), *b = arena.take(Size{k} * n);
  double* const c = arena.take(result * calls);
  for (int call = 0; call < calls; ++call)
    cblas_dgemm(CblasColMajor, transposes ? CblasTrans : CblasNoTrans, CblasNoTrans, m, n, k, tiny,
                a + call * left, transposes ? k : m, b, k, 1.0, c + call * result, m);
}

void add(Arena& arena, Size size, int operands) {
  const double *a = arena.take(size), *b = operands > 1 ? arena.take(size) : a;
  const double* const c = operands > 2 ? arena.take(size) : b;
  double* const out = arena.take(size);
#pragma omp simd
  for (Size i = 0; i < size; ++i) out[i] = 0.5 * a[i] + 0.25 * b[i] + 0.25 * c[i];
}

// Passes many times over arrays that stay in the cache, so that arithmetic outweighs memory.
void combine(Arena& arena, Size size, int passes) {
  const double *a = arena.take(size), *b = arena.take(size);
  double* const out = arena.take(size);
  for (int pass = 0; pass < passes; ++pass) {
    const double weight = 1.0 / (pass + 2);
#pragma omp simd
    for (Size i = 0; i < size; ++i) out[i] = weight * a[i] + 0.25 * b[i] + 0.25 * out[i];
  }
}

// out[r, j, l, i] = in[r, i, l, j] in tiles, with the first index fastest.
void reorder(Arena& arena, Size run, Size rows, Size middle, Size columns) {
  constexpr Size tile = 32;
  const Size size = run * rows * middle * columns;
  const double* const in = arena.take(size);
  double* const out = arena.take(size);
  const Size down = run * middle * columns, across = run * middle * rows;
  for (Size i0 = 0; i0 < rows; i0 += tile)
    for (Size l = 0; l < middle; ++l)
      for (Size j0 = 0; j0 < columns; j0 += tile)
        for (Size i = i0; i < std::min(i0 + tile, rows); ++i) {
          double* const to = out + i * down + l * columns * run;
          const double* const from = in + i * run + l * rows * run;
          const Size end = std::min(j0 + tile, columns);
          if (run == 1) {
            for (Size j = j0; j < end; ++j) to[j] = from[j * across];
          } else {
            for (Size j = j0; j < end; ++j)
#pragma omp simd
              for (Size r = 0; r < run; ++r) to[j * run + r] = from[j * across + r];
          }
        }
}

double forkSeconds(double* storage, Size size, int threads, double seconds, int loops) {
  double best = never;
  const double end = omp_get_wtime() + seconds;
  do {
    const double start = omp_get_wtime();
    for (int loop = 0; loop < loops; ++loop) {
#pragma omp parallel for num_threads(threads)
      for (int thread = 0; thread < threads; ++thread) storage[size * thread] = 1;
    }
    best = std::min(best, omp_get_wtime() - start);
  } while (omp_get_wtime() < end);
  return best;
}

}  // namespace

// A page lies near the core that first writes it, so each thread fills its own part.
extern "C" void eggwright_fill(double* storage, Size size, int threads) {
#pragma omp parallel num_threads(threads)
  std::fill_n(storage + size * omp_get_thread_num(), size, 1.0);
}

// `storage` has `size` elements for each thread. The kinds are numbered as in CORE_KINDS.
extern "C" double eggwright_probe(double* storage, Size size, int threads, double seconds, int kind,
                                  int a, int b, int c, int d) {
  if (kind == 4) return forkSeconds(storage, size, threads, seconds, a);
  [[maybe_unused]] const SerialBlas serial;
  return onAllCores(storage, size, threads, seconds, [=](Arena& arena) {
    if (kind == 0 || kind == 5) multiply(arena, a, b, c, d, kind == 5);
    if (kind == 1) add(arena, a, b);
    if (kind == 2) combine(arena, a, b);
    if (kind == 3) reorder(arena, a, b, c, d);
  });
}

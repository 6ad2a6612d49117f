// Eggwright's runtime, MIT licence: matrix products on cuBLAS.
#ifndef EGGWRIGHT_CUBLAS_HPP
#define EGGWRIGHT_CUBLAS_HPP

#include "cublas_v2.h"
#include "eggwright_cuda.hpp"

namespace eggwright {

inline void check(cublasStatus_t status, const char* action) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw CudaError(action, "", cublasGetStatusString(status), cublasGetStatusName(status));
}

// Making a handle is slow, so one serves until the process ends. It uses the default stream.
template <cublasMath_t Mode = CUBLAS_DEFAULT_MATH>
cublasHandle_t cublas() {
  static const cublasHandle_t handle = [] {
    cublasHandle_t made;
    check(cublasCreate(&made), "cublasCreate");
    if (Mode != CUBLAS_DEFAULT_MATH) check(cublasSetMathMode(made, Mode), "cublasSetMathMode");
    return made;
  }();
  return handle;
}

// One index of a batch: its extent, and the elements from each matrix to the next one along it.
struct Level {
  Index count, a, b, c;
};

namespace detail {

template <size_t Depth>
struct Levels {
  Level of[Depth];
};

constexpr Index pointingThreads = 256;

// Lists where A, B and C start, for `count` products from the `first` on. The last level is fastest.
template <class Real, size_t Depth>
static __global__ void pointAtMatrices(Levels<Depth> levels, Index first, Index count, const Real* a,
                                       const Real* b, const Real* c, const Real** starts) {
  const Index own = Index(blockIdx.x) * pointingThreads + threadIdx.x;
  if (own >= count) return;
  Index rest = first + own;
  for (size_t n = Depth; n-- > 0;) {
    const Level level = levels.of[n];
    const Index at = rest % level.count;
    rest /= level.count;
    a += at * level.a;
    b += at * level.b;
    c += at * level.c;
  }
  starts[own] = a;
  starts[count + own] = b;
  starts[2 * count + own] = c;
}

template <class Real, class Single, class Double>
auto routine(Single forFloats, Double forDoubles) {
  if constexpr (sizeof(Real) == sizeof(double)) return (void)forFloats, forDoubles;
  else return (void)forDoubles, forFloats;
}

inline cublasOperation_t form(char transpose) { return transpose == 'T' ? CUBLAS_OP_T : CUBLAS_OP_N; }

}  // namespace detail

// C (+)= alpha op(A) op(B), column-major.
template <class Real>
void gemm(char transposeA, char transposeB, int m, int n, int k, Real alpha, OnDevice<const Real> a,
          int lda, OnDevice<const Real> b, int ldb, Index accumulate, OnDevice<Real> c, int ldc) {
  const Real beta = accumulate ? 1 : 0;
  const auto multiply = detail::routine<Real>(cublasSgemm, cublasDgemm);
  check(multiply(cublas(), detail::form(transposeA), detail::form(transposeB), m, n, k, &alpha, a.address, lda,
                 b.address, ldb, &beta, c.address, ldc),
        "a cuBLAS product");
}

// The same at each point of some levels. It is one call, unless the count is too large for an `int`, or
// for several levels the lists of pointers would take over 24 MiB.
template <class Real, size_t Depth>
void gemm(char transposeA, char transposeB, int m, int n, int k, Real alpha, OnDevice<const Real> a,
          int lda, OnDevice<const Real> b, int ldb, Index accumulate, OnDevice<Real> c, int ldc,
          const Level (&batch)[Depth]) {
  constexpr Index most = Index(1) << (Depth == 1 ? 30 : 20);
  const Real beta = accumulate ? 1 : 0;
  const cublasOperation_t formA = detail::form(transposeA), formB = detail::form(transposeB);
  detail::Levels<Depth> levels;
  Index total = 1;
  for (size_t level = 0; level < Depth; ++level) total *= (levels.of[level] = batch[level]).count;

  for (Index done = 0; done < total && !stopped(); done += most) {
    const Index count = min(most, total - done);
    if constexpr (Depth == 1) {
      const Level step = levels.of[0];
      const auto multiply = detail::routine<Real>(cublasSgemmStridedBatched, cublasDgemmStridedBatched);
      check(multiply(cublas(), formA, formB, m, n, k, &alpha, a.address + done * step.a, lda, step.a,
                     b.address + done * step.b, ldb, step.b, &beta, c.address + done * step.c, ldc, step.c,
                     int(count)),
            "a batch of cuBLAS products");
    } else {
      const DeviceArray<const Real*> starts(3 * size_t(count));
      const Index threads = detail::pointingThreads;
      launch("pointAtMatrices", detail::pointAtMatrices<Real, Depth>, (count + threads - 1) / threads, threads,
             levels, done, count, a, b, c, starts);
      // cuBLAS cannot see these pointers, and its kernels for tensor cores take them for multiples of 16.
      uintptr_t bits = uintptr_t(a.address) | uintptr_t(b.address) | uintptr_t(c.address);
      for (const Level& step : levels.of) bits |= uintptr_t(step.a | step.b | step.c) * sizeof(Real);
      const cublasHandle_t handle = bits % 16 == 0 ? cublas() : cublas<CUBLAS_PEDANTIC_MATH>();
      const auto multiply = detail::routine<Real>(cublasSgemmBatched, cublasDgemmBatched);
      check(multiply(handle, formA, formB, m, n, k, &alpha, starts.address, lda, starts.address + count, ldb,
                     &beta, const_cast<Real**>(starts.address + 2 * count), ldc, int(count)),
            "a batch of cuBLAS products");
    }
  }
}

// The lower triangle of C (+)= alpha op(A) op(A)'.
template <class Real>
void syrk(char transposeA, int n, int k, Real alpha, OnDevice<const Real> a, int lda, Index accumulate,
          OnDevice<Real> c, int ldc) {
  const Real beta = accumulate ? 1 : 0;
  const auto update = detail::routine<Real>(cublasSsyrk, cublasDsyrk);
  check(update(cublas(), CUBLAS_FILL_MODE_LOWER, detail::form(transposeA), n, k, &alpha, a.address, lda, &beta,
               c.address, ldc),
        "a symmetric cuBLAS product");
}

}  // namespace eggwright

#endif

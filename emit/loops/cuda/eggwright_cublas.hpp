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
inline cublasHandle_t cublas() {
  static const cublasHandle_t handle = [] {
    cublasHandle_t made;
    check(cublasCreate(&made), "cublasCreate");
    return made;
  }();
  return handle;
}

// A number of products, and the elements from each of their matrices to the next product's.
struct Batch {
  Index count, a, b, c;
};

// C (+)= alpha op(A) op(B), column-major.
template <class Real>
void gemm(char transposeA, char transposeB, int m, int n, int k, Real alpha, OnDevice<const Real> a,
          int lda, OnDevice<const Real> b, int ldb, Index accumulate, OnDevice<Real> c, int ldc,
          Batch batch = {1, 0, 0, 0}) {
  const Real beta = accumulate ? 1 : 0;
  const cublasOperation_t formA = transposeA == 'T' ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t formB = transposeB == 'T' ? CUBLAS_OP_T : CUBLAS_OP_N;
  const auto multiply = [&](auto one, auto many) {
    if (batch.count == 1)
      return check(one(cublas(), formA, formB, m, n, k, &alpha, a.address, lda, b.address, ldb, &beta,
                       c.address, ldc),
                   "a cuBLAS product");
    constexpr Index most = Index(1) << 30;
    for (Index done = 0; done < batch.count; done += most)
      check(many(cublas(), formA, formB, m, n, k, &alpha, a.address + done * batch.a, lda, batch.a,
                 b.address + done * batch.b, ldb, batch.b, &beta, c.address + done * batch.c, ldc, batch.c,
                 int(min(most, batch.count - done))),
            "a batch of cuBLAS products");
  };
  if constexpr (sizeof(Real) == sizeof(double))
    multiply(cublasDgemm, cublasDgemmStridedBatched);
  else
    multiply(cublasSgemm, cublasSgemmStridedBatched);
}

// The lower triangle of C (+)= alpha op(A) op(A)'.
template <class Real>
void syrk(char transposeA, int n, int k, Real alpha, OnDevice<const Real> a, int lda, Index accumulate,
          OnDevice<Real> c, int ldc) {
  const Real beta = accumulate ? 1 : 0;
  const auto update = [&](auto routine) {
    check(routine(cublas(), CUBLAS_FILL_MODE_LOWER, transposeA == 'T' ? CUBLAS_OP_T : CUBLAS_OP_N, n, k, &alpha,
                  a.address, lda, &beta, c.address, ldc),
          "a symmetric cuBLAS product");
  };
  if constexpr (sizeof(Real) == sizeof(double))
    update(cublasDsyrk);
  else
    update(cublasSsyrk);
}

}  // namespace eggwright

#endif

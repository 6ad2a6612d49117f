// Eggwright's emulation of CUDA, MIT licence: the products of cuBLAS as plain loops, with its checks of
// sizes. Each matrix must lie within one allocation on the device, and the factors on the host.
#ifndef EGGWRIGHT_EMULATION_CUBLAS_V2_HPP
#define EGGWRIGHT_EMULATION_CUBLAS_V2_HPP

#include "cuda_runtime.h"

enum cublasStatus_t { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_INVALID_VALUE };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER };
using cublasHandle_t = struct cublasContext*;

inline const char* cublasGetStatusName(cublasStatus_t status) {
  return status ? "CUBLAS_STATUS_INVALID_VALUE" : "CUBLAS_STATUS_SUCCESS";
}

inline const char* cublasGetStatusString(cublasStatus_t status) {
  return status ? "an unsupported value or parameter" : "success";
}

inline cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = nullptr;
  return CUBLAS_STATUS_SUCCESS;
}

namespace emulation {

template <class Real>
static cublasStatus_t gemmBatch(cublasHandle_t, cublasOperation_t formA, cublasOperation_t formB, int m, int n,
                                int k, const Real* alpha, const Real* a, int lda, long long strideA,
                                const Real* b, int ldb, long long strideB, const Real* beta, Real* c, int ldc,
                                long long strideC, int count) {
  const long long rowsA = formA ? k : m, columnsA = formA ? m : k, rowsB = formB ? n : k, columnsB = formB ? k : n;
  if (m < 1 || n < 1 || k < 1 || lda < rowsA || ldb < rowsB || ldc < m || !isOnHost(alpha) || !isOnHost(beta))
    return CUBLAS_STATUS_INVALID_VALUE;
  const Turn turn;
  for (long long product = count - 1; product >= 0; --product) {
    const Real* const x = resolve(a + product * strideA, ((columnsA - 1) * lda + rowsA) * sizeof(Real));
    const Real* const y = resolve(b + product * strideB, ((columnsB - 1) * ldb + rowsB) * sizeof(Real));
    Real* const z = resolve(c + product * strideC, ((n - 1LL) * ldc + m) * sizeof(Real));
    if (!x || !y || !z) {
      fault = cudaErrorIllegalAddress;
      break;
    }
    for (long long j = 0; j < n; ++j)
      for (long long i = 0; i < m; ++i) {
        Real sum = 0;
        for (long long l = 0; l < k; ++l) sum += x[formA ? l + i * lda : i + l * lda] * y[formB ? j + l * ldb : l + j * ldb];
        z[i + j * ldc] = *alpha * sum + (*beta == 0 ? 0 : *beta * z[i + j * ldc]);
      }
  }
  return CUBLAS_STATUS_SUCCESS;
}

template <class Real>
static cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t formA, cublasOperation_t formB, int m, int n,
                           int k, const Real* alpha, const Real* a, int lda, const Real* b, int ldb,
                           const Real* beta, Real* c, int ldc) {
  return gemmBatch(handle, formA, formB, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
}

// A column at a time, from the diagonal down.
template <class Real>
static cublasStatus_t syrk(cublasHandle_t handle, cublasFillMode_t, cublasOperation_t form, int n, int k,
                           const Real* alpha, const Real* a, int lda, const Real* beta, Real* c, int ldc) {
  if (n < 1) return CUBLAS_STATUS_INVALID_VALUE;
  for (long long j = 0; j < n; ++j) {
    const Real* const rows = a + (form ? j * lda : j);
    if (const cublasStatus_t status = gemm(handle, form, form ? CUBLAS_OP_N : CUBLAS_OP_T, int(n - j), 1, k, alpha,
                                           rows, lda, rows, lda, beta, c + j + j * ldc, ldc))
      return status;
  }
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace emulation

#define cublasSsyrk emulation::syrk<float>
#define cublasDsyrk emulation::syrk<double>
#define cublasSgemm emulation::gemm<float>
#define cublasDgemm emulation::gemm<double>
#define cublasSgemmStridedBatched emulation::gemmBatch<float>
#define cublasDgemmStridedBatched emulation::gemmBatch<double>

#endif

// Eggwright's emulation of CUDA, MIT licence: the products of cuBLAS as plain loops, with its checks of
// sizes. Each matrix must lie within one allocation on the device, as must lists of pointers, and the
// factors on the host. No element of a result may belong to another matrix of the same call.
#ifndef EGGWRIGHT_EMULATION_CUBLAS_V2_HPP
#define EGGWRIGHT_EMULATION_CUBLAS_V2_HPP

#include "cuda_runtime.h"

enum cublasStatus_t { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_INVALID_VALUE };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER };
enum cublasMath_t { CUBLAS_DEFAULT_MATH, CUBLAS_PEDANTIC_MATH };
using cublasHandle_t = cublasMath_t*;

inline const char* cublasGetStatusName(cublasStatus_t status) {
  return status ? "CUBLAS_STATUS_INVALID_VALUE" : "CUBLAS_STATUS_SUCCESS";
}

inline const char* cublasGetStatusString(cublasStatus_t status) {
  return status ? "an unsupported value or parameter" : "success";
}

inline cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasMath_t(CUBLAS_DEFAULT_MATH);
  return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return *handle = mode, CUBLAS_STATUS_SUCCESS;
}

namespace emulation {

// The sides of a matrix as it is stored, and its leading dimension.
struct Stored {
  long long rows, columns, stride;

  Stored(cublasOperation_t form, int m, int n, int leading) : rows(form ? n : m), columns(form ? m : n), stride(leading) {}
  bool isValid() const { return rows > 0 && columns > 0 && stride >= rows; }

  template <class Real>
  Real* find(Real* start) const { return resolve(start, size_t((columns - 1) * stride + rows) * sizeof(Real)); }

  template <class Real, class Visit>
  void each(Real* start, Visit visit) const {
    for (long long j = 0; j < columns; ++j)
      for (long long i = 0; i < rows; ++i) visit(start + i + j * stride);
  }
};

template <class Real>
struct Operands {
  const Real *a, *b;
  Real* c;
};

// Whether the results of a call, which lie in this range, are apart from each other and from all factors.
template <class Real, class At>
static bool areApart(const Stored (&sides)[3], int count, At at, const Real* lowest, const Real* end) {
  bool* const isWritten = static_cast<bool*>(calloc(size_t(end - lowest), 1));
  if (!isWritten) abort();
  bool clashes = false;
  const auto read = [&](const Real* place) { clashes |= place >= lowest && place < end && isWritten[place - lowest]; };
  for (int product = 0; product < count; ++product)
    sides[2].each(at(product).c, [&](const Real* place) { read(place), isWritten[place - lowest] = true; });
  for (int product = 0; product < count; ++product) {
    const Operands<Real> own = at(product);
    sides[0].each(own.a, read);
    sides[1].each(own.b, read);
  }
  free(isWritten);
  return !clashes;
}

// `given` has the device's pointers for each product. `lower` leaves what is above the diagonal.
template <class Real, class Given>
static cublasStatus_t multiply(cublasOperation_t formA, cublasOperation_t formB, int m, int n, int k, const Real* alpha,
                               int lda, int ldb, const Real* beta, int ldc, int count, Given given, bool lower = false) {
  const Stored sides[] = {{formA, m, k, lda}, {formB, k, n, ldb}, {CUBLAS_OP_N, m, n, ldc}};
  if (!sides[0].isValid() || !sides[1].isValid() || !sides[2].isValid() || count < 1 || !isOnHost(alpha) ||
      !isOnHost(beta))
    return CUBLAS_STATUS_INVALID_VALUE;
  const Turn turn;
  ++device.counts.blasCalls;
  const auto at = [&](int product) {
    const Operands<Real> own = given(product);
    return Operands<Real>{sides[0].find(own.a), sides[1].find(own.b), sides[2].find(own.c)};
  };
  const Real *lowest = at(0).c, *highest = lowest;
  for (int product = 0; product < count; ++product) {
    const Operands<Real> own = at(product);
    if (!own.a || !own.b || !own.c) return fault = cudaErrorIllegalAddress, CUBLAS_STATUS_SUCCESS;
    if (own.c < lowest) lowest = own.c;
    if (own.c > highest) highest = own.c;
  }
  if (!areApart(sides, count, at, lowest, highest + (n - 1LL) * ldc + m)) return CUBLAS_STATUS_INVALID_VALUE;
  for (int product = count - 1; product >= 0; --product) {
    const auto [x, y, z] = at(product);
    for (long long j = 0; j < n; ++j)
      for (long long i = lower ? j : 0; i < m; ++i) {
        Real sum = 0;
        for (long long l = 0; l < k; ++l) sum += x[formA ? l + i * lda : i + l * lda] * y[formB ? j + l * ldb : l + j * ldb];
        z[i + j * ldc] = *alpha * sum + (*beta == 0 ? 0 : *beta * z[i + j * ldc]);
      }
  }
  return CUBLAS_STATUS_SUCCESS;
}

template <class Real>
static cublasStatus_t gemmStrided(cublasHandle_t, cublasOperation_t formA, cublasOperation_t formB, int m, int n,
                                  int k, const Real* alpha, const Real* a, int lda, long long strideA,
                                  const Real* b, int ldb, long long strideB, const Real* beta, Real* c, int ldc,
                                  long long strideC, int count) {
  return multiply(formA, formB, m, n, k, alpha, lda, ldb, beta, ldc, count, [&](int product) {
    return Operands<Real>{a + product * strideA, b + product * strideB, c + product * strideC};
  });
}

// A kernel works with real addresses, so those that it has listed lack the device's bit. Wherever
// tensor cores are allowed, each must be a multiple of 16.
template <class Real>
static Real* listed(cublasHandle_t handle, Real* const* list, int position) {
  Real* const* const entry = resolve(list + position, sizeof(Real*));
  if (!entry || (*handle != CUBLAS_PEDANTIC_MATH && reinterpret_cast<uintptr_t>(*entry) % 16 != 0)) return nullptr;
  return reinterpret_cast<Real*>(reinterpret_cast<uintptr_t>(*entry) | deviceBit);
}

template <class Real>
static cublasStatus_t gemmListed(cublasHandle_t handle, cublasOperation_t formA, cublasOperation_t formB, int m, int n,
                                 int k, const Real* alpha, const Real* const* a, int lda, const Real* const* b,
                                 int ldb, const Real* beta, Real* const* c, int ldc, int count) {
  return multiply(formA, formB, m, n, k, alpha, lda, ldb, beta, ldc, count, [&](int product) {
    return Operands<Real>{listed(handle, a, product), listed(handle, b, product), listed(handle, c, product)};
  });
}

template <class Real>
static cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t formA, cublasOperation_t formB, int m, int n,
                           int k, const Real* alpha, const Real* a, int lda, const Real* b, int ldb,
                           const Real* beta, Real* c, int ldc) {
  return gemmStrided(handle, formA, formB, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
}

template <class Real>
static cublasStatus_t syrk(cublasHandle_t, cublasFillMode_t, cublasOperation_t form, int n, int k, const Real* alpha,
                           const Real* a, int lda, const Real* beta, Real* c, int ldc) {
  const auto given = [&](int) { return Operands<Real>{a, a, c}; };
  return multiply(form, form ? CUBLAS_OP_N : CUBLAS_OP_T, n, n, k, alpha, lda, lda, beta, ldc, 1, given, true);
}

}  // namespace emulation

#define cublasSsyrk emulation::syrk<float>
#define cublasDsyrk emulation::syrk<double>
#define cublasSgemm emulation::gemm<float>
#define cublasDgemm emulation::gemm<double>
#define cublasSgemmBatched emulation::gemmListed<float>
#define cublasDgemmBatched emulation::gemmListed<double>
#define cublasSgemmStridedBatched emulation::gemmStrided<float>
#define cublasDgemmStridedBatched emulation::gemmStrided<double>

// The peers of the benchmark. Their vectors have no gaps.

static inline cublasStatus_t cublasDgemv(cublasHandle_t handle, cublasOperation_t form, int m, int n, const double* alpha,
                                         const double* a, int lda, const double* x, int, const double* beta,
                                         double* y, int) {
  const int rows = form ? n : m, depth = form ? m : n;
  return cublasDgemm(handle, form, CUBLAS_OP_N, rows, 1, depth, alpha, a, lda, x, depth, beta, y, rows);
}

enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };

static cublasPointerMode_t emulatedPointerMode;

static inline cublasStatus_t cublasSetPointerMode(cublasHandle_t, cublasPointerMode_t mode) {
  return emulatedPointerMode = mode, CUBLAS_STATUS_SUCCESS;
}

// It only writes to the device.
static inline cublasStatus_t cublasDdot(cublasHandle_t handle, int n, const double* x, int, const double* y, int,
                                        double* result) {
  const double one = 1, zero = 0;
  if (emulatedPointerMode != CUBLAS_POINTER_MODE_DEVICE) return CUBLAS_STATUS_INVALID_VALUE;
  return cublasDgemv(handle, CUBLAS_OP_T, n, 1, &one, x, n, y, 1, &zero, result, 1);
}

// C = alpha op(A) + beta op(B).
static inline cublasStatus_t cublasDgeam(cublasHandle_t, cublasOperation_t formA, cublasOperation_t formB, int m, int n,
                                         const double* alpha, const double* a, int lda, const double* beta,
                                         const double* b, int ldb, double* c, int ldc) {
  using namespace emulation;
  const Stored sides[] = {{formA, m, n, lda}, {formB, m, n, ldb}, {CUBLAS_OP_N, m, n, ldc}};
  const Turn turn;
  const Operands<double> own = {sides[0].find(a), sides[1].find(b), sides[2].find(c)};
  if (!sides[0].isValid() || !sides[1].isValid() || !sides[2].isValid() || !own.a || !own.b || !own.c)
    return CUBLAS_STATUS_INVALID_VALUE;
  for (long long j = 0; j < n; ++j)
    for (long long i = 0; i < m; ++i)
      own.c[i + j * ldc] = *alpha * own.a[formA ? j + i * lda : i + j * lda] +
                           (*beta == 0 ? 0 : *beta * own.b[formB ? j + i * ldb : i + j * ldb]);
  return CUBLAS_STATUS_SUCCESS;
}

#endif

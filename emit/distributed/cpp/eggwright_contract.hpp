// Eggwright's runtime, MIT licence: local contractions as matrix products.
#ifndef EGGWRIGHT_CONTRACT_HPP
#define EGGWRIGHT_CONTRACT_HPP

#include "eggwright_loops.hpp"

// The Fortran interface with 32-bit integers, which every BLAS has.
extern "C" {
void dgemm_(const char*, const char*, const int* m, const int* n, const int* k, const double* alpha,
            const double* a, const int* lda, const double* b, const int* ldb, const double* beta,
            double* c, const int* ldc);
void dgemv_(const char*, const int* m, const int* n, const double* alpha, const double* a,
            const int* lda, const double* x, const int* incx, const double* beta, double* y,
            const int* incy);
}

namespace eggwright {

enum Update { overwrite, accumulate };

namespace detail {

// C = alpha A B + beta C on packed column-major matrices that are not empty. Beta is 0 or 1.
inline void multiply(int m, int n, int k, double alpha, const double* a, const double* b,
                     double beta, double* c) {
  const int one = 1;
  constexpr double worthACall = 64;
  // A BLAS reads neither factor when alpha is 0, and would lose their NaNs.
  if (1.0 * m * n * k < worthACall || alpha == 0) {
    for (Size j = 0; j < n; ++j)
      for (Size i = 0; i < m; ++i) {
        double dot = 0;
        for (Size p = 0; p < k; ++p) dot += a[i + p * m] * b[p + j * k];
        c[i + j * m] = beta == 0 ? alpha * dot : alpha * dot + c[i + j * m];
      }
  } else if (n == 1 || m == 1) {
    // Some versions of GEMV multiply by beta even when it is 0, and so keep NaNs.
    if (beta == 0) std::fill_n(c, Size{m} * n, 0.0);
    const double keep = 1;
    if (m == 1) dgemv_("T", &k, &n, &alpha, b, &k, a, &one, &keep, c, &one);
    else dgemv_("N", &m, &k, &alpha, a, &m, b, &one, &keep, c, &one);
  } else {
    dgemm_("N", "N", &m, &n, &k, &alpha, a, &m, b, &k, &beta, c, &m);
  }
}

}  // namespace detail

// target (+)= alpha * left * right. In storage, left is M K B, right is K N B and target is M N B,
// where K are the summed indices and B those that all three have.
EGGWRIGHT_OUTLINED inline void contract(const Operand& target, Update update, double alpha,
                                        const Operand& left, const Operand& right) {
  Size m = 1, n = 1, k = 1, batch = 1;
  for (const Axis& axis : left.axes)
    (!right.find(axis.index) ? m : target.find(axis.index) ? batch : k) *= axis.extent;
  for (const Axis& axis : right.axes)
    if (!left.find(axis.index)) n *= axis.extent;

  if (k == 0 && update == overwrite) detail::clear(target);
  if (m == 0 || n == 0 || k == 0) return;
  const char* const side = "a matrix side";
  for (Size b = 0; b < batch; ++b)
    detail::multiply(narrow(m, side), narrow(n, side), narrow(k, side), alpha,
                     left.data + b * m * k, right.data + b * k * n, update == accumulate ? 1 : 0,
                     target.data + b * m * n);
}

}  // namespace eggwright

#endif

// Eggwright's runtime, MIT licence: the BLAS and LAPACK calls of task bodies, on row-major views and
// on the calling thread. A triangle is the lower one.
#ifndef EGGWRIGHT_TASK_BLAS_HPP
#define EGGWRIGHT_TASK_BLAS_HPP

#include <cblas.h>
#include <stddef.h>

#include "eggwright_tasks.hpp"

extern "C" {
void dpotrf_(const char* triangle, const int* n, double* a, const int* stride, int* info, size_t);
void spotrf_(const char* triangle, const int* n, float* a, const int* stride, int* info, size_t);
#ifdef __ELF__
[[gnu::weak]] int openblas_get_parallel();
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
#endif
}

namespace eggwright::tasks {

enum Form { plain, transposed };
enum Side { onLeft, onRight };

namespace blas {

// The runtime's workers have the cores, and OpenBLAS's own threads would fight them. One that is
// built on OpenMP takes the setting for each thread, and other code may change it between runs.
inline void keepOnOneThread() {
#ifdef __ELF__
  constexpr int openmp = 2;
  if (openblas_get_parallel && (openblas_get_parallel() == openmp || openblas_get_num_threads() > 1))
    openblas_set_num_threads(1);
#endif
}

template <class Real>
struct Matrix {
  Real* elements;
  int rows, columns, stride;

  Matrix part(int row, int column, int height, int width) const {
    return {elements + Index(row) * stride + column, height, width, stride};
  }
};

// A BLAS refuses a stride of 0, even with no elements.
template <class Real, class Element>
Matrix<Real> matrixOf(const View<Element>& view) {
  return {const_cast<Real*>(view.elements), int(view.shape[0]), int(view.shape[1]), int(max(view.strides[0], 1))};
}

template <class Real, class Single, class Double>
constexpr auto forType(Single single, Double twice) {
  if constexpr (sizeof(Real) == sizeof(float)) return single;
  else return twice;
}

inline CBLAS_TRANSPOSE flag(Form form) { return form == transposed ? CblasTrans : CblasNoTrans; }

template <class Real>
void gemm(Real alpha, Matrix<Real> a, Form formA, Matrix<Real> b, Form formB, Real beta, Matrix<Real> c) {
  forType<Real>(cblas_sgemm, cblas_dgemm)(CblasRowMajor, flag(formA), flag(formB), c.rows, c.columns,
                                          formA == transposed ? a.rows : a.columns, alpha, a.elements, a.stride,
                                          b.elements, b.stride, beta, c.elements, c.stride);
}

template <class Real>
void syrk(Real alpha, Matrix<Real> a, Real beta, Matrix<Real> c) {
  forType<Real>(cblas_ssyrk, cblas_dsyrk)(CblasRowMajor, CblasLower, CblasNoTrans, c.rows, a.columns, alpha,
                                          a.elements, a.stride, beta, c.elements, c.stride);
}

// OpenBLAS solves and factors at less than half the speed at which it multiplies. So a triangle is
// halved down to this size, which leaves nearly all the work to products.
constexpr int smallTriangle = 48;

inline int firstHalf(int n) { return (n / 2 + 15) / 16 * 16; }

// Plain substitution, for a few vectors of right-hand sides at once. OpenBLAS takes three times as
// long for a small triangle, and would spend half of a whole solve on these.
template <class Real>
[[gnu::noinline]] void substitute(Side side, Matrix<Real> a, bool forwards, Matrix<Real> b) {
  typedef Real Lanes __attribute__((vector_size(64)));
  constexpr int vectors = 4, width = vectors * sizeof(Lanes) / sizeof(Real);
  const int n = a.rows, sides = side == onLeft ? b.columns : b.rows;
  // Unknowns are counted in the order in which they are found.
  const Index last = n - 1, sign = forwards ? 1 : -1;
  const Index unknownStep = sign * (side == onLeft ? b.stride : 1), sideStep = side == onLeft ? 1 : b.stride;
  const Index rowStep = forwards ? a.stride : -1, columnStep = forwards ? 1 : -Index(a.stride);
  const Real* const factors = a.elements + (forwards ? 0 : last * a.stride + last);
  Real x[smallTriangle][width] __attribute__((aligned(64))) = {};
  for (int first = 0; first < sides && n > 0; first += width) {
    Real* const given = b.elements + first * sideStep - (forwards ? 0 : last * unknownStep);
    const int count = int(min(width, sides - first));
    for (int lane = 0; lane < count; ++lane)
      for (int j = 0; j < n; ++j) x[j][lane] = given[lane * sideStep + j * unknownStep];
    for (int j = 0; j < n; ++j) {
      Lanes sums[vectors], known;
      __builtin_memcpy(sums, x[j], sizeof sums);
      for (int k = 0; k < j; ++k)
#pragma GCC unroll 4
        for (int v = 0; v < vectors; ++v) {
          __builtin_memcpy(&known, x[k] + v * (width / vectors), sizeof known);
          sums[v] -= factors[j * rowStep + k * columnStep] * known;
        }
      const Real inverse = 1 / factors[j * (rowStep + columnStep)];
#pragma GCC unroll 4
      for (int v = 0; v < vectors; ++v) {
        known = sums[v] * inverse;
        __builtin_memcpy(x[j] + v * (width / vectors), &known, sizeof known);
      }
    }
    for (int lane = 0; lane < count; ++lane)
      for (int j = 0; j < n; ++j) given[lane * sideStep + j * unknownStep] = x[j][lane];
  }
}

template <class Real>
[[gnu::noinline]] void trsm(Side side, Matrix<Real> a, Form form, Matrix<Real> b) {
  const bool forwards = (side == onLeft) == (form == plain);
  if (a.rows <= smallTriangle) return substitute(side, a, forwards, b);
  const int half = firstHalf(a.rows), rest = a.rows - half;
  const Matrix<Real> corner = a.part(half, 0, rest, half);
  const Matrix<Real> triangles[] = {a.part(0, 0, half, half), a.part(half, half, rest, rest)};
  const Matrix<Real> halves[] = {side == onLeft ? b.part(0, 0, half, b.columns) : b.part(0, 0, b.rows, half),
                                 side == onLeft ? b.part(half, 0, rest, b.columns) : b.part(0, half, b.rows, rest)};
  const int first = forwards ? 0 : 1, second = 1 - first;
  trsm(side, triangles[first], form, halves[first]);
  if (side == onLeft) gemm<Real>(-1, corner, form, halves[first], plain, 1, halves[second]);
  else gemm<Real>(-1, halves[first], plain, corner, form, 1, halves[second]);
  trsm(side, triangles[second], form, halves[second]);
}

template <class Real>
[[gnu::noinline]] int potrf(Matrix<Real> a) {
  if (a.rows <= smallTriangle) {
    // To LAPACK, which is column-major, this is the upper triangle. OpenBLAS lets a NaN pass.
    int failedAt = 0;
    forType<Real>(spotrf_, dpotrf_)("U", &a.rows, a.elements, &a.stride, &failedAt, 1);
    for (int row = 0; row < (failedAt > 0 ? failedAt : a.rows); ++row)
      if (!(a.elements[Index(row) * a.stride + row] > 0)) return row + 1;
    return failedAt;
  }
  const int half = firstHalf(a.rows), rest = a.rows - half;
  const Matrix<Real> top = a.part(0, 0, half, half), corner = a.part(half, 0, rest, half);
  const Matrix<Real> bottom = a.part(half, half, rest, rest);
  if (const int failedAt = potrf(top)) return failedAt;
  trsm(onRight, top, transposed, corner);
  syrk<Real>(-1, corner, 1, bottom);
  const int failedAt = potrf(bottom);
  return failedAt > 0 ? half + failedAt : 0;
}

}  // namespace blas

// c = alpha op(a) op(b) + beta c
template <class A, class B, class Real>
void gemm(double alpha, const View<A>& a, Form formA, const View<B>& b, Form formB, double beta, const View<Real>& c) {
  using blas::matrixOf;
  blas::keepOnOneThread();
  blas::gemm(Real(alpha), matrixOf<Real>(a), formA, matrixOf<Real>(b), formB, Real(beta), matrixOf<Real>(c));
}

// c = alpha a a' + beta c, in the triangle of c
template <class A, class Real>
void syrk(double alpha, const View<A>& a, double beta, const View<Real>& c) {
  blas::keepOnOneThread();
  blas::syrk(Real(alpha), blas::matrixOf<Real>(a), Real(beta), blas::matrixOf<Real>(c));
}

// b = op(a)^-1 b on the left, or b op(a)^-1 on the right, for the triangle of a
template <class A, class Real>
void trsm(Side side, const View<A>& a, Form form, const View<Real>& b) {
  blas::keepOnOneThread();
  blas::trsm(side, blas::matrixOf<Real>(a), form, blas::matrixOf<Real>(b));
}

// Replaces the triangle of a by l, where l l' = a. Gives 0, or from 1 the first row whose pivot is
// not positive or is NaN.
template <class Real>
Index potrf(const View<Real>& a) {
  blas::keepOnOneThread();
  return blas::potrf(blas::matrixOf<Real>(a));
}

}  // namespace eggwright::tasks

#endif

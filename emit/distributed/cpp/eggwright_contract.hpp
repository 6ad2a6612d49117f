// Eggwright's runtime, MIT licence: local contractions as matrix products.
#ifndef EGGWRIGHT_CONTRACT_HPP
#define EGGWRIGHT_CONTRACT_HPP

#include "eggwright_loops.hpp"
#include "eggwright_packing.hpp"

// The Fortran interface with 32-bit integers, which every BLAS has.
extern "C" {
void dgemm_(const char*, const char*, const int* m, const int* n, const int* k, const double* alpha,
            const double* a, const int* lda, const double* b, const int* ldb, const double* beta,
            double* c, const int* ldc);
void dsyrk_(const char*, const char*, const int* n, const int* k, const double* alpha, const double* a,
            const int* lda, const double* beta, double* c, const int* ldc);
void dgemv_(const char*, const int* m, const int* n, const double* alpha, const double* a,
            const int* lda, const double* x, const int* incx, const double* beta, double* y,
            const int* incy);
}

namespace eggwright {
namespace detail {

// Element (i, j) is data[i * down + j * across]. One stride is 1, unless one side is.
struct Matrix {
  double* data;
  Size rows, columns, down, across;

  Matrix transposed() const { return {data, columns, rows, across, down}; }
  bool isColumnMajor() const { return rows == 1 ? across != 1 : down == 1; }
  const char* form() const { return isColumnMajor() ? "N" : "T"; }
  int leadingDimension() const {
    const Matrix stored = isColumnMajor() ? *this : transposed();
    return narrow(stored.columns == 1 ? stored.rows : stored.across, "a stride");
  }
};

inline int side(Size extent) { return narrow(extent, "a matrix side"); }

// y = alpha A x + beta y, where x and y have one column.
inline void multiplyVector(double alpha, const Matrix& a, const Matrix& x, double beta,
                           const Matrix& y) {
  // Some versions of GEMV multiply by beta even when it is 0, and so keep NaNs.
  for (Size i = 0; beta == 0 && i < y.rows; ++i) y.data[i * y.down] = 0;
  const double keep = 1;
  const Matrix stored = a.isColumnMajor() ? a : a.transposed();
  const int m = side(stored.rows), n = side(stored.columns), lda = a.leadingDimension();
  const int incx = narrow(x.down, "a stride"), incy = narrow(y.down, "a stride");
  dgemv_(a.form(), &m, &n, &alpha, a.data, &lda, x.data, &incx, &keep, y.data, &incy);
}

// C = alpha A B + beta C, where beta is 0 or 1 and no matrix is empty.
inline void multiply(double alpha, const Matrix& a, const Matrix& b, double beta, const Matrix& c) {
  if (c.columns == 1) return multiplyVector(alpha, a, b, beta, c);
  if (c.rows == 1)
    return multiplyVector(alpha, b.transposed(), a.transposed(), beta, c.transposed());
  const int m = side(c.rows), n = side(c.columns), k = side(a.columns);
  const int lda = a.leadingDimension(), ldb = b.leadingDimension(), ldc = c.leadingDimension();
  dgemm_(a.form(), b.form(), &m, &n, &k, &alpha, a.data, &lda, b.data, &ldb, &beta, c.data, &ldc);
}

// The same where B is the transpose of A: one triangle, which is then mirrored.
inline void multiplyByTranspose(double alpha, const Matrix& a, double beta, const Matrix& c) {
  const int n = side(c.rows), k = side(a.columns);
  const int lda = a.leadingDimension(), ldc = c.leadingDimension();
  dsyrk_("L", a.form(), &n, &k, &alpha, a.data, &lda, &beta, c.data, &ldc);
  constexpr Size tile = 32;
  for (Size start = 0; start < n; start += tile)
    for (Size i = start; i < n; ++i)
      for (Size j = start; j < std::min(i, start + tile); ++j)
        c.data[j + i * ldc] = c.data[i + j * ldc];
}

// Each side is a run of indices that lie side by side, and so has the stride of its first.
inline Matrix matrixOf(const Operand& operand, Modes rows, Modes columns) {
  const auto extent = [&operand](Modes run) {
    Size elements = 1;
    for (int index : run) elements *= operand.find(index)->extent;
    return elements;
  };
  const auto stride = [&operand](Modes run) {
    return run.size() > 0 ? operand.find(*run.begin())->stride : 1;
  };
  return {operand.data, extent(rows), extent(columns), stride(rows), stride(columns)};
}

}  // namespace detail

// `gram` says that each product is of a matrix and its transpose, and overwrites the target.
enum Structure { general, gram };

// target (+)= alpha * left * right, as one matrix product in place for each value of the indices
// that the three runs leave out. `rows` are in left and target, where they have stride 1.
EGGWRIGHT_OUTLINED inline void contract(const Operand& target, Update update, double alpha,
                                        const Operand& left, const Operand& right, Modes rows,
                                        Modes columns, Modes summed, Structure structure = general) {
  detail::Matrix a = detail::matrixOf(left, rows, summed);
  detail::Matrix b = detail::matrixOf(right, summed, columns);
  detail::Matrix c = detail::matrixOf(target, rows, columns);
  constexpr double worthACall = 128;
  // A BLAS reads neither factor when alpha is 0, and would lose their NaNs.
  if (1.0 * c.rows * c.columns * a.columns < worthACall || alpha == 0 || left.size() == 0 ||
      right.size() == 0) {
    if (update == overwrite) detail::clear(target);
    const auto term = [alpha](double x, double y) { return alpha * x * y; };
    return detail::sweep({&target, &left, &right}, detail::tile<true, decltype(term), 0, 1>, &term);
  }

  struct Loop {
    Size extent, inLeft, inRight, inTarget, position;
  };
  std::vector<Loop> loops;
  const auto addLoop = [&](const Axis& axis) {
    for (Modes run : {rows, columns, summed})
      if (std::find(run.begin(), run.end(), axis.index) != run.end()) return;
    const auto in = [&axis](const Operand& operand) {
      const Axis* const found = operand.find(axis.index);
      return found ? found->stride : 0;
    };
    loops.push_back({axis.extent, in(left), in(right), in(target), 0});
  };
  // The summed loops go innermost, so that their passes find C in cache.
  Size addends = 1;
  for (const Axis& axis : left.axes)
    if (!target.find(axis.index)) addLoop(axis);
  for (const Loop& loop : loops) addends *= loop.extent;
  for (const Axis& axis : target.axes) addLoop(axis);

  for (Size pass = 0, more = 1; more; ++pass) {
    const double beta = update == accumulate || pass % addends > 0 ? 1 : 0;
    if (structure == gram) detail::multiplyByTranspose(alpha, a, beta, c);
    else detail::multiply(alpha, a, b, beta, c);
    more = 0;
    for (Loop& loop : loops) {
      more = loop.position + 1 < loop.extent;
      const Size steps = more ? 1 : -loop.position;
      loop.position += steps;
      a.data += steps * loop.inLeft;
      b.data += steps * loop.inRight;
      c.data += steps * loop.inTarget;
      if (more) break;
    }
  }
}

}  // namespace eggwright

#endif

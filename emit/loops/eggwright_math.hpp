// Eggwright's runtime, MIT licence: the arithmetic of loop nests, for every C++ target. But for `pow`
// and those marked as from the library, nothing here branches or calls, so loops over it vectorize
// without -ffast-math. They do need -fno-math-errno and -fno-trapping-math, which change no value.
#ifndef EGGWRIGHT_MATH_HPP
#define EGGWRIGHT_MATH_HPP

#include <stdint.h>

#ifndef EGGWRIGHT_INLINE
#define EGGWRIGHT_INLINE [[gnu::always_inline]] inline
#endif

// Between these two, no product is fused with a sum unless `multiplyAdd` says so. Before GCC 12 the
// pragma would undo the other options, so there it takes -ffp-contract=off.
#if defined(__clang__)
#define EGGWRIGHT_ROUND_EACH_OPERATION _Pragma("clang fp contract(off)")
#define EGGWRIGHT_END_OF_ROUNDING _Pragma("STDC FP_CONTRACT DEFAULT")
#elif __GNUC__ >= 12
#define EGGWRIGHT_ROUND_EACH_OPERATION _Pragma("GCC push_options") _Pragma("GCC optimize(\"fp-contract=off\")")
#define EGGWRIGHT_END_OF_ROUNDING _Pragma("GCC pop_options")
#else
#define EGGWRIGHT_ROUND_EACH_OPERATION
#define EGGWRIGHT_END_OF_ROUNDING
#endif

namespace eggwright {

using Index = int64_t;

constexpr double infinity = __builtin_inf();
constexpr double notANumber = __builtin_nan("");

// Whole numbers of any two types meet as indices.
EGGWRIGHT_INLINE constexpr Index min(Index a, Index b) { return a < b ? a : b; }
EGGWRIGHT_INLINE constexpr Index max(Index a, Index b) { return a < b ? b : a; }

// As in JavaScript, the result has 32 bits, of which the highest is its sign.
EGGWRIGHT_INLINE constexpr Index shiftLeft(Index a, Index b) { return int32_t(uint32_t(a) << b); }

// Both give `b` for a NaN, as the instructions of x86 do.
template <class Real>
EGGWRIGHT_INLINE Real lesser(Real a, Real b) { return a < b ? a : b; }
template <class Real>
EGGWRIGHT_INLINE Real greater(Real a, Real b) { return a > b ? a : b; }

// a b + c, rounded once where the processor can do that.
#if defined(__FMA__) || defined(__FP_FAST_FMA) || defined(__ARM_FEATURE_FMA) || defined(__CUDA_ARCH__)
EGGWRIGHT_INLINE float multiplyAdd(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
EGGWRIGHT_INLINE double multiplyAdd(double a, double b, double c) { return __builtin_fma(a, b, c); }
#else
EGGWRIGHT_INLINE float multiplyAdd(float a, float b, float c) { return a * b + c; }
EGGWRIGHT_INLINE double multiplyAdd(double a, double b, double c) { return a * b + c; }
#endif

// A product that a compiler for devices fuses with no sum, whatever its options are.
#ifdef __CUDA_ARCH__
EGGWRIGHT_INLINE float product(float a, float b) { return __fmul_rn(a, b); }
EGGWRIGHT_INLINE double product(double a, double b) { return __dmul_rn(a, b); }
#else
EGGWRIGHT_INLINE float product(float a, float b) { return a * b; }
EGGWRIGHT_INLINE double product(double a, double b) { return a * b; }
#endif

EGGWRIGHT_INLINE float sqrt(float x) { return __builtin_sqrtf(x); }
EGGWRIGHT_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
EGGWRIGHT_INLINE float abs(float x) { return __builtin_fabsf(x); }
EGGWRIGHT_INLINE double abs(double x) { return __builtin_fabs(x); }
EGGWRIGHT_INLINE float floor(float x) { return __builtin_floorf(x); }
EGGWRIGHT_INLINE double floor(double x) { return __builtin_floor(x); }
EGGWRIGHT_INLINE float ceil(float x) { return __builtin_ceilf(x); }
EGGWRIGHT_INLINE double ceil(double x) { return __builtin_ceil(x); }
EGGWRIGHT_INLINE float trunc(float x) { return __builtin_truncf(x); }
EGGWRIGHT_INLINE double trunc(double x) { return __builtin_trunc(x); }

// From the library. They are templates, so that a compiler for devices sees only those in use.
#define EGGWRIGHT_FROM_LIBRARY(name)                                                       \
  template <class Real, class... Others>                                                   \
  EGGWRIGHT_INLINE Real name(Real x, Others... others) {                                   \
    if constexpr (sizeof(Real) == sizeof(float)) return __builtin_##name##f(x, others...); \
    else return __builtin_##name(x, others...);                                            \
  }
EGGWRIGHT_FROM_LIBRARY(sin)
EGGWRIGHT_FROM_LIBRARY(cos)
EGGWRIGHT_FROM_LIBRARY(tan)
EGGWRIGHT_FROM_LIBRARY(asin)
EGGWRIGHT_FROM_LIBRARY(acos)
EGGWRIGHT_FROM_LIBRARY(atan)
EGGWRIGHT_FROM_LIBRARY(sinh)
EGGWRIGHT_FROM_LIBRARY(cosh)
EGGWRIGHT_FROM_LIBRARY(asinh)
EGGWRIGHT_FROM_LIBRARY(acosh)
EGGWRIGHT_FROM_LIBRARY(atanh)
EGGWRIGHT_FROM_LIBRARY(cbrt)
EGGWRIGHT_FROM_LIBRARY(expm1)
EGGWRIGHT_FROM_LIBRARY(log1p)
EGGWRIGHT_FROM_LIBRARY(log2)
EGGWRIGHT_FROM_LIBRARY(log10)
EGGWRIGHT_FROM_LIBRARY(atan2)
EGGWRIGHT_FROM_LIBRARY(hypot)
EGGWRIGHT_FROM_LIBRARY(fmod)
#undef EGGWRIGHT_FROM_LIBRARY

namespace detail {

template <class To, class From>
EGGWRIGHT_INLINE To sameBits(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

EGGWRIGHT_INLINE uint32_t bits(float x) { return sameBits<uint32_t>(x); }
EGGWRIGHT_INLINE uint64_t bits(double x) { return sameBits<uint64_t>(x); }

// Adding one of these rounds a small number half to even, and leaves it in the lowest bits.
constexpr float floatRounder = 12582912.0f;
constexpr double doubleRounder = 6755399441055744.0;

// Keeps a parameter from deciding the type of a template, so that its argument is converted.
template <class Given>
struct Same {
  using Type = Given;
};

// first + x (second + x (...))
template <class Real, class... Rest>
EGGWRIGHT_INLINE Real series(Real x, Real first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) return (void)x, first;
  else return multiplyAdd(x, series(x, rest...), first);
}

// ln(2^n (1 + f)) = n ln 2 + 2 atanh(s), where s = f / (2 + f), and 2 atanh(s) = 2 s + s tail. With
// 2 s = f - s f, the exact f is added late, and all rounding errors fall on small terms. The product
// of n and `high` is exact. For an x that is not positive and finite, n and f are only finite.
template <class Real>
EGGWRIGHT_INLINE Real logarithm(Real x, Real n, Real f, Real s, Real tail, Real high, Real low) {
  const Real half = f * f / 2;
  const Real beyond = x < Real(infinity) ? Real(0) : x;
  const Real below = x == 0 ? Real(-infinity) : Real(notANumber);
  return multiplyAdd(n, high, f - (half - multiplyAdd(s, half + tail, n * low))) + (x <= 0 ? below : beyond);
}

}  // namespace detail

// As JavaScript's: a NaN on either side wins, and -0 is below 0. The two orders of `lesser` differ
// only then, and the union of their bits is the answer.
template <class Real>
EGGWRIGHT_INLINE Real minimum(Real a, Real b) {
  return detail::sameBits<Real>(detail::bits(lesser(a, b)) | detail::bits(lesser(b, a)));
}
template <class Real>
EGGWRIGHT_INLINE Real maximum(Real a, Real b) { return -minimum(-a, -b); }

// As JavaScript's `**`, which differs from C in giving NaN for 1^NaN and for 1 or -1 to an infinity.
template <class Real>
EGGWRIGHT_INLINE Real pow(Real x, Real y) {
  if (abs(x) == 1 && !(abs(y) < Real(infinity))) return Real(notANumber);
  // GCC's vector loops would take a bare square root, which is wrong for -0 and -infinity.
  if (y == Real(0.5)) return x == Real(-infinity) ? -x : sqrt(x) + 0;
  return sizeof(Real) == sizeof(float) ? __builtin_powf(x, y) : __builtin_pow(x, y);
}

template <int exponent>
EGGWRIGHT_INLINE double power(double x) {
  if constexpr (exponent == 1) return x;
  else return power<exponent - 1>(x) * x;
}

EGGWRIGHT_INLINE double finite(double x) { return abs(x) == infinity ? 0 : x; }

namespace detail {

// e^x = 2^n (1 + rest), where n is at least -2 bias, and `exponent` is n + 2 bias.
template <class Real, class Bits>
struct Exponential {
  Real rest;
  Bits exponent;
};

EGGWRIGHT_INLINE Exponential<float, uint32_t> exponential(float x) {
  const float shifted = multiplyAdd(x, 1.44269504f, floatRounder), n = shifted - floatRounder;
  const float r = multiplyAdd(n, 2.12194440e-4f, multiplyAdd(n, -0.693359375f, x));
  const float tail = series(r, 1.0f / 2, 1.0f / 6, 1.0f / 24, 1.0f / 120, 1.0f / 720, 1.0f / 5040);
  return {multiplyAdd(r * r, tail, r), bits(shifted) - bits(floatRounder) + 2 * 127};
}

EGGWRIGHT_INLINE Exponential<double, uint64_t> exponential(double x) {
  const double shifted = multiplyAdd(x, 1.4426950408889634, doubleRounder), n = shifted - doubleRounder;
  const double r = multiplyAdd(n, -1.90821492927058770002e-10, multiplyAdd(n, -6.93147180369123816490e-1, x));
  // Taylor's series in pairs of terms, which halves the chain of dependent operations.
  const double square = r * r;
  const double tail = series(square, series(r, 1.0 / 2, 1.0 / 6), series(r, 1.0 / 24, 1.0 / 120),
                             series(r, 1.0 / 720, 1.0 / 5040), series(r, 1.0 / 40320, 1.0 / 362880),
                             series(r, 1.0 / 3628800, 1.0 / 39916800),
                             series(r, 1.0 / 479001600, 1.0 / 6227020800));
  return {multiplyAdd(square, tail, r), bits(shifted) - bits(doubleRounder) + 2 * 1023};
}

// tanh x = m / (m + 2) for m = e^(2 |x|) - 1, which is formed so that nothing cancels.
template <class Real>
EGGWRIGHT_INLINE Real hyperbolicTangent(Real x, int bias, int digits) {
  const auto [rest, exponent] = exponential(lesser(Real(40), 2 * abs(x)));
  const Real scale = sameBits<Real>((exponent - bias) << digits);
  const Real m = multiplyAdd(scale, rest, scale - 1);
  return sameBits<Real>(bits(m / (m + 2)) | (bits(x) ^ bits(abs(x))));
}

}  // namespace detail

// Within 4 ulp.
EGGWRIGHT_INLINE float tanh(float x) { return detail::hyperbolicTangent(x, 127, 23); }
EGGWRIGHT_INLINE double tanh(double x) { return detail::hyperbolicTangent(x, 1023, 52); }

// e^x = 2^n e^r with |r| <= ln(2) / 2, within 2 ulp. The power comes as two factors, so that the last
// product overflows or underflows just as the result should. A NaN passes through the clamp.
EGGWRIGHT_INLINE float exp(float x) {
  using namespace detail;
  const auto [rest, both] = exponential(lesser(89.0f, greater(-104.0f, x)));
  const uint32_t half = both >> 1;
  return (1 + rest) * sameBits<float>(half << 23) * sameBits<float>((both - half) << 23);
}

EGGWRIGHT_INLINE double exp(double x) {
  using namespace detail;
  const auto [rest, both] = exponential(lesser(710.0, greater(-746.0, x)));
  const uint64_t half = both >> 1;
  return (1 + rest) * sameBits<double>(half << 52) * sameBits<double>((both - half) << 52);
}

// x = 2^n (1 + f) with 1 + f between the square roots of 1/2 and 2, within 1 ulp. A subnormal x is
// scaled up first.
EGGWRIGHT_INLINE float log(float x) {
  using namespace detail;
  constexpr uint32_t root = 0x3f3504f3, one = 0x3f800000;
  const bool isTiny = x < 1.17549435e-38f;
  const uint32_t moved = bits(x * (isTiny ? 33554432.0f : 1.0f)) + (one - root);
  const float n = float(int32_t(moved >> 23)) - (isTiny ? 127.0f + 25 : 127.0f);
  const float f = sameBits<float>((moved & 0x7fffff) + root) - 1, s = f / (2 + f), z = s * s;
  const float tail = z * series(z, 2.0f / 3, 2.0f / 5, 2.0f / 7, 2.0f / 9);
  return logarithm(x, n, f, s, tail, 0.693145751953125f, 1.42860682e-6f);
}

EGGWRIGHT_INLINE double log(double x) {
  using namespace detail;
  constexpr uint64_t root = 0x3fe6a09e667f3bcd, one = 0x3ff0000000000000;
  const bool isTiny = x < 2.2250738585072014e-308;
  const uint64_t moved = bits(x * (isTiny ? 18014398509481984.0 : 1.0)) + (one - root);
  // Before AVX-512, no vector instruction converts an integer of 64 bits.
  const double n = sameBits<double>(bits(doubleRounder) + (moved >> 52)) - (isTiny ? doubleRounder + 1023 + 54 : doubleRounder + 1023);
  const double f = sameBits<double>((moved & 0xfffffffffffff) + root) - 1, s = f / (2 + f), z = s * s, w = z * z;
  const double odd = series(w, 2.0 / 3, 2.0 / 7, 2.0 / 11, 2.0 / 15, 2.0 / 19);
  const double even = series(w, 2.0 / 5, 2.0 / 9, 2.0 / 13, 2.0 / 17, 2.0 / 21);
  return logarithm(x, n, f, s, multiplyAdd(z, odd, w * even), 6.93147180369123816490e-1, 1.90821492927058770002e-10);
}

// Clamped, rounded half to even, and 0 for a NaN.
EGGWRIGHT_INLINE uint8_t toByte(float x) {
  return uint8_t(detail::bits(lesser(greater(x, 0.0f), 255.0f) + detail::floatRounder));
}
EGGWRIGHT_INLINE uint8_t toByte(double x) {
  return uint8_t(detail::bits(lesser(greater(x, 0.0), 255.0) + detail::doubleRounder));
}
EGGWRIGHT_INLINE uint8_t toByte(Index x) { return uint8_t(min(max(x, 0), 255)); }
EGGWRIGHT_INLINE uint8_t toByte(int32_t x) { return toByte(Index(x)); }

// The entry, or NaN if the key is no whole number within the table. Some entry is always loaded, and
// the NaN is made of bits, since a load under a condition would need a masked gather.
template <class Entry, class Real>
EGGWRIGHT_INLINE Real lookUp(const Entry* table, int32_t length, Real key) {
  using Bits = decltype(detail::bits(key));
  // A float may round the last position up, but not once its lowest bits are clear.
  const int32_t last = length - 1;
  const Real top = Index(Real(last)) <= last ? Real(last) : Real(last & ~127);
  const int32_t at = int32_t(lesser(greater(key, Real(0)), top));
  const Bits missed = Real(at) == key ? Bits(0) : ~Bits(0);
  return detail::sameBits<Real>(detail::bits(Real(table[at])) | missed);
}

// Replaces each of `count` keys by its entry, as `lookUp` would for the key or for its `trunc`. Gather
// instructions are slow on many processors, and microcode has halved the speed of others. So a short
// table of floats is held in registers and permuted, and any other is read one entry at a time.
template <int32_t length, Index count, bool truncates, class Entry, class Real>
EGGWRIGHT_INLINE void lookUpAll(const Entry* table, Real* keys) {
  static_assert(length <= 1 << 24, "every position must be exact as a float");
#if defined(__AVX512F__) && !defined(__clang__) && !defined(__CUDACC__)
  if constexpr (sizeof(Real) == sizeof(float) && length <= 256 && count % 16 == 0) {
    typedef float Floats __attribute__((vector_size(64)));
    typedef int32_t Signed __attribute__((vector_size(64)));
    typedef uint32_t Unsigned __attribute__((vector_size(64)));
    constexpr int pairs = length <= 32 ? 1 : length <= 64 ? 2 : length <= 128 ? 4 : 8;
    Floats parts[2 * pairs];
    for (int part = 0; part < 2 * pairs; ++part) {
      Floats entries = {};
      if (sizeof(Entry) == sizeof(float) && 16 * part + 16 <= length)
        __builtin_memcpy(&entries, table + 16 * part, sizeof entries);
      else
        for (int lane = 0; lane < 16 && 16 * part + lane < length; ++lane) entries[lane] = float(table[16 * part + lane]);
      parts[part] = entries;
    }
    for (Index first = 0; first < count; first += 16) {
      Floats key, found[pairs];
      __builtin_memcpy(&key, keys + first, sizeof key);
      // A NaN, or a key too large for an integer, gives the lowest integer.
      constexpr int currentRounding = 4;
      const Signed at = __builtin_ia32_cvttps2dq512_mask(key, Signed{}, -1, currentRounding);
      for (int pair = 0; pair < pairs; ++pair) found[pair] = __builtin_shuffle(parts[2 * pair], parts[2 * pair + 1], at);
      if constexpr (pairs > 4) for (int n = 0; n < 4; ++n) found[n] = (at & 128) != 0 ? found[n + 4] : found[n];
      if constexpr (pairs > 2) for (int n = 0; n < 2; ++n) found[n] = (at & 64) != 0 ? found[n + 2] : found[n];
      if constexpr (pairs > 1) found[0] = (at & 32) != 0 ? found[1] : found[0];
      const Floats missed = Floats{} + float(notANumber);
      Floats entry = Unsigned(at) < uint32_t(length) ? found[0] : missed;
      if constexpr (!truncates) entry = __builtin_ia32_cvtdq2ps512_mask(at, Floats{}, -1, currentRounding) == key ? entry : missed;
      __builtin_memcpy(keys + first, &entry, sizeof entry);
    }
    return;
  }
#endif
  using Bits = decltype(detail::bits(Real()));
  int32_t places[count];
  Real entries[count];
  for (Index n = 0; n < count; ++n) places[n] = int32_t(lesser(greater(keys[n], Real(0)), Real(length - 1)));
  for (Index n = 0; n < count; n += 4) {
    for (Index lane = n; lane < min(n + 4, count); ++lane) entries[lane] = Real(table[places[lane]]);
    // This keeps the compiler from making a gather of the loop.
    __asm__ volatile("");
  }
  for (Index n = 0; n < count; ++n) {
    const Bits missed = Real(places[n]) == (truncates ? trunc(keys[n]) : keys[n]) ? Bits(0) : ~Bits(0);
    keys[n] = detail::sameBits<Real>(detail::bits(entries[n]) | missed);
  }
}

// Asks for `count` elements from `array[first]` on, which need not exist.
template <class Element>
EGGWRIGHT_INLINE void prefetch(const Element* array, Index first, Index count) {
  const uintptr_t start = reinterpret_cast<uintptr_t>(array) + uintptr_t(first) * sizeof(Element);
  for (uintptr_t byte = 0; byte < uintptr_t(count) * sizeof(Element); byte += 64)
    __builtin_prefetch(reinterpret_cast<const void*>(start + byte));
}

}  // namespace eggwright

#endif

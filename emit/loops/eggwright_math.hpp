// Eggwright's runtime, MIT licence: the arithmetic of loop nests, for every C++ target. Nothing here
// branches or calls a library, except `pow`, so loops over it vectorize without -ffast-math. They do
// need -fno-math-errno and -fno-trapping-math, which change no value.
#ifndef EGGWRIGHT_MATH_HPP
#define EGGWRIGHT_MATH_HPP

#include <stdint.h>

#ifndef EGGWRIGHT_INLINE
#define EGGWRIGHT_INLINE [[gnu::always_inline]] inline
#endif

namespace eggwright {

using Index = int64_t;

constexpr double infinity = __builtin_inf();
constexpr double notANumber = __builtin_nan("");

// Whole numbers of any two types meet as indices.
EGGWRIGHT_INLINE constexpr Index min(Index a, Index b) { return a < b ? a : b; }
EGGWRIGHT_INLINE constexpr Index max(Index a, Index b) { return a < b ? b : a; }

// Both give `b` for a NaN, as the instructions of x86 do.
template <class Real>
EGGWRIGHT_INLINE Real lesser(Real a, Real b) { return a < b ? a : b; }
template <class Real>
EGGWRIGHT_INLINE Real greater(Real a, Real b) { return a > b ? a : b; }

EGGWRIGHT_INLINE float sqrt(float x) { return __builtin_sqrtf(x); }
EGGWRIGHT_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
EGGWRIGHT_INLINE float abs(float x) { return __builtin_fabsf(x); }
EGGWRIGHT_INLINE double abs(double x) { return __builtin_fabs(x); }
EGGWRIGHT_INLINE float floor(float x) { return __builtin_floorf(x); }
EGGWRIGHT_INLINE double floor(double x) { return __builtin_floor(x); }
EGGWRIGHT_INLINE float trunc(float x) { return __builtin_truncf(x); }
EGGWRIGHT_INLINE double trunc(double x) { return __builtin_trunc(x); }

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

}  // namespace detail

// As JavaScript's `**`, which differs from C in giving NaN for 1^NaN and for 1 or -1 to an infinity.
template <class Real>
EGGWRIGHT_INLINE Real pow(Real x, Real y) {
  if (abs(x) == 1 && !(abs(y) < Real(infinity))) return Real(notANumber);
  return sizeof(Real) == sizeof(float) ? __builtin_powf(x, y) : __builtin_pow(x, y);
}

// e^x = 2^n e^r with |r| <= ln(2) / 2, within 2 ulp. The power comes as two factors, so that the last
// product overflows or underflows just as the result should. A NaN passes through the clamp.
EGGWRIGHT_INLINE float exp(float x) {
  using namespace detail;
  x = lesser(89.0f, greater(-104.0f, x));
  const float shifted = x * 1.44269504f + floatRounder, n = shifted - floatRounder;
  const float r = x - n * 0.693359375f + n * 2.12194440e-4f;
  const float tail = 1.0f / 2 + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)))));
  const uint32_t both = bits(shifted) - bits(floatRounder) + 2 * 127, half = both >> 1;
  return (1 + (r + r * r * tail)) * sameBits<float>(half << 23) * sameBits<float>((both - half) << 23);
}

EGGWRIGHT_INLINE double exp(double x) {
  using namespace detail;
  x = lesser(710.0, greater(-746.0, x));
  const double shifted = x * 1.4426950408889634 + doubleRounder, n = shifted - doubleRounder;
  const double r = x - n * 6.93147180369123816490e-1 - n * 1.90821492927058770002e-10;
  // Taylor's series in pairs of terms, which halves the chain of dependent operations.
  const double square = r * r;
  double tail = 1.0 / 479001600 + r * (1.0 / 6227020800);
  tail = tail * square + (1.0 / 3628800 + r * (1.0 / 39916800));
  tail = tail * square + (1.0 / 40320 + r * (1.0 / 362880));
  tail = tail * square + (1.0 / 720 + r * (1.0 / 5040));
  tail = tail * square + (1.0 / 24 + r * (1.0 / 120));
  tail = tail * square + (1.0 / 2 + r * (1.0 / 6));
  const uint64_t both = bits(shifted) - bits(doubleRounder) + 2 * 1023, half = both >> 1;
  return (1 + (r + square * tail)) * sameBits<double>(half << 52) * sameBits<double>((both - half) << 52);
}

// Clamped, rounded half to even, and 0 for a NaN.
EGGWRIGHT_INLINE uint8_t toByte(float x) {
  return uint8_t(detail::bits(lesser(greater(x, 0.0f), 255.0f) + detail::floatRounder));
}
EGGWRIGHT_INLINE uint8_t toByte(double x) {
  return uint8_t(detail::bits(lesser(greater(x, 0.0), 255.0) + detail::doubleRounder));
}
EGGWRIGHT_INLINE uint8_t toByte(Index x) { return uint8_t(min(max(x, 0), 255)); }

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

// Asks for `count` elements from `array[first]` on, which need not exist.
template <class Element>
EGGWRIGHT_INLINE void prefetch(const Element* array, Index first, Index count) {
  const uintptr_t start = reinterpret_cast<uintptr_t>(array) + uintptr_t(first) * sizeof(Element);
  for (uintptr_t byte = 0; byte < uintptr_t(count) * sizeof(Element); byte += 64)
    __builtin_prefetch(reinterpret_cast<const void*>(start + byte));
}

// A copy whose whole cache lines go straight to memory, which saves reading them first.
template <class Element>
EGGWRIGHT_INLINE void stream(Element* to, const Element* from, Index count) {
  Index done = 0;
#if defined(__SSE2__) && !defined(__clang__) && !defined(__CUDACC__)
#ifdef __AVX__
  typedef long long Lanes __attribute__((vector_size(32)));
#define EGGWRIGHT_STORE_PAST_CACHE __builtin_ia32_movntdq256
#else
  typedef long long Lanes __attribute__((vector_size(16)));
#define EGGWRIGHT_STORE_PAST_CACHE __builtin_ia32_movntdq
#endif
  constexpr Index line = 64 / sizeof(Element), lanes = sizeof(Lanes) / sizeof(Element);
  for (; done < count && reinterpret_cast<uintptr_t>(to + done) % 64 != 0; ++done) to[done] = from[done];
  for (; done + line <= count; done += line)
    for (Index lane = done; lane < done + line; lane += lanes) {
      Lanes value;
      __builtin_memcpy(&value, from + lane, sizeof value);
      EGGWRIGHT_STORE_PAST_CACHE(reinterpret_cast<Lanes*>(to + lane), value);
    }
#undef EGGWRIGHT_STORE_PAST_CACHE
#endif
  for (; done < count; ++done) to[done] = from[done];
}

// Makes what this thread has streamed visible to the others.
EGGWRIGHT_INLINE void endStreams() {
#if defined(__SSE2__) && !defined(__CUDACC__)
  __builtin_ia32_sfence();
#endif
}

}  // namespace eggwright

#endif

// Eggwright's runtime, MIT licence: what loop nests need on CUDA 12 or later.
#ifndef EGGWRIGHT_CUDA_HPP
#define EGGWRIGHT_CUDA_HPP

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <exception>
#include <initializer_list>
#include <type_traits>

#include "cuda_runtime.h"

#define EGGWRIGHT_INLINE __host__ __device__ __forceinline__
#include "eggwright_math.hpp"

namespace eggwright {

// Into how many parts work is dealt out, each for one block.
constexpr Index threads = 1024;

class CudaError : public std::exception {
 public:
  CudaError(const char* action, const char* subject, const char* cause, const char* code) {
    snprintf(text, sizeof text, "%s%s failed: %s (%s)", action, subject, cause, code);
  }
  const char* what() const noexcept override { return text; }

 private:
  char text[400];
};

inline void check(cudaError_t status, const char* action, const char* subject = "") {
  if (status != cudaSuccess)
    throw CudaError(action, subject, cudaGetErrorString(status), cudaGetErrorName(status));
}

// Where the calling thread points this at a flag, setting the flag skips the remaining kernels.
static thread_local const int32_t* stopFlag = nullptr;

static inline bool stopped() { return stopFlag && __atomic_load_n(stopFlag, __ATOMIC_RELAXED); }

// How the host holds elements on the device. It is made from a pointer that cudaMalloc gave.
template <class Element>
struct OnDevice {
  Element* address;

  OnDevice(Element* start) : address(start) {}
  template <class Writable>
  OnDevice(const OnDevice<Writable>& other) : address(other.address) {}

  OnDevice operator+(Index offset) const { return address + offset; }

  // Waits for the device, and copies one element from it.
  auto operator[](Index at) const { return fetch(address + at); }

 private:
  template <class Value>
  static Value fetch(const Value* from) {
    Value value;
    check(cudaMemcpy(&value, from, sizeof value, cudaMemcpyDeviceToHost), "reading a value from the device");
    return value;
  }
};

template <class Entry, class Real>
Real lookUp(const OnDevice<Entry>& table, int32_t length, Real key) {
  const bool isInTable = key >= 0 && double(key) < length && floor(key) == key;
  return isInTable ? Real(table[Index(key)]) : Real(notANumber);
}

namespace detail {

// Whether the device has a pool of memory. By default that gives back all that is free at each wait.
inline bool hasPool() {
  static const bool found = [] {
    constexpr uint64_t kept = uint64_t(64) << 20;
    int device;
    cudaMemPool_t pool;
    uint64_t threshold;
    if (cudaGetDevice(&device) != cudaSuccess || cudaDeviceGetMemPool(&pool, device) != cudaSuccess ||
        cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold) != cudaSuccess) {
      cudaGetLastError();
      return false;
    }
    if (threshold >= kept) return true;
    threshold = kept;
    return cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold) == cudaSuccess;
  }();
  return found;
}

}  // namespace detail

// Both take their turn on the default stream, so that neither waits for the device if it has a pool.
inline void* reserve(size_t bytes) {
  void* start = nullptr;
  const size_t some = bytes > 0 ? bytes : 1;
  const cudaError_t status = detail::hasPool() ? cudaMallocAsync(&start, some, nullptr) : cudaMalloc(&start, some);
  if (status == cudaSuccess) return start;
  char size[40];
  snprintf(size, sizeof size, "%zu bytes", bytes);
  throw CudaError("cudaMalloc of ", size, cudaGetErrorString(status), cudaGetErrorName(status));
}

// This fails only after a fault, which the next checked call reports too.
inline void release(void* start) {
  if (start) detail::hasPool() ? cudaFreeAsync(start, nullptr) : cudaFree(start);
}

// Owns its elements, which last until the work that was queued before its end is done.
template <class Element>
struct DeviceArray : OnDevice<Element> {
  explicit DeviceArray(size_t length) : OnDevice<Element>(static_cast<Element*>(reserve(length * sizeof(Element)))) {}

  DeviceArray(size_t length, std::initializer_list<Element> values) : DeviceArray(length) {
    check(cudaMemcpy(this->address, values.begin(), values.size() * sizeof(Element), cudaMemcpyHostToDevice),
          "copying constants to the device");
  }

  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  ~DeviceArray() { release(this->address); }
};

namespace detail {

template <class Parameter>
struct Passing {
  using Type = Parameter;
  static Parameter unwrap(Parameter value) { return value; }
};

template <class Element>
struct Passing<Element*> {
  using Type = OnDevice<Element>;
  static Element* unwrap(Type array) { return array.address; }
};

}  // namespace detail

// A fault within the kernel shows later, in the next call that waits for the device.
template <class... Parameters>
void launch(const char* name, void (*kernel)(Parameters...), Index blocks, Index threadsPerBlock,
            typename detail::Passing<Parameters>::Type... arguments) {
  if (blocks <= 0) return;
  cudaLaunchConfig_t shape = {};
  shape.gridDim = dim3(unsigned(blocks));
  shape.blockDim = dim3(unsigned(threadsPerBlock));
  check(cudaLaunchKernelEx(&shape, kernel, detail::Passing<Parameters>::unwrap(arguments)...),
        "the launch of ", name);
}

namespace detail {

// After a failure, `old` is what the place holds now.
template <class Number>
__device__ __forceinline__ bool replace(Number& place, Number& old, Number value) {
  using Bits = std::conditional_t<sizeof(Number) == 8, unsigned long long, unsigned>;
  const Bits expected = sameBits<Bits>(old);
  const Bits found = atomicCAS(reinterpret_cast<Bits*>(&place), expected, sameBits<Bits>(value));
  old = sameBits<Number>(found);
  return found == expected;
}

template <class Number>
__device__ __forceinline__ Number load(const volatile Number& place) { return place; }

}  // namespace detail

// Atomic updates, which give the value before.
template <class Number>
__device__ __forceinline__ Number fetchAdd(Number& place, typename detail::Same<Number>::Type value) {
  return atomicAdd(&place, value);
}

template <class Number>
__device__ __forceinline__ Number fetchMin(Number& place, typename detail::Same<Number>::Type value) {
  Number old = detail::load(place);
  while (value < old && !detail::replace(place, old, value)) {}
  return old;
}

template <class Number>
__device__ __forceinline__ Number fetchOr(Number& place, typename detail::Same<Number>::Type value) {
  return atomicOr(&place, value);
}

template <class Number>
__device__ __forceinline__ Number swapIf(Number& place, typename detail::Same<Number>::Type expected,
                                         typename detail::Same<Number>::Type value) {
  Number old = detail::load(place);
  while (old == expected && !detail::replace(place, old, value)) {}
  return old;
}

// Every thread of the block must call it, and all get the same bits.
template <int Threads, class Number>
__device__ __forceinline__ Number sumOverBlock(Number value) {
  constexpr int warp = 32;
  static_assert(Threads % warp == 0, "a block is made of whole warps");
  for (int distance = warp / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(0xffffffffu, value, distance);
  if constexpr (Threads > warp) {
    __shared__ Number ofWarp[Threads / warp];
    if (threadIdx.x % warp == 0) ofWarp[threadIdx.x / warp] = value;
    __syncthreads();
    value = ofWarp[0];
    for (int other = 1; other < Threads / warp; ++other) value += ofWarp[other];
    // The next sum writes to the same array.
    __syncthreads();
  }
  return value;
}

}  // namespace eggwright

#endif

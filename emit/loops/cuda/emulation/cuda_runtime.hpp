// Eggwright's emulation of CUDA, MIT licence: the part of cuda_runtime.h that our code calls.
//
// A device pointer has a bit set that no address has, so the host faults if it follows one, and a launch
// or a copy refuses a pointer of the wrong side. New memory, shared memory and a margin around each
// allocation hold NaNs. A kernel that writes to a margin fails. There is only the default stream, on which
// all work is done at once.
#ifndef EGGWRIGHT_EMULATION_CUDA_RUNTIME_HPP
#define EGGWRIGHT_EMULATION_CUDA_RUNTIME_HPP

#include <pthread.h>
#include <time.h>

#include "threads.hpp"

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__ __attribute__((section("emulated_shared"))) static

// The linker marks the ends of that section, which the one variable keeps in being.
extern "C" [[gnu::visibility("hidden")]] char __start_emulated_shared[], __stop_emulated_shared[];
__attribute__((used)) __shared__ char emulatedSharedStart;

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorIllegalAddress,
  cudaErrorLaunchFailure,
};

enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold };
using cudaMemPool_t = uint64_t*;
using cudaEvent_t = timespec*;
using cudaStream_t = decltype(nullptr);

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
};

inline const char* cudaGetErrorName(cudaError_t error) {
  const char* const names[] = {"cudaSuccess", "cudaErrorInvalidValue", "cudaErrorMemoryAllocation",
                               "cudaErrorInvalidConfiguration", "cudaErrorIllegalAddress", "cudaErrorLaunchFailure"};
  return names[error];
}

inline const char* cudaGetErrorString(cudaError_t error) {
  const char* const texts[] = {"no error", "invalid argument", "out of memory", "invalid configuration argument",
                               "an access outside device memory", "the threads of a block did not meet at a barrier"};
  return texts[error];
}

namespace emulation {

constexpr uintptr_t deviceBit = uintptr_t(1) << 54;
constexpr size_t margin = 1024;
constexpr int poison = 0xff;
// What every device allows a kernel that does not ask for more.
constexpr size_t mostSharedBytes = 48 * 1024, mostParameterBytes = 4096;

struct Allocation {
  Allocation* next;
  size_t bytes;

  char* start() { return reinterpret_cast<char*>(this + 1) + margin; }
};

// What the device has done since the process began, and how many allocations it holds.
struct Counts {
  uint64_t launches, blasCalls, uploads, downloads, allocations;
};

// It starts as zeros, which on Linux is an open lock.
struct Device {
  pthread_mutex_t lock;
  Allocation* allocations;
  uint64_t poolThreshold;
  Counts counts;
};

// All libraries of a process share a unique symbol, and so can use each other's arrays.
static_assert(sizeof(Device) <= 256);
asm(R"(.pushsection .bss
.balign 64
.type eggwright_emulated_device, %gnu_unique_object
.size eggwright_emulated_device, 256
eggwright_emulated_device: .zero 256
.popsection)");
extern Device device asm("eggwright_emulated_device");

// What a kernel did wrong. As on a device, the next call that waits reports it.
static thread_local cudaError_t fault;

// There is one device, and it does one thing at a time.
class Turn {
 public:
  Turn() { pthread_mutex_lock(&device.lock); }
  ~Turn() { pthread_mutex_unlock(&device.lock); }
};

// Where these bytes of the device really are, or null if they are not in one allocation.
template <class Element>
static Element* resolve(Element* pointer, size_t bytes) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(pointer) ^ deviceBit;
  for (Allocation* each = device.allocations; each; each = each->next) {
    const uintptr_t start = reinterpret_cast<uintptr_t>(each->start());
    if (address >= start && address + bytes <= start + each->bytes) return reinterpret_cast<Element*>(address);
  }
  return nullptr;
}

static inline bool isOnHost(const void* pointer) { return !(reinterpret_cast<uintptr_t>(pointer) & deviceBit); }

static inline bool mendMargins() {
  static char whole[margin];
  if (whole[0] == 0) memset(whole, poison, margin);
  bool damaged = false;
  for (Allocation* each = device.allocations; each; each = each->next)
    for (size_t side = 0; side < 2; ++side) {
      char* const start = side == 0 ? each->start() - margin : each->start() + each->bytes;
      if (memcmp(start, whole, margin) == 0) continue;
      damaged = true;
      memset(start, poison, margin);
    }
  return damaged;
}

template <class Value>
static bool enterDevice(Value&) { return true; }
template <class Element>
static bool enterDevice(Element*& pointer) {
  return (pointer = resolve(pointer, 0)) && reinterpret_cast<uintptr_t>(pointer) % alignof(Element) == 0;
}

// What the last block has written to, which is at most what its kernel declares.
static inline size_t sharedBytes() {
  size_t bytes = 0;
  for (const char* word = __start_emulated_shared; word + 4 <= __stop_emulated_shared; word += 4)
    bytes += memcmp(word, "\xff\xff\xff\xff", 4) != 0 ? 4 : 0;
  return bytes;
}

static inline cudaError_t takeFault() {
  const cudaError_t found = fault;
  fault = cudaSuccess;
  return found;
}

// Blocks run from the last to the first, since a device promises no order.
[[gnu::noinline, maybe_unused]] static void runGrid(const cudaLaunchConfig_t& shape, void (*thread)(void*), void* data) {
  gridDim = shape.gridDim;
  blockDim = shape.blockDim;
  task = thread;
  taskData = data;
  for (unsigned left = gridDim.x; left > 0 && fault == cudaSuccess; --left) {
    blockIdx = dim3(left - 1, 0, 0);
    threadIdx = dim3(0, 0, 0);
    memset(__start_emulated_shared, poison, size_t(__stop_emulated_shared - __start_emulated_shared));
    if (!runBlock(blockDim.x)) fault = cudaErrorLaunchFailure;
  }
  if (mendMargins()) fault = cudaErrorIllegalAddress;
}

}  // namespace emulation

extern "C" void eggwright_emulated_counts(emulation::Counts* counts) {
  const emulation::Turn turn;
  *counts = emulation::device.counts;
}

static inline cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  using namespace emulation;
  const Turn turn;
  auto* const made = static_cast<Allocation*>(malloc(sizeof(Allocation) + bytes + 2 * margin));
  if (!made) return cudaErrorMemoryAllocation;
  *made = {device.allocations, bytes};
  memset(made->start() - margin, poison, bytes + 2 * margin);
  device.allocations = made;
  ++device.counts.allocations;
  *pointer = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(made->start()) | deviceBit);
  return cudaSuccess;
}

static inline cudaError_t cudaFree(void* pointer) {
  using namespace emulation;
  if (!pointer) return cudaSuccess;
  const Turn turn;
  const void* const start = resolve(pointer, 0);
  for (Allocation** link = &device.allocations; *link; link = &(*link)->next) {
    Allocation* const found = *link;
    if (found->start() != start) continue;
    *link = found->next;
    free(found);
    --device.counts.allocations;
    return cudaSuccess;
  }
  return cudaErrorInvalidValue;
}

static inline cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t) { return cudaMalloc(pointer, bytes); }
static inline cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return cudaFree(pointer); }

static inline cudaError_t cudaGetLastError() { return cudaSuccess; }
static inline cudaError_t cudaGetDevice(int* number) { return *number = 0, cudaSuccess; }
static inline cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int) {
  return *pool = &emulation::device.poolThreshold, cudaSuccess;
}
static inline cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr, uint64_t* value) {
  return *value = *pool, cudaSuccess;
}
static inline cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr, uint64_t* value) {
  return *pool = *value, cudaSuccess;
}

static inline cudaError_t cudaDeviceSynchronize() { return emulation::takeFault(); }

static inline cudaError_t cudaEventCreate(cudaEvent_t* event) { return *event = new timespec(), cudaSuccess; }
static inline cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, cudaSuccess; }
static inline cudaError_t cudaEventRecord(cudaEvent_t event) { return clock_gettime(CLOCK_MONOTONIC, event), cudaSuccess; }
static inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return emulation::takeFault(); }
static inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = float(double(end->tv_sec - start->tv_sec) * 1e3 + double(end->tv_nsec - start->tv_nsec) / 1e6);
  return cudaSuccess;
}

static inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  using namespace emulation;
  if (fault != cudaSuccess) return takeFault();
  if (bytes == 0) return cudaSuccess;
  const Turn turn;
  if (kind != cudaMemcpyDeviceToHost) to = resolve(to, bytes);
  if (kind != cudaMemcpyHostToDevice) from = resolve(from, bytes);
  if (!to || !from || !isOnHost(to) || !isOnHost(from)) return cudaErrorInvalidValue;
  memcpy(to, from, bytes);
  device.counts.uploads += kind == cudaMemcpyHostToDevice;
  device.counts.downloads += kind == cudaMemcpyDeviceToHost;
  return cudaSuccess;
}

static inline cudaError_t cudaMemset(void* start, int value, size_t bytes) {
  const emulation::Turn turn;
  if (!(start = emulation::resolve(start, bytes))) return cudaErrorInvalidValue;
  memset(start, value, bytes);
  return cudaSuccess;
}

// Grids and blocks have one dimension.
template <class... Parameters, class... Arguments>
static cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* shape, void (*kernel)(Parameters...),
                                      Arguments... arguments) {
  using namespace emulation;
  static_assert((sizeof(Parameters) + ... + 0) <= mostParameterBytes, "a kernel has too many parameters");
  const dim3 grid = shape->gridDim, block = shape->blockDim;
  if (grid.x == 0 || grid.x >> 31 || block.x == 0 || block.x > mostThreads || grid.y * grid.z * block.y * block.z != 1)
    return cudaErrorInvalidConfiguration;
  const Turn turn;
  if (!(enterDevice(arguments) && ...)) fault = cudaErrorIllegalAddress;
  auto thread = [&] { kernel(arguments...); };
  runGrid(*shape, [](void* data) { (*static_cast<decltype(thread)*>(data))(); }, &thread);
  ++device.counts.launches;
  return fault == cudaSuccess && sharedBytes() > mostSharedBytes ? cudaErrorInvalidConfiguration : cudaSuccess;
}

#endif

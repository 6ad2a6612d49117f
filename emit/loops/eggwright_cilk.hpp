// Eggwright's runtime, MIT licence: what loop nests need on OpenCilk or Cilk Plus.
#ifndef EGGWRIGHT_CILK_HPP
#define EGGWRIGHT_CILK_HPP

#include <cilk/cilk.h>
#include <cilk/cilk_api.h>
#include <stdlib.h>

// For the arithmetic, the BLAS and the flag that stops a run. None of these needs OpenMP.
#include "eggwright_openmp.hpp"

#define EGGWRIGHT_HEAP_ARRAY(Element, name, length)                  \
  const eggwright::Borrowed<Element> EGGWRIGHT_OWNER_##name(length); \
  Element* const name = EGGWRIGHT_OWNER_##name.data

namespace eggwright {

inline Index workers() { return __cilkrts_get_nworkers(); }

// Storage that lasts for a block, and is too large for a worker's stack of 1 MiB.
template <class Element>
struct Borrowed {
  Element* const data;

  explicit Borrowed(size_t length) : data(allocate(length)) {}
  Borrowed(const Borrowed&) = delete;
  ~Borrowed() { free(data); }

 private:
  [[gnu::malloc, gnu::noinline]] static Element* allocate(size_t length) {
    void* start = nullptr;
    if (posix_memalign(&start, 64, length * sizeof(Element)) != 0) abort();
    return static_cast<Element*>(start);
  }
};

}  // namespace eggwright

#endif

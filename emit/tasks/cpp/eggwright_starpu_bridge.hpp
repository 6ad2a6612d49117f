// Eggwright's runtime, MIT licence: the functions by which Node runs a graph on StarPU.
#include <sys/mman.h>

#include "eggwright_starpu.hpp"

namespace eggwright::tasks {

// Huge pages take fewer faults, and the rows of a tile miss the TLB less.
inline void preferHugePages([[maybe_unused]] void* start, [[maybe_unused]] Index bytes) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t mask = (uintptr_t{1} << 21) - 1;
  const uintptr_t first = (uintptr_t(start) + mask) & ~mask, last = (uintptr_t(start) + bytes) & ~mask;
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
  // Advice leaves pages that are in use as they are. MADV_COLLAPSE (Linux 6.1, and missing from older
  // headers) moves them at once, and costs nothing the next time.
  constexpr int collapse = 25;
  if (bytes >= Index{1} << 25) madvise(reinterpret_cast<void*>(first), last - first, collapse);
#endif
}

// Leaves the outcome as JSON for `eggwright_take`, and gives its length, or -1 if memory ran out.
extern "C" double eggwright_run(const Program* program, const Index* layout, void* const* arrays, int workers,
                                int trace, const int32_t* stop, const char* home, std::string** outcome) {
  try {
    const Geometry geometry(*program, layout);
    for (int n = 0; n < program->arrayCount; ++n) preferHugePages(arrays[n], geometry.arrays[n].whole.bytes());
    *outcome = new std::string(jsonOf(runOnStarpu(*program, {layout, arrays, workers, trace != 0, stop}, home)));
    return double((*outcome)->size());
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

extern "C" void eggwright_take(std::string** outcome, char* bytes) {
  (*outcome)->copy(bytes, (*outcome)->size());
  delete *outcome;
}

}  // namespace eggwright::tasks

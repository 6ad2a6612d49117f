// Eggwright's runtime, MIT licence: the memory that a plan's temporaries and messages share.
#ifndef EGGWRIGHT_STORAGE_HPP
#define EGGWRIGHT_STORAGE_HPP

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <cstring>
#include <new>

#include "eggwright_loops.hpp"

namespace eggwright {

// A fixed room of doubles, handed out in parts. Its pages are faulted in once, however many steps
// and calls use them. Where no gap is wide enough the parts close ranks, so any parts fit whose sum
// does. That moves them: a part is known by its owner's pointer, which is kept up to date.
class Storage {
 public:
  EGGWRIGHT_OUTLINED explicit Storage(Size capacity)
      : capacity_(capacity),
        start_(static_cast<double*>(::operator new(capacity * sizeof(double), alignment))) {
#ifdef MADV_HUGEPAGE
    // Strided walks touch a new small page at every step, and would wait on the TLB.
    constexpr std::uintptr_t huge = 1 << 21;
    const auto first = (reinterpret_cast<std::uintptr_t>(start_) + huge - 1) / huge * huge;
    const auto end = reinterpret_cast<std::uintptr_t>(start_ + capacity) / huge * huge;
    if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
#endif
  }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { ::operator delete(start_, alignment); }

  // Points `owner` at the first gap that is wide enough. The contents are undefined.
  EGGWRIGHT_OUTLINED void take(double*& owner, Size elements) {
    if (held_ + elements > capacity_) throw std::bad_alloc();
    Size offset = 0;
    auto next = parts_.begin();
    for (; next != parts_.end() && offset + elements > next->offset; ++next)
      offset = (next->offset + next->elements + line - 1) / line * line;
    if (offset + elements > capacity_) offset = closeRanks();
    parts_.insert(next, {&owner, offset, elements});
    owner = start_ + offset;
    held_ += elements;
    peak_ = std::max(peak_, held_);
  }

  EGGWRIGHT_OUTLINED void give(double*& owner) {
    auto part = parts_.begin();
    while (part->owner != &owner) ++part;
    held_ -= part->elements;
    parts_.erase(part);
    owner = nullptr;
  }

  // The most elements that have been handed out at one time.
  Size peak() const { return peak_; }

 private:
  struct Part {
    double** owner;
    Size offset, elements;
  };
  static constexpr Size line = 8;
  static constexpr std::align_val_t alignment{line * sizeof(double)};

  // Returns where the free room then begins.
  Size closeRanks() {
    Size offset = 0;
    for (Part& part : parts_) {
      if (part.offset != offset)
        std::memmove(start_ + offset, *part.owner, part.elements * sizeof(double));
      *part.owner = start_ + offset;
      part.offset = offset;
      offset += part.elements;
    }
    return offset;
  }

  Size capacity_, held_ = 0, peak_ = 0;
  double* start_;
  std::vector<Part> parts_;  // In order of their offsets.
};

// The room for the messages of one collective.
class Buffer {
 public:
  EGGWRIGHT_OUTLINED Buffer(Storage& storage, Size elements) : storage_(storage), size_(elements) {
    storage_.take(data_, size_);
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  EGGWRIGHT_OUTLINED ~Buffer() { storage_.give(data_); }

  double* data() const { return data_; }
  Size size() const { return size_; }

 private:
  Storage& storage_;
  Size size_;
  double* data_ = nullptr;
};

}  // namespace eggwright

#endif

// Eggwright's runtime, MIT licence: the containers and the lock that keep a task's bookkeeping to a
// fraction of a microsecond.
#ifndef EGGWRIGHT_TASK_LISTS_HPP
#define EGGWRIGHT_TASK_LISTS_HPP

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include <new>

#include "eggwright_tasks.hpp"

namespace eggwright::tasks {

// A vector of plain values, whose first few need no allocation.
template <class Item, int few = 1>
class List {
 public:
  List() {}
  List(const List&) = delete;
  ~List() {
    if (items != first) free(items);
  }

  Index size() const { return count; }
  bool empty() const { return count == 0; }
  bool full() const { return count == room; }
  Item* begin() const { return items; }
  Item* end() const { return items + count; }
  Item& operator[](Index place) const { return items[place]; }
  Item& back() const { return items[count - 1]; }
  Item pop() { return items[--count]; }
  void truncate(Index kept = 0) { count = kept; }

  void push(Item item) {
    if (full()) grow();
    items[count++] = item;
  }

  [[gnu::noinline]] void grow() {
    void* const larger = realloc(items == first ? nullptr : items, 2 * room * sizeof(Item));
    if (!larger) throw std::bad_alloc();
    if (items == first) memcpy(larger, first, count * sizeof(Item));
    items = static_cast<Item*>(larger);
    room *= 2;
  }

 private:
  Item* items = first;
  Index count = 0, room = few;
  Item first[few];
};

// An entry for every whole number. Entries never move, and cost nothing until a neighbour is used.
template <class Entry>
class Table {
 public:
  ~Table() {
    for (Entry* page : pages) delete[] page;
  }

  Entry& operator[](Index place) {
    const Index page = place >> pageBits;
    if (page >= pages.size() || !pages[page]) add(page);
    return pages[page][place & (pageLength - 1)];
  }

  // Visits at least the entries that were used.
  template <class Visit>
  void forEach(Visit visit) {
    for (Entry* page : pages)
      for (Index place = 0; page && place < pageLength; ++place) visit(page[place]);
  }

 private:
  static constexpr Index pageBits = 7, pageLength = 1 << pageBits;
  List<Entry*> pages;

  [[gnu::noinline]] void add(Index page) {
    while (pages.size() <= page) pages.push(nullptr);
    pages[page] = new Entry[pageLength]();
  }
};

// It is held for far less time than a sleep and a wake would take.
class SpinLock {
 public:
  class Held {
   public:
    explicit Held(SpinLock& given) : lock(given) {
      while (__atomic_exchange_n(&lock.taken, true, __ATOMIC_ACQUIRE)) lock.wait();
    }
    Held(const Held&) = delete;
    ~Held() { __atomic_store_n(&lock.taken, false, __ATOMIC_RELEASE); }

   private:
    SpinLock& lock;
  };

 private:
  alignas(64) bool taken = false;

  [[gnu::noinline]] void wait() {
    for (int spins = 0; __atomic_load_n(&taken, __ATOMIC_RELAXED); ++spins) {
      // By now the holder has probably lost its core.
      if (spins > 500) sched_yield();
#ifdef __SSE2__
      __builtin_ia32_pause();
#endif
    }
  }
};

}  // namespace eggwright::tasks

#endif

// Eggwright's runtime, MIT licence: the edges of a SNAP file, of which a process keeps only its own.
// `readSnap` has read the head of the file, and words the error for any line that is refused here.
#ifndef EGGWRIGHT_GRAPH_SNAP_HPP
#define EGGWRIGHT_GRAPH_SNAP_HPP

#include <algorithm>
#include <string_view>

#include "eggwright_graph_text.hpp"

namespace eggwright::graphs {

struct EdgeFile {
  std::string path;
  // The bytes before the first edge.
  Index start;
  // A space stands for any run of blanks.
  char separator;
  // Columns count from 0. Without weights, `weight` is -1.
  int columns, source, target, weight;

  struct Edge {
    Index ends[2];
    double weight;
  };
  using Batch = std::vector<Edge>;

  // Calls `visit(batch)` for some edges at a time, so that the look-ups of their ids overlap. It gives a
  // digest of them all.
  template <class Visit>
  uint64_t eachBatch(Visit visit) const {
    TextFile text(path);
    text.skip(start);
    Buffer<double> numbers(columns);
    Batch batch;
    uint64_t digest = 0;
    while (text.readLine()) {
      const int count = parse(text.line, numbers);
      if (count == 0) continue;
      const double value = weight < 0 ? 1 : numbers[weight];
      if (count != columns || !isId(numbers[source]) || !isId(numbers[target]) || value - value != 0) throw text.fault();
      for (const double part : {numbers[source], numbers[target], value}) {
        uint64_t bits;
        std::memcpy(&bits, &part, 8);
        digest = (digest ^ digest >> 29 ^ bits) * 0x9e3779b97f4a7c15 + 1;
      }
      batch.push_back({{Index(numbers[source]), Index(numbers[target])}, value});
      if (batch.size() < 128) continue;
      visit(batch);
      batch.clear();
    }
    visit(batch);
    return digest;
  }

 private:
  static bool isId(double value) { return value >= 0 && value < 0x1p53 && value == double(Index(value)); }
  static bool isDigit(char it) { return it >= '0' && it <= '9'; }
  // DOS ends a file with Ctrl-Z.
  static bool isBlank(char it) { return it == ' ' || it == '\t' || it == '\v' || it == '\f' || it == '\x1a'; }

  // Gives how many numbers a line has, or -1 if it has anything else or too many.
  int parse(std::string_view line, double* numbers) const {
    line = line.substr(0, line.find('#'));
    if (line.size() > TextFile::lineBytes) return std::all_of(line.begin(), line.end(), isBlank) ? 0 : -1;
    int count = 0;
    bool followsGap = false;
    for (size_t at = 0; at < line.size(); ++at) {
      while (at < line.size() && isBlank(line[at])) ++at;
      const size_t first = at;
      while (at < line.size() && (separator == ' ' ? !isBlank(line[at]) : line[at] != separator)) ++at;
      std::string_view word = line.substr(first, at - first);
      while (!word.empty() && isBlank(word.back())) word.remove_suffix(1);
      if (word.size() > 1 && word.front() == '"' && word.back() == '"') word = word.substr(1, word.size() - 2);
      if (word.empty()) followsGap = true;
      else if (followsGap || count == columns || !toNumber(word, numbers[count++])) return -1;
    }
    return count;
  }

  static bool toNumber(std::string_view word, double& value) {
    if (word.size() < 16 && std::all_of(word.begin(), word.end(), isDigit)) {
      Index whole = 0;
      for (const char digit : word) whole = 10 * whole + (digit - '0');
      value = double(whole);
      return true;
    }
    // Fortran writes D or Q for E, and no letter before an exponent of three digits.
    std::string numeral(word);
    for (char& it : numeral) {
      if (!isDigit(it) && !(it && std::strchr("+-.eEdDqQnNaAiIfFtTyY", it))) return false;
      if (std::strchr("dDqQ", it)) it = 'e';
    }
    const size_t sign = numeral.find_last_of("+-");
    if (sign != numeral.npos && sign + 4 == numeral.size() && numeral.find('.') < sign && numeral.find_first_of("eE") == numeral.npos) numeral.insert(sign, "e");
    char* end;
    value = std::strtod(numeral.c_str(), &end);
    return *end == '\0';
  }
};

// The ids of a file, numbered in ascending order.
class Numbering {
 public:
  std::vector<double> ids;
  Index edges = 0;
  uint64_t digest;

  explicit Numbering(const EdgeFile& file) {
    digest = file.eachBatch([&](EdgeFile::Batch& batch) {
      eachEnd(batch, [&](Index id) { __builtin_prefetch(&slots[homeOf(id + 1)]); });
      eachEnd(batch, [&](Index id) { add(id); });
      edges += batch.size();
    });
    ids.reserve(count);
    for (Index at = 0; at < room; ++at)
      if (slots[at] != 0) ids.push_back(double(slots[at] - 1));
    slots = {};
    std::sort(ids.begin(), ids.end());
    while (count > 0 && Index(ids.back() - ids[0]) >> shift >= count) ++shift;
    starts = Buffer<int32_t>(count + 1);
    for (const double id : ids) ++starts[(Index(id - ids[0]) >> shift) + 1];
    for (Index at = 0; at < count; ++at) starts[at + 1] += starts[at];
  }

  // Puts vertices in the place of ids. Any that the file did not have shows in its digest, or throws here.
  void number(EdgeFile::Batch& batch) const {
    const Index least = count > 0 ? Index(ids[0]) : 0, most = count > 0 ? Index(ids.back()) : -1;
    const auto bucketOf = [&](Index id) { return starts + ((id - least) >> shift); };
    eachEnd(batch, [&](Index id) {
      if (id < least || id > most) throw changed();
      __builtin_prefetch(bucketOf(id));
    });
    eachEnd(batch, [&](Index id) { __builtin_prefetch(ids.data() + *bucketOf(id)); });
    eachEnd(batch, [&](Index& id) {
      id = std::lower_bound(ids.data() + bucketOf(id)[0], ids.data() + bucketOf(id)[1], double(id)) - ids.data();
    });
  }

  static FileFault changed() { return {"has changed since it was first read"}; }

 private:
  // An open hash table of one more than each id, while they are collected.
  Index count = 0, room = 1 << 10;
  Buffer<Index> slots{room};
  // Where the ids with the same high bits start.
  int shift = 0;
  Buffer<int32_t> starts;

  template <class Visit>
  static void eachEnd(EdgeFile::Batch& batch, Visit visit) {
    for (EdgeFile::Edge& edge : batch)
      for (Index& end : edge.ends) visit(end);
  }

  Index homeOf(Index key) const {
    const uint64_t mixed = uint64_t(key) * 0x9e3779b97f4a7c15;
    return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15 >> 32 & (room - 1);
  }

  Index& slotOf(Index key) const {
    Index at = homeOf(key);
    while (slots[at] != 0 && slots[at] != key) at = (at + 1) & (room - 1);
    return slots[at];
  }

  void add(Index id) {
    if (std::exchange(slotOf(id + 1), id + 1) != 0) return;
    if (++count > 1 << 30) throw FileFault{"has over 1073741824 vertices, which is the limit"};
    if (3 * count < 2 * room) return;
    const Buffer<Index> old = std::exchange(slots, Buffer<Index>(room *= 2));
    for (Index at = 0; at < room / 2; ++at)
      if (old[at] != 0) slotOf(old[at]) = old[at];
  }
};

}  // namespace eggwright::graphs

#endif

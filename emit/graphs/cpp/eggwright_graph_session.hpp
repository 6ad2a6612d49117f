// Eggwright's runtime, MIT licence: a run whose variants Node chooses. Steps are sorted into bands by
// their sizes, and the run comes back for a band that has no variant yet.
#ifndef EGGWRIGHT_GRAPH_SESSION_HPP
#define EGGWRIGHT_GRAPH_SESSION_HPP

#include "eggwright_graph_run.hpp"

namespace eggwright::graphs {

class Session {
 public:
  // The frontier, its edges, the open edges, and the stale vertices for a push and for a pull.
  static constexpr int sizeCount = 5;

  // All but `band` are sums over steps. Process 0 alone counts `steps` and `sizes`.
  struct Record {
    double band, steps, sizes[sizeCount], sent;
    Tally tally;
  };

  Run run;
  std::vector<Record> records;
  // Pairs of a band and its number of steps in a row.
  std::vector<double> trace;
  // The middle of each size in the band that `advance` has stopped at.
  double middles[sizeCount];

  Session(Part& part, const Operators& operators, const double* parameters, bool backwards)
      : run(part, operators, parameters, backwards), isFirst(part.grid->rank == 0) {}

  void learn(Index band, int code) {
    bands.push_back({band, {bool(code & 1), bool(code & 2), bool(code & 4), bool(code & 8)}, -1});
  }

  // Gives the band that has no variant, or -1 at the end of the run.
  Index advance(Index stepLimit, double workLimit) {
    while (run.sizes.frontier > 0 && run.steps < stepLimit && work < workLimit) {
      const Sizes& now = run.sizes;
      const Index sizes[] = {now.frontier, now.frontierEdges, now.openEdges, now.stale[0], now.stale[1]};
      const Index key = bandOf(sizes);
      const auto band = std::find_if(bands.begin(), bands.end(), [&](const Band& it) { return it.key == key; });
      if (band == bands.end()) return key;
      if (band->record < 0) {
        band->record = records.size();
        records.emplace_back().band = isFirst ? double(key) : 0;
      }
      Record& record = records[band->record];
      record.steps += isFirst;
      for (int at = 0; at < sizeCount; ++at) record.sizes[at] += double(isFirst * sizes[at]);
      if (trace.empty() || trace[trace.size() - 2] != key) trace.insert(trace.end(), {double(key), 0});
      ++trace.back();
      work += double(now.frontier + now.frontierEdges);
      const Index before = run.sent();
      run.step(band->variant, &record.tally);
      record.sent += double(run.sent() - before);
    }
    run.stop();
    return -1;
  }

 private:
  struct Band {
    Index key;
    Variant variant;
    Index record;
  };

  const bool isFirst;
  std::vector<Band> bands;
  double work = 0;

  // Edges are banded by their number of bits, and vertices by half of that.
  Index bandOf(const Index* sizes) {
    Index key = 0;
    for (int at = 0; at < sizeCount; ++at) {
      const int bits = at == 1 || at == 2 ? 1 : 2;
      int digits = 0;
      while (sizes[at] >> bits * digits > 0) ++digits;
      key = 64 * key + digits;
      middles[at] = digits == 0 ? 0 : double(Index(1) << bits * digits) * (bits == 1 ? 0.75 : 0.5);
    }
    return key;
  }
};

}  // namespace eggwright::graphs

#endif

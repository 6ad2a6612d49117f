// Eggwright's runtime, MIT licence: the program that holds the parts of graphs between calls, and runs
// the operators that it is sent. emit/native/graph-parts.ts makes its requests.
//
// A request's numbers start with its kind and the number of a graph. An answer is a list of numbers, or
// else `!`, the process that has found a fault, its line in a file or 0, and its text.
#ifndef EGGWRIGHT_GRAPH_SERVER_HPP
#define EGGWRIGHT_GRAPH_SERVER_HPP

#include <sys/resource.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "eggwright_caller.hpp"
#include "eggwright_graph_kronecker.hpp"
#include "eggwright_graph_session.hpp"
#include "eggwright_graph_snap.hpp"

namespace eggwright::graphs {

class Server {
 public:
  explicit Server(Caller& from) : caller(from) {}

  void serve() {
    using Handler = void (Server::*)();
    static constexpr Handler handlers[] = {&Server::head,   &Server::survey, &Server::buildFromFile, &Server::generate,
                                           &Server::take,   &Server::regrid, &Server::drop,          &Server::start,
                                           &Server::advance, &Server::finish};
    while (caller.await()) {
      numbers = caller.numbers().data();
      reply.clear();
      const Handler handler = handlers[next<int>()];
      graph = next<size_t>();
      if (graph >= graphs.size()) graphs.resize(graph + 1);
      try {
        (this->*handler)();
      } catch (const Refusal&) {
      } catch (const std::length_error& error) {
        reply = std::string("!0 0 ") + error.what();
      }
      // Node reads every output before it sees the answer.
      for (size_t slot = 0; reply[0] == '!' && slot < caller.channel.request.outputBytes.size(); ++slot)
        caller.write(int(slot), [](Index, char*, Index) {});
      caller.answer(reply);
    }
  }

 private:
  // All processes throw it together, once the reply says why.
  struct Refusal {};

  struct Held {
    std::unique_ptr<Numbering> numbering;
    std::unique_ptr<Part> part;
  };

  Caller& caller;
  std::vector<Held> graphs;
  std::vector<const Operators*> programs;
  std::unique_ptr<Session> session;
  const double* numbers = nullptr;
  size_t graph = 0;
  std::string reply;

  template <class Number>
  Number next() { return Number(*numbers++); }

  void say(double number) {
    char text[32];
    std::snprintf(text, sizeof text, "%.17g ", number);
    reply += text;
  }

  Part& part() const { return *graphs[graph].part; }

  template <class Element>
  std::vector<Element> input(int slot) {
    std::vector<Element> whole(caller.inputBytes(slot) / sizeof(Element));
    caller.readRange(slot, 0, whole.data(), caller.inputBytes(slot));
    return whole;
  }

  // Does some work that needs no other process. If one finds a fault, all refuse.
  template <class Work>
  void agreeOn(Work work) {
    int first = caller.processes;
    try {
      work();
    } catch (const FileFault& fault) {
      first = caller.rank;
      reply = "!" + std::to_string(first) + " " + std::to_string(fault.line) + " " + fault.text;
    }
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == caller.processes) return;
    int length = int(reply.size());
    MPI_Bcast(&length, 1, MPI_INT, first, MPI_COMM_WORLD);
    reply.resize(length);
    MPI_Bcast(reply.data(), length, MPI_CHAR, first, MPI_COMM_WORLD);
    throw Refusal();
  }

  // The first bytes of a file's text, as process 0 has them.
  void head() {
    const std::string path = caller.text(0);
    Bytes bytes(caller.rank == 0 ? caller.outputBytes(0) : 0);
    size_t count = 0;
    agreeOn([&] {
      TextFile file(path);
      for (int byte; count < bytes.size() && (byte = file.get()) >= 0;) bytes[count++] = char(byte);
    });
    caller.writeRange(0, 0, bytes.data(), bytes.size());
    say(double(count));
  }

  EdgeFile nextFile() { return {caller.text(0), next<Index>(), next<char>(), next<int>(), next<int>(), next<int>(), next<int>()}; }

  static double shortened(uint64_t digest) { return double(digest >> 11); }

  void survey() {
    const EdgeFile file = nextFile();
    auto& numbering = graphs[graph].numbering;
    agreeOn([&] { numbering = std::make_unique<Numbering>(file); });
    uint64_t digest = numbering->digest;
    MPI_Bcast(&digest, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    agreeOn([&] {
      if (digest != numbering->digest) throw FileFault{"has other edges than on process 0"};
    });
    for (const double fact : {double(numbering->ids.size()), double(numbering->edges), shortened(digest)}) say(fact);
  }

  Kind nextKind() { return {next<int32_t>(), next<bool>(), next<bool>(), Duplicates(next<int>())}; }

  template <class Fill>
  void build(Kind kind, int columns, Fill fill, bool isMirrored = false) {
    graphs[graph].part = std::make_unique<Part>(MPI_COMM_WORLD, kind, columns, fill, isMirrored);
    describe();
  }

  void buildFromFile() {
    const Kind kind = nextKind();
    const int columns = next<int>();
    const EdgeFile file = nextFile();
    const double expected = next<double>();
    auto numbering = std::move(graphs[graph].numbering);
    build(kind, columns, [&](Builder& builder) {
      agreeOn([&] {
        if (!numbering) numbering = std::make_unique<Numbering>(file);
        if (shortened(numbering->digest) != expected) throw Numbering::changed();
        const uint64_t digest = file.eachBatch([&](EdgeFile::Batch& batch) {
          numbering->number(batch);
          for (const auto& [ends, weight] : batch) builder.keep(int32_t(ends[0]), int32_t(ends[1]), weight);
        });
        if (digest != numbering->digest) throw Numbering::changed();
      });
    });
    caller.writeRange(0, 0, numbering->ids.data(), caller.rank == 0 ? caller.outputBytes(0) : 0);
  }

  void generate() {
    const Kind kind = nextKind();
    const int columns = next<int>();
    const auto tables = input<int32_t>(0);
    Kronecker source{{{next<uint32_t>(), next<uint32_t>(), next<uint32_t>(), next<uint32_t>()}},
                     next<Index>(), {}, next<uint64_t>(), next<uint64_t>()};
    for (size_t at = 0; at < tables.size(); at += 2 * Kronecker::cells)
      source.passes.push_back({next<int>(), next<uint64_t>(), &tables[at]});
    build(kind, columns, [&](Builder& builder) { source.fill(builder, kind, caller.rank, caller.processes); });
  }

  // Each process takes an even share of the compressed rows that Node has, and deals it out.
  void take() {
    constexpr Index round = 1 << 16;
    const Kind kind = nextKind();
    build(kind, next<int>(), [&](Builder& builder) {
      const auto starts = input<int32_t>(0);
      const Index share = starts.back() / caller.processes + 1, first = min(share * caller.rank, starts.back());
      const Index count = min(share, starts.back() - first);
      Buffer<int32_t> neighbors(count);
      Buffer<double> weights(count);
      caller.readRange(1, 4 * first, neighbors, 4 * count);
      if (kind.weighted) caller.readRange(2, 8 * first, weights, 8 * count);
      int32_t row = 0;
      for (Index done = 0; done < share; done += round) {
        for (Index at = done; at < min(done + round, count); ++at) {
          while (starts[row + 1] <= first + at) ++row;
          builder.post(row, neighbors[at], kind.weighted ? weights[at] : 1);
        }
        builder.deliver();
      }
    }, true);
  }

  void regrid() {
    part().regrid(next<int>());
    describe();
  }

  void drop() { graphs[graph] = {}; }

  void sayPeak() {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
#ifndef __APPLE__
    usage.ru_maxrss *= 1024;
#endif
    say(part().grid->all.reduced(double(usage.ru_maxrss), MPI_MAX));
  }

  // The peak of memory, the self-loops, the sum of the squares of degrees, the highest degree, the least
  // weight up to 0, the largest magnitude of one, the median of those above 0, and each process's entries.
  void describe() {
    constexpr int sampled = 1024;
    const Grid& grid = *part().grid;
    const Table& table = part().table(false);
    double sums[2] = {}, most[3] = {};
    for (Index row = 0; row < grid.verticesOf(grid.row); ++row) {
      const int32_t *first = table.neighbors + table.starts[row], *end = table.neighbors + table.starts[row + 1];
      if (first == end) continue;
      const int32_t vertex = grid.vertexAt(grid.row, int32_t(row));
      const Grid::Cell loop = grid.cellOf(vertex, vertex);
      sums[0] += loop.rank == grid.rank && std::binary_search(first, end, loop.column);
    }
    for (int32_t local = 0; local < grid.owners.share; ++local) {
      const double degree = part().degrees(false)[local];
      sums[1] += degree * degree;
      most[0] = greater(most[0], greater<double>(degree, part().degrees(true)[local]));
    }
    const Index weighted = part().kind.weighted ? table.entries : 0;
    for (Index at = 0; at < weighted; ++at) {
      most[1] = greater(-table.weights[at], most[1]);
      most[2] = greater(lesser(__builtin_fabs(table.weights[at]), infinity), most[2]);
    }
    // The golden ratio is in step with no grid of roads.
    std::vector<double> sample(sampled), entries(grid.all.size);
    for (uint32_t at = grid.rank; at < sampled && weighted > 0; at += grid.all.size)
      sample[at] = table.weights[Index(at * 0x9e3779b9u) * weighted >> 32];
    entries[grid.rank] = double(table.entries);
    grid.all.reduce(sums, 2, MPI_SUM);
    grid.all.reduce(most, 3, MPI_MAX);
    grid.all.reduce(sample.data(), sampled, MPI_SUM);
    grid.all.reduce(entries.data(), grid.all.size, MPI_SUM);
    std::sort(sample.begin(), sample.end());
    const Index positive = sample.end() - std::upper_bound(sample.begin(), sample.end(), 0.0);
    sayPeak();
    for (const double fact : {sums[0], sums[1], most[0], -most[1], most[2], positive > 0 ? sample[sampled - (positive + 1) / 2] : 0}) say(fact);
    for (const double count : entries) say(count);
  }

  // The inputs are a library unless it is known, the active vertices unless all are, and the fields. A
  // field has a value for every vertex, or for each active one, or none.
  void start() {
    const size_t program = next<size_t>();
    if (program >= programs.size()) programs.resize(program + 1);
    if (caller.inputBytes(0) > 0) programs[program] = static_cast<const Operators*>(caller.library(0, "eggwright_operators"));
    const Operators& operators = *programs[program];
    const bool backwards = next<bool>(), isEveryone = next<bool>();
    session.reset();
    session = std::make_unique<Session>(part(), operators, numbers, backwards);
    numbers += operators.parameterCount;
    Run& run = session->run;
    run.window = next<double>();
    const Owners& owners = part().grid->owners;

    // The place of each own active vertex in the list of all.
    std::vector<int32_t> places;
    for (int32_t local = 0; isEveryone && local < run.owned(); ++local) run.frontier.add(local);
    caller.read(1, [&](Index first, const char* window, Index bytes) {
      for (Index at = 0; at < bytes / 4; ++at) {
        const Owners::Place place = owners.placeOf(reinterpret_cast<const int32_t*>(window)[at]);
        if (place.rank != caller.rank) continue;
        run.frontier.add(place.local);
        places.push_back(int32_t(first / 4 + at));
      }
    });
    for (int field = firstField; field < operators.columnCount; ++field) {
      const Values column = run.values(field);
      const bool isWhole = next<bool>();
      const Index count = isWhole ? run.owned() : Index(places.size());
      const int32_t* const sought = isWhole ? run.column<int32_t>(idColumn) : places.data();
      Index done = 0;
      std::vector<int32_t> within;
      Bytes packed;
      caller.read(2 + field - firstField, [&](Index first, const char* window, Index bytes) {
        const Index start = first / column.width, end = (first + bytes) / column.width, before = done;
        for (within.clear(); done < count && sought[done] < end; ++done) within.push_back(int32_t(sought[done] - start));
        packed.resize(isWhole ? 0 : within.size() * column.width);
        char* const into = isWhole ? column.data + before * column.width : packed.data();
        gather({const_cast<char*>(window), column.width}, within.data(), done - before, into);
        if (!isWhole) scatter(column, run.frontier.list + before, done - before, into);
      });
    }
    run.start();
    advance();
  }

  // The answer is a band that has no variant with its sizes, or else -1 and the lengths of the results.
  void advance() {
    const Index stepLimit = next<Index>();
    const double workLimit = next<double>();
    for (int count = next<int>(); count > 0; --count) {
      const Index band = next<Index>();
      session->learn(band, next<int>());
    }
    const Index missing = session->advance(stepLimit, workLimit);
    say(double(missing));
    if (missing >= 0) {
      for (const double size : session->middles) say(size);
      return;
    }
    const Run& run = session->run;
    Index counts[] = {run.frontier.count, run.changed.count};
    part().grid->all.reduce(counts, 2, MPI_SUM);
    for (const Index count : {run.steps, counts[0], counts[1], Index(session->trace.size()), Index(session->records.size())}) say(double(count));
  }

  // Writes the values of some vertices of each process, one process after another.
  void writeValues(int slot, const Set& vertices, Values column) {
    if (caller.outputBytes(slot) == 0) return;
    Index bytes = vertices.count * column.width, end;
    MPI_Scan(&bytes, &end, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    Buffer<char> packed(bytes);
    gather(column, vertices.list, vertices.count, packed);
    caller.writeRange(slot, end - bytes, packed, bytes);
  }

  // The outputs are the trace, the records, the active vertices, those that have changed, and their fields.
  void finish() {
    Run& run = session->run;
    auto& records = session->records;
    part().grid->all.reduce(reinterpret_cast<double*>(records.data()), int(caller.outputBytes(1) / 8), MPI_SUM);
    caller.writeRange(0, 0, session->trace.data(), caller.rank == 0 ? caller.outputBytes(0) : 0);
    caller.writeRange(1, 0, records.data(), caller.rank == 0 ? caller.outputBytes(1) : 0);
    run.changed.sort();
    writeValues(2, run.frontier, run.values(idColumn));
    writeValues(3, run.changed, run.values(idColumn));
    for (int field = 0, count = next<int>(); field < count; ++field) writeValues(4 + field, run.changed, run.values(firstField + field));
    session.reset();
    sayPeak();
  }
};

inline int serve(int argc, char** argv) {
  if (!Caller::isCalling(argc, argv)) return 2;
#ifdef __GLIBC__
  // Or else the buckets that a build has freed would stay with the process.
  mallopt(M_MMAP_THRESHOLD, 1 << 16);
#endif
  Caller caller(argv);
  caller.guard([&] { Server(caller).serve(); });
  return 0;
}

}  // namespace eggwright::graphs

#endif

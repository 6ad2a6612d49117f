// Eggwright's runtime, MIT licence: the steps of a vertex program on a graph that lies in parts.
//
// A step takes the values of both ends of the edges to where those lie, lets a kernel send along them,
// and takes the messages to their targets' owners. A push walks the rows of the edges out of vertices,
// so sources go along the rows of the grid and messages along its columns. A pull does the opposite.
#ifndef EGGWRIGHT_GRAPH_RUN_HPP
#define EGGWRIGHT_GRAPH_RUN_HPP

#include "eggwright_graph_operators.hpp"
#include "eggwright_graph_packets.hpp"
#include "eggwright_graph_part.hpp"

namespace eggwright::graphs {

struct Variant {
  bool pulls = false;
  // Whether the packets are dense: of the frontier, of the targets that have changed, and of messages.
  bool expandsDense = false, mirrorsDense = false, foldsDense = false;
};

// Summed over all processes, when a step begins.
struct Sizes {
  Index frontier, frontierEdges;
  // The edges into vertices that listen.
  Index openEdges;
  // The vertices whose values as targets are out of date, for a push and for a pull.
  Index stale[2];
  // The active vertices that wait for their priority.
  Index waiting;
};

// This process's share of what steps have done, for a model to predict their bytes from.
struct Tally {
  static constexpr int classes = 32;
  double messages;
  // The vertices that got a message and the edges into them, by the number of bits of their degree.
  double receivers[classes], receiverEdges[classes];
};

// All processes call `start` and `step` together.
class Run {
 public:
  Sizes sizes{};
  Index steps = 0;
  // Priorities within this of the least go together.
  double window = 0;
  // Of this process's vertices: those that send in the next step, and those that have ever received.
  Set frontier, changed;

  // With `backwards`, messages go against the edges.
  Run(Part& graph, const Operators& program, const double* parameters = nullptr, bool backwards = false)
      : frontier(graph.grid->owners.share),
        changed(graph.grid->owners.share),
        part(graph),
        grid(*graph.grid),
        operators(program),
        isReversed(backwards),
        share(grid.owners.share),
        mail(share),
        inbox(share),
        given(share),
        arrived(share),
        waits(share),
        control(slot::parameters + program.parameterCount),
        arrays(frame::columns + 2 * program.columnCount),
        own(program.columnCount),
        sides{Side(grid, grid.row, program), Side(grid, grid.column, program)} {
    std::copy_n(parameters, program.parameterCount, control + slot::parameters);
    for (int at = 0; at < program.columnCount; ++at) own[at] = Buffer<char>(Index(share) * program.columns[at].width);
    for (int32_t local = 0; local < owned(); ++local) column<int32_t>(idColumn)[local] = grid.owners.vertexAt(grid.rank, local);
    std::memcpy(own[outDegreeColumn], part.degrees(isReversed), 4 * size_t(share));
    std::memcpy(own[inDegreeColumn], part.degrees(!isReversed), 4 * size_t(share));
  }

  int32_t owned() const { return grid.owners.countOf(grid.rank); }

  // It has an element for each vertex that this process owns, and starts as zeros.
  template <class Element>
  Element* column(int at) const { return reinterpret_cast<Element*>(own[at] + 0); }

  Values values(int at) const { return {own[at], operators.columns[at].width}; }

  // The bytes that this process has sent since its grid was made, but for sums over all.
  Index sent() const { return grid.row.sent + grid.column.sent; }

  // Call it once the fields and the frontier are filled in.
  void start() {
    for (int32_t local = 0; local < owned(); ++local) mail.add(local);
    assess(true);
    mail.clear();
    count();
  }

  void step(Variant variant, Tally* tally = nullptr) {
    Side &sources = sides[variant.pulls], &targets = sides[!variant.pulls];
    control[slot::step] = double(steps++);
    control[slot::messages] = 0;
    const auto isOfSource = [&](int at) { return operators.columns[at].ofSource; };
    const auto isOfTarget = [&](int at) { return readsOfTarget(at, variant.pulls); };
    frontier.sort();
    Set& senders = sources.group.size > 1 ? sources.vertices : frontier;
    if (sources.group.size > 1) broadcast(sources, frontier, variant.expandsDense, isOfSource, &senders);
    if (sizes.stale[variant.pulls] > 0) {
      targets.stale.sort();
      broadcast(targets, targets.stale, variant.mirrorsDense, isOfTarget, nullptr);
      targets.stale.clear();
    }

    const Table& table = part.table(variant.pulls != isReversed);
    arrays[frame::starts] = table.starts;
    arrays[frame::neighbors] = table.neighbors;
    arrays[frame::weights] = table.weights;
    arrays[frame::members] = senders.bits;
    for (int at = 0; at < operators.columnCount; ++at) {
      arrays[frame::columns + 2 * at] = isOfSource(at) ? copyOf(sources, at) : nullptr;
      arrays[frame::columns + 2 * at + 1] = isOfTarget(at) ? copyOf(targets, at) : nullptr;
    }
    const bool folds = targets.group.size > 1;
    call(variant.pulls ? operators.pull : operators.push, senders.list,
         variant.pulls ? grid.verticesOf(grid.row) : senders.count, folds ? targets.vertices : mail,
         folds ? targets.inbox : inbox);
    if (sources.group.size > 1) senders.clear();
    if (folds) fold(targets, variant.foldsDense);
    if (tally) record(*tally);
    receive();
  }

  // Ends the run: what waits for its priority joins the frontier.
  void stop() { admit(infinity); }

 private:
  // A row or a column of the grid, with this process's copies of its vertices' values.
  struct Side {
    Group& group;
    Set vertices;
    Buffer<double> inbox;
    std::vector<Buffer<char>> copies;
    // Own vertices that have changed since the group last heard of them as targets.
    Set stale;

    Side(const Grid& grid, Group& of, const Operators& program)
        : group(of), vertices(grid.verticesOf(of)), inbox(grid.verticesOf(of)), copies(program.columnCount), stale(grid.owners.share) {}
  };

  struct Waiting {
    double priority;
    int32_t vertex;
    bool operator<(const Waiting& other) const { return priority > other.priority; }
  };

  Part& part;
  Grid& grid;
  const Operators& operators;
  const bool isReversed;
  const int32_t share;
  Set mail;
  Buffer<double> inbox, given;
  Buffer<int32_t> arrived;
  Buffer<bool> waits;
  Buffer<double> control;
  Buffer<void*> arrays;
  std::vector<Buffer<char>> own;
  Side sides[2];
  std::vector<Bytes> packets;
  // A heap, in which an entry is void once its vertex has sent or has another priority.
  std::vector<Waiting> pile;
  double threshold = -infinity;
  Index openEdges = 0, waiting = 0;

  // A push leaves it to the owners to drop what no one listens to.
  bool readsOfTarget(int at, bool pulls) const {
    return operators.columns[at].ofTarget || (at == listensColumn && pulls && operators.hasListens);
  }

  // Whether a step needs other processes' values of targets, or with `again` values that steps change.
  bool mirrors(bool pulls, bool again) const {
    for (int at = idColumn + 1; at < operators.columnCount; ++at)
      if (readsOfTarget(at, pulls) && (!again || operators.columns[at].isWritten)) return sides[!pulls].group.size > 1;
    return false;
  }

  char* copyOf(Side& side, int at) {
    if (side.group.size == 1) return own[at];
    Buffer<char>& copy = side.copies[at];
    if (copy) return copy;
    copy = Buffer<char>(grid.verticesOf(side.group) * operators.columns[at].width);
    auto* ids = reinterpret_cast<int32_t*>(copy + 0);
    for (int member = 0; at == idColumn && member < side.group.size; ++member)
      for (int32_t local = 0; local < share; ++local) *ids++ = grid.owners.vertexAt(side.group.rankOf(member), local);
    return copy;
  }

  void call(Kernel kernel, int32_t* list, Index count, Set& marks, double* messages) {
    arrays[frame::control] = control;
    arrays[frame::list] = list;
    arrays[frame::given] = given;
    arrays[frame::inbox] = messages;
    arrays[frame::marks] = marks.bits;
    arrays[frame::marked] = marks.list;
    control[slot::count] = double(count);
    control[slot::found] = double(marks.count);
    kernel(arrays);
    marks.count = Index(control[slot::found]);
  }

  // Tells a group of some own vertices and of their values, but for ids, which each can work out.
  template <class Wanted>
  void broadcast(Side& side, const Set& vertices, bool isDense, Wanted wanted, Set* heard) {
    Format format{isDense, share, {}};
    for (int at = idColumn + 1; at < operators.columnCount; ++at)
      if (wanted(at)) format.columns.push_back(values(at));
    packets.resize(max(packets.size(), 1));
    format.encode(vertices.list, vertices.count, 0, packets[0]);
    side.group.exchange([&](int) -> const Bytes& { return packets[0]; }, [&](int member, const Bytes& packet) {
      const Index count = format.decode(packet, arrived), base = Index(member) * share;
      const char* next = format.valuesIn(packet, count);
      for (int at = idColumn + 1; at < operators.columnCount; ++at) {
        const int width = operators.columns[at].width;
        if (wanted(at)) next = scatter({copyOf(side, at) + base * width, width}, arrived, count, next);
      }
      for (Index at = 0; heard && at < count; ++at) heard->add(int32_t(base + arrived[at]));
    });
  }

  // Takes each message to the owner of its target, which combines them in the order of the ranks.
  void fold(Side& side, bool isDense) {
    const Format format{isDense, share, {{reinterpret_cast<char*>(side.inbox + 0), operators.messageWidth}}};
    side.vertices.sort();
    packets.resize(max(packets.size(), side.group.size));
    const int32_t* first = side.vertices.begin();
    for (int member = 0; member < side.group.size; ++member) {
      const int32_t* const end = std::lower_bound(first, side.vertices.end(), (member + 1) * share);
      format.encode(first, end - first, member * share, packets[member]);
      first = end;
    }
    side.vertices.clear();
    side.group.exchange([&](int member) -> const Bytes& { return packets[member]; }, [&](int, const Bytes& packet) {
      const Index count = format.decode(packet, arrived);
      if (count > 0) std::memcpy(given, format.valuesIn(packet, count), count * operators.messageWidth);
      call(operators.merge, arrived, count, mail, inbox);
    });
  }

  void record(Tally& tally) const {
    tally.messages += control[slot::messages];
    for (const int32_t vertex : mail) {
      const int32_t degree = column<int32_t>(inDegreeColumn)[vertex];
      const int bits = 31 - __builtin_clz(degree);
      tally.receivers[bits] += 1;
      tally.receiverEdges[bits] += degree;
    }
  }

  void useOwnColumns() {
    for (int at = 0; at < operators.columnCount; ++at) arrays[frame::columns + 2 * at + 1] = own[at];
  }

  void receive() {
    useOwnColumns();
    call(operators.supply, frontier.list, frontier.count, mail, inbox);
    frontier.clear();
    if (operators.hasListens) mail.keepIf([&](int32_t vertex) { return column<uint8_t>(listensColumn)[vertex]; });
    mail.sort();
    call(operators.receive, mail.list, mail.count, frontier, inbox);
    for (const int32_t vertex : mail) {
      changed.add(vertex);
      openEdges -= column<int32_t>(inDegreeColumn)[vertex];
    }
    assess(false);
    if (operators.hasPriority) postpone();
    mail.clear();
    count();
    if (sizes.frontier > 0 || sizes.waiting == 0) return;
    while (!pile.empty() && !holds(pile.front())) pop();
    threshold = grid.all.reduced(pile.empty() ? infinity : pile.front().priority, MPI_MIN) + window;
    admit(threshold);
    count();
  }

  // Brings all that depends on the fields of the vertices in `mail` up to date.
  void assess(bool isFirst) {
    useOwnColumns();
    call(operators.assess, mail.list, mail.count, frontier, inbox);
    for (const int32_t vertex : mail)
      if (!operators.hasListens || column<uint8_t>(listensColumn)[vertex]) openEdges += column<int32_t>(inDegreeColumn)[vertex];
    for (const bool pulls : {false, true})
      if (mirrors(pulls, !isFirst))
        for (const int32_t vertex : mail) sides[!pulls].stale.add(vertex);
  }

  void count() {
    sizes = {frontier.count, 0, openEdges, {sides[1].stale.count, sides[0].stale.count}, waiting};
    for (const int32_t vertex : frontier) sizes.frontierEdges += column<int32_t>(outDegreeColumn)[vertex];
    grid.all.reduce(reinterpret_cast<Index*>(&sizes), sizeof sizes / sizeof(Index), MPI_SUM);
  }

  // A NaN comes first, so it cannot wait for ever.
  double priorityOf(int32_t vertex) const { return greater(column<double>(priorityColumn)[vertex], -infinity); }

  bool holds(const Waiting& entry) const { return waits[entry.vertex] && entry.priority == priorityOf(entry.vertex); }

  void setWaits(int32_t vertex, bool does) {
    waiting += does - waits[vertex];
    waits[vertex] = does;
  }

  void pop() {
    std::pop_heap(pile.begin(), pile.end());
    pile.pop_back();
  }

  // Only the active vertices up to the threshold send, as in delta-stepping.
  void postpone() {
    frontier.keepIf([&](int32_t vertex) {
      setWaits(vertex, priorityOf(vertex) > threshold);
      return !waits[vertex];
    });
    for (const int32_t vertex : mail) {
      if (!waits[vertex]) continue;
      pile.push_back({priorityOf(vertex), vertex});
      std::push_heap(pile.begin(), pile.end());
    }
  }

  void admit(double upTo) {
    for (; !pile.empty() && !(pile.front().priority > upTo); pop()) {
      if (!holds(pile.front())) continue;
      setWaits(pile.front().vertex, false);
      frontier.add(pile.front().vertex);
    }
  }
};

}  // namespace eggwright::graphs

#endif

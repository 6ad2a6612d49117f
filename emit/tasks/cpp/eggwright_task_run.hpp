// Eggwright's runtime, MIT licence: one run of a task graph. A back end includes this header.
//
// It derives from `Backend` (see eggwright_task_graph.hpp), makes a `Run`, and calls `start`. For
// each task that it is handed, and once all that the task waits for has ended, it calls
//
//   run.begin(task);
//   run.execute(task, buffers, worker);  // Another process may do this instead.
//   run.end(task);                       // The tasks that it has created are handed over here.
//
// After a failure or a stop it does the same, and the bodies are skipped, until `Backend::finish`.
// It offers all this as `Outcome run(const Program&, const Call&)`.
#ifndef EGGWRIGHT_TASK_RUN_HPP
#define EGGWRIGHT_TASK_RUN_HPP

#include <memory>
#include <vector>

#include "eggwright_task_body.hpp"

namespace eggwright::tasks {

struct Call {
  const Index* layout;
  void* const* arrays;  // Row-major, and zeros where the program says so.
  int workers = 0;      // With 0, one for each core.
  bool trace = false;
  const int32_t* stop = nullptr;  // Another thread may set it, to end the run soon.
};

// Times are in seconds from the start of the first task.
struct Span {
  std::string name;
  int process, worker;
  double start, end;
};

struct Outcome {
  std::string failure;  // Empty if all went well.
  Index tasks = 0;
  double seconds = 0;
  std::vector<Span> spans;
  Index madeBytes = 0;  // The most that made blocks took at one time.
};

class Run : public Graph {
 public:
  // Whether a creator that touches no block may hand over its tasks during `execute`.
  bool releasesEarly = false;

  Run(const Program& given, const Call& asked, Backend& chosen) : Graph(given, asked.layout, chosen), call(asked) {}

  ~Run() {
    for (Ledger* ledger : ledgers) delete ledger;
  }

  // `buffers` has a pointer for each of `task.uses`, to that block alone, row-major. If it is null,
  // the body works in place, on the arrays of the call and on what `Backend::allocate` gave.
  void execute(Task& task, void* const* buffers, int worker) {
    if (task.creator < 0) origin = now();
    if (hasFailed()) return;
    const double start = call.trace ? now() : 0;
    static const int32_t never = 0;
    Ledger* const ledger = program.kinds[task.parts[0].kind].creates ? borrowLedger() : nullptr;
    Body body(*this, task, call.arrays, buffers, ledger, call.stop ? call.stop : &never);
    try {
      body.run(releasesEarly);
    } catch (const Body::Failure& thrown) {
      failPart(task, body.part, thrown.message.c_str());
    } catch (const std::bad_alloc&) {
      failPart(task, min(body.part, task.parts.size() - 1), "there is no memory left");
    } catch (const Body::Stopped&) {
      if (!hasFailed()) fail("the run was stopped", task);
    }
    if (call.trace) addSpan(task, worker, start, now());
    if (!ledger) return;
    SpinLock::Held held(lock);
    ledgers.push(ledger);
  }

  // Once the last task has ended.
  Outcome outcome() { return {failure, started, finished - origin, std::move(spans), mostMadeBytes}; }

 private:
  const Call call;
  double origin = 0;
  std::vector<Span> spans;
  List<Ledger*> ledgers;

  Ledger* borrowLedger() {
    SpinLock::Held held(lock);
    return ledgers.empty() ? new Ledger : ledgers.pop();
  }

  [[gnu::cold]] void failPart(const Task& task, Index part, const char* message) {
    fail("task " + names.of(task, part) + " failed: " + message, task);
  }

  [[gnu::cold]] void addSpan(const Task& task, int worker, double start, double end) {
    Span span{names.of(task), 0, worker, start - origin, end - origin};
    SpinLock::Held held(lock);
    spans.push_back(std::move(span));
  }
};

// What the function of an emitted file does: clears the outputs, lends storage to the temporaries,
// whose pointers are null, and runs.
template <class Runner>
Outcome launch(Runner run, const Program& program, const Index* layout, std::initializer_list<const void*> given,
               int workers) {
  const Geometry geometry(program, layout);
  // Pages cost nothing until they are touched, and over MPI none of these is.
  std::vector<std::unique_ptr<void, void (*)(void*)>> temporaries;
  std::vector<void*> arrays;
  for (const void* array : given) {
    const Role role = program.arrays[arrays.size()].role;
    const Index bytes = geometry.arrays[arrays.size()].whole.bytes();
    arrays.push_back(role == Role::workspace ? temporaries.emplace_back(calloc(max(bytes, 1), 1), free).get()
                                             : const_cast<void*>(array));
    if (role == Role::workspace && !arrays.back()) throw std::bad_alloc();
    if (role == Role::output) memset(arrays.back(), 0, bytes);
  }
  return run(program, Call{layout, arrays.data(), workers});
}

[[gnu::cold]] inline std::string jsonString(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char byte : text) {
    char escape[8];
    if (byte >= ' ' && byte != '"' && byte != '\\') quoted += char(byte);
    else quoted.append(escape, snprintf(escape, sizeof escape, "\\u%04x", byte));
  }
  return quoted + '"';
}

// As `readOutcome` in outcome.ts takes it. Times have no decimal point, which a locale may change.
[[gnu::cold]] inline std::string jsonOf(const Outcome& outcome) {
  char text[160];
  snprintf(text, sizeof text, R"(,"tasks":%.0f,"seconds":%.0fe-9,"madeBytes":%.0f,"spans":[)", double(outcome.tasks),
           1e9 * outcome.seconds, double(outcome.madeBytes));
  std::string json = "{\"failure\":" + jsonString(outcome.failure) + text;
  for (const auto& [name, process, worker, start, end] : outcome.spans) {
    snprintf(text, sizeof text, R"(,"process":%d,"worker":%d,"start":%.0fe-9,"end":%.0fe-9})", process, worker,
             1e9 * start, 1e9 * end);
    ((json += json.back() == '[' ? "{\"name\":" : ",{\"name\":") += jsonString(name)) += text;
  }
  return json + "]}";
}

}  // namespace eggwright::tasks

#endif

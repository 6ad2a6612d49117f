// Eggwright's runtime, MIT licence: lets Node run a graph in a process of its own, through a folder.
//
// The folder holds the graph as the library `graph.so`, the file `call` with the workers, whether to
// trace, and the layout, and `N.in` for each array that is read. The run leaves `outcome.json`, and
// if all went well `N.out` for each result. Arrays are bare elements, row-major.
#ifndef EGGWRIGHT_TASK_DRIVER_HPP
#define EGGWRIGHT_TASK_DRIVER_HPP

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "eggwright_task_run.hpp"

namespace eggwright::tasks {

class Driver {
 public:
  const std::string folder;
  const Program& program = loadGraph();
  Call call{};

  // The command line is `PROGRAM --serve FOLDER`.
  Driver(int argc, char** argv) : folder(argc == 3 ? argv[2] : ".") {
    FILE* const file = fopen(pathOf("call").c_str(), "r");
    int trace = 0;
    if (!file || fscanf(file, "%d %d", &call.workers, &trace) != 2) giveUp("read", "call");
    for (long long number; fscanf(file, "%lld", &number) == 1;) layout.push_back(number);
    fclose(file);
    const Geometry geometry(program, layout.data());
    for (int n = 0; n < program.arrayCount; ++n) {
      sizes.push_back(geometry.arrays[n].whole.bytes());
      arrays.push_back(map(n));
    }
    call = {layout.data(), arrays.data(), call.workers, trace != 0};
  }

  // Node holds the standard input open. If it is killed, a graph that never ends must not run on.
  static void endWithCaller() {
    const auto watch = [](void*) -> void* {
      for (char byte;;) {
        const ssize_t count = read(STDIN_FILENO, &byte, 1);
        if (count == 0 || (count < 0 && errno != EINTR)) break;
      }
      if (!__atomic_load_n(&reported, __ATOMIC_RELAXED)) _exit(1);
      return nullptr;
    };
    pthread_t thread;
    if (pthread_create(&thread, nullptr, watch, nullptr) == 0) pthread_detach(thread);
  }

  // Several processes may fail at once, and then the outcome of one of them stands, whole.
  void report(const Outcome& outcome, int process = 0) const {
    for (int n = 0; n < program.arrayCount && outcome.failure.empty(); ++n) {
      const Role role = program.arrays[n].role;
      if (role == Role::output || role == Role::update) save(std::to_string(n) + ".out", arrays[n], sizes[n]);
    }
    const std::string json = jsonOf(outcome), draft = "outcome." + std::to_string(process);
    save(draft, json.data(), json.size());
    if (rename(pathOf(draft).c_str(), pathOf("outcome.json").c_str()) != 0) giveUp("rename", draft);
    __atomic_store_n(&reported, true, __ATOMIC_RELAXED);
    puts("eggwright: done");
    fflush(stdout);
  }

 private:
  static inline bool reported = false;
  std::vector<Index> layout, sizes;
  std::vector<void*> arrays;

  std::string pathOf(const std::string& name) const { return folder + "/" + name; }

  [[noreturn]] void giveUp(const char* action, const std::string& name, const char* reason = nullptr) const {
    fprintf(stderr, "cannot %s %s: %s\n", action, pathOf(name).c_str(), reason ? reason : strerror(errno));
    _exit(1);
  }

  const Program& loadGraph() const {
    void* const library = dlopen(pathOf("graph.so").c_str(), RTLD_NOW);
    void* const entry = library ? dlsym(library, "eggwright_program") : nullptr;
    if (!entry) giveUp("load", "graph.so", dlerror());
    return *static_cast<const Program*>(reinterpret_cast<const void* (*)()>(entry)());
  }

  // Pages cost nothing until they are touched, so a process pays only for the blocks that it owns.
  void* map(int array) const {
    const Role role = program.arrays[array].role;
    const bool isRead = (role == Role::input || role == Role::update) && sizes[array] > 0;
    const std::string name = std::to_string(array) + ".in";
    const int file = isRead ? open(pathOf(name).c_str(), O_RDONLY) : -1;
    if (isRead && file < 0) giveUp("read", name);
    const int flags = MAP_PRIVATE | MAP_NORESERVE | (isRead ? 0 : MAP_ANONYMOUS);
    void* const elements = mmap(nullptr, max(sizes[array], 1), PROT_READ | PROT_WRITE, flags, file, 0);
    if (elements == MAP_FAILED) giveUp("map", name);
    if (isRead) close(file);
    return elements;
  }

  void save(const std::string& name, const void* bytes, size_t count) const {
    FILE* const file = fopen(pathOf(name).c_str(), "wb");
    if (!file || fwrite(bytes, 1, count, file) != count || fclose(file) != 0) giveUp("write", name);
  }
};

}  // namespace eggwright::tasks

#endif

// Eggwright's runtime, MIT licence: has StarPU running for as long as a `Session` lives.
//
// To start StarPU takes longer than many runs, so it is kept between them, but paused, since its idle
// workers spin. If the program has started StarPU itself, it is used as it is and left alone.
#ifndef EGGWRIGHT_STARPU_SESSION_HPP
#define EGGWRIGHT_STARPU_SESSION_HPP

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <starpu.h>
#include <sys/file.h>
#include <unistd.h>

#include <string>

#include "eggwright_task_lists.hpp"

extern "C" {
extern char** environ;

// A process has one StarPU. With a C name, GCC gives all libraries in it one copy of these too.
inline pthread_mutex_t eggwright_starpu_turn = PTHREAD_MUTEX_INITIALIZER;
inline int eggwright_starpu_workers = -1;
}

namespace eggwright::tasks {

// Some of StarPU's settings are only variables of the environment. `setenv` may free what another
// thread is reading, so a longer environment is lent instead, and is never freed.
class LentEnvironment {
 public:
  // A variable that is set already comes first, and so stays as it is.
  explicit LentEnvironment(std::initializer_list<const char*> settings) {
    size_t count = 0;
    while (usual && usual[count]) ++count;
    lent = new char*[count + settings.size() + 1]();
    for (size_t n = 0; n < count; ++n) lent[n] = usual[n];
    for (const char* setting : settings)
      if (setting) lent[count++] = strdup(setting);
    __atomic_store_n(&environ, lent, __ATOMIC_RELEASE);
  }

  ~LentEnvironment() { __atomic_compare_exchange_n(&environ, &lent, usual, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED); }

 private:
  char** const usual = environ;
  char** lent;
};

// Linux may wake two workers on one core, and leave them there for a whole short run. So a worker that
// starts a task on another's core moves to one that has none, and stays free to move again.
inline void keepApart() {
#if defined(__linux__) && defined(CPU_SETSIZE)
  // The core of each worker's latest task, counted from 1.
  static int cores[STARPU_NMAXWORKERS];
  const int worker = starpu_worker_get_id(), workers = int(starpu_worker_get_count());
  const auto isTaken = [&](int core) {
    for (int other = 0; other < workers; ++other)
      if (other != worker && __atomic_load_n(&cores[other], __ATOMIC_RELAXED) == core + 1) return true;
    return false;
  };
  int core = sched_getcpu();
  if (worker < 0 || core < 0) return;
  cpu_set_t allowed, chosen;
  if (isTaken(core) && sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) >= workers) {
    do core = (core + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(core, &allowed) || isTaken(core));
    CPU_ZERO(&chosen);
    CPU_SET(core, &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
    sched_setaffinity(0, sizeof allowed, &allowed);
  }
  __atomic_store_n(&cores[worker], core + 1, __ATOMIC_RELAXED);
#endif
}

class Session {
 public:
  const char* problem = nullptr;

  Session(int wanted, const char* home) {
    pthread_mutex_lock(&eggwright_starpu_turn);
    // StarPU is built for a largest number, which Debian sets to 4.
    wanted = int(min(max(wanted, 0), STARPU_MAXCPUS));
    if (workers >= 0) starpu_resume();
    if (workers >= 0 && workers != wanted) {
      starpu_shutdown();
      workers = -1;
    }
    if (workers < 0 && !starpu_is_initialized() && start(wanted, home)) workers = wanted;
    if (!starpu_is_initialized() || starpu_cpu_worker_get_count() == 0)
      problem = "StarPU did not start, or has no worker on a CPU. Check the STARPU_ variables of the environment";
    else if (starpu_memory_nodes_get_numa_count() > 1)
      problem = "StarPU would move blocks out of their arrays. Unset STARPU_USE_NUMA";
  }

  Session(const Session&) = delete;

  ~Session() {
    if (workers >= 0) starpu_pause();
    pthread_mutex_unlock(&eggwright_starpu_turn);
  }

 private:
  // How many were asked for, or -1 unless we have started StarPU.
  int& workers = eggwright_starpu_workers;

  [[gnu::cold]] static bool start(int wanted, const char* home) {
    // Workers are not bound to cores, since every process would choose the same ones.
    const LentEnvironment environment{"STARPU_SILENT=1", "STARPU_WORKERS_NOBIND=1",
                                      home ? (std::string("STARPU_HOME=") + home).c_str() : nullptr};
    starpu_conf settings;
    starpu_conf_init(&settings);
    settings.precedence_over_environment_variables = 1;
    if (wanted > 0) settings.ncpus = wanted;
    settings.ncuda = settings.nopencl = 0;
    settings.catch_signals = 0;
    if (!settings.sched_policy_name) settings.sched_policy_name = "prio";
    // StarPU aborts if it reads a file that another process has only begun to write.
    const int folder = home ? open(home, O_RDONLY | O_CLOEXEC) : -1;
    if (folder >= 0) flock(folder, LOCK_EX);
    const bool started = starpu_init(&settings) == 0;
    if (folder >= 0) flock(folder, LOCK_UN), close(folder);
    return started;
  }
};

}  // namespace eggwright::tasks

#endif

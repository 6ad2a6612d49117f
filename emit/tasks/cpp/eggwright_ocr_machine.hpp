// Eggwright's runtime, MIT licence: describes a machine to OCR, which takes the number of its workers
// and the choice of its parts only from a file.
#ifndef EGGWRIGHT_OCR_MACHINE_HPP
#define EGGWRIGHT_OCR_MACHINE_HPP

#include <stdio.h>

#include <initializer_list>
#include <string>

namespace eggwright::tasks {

// One address space, with blocks from `malloc` whose modes are enforced, workers that are not bound
// to cores, and work stealing. OCR's scheduler for priorities would print a warning for every task.
inline void writeOcrMachine(FILE* file, int workers) {
  const auto from = [workers](int first) { return std::to_string(first) + "-" + std::to_string(workers - 1); };
  const auto type = [file](const char* part, int place, const char* name, const char* more = "") {
    fprintf(file, "[%sType%d]\nname = %s\n%s", part, place, name, more);
  };
  const auto instances = [file](const char* part, int place, const char* name, const std::string& ids,
                                std::initializer_list<std::string> settings) {
    fprintf(file, "[%sInst%d]\nid = %s\ntype = %s\n", part, place, ids.c_str(), name);
    for (const std::string& setting : settings) fprintf(file, "%s\n", setting.c_str());
  };
  const auto both = [&](const char* part, const char* name, const std::string& ids,
                        std::initializer_list<std::string> settings = {}) {
    type(part, 0, name);
    instances(part, 0, name, ids, settings);
  };
  // OCR wants a pool, though this allocator takes nothing from it.
  const std::string all = from(0), pool = "size = 1048576";

  fputs("[General]\nversion = 1.1.0\n", file);
  both("Guid", "PTR", "0");
  both("PolicyDomain", "HC", "0",
       {"worker = " + all, "scheduler = 0", "allocator = 0", "commapi = 0", "guid = 0", "parent = 0", "location = 0",
        "taskfactory = HC", "tasktemplatefactory = HC", "eventfactory = HC", "datablockfactory = Lockable"});
  for (const char* part : {"Task", "TaskTemplate", "Event"}) type(part, 0, "HC");
  type("DataBlock", 0, "Lockable");

  both("MemPlatform", "malloc", "0", {pool});
  both("MemTarget", "shared", "0", {pool, "memplatform = 0"});
  both("Allocator", "mallocproxy", "0", {pool, "memtarget = 0"});
  both("CommPlatform", "None", "0");
  both("CommApi", "Handleless", "0", {"commplatform = 0"});

  type("CompPlatform", 0, "pthread", "stacksize = 0\n");
  instances("CompPlatform", 0, "pthread", all, {"stacksize = 0"});
  both("CompTarget", "PASSTHROUGH", all, {"compplatform = " + all});
  both("Worker", "HC", "0", {"workertype = master", "comptarget = 0"});
  if (workers > 1) instances("Worker", 1, "HC", from(1), {"workertype = slave", "comptarget = " + from(1)});

  both("WorkPile", "HC", all, {"dequetype = WORK_STEALING_DEQUE"});
  // OCR finds a kind of queue by its place here.
  type("SchedulerObject", 0, "NULL");
  type("SchedulerObject", 1, "WST", "kind = root\n");
  type("SchedulerObject", 2, "DEQ");
  instances("SchedulerObject", 0, "WST", "0", {});
  both("SchedulerHeuristic", "HC", "0");
  both("Scheduler", "COMMON", "0",
       {"workpile = " + all, "workeridfirst = 0", "schedulerObject = 0", "schedulerHeuristic = 0",
        "config = comp0:plc0:comm0"});
}

}  // namespace eggwright::tasks

#endif

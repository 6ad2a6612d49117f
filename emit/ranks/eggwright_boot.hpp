// Eggwright's runtime, MIT licence: the program that a launcher starts on machines that share no folder.
//
// It is small enough to travel in a command line. Its first request brings the real program, as a
// shared library whose `main` takes all later ones.
#include <sys/stat.h>

#include "eggwright_caller.hpp"

int main(int argc, char** argv) {
  // With no arguments it only shows that this machine has its libraries.
  if (!eggwright::Caller::isCalling(argc, argv)) return 0;
  unlink(argv[0]);
  // Node's folder has a random name. If the first process finds it, files are faster than the pipes.
  struct stat folder;
  char *const offered = argv[3], none[] = "";
  const bool isFound = lstat(offered, &folder) == 0 && S_ISDIR(folder.st_mode) && folder.st_uid == geteuid();
  argv[3] = none;
  eggwright::Caller caller(argv);
  void* const program = caller.guard([&] { return caller.await() ? caller.library(0, "main") : nullptr; });
  if (!program) return 0;
  caller.answer(isFound ? "files" : "pipes");
  if (isFound) argv[3] = offered;
  return reinterpret_cast<int (*)(int, char**)>(program)(argc, argv);
}

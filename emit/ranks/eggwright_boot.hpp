// Eggwright's runtime, MIT licence: the program that a launcher starts on machines that share no folder.
//
// It is small enough to travel in a command line. Its first request brings the real program, as a
// shared library whose `main` takes all later ones.
#include "eggwright_caller.hpp"

int main(int argc, char** argv) {
  // With no arguments it only shows that this machine has its libraries.
  if (!eggwright::Caller::isCalling(argc, argv)) return 0;
  unlink(argv[0]);
  eggwright::Caller caller(argv);
  void* const program = caller.guard([&] { return caller.await() ? caller.library(0, "main") : nullptr; });
  if (!program) return 0;
  caller.answer();
  return reinterpret_cast<int (*)(int, char**)>(program)(argc, argv);
}

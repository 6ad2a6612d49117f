// Eggwright's runtime, MIT licence: a `main` that runs a plan on array files.
// Include it after the header of a target.
#ifndef EGGWRIGHT_DRIVER_HPP
#define EGGWRIGHT_DRIVER_HPP

#include <cstdio>
#include <ctime>
#include <memory>
#include <optional>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "eggwright_files.hpp"

namespace eggwright {

// An input or output of a plan, and the file that holds it unless the command line names another.
struct Parameter {
  const char* name;
  const char* file;
  Shape shape;
  Tuples distribution;
  bool isConstant = false;
};

struct Signature {
  Modes grid;
  std::initializer_list<Parameter> inputs, outputs;
  bool hasMemoryLimit = false;
};

namespace detail {

// Fresh pages cost more than most local steps, so what ROTE and MPI free stays with the allocator.
inline void keepFreedMemory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
#endif
}

// Whether this rank is at coordinate 0 of every grid mode along which a tensor is replicated.
inline bool holdsFirstCopy(int rank, Modes grid, Tuples distribution) {
  std::vector<int> coordinates;
  for (int side : grid) {
    coordinates.push_back(rank % side);
    rank /= side;
  }
  for (Modes tuple : distribution)
    for (int mode : tuple) coordinates[mode] = 0;
  return coordinates == std::vector<int>(grid.size());
}

enum Request { stop, call, setUpAndCall };

// Waits for a line on the standard input of rank 0. The other ranks sleep, since a blocking
// broadcast would spin for as long as the caller is idle.
inline Request awaitRequest(int rank) {
  int wish = call;
  for (int character = 0; rank == 0 && character != '\n' && wish != stop;) {
    character = std::getchar();
    if (character != '\n') wish = character == EOF ? stop : setUpAndCall;
  }
  MPI_Request request;
  MPI_Ibcast(&wish, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
  constexpr long longestNap = 5000000;
  timespec nap{0, 20000};
  for (int arrived = 0; MPI_Test(&request, &arrived, MPI_STATUS_IGNORE), !arrived;) {
    nanosleep(&nap, nullptr);
    nap.tv_nsec = std::min(longestNap, nap.tv_nsec + nap.tv_nsec / 8);
  }
  return static_cast<Request>(wish);
}

// Collective: all ranks have written their outputs by the time that rank 0 answers.
inline void answer(int rank, std::optional<Size> peak) {
  long long most = peak.value_or(0);
  MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_LONG_LONG, MPI_MAX, MPI_COMM_WORLD);
  if (rank != 0) return;
  if (peak) std::printf("eggwright: done %lld\n", most);
  else std::puts("eggwright: done");
  std::fflush(stdout);
}

// The file of each parameter, inputs first.
inline std::vector<std::string> pathsFrom(int argc, char** argv, bool serves,
                                          const std::vector<Parameter>& parameters,
                                          std::size_t inputCount) {
  if (argc < 3 || (serves && argc > 3))
    throw std::invalid_argument(std::string("usage: ") + argv[0] +
                                " INPUT_FOLDER OUTPUT_FOLDER [NAME=FILE.npy]...");
  std::vector<std::string> paths;
  for (std::size_t n = 0; n < parameters.size(); ++n)
    paths.push_back(std::string(argv[serves || n >= inputCount ? 2 : 1]) + "/" +
                    (serves ? std::to_string(n) + ".f64" : parameters[n].file));
  for (int a = 3; a < argc; ++a) {
    const std::string binding = argv[a];
    std::size_t n = 0;
    while (n < paths.size() && binding.rfind(parameters[n].name + std::string("="), 0) != 0) ++n;
    if (n == paths.size())
      throw std::invalid_argument(binding + " is not NAME=FILE for an input or output");
    paths[n] = binding.substr(std::strlen(parameters[n].name) + 1);
  }
  return paths;
}

}  // namespace detail

// `PROGRAM INPUT_FOLDER OUTPUT_FOLDER [NAME=FILE.npy]...` runs the plan once on .npy files.
// `PROGRAM --serve FOLDER` runs it for each line of standard input, and answers each with a line.
// Parameter n, counting inputs first, is then FOLDER/n.f64: bare doubles in C order. Constants are
// read for the first line, and again for each that is not empty.
template <class Runtime, class Prepare, class Call>
int drive(int argc, char** argv, const Signature& signature, Prepare prepare, Call call) {
  using Tensor = typename Runtime::Tensor;
  if (!signature.hasMemoryLimit) detail::keepFreedMemory();
  Runtime::start(argc, argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  // Unwinding past the grid would free its communicators, which waits for ranks that did not fail.
  const auto orAbort = [rank](auto action) {
    try {
      return action();
    } catch (const std::bad_alloc&) {
      std::fprintf(stderr, "error on rank %d: out of memory\n", rank);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "error on rank %d: %s\n", rank, error.what());
    }
    MPI_Abort(MPI_COMM_WORLD, 1);
    std::abort();
  };
  {
    const auto grid = orAbort([&] { return Runtime::grid(signature.grid); });
    orAbort([&] {
      const bool serves = argc > 1 && std::strcmp(argv[1], "--serve") == 0;
      const std::size_t inputCount = signature.inputs.size();
      std::vector<Parameter> parameters(signature.inputs);
      parameters.insert(parameters.end(), signature.outputs);
      const auto paths = detail::pathsFrom(argc, argv, serves, parameters, inputCount);
      std::vector<Tensor*> tensors;
      std::vector<ArrayFile> files;
      Size boundary = 0;
      for (const Parameter& p : parameters) {
        tensors.push_back(new Tensor(Runtime::tensor(grid, p.shape, p.distribution)));
        files.emplace_back(paths[files.size()], serves ? Format::bare : Format::npy);
        boundary += blockOf(*tensors.back()).size();
      }

      std::unique_ptr<std::remove_pointer_t<decltype(prepare(grid, tensors.data()))>> plan;
      for (bool again = true; again; again = serves) {
        const detail::Request request = serves ? detail::awaitRequest(rank) : detail::call;
        if (request == detail::stop) break;
        if (request == detail::setUpAndCall) plan.reset();
        for (std::size_t n = 0; n < inputCount; ++n)
          if (!plan || !parameters[n].isConstant)
            files[n].read(blockOf(*tensors[n]), serves && !parameters[n].isConstant);
        if (!plan) plan.reset(prepare(grid, tensors.data()));
        call(*plan, tensors.data());
        for (std::size_t n = inputCount; n < tensors.size(); ++n)
          files[n].write(blockOf(*tensors[n]),
                         detail::holdsFirstCopy(rank, signature.grid, parameters[n].distribution));
        const std::optional<Size> peak = Runtime::peak(*plan);
        if (serves) detail::answer(rank, peak ? std::optional(*peak + boundary) : peak);
      }
      for (Tensor* tensor : tensors) delete tensor;
    });
  }
  Runtime::stop();
  return 0;
}

}  // namespace eggwright

#endif

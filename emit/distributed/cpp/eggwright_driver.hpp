// Eggwright's runtime, MIT licence: a `main` that runs a plan on array files.
// Include it after the header of a target.
#ifndef EGGWRIGHT_DRIVER_HPP
#define EGGWRIGHT_DRIVER_HPP

#include <cstdio>
#include <memory>
#include <optional>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "eggwright_caller.hpp"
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

// Copies between a block and the windows of its whole tensor, which come in order.
class Sweep {
 public:
  explicit Sweep(const Block& given) : block(given), at(given.modes.size()), left(given.size()) {}

  template <class Copy>
  void operator()(Size firstByte, Size bytes, Copy copy) {
    const Size first = firstByte / Size{sizeof(double)}, end = first + bytes / Size{sizeof(double)};
    const Mode last = at.empty() ? Mode{1, 0, 1, 1, 0} : block.modes.back();
    while (left > 0) {
      Size global = 0, local = 0;
      for (std::size_t m = 0; m < at.size(); ++m) {
        const Mode& mode = block.modes[m];
        global = global * mode.length + mode.shift + at[m] * mode.period;
        local += at[m] * mode.stride;
      }
      const Size count = std::min(last.extent - (at.empty() ? 0 : at.back()), progressionLength(global, last.period, end));
      if (count == 0) return;
      for (Size k = 0; k < count; ++k) copy(block.data[local + k * last.stride], global - first + k * last.period);
      left -= count;
      Size carry = count;
      for (std::size_t m = at.size(); m-- > 0 && (at[m] += carry) == block.modes[m].extent; carry = 1) at[m] = 0;
    }
  }

 private:
  const Block block;
  std::vector<Size> at;
  Size left;
};

inline void receive(Caller& caller, int slot, const Block& block) {
  Sweep sweep(block);
  caller.read(slot, [&](Size first, const char* window, Size bytes) {
    sweep(first, bytes, [&](double& own, Size at) { own = reinterpret_cast<const double*>(window)[at]; });
  });
}

inline void send(Caller& caller, int slot, const Block& block, bool sends) {
  Sweep sweep(block);
  caller.write(slot, [&](Size first, char* window, Size bytes) {
    if (sends) sweep(first, bytes, [&](double& own, Size at) { reinterpret_cast<double*>(window)[at] = own; });
  });
}

// The file of each parameter, inputs first.
inline std::vector<std::string> pathsFrom(int argc, char** argv, const std::optional<Caller>& caller,
                                          const std::vector<Parameter>& parameters, int inputCount) {
  if (argc < 3)
    throw std::invalid_argument(std::string("usage: ") + argv[0] +
                                " INPUT_FOLDER OUTPUT_FOLDER [NAME=FILE.npy]...");
  std::vector<std::string> paths;
  for (int n = 0; n < int(parameters.size()); ++n) {
    const bool isInput = n < inputCount;
    if (caller) paths.push_back(caller->channel.path(isInput ? n : n - inputCount, isInput ? ".in" : ".out"));
    else paths.push_back(std::string(argv[isInput ? 1 : 2]) + "/" + parameters[n].file);
  }
  for (int a = 3; a < argc && !caller; ++a) {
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
// With `--serve` it takes calls from Node, whose one number says whether the constants are new.
template <class Runtime, class Prepare, class Call>
int drive(int argc, char** argv, const Signature& signature, Prepare prepare, Call call) {
  using Tensor = typename Runtime::Tensor;
  if (!signature.hasMemoryLimit) detail::keepFreedMemory();
  const int rank = joinMpi();
  Runtime::start(argc, argv);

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
      std::optional<Caller> caller;
      if (Caller::isCalling(argc, argv)) caller.emplace(argv);
      const bool serves = caller.has_value(), isPiped = serves && !caller->hasFolder();
      const int inputCount = int(signature.inputs.size());
      std::vector<Parameter> parameters(signature.inputs);
      parameters.insert(parameters.end(), signature.outputs);
      const auto paths = detail::pathsFrom(argc, argv, caller, parameters, inputCount);
      std::vector<Tensor*> tensors;
      std::vector<ArrayFile> files;
      Size boundary = 0;
      for (const Parameter& p : parameters) {
        tensors.push_back(new Tensor(Runtime::tensor(grid, p.shape, p.distribution)));
        files.emplace_back(paths[files.size()], serves ? Format::bare : Format::npy);
        boundary += blockOf(*tensors.back()).size();
      }

      std::unique_ptr<std::remove_pointer_t<decltype(prepare(grid, tensors.data()))>> plan;
      for (bool again = true; again && (!serves || caller->await()); again = serves) {
        if (serves && caller->numbers()[0]) plan.reset();
        for (int n = 0; n < inputCount; ++n) {
          const Block block = blockOf(*tensors[n]);
          if (plan && parameters[n].isConstant) continue;
          if (isPiped) detail::receive(*caller, n, block);
          else if (!serves || caller->inputBytes(n) > 0) files[n].read(block, serves && !parameters[n].isConstant);
        }
        if (!plan) plan.reset(prepare(grid, tensors.data()));
        call(*plan, tensors.data());
        for (int n = inputCount; n < int(tensors.size()); ++n) {
          const bool writes = detail::holdsFirstCopy(rank, signature.grid, parameters[n].distribution);
          if (isPiped) detail::send(*caller, n - inputCount, blockOf(*tensors[n]), writes);
          else files[n].write(blockOf(*tensors[n]), writes);
        }
        if (!serves) continue;
        const std::optional<Size> peak = Runtime::peak(*plan);
        long long most = peak.value_or(0) + boundary;
        MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_LONG_LONG, MPI_MAX, MPI_COMM_WORLD);
        caller->answer(peak ? std::to_string(most) : "");
      }
      for (Tensor* tensor : tensors) delete tensor;
    });
  }
  Runtime::stop();
  return 0;
}

}  // namespace eggwright

#endif

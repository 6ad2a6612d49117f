// Eggwright's runtime, MIT licence: lets Node run one graph in processes of its own.
//
// The numbers of the request are the workers, whether to trace, and the layout. Its inputs are the graph
// as a library, the runtime's home folder, and then the arrays. Its outputs are the arrays.
#ifndef EGGWRIGHT_TASK_DRIVER_HPP
#define EGGWRIGHT_TASK_DRIVER_HPP

#include "eggwright_channel.hpp"
#include "eggwright_task_run.hpp"

namespace eggwright::tasks {

struct Job {
  static constexpr int firstArray = 2;

  const Program& program;
  const std::vector<Index> layout;
  Call call;

  // `entry` is the library's `eggwright_program`.
  Job(void* entry, const std::vector<double>& numbers)
      : program(*static_cast<const Program*>(reinterpret_cast<const void* (*)()>(entry)())),
        layout(numbers.begin() + 2, numbers.end()),
        call{layout.data(), nullptr, int(numbers[0]), numbers[1] != 0} {}
};

// For a runtime of one process.
template <class Runner>
void serveAlone(char** argv, Runner run) try {
  Channel channel(argv[3]);
  if (!channel.await()) return;
  const auto& [numbers, inputBytes, outputBytes] = channel.request;
  Job job(Channel::load(channel.text(0), "eggwright_program", channel.folder), numbers);
  std::vector<void*> arrays;
  const Geometry geometry(job.program, job.call.layout);
  for (const Grid& grid : geometry.arrays) {
    const int slot = Job::firstArray + int(arrays.size());
    if (!arrays.emplace_back(calloc(max(grid.whole.bytes(), 1), 1))) throw std::bad_alloc();
    if (inputBytes[slot] > 0) channel.get(slot, 0, arrays.back(), Index(inputBytes[slot]));
  }
  job.call.arrays = arrays.data();
  const Outcome outcome = run(job.program, job.call);
  if (!outcome.failure.empty()) Channel::fail(jsonOf(outcome));
  for (int n = 0; n < int(arrays.size()); ++n) channel.put(n, 0, arrays[n], Index(outputBytes[n]));
  Channel::answer(jsonOf(outcome));
} catch (const std::exception& error) {
  Channel::fail(error.what());
}

}  // namespace eggwright::tasks

#endif

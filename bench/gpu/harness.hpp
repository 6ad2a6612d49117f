// Times our kernels, cuBLAS and a copy within the device, in turn and by CUDA's events. Each race prints
// one line of JSON.
#include <algorithm>
#include <deque>
#include <functional>
#include <vector>

#include "eggwright_cublas.hpp"

namespace harness {

namespace ew = eggwright;

// As in cases.ts.
constexpr ew::Index samples = 61;
inline double inputAt(size_t input, ew::Index at) { return double((at * 7919 + ew::Index(input) * 31) % 2003 - 901) / 1024; }

// A shorter call is repeated for this long.
constexpr double turnSeconds = 0.02;

using Call = std::function<void()>;

inline double secondsOf(const Call& call, int calls) {
  cudaEvent_t start, end;
  float milliseconds;
  ew::check(cudaEventCreate(&start), "cudaEventCreate");
  ew::check(cudaEventCreate(&end), "cudaEventCreate");
  ew::check(cudaEventRecord(start), "cudaEventRecord");
  for (int done = 0; done < calls; ++done) call();
  ew::check(cudaEventRecord(end), "cudaEventRecord");
  ew::check(cudaEventSynchronize(end), "a kernel");
  ew::check(cudaEventElapsedTime(&milliseconds, start, end), "cudaEventElapsedTime");
  cudaEventDestroy(start);
  cudaEventDestroy(end);
  return milliseconds / 1e3 / calls;
}

// The median turn of each side.
inline std::vector<double> inTurn(const std::vector<Call>& sides, int rounds) {
  std::vector<int> calls;
  for (const Call& side : sides) calls.push_back(1 + int(turnSeconds / std::max(secondsOf(side, 1), 1e-5)));
  std::vector<std::vector<double>> turns(sides.size());
  for (int round = 0; round < rounds; ++round)
    for (size_t n = 0; n < sides.size(); ++n) turns[n].push_back(secondsOf(sides[n], calls[n]));
  std::vector<double> medians;
  for (std::vector<double>& own : turns) {
    std::sort(own.begin(), own.end());
    medians.push_back(own[own.size() / 2]);
  }
  return medians;
}

// The arrays of a side are the inputs, the output and the workspace.
template <class Real>
using Side = std::function<void(Real* const*)>;

// `lengths` are those of these arrays. The copy moves as many bytes as the inputs and the output have.
template <class Real>
void race(const std::vector<ew::Index>& lengths, const std::vector<Side<Real>>& sides, int rounds) {
  const size_t output = lengths.size() - 2;
  std::deque<ew::DeviceArray<Real>> held;
  std::vector<Real*> arrays;
  size_t bytes = 0;
  for (size_t n = 0; n < lengths.size(); ++n) {
    const size_t length = size_t(lengths[n]);
    arrays.push_back(held.emplace_back(length).address);
    if (n <= output) bytes += length * sizeof(Real);
    if (n >= output) continue;
    std::vector<Real> values(length);
    for (size_t at = 0; at < length; ++at) values[at] = Real(inputAt(n, ew::Index(at)));
    ew::check(cudaMemcpy(arrays[n], values.data(), length * sizeof(Real), cudaMemcpyHostToDevice), "an upload");
  }

  std::vector<Call> calls;
  printf("{\"bytes\": %zu, \"results\": [", bytes);
  for (const Side<Real>& side : sides) {
    ew::check(cudaMemset(arrays[output], 0xff, size_t(lengths[output]) * sizeof(Real)), "cudaMemset");
    side(arrays.data());
    printf(calls.empty() ? "[" : ", [");
    for (ew::Index n = 0; n < samples; ++n)
      printf("%s\"%.17g\"", n ? ", " : "", double(held[output][n * (lengths[output] - 1) / (samples - 1)]));
    printf("]");
    calls.push_back([&side, &arrays] { side(arrays.data()); });
  }

  const ew::DeviceArray<char> from(bytes / 2), to(bytes / 2);
  calls.push_back([&] { ew::check(cudaMemcpy(to.address, from.address, bytes / 2, cudaMemcpyDeviceToDevice), "a copy"); });
  calls.back()();
  const std::vector<double> seconds = inTurn(calls, rounds);
  printf("], \"seconds\": [");
  for (size_t n = 0; n < seconds.size(); ++n) printf("%s%.9g", n ? ", " : "", seconds[n]);
  printf("]}\n");
}

// Leaves a result on the device, as our kernels do, so that the host need not wait for it.
inline cublasStatus_t dot(int length, const double* x, const double* y, double* result) {
  cublasSetPointerMode(ew::cublas(), CUBLAS_POINTER_MODE_DEVICE);
  const cublasStatus_t status = cublasDdot(ew::cublas(), length, x, 1, y, 1, result);
  cublasSetPointerMode(ew::cublas(), CUBLAS_POINTER_MODE_HOST);
  return status;
}

template <class Real>
constexpr Real one = 1;
template <class Real>
constexpr Real zero = 0;

inline int run(void (*races)()) {
  try {
    races();
    return 0;
  } catch (const ew::CudaError& error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace harness

// The yardstick for kernels that are bound by memory.
extern "C" void copy(const double* from, double* to, long count) {
#pragma omp parallel for simd schedule(static)
  for (long i = 0; i < count; i++) to[i] = from[i];
}

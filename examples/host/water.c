// CCSD from C, for each folder of .npy files that is named. docs/host.md says how to build it.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ccsd.h"

static void check(const char* error) {
  if (!error) return;
  fprintf(stderr, "%s\n", error);
  exit(1);
}

static double* doubles(size_t count) {
  double* data = malloc(count * sizeof(double));
  check(data ? NULL : "out of memory");
  return data;
}

static size_t lengthOf(ccsd_input array) {
  size_t length = 1;
  for (int mode = 0; mode < 4 && array.shape[mode] > 0; ++mode) length *= array.shape[mode];
  return length;
}

// Reads doubles in C order, as numpy.save writes them.
static ccsd_input load(const char* folder, const char* name) {
  char path[4096], header[256];
  snprintf(path, sizeof path, "%s/%s.npy", folder, name);
  FILE* file = fopen(path, "rb");
  const int isFit = file && fseek(file, 10, SEEK_SET) == 0 && fgets(header, sizeof header, file) &&
                    strstr(header, "'<f8', 'fortran_order': False, 'shape': (");
  if (!isFit) fprintf(stderr, "%s: ", path);
  check(isFit ? NULL : "no array of doubles in C order");
  ccsd_input array = {0};
  char* next = strchr(header, '(');
  for (int mode = 0; mode < 4 && *next != ')'; ++mode) array.shape[mode] = strtol(next + 1, &next, 10);
  double* data = doubles(lengthOf(array));
  check(fread(data, sizeof(double), lengthOf(array), file) == lengthOf(array) ? NULL : "a file ends early");
  fclose(file);
  array.data = data;
  return array;
}

static double correlationEnergy(const char* folder) {
  ccsd_arguments given = {
      .q = load(folder, "q"), .r = load(folder, "r"), .u = load(folder, "u"),
      .v = load(folder, "v"), .w = load(folder, "w"), .x = load(folder, "x"),
      .y = load(folder, "y"), .eps_o = load(folder, "eps_o"), .eps_v = load(folder, "eps_v"),
      .t = load(folder, "t"), .T = load(folder, "T"),
  };
  const int64_t o = given.eps_o.shape[0], v = given.eps_v.shape[0];
  given.extents.occupied = o;
  given.extents.virtual_ = v;  // `virtual` is a keyword of C++.
  ccsd_plan* plan;
  check(ccsd_prepare(&plan, &given));

  double energy = 0, before = 1;
  given.E.data = &energy;
  given.t_next = (ccsd_output){doubles(v * o), {v, o}};
  given.T_next = (ccsd_output){doubles(v * v * o * o), {v, v, o, o}};
  for (int iteration = 0; fabs(energy - before) > 1e-12; ++iteration) {
    check(iteration < 100 ? NULL : "no convergence");
    before = energy;
    check(ccsd_run(plan, &given));
    // The new amplitudes become the present ones, and the old storage takes the next.
    double *t = (double*)given.t.data, *T = (double*)given.T.data;
    given.t.data = given.t_next.data, given.T.data = given.T_next.data;
    given.t_next.data = t, given.T_next.data = T;
  }

  ccsd_release(plan);
  const double* all[] = {given.q.data, given.r.data, given.u.data, given.v.data, given.w.data,
                         given.x.data, given.y.data, given.eps_o.data, given.eps_v.data,
                         given.t.data, given.T.data, given.t_next.data, given.T_next.data};
  for (size_t n = 0; n < sizeof all / sizeof *all; ++n) free((void*)all[n]);
  return energy;
}

int main(int argc, char** argv) {
  for (int n = 1; n < argc; ++n) printf("%s: %.10f hartree\n", argv[n], correlationEnergy(argv[n]));
  return 0;
}

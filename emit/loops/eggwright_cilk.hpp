// Eggwright's runtime, MIT licence: what loop nests need on OpenCilk or Cilk Plus.
#ifndef EGGWRIGHT_CILK_HPP
#define EGGWRIGHT_CILK_HPP

#include <cilk/cilk.h>
#include <cilk/cilk_api.h>

// For the arithmetic, the BLAS and the flag that stops a run. None of these needs OpenMP.
#include "eggwright_openmp.hpp"

namespace eggwright {

inline Index workers() { return __cilkrts_get_nworkers(); }

}  // namespace eggwright

#endif

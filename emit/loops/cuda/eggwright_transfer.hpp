// Eggwright's runtime, MIT licence: runs an entry for JavaScript, and moves the arrays that lie on the host.
#ifndef EGGWRIGHT_TRANSFER_HPP
#define EGGWRIGHT_TRANSFER_HPP

#include "eggwright_cuda.hpp"

namespace eggwright {

// One for each array. The bits of `moves` are those of load.ts.
struct Transfer {
  enum : uint64_t { up = 1, down = 2, stays = 4, cleared = 8 };
  uint64_t moves, bytes;
  // Zero until the array has a place on the device.
  uint64_t place;

  template <class Element>
  Element* as() const { return reinterpret_cast<Element*>(place); }
};

// Returns whether all went well, and else fills `message`. Only the places that stay are left.
template <class Entry>
bool runOnDevice(Entry entry, int count, void** arrays, Transfer* transfers, char* message, size_t room) {
  bool succeeded = true;
  try {
    for (int n = 0; n < count; ++n) {
      Transfer& array = transfers[n];
      if (array.place != 0) continue;
      DeviceArray<char> made(array.bytes);
      if (array.moves & Transfer::cleared) check(cudaMemset(made.address, 0, array.bytes), "clearing a workspace");
      if (array.moves & Transfer::up && array.bytes > 0)
        check(cudaMemcpy(made.address, arrays[n], array.bytes, cudaMemcpyHostToDevice), "a copy to the device");
      array.place = reinterpret_cast<uint64_t>(made.address);
      made.address = nullptr;
    }
    entry();
    check(cudaDeviceSynchronize(), "a kernel");
    for (int n = 0; n < count && !stopped(); ++n)
      if (transfers[n].moves & Transfer::down && transfers[n].bytes > 0)
        check(cudaMemcpy(arrays[n], transfers[n].as<void>(), transfers[n].bytes, cudaMemcpyDeviceToHost),
              "a copy from the device");
  } catch (const CudaError& error) {
    snprintf(message, room, "%s", error.what());
    succeeded = false;
  }
  for (int n = 0; n < count; ++n)
    if (!(transfers[n].moves & Transfer::stays)) release(transfers[n].as<void>());
  return succeeded;
}

}  // namespace eggwright

extern "C" void eggwright_release(uint64_t place) { eggwright::release(reinterpret_cast<void*>(place)); }

#endif

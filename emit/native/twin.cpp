// Eggwright's runtime, MIT licence: a Node addon with one function, which gives a second ArrayBuffer
// over the memory of another. The memory then lives as long as either does, also after a transfer.
// Node-API has no such call, so this takes V8's by their symbols, and offers nothing without them.
#include <dlfcn.h>
#include <stddef.h>

namespace {

using Handle = void*;

// A std::shared_ptr, which V8 makes and then moves from. Its destructor has it returned through memory.
struct Store {
  void* words[2];
  ~Store() {}
};

template <class Function>
bool find(Function*& function, const char* symbol) {
  return (function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, symbol))) != nullptr;
}

int (*argumentsOf)(Handle, Handle, size_t*, Handle*, Handle*, void**);
int (*makeFunction)(Handle, const char*, size_t, Handle (*)(Handle, Handle), void*, Handle*);
Handle (*currentIsolate)();
Store (*storeOf)(Handle);
Handle (*bufferOver)(Handle, Store*);

Handle twin(Handle environment, Handle call) {
  size_t count = 1;
  Handle buffer;
  argumentsOf(environment, call, &count, &buffer, nullptr, nullptr);
  Store store = storeOf(buffer);
  return bufferOver(currentIsolate(), &store);
}

}  // namespace

extern "C" Handle napi_register_module_v1(Handle environment, Handle exports) {
  const bool isFound =
      find(argumentsOf, "napi_get_cb_info") && find(makeFunction, "napi_create_function") &&
      find(currentIsolate, "_ZN2v87Isolate10GetCurrentEv") &&
      find(storeOf, "_ZN2v811ArrayBuffer15GetBackingStoreEv") &&
      (find(bufferOver, "_ZN2v811ArrayBuffer3NewEPNS_7IsolateESt10shared_ptrINS_12BackingStoreEE") ||
       find(bufferOver, "_ZN2v811ArrayBuffer3NewEPNS_7IsolateENSt3__110shared_ptrINS_12BackingStoreEEE"));
  if (isFound) makeFunction(environment, "twin", 4, twin, nullptr, &exports);
  return exports;
}

// CUPTI serves one client. When the program starts a profiler of its own, such as PyTorch's, ours steps aside first.
#include <dlfcn.h>

#include <cstring>

#include "probes/cupti/stand_down.h"
#include "probes/interpose/cupti_threads.h"
#include "probes/interpose/wrap.h"

namespace gapscope::interpose {
namespace {

constexpr Word kCuptiNotInitialized = 15;

void* symbol_of_loaded(const char* library, const char* symbol) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* found = dlsym(handle, symbol);
  dlclose(handle);
  return found;
}

// CUPTI is often loaded privately, where only the caller's own dependencies lead to it.
void* hidden_definition(const char* symbol, const void* ours, const void* caller) {
  void* found = dlsym(RTLD_NEXT, symbol);
  Dl_info library{};
  if (found == nullptr && dladdr(caller, &library) != 0) found = symbol_of_loaded(library.dli_fname, symbol);
  for (const char* name : cupti::kLibraryNames) {
    if (found == nullptr || found == ours) found = symbol_of_loaded(name, symbol);
  }
  return found;
}

bool called_by_cupti(const void* caller) {
  Dl_info library{};
  if (dladdr(caller, &library) == 0 || library.dli_fname == nullptr) return false;
  const char* name = basename(library.dli_fname);
  return std::strstr(name, "libcupti.so") == name || std::strcmp(name, cupti::kProbeLibrary) == 0;
}

Word yield_cupti(const char* symbol, const void* ours, const void* caller, Word a, Word b, Word c, Word d) {
  if (!called_by_cupti(caller)) {
    gapscope_cupti_use.claimed = true;
    void* stand_down = symbol_of_loaded(cupti::kProbeLibrary, cupti::kStandDown);
    if (stand_down != nullptr) reinterpret_cast<void (*)()>(stand_down)();
  }
  void* function = hidden_definition(symbol, ours, caller);
  dlerror();
  return function != nullptr ? reinterpret_cast<Word (*)(Word, ...)>(function)(a, b, c, d) : kCuptiNotInitialized;
}

}  // namespace

#define YIELDS(symbol)                                                                                             \
  [[gnu::visibility("default")]] Word yield_##symbol(Word, Word, Word, Word) __asm__(#symbol);                     \
  Word yield_##symbol(Word a, Word b, Word c, Word d) {                                                            \
    return yield_cupti(#symbol, reinterpret_cast<void*>(yield_##symbol), __builtin_return_address(0), a, b, c, d); \
  }

YIELDS(cuptiSubscribe)
YIELDS(cuptiSubscribe_v2)
YIELDS(cuptiActivityRegisterCallbacks)

}  // namespace gapscope::interpose

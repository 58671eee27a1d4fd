// CUPTI serves one client. When the program starts a profiler of its own, such as PyTorch's, ours steps aside first.
#include "probes/interpose/other_profilers.h"

#include <dlfcn.h>

#include <algorithm>

#include "probes/cupti/stand_down.h"
#include "probes/interpose/cupti_threads.h"
#include "probes/interpose/wrap.h"
#include "probes/runtimes/loaded_object.h"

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

void step_aside() {
  gapscope_cupti_use.claimed = true;
  if (const auto stand_down = gapscope_cupti_use.stand_down.exchange(nullptr)) stand_down();
}

using Claim = Word (*)(Word, Word, Word, Word);

Word yield_cupti(const char* symbol, const void* ours, const void* caller, Word a, Word b, Word c, Word d) {
  if (!is_cupti_or_ours(caller)) step_aside();
  void* function = hidden_definition(symbol, ours, caller);
  dlerror();
  return function != nullptr ? reinterpret_cast<Claim>(function)(a, b, c, d) : kCuptiNotInitialized;
}

constexpr std::string_view kClaims[] = {"cuptiSubscribe", "cuptiSubscribe_v2", "cuptiActivityRegisterCallbacks"};
constinit std::atomic<void*> found_claims[std::size(kClaims)] = {};

// A profiler may look its functions up long before it uses them.
template <size_t Index>
Word claim_after_yielding(Word a, Word b, Word c, Word d) {
  step_aside();
  return reinterpret_cast<Claim>(found_claims[Index].load())(a, b, c, d);
}

}  // namespace

// Ours are the probe, and this library, which looks up what it hides.
bool is_cupti_or_ours(const void* code) {
  const auto library = runtimes::LoadedObject::holding(code);
  if (!library) return false;
  const std::string_view name = library->path().substr(library->path().rfind('/') + 1);
  return name.starts_with("libcupti.so") || name.starts_with("libgapscope_");
}

void* yielding_cupti(const char* name, void* found) {
  constexpr Claim kYielding[] = {claim_after_yielding<0>, claim_after_yielding<1>, claim_after_yielding<2>};
  const auto index = std::ranges::find(kClaims, name) - std::begin(kClaims);
  if (index == std::ssize(kClaims)) return found;
  found_claims[index] = found;
  return reinterpret_cast<void*>(kYielding[index]);
}

#define YIELDS(symbol)                                                                                             \
  [[gnu::visibility("default")]] Word yield_##symbol(Word, Word, Word, Word) __asm__(#symbol);                     \
  Word yield_##symbol(Word a, Word b, Word c, Word d) {                                                            \
    return yield_cupti(#symbol, reinterpret_cast<void*>(yield_##symbol), __builtin_return_address(0), a, b, c, d); \
  }

YIELDS(cuptiSubscribe)
YIELDS(cuptiSubscribe_v2)
YIELDS(cuptiActivityRegisterCallbacks)

}  // namespace gapscope::interpose

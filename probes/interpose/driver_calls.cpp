// The few calls of the driver's that tell how a job is getting on while CUPTI is off.
#include "probes/interpose/driver_calls.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "probes/interpose/capture_range.h"
#include "probes/interpose/cupti_threads.h"
#include "probes/interpose/journal.h"
#include "probes/interpose/wrap.h"

namespace gapscope::interpose {
namespace {

enum class Role : uint8_t {
  kLookup,
  kLaunch,
  kLaunchEx,
  kGraphLaunch,
  kGraphChange,
  kCopy,
  kWait,
  kBeginCapture,
  kEndCapture,
  kProfilerStart,
  kProfilerStop
};

struct KnownCall {
  std::string_view start;  // of its name
  Role role;
};

// The first that fits. The driver has each in several versions, and again for per-thread default streams.
constexpr KnownCall kDriverCalls[] = {
    {"cuGetProcAddress", Role::kLookup},
    {"cuLaunchKernelEx", Role::kLaunchEx},
    {"cuLaunchKernel", Role::kLaunch},
    {"cuLaunchCooperativeKernel", Role::kLaunch},
    {"cuGraphLaunch", Role::kGraphLaunch},
    {"cuGraphInstantiate", Role::kGraphChange},
    {"cuGraphExecUpdate", Role::kGraphChange},
    {"cuGraphExecDestroy", Role::kGraphChange},
    {"cuMemcpyAsync", Role::kCopy},
    {"cuMemcpyHtoD", Role::kCopy},
    {"cuMemcpyDtoH", Role::kCopy},
    {"cuStreamSynchronize", Role::kWait},
    {"cuEventSynchronize", Role::kWait},
    {"cuCtxSynchronize", Role::kWait},
    {"cuStreamBeginCapture", Role::kBeginCapture},
    {"cuStreamEndCapture", Role::kEndCapture},
    {"cuProfilerStart", Role::kProfilerStart},
    {"cuProfilerStop", Role::kProfilerStop},
};

// None of them takes more than these, all integers or pointers. Passing on more than a function takes does no harm.
#define GAPSCOPE_PARAMETERS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k
#define GAPSCOPE_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k
using DriverCall = int (*)(GAPSCOPE_PARAMETERS);

struct Hook {
  std::atomic<void*> target;
  std::atomic<Role> role;
};

constexpr size_t kHooks = 128;
constinit Hook hooks[kHooks] = {};

[[gnu::tls_model("initial-exec")]] constinit thread_local rec::Launchers::Slot* own_slot = nullptr;

// A thread first says that it is in a call and then looks for a switch, and the switch does the reverse.
[[gnu::always_inline]] inline int counted(bool is_work, const auto& call) {
  if (own_slot == nullptr) [[unlikely]]
    own_slot = &channel->launchers.claim(own_pid, own_tid());
  rec::Launchers::Slot& slot = *own_slot;
  slot.in_call = true;
  if (gapscope_cupti_use.switching) [[unlikely]] {
    wait_while([&] {
      slot.in_call = true;
      return gapscope_cupti_use.switching && (slot.in_call = false, true);
    });
  }
  const int result = call();
  slot.in_call.store(false, std::memory_order_release);
  if (is_work) slot.launches.store(slot.launches.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  return result;
}

int beginning_capture(const auto& call) {
  gapscope_cupti_use.has_graphs = true;
  ++gapscope_cupti_use.captures;
  const int result = counted(false, call);
  if (result != 0) --gapscope_cupti_use.captures;
  return result;
}

int then_offering_turn(bool after_wait, int result) {
  if (result == 0) offer_turn(after_wait);
  return result;
}

int ending_capture(const auto& call) {
  const int result = call();
  std::atomic<int>& captures = gapscope_cupti_use.captures;
  for (int open = captures; open > 0 && !captures.compare_exchange_weak(open, open - 1);) {
  }
  return result;
}

[[gnu::noinline]] int call_hooked(const Hook& hook, const Word (&w)[11]) {
  const auto call = [&] {
    return reinterpret_cast<DriverCall>(hook.target.load(std::memory_order_relaxed))(w[0], w[1], w[2], w[3], w[4], w[5],
                                                                                     w[6], w[7], w[8], w[9], w[10]);
  };
  const Role role = hook.role.load(std::memory_order_relaxed);
  const bool counts_steps = channel->range.by == rec::CaptureRange::By::kSteps;
  switch (role) {
    case Role::kGraphLaunch: gapscope_cupti_use.has_graphs.store(true, std::memory_order_relaxed); [[fallthrough]];
    case Role::kLaunch:
    case Role::kLaunchEx:
      if (counts_steps) count_launch(w[role == Role::kLaunchEx ? 1 : 0], role == Role::kGraphLaunch);
      return then_offering_turn(false, counted(true, call));
    case Role::kGraphChange: gapscope_cupti_use.has_graphs = true; return counted(false, call);
    case Role::kCopy:
    case Role::kWait:
      if (counts_steps) count_exchange();
      return then_offering_turn(role == Role::kWait, counted(role == Role::kCopy, call));
    case Role::kBeginCapture: return beginning_capture(call);
    case Role::kEndCapture: return ending_capture(call);
    case Role::kProfilerStart:
    case Role::kProfilerStop: follow_profiler_call(role == Role::kProfilerStart); return call();
    case Role::kLookup: break;
  }
  const int result = call();
  if (auto* found = reinterpret_cast<void**>(w[1]); result == 0 && *found != nullptr)
    *found = counting_driver_call(reinterpret_cast<const char*>(w[0]), *found);
  return result;
}

template <size_t Index>
int hooked(GAPSCOPE_PARAMETERS) {
  return call_hooked(hooks[Index], {GAPSCOPE_ARGUMENTS});
}

template <size_t... Index>
constexpr std::array<DriverCall, kHooks> all_hooked(std::index_sequence<Index...> /*indices*/) {
  return {hooked<Index>...};
}

}  // namespace

void* counting_driver_call(const char* name, void* found) {
  static constexpr auto kHooked = all_hooked(std::make_index_sequence<kHooks>());
  const auto* known = std::ranges::find_if(
      kDriverCalls, [&](const KnownCall& one) { return std::string_view(name).starts_with(one.start); });
  if (known == std::end(kDriverCalls) || !channel->launchers.wanted || on_cupti_thread()) return found;
  for (size_t i = 0; i < kHooks; ++i) {
    void* target = nullptr;
    if (!hooks[i].target.compare_exchange_strong(target, found) && target != found) continue;
    hooks[i].role = known->role;
    gapscope_cupti_use.hooked = true;
    return reinterpret_cast<void*>(kHooked[i]);
  }
  return found;
}

}  // namespace gapscope::interpose

#include "probes/interpose/shortcuts.h"

#include <algorithm>

#include "probes/interpose/capture_range.h"
#include "probes/runtimes/loaded_object.h"

namespace gapscope::interpose {
namespace {

// A library may have been bound straight to libc by its own choice, so only these are led back to the wrappers. They
// are compared and never followed, since their library may have been unloaded.
constinit void** changed_slots[2048] = {};
constinit size_t changed_count = 0;

constinit std::atomic<bool> changing_slots = false;
constinit std::atomic<int> forks_under_way = 0;

void redirect(void*& slot, const Shortcut& shortcut, bool taken) {
  auto* const wrapper = reinterpret_cast<void*>(shortcut.wrapper);
  auto* const direct = reinterpret_cast<void*>(shortcut.next.if_resolved());
  const std::atomic_ref entry(slot);
  if (direct == nullptr || entry.load(std::memory_order_relaxed) != (taken ? wrapper : direct)) return;
  const bool is_known = std::ranges::count(std::span(changed_slots, changed_count), &slot) > 0;
  if (!is_known && (!taken || changed_count == std::size(changed_slots))) return;
  if (!is_known) changed_slots[changed_count++] = &slot;
  entry.store(taken ? direct : wrapper, std::memory_order_relaxed);
}

}  // namespace

void take_shortcuts(std::span<const Shortcut> shortcuts, bool taken) {
  wait_while([] {
    changing_slots = true;
    return forks_under_way > 0 && (changing_slots = false, true);
  });
  runtimes::LoadedObject::each([&](const runtimes::LoadedObject& object) {
    for (void*& slot : object.writable_call_slots()) {
      for (const Shortcut& shortcut : shortcuts) redirect(slot, shortcut, taken);
    }
  });
  changing_slots = false;
}

Word forking_between_changes(Next& next, const Words& words) {
  ++forks_under_way;
  wait_while([] { return changing_slots.load(); });
  const Word result = next(words);
  if (static_cast<int>(result) != 0) return --forks_under_way, result;
  forks_under_way = 0;
  changing_slots = false;
  return 0;
}

}  // namespace gapscope::interpose

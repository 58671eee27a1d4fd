#include "probes/python/locks.h"

#include <algorithm>

namespace gapscope::python {
namespace {

constexpr size_t kMostFramesSearched = 256;

bool is_in_threading(const StackReader& thread) {
  const auto innermost = thread.slots(1);
  return !innermost.empty() && innermost[0].place.in_threading;
}

}  // namespace

Locks::Locks(Interpreter& interpreter, const std::map<Address, Address>& futexes)
    : interpreter_(interpreter), objects_(interpreter.objects()) {
  for (const auto& [state, futex] : futexes) {
    const auto innermost = interpreter_.threads().at(state).slots(1);
    if (innermost.empty() || (innermost[0].place.in_threading && !innermost[0].place.enters)) continue;
    if (const Address lock = awaited_lock(innermost[0], futex)) awaited_[state] = lock;
  }
}

bool Locks::is_lock(Address object) {
  return objects_.is_a(object, "_thread.lock") || objects_.is_a(object, "_thread.RLock");
}

// The lock itself, or one of its methods. Both kinds of method have their object as the second field.
Address Locks::lock_behind(Address object) {
  if (objects_.is_a(object, "builtin_function_or_method") || objects_.is_a(object, "method"))
    object = read_pointer(objects_.read, object + objects_.at.size + sizeof(Address));
  if (objects_.is_a(object, "Condition")) object = objects_.attribute(object, "_lock");
  return is_lock(object) ? object : 0;
}

// An older lock points to its semaphore. A newer one is a byte, whose address a waiter keeps just before its own.
Address Locks::awaited_lock(const StackReader::Slots& frame, Address futex) {
  const Address parked_on = read_pointer(objects_.read, futex - sizeof(Address));
  if (is_lock(parked_on - objects_.at.size)) return parked_on - objects_.at.size;
  for (const auto* slots : {&frame.values, &frame.locals}) {
    for (const Address slot : *slots) {
      const Address lock = lock_behind(slot);
      if (lock != 0 && read_pointer(objects_.read, lock + objects_.at.size) == futex) return lock;
    }
  }
  return 0;
}

// The frame has the lock's bound __exit__ among its values. From 3.14 on it has the method, and then the lock.
bool Locks::is_inside_with(const StackReader& thread, Address lock, size_t frames_skipped) {
  const ReadMemory& read = objects_.read;
  const int head = objects_.at.size;
  const auto is_exit = [&](Address method) {
    const Address first = read_pointer(read, method + head);
    if (objects_.is_a(method, "builtin_function_or_method")) {
      const bool freed = read_pointer(read, method) == 0 && !objects_.layout.free_threaded;
      return !freed && read_text(read, read_pointer(read, first), sizeof "__exit__") == "__exit__";
    }
    if (objects_.is_a(method, "method_descriptor"))
      return objects_.text(read_pointer(read, method + head + sizeof(Address))) == "__exit__";
    const Address function = objects_.is_a(method, "method") ? first : method;
    return objects_.is_a(function, "function") &&
           objects_.text(read_pointer(read, function + objects_.at.function_name)) == "__exit__";
  };
  const auto frames = thread.slots(kMostFramesSearched);
  for (size_t depth = frames_skipped; depth < frames.size(); ++depth) {
    const auto& values = frames[depth].values;
    for (size_t i = 0; i < values.size(); ++i) {
      if (lock_behind(values[i]) == lock &&
          (objects_.layout.minor >= 14 ? i > 0 && is_exit(values[i - 1]) : is_exit(values[i])))
        return true;
    }
  }
  return false;
}

Locks::Holder Locks::holder_for(Address waiter) {
  using Kind = Holder::Kind;
  auto& threads = interpreter_.threads();
  const auto first_that = [&](const auto& holds) {
    const auto found = std::ranges::find_if(threads, [&](const auto& one) { return holds(one.first, one.second); });
    return found != threads.end() ? found->first : 0;
  };
  const auto awaited = awaited_.find(waiter);
  if (awaited == awaited_.end()) {
    const auto innermost = threads.at(waiter).slots(1);
    if (innermost.empty() || !innermost[0].place.joins || innermost[0].locals.empty()) return {};
    const Address joined =
        first_that([&](Address, const StackReader& one) { return one.thread_object() == innermost[0].locals[0]; });
    return {joined != 0 ? Kind::kJoined : Kind::kNotALock, joined};
  }
  const Address lock = awaited->second;
  if (objects_.is_a(lock, "_thread.RLock")) {
    const Address owner = read_pointer(objects_.read, lock + objects_.at.size + sizeof(Address));
    const Address holder = first_that([&](Address, const StackReader& one) { return one.pthread() == owner; });
    return {holder != 0 ? Kind::kStated : Kind::kNobody, holder};
  }
  // A `with` that is still waiting has the lock in its frame too.
  Address holder = first_that([&](Address state, const StackReader& one) {
    const bool waits_for_it = awaited_.contains(state) && awaited_.at(state) == lock;
    const size_t entering = !waits_for_it ? 0 : is_in_threading(one) ? 2 : 1;
    return is_inside_with(one, lock, entering);
  });
  // Of a plain acquire() nothing stays. Then it is the one other thread that is itself stuck on a lock.
  const auto stuck_elsewhere = [&](const auto& entry) { return entry.second != lock; };
  if (holder == 0 && std::ranges::count_if(awaited_, stuck_elsewhere) == 1)
    holder = std::ranges::find_if(awaited_, stuck_elsewhere)->first;
  return {holder != 0 ? Kind::kInferred : Kind::kNobody, holder};
}

}  // namespace gapscope::python

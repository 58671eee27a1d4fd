#pragma once

#include "probes/python/interpreter.h"

namespace gapscope::python {

// Who holds the lock that a thread waits for. A threading.Lock has no owner, but a `with` keeps it in its frame.
class Locks {
 public:
  struct Holder {
    enum class Kind : uint8_t { kNotALock, kStated, kInferred, kNobody, kJoined };
    Kind kind = Kind::kNotALock;
    Address thread = 0;  // its state
  };

  // `futexes` has the address on which each sleeping thread waits, by its state. The threads' lines must be fresh.
  Locks(Interpreter& interpreter, const std::map<Address, Address>& futexes);

  Holder holder_for(Address waiter);

 private:
  bool is_lock(Address object);
  Address lock_behind(Address object);
  Address awaited_lock(const StackReader::Slots& frame, Address futex);
  bool is_inside_with(const StackReader& thread, Address lock, size_t frames_skipped);

  Interpreter& interpreter_;
  Objects& objects_;
  std::map<Address, Address> awaited_;  // locks, by the state of the thread
};

}  // namespace gapscope::python

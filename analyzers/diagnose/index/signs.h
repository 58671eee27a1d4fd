#pragma once

#include "analyzers/diagnose/index/pauses.h"

namespace gapscope {

// A sign that one thread let another go.
struct Sign {
  static constexpr double kSignal = 4;           // it made the very call that ends such a wait
  static constexpr double kActivityEnded = 2;    // a long call returned, or a long run on the CPU ended
  static constexpr double kCallAfterWork = 1.5;  // it computed, and then made a call: the unlock lay somewhere before
  static constexpr double kWaitEnded = 1;        // it was let go itself, and may have passed that on
  static constexpr double kRanBriefly = 0.5;

  double strength = 0;  // one of the above, and less the further it lies from the waiter's return; 0 for no sign
  Ns time = 0;
  bool is_signal = false;
};

// A wait of this kind and length, which ends at `resume`.
struct WaitEnd {
  Syscall kind;
  Ns resume;
  Ns length;
};

// Where the signs for a wait that ends at `resume` can lie.
Interval time_of_signs(Ns resume);

// The best sign that `other` ended the wait.
Sign best_sign(const Trace& trace, const Names& names, const Pauses& pauses, ThreadId other, const WaitEnd& wait);

}  // namespace gapscope

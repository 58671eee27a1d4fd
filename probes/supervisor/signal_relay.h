#pragma once

#include <csignal>
#include <functional>

#include "probes/outside/descriptor.h"

namespace gapscope::supervisor {

// Makes this process stand in for its child: a signal sent to us reaches the child, and exactly once.
class SignalRelay {
 public:
  // Blocks all signals. Children that are made later inherit that. Throws std::system_error.
  SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  // Puts back the signal mask and dispositions that this process was started with.
  void restore() const;

  // Relays until the child ends, and returns its wait status. `stopped` is told of each stop and continuation, and
  // `signalled` of each signal that comes for the child.
  int wait_for(pid_t child, const std::function<void(bool stopped)>& stopped,
               const std::function<void(int signal)>& signalled);

 private:
  void start_witness();
  bool sent_to_group(int signal) const;
  void pass_on(const siginfo_t& info, pid_t child) const;

  sigset_t mask_{};
  struct sigaction on_child_ {};
  pid_t witness_ = -1;
  outside::Descriptor witness_link_;
};

// Ends this process as the wait status says that another one ended, or returns the exit code to end with.
int end_like(int status);

}  // namespace gapscope::supervisor

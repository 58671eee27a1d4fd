#include "probes/supervisor/signal_relay.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>

#include "probes/supervisor/inherited.h"

namespace gapscope::supervisor {
namespace {

sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

sigset_t every_signal() {
  sigset_t set;
  sigfillset(&set);
  return set;
}

// Takes one of these signals if it is pending, and returns whether it did.
bool take_pending(const sigset_t& set) {
  const timespec at_once{};
  return sigtimedwait(&set, nullptr, &at_once) > 0;
}

bool has_continued(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(child), &info, WCONTINUED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

// Lets a blocked signal take its default effect on us.
void suffer(int signal, pid_t stopped_child = 0) {
  const sigset_t set = only(signal);
  std::signal(signal, SIG_DFL);
  raise(signal);
  // Raising a stop cancels a SIGCONT that came just before. The child still shows it.
  if (stopped_child != 0 && has_continued(stopped_child)) {
    take_pending(set);
    return;
  }
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
  sigprocmask(SIG_BLOCK, &set, nullptr);
}

constexpr int kStops[] = {SIGTSTP, SIGTTIN, SIGTTOU};

bool is_stop(int signal) { return std::ranges::count(kStops, signal) > 0; }

// A stop and a continue cancel each other while pending, in the witness too. Passed on late, one would undo the other.
bool is_overtaken(int signal) {
  sigset_t pending;
  sigpending(&pending);
  const auto is_pending = [&](int other) { return sigismember(&pending, other) == 1; };
  return signal == SIGCONT ? std::ranges::any_of(kStops, is_pending) : is_stop(signal) && is_pending(SIGCONT);
}

// They were meant for a child that has since ended, and must not end us in its place.
void discard_pending_signals() {
  while (take_pending(every_signal())) {
  }
}

[[noreturn]] void bear_witness(int link) {
  prctl(PR_SET_NAME, "signal-witness");
  close_inherited(false, false);
  for (int signal = 0; read(link, &signal, sizeof signal) == sizeof signal;) {
    const char got = take_pending(only(signal)) ? 1 : 0;
    if (write(link, &got, 1) != 1) break;
  }
  _exit(0);
}

}  // namespace

SignalRelay::SignalRelay() {
  const sigset_t all = every_signal();
  sigprocmask(SIG_BLOCK, &all, &mask_);
  struct sigaction reported {};  // if SIGCHLD were ignored, there would be no status to wait for
  sigaction(SIGCHLD, &reported, &on_child_);
  start_witness();
}

void SignalRelay::restore() const {
  sigaction(SIGCHLD, &on_child_, nullptr);
  sigprocmask(SIG_SETMASK, &mask_, nullptr);
}

// A signal to the process group has reached the child already, but nothing in it says that it was sent so.
// An idle process in the same group can tell: it has the signal pending too.
void SignalRelay::start_witness() {
  auto [ours, theirs] = outside::make_link();
  witness_ = fork();
  if (witness_ == 0) {
    ours = outside::Descriptor();
    bear_witness(theirs.get());
  }
  if (witness_ > 0) witness_link_ = std::move(ours);
}

bool SignalRelay::sent_to_group(int signal) const {
  if (!witness_link_) return false;
  const auto ask = [link = witness_link_.get()](int about) {
    char got = 0;
    return send(link, &about, sizeof about, MSG_NOSIGNAL) > 0 && read(link, &got, 1) == 1 && got != 0;
  };
  // The witness may have been stopped along with everybody, and not been continued.
  if (siginfo_t stop{};
      waitid(P_PID, static_cast<id_t>(witness_), &stop, WSTOPPED | WNOHANG) == 0 && stop.si_pid != 0) {
    kill(witness_, SIGCONT);
    ask(SIGCONT);
    if (signal == SIGCONT) return false;
  }
  return ask(signal);
}

void SignalRelay::pass_on(const siginfo_t& info, pid_t child) const {
  const int signal = info.si_signo;
  const bool child_has_it = sent_to_group(signal) && getpgid(child) == getpgrp();
  if (child_has_it || info.si_pid == getpid() || is_overtaken(signal)) return;
  // What the program sends to its parent is meant for ours.
  const pid_t addressee = info.si_code <= 0 && info.si_pid == child ? getppid() : child;
  info.si_code == SI_QUEUE ? sigqueue(addressee, signal, info.si_value) : kill(addressee, signal);
}

int SignalRelay::wait_for(pid_t child, const std::function<void(bool stopped)>& stopped,
                          const std::function<void(int signal)>& signalled) {
  const sigset_t all = every_signal();
  bool child_stopped = false;
  int asked_to_stop = 0;
  for (int status = 0;;) {
    while (waitpid(child, &status, WNOHANG | WUNTRACED | WCONTINUED) > 0) {
      if (WIFEXITED(status) || WIFSIGNALED(status)) {
        if (witness_ > 0 && kill(witness_, SIGKILL) == 0) waitpid(witness_, nullptr, 0);
        discard_pending_signals();
        return status;
      }
      child_stopped = WIFSTOPPED(status);
      stopped(child_stopped);
    }
    // The shell takes the terminal back only when it sees us stop.
    if (child_stopped && asked_to_stop != 0) suffer(std::exchange(asked_to_stop, 0), child);

    siginfo_t info{};
    const int signal = sigwaitinfo(&all, &info);
    if (signal <= 0 || signal == SIGCHLD) continue;
    if (is_stop(signal)) asked_to_stop = signal;
    if (signal == SIGCONT) asked_to_stop = 0;
    signalled(signal);
    pass_on(info, child);
  }
}

int end_like(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  prctl(PR_SET_DUMPABLE, 0);  // our core would overwrite the program's
  suffer(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace gapscope::supervisor

// While each kernel runs, the host listens briefly for a command. Linux rounds a socket's receive timeout up to the
// scheduler's tick, so the brief wait outlasts the kernel.
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

#include "probes/machine/timing.h"
#include "probes/nvtx/nvtx.h"
#include "scenarios/harness/step_loop.h"
#include "scenarios/harness/workload.h"

namespace gapscope::scenario {
namespace {

// A control connection on which no command ever comes.
class ControlSocket {
 public:
  explicit ControlSocket(int timeout_us) : timeout_us_(timeout_us) {
    const timeval timeout{0, timeout_us};
    if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends_) != 0 ||
        setsockopt(ends_[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a socket");
    }
  }
  ControlSocket(const ControlSocket&) = delete;
  ControlSocket& operator=(const ControlSocket&) = delete;
  ~ControlSocket() {
    for (const int end : ends_) close(end);
  }

  bool receive_command() const {
    char command = 0;
    return recv(ends_[0], &command, 1, 0) > 0;
  }

  bool poll_command() const {
    const timespec timeout{0, timeout_us_ * 1000L};
    pollfd readable{ends_[0], POLLIN, 0};
    return ppoll(&readable, 1, &timeout, nullptr) > 0 && receive_command();
  }

 private:
  int timeout_us_;
  int ends_[2] = {-1, -1};
};

Figures run_timer_tick(const Settings& settings) {
  const bool fine = settings.variant == "fine-timer";
  const ControlSocket control(settings.number("timeout-us"));
  const Workload work(settings.number("kernel-us"));

  const auto listen = [&] {
    const nvtx::Range range("control");
    expect(!(fine ? control.poll_command() : control.receive_command()), "a command came that nobody sent");
  };
  std::vector<double> waits_ns;
  const Timing timing = run_steps(settings.seconds, [&](size_t) {
    work.launch();
    waits_ns.push_back(machine::time_ns(listen));
    gpu::wait_for(work.stream());
  });
  work.verify(timing.step_ns.size());
  return timing.figures({{"wait_us", "median wait for a command", machine::spread_of(waits_ns).median / 1e3, "µs"}});
}

}  // namespace

Scenario timer_tick() {
  return {.name = "timer-tick",
          .summary = "A short timeout on a socket is rounded up to the scheduler's tick.",
          .variants = {{"socket-timeout", "recv with SO_RCVTIMEO, which counts in ticks"},
                       {"fine-timer", "ppoll with the same timeout"}},
          .fixed = "fine-timer",
          .seconds = 1,
          .options = {{"timeout-us", "200", "how long to listen in each step", 1, 999'999},
                      {"kernel-us", "700", "compute in each step", 0, 100'000}},
          .run = run_timer_tick};
}

}  // namespace gapscope::scenario

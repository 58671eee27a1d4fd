#include "probes/supervisor/writer.h"

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>

#include <csignal>
#include <set>

#include "probes/machine/kernel_files.h"
#include "probes/outside/address_spaces.h"
#include "probes/supervisor/channel_reader.h"
#include "probes/supervisor/flight_recorder.h"
#include "probes/supervisor/owned_channel.h"
#include "probes/supervisor/watchers.h"

namespace gapscope::supervisor {
namespace {

using rec::kMillisecond;

constexpr int64_t kDrainPeriod = 10 * kMillisecond;
constexpr int64_t kWritePeriod = 200 * kMillisecond;
constexpr int64_t kTidyPeriod = 1000 * kMillisecond;
constexpr int64_t kLongestWaitForProbes = 2000 * kMillisecond;

// Waits a moment, and returns whether the program is still running.
bool program_runs_on(int link, int64_t at_most = kDrainPeriod) {
  pollfd closed{link, POLLIN, 0};
  const timespec pause{0, std::clamp<int64_t>(at_most, 0, kDrainPeriod)};
  return ppoll(&closed, 1, &pause, nullptr) <= 0;
}

// A process closes its descriptors a moment before it gives up its children.
bool supervisor_died(const rec::Channel& channel) {
  return static_cast<uint32_t>(getppid()) != channel.supervisor || outside::program_of(channel.supervisor).empty();
}

// Whether the time has come for something that is done once in each period.
bool is_due(int64_t& next, int64_t period) {
  const int64_t now = rec::clock_now();
  if (now < next) return false;
  next = now + period;
  return true;
}

std::string why_unreadable(uint32_t pid) {
  const bool by_yama =
      machine::leading_integer(machine::first_line("/proc/sys/kernel/yama/ptrace_scope")).value_or(0) > 0;
  return fmt::format(
      "There are no stacks, lines or holders of locks, since {} does not let one process read another. Run: sudo "
      "gapscope inspect {}",
      by_yama ? "kernel.yama.ptrace_scope" : "this system", pid);
}

// Carries records from the channel to the file.
class Writer {
 public:
  Writer(const Settings& settings, rec::Channel& channel, Watchers& watchers, outside::Descriptor file)
      : settings_(settings),
        watchers_(watchers),
        reader_(channel),
        file_(std::move(file), settings.max_bytes),
        spaces_([this](const rec::Module& module) { file_.add(module); }) {
    if (settings.flight) flight_.emplace(*settings.flight, file_);
  }

  void begin(uint32_t program, int64_t start) {
    const int64_t epoch = rec::clock_now(CLOCK_REALTIME) - rec::clock_now() + start;
    file_.add(rec::Session{{program, 0, start, start},
                           settings_.version,
                           static_cast<uint64_t>(epoch),
                           static_cast<uint64_t>(watchers_.sample_period()),
                           !settings_.running.empty()});
    turn();
  }

  // Returns whether the file has room for more.
  bool turn() {
    drain();
    if (is_due(next_write_, kWritePeriod)) {
      if (flight_) flight_->advance(rec::clock_now());
      file_.flush();
    }
    if (is_due(next_tidying_, kTidyPeriod)) {
      reader_.reclaim();
      spaces_.forget_ended();
    }
    if (file_.full() || (!flight_ && file_.nearly_full())) {
      take(rec::Note{{}, kEndedEarly});
      return false;
    }
    return file_.failure().empty();
  }

  void end(int64_t time, bool program_runs_on) {
    drain();
    if (!saw_libc_ && settings_.running.empty()) {
      take(rec::Note{
          {}, "Calls to libc are not recorded: the program did not start, is linked statically, or is set-uid."});
    }
    if (flight_) flight_->finish();
    file_.finish(time, program_runs_on);
    if (file_.failure().empty()) return;
    settings_.tell(fmt::format("Recording has stopped, because {} takes no more: {}. The program is not affected.",
                               settings_.output.string(), file_.failure()));
  }

 private:
  void drain() {
    reader_.drain([this](const auto& record) { take(record); });
  }

  template <typename Record>
  void take(Record record) {
    if constexpr (std::is_same_v<Record, rec::Note>) {
      if (!told_.emplace(record.text).second) return;
      settings_.tell(std::string(record.text));
    } else if constexpr (std::is_same_v<Record, rec::Watch>) {
      if (record.what == rec::Watch::What::kLibc || record.what == rec::Watch::What::kGpu) meet_process(record);
    } else if constexpr (std::is_same_v<Record, rec::Gpu>) {
      watchers_.add_gpu(record.uuid);
    } else if constexpr (std::is_same_v<Record, rec::Work>) {
      watchers_.note_work(record);
    } else if constexpr (std::is_same_v<Record, rec::RangeStackPlace>) {
      return watchers_.add_ranges(record);
    } else if constexpr (requires { record.stack.size(); }) {
      record.stack = spaces_.portable(record.pid, record.stack, std::is_same_v<Record, rec::CpuSample>);
    }
    flight_ ? flight_->add(record) : file_.add(record);
  }

  void meet_process(const rec::Watch& watch) {
    saw_libc_ = saw_libc_ || watch.what == rec::Watch::What::kLibc;
    spaces_.begin(watch.pid);
    if (watch.what == rec::Watch::What::kLibc || !saw_libc_) watchers_.add_process(watch.pid);
  }

  const Settings& settings_;
  Watchers& watchers_;
  ChannelReader reader_;
  RecordingFile file_;
  outside::AddressSpaces spaces_;
  std::optional<FlightRecorder> flight_;
  std::set<std::string> told_;
  bool saw_libc_ = false;
  int64_t next_write_ = 0;
  int64_t next_tidying_ = 0;
};

}  // namespace

void write_recording(const Settings& settings, rec::Channel& channel, pid_t program, outside::Descriptor file,
                     int link) {
  Watchers watchers(channel, program, settings);
  Writer writer(settings, channel, watchers, std::move(file));
  const int64_t start = rec::clock_now() + settings.delay;
  const int64_t stop = settings.duration ? start + *settings.duration : rec::kNever;
  writer.begin(program, start);

  const auto start_when_due = [&] {
    if (channel.recording || rec::clock_now() < start) return;
    watchers.start();
    channel.recording = true;
    // Compressing takes milliseconds: this thread must never push one of the program's off its CPU.
    const sched_param no_priority{};
    sched_setscheduler(0, SCHED_BATCH, &no_priority);
  };
  start_when_due();
  bool running = write(link, "", 1) == 1;
  while (running && writer.turn() && rec::clock_now() < stop) {
    running = program_runs_on(link, (channel.recording ? stop : start) - rec::clock_now());
    start_when_due();
    rec::keep_off_launch_cpus(channel);
  }
  if (!running && !channel.recording)
    rec::write_note(channel, "Nothing is recorded: the program ended within --delay.");

  // Only SIGKILL ends the supervisor before us, and that ends the program too.
  if (const int64_t now = rec::clock_now(); !running && supervisor_died(channel))
    rec::write_once(channel, rec::Interruption{{static_cast<uint32_t>(program), 0, now, now}, SIGKILL});

  channel.over = true;
  const int64_t patience = rec::clock_now() + kLongestWaitForProbes;
  while (running && channel.gpu_probes > 0 && rec::clock_now() < patience) {
    running = program_runs_on(link);
    writer.turn();
  }
  channel.recording = false;
  const int64_t end = std::max(start, rec::clock_now());
  watchers.stop();
  writer.end(end, running);
}

bool write_inspection(const Settings& settings, outside::Descriptor file) {
  const OwnedChannel channel;
  const uint32_t first = settings.running.front();
  Watchers watchers(*channel, static_cast<pid_t>(first), settings);
  Writer writer(settings, *channel, watchers, std::move(file));
  if (!outside::may_read(first)) rec::write_note(*channel, why_unreadable(first));
  outside::ProcessTree job(settings.running);
  const auto runs_on = [&] {
    for (const uint32_t pid : job.update()) watchers.add_process(pid);
    return std::ranges::any_of(job.members(),
                               [](const auto& one) { return outside::status_of(one.first, one.first).state != 'Z'; });
  };
  bool running = runs_on();
  const int64_t start = rec::clock_now();
  writer.begin(first, start);
  watchers.start();
  const int64_t stop = start + settings.duration.value_or(0);
  while (running && writer.turn() && rec::clock_now() < stop) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(kDrainPeriod));
    running = runs_on();
  }
  const int64_t end = rec::clock_now();
  watchers.stop();
  // A single look ends only now.
  writer.end(stop > start ? end : rec::clock_now(), running);
  return running;
}

}  // namespace gapscope::supervisor

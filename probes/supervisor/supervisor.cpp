#include "probes/supervisor/supervisor.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cstring>
#include <memory>
#include <system_error>

#include "probes/channel/pen.h"
#include "probes/supervisor/inherited.h"
#include "probes/supervisor/injection.h"
#include "probes/supervisor/loops.h"
#include "probes/supervisor/owned_channel.h"
#include "probes/supervisor/signal_relay.h"

namespace gapscope::supervisor {
namespace {

void tell_unrecorded(const Settings& settings, std::string_view why) {
  settings.tell(fmt::format("Recording is not possible: {}. The program is not affected.", why));
}

void tell_probes(const Settings& settings, rec::Channel& channel) {
  settings.cupti.copy(channel.cupti_path, sizeof channel.cupti_path - 1);
  channel.watching = settings.watch.has_value();
  if (settings.watch) channel.most_bursts = settings.watch->most_bursts;
  channel.launchers.wanted = !settings.records_whole_run();
  channel.range.by = settings.range_by;
  channel.range.first_step = settings.first_step;
  channel.range.steps = settings.steps;
}

[[noreturn]] void become_program(const Settings& settings, const Injection& injection, const SignalRelay& relay,
                                 int gate) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // the one signal that cannot be relayed
  if (char go = 0; read(gate, &go, 1) != 1) _exit(126);
  for (const auto& [name, value] : injection.variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  for (const std::string& argument : settings.command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  relay.restore();
  execvp(arguments[0], arguments.data());
  const int error = errno;
  settings.tell(fmt::format("{}: {}", arguments[0], std::strerror(error)));
  _exit(error == ENOENT ? 127 : 126);
}

// Its signals stay blocked, so nothing short of SIGKILL keeps it from finishing the file.
[[noreturn]] void become_writer(const Settings& settings, rec::Channel& channel, pid_t program,
                                outside::Descriptor output, int link) {
  setsid();
  close_inherited(false, true);
  prctl(PR_SET_NAME, "[gapscope]");
  channel.reader = reader_to_name();
  outside::allow_many_descriptors();
  try {
    const std::jthread stderr_keeper = keep_stderr_while_program_does(program, &channel);
    Supervised job(settings, channel, program, link);
    settings.watch ? watch_program(job) : record_program(job, std::move(output));
  } catch (const std::exception& error) {
    tell_unrecorded(settings, error.what());
  }
  channel.end();
  _exit(0);
}

// The writer process, from its parent's side.
class WriterProcess {
 public:
  // Returns when the program may start.
  WriterProcess(const Settings& settings, rec::Channel& channel, pid_t program, outside::Descriptor output)
      : settings_(settings), channel_(channel) {
    auto [ours, theirs] = outside::make_link();
    pid_ = fork();
    if (pid_ == 0) {
      ours = outside::Descriptor();
      become_writer(settings, channel, program, std::move(output), theirs.get());
    }
    if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "no process can be started");
    theirs = outside::Descriptor();
    link_ = std::move(ours);
    char ready = 0;
    [[maybe_unused]] const ssize_t size = read(link_.get(), &ready, 1);
  }

  void finish() {
    link_ = outside::Descriptor();
    if (int status = 0; waitpid(pid_, &status, 0) == pid_ && WIFSIGNALED(status)) {
      settings_.tell(fmt::format("The recording is incomplete: its writer was ended by signal {}.", WTERMSIG(status)));
    }
    channel_.end();
  }

 private:
  const Settings& settings_;
  rec::Channel& channel_;
  pid_t pid_ = -1;
  outside::Descriptor link_;
};

}  // namespace

int run_recorded(const Settings& settings, outside::Descriptor output) {
  SignalRelay relay;
  std::optional<OwnedChannel> channel;
  Injection injection;
  try {
    if (output || settings.watch) {
      channel.emplace();
      tell_probes(settings, **channel);
      injection = plan_injection(settings.probe_folder, channel->path());
      for (const std::string& note : injection.notes) rec::write_note(**channel, note);
    }
  } catch (const std::system_error& error) {
    tell_unrecorded(settings, error.what());
  }

  auto [gate, waiting_end] = outside::make_link();
  const pid_t program = fork();
  if (program < 0) throw std::system_error(errno, std::generic_category(), "the program cannot be started");
  if (program == 0) {
    gate = outside::Descriptor();
    become_program(settings, injection, relay, waiting_end.get());
  }
  std::unique_ptr<WriterProcess> writer;
  try {
    if (channel) writer = std::make_unique<WriterProcess>(settings, **channel, program, std::move(output));
  } catch (const std::system_error& error) {
    (*channel)->end();
    tell_unrecorded(settings, error.what());
  }
  close_inherited(settings.keeps_stdout, true);
  std::jthread stderr_keeper = keep_stderr_while_program_does(program, channel ? &**channel : nullptr);
  send(gate.get(), "", 1, MSG_NOSIGNAL);

  int64_t stopped_at = 0;
  const auto note = [&](const auto& record) {
    if (channel && (*channel)->recording) rec::write_once(**channel, record);
  };
  const auto stopped = [&](bool is_stopped) {
    const int64_t now = rec::clock_now();
    const int64_t since = std::exchange(stopped_at, is_stopped ? now : 0);
    if (!is_stopped && since != 0)
      note(rec::Hold{{static_cast<uint32_t>(program), 0, since, now}, rec::Hold::Why::kStopped});
  };
  const auto interrupted = [&](int signal) {
    const bool was_stopped = stopped_at != 0;
    stopped(false);
    stopped(was_stopped);
    const int64_t now = rec::clock_now();
    note(rec::Interruption{{static_cast<uint32_t>(program), 0, now, now}, static_cast<uint32_t>(signal)});
  };
  const int status = relay.wait_for(program, stopped, [&](int signal) {
    if (signal == SIGINT || signal == SIGTERM || signal == SIGQUIT || signal == SIGHUP) interrupted(signal);
  });
  if (WIFSIGNALED(status)) interrupted(WTERMSIG(status));
  stderr_keeper = {};
  relay.restore();  // first, so that the wait for a writer on a hung disk can be interrupted
  if (writer) writer->finish();
  return status;
}

}  // namespace gapscope::supervisor

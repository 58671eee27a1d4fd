#include "analyzers/cli/inspect_targets.h"

#include <fmt/format.h>
#include <unistd.h>

#include <charconv>

#include "analyzers/report/words/quantities.h"
#include "collectors/support/error.h"
#include "probes/machine/kernel_files.h"
#include "probes/outside/gpu_jobs.h"

namespace gapscope {
namespace {

[[noreturn]] void refuse_missing(uint32_t pid) {
  for (const uint32_t other : outside::numbers_in("/proc")) {
    if (other != pid && outside::innermost_id(other, other) == pid)
      throw UserError(
          fmt::format("there is no process {} here, but process {} has that id inside its container", pid, other));
  }
  throw UserError(fmt::format("there is no process {}", pid));
}

// The id of one of its threads will do.
uint32_t process_named(const CommandOptions& options, const std::string& text) {
  uint32_t id = 0;
  if (const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), id);
      error != std::errc() || *rest != '\0' || id == 0)
    options.fail(fmt::format("'{}' is not a process id", text));
  const auto pid = static_cast<uint32_t>(
      machine::leading_integer(machine::value_of(outside::task_file(id, id, "status"), "Tgid")).value_or(0));
  if (pid == 0) refuse_missing(id);
  if (outside::status_of(pid, pid).state == 'Z' && outside::threads_of(pid).size() == 1)
    throw UserError(fmt::format("process {} has ended", pid));
  if (getuid() != 0 && outside::owner_of(pid) != getuid())
    throw UserError(fmt::format("process {} belongs to another user; run gapscope inspect as that user", pid));
  return pid;
}

std::string job_text(const std::vector<uint32_t>& roots) {
  const std::string name = machine::first_line(outside::task_file(roots[0], roots[0], "comm"));
  return fmt::format("{} ({}, running for {})", fmt::join(roots, " "), name,
                     duration_text(outside::age_of(roots[0]), 2));
}

}  // namespace

std::vector<uint32_t> inspect_targets(const CommandOptions& options, bool all_jobs) {
  std::vector<uint32_t> pids;
  for (const std::string& operand : options.operands()) pids.push_back(process_named(options, operand));
  if (!pids.empty()) return pids;
  const auto jobs = outside::gpu_jobs();
  std::vector<std::string> listed;
  for (const auto& roots : jobs) {
    pids.insert(pids.end(), roots.begin(), roots.end());
    listed.push_back(job_text(roots));
  }
  if (jobs.size() == 1 || all_jobs) return pids;
  throw UserError(
      jobs.empty() ? "no process of yours uses a GPU here; name one, as in gapscope inspect PID"
                   : fmt::format("you have {} GPU jobs here, so name one: {}", jobs.size(), fmt::join(listed, "; ")));
}

}  // namespace gapscope

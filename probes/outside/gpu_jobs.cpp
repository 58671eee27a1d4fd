#include "probes/outside/gpu_jobs.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "probes/machine/kernel_files.h"
#include "probes/python/memory.h"

namespace gapscope::outside {
namespace {

// Only the start of each, as in "RANK=3".
std::vector<std::string> present_variables(uint32_t pid, ExportedSymbols& symbols) {
  constexpr size_t kMostVariables = 4096;
  constexpr size_t kLongest = 40;
  const python::ReadMemory read = python::memory_of_process(static_cast<pid_t>(pid));
  const std::string program = program_of(pid);
  python::Address list = 0;
  for (const Mapping& mapping : mappings_of(pid)) {
    const bool may_have_it = mapping.path == program || mapping.path.find("/libc") != std::string::npos;
    if (list == 0 && mapping.offset == 0 && may_have_it)
      list = python::read_pointer(read, symbols.address_of(pid, mapping, "environ"));
  }
  if (list == 0) return machine::split(machine::first_line(task_file(pid, pid, "environ")), '\0');
  std::vector<std::string> variables;
  for (python::Address text = 0; variables.size() < kMostVariables && (text = python::read_pointer(read, list)) != 0;
       list += sizeof text)
    variables.push_back(python::read_text(read, text, kLongest));
  return variables;
}

// A server's engine and a spawned rank are children of the program that the user started.
uint32_t top_of_program(uint32_t pid) {
  const std::string program = program_of(pid);
  for (uint32_t parent = 0; (parent = status_of(pid, pid).parent) > 1 && parent != static_cast<uint32_t>(getppid()) &&
                            program_of(parent) == program;)
    pid = parent;
  return pid;
}

}  // namespace

bool uses_gpu(uint32_t pid) {
  return std::ranges::any_of(threads_of(pid), [&](uint32_t tid) {
    return machine::first_line(task_file(pid, tid, "comm")) == "cuda-EvtHandlr";
  });
}

std::optional<rec::JobPlace> place_in_job(uint32_t pid, ExportedSymbols& symbols) {
  const std::vector<std::string> variables = present_variables(pid, symbols);
  return rec::job_place(pid, [&](const char* name) -> const char* {
    const std::string start = std::string(name) + '=';
    const auto found = std::ranges::find_if(variables, [&](const std::string& one) { return one.starts_with(start); });
    return found != variables.end() ? found->c_str() + start.size() : nullptr;
  });
}

std::vector<std::vector<uint32_t>> gpu_jobs() {
  struct Job {
    std::set<uint32_t> roots;
    uint32_t world_size = 0;
    std::set<uint32_t> ranks;
  };
  std::vector<Job> jobs;
  ExportedSymbols symbols;
  for (const uint32_t pid : numbers_in("/proc")) {
    if (owner_of(pid) != getuid() || !uses_gpu(pid)) continue;
    const uint32_t root = top_of_program(pid);
    const auto place = place_in_job(pid, symbols);
    auto job = std::ranges::find_if(jobs, [&](const Job& one) { return one.roots.contains(root); });
    if (job == jobs.end() && place) {
      job = std::ranges::find_if(jobs, [&](const Job& one) {
        return !one.ranks.empty() && one.world_size == place->world_size && !one.ranks.contains(place->rank);
      });
    }
    if (job == jobs.end()) job = jobs.insert(job, {{}, place ? place->world_size : 0});
    job->roots.insert(root);
    if (place) job->ranks.insert(place->rank);
  }
  std::vector<std::vector<uint32_t>> roots;
  roots.reserve(jobs.size());
  for (const Job& job : jobs) roots.emplace_back(job.roots.begin(), job.roots.end());
  return roots;
}

}  // namespace gapscope::outside

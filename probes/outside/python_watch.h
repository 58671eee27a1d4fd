#pragma once

#include <random>

#include "probes/outside/closeness.h"
#include "probes/outside/find_python.h"
#include "probes/outside/new_processes.h"
#include "probes/outside/python_process.h"

namespace gapscope::outside {

// Reads the Python stacks of the program's processes from outside, so that they run no code of ours for it and cannot
// come to harm.
class PythonWatch {
 public:
  PythonWatch(rec::Channel& channel, SourceWatch& sources) : channel_(channel), numbers_(channel, pen_, sources) {}

  void add(uint32_t pid) { added_.add(pid); }  // from any thread

  // Returns how long to pause, in nanoseconds. A job of many threads is looked at less often, so that this takes a
  // small part of one CPU.
  int64_t poll(Closeness closeness);
  void finish();

 private:
  // A process may load Python at any time, or never.
  struct Search {
    int64_t next = 0;
    int64_t pause = 0;
  };

  // Returns whether to go on searching.
  bool search(uint32_t pid, Closeness closeness);

  rec::Channel& channel_;
  rec::Pen pen_;
  StackNumbers numbers_;
  ExportedSymbols symbols_;
  NewProcesses added_;
  std::map<uint32_t, Search> searches_;
  std::map<uint32_t, PythonProcess> processes_;
  std::minstd_rand random_;
  int64_t next_look_at_locks_ = 0;
};

}  // namespace gapscope::outside

#pragma once

#include <set>
#include <vector>

#include "analyzers/diagnose/names/calls.h"
#include "analyzers/diagnose/names/code.h"
#include "collectors/model/trace.h"

namespace gapscope {

struct StackTraits {
  Code doing = Code::kProgram;   // what the whole stack amounts to
  Code caller = Code::kProgram;  // the innermost code that is not the system's
  bool in_team = false;
  const Frame* own_frame = nullptr;  // the program's innermost named frame
};

// What a trace's names mean, worked out once for each string, stack and thread.
class Names {
 public:
  explicit Names(const Trace& trace);

  Api api_of(StringId name) const { return apis_[static_cast<size_t>(name)]; }
  Api operator[](const CudaCall& call) const { return api_of(call.name); }
  Syscall operator[](const OsCall& call) const { return syscalls_[static_cast<size_t>(call.name)]; }
  const StackTraits& operator[](StackId stack) const { return stacks_[static_cast<size_t>(stack)]; }
  Role operator[](ThreadId thread) const { return roles_[static_cast<size_t>(thread)]; }

  // Whether the call gives up after a time, so that it can end with nobody waking it.
  bool is_timed(const OsCall& call) const { return timed_[static_cast<size_t>(call.name)]; }

  bool uses_compiler_cache(const OsCall& call) const { return in_compiler_cache_[static_cast<size_t>(call.path)]; }

  // Whether any of its samples lies in an OpenMP or TBB runtime.
  bool is_in_team(ThreadId thread) const { return in_team_[static_cast<size_t>(thread)]; }
  bool has_team(int64_t pid) const { return team_pids_.contains(pid); }

 private:
  std::vector<Api> apis_;
  std::vector<Syscall> syscalls_;
  std::vector<bool> timed_;
  std::vector<bool> in_compiler_cache_;
  std::vector<StackTraits> stacks_;
  std::vector<Role> roles_;
  std::vector<bool> in_team_;
  std::set<int64_t> team_pids_;
};

}  // namespace gapscope

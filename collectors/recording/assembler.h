#pragma once

#include "collectors/recording/estimate.h"
#include "collectors/recording/gpu_side.h"
#include "collectors/recording/host_side.h"
#include "collectors/recording/python_stacks.h"
#include "collectors/recording/stack_table.h"
#include "probes/format/file.h"

namespace gapscope::recording {

// Makes a Trace of a recording's blocks.
class Assembler {
 public:
  // Returns false if the block is malformed.
  bool add_block(std::string_view records);

  bool has_session() const { return has_session_; }

  Trace finish(rec::Ending ending, unsigned jobs) &&;

 private:
  template <typename Record>
  void add_timed(const Record& record);

  void add(const rec::Session& session);
  void add(const rec::MachineFact& fact);
  void add(const rec::Note& note);
  void add(const rec::Module& module) { stacks_.add(module); }
  void add(const rec::Symbol& symbol) { stacks_.add(symbol); }
  void add(const rec::PythonLine& line) { python_.add(line); }
  void add(const rec::SourceText& source) { python_.add(source); }
  void add(const rec::PythonStack& stack) { python_.add(stack); }
  void add(const rec::Text& text) { gpu_.add(text); }
  void add(const rec::Gpu& gpu) { builder_.trace().estimated ? estimate_.add(gpu) : gpu_.add(gpu); }
  void add(const rec::Stalled& stalled) { estimate_.add(stalled); }
  void add(const rec::Rank& rank);

  void add(const rec::RangeStackPlace& /*place*/) {}

  void add(const rec::Finish& finish, Interval time) { finish_ = {time.end, finish.program_runs_on}; }
  void add(const rec::Interruption& /*interruption*/, Interval time) { interruptions_.insert(time.start); }
  void add(const rec::Utilisation& utilisation, Interval /*time*/) { estimate_.add(utilisation); }
  void add(const rec::Awaits& awaits, Interval time) { host_.add(awaits, time); }
  void add(const rec::GilHold& hold, Interval time) { host_.add(hold, time); }
  void add(const rec::NativeLook& look, Interval time);
  void add(const rec::Watch& watch, Interval time);
  void add(const rec::Work& work, Interval time) { gpu_.add(work, time); }
  void add(const rec::Total& total, Interval time) { gpu_.add(total, time); }
  void add(const rec::ApiCall& call, Interval time) { gpu_.add(call, time, thread_of(call)); }
  void add(const rec::LibcCall& call, Interval time) { host_.add(call, time, stacks_.provisional_id(call.stack)); }
  void add(const rec::ThreadName& name, Interval time) { host_.add(name, time); }
  void add(const rec::Birth& birth, Interval time) { host_.add(birth, time); }
  void add(const rec::Blocked& blocked, Interval time) { host_.add(blocked, time); }
  void add(const rec::Look& look, Interval time) { thread_of(look).sightings.push_back({time, StackId{look.stack}}); }
  void add(const rec::Placement& placement, Interval /*time*/) { thread_of(placement).allowed_cpus = placement.cpus; }
  void add(const rec::Hold& hold, Interval time) { host_.add(hold, time); }
  void add(const rec::Usage& usage, Interval time) { host_.add(usage, time); }
  void add(const rec::Faults& faults, Interval time) { host_.add(faults, time); }
  void add(const rec::Annotation& range, Interval time) { host_.add(range, time); }
  void add(const rec::Switch& off, Interval time);
  void add(const rec::CpuSample& sample, Interval time);
  void add(const rec::Reading& reading, Interval time);
  void add(const rec::Lost& lost, Interval time);

  Thread& thread_of(const rec::Event& event) { return builder_.thread(event.pid, event.tid); }
  void set_end(Trace& trace) const;
  void add_warnings(Trace& trace, rec::Ending ending, int64_t launches_without_work) const;

  TraceBuilder builder_;
  StackTable stacks_;
  PythonStacks python_{builder_.trace().strings};
  GpuSide gpu_{builder_};
  HostSide host_{builder_};
  Estimate estimate_;
  std::map<std::string, size_t, std::less<>> counters_;  // indexes into Trace::counters
  std::map<rec::Lost::What, uint64_t> lost_;
  bool has_session_ = false;
  std::optional<std::pair<Ns, bool>> finish_;  // when, and whether the program ran on
  std::set<Ns> interruptions_;
  int64_t program_ = 0;
  Ns end_ = 0;
  int64_t impossible_times_ = 0;
};

}  // namespace gapscope::recording

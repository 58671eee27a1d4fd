// What every collector yields and every analysis reads. Build one with TraceBuilder, which sets up the orders
// promised here.
#pragma once

#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "collectors/model/capabilities.h"
#include "collectors/model/events.h"
#include "collectors/model/facts.h"

namespace gapscope {

// Events are sorted by start. Within one array they do not overlap, but for `ranges` and `pauses`.
struct Thread {
  int64_t pid = 0;
  int64_t tid = 0;
  StringId name{};
  uint32_t allowed_cpus = 0;  // how many; 0 if not known

  std::vector<CudaCall> cuda_calls;        // outermost calls only
  std::vector<CudaCall> inner_cuda_calls;  // slow driver calls made by a runtime call
  std::vector<OsCall> os_calls;
  std::vector<OffCpu> off_cpu;
  std::vector<Sample> samples;
  std::vector<Sighting> sightings;
  std::vector<WaitEdge> edges;
  std::vector<Tie> ties;
  std::vector<Range> ranges;  // a parent precedes its children
  std::vector<Pause> pauses;
  std::vector<Interval> gil_holds;

  // When the absence of an event means something. Empty where the source did not watch this thread.
  Interval os_calls_known;
  Interval scheduling_known;

  // Until this edge ends, the thread did not exist.
  const WaitEdge* birth() const {
    return !edges.empty() && edges.front().kind == WaitEdge::Kind::kStarted ? &edges.front() : nullptr;
  }
};

// The time that one of the thread's sightings stands for: it reaches halfway to its neighbours.
inline Interval reach_of(const Thread& thread, const Sighting& sighting) {
  const Sighting* const at = &sighting;
  return {at == &thread.sightings.front() ? at->start : std::midpoint(at[-1].end, at->start),
          at == &thread.sightings.back() ? at->end : std::midpoint(at->end, at[1].start)};
}

struct Process {
  int64_t pid = 0;
  std::optional<int64_t> rank;  // in a distributed job
  std::vector<Pause> pauses;    // those that hold all its threads; sorted by start
};

struct Stream {
  int64_t pid = 0;
  int64_t id = 0;
};

// A stretch of which a flight recorder kept only the total. It is left out of the span.
struct Summary : Interval {
  Ns busy_ns = 0;
};

// The first piece of a process's work that had not finished when the recording ended.
struct UnendedWork {
  StringId name{};  // empty if only a wait for it was seen
  ThreadId launcher = ThreadId::kNone;
  bool is_collective = false;  // or may be one
};

struct Device {
  int64_t id = 0;  // the CUDA device number; ranks that share a GPU each have a Device, with the next free one
  std::string name;
  int copy_engines = 0;       // 0 if not known
  std::vector<GpuWork> work;  // sorted by start; overlaps across streams
  std::vector<Summary> summaries;
  std::optional<int64_t> rank;        // where one trace has several
  std::optional<int64_t> shared_gpu;  // the CUDA device number, if other ranks run there too
  std::optional<UnendedWork> unended;
  bool absent = false;      // no GPU is in use, and this stands in so that the main thread's time can be reported
  std::vector<Hold> holds;  // sorted by start; they do not overlap
};

// Something about the machine, read now and then: disk throughput, interrupts, GPU clocks.
struct Counter {
  struct Reading : Interval {
    double value = 0;  // the level, or the rate per second, over this interval
  };
  std::string name;  // words for a sentence: "disk writes"
  std::string unit;  // "MB/s"
  std::vector<Reading> readings;
};

struct Trace {
  std::string source;              // for the reader: "Nsight Systems 2025.3"
  Ns origin = 0;                   // origin + a time in here = the time on the source's own clock
  std::optional<Ns> epoch;         // the wall clock at time 0, in nanoseconds since 1970
  std::optional<Ns> start;         // when recording began
  std::optional<Ns> end;           // and ended
  bool cut_short = false;          // the program had not ended by itself then
  bool estimated = false;          // the GPU's work was not seen, but is worked out from the threads' stacks
  bool waits_are_sampled = false;  // by polling the threads, so their times are good to about a millisecond

  StringPool strings;
  StackPool stacks;
  std::map<StringId, std::vector<std::string>> instances;  // the full names of the kernels that share each name
  std::vector<Device> devices;                             // by id; only those that did work
  std::vector<Stream> streams;
  std::vector<Process> processes;  // by pid
  std::vector<Thread> threads;
  std::vector<Counter> counters;
  std::vector<LoggedEvent> logged_events;  // in no order
  Ns sample_period = 0;                    // of CPU time; 0 if there was no sampling

  // Where the source knows the process's place in a distributed job.
  std::optional<int64_t> rank;
  std::optional<int64_t> world_size;
  std::vector<Membership> memberships;  // in no order

  Facts machine;
  std::vector<std::string> warnings;  // sentences about lost or doubtful data
  Platform platform = Platform::kCuda;
  Capabilities capabilities;

  const Thread& operator[](ThreadId id) const { return threads[static_cast<size_t>(id)]; }
  const Stream& operator[](StreamId id) const { return streams[static_cast<size_t>(id)]; }
  const std::string& operator[](StringId id) const { return strings[id]; }
  const Frame& operator[](FrameId id) const { return stacks[id]; }
  StackPool::Frames operator[](StackId id) const { return stacks[id]; }

  const std::string& full_name(const KernelName& kernel) const {
    const auto found = instances.find(kernel.name);
    return found != instances.end() ? found->second[kernel.instance] : strings[kernel.name];
  }

  // Whether it was still in progress when the recording ended. It then reaches just past `end`.
  bool is_unended(const Interval& event) const { return end && event.end > *end; }

  bool fact_mentions(const std::string& key, std::string_view word) const {
    const auto* text = find_fact<std::string>(machine, key);
    return text != nullptr && text->find(word) != std::string::npos;
  }

  const CudaCall* launch_of(const GpuWork& work) const {
    return work.launcher == ThreadId::kNone ? nullptr : &(*this)[work.launcher].cuda_calls[work.launch];
  }
};

// For what moves or closes events of every kind. Samples are moments, and are left out.
void for_each_event_list(Trace& trace, const auto& visit) {
  for (Device& device : trace.devices) visit(device.work);
  for (Process& process : trace.processes) visit(process.pauses);
  for (Thread& thread : trace.threads) {
    visit(thread.cuda_calls);
    visit(thread.os_calls);
    visit(thread.off_cpu);
    visit(thread.sightings);
    visit(thread.edges);
    visit(thread.ranges);
    visit(thread.pauses);
  }
  visit(trace.memberships);
}

}  // namespace gapscope

#include "collectors/recording/assembler.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "collectors/recording/gpu_code.h"
#include "collectors/recording/graph_nodes.h"

namespace gapscope::recording {
namespace {

constexpr Ns kLatestTime = kForever / 2;
constexpr size_t kMostNotes = 50;

bool is_a_time(int64_t time) { return time >= 0 && time < kLatestTime; }

void sort_pauses(std::vector<Pause>& pauses) {
  std::ranges::stable_sort(
      pauses, [](const Pause& a, const Pause& b) { return std::tie(a.start, b.end) < std::tie(b.start, a.end); });
}

Ns last_work_end(const Trace& trace) {
  Ns last = 0;
  for (const Device& device : trace.devices) {
    for (const GpuWork& work : device.work) last = std::max(last, work.end);
  }
  return last;
}

std::string_view lost_words(rec::Lost::What what) {
  if (what == rec::Lost::What::kScheduling) return "Scheduler records that perf dropped";
  if (what == rec::Lost::What::kGpu) return "GPU records that CUPTI dropped (that time is not counted as idle)";
  return "Records that came faster than they could be written (that time is not counted as idle)";
}

}  // namespace

bool Assembler::add_block(std::string_view records) {
  return rec::decode(records, [this](const auto& record) {
    if constexpr (requires { add(record); }) {
      add(record);
    } else {
      add_timed(record);
    }
  });
}

template <typename Record>
void Assembler::add_timed(const Record& record) {
  if (!has_session_ || !is_a_time(record.start) || !is_a_time(record.end) || record.end < record.start) {
    ++impossible_times_;
    return;
  }
  const Ns origin = builder_.trace().origin;
  end_ = std::max(end_, record.end - origin);
  add(record, {record.start - origin, record.end - origin});
}

void Assembler::add(const rec::Session& session) {
  if (has_session_ || !is_a_time(session.start)) return;
  has_session_ = true;
  Trace& trace = builder_.trace();
  const char* tool = session.from_outside ? "inspect" : session.of_block ? "Python block" : "record";
  trace.source = fmt::format("gapscope {} {}", tool, session.version);
  trace.estimated = session.from_outside;
  trace.waits_are_sampled = session.from_outside || session.of_block;
  program_ = session.pid;
  trace.origin = session.start;
  trace.start = 0;
  if (session.epoch < 4 * kForever) trace.epoch = static_cast<Ns>(session.epoch);
  trace.sample_period = static_cast<Ns>(std::min<uint64_t>(session.sample_period, kSecond));
}

void Assembler::add(const rec::MachineFact& fact) {
  using Type = rec::MachineFact::Type;
  if (fact.type == Type::kInteger && (fact.key == "rank" || fact.key == "world_size")) {
    (fact.key == "rank" ? builder_.trace().rank : builder_.trace().world_size) = std::bit_cast<int64_t>(fact.bits);
    return;
  }
  Fact value = std::string(fact.text);
  if (fact.type == Type::kBool) value = fact.bits != 0;
  if (fact.type == Type::kInteger) value = std::bit_cast<int64_t>(fact.bits);
  if (fact.type == Type::kReal && std::isfinite(std::bit_cast<double>(fact.bits)))
    value = std::bit_cast<double>(fact.bits);
  builder_.trace().machine[std::string(fact.key)] = value;
}

void Assembler::add(const rec::Rank& rank) {
  builder_.process(rank.pid).rank = rank.rank;
  if (rank.world_size > 0) builder_.trace().world_size = rank.world_size;
}

void Assembler::add(const rec::Note& note) {
  auto& warnings = builder_.trace().warnings;
  if (warnings.size() < kMostNotes && std::ranges::count(warnings, note.text) == 0) warnings.emplace_back(note.text);
}

void Assembler::add(const rec::Watch& watch, Interval time) {
  watch.what == rec::Watch::What::kGpuDone ? gpu_.probe_finished(watch.pid) : host_.add(watch, time);
}

void Assembler::add(const rec::NativeLook& look, Interval time) {
  if (look.asleep && look.stopped) host_.add_stop(look, time.start);
  thread_of(look).samples.push_back({time.start, stacks_.provisional_id(look.stack), look.asleep, look.repeats});
}

void Assembler::add(const rec::Switch& off, Interval time) {
  thread_of(off).off_cpu.push_back({time, static_cast<int16_t>(off.cpu_left), static_cast<int16_t>(off.cpu_resumed),
                                    off.preempted ? OffCpuReason::kPreempted : OffCpuReason::kBlocked});
}

void Assembler::add(const rec::CpuSample& sample, Interval time) {
  thread_of(sample).samples.push_back({time.start, stacks_.provisional_id(sample.stack)});
}

void Assembler::add(const rec::Reading& reading, Interval time) {
  auto& counters = builder_.trace().counters;
  const auto [entry, added] = counters_.try_emplace(std::string(reading.name), counters.size());
  if (added) counters.push_back({entry->first, std::string(reading.unit)});
  counters[entry->second].readings.push_back({time, static_cast<double>(reading.thousandths) / 1000});
}

void Assembler::add(const rec::Lost& lost, Interval time) {
  lost_[lost.what] += lost.count;
  if (lost.what == rec::Lost::What::kScheduling) return;
  const Pause pause{time, PauseKind::kLostRecords};
  lost.pid == 0 ? host_.add_to_every_process(pause) : builder_.process(lost.pid).pauses.push_back(pause);
}

// A signal that the program outlived, and went on working after, ended nothing.
void Assembler::set_end(Trace& trace) const {
  // A thread that the signal kills was last seen in its call up to this long before.
  constexpr Ns kLastLook = 30 * kMs;
  const Ns worked = last_work_end(trace);
  const auto signal = interruptions_.lower_bound(worked);
  trace.cut_short = signal != interruptions_.end() || !finish_ || finish_->second;
  trace.end = signal != interruptions_.end() ? std::max(worked, *signal - kLastLook)
              : trace.estimated && finish_   ? finish_->first
                                             : end_;
}

void Assembler::add_warnings(Trace& trace, rec::Ending ending, int64_t launches_without_work) const {
  const auto count = [&](std::string_view what, auto number) {
    if (number > 0) trace.warnings.push_back(fmt::format("{}: {}.", what, number));
  };
  for (const auto& [what, number] : lost_) count(lost_words(what), number);
  count("Launches whose GPU work is missing (that time is not counted as idle)", launches_without_work);
  count("Records with impossible times, which were left out", impossible_times_);
  if (ending == rec::Ending::kDamaged) {
    trace.warnings.emplace_back("The recording is damaged; what lies before the damage was read.");
  } else if (!finish_) {
    trace.warnings.emplace_back("The recording is incomplete: it is still being written, or was cut off.");
  } else if (*trace.end - last_work_end(trace) < kSecond &&
             std::ranges::any_of(gpu_.deliveries(), [](const auto& entry) { return !entry.second.complete; })) {
    trace.warnings.emplace_back(
        "A process ended abruptly or outlived the recording, so up to a second of its last GPU work is missing.");
  }
}

Trace Assembler::finish(rec::Ending ending, unsigned jobs) && {
  stacks_.resolve(builder_.trace());
  python_.resolve(builder_.trace());
  join_graph_nodes(builder_.trace());
  Trace trace = std::move(builder_).finish(jobs);
  host_.complete(trace, {0, end_});
  set_end(trace);
  gpu_.add_unended_work(trace);
  add_warnings(trace, ending, mark_missing_work(trace, gpu_.deliveries(), end_));
  estimate_.add_devices(trace);
  if (trace.devices.empty() && (trace.cut_short || trace.estimated)) add_absent_device(trace, program_);
  add_unended_cuda_calls(trace);
  give_calls_their_stacks(trace);
  for (Thread& thread : trace.threads) sort_pauses(thread.pauses);
  for (Process& process : trace.processes) sort_pauses(process.pauses);

  if (trace.estimated) {
    for (const Evidence kind : {Evidence::kCudaCalls, Evidence::kWakers})
      trace.capabilities.lack(kind, "gapscope record -- YOUR_PROGRAM");
    return trace;
  }
  lack_what_nsys_adds(trace.capabilities);
  if (trace.waits_are_sampled) {
    for (const Evidence kind : {Evidence::kSamples, Evidence::kWakers})
      trace.capabilities.lack(kind, "gapscope record -- YOUR_PROGRAM");
    trace.warnings.emplace_back(
        "This block was recorded without a restart, so it lacks CPU samples, NVTX ranges, the owners of locks, and "
        "waits of under a millisecond. To get them, run the program under gapscope record.");
    return trace;
  }
  trace.capabilities.lack(Evidence::kRawSystemCalls, "strace -f -T -tt YOUR_PROGRAM");
  trace.capabilities.lack(Evidence::kSampledCallers, "c++ -g -fno-omit-frame-pointer YOUR_SOURCES");
  const auto* perf_allowed = find_fact<bool>(trace.machine, "perf_allowed");
  const std::string with_perf = perf_allowed != nullptr && *perf_allowed
                                    ? "gapscope record -- PROGRAM  # without --no-perf"
                                    : "sudo sysctl kernel.perf_event_paranoid=2 && gapscope record -- PROGRAM";
  if (trace.sample_period == 0) trace.capabilities.lack(Evidence::kSamples, with_perf);
  if (std::ranges::all_of(trace.threads, [](const Thread& thread) { return thread.scheduling_known.empty(); })) {
    trace.capabilities.lack(Evidence::kScheduling, with_perf);
  }
  if (!host_.saw_libc()) trace.capabilities.lack(Evidence::kOsCalls, "gapscope record -- DYNAMICALLY-LINKED-PROGRAM");
  return trace;
}

}  // namespace gapscope::recording

#include "analyzers/render/perfetto/perfetto.h"

#include <fmt/core.h>

#include "analyzers/render/perfetto/flame_chart.h"
#include "analyzers/render/perfetto/track_writer.h"
#include "analyzers/report/handoffs.h"
#include "analyzers/report/headline.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/rank_phrases.h"

namespace gapscope {
namespace {

using perfetto::Lanes;
using perfetto::Notes;
using perfetto::TrackId;
using perfetto::TrackWriter;

constexpr int kTracksSchema = 1;

Ns earliest_time(const Report& report, const Trace* trace) {
  Ns earliest = 0;
  const auto see = [&](const auto&... lists) {
    ((earliest = std::min(earliest, lists.empty() ? 0 : lists.front().start)), ...);
  };
  for (const DeviceSummary& device : report.devices) earliest = std::min(earliest, device.start_ns);
  if (trace == nullptr) return earliest;
  for (const Device& device : trace->devices) see(device.work);
  for (const Process& process : trace->processes) see(process.pauses);
  for (const Thread& thread : trace->threads)
    see(thread.cuda_calls, thread.os_calls, thread.off_cpu, thread.ranges, thread.pauses, thread.gil_holds,
        thread.sightings);
  return earliest;
}

const char* off_cpu_text(OffCpuReason reason) {
  if (reason == OffCpuReason::kBlocked) return "blocked";
  return reason == OffCpuReason::kPreempted ? "preempted" : "off the CPU";
}

class PerfettoExport {
 public:
  PerfettoExport(std::ostream& out, Ns shift, const Interval& window) : writer_(out, shift), window_(window) {}

  void write_gaps(const Report& report) {
    std::map<int64_t, TrackId> tracks;
    const std::string about = fmt::format("Written by gapscope, schema {}", kTracksSchema);
    for (size_t i = 0; i < report.devices.size(); ++i) {
      const DeviceSummary& device = report.devices[i];
      const std::string whose = device.rank || !report.ranks.empty() ? " (" + device_label(report, i) + ")" : "";
      tracks[device.id] =
          writer_.add_track(TrackId::kRoot, fmt::format("GPU {}: explained gaps{}", device.id, whose), about);
    }
    if (tracks.empty()) writer_.add_track(TrackId::kRoot, headline_figures(report), about);
    const auto stories = stories_by_gap(report);
    for (size_t i = 0; i < report.gaps.size(); ++i) {
      const ListedGap& gap = report.gaps[i];
      if (!tracks.contains(gap.device)) continue;
      const Finding& finding = report.findings[gap.finding];
      const GapStory::Part* part = stories[i] != nullptr ? main_part_of(*stories[i]) : nullptr;
      const std::vector<Actor>& chain = part != nullptr ? part->chain : finding.chain;
      const TrackId track = tracks.at(gap.device);
      writer_.begin(track, gap.start_ns, title_of_finding(finding),
                    {{"gap", std::to_string(gap.number)},
                     {"cause", gap.cause},
                     {"confidence", finding.confidence},
                     {"chain", chain.empty() ? "" : chain_text(chain)},
                     {"source", chain.empty() ? "" : chain.back().source},
                     {"stack", chain.empty() ? "" : stack_text(chain.back().stack)},
                     {"fix", finding.fix}});
      if (stories[i] != nullptr) write_arrows(*stories[i], track, i + 1);
      writer_.end(track, gap.end_ns);
    }
  }

  void write_device(const Trace& trace, const Device& device) {
    std::map<StreamId, Lanes> streams;
    for (const GpuWork& work : device.work) {
      if (!is_wanted(work)) continue;
      auto stream = streams.find(work.stream);
      if (stream == streams.end()) {
        const std::string name = fmt::format("GPU {}: stream {}", device.id, trace[work.stream].id);
        stream = streams.try_emplace(work.stream, writer_, TrackId::kRoot, name).first;
      }
      const bool moves_bytes = work.kind != WorkKind::kKernel && work.size > 0;
      stream->second.add(work, trace[work.name], moves_bytes ? Notes{{"bytes", std::to_string(work.size)}} : Notes{});
    }
    for (auto& [id, lanes] : streams) lanes.finish();
  }

  void write_thread(const Trace& trace, const Thread& thread) {
    const Actor actor{thread.pid, thread.tid, trace[thread.name]};
    const auto write = [&](const char* what, const auto& events, bool nest, const auto& add) {
      if (std::none_of(events.begin(), events.end(), [&](const Interval& event) { return is_wanted(event); })) return;
      Lanes lanes(writer_, track_of(actor), thread_text(actor) + ": " + what, nest);
      for (const auto& event : events) {
        if (is_wanted(event)) add(lanes, event);
      }
      lanes.finish();
    };
    const auto by_name = [&](Lanes& lanes, const auto& event) { lanes.add(event, trace[event.name]); };
    write("ranges", thread.ranges, true, by_name);
    write("stack", perfetto::flames_of(trace, thread), true, [&](Lanes& lanes, const perfetto::Flame& flame) {
      const Frame& frame = trace[flame.frame];
      const auto line = frame.line > 0 ? std::optional<int64_t>(frame.line) : std::nullopt;
      lanes.add(flame, frame_text({trace[frame.symbol], trace[frame.file], line}));
    });
    write("CUDA", thread.cuda_calls, false, by_name);
    write("libc", thread.os_calls, false, [&](Lanes& lanes, const OsCall& call) {
      lanes.add(call, trace[call.name], call.path == StringId::kEmpty ? Notes{} : Notes{{"path", trace[call.path]}});
    });
    write("off the CPU", thread.off_cpu, false,
          [](Lanes& lanes, const OffCpu& off) { lanes.add(off, off_cpu_text(off.reason)); });
    write("pauses", thread.pauses, false,
          [&](Lanes& lanes, const Pause& pause) { lanes.add(pause, pause_text(trace, pause)); });
    write("GIL", thread.gil_holds, false,
          [](Lanes& lanes, const Interval& hold) { lanes.add(hold, "holding the GIL"); });
  }

  void write_process(const Trace& trace, const Process& process) {
    if (process.pauses.empty()) return;
    Lanes lanes(writer_, process_track(process.pid, ""), "pauses of all threads");
    for (const Pause& pause : process.pauses) {
      if (is_wanted(pause)) lanes.add(pause, pause_text(trace, pause));
    }
    lanes.finish();
  }

  // A process goes by the name of its main thread.
  void name_processes(const Trace& trace) {
    for (const Thread& thread : trace.threads) {
      if (thread.pid == thread.tid) process_track(thread.pid, trace[thread.name]);
    }
  }

 private:
  bool is_wanted(const Interval& event) const { return event.end >= window_.start && event.start < window_.end; }

  TrackId process_track(int64_t pid, const std::string& name) {
    if (!processes_.contains(pid)) processes_[pid] = writer_.add_process(pid, name.empty() ? "process" : name);
    return processes_[pid];
  }

  TrackId track_of(const Actor& actor) {
    const std::pair key{actor.pid, actor.tid};
    process_track(actor.pid, "");
    if (!threads_.contains(key)) threads_[key] = writer_.add_thread(actor.pid, actor.tid, actor.thread);
    return threads_[key];
  }

  void write_arrows(const GapStory& story, TrackId gaps, uint64_t flow) {
    const std::vector<Handoff> handoffs = handoffs_of(story);
    if (handoffs.empty()) return;
    for (size_t i = 0; i < handoffs.size(); ++i) {
      const std::string next = i + 1 < handoffs.size() ? thread_text(*handoffs[i + 1].actor) : "the GPU";
      writer_.mark(track_of(*handoffs[i].actor), handoffs[i].time, "lets " + next + " go on", flow, false);
    }
    writer_.mark(gaps, story.gap.end_ns, "work resumes", flow, true);
  }

  TrackWriter writer_;
  Interval window_;
  std::map<int64_t, TrackId> processes_;
  std::map<std::pair<int64_t, int64_t>, TrackId> threads_;
};

}  // namespace

void write_perfetto(const Report& report, const Trace* trace, const Interval& window, std::ostream& out) {
  PerfettoExport file(out, -earliest_time(report, trace), window);
  if (trace != nullptr) file.name_processes(*trace);
  file.write_gaps(report);
  if (trace == nullptr) return;
  for (const Device& device : trace->devices) file.write_device(*trace, device);
  for (const Process& process : trace->processes) file.write_process(*trace, process);
  for (const Thread& thread : trace->threads) file.write_thread(*trace, thread);
}

}  // namespace gapscope

// The result of an analysis: plain data that stands without its trace. Renderers and `compare` read only this.
// The JSON report has the same names (docs/report.schema.json). An empty string means "not known".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/causes/cause.h"
#include "analyzers/report/profile.h"
#include "analyzers/report/ranks.h"
#include "analyzers/report/standstill.h"
#include "collectors/model/trace.h"

namespace gapscope {

constexpr int64_t kReportSchema = 1;

// A GPU is healthy if it reaches neither.
constexpr Ns kUnhealthyGap = 10 * kMs;
constexpr double kUnhealthyIdleShare = 0.02;

// One of the program's lines, and its share of a finding's time.
struct LineShare {
  std::string function;
  std::string location;
  std::string source;
  double share = 0;
};

// One way through the program's own code, and its share of a finding's time.
struct StackShare {
  std::vector<StackFrame> frames;  // innermost first
  std::string callee;              // the library function that the innermost frame is in, if any
  double share = 0;
};

struct Cadence {
  std::optional<Ns> period_ns;
  std::optional<int64_t> every_steps;
  std::optional<Ns> tick_ns;
  std::string driver;  // "clock", "count" or "unclear"
};

// A stall is one gap, or a burst of them. The long ones count apart from the routine short ones.
struct StallSizes {
  int64_t count = 0;
  int64_t gap_count = 0;
  Ns median_ns = 0;
  Ns p99_ns = 0;
  Ns worst_ns = 0;
};

// Where the stall of StallSizes::worst_ns lies.
struct WorstStall {
  int64_t device = 0;
  Ns start_ns = 0;
  Ns end_ns = 0;
  int64_t gap_count = 0;
  Ns gap_start_ns = 0;  // of its gap in which the finding loses most
  Ns gap_end_ns = 0;
};

struct Alternative {
  std::string cause;
  std::string why_not;

  static Alternative of(Cause cause, std::string why_not) { return {std::string(id_of(cause)), std::move(why_not)}; }
};

struct Finding {
  std::string cause;
  std::string title;
  Ns lost_ns = 0;
  int64_t gap_count = 0;
  std::string confidence;
  bool normal = false;   // no more than any healthy program has
  bool warm_up = false;  // its gaps lie before the main loop is under way
  bool once = false;     // it would not come again in a longer run
  bool hang = false;     // its gap had not ended when the trace did
  std::optional<Actor> culprit;
  std::vector<Actor> chain;
  std::vector<LineShare> lines;  // the top few, where the trace has Python frames
  std::vector<std::string> evidence;
  std::vector<Alternative> alternatives;
  std::string fix;
  std::optional<Cadence> cadence;
  StallSizes stalls;
  std::optional<double> expected_gain;  // 0.05 for 5% more throughput, at most
  std::optional<double> growth;   // how many times as long its last stalls are as its first, if they grow steadily
  std::optional<bool> real_idle;  // for input_wait: the data comes from outside, at its own pace
  std::optional<WorstStall> worst_stall;
  std::vector<StackShare> stacks;      // the heaviest few
  std::optional<int64_t> cycle_start;  // of a deadlock: the place in `chain` of the thread that the last one waits for

  bool is(Cause other) const { return cause == id_of(other); }
};

struct ListedGap {
  int64_t number = 0;  // for --gap
  int64_t device = 0;
  Ns start_ns = 0;
  Ns end_ns = 0;
  std::string cause;
  int64_t finding = 0;
  bool warm_up = false;
};

// Something that costs other than idle time.
struct Observation {
  std::string kind;
  std::string title;
  std::string summary;    // one sentence with the cost
  bool headline = false;  // it matters as much as the idle time
  Ns cost_ns = 0;
  std::optional<Actor> culprit;
  std::vector<std::string> evidence;
  std::string fix;
  std::optional<double> expected_gain;
  Facts figures;  // the numbers behind the sentences; they differ by kind
};

struct MissingEvidence {
  std::string what;
  std::string command;
};

struct StepSummary {
  std::string name;
  std::string source;  // "range", "optimizer", "loop_line", "loader", "backward" or "gpu_work"
  int64_t count = 0;
  Ns median_ns = 0;
  std::optional<double> units;  // of work in one, where the program states them
};

constexpr std::string_view kWaitingForRequests = "waiting for requests";

// One of the things that a program does in turn, such as training and evaluation.
struct Phase {
  struct Stretch {
    Ns start_ns = 0;
    Ns end_ns = 0;
  };
  std::string name;
  Ns span_ns = 0;
  Ns idle_ns = 0;
  int64_t count = 0;               // how often it comes; 0 for the main phase, which is all the rest
  std::vector<Stretch> stretches;  // the longest few hundred, in order of time
};

// The part of a span before the main loop is under way.
struct WarmUpSummary {
  Ns end_ns = 0;
  Ns span_ns = 0;
  Ns idle_ns = 0;
  Ns longest_gap_after_ns = 0;
};

struct DeviceSummary {
  int64_t id = 0;
  std::string name;
  Ns start_ns = 0;
  Ns end_ns = 0;
  Ns span_ns = 0;
  Ns busy_ns = 0;
  Ns idle_ns = 0;
  int64_t gap_count = 0;
  Ns longest_gap_ns = 0;
  Ns startup_ns = 0;  // before the first work; not part of the span
  std::string startup_cause;
  Ns tail_ns = 0;        // after the last work, where the source says when it ended; not part of the span
  Ns summarised_ns = 0;  // kept only as totals by a flight recorder; not part of the span
  Ns summarised_idle_ns = 0;
  Ns skipped_ns = 0;  // a warm-up that the user left out; not part of the span
  std::optional<WarmUpSummary> warm_up;
  std::optional<StepSummary> steps;
  StepProfile profile;
  Overview overview;
  std::optional<int64_t> rank;        // where one trace has several
  bool absent = false;                // no GPU is in use, and the figures are of the main thread's time
  std::optional<int64_t> shared_gpu;  // the CUDA device number, if other ranks run there too
  std::vector<Phase> phases;          // after the warm-up, the main one first; empty if there is only that
  std::optional<CollectiveWaits> collective_waits;  // if ranks of its job wait for each other

  bool is_stalled() const;
  DeviceSummary after_warm_up() const;  // only what is_stalled() reads
};

// One gap, thread by thread.
struct GapStory {
  struct Part {
    Ns start_ns = 0;
    Ns end_ns = 0;
    std::string cause;
    std::vector<Actor> chain;
  };
  struct Activity {
    Ns start_ns = 0;
    Ns end_ns = 0;
    std::string state;  // "cuda", "libc", "pause", "running", "off_cpu" or "untraced"
    std::string label;
  };
  struct Row {
    Actor actor;
    std::string role;  // "launcher", "link", "culprit", "producer" or "bystander"
    std::vector<Activity> activities;
  };

  ListedGap gap;
  std::string work_before;
  std::string work_after;
  std::string launch_call;
  std::optional<Ns> launched_ns;  // when that call began
  std::vector<Part> parts;
  std::vector<Row> threads;
  int64_t threads_left_out = 0;
};

struct Report {
  int64_t schema = kReportSchema;
  std::string verdict;  // "healthy", "stalled", "hung" or "no_gpu_data"
  std::string trace;    // the file's name, without its folder
  std::string source;
  Facts machine;
  std::vector<DeviceSummary> devices;
  std::vector<Finding> findings;  // a hang first, and then most time lost first
  std::string origin_ns = "0";
  std::vector<ListedGap> gaps;  // in order of time
  std::vector<Observation> observations;
  std::vector<MissingEvidence> missing_evidence;
  std::vector<std::string> warnings;
  std::vector<GapStory> stories;
  std::optional<int64_t> rank;
  std::optional<int64_t> world_size;
  std::vector<CollectiveSeries> collectives;
  std::vector<RankSummary> ranks;  // in the merged report of a job, one for each device
  std::optional<StandstillSummary> standstill;
  bool estimated = false;  // the job was seen from outside, so its idle time is an estimate

  bool serves_requests() const;
  bool is_hung() const { return verdict == "hung"; }
  Ns span_ns() const;  // over all devices
  Ns idle_ns() const;
  Ns steady_span_ns() const;  // without the warm-up
  Ns steady_idle_ns() const;
  bool has_warm_up() const { return steady_span_ns() < span_ns(); }
  bool stalls_after_warm_up() const;

  // For a report that will travel.
  void remove_source();
};

}  // namespace gapscope

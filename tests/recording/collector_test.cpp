#include <catch2/catch.hpp>

#include "tests/recording/made_up.h"

namespace gapscope::testing {
namespace {

using Nature = rec::LibcCall::Nature;
using Why = rec::Hold::Why;
using Stretches = std::vector<std::pair<double, double>>;  // in milliseconds

Stretches stretches(const auto& events, auto member, auto value) {
  Stretches found;
  for (const auto& event : events) {
    if (event.*member == value) found.emplace_back(event.start / 1e6, event.end / 1e6);
  }
  return found;
}

Stretches pauses(const auto& owner, PauseKind kind) { return stretches(owner.pauses, &Pause::kind, kind); }
Stretches off(const Trace& trace, OffCpuReason why) {
  return stretches(trace.threads.at(0).off_cpu, &OffCpu::reason, why);
}

MadeUp counted_thread() {
  MadeUp recording;
  recording.add(rec::Watch{on_thread(1, 0, 0), rec::Watch::What::kCounters});
  return recording;
}

TEST_CASE("time in the run queue is placed between the thread's own events") {
  MadeUp recording = counted_thread();
  recording.add(rec::Annotation{on_thread(1, 9, 10.25)}, rec::Annotation{on_thread(1, 14.25, 14.5)});
  const Trace trace = recording.add(rec::Usage{on_thread(1, 10, 15), kMs, kMs, 4 * kMs}).finish();
  CHECK(off(trace, OffCpuReason::kPreempted) == Stretches{{10.25, 14.25}});
  CHECK(off(trace, OffCpuReason::kBlocked).empty());
  CHECK(trace.threads.at(0).scheduling_known == Interval{0, 15 * kMs});
}

TEST_CASE("many short waits for a CPU are not passed off as one") {
  MadeUp recording = counted_thread();
  for (int i = 0; i < 50; ++i) recording.add(rec::Annotation{on_thread(1, 10 + 0.1 * i, 10.05 + 0.1 * i)});
  CHECK(recording.add(rec::Usage{on_thread(1, 10, 14), kMs, 3 * kMs, kMs}).finish().threads.at(0).off_cpu.empty());
}

TEST_CASE("counters that stand still mean a blocked thread, unless its cgroup was throttled or they only lag") {
  MadeUp recording = counted_thread();
  recording.add(rec::Usage{on_thread(1, 10, 40), kMs}, rec::Usage{on_thread(1, 40, 140), kMs, 100 * kMs});
  recording.add(rec::Usage{on_thread(1, 140, 170), kMs}, rec::Hold{{0, 0, 139 * kMs, 171 * kMs}, Why::kThrottled});
  const Trace trace = recording.finish();
  CHECK(off(trace, OffCpuReason::kBlocked) == Stretches{{10, 40}});
  CHECK(off(trace, OffCpuReason::kPreempted) == Stretches{{140, 170}});
  CHECK(pauses(trace.processes.at(0), PauseKind::kThrottled) == Stretches{{139, 171}});
}

TEST_CASE("page faults are blamed only where the kernel had the time") {
  MadeUp counted = counted_thread();
  counted.add(rec::Usage{on_thread(1, 0, 100), kMs, 100 * kMs, 0, 50'000, 1, 9});
  counted.add(rec::Usage{on_thread(1, 200, 300), kMs, 100 * kMs, 0, 50'000, 9, 1});
  CHECK(pauses(counted.finish().threads.at(0), PauseKind::kPageFaults) == Stretches{{0, 100}});

  MadeUp sampled(4 * kMs);
  sampled.add(rec::Faults{on_thread(1, 0, 100)}, rec::Faults{on_thread(1, 200, 300)});
  sampled.add(rec::LibcCall{on_thread(1, 90, 100), "read"});
  for (int time = 200; time < 300; time += 4) sampled.add(rec::CpuSample{on_thread(1, time, time)});
  CHECK(pauses(sampled.finish().threads.at(0), PauseKind::kPageFaults) == Stretches{{0, 90}});
}

TEST_CASE("runs of fast calls join up, and count in full only if they are dense") {
  MadeUp recording;
  recording.add(rec::LibcCall{on_thread(1, 1, 1.25), "fprintf", "/log", {}, 0, 10 * kUs});
  recording.add(rec::LibcCall{on_thread(1, 1.25, 1.5), "fprintf", "/log", {}, 0, 10 * kUs});
  recording.add(rec::LibcCall{on_thread(1, 5, 6), "write", "/log", {}, 0, 750 * kUs});
  CHECK(stretches(recording.finish().threads.at(0).os_calls, &OsCall::stack, StackId::kNone) ==
        Stretches{{1, 1.5}, {5.75, 6}});
}

TEST_CASE("a wait for the GIL is one pause, and a collection's where its holder collects") {
  MadeUp recording;
  recording.add(rec::LibcCall{on_thread(1, 0, 5), "pthread_cond_timedwait", "", Nature::kWaitsForGil});
  recording.add(rec::LibcCall{on_thread(1, 5, 9), "pthread_cond_timedwait", "", Nature::kWaitsForGil, 2});
  const Trace trace = recording.add(rec::Hold{on_thread(2, 3, 7), Why::kGilCollection}).finish();
  const Thread& waiter = trace.threads.at(0);
  CHECK(pauses(waiter, PauseKind::kGilWait) == Stretches{{0, 3}, {7, 9}});
  CHECK(pauses(waiter, PauseKind::kCollection) == Stretches{{3, 7}});
  for (const Pause& pause : waiter.pauses) CHECK(trace[pause.actor].tid == 2);
}

TEST_CASE("a thread has its latest name, and is not taken to run before its first event or after its last") {
  MadeUp recording(4 * kMs);
  recording.add(rec::ThreadName{on_thread(1, 6, 6), "main"}, rec::ThreadName{on_thread(1, 5, 5), "[gapscope]"});
  recording.add(rec::Switch{on_thread(1, 10, 20)}, rec::CpuSample{on_thread(1, 24, 24)});
  const Trace trace = recording.add(rec::ThreadName{on_thread(2, 1, 1), "asleep"}).finish();
  CHECK(trace[trace.threads.at(0).name] == "main");
  CHECK(trace.threads.at(0).scheduling_known == Interval{10 * kMs, 24 * kMs});
  CHECK(trace.threads.at(1).scheduling_known.empty());
}

TEST_CASE("devices are told apart by their UUID, not by each process's number for them") {
  MadeUp recording;
  for (const auto& [pid, uuid] : {std::pair{1U, "a"}, {2U, "b"}, {3U, "a"}}) {
    recording.add(rec::Gpu{{pid}, 0, uuid}, rec::Work{{pid, 0, 1, 2}});
  }
  const Trace trace = recording.finish();
  REQUIRE(trace.devices.size() == 2);
  CHECK(trace.devices[0].work.size() == 2);
}

TEST_CASE("the nodes of one graph launch are one piece of work") {
  MadeUp recording;
  const auto node = [&](uint32_t pid, uint32_t correlation, Ns start, Ns end) {
    recording.add(rec::Work{{pid, 0, start * kMs, end * kMs}, rec::Work::Type::kGraph, 0, 7, {correlation}});
  };
  node(1, 5, 4, 5), node(1, 6, 10, 11), node(1, 5, 1, 3), node(1, 5, 2, 2);
  node(2, 5, 20, 21);                      // another process's
  node(1, 0, 30, 31), node(1, 0, 32, 33);  // of unknown launches
  node(1, 5, 9'000'000, 9'000'001);        // the id has come round again
  CHECK(stretches(recording.finish().devices.at(0).work, &GpuWork::launcher, ThreadId::kNone) ==
        Stretches{{1, 5}, {10, 11}, {20, 21}, {30, 31}, {32, 33}, {9'000'000, 9'000'001}});
}

TEST_CASE("a graph of conditional nodes, which name no launch, is not lost") {
  MadeUp recording;
  recording.add(rec::Gpu{{1}}, rec::Text{{}, 1, "cudaGraphLaunch_v10000"}, rec::Watch{{1}, rec::Watch::What::kGpuDone});
  const auto launch = [&](uint32_t time) { recording.add(rec::ApiCall{on_thread(1, time, time + 1), 1, {time}}); };
  const auto node = [&](uint32_t time, uint32_t correlation = 0) {
    recording.add(rec::Work{on_thread(0, time, time + 2), rec::Work::Type::kGraph, 0, 7, {correlation}});
  };
  launch(10), launch(11), node(12), node(15), node(18);  // queued
  launch(50), node(52), node(55);                        // after a stall
  launch(70), node(72, 70), node(75);                    // with an ordinary node first
  const Trace trace = recording.finish();
  CHECK(pauses(trace.processes.at(0), PauseKind::kLostRecords).empty());
  CHECK_FALSE(warns(trace, "GPU work is missing"));
  CHECK(stretches(trace.devices.at(0).work, &GpuWork::launcher, ThreadId::kNone) ==
        Stretches{{18, 20}, {55, 57}, {75, 77}});
}

TEST_CASE("a launch without work is a loss, unless it failed or was captured") {
  MadeUp recording;
  recording.add(rec::Gpu{{1}}, rec::Text{{}, 1, "cudaLaunchKernel_v7000"}, rec::Text{{}, 2, "cudaStreamBeginCapture"},
                rec::Text{{}, 3, "cudaStreamEndCapture"}, rec::Watch{{1}, rec::Watch::What::kGpuDone});
  const auto call = [&](uint32_t time, uint32_t name, bool has_work, bool failed = false) {
    recording.add(rec::ApiCall{on_thread(1, time, time + 1), name, {time}, failed});
    if (has_work) recording.add(rec::Work{on_thread(0, time + 2, time + 4), {}, 0, 7, {time}});
  };
  call(10, 1, true), call(20, 1, false, true), call(30, 2, false), call(40, 1, false), call(50, 3, false);
  call(60, 1, true), call(70, 1, false), call(80, 1, true);
  const Trace trace = recording.finish();
  CHECK(pauses(trace.processes.at(0), PauseKind::kLostRecords) == Stretches{{70, 82}});
  CHECK(warns(trace, "GPU work is missing (that time is not counted as idle): 1."));
}

TEST_CASE("a thread whose name was never read has its creator's") {
  MadeUp recording;
  recording.add(rec::ThreadName{on_thread(1, 0, 0), "server"}, rec::Birth{on_thread(2, 5, 5), 1});
  const Trace trace = recording.finish();
  CHECK(trace[trace.threads.at(1).name] == "server");
}

TEST_CASE("a binary that has changed since lends no symbols") {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  rec::Module module = rec::describe_module(1, self);
  const auto named_frames = [&] {
    MadeUp recording;
    recording.add(module);
    for (uint64_t offset = 0; offset < module.size; offset += module.size / 50) {
      char stack[2 * rec::kLongestNumber];
      recording.add(rec::CpuSample{on_thread(1, 0, 0), {stack, rec::put_number(rec::put_number(stack, 1), offset)}});
    }
    const Trace trace = recording.finish();
    return std::ranges::count_if(trace.threads.at(0).samples, [&](const Sample& sample) {
      return std::ranges::any_of(trace[sample.stack],
                                 [](const Frame& frame) { return frame.symbol != StringId::kEmpty; });
    });
  };
  CHECK(named_frames() > 0);
  ++module.changed;
  CHECK(named_frames() == 0);
}

}  // namespace
}  // namespace gapscope::testing

// Causes that show in the scheduler's events and the CPU samples, each with its near misses.
#include "tests/analysis/analysed.h"

namespace gapscope::testing {

TEST_CASE("preempted: another thread takes that very CPU") {
  const bool same_cpu = GENERATE(true, false);
  Stage stage;
  auto hog = stage.actor("hog", 200);
  if (same_cpu) hog.cpu = stage.main.cpu;
  stage.loop_with([&] {
    hog.off_cpu(stage.main.now - hog.now).computes(same_cpu ? kStall : 2 * kStall);
    stage.main.off_cpu(kStall);
  });
  hog.off_cpu(kMs);
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == (same_cpu ? "preempted" : "unknown"));
  CHECK(finding.culprit->thread == (same_cpu ? "hog" : "main"));
}

TEST_CASE("profiler_overhead: a thread of the profiler takes the launching thread's CPU") {
  Stage stage;
  auto worker = stage.actor(GENERATE("[gapscope]", "CUPTI worker th"));
  worker.cpu = stage.main.cpu;
  stage.loop_with([&] {
    worker.off_cpu(stage.main.now - worker.now).computes(kStall);
    stage.main.off_cpu(kStall);
  });
  worker.off_cpu(kMs);
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "profiler_overhead");
  CHECK_THAT(finding.evidence.at(0), Catch::Contains("has taken its CPU"));
}

TEST_CASE("preempted: a long yield, unless the scheduler shows that the thread kept its CPU") {
  Stage stage;
  stage.scheduler = GENERATE(false, true);
  stage.samples = false;
  const char* expected = stage.scheduler ? "host_compute" : "preempted";
  stage.loop_with([&] { stage.main.busy_in("sched_yield", kStall); });
  CHECK(top_finding(stage).cause == expected);
}

TEST_CASE("preempted: a spinning wait that leaves the CPU was made to, even with no taker in the trace") {
  Stage stage;
  stage.loop_with([&] {
    stage.main.launch(2 * kMs);
    stage.main.thread().off_cpu.push_back({{stage.main.now + kMs, stage.main.now + kStall}, 0, 0});
    stage.main.cuda("cudaStreamSynchronize", kStall + 10 * kUs);
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "preempted");
  CHECK(finding.confidence == "medium");
}

TEST_CASE("host_compute: a recording whose samples end in a library asks for frame pointers") {
  const bool has_callers = GENERATE(false, true);
  Stage stage;
  stage.builder.trace().capabilities.lack(Evidence::kSampledCallers, "c++ -fno-omit-frame-pointer");
  stage.loop_with([&] {
    stage.main.computes(kStall,
                        has_callers ? Stage::Stack{"qsort@libc.so.6", "rank()"} : Stage::Stack{"qsort@libc.so.6"});
  });
  const auto wishes = analysed(stage).missing_evidence;
  REQUIRE(wishes.size() == (has_callers ? 0 : 1));
  if (!has_callers) CHECK_THAT(wishes[0].command, Catch::Contains("-fno-omit-frame-pointer"));
}

TEST_CASE("host_compute: the range around it is named once") {
  Stage stage;
  stage.loop_with([&] {
    const Interval when{stage.main.now, stage.main.now + kStall};
    stage.main.thread().ranges.push_back(Range{when, stage.builder.intern("tokenise"), RangeKind::kAnnotation});
    stage.main.computes(kStall, {});
  });
  std::string why;
  for (const std::string& sentence : top_finding(stage).evidence) why += sentence;
  REQUIRE_THAT(why, Catch::Contains("inside the range 'tokenise'"));
  CHECK(why.find("tokenise") == why.rfind("tokenise"));
}

TEST_CASE("cpu_throttled: stated throttling counts only where the thread wanted to run") {
  const bool sleeps = GENERATE(false, true);
  Stage stage;
  stage.loop_with([&] {
    stage.builder.process(Stage::kPid)
        .pauses.push_back({{stage.main.now, stage.main.now + kStall}, PauseKind::kThrottled});
    sleeps ? stage.main.blocked_in("usleep", kStall) : stage.main.off_cpu(kStall);
  });
  CHECK(top_finding(stage).cause == (sleeps ? "sleep" : "cpu_throttled"));
}

TEST_CASE("cpu_throttled: a thread is let back on as each quota period begins") {
  const Ns period = GENERATE(100 * kMs, 87 * kMs);
  Stage stage;
  stage.loop(400, [&](int) {
    if (stage.main.now % period > 60 * kMs) stage.main.off_cpu(period - stage.main.now % period);
  });
  CHECK(top_finding(stage).cause == (period == 100 * kMs ? "cpu_throttled" : "unknown"));
}

TEST_CASE("process_stopped: the driver's threads are switched too") {
  const bool helpers_too = GENERATE(true, false);
  Stage stage;
  std::vector helpers = {stage.actor("cuda-EvtHandlr"), stage.actor("cuda0000280000b")};
  stage.loop_with([&] {
    for (auto& helper : helpers) {
      helper.off_cpu(stage.main.now - helper.now - (helpers_too ? 0 : 9 * kMs))
          .in_kernel(20 * kUs)
          .off_cpu(kStall)
          .in_kernel(20 * kUs);
    }
    stage.main.off_cpu(kStall);
  });
  CHECK(top_finding(stage).cause == (helpers_too ? "process_stopped" : "unknown"));
}

TEST_CASE("process_stopped: not for a sleep that the helpers' timers happen to match") {
  Stage stage;
  std::vector helpers = {stage.actor("cuda-EvtHandlr"), stage.actor("cuda0000280000b")};
  stage.loop_with([&] {
    for (auto& helper : helpers)
      helper.off_cpu(stage.main.now - helper.now).in_kernel(20 * kUs).off_cpu(kStall).in_kernel(20 * kUs);
    stage.main.blocked_in("usleep", kStall);
  });
  CHECK(top_finding(stage).cause == "sleep");
}

TEST_CASE("host_compute, page_faults and jit_compile are told apart by their samples") {
  const auto finding_for = [](const Stage::Stack& stack) {
    Stage stage;
    stage.loop_with([&] { stack.empty() ? stage.main.in_kernel(kStall) : stage.main.computes(kStall, stack); });
    return top_finding(stage);
  };
  const Finding compute = finding_for({"memcpy@libc.so.6", "std::vector<int>::push_back(int)", "prepare(int)", "main"});
  CHECK(compute.cause == "host_compute");
  CHECK(compute.culprit->function == "prepare");
  CHECK(finding_for({}).cause == "page_faults");
  CHECK(finding_for({"malloc@libc.so.6", "@libnvrtc.so.13"}).cause == "jit_compile");
  CHECK(finding_for({"gc_collect_main@libpython3.11.so"}).cause == "gc_pause");
  CHECK(finding_for({"pthread_spin_lock@libc.so.6"}).cause == "lock_wait");
}

TEST_CASE("page_faults: no samples mean nothing where there was no sampling, or no tracing of libc") {
  Stage stage;
  const bool sampled = GENERATE(false, true);
  stage.samples = sampled;
  stage.libc = !sampled;
  stage.loop_with([&] { stage.main.in_kernel(kStall); });
  CHECK(top_finding(stage).cause == (sampled ? "unknown" : "host_compute"));
}

TEST_CASE("the microseconds between the calls of a tight loop belong to those calls") {
  Stage stage;
  stage.loop_with([&] {
    for (int i = 0; i < 1000; ++i) stage.main.busy_in("fwrite", 10 * kUs).in_kernel(10 * kUs);
  });
  const Report report = analysed(stage);
  CHECK(lost_to(report, "file_io") == Approx(8 * kStall).epsilon(0.01));
  CHECK(lost_to(report, "host_compute") == 0);
}

TEST_CASE("stated pauses keep their own cause") {
  const auto [kind, cause] =
      GENERATE(std::pair{PauseKind::kProfiler, "profiler_overhead"}, std::pair{PauseKind::kGilWait, "gil_wait"},
               std::pair{PauseKind::kCollection, "gc_pause"}, std::pair{PauseKind::kModuleLoad, "module_load"});
  Stage stage;
  stage.loop_with([&, paused = kind] { stage.main.paused(paused, kStall); });
  CHECK(top_finding(stage).cause == cause);
}

TEST_CASE("profiler_overhead: on a thread that nobody waits for it is harmless") {
  Stage stage;
  auto profiler = stage.actor("[NSys]");
  stage.loop_with([&] {
    profiler.at(stage.main.now).paused(PauseKind::kProfiler, kStall);
    stage.main.computes(kStall);
  });
  CHECK(lost_to(analysed(stage), "profiler_overhead") == 0);
}

TEST_CASE("unknown: a trace with no host evidence still gives the rhythm and what to record") {
  Stage stage;
  stage.libc = stage.scheduler = stage.samples = false;
  stage.loop_with([&] { stage.main.blocked_in("fsync", kStall); });
  const Report report = analysed(stage);
  CHECK(report.findings[0].cause == "unknown");
  CHECK(report.findings[0].confidence == "low");
  CHECK(report.findings[0].cadence->every_steps == 50);
  CHECK(report.missing_evidence.at(0).command == "record libc");
}

TEST_CASE("spin_wait: a long wait on the CPU, and not one asleep") {
  const bool spins = GENERATE(true, false);
  Stage stage;
  for (int i = 0; i < 10; ++i) {
    stage.main.launch(50 * kMs);
    if (!spins) stage.main.thread().off_cpu.push_back({{stage.main.now + kUs, stage.gpu_free}, 0, 0});
    stage.main.sync();
  }
  const Report report = analysed(stage);
  const auto found = std::find_if(report.observations.begin(), report.observations.end(),
                                  [](const Observation& observation) { return observation.kind == "spin_wait"; });
  REQUIRE((found != report.observations.end()) == spins);
  if (spins) CHECK(found->cost_ns == Approx(500 * kMs).epsilon(0.01));
}

TEST_CASE("spin_wait: does not take the headline from a stall") {
  const bool stalls = GENERATE(true, false);
  Stage stage;
  for (int i = 0; i < 10; ++i) {
    stage.main.launch(50 * kMs);
    stage.main.sync();
    if (stalls) stage.main.computes(kStall);
  }
  const Report report = analysed(stage);
  const auto found = std::ranges::find(report.observations, "spin_wait", &Observation::kind);
  REQUIRE(found != report.observations.end());
  CHECK(found->headline == !stalls);
}

}  // namespace gapscope::testing

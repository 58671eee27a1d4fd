// Causes that are found by following a wait to another thread, each with its near misses.
#include "analyzers/diagnose/ranks/merge.h"
#include "analyzers/report/headline.h"
#include "analyzers/report/phrases.h"
#include "tests/analysis/analysed.h"

namespace gapscope::testing {

TEST_CASE("file_io: a close under a lock is blamed on its holder, not on a bystander") {
  Stage stage;
  auto writer = stage.actor("writer");
  auto bystander = stage.actor("logger");
  stage.loop_with([&] {
    writer.at(stage.main.now - kMs)
        .busy_in("fclose", kStall + kMs, {"fclose@libc.so.6", "void Results::rotate<int>(int)"}, "/data/out");
    bystander.at(stage.main.now - 2 * kMs).blocked_in("fsync", 2 * kStall);
    stage.main.blocked_in("pthread_mutex_lock", kStall + kWakeUp);
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "file_io");
  CHECK(finding.confidence == "high");
  CHECK(finding.gap_count == 8);
  CHECK(finding.lost_ns == Approx(8 * kStall).epsilon(0.01));
  CHECK(finding.culprit->thread == "writer");
  CHECK(finding.culprit->call == "fclose");
  CHECK(finding.culprit->function == "Results::rotate");
  CHECK(finding.culprit->path == "/data/out");
  CHECK(finding.chain.at(0).call == "pthread_mutex_lock");
  CHECK_THAT(finding.alternatives.at(0).why_not, Catch::Contains("fsync on logger"));
  CHECK_THAT(finding.fix, Catch::Contains("release the lock before fclose"));
  CHECK(*finding.expected_gain == Approx(160.0 / 844).epsilon(0.02));
}

TEST_CASE("lock_wait: file I/O that merely overlaps the wait is not its cause") {
  Stage stage;
  auto bystander = stage.actor("logger");
  stage.loop_with([&] {
    bystander.at(stage.main.now).blocked_in("fsync", kStall + 7 * kMs);
    stage.main.blocked_in("pthread_mutex_lock", kStall);
  });
  const Report report = analysed(stage);
  CHECK(report.findings[0].cause == "lock_wait");
  CHECK(lost_to(report, "file_io") == 0);
  CHECK_THAT(report.missing_evidence.at(0).command, Catch::Contains("gapscope record"));
}

TEST_CASE("a thread whose calls end all the time does not line up with anything") {
  Stage stage;
  auto chatty = stage.actor("chatty");
  stage.loop_with([&] { stage.main.blocked_in("sem_wait", kStall); });
  while (chatty.now < stage.main.now)
    chatty.computes(100 * kUs).busy_in("sem_post", 3 * kUs).blocked_in("usleep", 330 * kUs);
  CHECK(top_finding(stage).cause == "lock_wait");
}

TEST_CASE("the chain is followed through several threads") {
  Stage stage;
  auto feeder = stage.actor("feeder");
  auto writer = stage.actor("writer");
  stage.loop_with([&] {
    writer.at(stage.main.now - 3 * kMs).blocked_in("fsync", kStall + 3 * kMs);
    feeder.at(stage.main.now - 2 * kMs)
        .blocked_in("pthread_mutex_lock", kStall + 2 * kMs + kWakeUp)
        .busy_in("pthread_cond_signal", 5 * kUs);
    stage.main.blocked_in("pthread_cond_wait", kStall + 2 * kWakeUp);
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "file_io");
  REQUIRE(finding.chain.size() == 3);
  CHECK(finding.chain[1].thread == "feeder");
  CHECK(finding.chain[2].call == "fsync");
}

TEST_CASE("a stated waker is believed over one that lines up") {
  Stage stage;
  auto holder = stage.actor("holder");
  auto decoy = stage.actor("decoy");
  stage.loop_with([&] {
    holder.at(stage.main.now).computes(2 * kStall);
    decoy.at(stage.main.now).busy_in("fclose", kStall);
    stage.main.blocked_in("pthread_mutex_lock", kStall + kWakeUp).woken_by(holder);
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "host_compute");
  CHECK(finding.culprit->thread == "holder");
}

TEST_CASE("threads made for one job each form one finding") {
  Stage stage;
  stage.loop_with([&] {
    stage.actor("job").at(stage.main.now).blocked_in("fsync", kStall);
    stage.main.blocked_in("pthread_join", kStall + kWakeUp);
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "file_io");
  CHECK(finding.gap_count == 8);
}

TEST_CASE("a machine's counter is evidence if it rises with the gaps, not if it rises with the whole loop") {
  const bool with_gaps = GENERATE(false, true);
  Stage stage;
  std::vector<Interval> stalls;
  stage.main.computes(10 * kSecond);
  stage.loop_with([&] {
    stalls.push_back({stage.main.now, stage.main.now + kStall});
    stage.main.blocked_in("fsync", kStall);
  });
  Counter& counter = stage.builder.trace().counters.emplace_back(Counter{"interrupts", "a second"});
  for (Ns time = 0; time < stage.main.now; time += 10 * kMs) {
    const Interval reading{time, time + 10 * kMs};
    const bool in_stall =
        std::ranges::any_of(stalls, [&](const Interval& stall) { return overlap(stall, reading) > 0; });
    counter.readings.push_back({reading, (with_gaps ? in_stall : time >= 10 * kSecond) ? 20'000.0 : 100.0});
  }
  const std::string sentence =
      "Across the machine, the counter for interrupts averages 20,000 a second around these gaps";
  CHECK(top_finding(stage).evidence.back().starts_with(sentence) == with_gaps);
}

TEST_CASE("gc_pause: not a pool that waits for a thread that uses CUDA, or for Python") {
  const bool python = GENERATE(false, true);
  Stage stage;
  auto leader = stage.actor("leader");
  std::vector<Stage::Actor> pool{stage.actor("worker"), stage.actor("worker")};
  if (python) leader.paused(PauseKind::kCollection, kMs);
  stage.loop_with([&] {
    leader.at(stage.main.now).computes(kStall / 2);
    if (!python) leader.cuda("cudaEventRecord", 5 * kUs);
    leader.computes(kStall / 2).busy_in("pthread_cond_broadcast", 5 * kUs);
    for (auto& worker : pool)
      worker.computes(stage.main.now - worker.now).blocked_in("pthread_cond_wait", kStall + kWakeUp);
    stage.main.blocked_in("pthread_cond_wait", kStall + kWakeUp);
  });
  for (auto& worker : pool) worker.computes(stage.main.now - worker.now);
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "host_compute");
  CHECK(finding.culprit->thread == "leader");
}

TEST_CASE("gc_pause: threads stop together while one runs") {
  const int mutators = GENERATE(0, 3);
  const bool by_signal = GENERATE(false, true);
  Stage stage;
  auto collector = stage.actor("collector");
  std::vector<Stage::Actor> others;
  others.reserve(mutators);
  for (int i = 0; i < mutators; ++i) others.push_back(stage.actor("mutator"));
  stage.loop_with([&] {
    const auto stop = [&](Stage::Actor& actor) {
      by_signal ? actor.off_cpu(kStall + kWakeUp) : actor.blocked_in("pthread_cond_wait", kStall + kWakeUp);
    };
    collector.at(stage.main.now)
        .computes(kStall, {"mark()"})
        .busy_in(by_signal ? "pthread_kill" : "pthread_cond_broadcast", 5 * kUs);
    for (auto& other : others) stop(other.computes(stage.main.now - other.now));
    stop(stage.main);
  });
  for (auto& other : others) other.computes(stage.main.now - other.now);
  const Finding finding = top_finding(stage);
  // Alone, the launching thread just waits for a thread that computes.
  CHECK(finding.cause == (mutators > 0 ? "gc_pause" : "host_compute"));
  CHECK(finding.culprit->thread == "collector");
  CHECK(finding.culprit->function == "mark");
}

TEST_CASE("gc_pause: a runtime parks a thread for its collector, and also for a plain lock") {
  const bool collects = GENERATE(true, false);
  Stage stage;
  auto other = stage.actor("pool");
  stage.loop_with([&] {
    other.at(stage.main.now);
    collects ? other.computes(kStall, {"@libcoreclr.so"}) : other.blocked_in("fsync", kStall);
    other.busy_in("pthread_cond_broadcast", 5 * kUs);
    stage.main.blocked_in("pthread_cond_wait", kStall + kWakeUp, {"pthread_cond_wait@libc.so.6", "@libcoreclr.so"});
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == (collects ? "gc_pause" : "file_io"));
  if (collects) CHECK_THAT(finding.fix, Catch::Contains("GCSettings"));
}

TEST_CASE("gc_pause: a safepoint on the stack is enough") {
  Stage stage;
  stage.loop_with([&] {
    stage.main.blocked_in("futex", kStall, {"syscall@libc.so.6", "SafepointSynchronize::block(JavaThread*)@libjvm.so"});
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "gc_pause");
  CHECK_THAT(finding.fix, Catch::Contains("UseZGC"));
}

TEST_CASE("gil_wait: the interpreter's condition wait is the GIL, and its semaphore is not") {
  const std::string call = GENERATE("pthread_cond_timedwait", "sem_wait");
  Stage stage;
  auto other = stage.actor("metrics");
  stage.loop_with([&] {
    other.at(stage.main.now).computes(kStall, {"_PyEval_EvalFrameDefault@python3.12"});
    if (call == "sem_wait") stage.main.blocked_in(call, kStall + kWakeUp, {"@libc.so.6", "@python3.12"});
    while (stage.main.now < other.now) stage.main.blocked_in(call, 5 * kMs, {"@libc.so.6", "@python3.12"});
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == (call == "sem_wait" ? "host_compute" : "gil_wait"));
  CHECK(finding.culprit->thread == "metrics");
}

TEST_CASE("input_wait: a wait for another process keeps its own cause") {
  Stage stage;
  auto loader = stage.actor("loader", 200);
  stage.loop_with([&] {
    loader.at(stage.main.now).computes(kStall, {"decode()"});
    stage.main.blocked_in("read", kStall + kWakeUp);
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "input_wait");
  CHECK(finding.confidence == "high");
  CHECK(finding.culprit->pid == 200);
  CHECK(finding.culprit->function == "decode");
}

TEST_CASE("input_wait: nothing is said of a DataLoader that the trace does not show") {
  const auto fix_for = [](const std::string& call, const Stage::Stack& stack) {
    Stage stage;
    stage.main.thread().name = stage.builder.intern("python3");
    stage.loop_with([&] { stage.main.blocked_in(call, kStall, stack, "pipe:[7]"); });
    return top_finding(stage).fix;
  };
  CHECK_THAT(fix_for("read", {}), !Catch::Contains("DataLoader"));
  CHECK_THAT(fix_for("waitpid", {}), Catch::Contains("child process"));
}

TEST_CASE("input_wait: reading a child's output to its end is not called real idle time") {
  const bool reaps = GENERATE(false, true);
  Stage stage;
  stage.loop_with([&] {
    stage.main.blocked_in("fgets", kStall, {}, "pipe:[7]");
    if (reaps) stage.main.busy_in("pclose", 60 * kUs);
  });
  const Report report = analyze(std::move(stage).finish(), {});
  CHECK(report.findings.at(0).title == (reaps ? "Waiting for a child process" : "Waiting for input"));
  Stage healthy;
  healthy.loop_with([] {});
  const Report job = merge_ranks({report, analyze(std::move(healthy).finish(), {})}, 1);
  REQUIRE(job.findings.at(0).title != report.findings.at(0).title);
  for (const Report& shown : {report, job}) {
    CHECK((headline_verdict(shown).find("real idle time") == std::string::npos) == reaps);
    CHECK(expected_gain_text(shown.findings.at(0)).ends_with("throughput") == reaps);
  }
}

TEST_CASE("advice for a wait on another thread fits how it waits") {
  const auto fix_for = [](const std::string& program, int every) {
    Stage stage;
    stage.main.thread().name = stage.builder.intern(program);
    auto worker = stage.actor("worker");
    stage.loop(400, [&](int step) {
      if (step % every != every - 1) return;
      worker.at(stage.main.now).busy_in("write", kStall, {}, "/data/out");
      stage.main.blocked_in("sem_wait", kStall + kWakeUp).woken_by(worker);
    });
    return top_finding(stage).fix;
  };
  CHECK_THAT(fix_for("app", 1), Catch::Contains("Make write faster"));
  CHECK_THAT(fix_for("app", 50), Catch::Contains("deeper queue"));
  CHECK_THAT(fix_for("python3", 50), Catch::Contains("holds a lock, release it before write"));
}

TEST_CASE("input_wait: a read is known by its path, or else by how it sleeps") {
  const auto cause_of = [](bool blocks, const std::string& path) {
    Stage stage;
    stage.loop_with([&] {
      blocks ? stage.main.blocked_in("read", kStall, {}, path) : stage.main.busy_in("read", kStall, {}, path);
    });
    return top_finding(stage).cause;
  };
  CHECK(cause_of(true, "") == "input_wait");
  CHECK(cause_of(true, "pipe:[7]") == "input_wait");
  CHECK(cause_of(true, "/data/shard") == "file_io");
  CHECK(cause_of(false, "") == "file_io");
}

TEST_CASE("sleep: a sleep, or a timed wait that nobody ends") {
  const std::string call = GENERATE("usleep", "pthread_cond_timedwait");
  Stage stage;
  stage.loop_with([&] { stage.main.blocked_in(call, kStall); });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "sleep");
  CHECK(finding.cadence->every_steps == 50);
}

TEST_CASE("sleep: one that a full queue hides is no finding") {
  Stage stage;
  for (int i = 0; i < 100; ++i) stage.main.launch(2 * kMs);
  stage.main.blocked_in("usleep", kStall).launch(2 * kMs);
  const Report report = analysed(stage);
  CHECK(report.verdict == "healthy");
  CHECK(lost_to(report, "launch_latency") == report.idle_ns());
}

TEST_CASE("timer_tick: waits that end on a grid, whichever it is") {
  const Ns tick = GENERATE(1'000'000, 3'333'333, 4'000'000, 10'000'000);
  const bool rounded = GENERATE(true, false);
  Stage stage;
  stage.loop(
      900,
      [&](int step) {
        if (step % 7 != 0 && step % 11 != 0) return;
        const Ns due = stage.main.now + tick;
        stage.main.blocked_in("recv",
                              (rounded ? (due / tick + 1) * tick + 123 * kUs : due + tick / 2) - stage.main.now);
      },
      1'371 * kUs);
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == (rounded ? "timer_tick" : "input_wait"));
  if (rounded) CHECK(finding.cadence->tick_ns == tick);
}

TEST_CASE("timer_tick: a loop of steady length locks onto the tick, at a rate that no source would choose") {
  // Three ticks of 4 ms are 83.3 times a second. Five are a camera's 50.
  const Ns period = GENERATE(12 * kMs, 20 * kMs);
  Stage stage;
  stage.loop(
      100, [&](int step) { stage.main.blocked_in("poll", (step + 1) * period - stage.main.now); }, period - 6 * kMs);
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == (period == 12 * kMs ? "timer_tick" : "input_wait"));
  if (finding.cause == "timer_tick") CHECK(finding.cadence->tick_ns == 4 * kMs);
}

TEST_CASE("waits that time out belong to whoever ends the last of them, if they are on one object") {
  const bool same_object = GENERATE(true, false);
  Stage stage;
  auto holder = stage.actor("holder");
  stage.loop_with([&] {
    holder.at(stage.main.now).busy_in("fsync", kStall);
    for (int attempt = 1; attempt <= 4; ++attempt) {
      Thread& thread = stage.main.blocked_in("sem_timedwait", kStall / 4).thread();
      thread.edges.push_back({thread.os_calls.back(), WaitEdge::Kind::kWoken,
                              attempt == 4 ? holder.id : ThreadId::kNone,
                              same_object ? 7U : static_cast<uint64_t>(attempt)});
    }
  });
  CHECK(top_finding(stage).cause == (same_object ? "file_io" : "sleep"));
}

TEST_CASE("timer_tick: a source at a steady rate is not the tick") {
  Stage stage;
  stage.loop(
      100, [&](int step) { stage.main.blocked_in("read", (step + 1) * 20 * kMs - stage.main.now); }, 14 * kMs);
  CHECK(top_finding(stage).cause == "input_wait");
}

TEST_CASE("a thread that has been woken, and then lacks a CPU, is not waiting for its waker") {
  const bool throttled = GENERATE(false, true);
  Stage stage;
  Stage::Actor waker = stage.actor("waker");
  stage.loop_with([&] {
    waker.at(stage.main.now).computes(kMs);
    if (throttled)
      stage.builder.process(Stage::kPid)
          .pauses.push_back({{waker.now, stage.main.now + kStall}, PauseKind::kThrottled});
    stage.main.blocked_in("pthread_cond_wait", kStall).woken_by(waker);
  });
  CHECK((top_finding(stage).cause == "cpu_throttled") == throttled);
}

TEST_CASE("the GIL is not the cause where the profiler holds it, or where its holder is preempted") {
  const auto [name, preempted, cause] = GENERATE(table<std::string, bool, std::string>(
      {{"saver", false, "gil_wait"}, {"NSys PySampling", false, "profiler_overhead"}, {"saver", true, "preempted"}}));
  Stage stage;
  Stage::Actor holder = stage.actor(name);
  stage.loop_with([&, preempted = preempted] {
    holder.at(stage.main.now);
    preempted ? void(holder.off_cpu(kStall).thread().off_cpu.back().reason = OffCpuReason::kPreempted)
              : void(holder.computes(kStall));
    stage.main.paused(PauseKind::kGilWait, kStall).thread().pauses.back().actor = holder.id;
  });
  CHECK(top_finding(stage).cause == cause);
}

}  // namespace gapscope::testing

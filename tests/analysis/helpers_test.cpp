// Stalls that involve helpers: compilers, child processes, producers and teams of threads.
#include "tests/analysis/analysed.h"

namespace gapscope::testing {
namespace {

using Catch::Contains;

const Stage::Stack kPython = {"@python3.12"};
const Stage::Stack kBarrier = {"@libgomp.so.1", "main"};

std::string why(const Finding& finding) {
  std::string all;
  for (const std::string& sentence : finding.evidence) all += sentence + " ";
  return all;
}

void add_range(Stage& stage, Stage::Actor& actor, const std::string& name, Ns start) {
  actor.thread().ranges.push_back(Range{{start, actor.now}, stage.builder.intern(name)});
}

// At each stall the main thread waits in `call`, beside a new process. `life` counts from the start of the wait.
Finding wait_beside(const std::string& program, const Interval& life, const std::string& call,
                    const std::string& path = "") {
  Stage stage;
  stage.scheduler = false;
  int64_t pid = 500;
  stage.loop_with([&] {
    auto process = stage.actor(program, ++pid);
    process.now = stage.main.now + life.start;
    process.busy_in("ioctl", life.length());
    stage.main.blocked_in(call, kStall, {}, path);
  });
  return top_finding(stage);
}

}  // namespace

TEST_CASE("all that happens inside a compiler's range is compiling") {
  const bool named = GENERATE(true, false);
  Stage stage;
  stage.loop_with([&] {
    const Ns start = stage.main.now;
    stage.main.computes(kStall).blocked_in("poll", kStall, {}, "pipe:[4]").cuda("cuModuleLoadData", kStall);
    add_range(stage, stage.main, named ? "XlaCompile:#module=jit_step#" : "XlaModule:#module=jit_step#", start);
  });
  const Report report = analysed(stage);
  CHECK(lost_to(report, "jit_compile") == Approx(named ? 24 * kStall : 0).epsilon(0.01));
  if (named) CHECK_THAT(report.findings[0].fix, Contains("JAX"));
}

TEST_CASE("a compiler on a thread that nobody waits for is a bystander") {
  Stage stage;
  auto other = stage.actor("other");
  stage.loop_with([&] {
    const Ns start = other.at(stage.main.now - kStall).now;
    add_range(stage, other.computes(3 * kStall), "XlaCompile:#module=jit_eval#", start);
    stage.main.blocked_in("fsync", kStall);
  });
  CHECK(lost_to(analysed(stage), "jit_compile") == 0);
}

TEST_CASE("Python code that ends in torch.compile's cache is compiling") {
  const auto [path, cause] = GENERATE(table<std::string, std::string>({{"/tmp/torchinductor_me/ab", "jit_compile"},
                                                                       {"/cache/fxgraph/ab", "jit_compile"},
                                                                       {"/tmp/torchinductor_me", "host_compute"},
                                                                       {"/data/logs", "host_compute"}}));
  Stage stage;
  stage.loop_with([&, &path = path] {
    stage.main.blocked_in("fsync", kStall, {}, "/data/model.pt");
    stage.main.computes(5 * kStall, kPython).busy_in("mkdir", 60 * kUs, kPython, path).computes(kStall, kPython);
  });
  const Report report = analysed(stage);
  CHECK(report.findings[0].cause == cause);
  CHECK(report.findings[0].confidence == "medium");
  CHECK(lost_to(report, "file_io") == Approx(8 * kStall).epsilon(0.01));
}

TEST_CASE("a process that lives only during the wait is named") {
  const auto [program, call, cause] =
      GENERATE(table<std::string, std::string, std::string>({{"nvidia-smi", "poll", "input_wait"},
                                                             {"nvidia-smi", "clock_nanosleep", "input_wait"},
                                                             {"ptxas", "waitpid", "jit_compile"}}));
  const Finding finding = wait_beside(program, {kMs, kStall - 2 * kMs}, call);
  CHECK(finding.cause == cause);
  CHECK(finding.culprit->thread == program);
  CHECK(finding.cadence->every_steps == 50);
  if (cause == "input_wait") CHECK(finding.title == "Waiting for a child process");
}

TEST_CASE("a child that has delivered its output may exit just after the next launch") {
  const Ns late = GENERATE(-kMs, kMs / 2, 2 * kMs);
  CHECK(wait_beside("tool", {kMs, kStall + late}, "read", "pipe:[3]").title == "Waiting for a child process");
}

TEST_CASE("a process that began earlier, or goes on, is no child that is waited for") {
  const Ns shift = GENERATE(-kStall / 2, kStall / 2);
  CHECK(wait_beside("monitor", {shift, shift + kStall + shift / 5}, "recv").title == "Waiting for input");
}

TEST_CASE("a wait is followed into the process that delivers the data, through its helper thread") {
  const bool sleeps = GENERATE(true, false);
  Stage stage;
  auto worker = stage.actor("worker", 200);
  auto sender = stage.actor("sender", 200);
  stage.loop_with([&] {
    worker.blocked_in("sem_wait", stage.main.now - worker.now);
    const Ns work = kStall - kWakeUp;
    sleeps ? worker.blocked_in("usleep", work) : worker.computes(work, {"decode_jpeg()"});
    sender.blocked_in("sem_wait", stage.main.now + kStall - sender.now).busy_in("write", 10 * kUs);
    stage.main.blocked_in("read", kStall + kWakeUp, {}, "pipe:[3]");
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == (sleeps ? "sleep" : "input_wait"));
  CHECK(finding.chain.size() == 3);
  CHECK(finding.culprit->thread == "worker");
  if (!sleeps) CHECK_THAT(why(finding), Contains("another process") && Contains("samples in decode_jpeg"));
}

TEST_CASE("a wait at an OpenMP barrier goes to the thread that is still at work") {
  const Ns spin = GENERATE(kStall / 4, kStall);
  Stage stage;
  auto quick = stage.actor("quick");
  auto slow = stage.actor("slow");
  auto outsider = stage.actor("outsider");
  stage.loop_with([&] {
    const Ns start = stage.main.now;
    quick.off_cpu(start - quick.now).computes(spin, kBarrier);
    slow.off_cpu(start - slow.now).computes(kStall - kWakeUp, {"sort_rows()"}).computes(3 * kMs, kBarrier);
    outsider.off_cpu(start - outsider.now).computes(2 * kStall);
    stage.main.computes(spin, kBarrier);
    if (spin < kStall) stage.main.off_cpu(kStall - spin);
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.lost_ns == Approx(8 * kStall).epsilon(0.01));
  CHECK(finding.culprit->thread == "slow");
  CHECK(finding.culprit->function == "sort_rows");
  CHECK_THAT(finding.fix, Contains("more evenly"));
}

TEST_CASE("an OpenMP team that sleeps at once is no stop-the-world pause") {
  Stage stage;
  std::vector<Stage::Actor> team = {stage.actor("quick"), stage.actor("quick"), stage.actor("slow")};
  stage.loop_with([&] {
    for (auto& mate : team) mate.off_cpu(stage.main.now - mate.now).in_kernel(20 * kUs);
    team.back().computes(kStall, {"sort_rows()", "@libgomp.so.1"});
    stage.main.off_cpu(kStall + kWakeUp);
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "host_compute");
  CHECK(finding.culprit->function == "sort_rows");
}

TEST_CASE("a wait that the driver's thread ends is a wait for the GPU") {
  Stage stage;
  auto handler = stage.actor("cuda-EvtHandlr");
  for (int step = 0; step < 100; ++step) {
    const Ns done = stage.main.launch(2 * kMs).end + 500 * kUs;
    handler.blocked_in("poll", done - handler.now, {"@libcuda.so.1"});
    stage.main.blocked_in("sem_wait", done + kWakeUp - stage.main.now).woken_by(handler);
  }
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "sync_roundtrip");
  CHECK(finding.culprit->call == "sem_wait");
}

TEST_CASE("causes that strike together are linked, and others of the same cadence are not") {
  const int offset = GENERATE(0, 25);
  Stage stage;
  stage.loop(420, [&](int step) {
    if (step > 50 && step % 50 == 0) stage.main.blocked_in("fsync", kStall);
    if (step > 50 && step % 50 == offset) stage.main.computes(kStall / 2);
  });
  CHECK((why(top_finding(stage)).find("together with these stalls: computing on the CPU (70.0 ms)") !=
         std::string::npos) == (offset == 0));
}

}  // namespace gapscope::testing

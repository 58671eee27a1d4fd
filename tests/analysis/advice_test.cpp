#include "tests/analysis/analysed.h"

namespace gapscope::testing {
namespace {

using Catch::Contains;

const std::string kLoop = "/job/train.py:main:9";

std::string in_package(const std::string& frame) { return "/env/site-packages/" + frame + ":1"; }

Finding computing_in(const std::vector<std::string>& library_frames) {
  Stage::Stack stack;
  std::ranges::transform(library_frames, std::back_inserter(stack), in_package);
  stack.push_back(kLoop);
  Stage stage;
  stage.loop_with([&] { stage.main.seen_in(stack, kStall).computes(kStall); });
  return top_finding(stage);
}

// The workers are forked from the loop's line, so their stacks go on in the loader's.
Finding waiting_for_workers(int workers, uint32_t cpus) {
  const std::string loader = in_package("torch/utils/data/dataloader.py:__next__");
  const Stage::Stack loading = {"/job/data.py:denoise:5", "/usr/lib/python3.12/multiprocessing/process.py:_bootstrap:1",
                                in_package("torch/utils/data/dataloader.py:_get_iterator"), kLoop};
  Stage stage;
  stage.builder.trace().machine["cpu_count"] = int64_t{16};
  std::vector<Stage::Actor> all;
  for (int i = 1; i <= workers; ++i) {
    all.push_back(stage.actor("worker", Stage::kPid + i));
    all.back().seen_in(loading, kMs).computes(kMs).thread().allowed_cpus = cpus;
  }
  stage.loop_with([&] {
    for (Stage::Actor& worker : all) worker.at(stage.main.now).seen_in(loading, kStall).computes(kStall - kWakeUp);
    stage.main.seen_in({loader, kLoop}, kStall).blocked_in("poll", kStall, {}, "pipe:[1]").woken_by(all.front());
  });
  return top_finding(stage);
}

}  // namespace

TEST_CASE("advice names the setting of the framework that the stack shows") {
  const auto [frames, cause, setting] = GENERATE(table<std::vector<std::string>, std::string, std::string>({
      {{"torch/serialization.py:save"}, "file_io", "async_save"},
      {{"torch/serialization.py:load"}, "file_io", "mmap=True"},
      {{"torch/serialization.py:save", "lightning/pytorch/trainer/trainer.py:save_checkpoint"},
       "file_io",
       "every_n_train_steps"},
      {{"torch/serialization.py:save", "transformers/trainer.py:_save_checkpoint"}, "file_io", "save_steps"},
      {{"torch/_dynamo/convert_frame.py:compile_inner"}, "jit_compile", "dynamic=True"},
      {{"triton/compiler/compiler.py:compile", "triton/runtime/jit.py:run"}, "jit_compile", "tl.constexpr"},
      {{"triton/compiler/compiler.py:compile", "triton/runtime/jit.py:run", "torch/_inductor/compile_fx.py:compile_fx"},
       "jit_compile",
       "dynamic=True"},
      {{"triton/runtime/autotuner.py:_bench"}, "jit_compile", "autotune's key"},
      {{"jax/_src/compiler.py:backend_compile"}, "jit_compile", "JAX_LOG_COMPILES"},
      {{"cupy/cuda/compiler.py:compile_using_nvrtc"}, "jit_compile", "CUPY_CACHE_DIR"},
      {{"cupy/fft/_fft.py:_exec_fft"}, "driver_call", "get_plan_cache"},
      {{"torch/utils/data/_utils/fetch.py:fetch", "torch/utils/data/dataloader.py:__next__"},
       "input_wait",
       "has no workers"},
      {{"torch/utils/data/dataloader.py:_get_iterator"}, "input_wait", "persistent_workers"},
      {{"torch/utils/data/dataloader.py:__next__", "transformers/trainer.py:train"},
       "input_wait",
       "dataloader_num_workers"},
  }));
  const Finding finding = computing_in(frames);
  CHECK(finding.cause == cause);
  CHECK(finding.culprit->location == "/job/train.py:9");
  CHECK_THAT(finding.fix, Contains(setting));
  CHECK(finding.real_idle != true);
}

TEST_CASE("cuDNN's compiler is tied to attention only where the stack shows attention") {
  const bool attention = GENERATE(false, true);
  const std::string frame = attention ? "transformers/integrations/sdpa_attention.py:sdpa_attention_forward"
                                      : "torch/nn/modules/conv.py:forward";
  Stage stage;
  stage.loop_with([&] {
    stage.main.seen_in({in_package(frame), kLoop}, kStall).computes(kStall, {"f@libnvrtc.so.13"});
  });
  CHECK_THAT(top_finding(stage).fix, Contains(attention ? "enable_cudnn_sdp" : "cudnn.benchmark"));
}

TEST_CASE("importing a compiler is an import") {
  CHECK(
      computing_in({"torch/_dynamo/convert_frame.py:<module>", "<frozen importlib._bootstrap>:_find_and_load"}).cause ==
      "module_load");
}

TEST_CASE("workers that start once and never end are persistent already") {
  Stage stage;
  stage.loop(400, [&](int step) {
    const std::string frame =
        step == 200 ? "torch/utils/data/dataloader.py:_get_iterator" : "torch/utils/data/dataloader.py:__next__";
    if (step % 20 == 0) stage.main.seen_in({in_package(frame), kLoop}, kStall).computes(kStall);
  });
  CHECK_THAT(top_finding(stage).fix, !Contains("persistent_workers"));
}

TEST_CASE("more workers are advised only where they have CPUs to run on") {
  const Finding room = waiting_for_workers(2, 16);
  CHECK(room.culprit->location == "/job/data.py:5");
  CHECK_THAT(room.fix, Contains("now 2, and the job may use 16 CPUs") && !Contains("persistent_workers"));
  CHECK_THAT(waiting_for_workers(3, 4).fix, Contains("a higher num_workers cannot help"));
  CHECK_THAT(waiting_for_workers(6, 1).fix, Contains("affinity"));
}

TEST_CASE("unmapping a loader's batch is not a matter for malloc") {
  const bool shared = GENERATE(false, true);
  Stage stage;
  stage.loop_with([&] {
    stage.main.busy_in("munmap", kStall, {shared ? "at::MapAllocator::close()@libtorch_cpu.so" : "free@libc.so.6"});
  });
  CHECK_THAT(top_finding(stage).fix, Contains(shared ? "pin_memory" : "MALLOC_MMAP_THRESHOLD_"));
}

TEST_CASE("the lines behind slow launches get their true shares, however long a look at each takes") {
  Stage stage;
  const auto launches_from = [&](const std::string& line, Ns length, Ns look) {
    const Ns end = stage.main.now + length;
    stage.main.seen_in({line}, length, look);
    for (Ns pause = 0; stage.main.now < end; pause = (pause + 7 * kUs) % (19 * kUs)) {
      stage.main.launch(kUs);
      stage.main.now += 20 * kUs + pause;
    }
  };
  for (int step = 0; step < 40; ++step) {
    launches_from("/app/model.py:forward:7", 15 * kMs, 40 * kUs);
    launches_from("/app/train.py:main:20", 5 * kMs, kUs);
  }
  const Finding finding = top_finding(stage);
  REQUIRE(finding.cause == "launch_bound");
  REQUIRE(finding.lines.size() == 2);
  CHECK(finding.lines[0].location == "/app/model.py:7");
  CHECK(finding.lines[0].share == Approx(0.75).margin(0.05));
}

TEST_CASE("slow launches do not swallow the long stalls on their line") {
  Stage stage;
  stage.main.seen_in({"/app/train.py:main:20"}, 2 * kSecond);
  for (int step = 0; step < 30; ++step) {
    for (Ns launch = 0; launch < 1500; ++launch) {
      stage.main.launch(kUs);
      stage.main.now += 20 * kUs + launch * 7 % 19 * kUs;
    }
    stage.main.computes(12 * kMs);
  }
  const auto findings = analysed(stage).findings;
  REQUIRE(findings.size() >= 2);
  CHECK(findings[0].cause == "launch_bound");
  CHECK(findings[1].cause == "host_compute");
}

TEST_CASE("pinning gains the time by which the copies get shorter, though that is busy time") {
  constexpr uint64_t kBytes = 25'600'000;  // a millisecond's worth on PCIe 4
  Stage stage;
  stage.loop(
      100,
      [&](int) {
        GpuWork& copy = stage.main.launch(3 * kMs, "cudaMemcpyAsync", 0, 200 * kUs);
        copy.kind = WorkKind::kCopy;
        copy.direction = Direction::kToDevice;
        copy.pageable = true;
        copy.size = kBytes;
      },
      5 * kMs);
  const Finding finding = top_finding(stage);
  REQUIRE(finding.cause == "pageable_copy");
  CHECK(*finding.expected_gain == Approx(2.2 / 6).epsilon(0.05));
}

}  // namespace gapscope::testing

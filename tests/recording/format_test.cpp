#include <zstd.h>

#include <catch2/catch.hpp>
#include <random>

#include "collectors/support/error.h"
#include "tests/recording/made_up.h"
#include "tests/support/scratch.h"

namespace gapscope::testing {
namespace {

// Recorded on an H200, then cut short and stripped of folder names. Every later reader must make the same of it.
std::string sample_recording() {
  return read_file(GAPSCOPE_SOURCE_DIR "/tests/data/recordings/file-flush-v1.gapscope");
}

std::string file_of_records(const std::string& records) {
  std::string frame(ZSTD_compressBound(records.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), records.data(), records.size(), -5));
  const auto size = static_cast<uint32_t>(frame.size());
  return std::string(reinterpret_cast<const char*>(&size), sizeof size) + frame;
}

TEST_CASE("the sample of format 1 reads as it always did") {
  const Trace trace = load_bytes(sample_recording());
  CHECK(trace.warnings.empty());
  CHECK(trace.devices.at(0).name == "NVIDIA H200");
  CHECK(trace.devices.at(0).work.size() == 5921);
  CHECK(std::get<bool>(trace.machine.at("ecc_enabled")));
  const auto thread_named = [&](std::string_view name) {
    return *std::ranges::find_if(trace.threads, [&](const Thread& thread) { return trace[thread.name] == name; });
  };
  const OsCall close = std::ranges::max(thread_named("writer").os_calls, {}, [&](const OsCall& call) {
    return trace[call.name] == "fclose" ? call.length() : 0;
  });
  CHECK(trace[close.path].ends_with(".bin"));
  CHECK(trace[trace[close.stack].front().file].ends_with("result_files.cpp"));
  CHECK(trace[close.stack].front().line > 0);
  const Thread pipeline = thread_named("pipeline");
  const WaitEdge* wait = event_at(pipeline.edges, close.end - kMs);
  REQUIRE(wait != nullptr);
  CHECK(trace[trace[wait->by].name] == "writer");
}

// Recorded on an H100 with the CUPTI of CUDA 12.8, and stripped of folder names.
TEST_CASE("the sample with graphs timed by node, and new threads, reads as it always did") {
  const Trace trace = load_bytes(read_file(GAPSCOPE_SOURCE_DIR "/tests/data/recordings/graph-loop-v1.gapscope"));
  CHECK(trace.warnings.empty());
  CHECK(trace.devices.at(0).work.size() == 100 + 1000 + 1);  // whole graphs, nodes in a loop, and a copy
  const auto handler =
      std::ranges::find(trace.threads, "cuda-EvtHandlr", [&](const Thread& t) { return trace[t.name]; });
  REQUIRE(handler != trace.threads.end());
  const ThreadId creator = handler->birth() != nullptr ? handler->birth()->by : ThreadId::kNone;
  REQUIRE(creator != ThreadId::kNone);
  CHECK(trace[trace[creator].name] == "graphs");
}

TEST_CASE("a recording cut at any byte gives its whole blocks, or a one-line refusal") {
  MadeUp recording;
  const size_t first_block = recording.add(rec::Annotation{on_thread(1, 0, 1), "first"}).bytes().size();
  const std::string whole = recording.add(rec::Annotation{on_thread(1, 2, 3), "second"}, rec::Finish{}).bytes();
  for (size_t size = 0; size < first_block; ++size) CHECK_THROWS_AS(load_bytes(whole.substr(0, size)), FileError);
  for (size_t size = first_block; size < whole.size(); ++size) {
    const Trace trace = load_bytes(whole.substr(0, size));
    CHECK((trace.threads.at(0).ranges.size() == 1 && warns(trace, "is incomplete")));
  }
  CHECK(load_bytes(whole).warnings.empty());

  std::string damaged = whole;
  damaged[damaged.size() - 8] ^= 1;
  CHECK(warns(load_bytes(damaged), "damaged"));
}

TEST_CASE("a newer format is refused by its number") {
  std::string bytes = MadeUp().bytes();
  bytes[rec::kMagic.size()] = 2;
  CHECK_THROWS_WITH(load_bytes(bytes), Catch::Contains("format 2"));
}

TEST_CASE("unknown kinds and fields are skipped, and missing fields have their default") {
  using namespace std::string_literals;
  const std::string unknown_kind = "\x63\x05\x00\x01\x01\x14\x00\x07"s;  // at time 10
  const std::string longer = "\x0e\x08\x00\x01\x01\x0a\x02\x01x\x00\x09"s;
  const std::string shorter = "\x0e\x04\x00\x01\x01\x0a\x02"s;
  const Trace trace = load_bytes(MadeUp().bytes() + file_of_records(unknown_kind + longer + shorter));
  const auto& ranges = trace.threads.at(0).ranges;
  REQUIRE(ranges.size() == 2);
  CHECK((Interval(ranges[0]) == Interval{15, 17} && trace[ranges[0].name] == "x"));
  CHECK((Interval(ranges[1]) == Interval{20, 22} && trace[ranges[1].name].empty()));
}

// Mutated behind the checksum, where damage would otherwise stop. scripts/fuzz-recording goes much further.
TEST_CASE("mutated records give a trace that keeps the model's promises") {
  std::istringstream sample(sample_recording().substr(rec::file_header().size()));
  std::vector<std::string> blocks;
  rec::read_blocks(sample,
                   [&](std::string_view records) { return blocks.emplace_back(records.substr(0, 20'000)), true; });
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string records = blocks.at(random() % blocks.size());
    for (int i = 0; i < 20; ++i) records[random() % records.size()] = static_cast<char>(random());
    const Trace trace = load_bytes(MadeUp(round % 2 * kMs).bytes() + file_of_records(records));
    CHECK(std::ranges::all_of(trace.threads, [](const Thread& thread) {
      return std::ranges::is_sorted(thread.pauses, {}, &Pause::start) &&
             std::ranges::adjacent_find(thread.off_cpu, [](auto a, auto b) { return a.end > b.start; }) ==
                 thread.off_cpu.end();
    }));
  }
}

}  // namespace
}  // namespace gapscope::testing

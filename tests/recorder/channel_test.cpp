#include <sys/wait.h>

#include <catch2/catch.hpp>
#include <thread>

#include "probes/supervisor/owned_channel.h"
#include "tests/recorder/drain_only.h"

namespace gapscope::supervisor {
namespace {

TEST_CASE("each pen's records arrive once and in order, while others write") {
  constexpr uint32_t kPens = 4;
  constexpr int64_t kEach = 100'000;
  const OwnedChannel channel;
  ChannelReader reader(*channel);
  std::vector<std::jthread> writers;
  for (uint32_t tid = 0; tid < kPens; ++tid) {
    writers.emplace_back([&, tid] {
      rec::Pen pen;
      for (int64_t i = 0; i < kEach; ++i) pen.write(*channel, rec::Annotation{{1, tid, i, i}, "a range"});
    });
  }
  std::vector<int64_t> next(kPens);
  int64_t out_of_order = 0;
  for (int64_t seen = 0; seen < kPens * kEach; std::this_thread::yield()) {
    drain_only<rec::Annotation>(
        reader, [&](const auto& range) { out_of_order += range.start != next.at(range.tid)++, ++seen; });
  }
  CHECK(out_of_order == 0);
}

TEST_CASE("a full channel counts what it turns away, and recovers from a writer's death") {
  const OwnedChannel channel;
  ChannelReader reader(*channel);
  const pid_t child = fork();
  if (child == 0) {
    for (int64_t i = 0; i < int64_t{rec::Channel::kChunks} + 3; ++i)
      rec::Pen().write(*channel, rec::Faults{{1, 1, i, i}});
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  rec::Lost lost;
  drain_only<rec::Lost>(reader, [&](const rec::Lost& record) { lost = record; });
  CHECK(lost.count == 3);
  CHECK(lost.start == rec::Channel::kChunks);
  reader.reclaim();
  reader.drain([](const auto&) { FAIL("a record arrived twice"); });
  CHECK(rec::Pen().write(*channel, rec::Faults{}));
}

}  // namespace
}  // namespace gapscope::supervisor

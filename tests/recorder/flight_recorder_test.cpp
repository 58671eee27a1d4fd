#include "probes/supervisor/flight_recorder.h"

#include <catch2/catch.hpp>

#include "collectors/recording/recording.h"
#include "tests/support/scratch.h"

namespace gapscope::supervisor {
namespace {

constexpr Ns kTakeOff = 100 * kSecond;

// A GPU that is busy for 9 ms of every 10, on a made-up clock.
class Flight {
 public:
  explicit Flight(std::optional<uint64_t> max_bytes = {})
      : file_(outside::Descriptor(creat(path_.c_str(), 0600)), max_bytes), recorder_({50 * kMs, kSecond}, file_) {
    file_.add(rec::Session{{0, 0, kTakeOff, kTakeOff}});
    recorder_.add(rec::Gpu{{1}, 0, "uuid"});
  }

  void run(Ns time) {
    for (const Ns end = now_ + time; now_ < end;) kernel(9 * kMs), idle(kMs);
  }

  // Its record arrives when it has ended.
  void kernel(Ns time) {
    const Ns start = now_;
    idle(time);
    recorder_.add(rec::Work{{1, 0, start, now_}, {}, 0, 7, {}, 0, noise_ = noise_ * 6364136223846793005 + 1});
    busy += time;
  }

  void idle(Ns time) {
    for (const Ns end = now_ + time; now_ < end;) {
      now_ = std::min(end, next_turn_);
      if (now_ < next_turn_) break;
      recorder_.add(rec::CpuSample{{1, 1, now_, now_}});
      recorder_.advance(now_);
      file_.flush();
      next_turn_ += 200 * kMs;
    }
  }

  Trace land() {
    recorder_.finish();
    file_.flush();
    return load_recording(path_, {});
  }

  uint64_t size() const { return std::filesystem::file_size(path_); }

  Ns busy = 0;

 private:
  testing::Scratch scratch_;
  std::string path_ = scratch_.path("flight");
  RecordingFile file_;
  FlightRecorder recorder_;
  Ns now_ = kTakeOff;
  Ns next_turn_ = kTakeOff + 200 * kMs;
  uint64_t noise_ = 1;
};

Ns accounted_for(const Device& device) {
  const std::vector<Interval> summed(device.summaries.begin(), device.summaries.end());
  Ns busy = covered(subtract(merged({device.work.begin(), device.work.end()}), summed), kAllTime);
  for (const Summary& summary : device.summaries) busy += summary.busy_ns;
  return busy;
}

TEST_CASE("a block that would pass the size limit leaves room for the ending") {
  const testing::Scratch scratch;
  const std::string path = scratch.path("small");
  RecordingFile file(outside::Descriptor(creat(path.c_str(), 0600)), 10'000);
  file.add(rec::Session{{0, 0, kTakeOff, kTakeOff}});
  file.flush();
  for (uint64_t i = 0; i < 5000; ++i)
    file.add(rec::Work{{1, 0, kTakeOff, kTakeOff}, {}, 0, 7, {}, 0, i * 0x9e3779b97f4a7c15});
  file.finish(kTakeOff);
  CHECK(std::filesystem::file_size(path) <= 10'000);
  CHECK(load_recording(path, {}).warnings == std::vector{std::string(kEndedEarly)});
}

TEST_CASE("an hour's flight keeps the second on each side of its one stall") {
  Flight flight;
  flight.run(1800 * kSecond);
  flight.idle(80 * kMs);
  flight.run(1800 * kSecond);
  const Trace trace = flight.land();
  const Device& device = trace.devices.at(0);
  REQUIRE(device.summaries.size() == 2);
  CHECK(Interval(device.summaries[0]) == Interval{0, 1799 * kSecond - kMs});
  CHECK(device.summaries[1].start == 1801 * kSecond + 80 * kMs);
  CHECK(device.work.size() == Approx(201).margin(1));
  CHECK(accounted_for(device) == flight.busy);
  CHECK(flight.size() < 30'000);
}

TEST_CASE("a gap under the threshold is only summed up") {
  Flight flight;
  flight.run(10 * kSecond);
  flight.idle(48 * kMs);
  flight.run(10 * kSecond);
  const Trace trace = flight.land();
  CHECK(trace.devices.at(0).work.empty());
  CHECK(accounted_for(trace.devices.at(0)) == flight.busy);
}

TEST_CASE("a kernel that outlasts the flight recorder's memory is busy time") {
  Flight flight;
  flight.run(10 * kSecond);
  flight.kernel(100 * kSecond);
  flight.run(10 * kSecond);
  CHECK(accounted_for(flight.land().devices.at(0)) == flight.busy);
}

TEST_CASE("of a very long stall, the beginning and the end are kept") {
  Flight flight;
  flight.run(10 * kSecond);
  flight.idle(600 * kSecond);
  flight.run(10 * kSecond);
  const Trace trace = flight.land();
  CHECK(trace.threads.at(0).samples.size() == Approx(5 * (1 + 30 + 1 + 2)).margin(2));
  CHECK(trace.devices.at(0).summaries.size() == 3);
  CHECK(accounted_for(trace.devices.at(0)) == flight.busy);
}

TEST_CASE("near its size limit a flight recorder keeps totals only, and invents no idle time") {
  Flight flight(100'000);
  for (int stall = 0; stall < 100; ++stall) flight.run(3 * kSecond), flight.idle(80 * kMs);
  flight.run(kSecond);
  const Trace trace = flight.land();
  CHECK(flight.size() <= 100'000);
  CHECK(trace.warnings.at(0).find("only totals") != std::string::npos);
  CHECK(accounted_for(trace.devices.at(0)) == flight.busy);
}

}  // namespace
}  // namespace gapscope::supervisor

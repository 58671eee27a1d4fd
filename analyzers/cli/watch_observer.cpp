#include "analyzers/cli/watch_observer.h"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <malloc.h>
#include <sched.h>

#include <condition_variable>
#include <deque>
#include <sstream>
#include <thread>

#include "analyzers/cli/output.h"
#include "analyzers/diagnose/pipeline/analyze.h"
#include "analyzers/render/json/report_json.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"
#include "analyzers/watch/archive.h"
#include "analyzers/watch/metrics.h"
#include "analyzers/watch/watch_words.h"
#include "collectors/recording/recording.h"
#include "collectors/support/subprocess.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;
using supervisor::Capture;

constexpr Ns kMetricsPeriod = 5 * kSecond;
constexpr size_t kGapsInWatchReport = 100;
constexpr size_t kMostWaitingTasks = 1000;  // if the disk or the terminal hangs, the rest are dropped

class WatchObserver : public supervisor::Observer {
 public:
  WatchObserver(const supervisor::Settings& settings, const WatchOutputs& outputs)
      : settings_(settings),
        outputs_(outputs),
        archive_(outputs.folder, outputs.max_bytes),
        worker_([this] { work(); }) {}
  WatchObserver(const WatchObserver&) = delete;
  WatchObserver& operator=(const WatchObserver&) = delete;
  ~WatchObserver() override { stop(); }

  bool is_busy() const override { return captures_waiting_ > 0; }

  void add(Capture capture) override {
    constexpr int kMostCaptures = 4;
    if (captures_waiting_ >= kMostCaptures) return;
    // The count falls when the task is gone, whether it ran or not.
    ++captures_waiting_;
    const std::shared_ptr<Capture> shared(new Capture(std::move(capture)), [this](Capture* done) {
      delete done;
      --captures_waiting_;
    });
    post([this, shared] { examine(*shared); });
  }

  void add(const supervisor::Pulse& pulse) override {
    post([this, pulse] {
      ledger_.add_time(pulse.length, pulse.launches, pulse.utilisation);
      if (ledger_.totals().watched >= metrics_due_) update_metrics(true);
    });
  }

  void resume(int64_t stall) override {
    post([this, stall] {
      const std::optional<Examined> look = std::exchange(first_look_, std::nullopt);
      if (const auto news = ledger_.add_resumption(stall, look ? &look->report : nullptr))
        announce(*news, look ? &*look : nullptr);
    });
  }

  void finish() override {
    post([this] {
      say(watch_summary(ledger_.totals()) +
          (saved_ > 0 ? fmt::format(" Saved {} in {}.", count_text(saved_, "report"), outputs_.folder.string()) : ""));
      update_metrics(false);
    });
    stop();
  }

 private:
  struct Examined {
    Report report;
    outside::Descriptor recording;
  };

  void post(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    if (tasks_.size() < kMostWaitingTasks || !task) tasks_.push_back(std::move(task));
    posted_.notify_one();
  }

  void stop() {
    if (!worker_.joinable()) return;
    post(nullptr);
    worker_.join();
  }

  void work() {
    const sched_param no_priority{};
    sched_setscheduler(0, SCHED_BATCH, &no_priority);
    for (;;) {
      std::unique_lock lock(mutex_);
      posted_.wait(lock, [this] { return !tasks_.empty(); });
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      if (!task) return;
      try {
        task();
      } catch (const std::exception& error) {
        if (std::exchange(last_error_, error.what()) != error.what()) say(last_error_ + ". The job is still watched.");
      }
    }
  }

  void examine(Capture& capture) {
    append_symbols(capture.recording.path(), UINT64_MAX, settings_.with_source);
    Examined examined{analyze(load_recording(capture.recording.path(), {1}), {.most_gaps = kGapsInWatchReport}),
                      std::move(capture.recording)};
    malloc_trim(0);
    const bool is_look = capture.reason == Capture::Reason::kStandstill;
    const auto slowed_to =
        capture.reason == Capture::Reason::kSlowdown ? std::optional(capture.share_of_usual_pace) : std::nullopt;
    const auto news = is_look ? ledger_.add_look(examined.report, capture.quiet_for)
                              : ledger_.add_burst(examined.report, capture.launches_a_second, slowed_to);
    if (news) announce(*news, &examined);
    if (is_look && !first_look_) first_look_ = std::move(examined);
  }

  void announce(const News& news, const Examined* evidence) {
    const std::tm now = fmt::localtime(std::time(nullptr));
    std::vector<std::string> lines = news_lines(news);
    lines.front().insert(0, fmt::format("{:%H:%M:%S} ", now));
    for (const std::string& line : lines) say(line);
    metrics_due_ = 0;
    if (news.findings.empty()) return;
    // With the supervisor's pid, since many jobs may share the folder.
    const std::string name = fmt::format("{:%Y%m%d-%H%M%S}-{}-{}{}", now, getppid(), news.kind,
                                         outputs_.rank ? fmt::format(".rank{}", *outputs_.rank) : "");
    Report report = evidence->report;
    report.trace = name + ".gapscope";
    std::ostringstream json;
    write_json(report, json);
    say("  More: gapscope analyze " + shell_quoted(archive_.keep(name, json.str(), evidence->recording.path())));
    ++saved_;
  }

  void update_metrics(bool running) {
    metrics_due_ = ledger_.totals().watched + kMetricsPeriod;
    if (outputs_.metrics.empty()) return;
    std::map<std::string, std::string> labels{{"program", fs::path(settings_.command.front()).filename()},
                                              {"file", outputs_.metrics.stem()}};
    if (outputs_.rank) labels["rank"] = std::to_string(*outputs_.rank);
    Output(outputs_.metrics.string(), {}).write([&](std::ostream& out) {
      write_metrics(ledger_.totals(), running, labels, out);
    });
  }

  void say(const std::string& line) const {
    settings_.tell(outputs_.rank ? fmt::format("rank {}: {}", *outputs_.rank, line) : line);
  }

  const supervisor::Settings& settings_;
  const WatchOutputs outputs_;

  // The worker's own.
  Ledger ledger_;
  Archive archive_;
  std::optional<Examined> first_look_;  // at the standstill that is under way
  Ns metrics_due_ = 0;
  int64_t saved_ = 0;
  std::string last_error_;

  std::atomic<int> captures_waiting_ = 0;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;  // an empty one ends the worker
  std::thread worker_;
};

}  // namespace

std::shared_ptr<supervisor::Observer> make_watch_observer(const supervisor::Settings& settings,
                                                          const WatchOutputs& outputs) {
  return std::make_shared<WatchObserver>(settings, outputs);
}

}  // namespace gapscope

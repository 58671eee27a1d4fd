#include "probes/supervisor/inquiries.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "probes/outside/proc.h"

namespace gapscope::supervisor {
namespace {

using State = rec::Inquiry::State;

// Beyond the time asked for. The supervisor may be in a look of its own, or answering someone else.
constexpr int64_t kPatienceWithSupervisor = 30'000 * rec::kMillisecond;

// The path of the channel of the nearest supervisor above the process; empty if there is none.
std::string channel_above(uint32_t pid) {
  for (; pid > 1; pid = outside::status_of(pid, pid).parent) {
    for (const uint32_t descriptor : outside::numbers_in(fmt::format("/proc/{}/fd", pid))) {
      if (outside::descriptor_path(pid, descriptor).starts_with(std::string("/memfd:") + rec::kChannelName))
        return fmt::format("/proc/{}/fd/{}", pid, descriptor);
    }
  }
  return "";
}

bool is_alive(uint32_t pid) { return pid != 0 && outside::exists(pid, pid); }

}  // namespace

Inquiries::Inquiries(rec::Channel& channel) : inquiry_(channel.inquiry) {
  inquiry_.answerer = static_cast<uint32_t>(getpid());
}

std::optional<Question> Inquiries::open_question() {
  const State state = inquiry_.state;
  if (state != State::kAnswered) answer_ = outside::Descriptor();
  return state == State::kAsked ? std::optional(Question{inquiry_.duration, inquiry_.with_source}) : std::nullopt;
}

void Inquiries::answer(outside::Descriptor recording) {
  answer_ = std::move(recording);
  inquiry_.descriptor = answer_.get();
  inquiry_.state = State::kAnswered;
}

outside::Descriptor ask_supervisor(const std::vector<uint32_t>& pids, const Question& question) {
  const std::string path = channel_above(pids.front());
  const bool all_have_it =
      !path.empty() && std::ranges::all_of(pids, [&](uint32_t pid) { return channel_above(pid) == path; });
  rec::Channel* channel = all_have_it ? rec::map_channel(path.c_str()) : nullptr;
  if (channel == nullptr || (!channel->watching && outside::may_read(pids.front()))) return outside::Descriptor();
  rec::Inquiry& inquiry = channel->inquiry;
  const int64_t give_up = rec::clock_now() + question.duration + kPatienceWithSupervisor;
  const auto wait_until = [&](const auto& condition) {
    while (is_alive(inquiry.answerer) && rec::clock_now() < give_up) {
      if (condition()) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
  };
  const auto take_turn = [&] {
    uint32_t other = inquiry.asker;
    return !is_alive(other) && inquiry.state != State::kAsked &&
           inquiry.asker.compare_exchange_strong(other, static_cast<uint32_t>(getpid()));
  };
  if (!wait_until(take_turn)) return outside::Descriptor();
  inquiry.duration = question.duration;
  inquiry.with_source = question.with_source;
  inquiry.state = State::kAsked;
  outside::Descriptor recording;
  if (wait_until([&] { return inquiry.state == State::kAnswered; })) {
    const std::string answer = fmt::format("/proc/{}/fd/{}", inquiry.answerer.load(), inquiry.descriptor);
    recording = outside::Descriptor(open(answer.c_str(), O_RDWR | O_CLOEXEC));
    inquiry.state = State::kNone;
  }
  inquiry.asker = 0;
  return recording;
}

}  // namespace gapscope::supervisor

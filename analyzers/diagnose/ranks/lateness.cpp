#include "analyzers/diagnose/ranks/lateness.h"

#include <cmath>

#include "analyzers/report/words/quantities.h"
#include "collectors/support/shares.h"
#include "collectors/support/statistics.h"

namespace gapscope::ranks {
namespace {

// Ranks that are in step still arrive this far apart.
constexpr Ns kOrdinarySkew = 250 * kUs;
// Among a rank's collectives in other communicators, which keeps the search linear.
constexpr uint32_t kMostLookedBack = 512;

Meeting::Seat last_to_come(const Job& job, const Meeting& meeting) {
  return *std::min_element(meeting.seats.begin(), meeting.seats.end(), [&](const auto& a, const auto& b) {
    return std::pair{job.at(a).length, a.member} < std::pair{job.at(b).length, b.member};
  });
}

// Ranks come late to one communicator because they were kept waiting in another.
std::optional<int32_t> meeting_that_held(const Job& job, const std::vector<Meeting::Seat>& lasts,
                                         const Meeting::Seat& seat, Ns lateness) {
  const Attendance& late = job.at(seat);
  std::optional<int32_t> longest;
  Ns longest_wait = lateness / 2;
  for (uint32_t back = 1; back <= std::min(seat.attendance, kMostLookedBack); ++back) {
    const Attendance& earlier = job.at({seat.member, seat.attendance - back});
    if (earlier.group == late.group) break;  // there all were in step
    if (earlier.meeting < 0 || earlier.end > late.end - late.length) continue;
    if (const Ns wait = earlier.length - job.at(lasts[earlier.meeting]).length; wait > longest_wait) {
      longest_wait = wait;
      longest = earlier.meeting;
    }
  }
  return longest;
}

// The finding behind the idle time that the latecomer had and the others did not.
int32_t finding_behind(const Job& job, const Meeting& meeting, const Meeting::Seat& last, Ns lateness) {
  std::vector<Ns> usual;
  for (const auto& seat : meeting.seats) {
    if (seat.member != last.member) usual.push_back(job.at(seat).idle_before);
  }
  // A stall delays the rank's collectives in this communicator, even if it struck before those of another.
  const Attendance* idlest = &job.at(last);
  for (uint32_t back = 1; back <= std::min(last.attendance, kMostLookedBack); ++back) {
    const Attendance& earlier = job.at({last.member, last.attendance - back});
    if (earlier.group == job.at(last).group) break;
    if (earlier.idle_before > idlest->idle_before) idlest = &earlier;
  }
  return (idlest->idle_before - median(std::move(usual))) * 2 >= lateness ? idlest->finding : -1;
}

}  // namespace

Lateness find_lateness(const Job& job) {
  constexpr int kMostHops = 4;
  Lateness lateness{.waited = std::vector<Ns>(job.members.size()),
                    .waits = std::vector<std::vector<Interval>>(job.members.size())};
  std::vector<Meeting::Seat> lasts;
  lasts.reserve(job.meetings.size());
  for (const Meeting& meeting : job.meetings) lasts.push_back(last_to_come(job, meeting));

  for (size_t index = 0; index < job.meetings.size(); ++index) {
    const Meeting& meeting = job.meetings[index];
    const Ns shortest = job.at(lasts[index]).length;
    Delay delay;
    std::vector<Ns> waits;
    for (const auto& seat : meeting.seats) {
      if (seat.member == lasts[index].member) continue;
      waits.push_back(job.at(seat).length - shortest);
      delay.waited += waits.back();
      delay.exposed += std::min(waits.back(), job.at(seat).alone);
    }
    delay.typical = median(std::move(waits));
    if (delay.typical < kOrdinarySkew) continue;

    size_t root = index;
    delay.finding = finding_behind(job, meeting, lasts[root], delay.typical);
    for (int hop = 0; hop < kMostHops && delay.finding < 0; ++hop) {
      const auto held = meeting_that_held(job, lasts, lasts[root], delay.typical);
      if (!held) break;
      root = *held;
      delay.finding = finding_behind(job, job.meetings[root], lasts[root], delay.typical);
    }
    // Profilers start at different moments, which makes one rank late for the first collective. Ranks also warm up at
    // their own pace.
    delay.culprit = lasts[root].member;
    if (lasts[root].attendance == 0 && delay.finding < 0) {
      if (!lateness.left_out || delay.typical > lateness.left_out->typical) lateness.left_out = delay;
      continue;
    }
    if (const auto& warm_up = job.members[lasts[root].member].device->warm_up;
        warm_up && job.at(lasts[root]).end <= warm_up->end_ns)
      continue;
    delay.removable = std::llround(share_of(delay.exposed, delay.waited) * static_cast<double>(delay.typical));
    if (const Ns idle = job.at(lasts[root]).idle_before; is_most_of(idle, delay.removable))
      delay.removable = std::min(delay.removable, idle);
    delay.passed_on = root != index;
    delay.arrival = job.at(lasts[root]).end - job.at(lasts[root]).length;
    lateness.delays.push_back(delay);
    for (const auto& seat : meeting.seats) {
      const Attendance& own = job.at(seat);
      lateness.waited[seat.member] += own.length - shortest;
      lateness.waits[seat.member].push_back({own.end - own.length, own.end - shortest});
    }
  }
  return lateness;
}

}  // namespace gapscope::ranks

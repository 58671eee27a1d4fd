#include "analyzers/diagnose/ranks/match.h"

#include <fmt/core.h>

#include <set>

#include "analyzers/diagnose/ranks/align.h"
#include "collectors/support/error.h"
#include "collectors/support/parallel.h"

namespace gapscope::ranks {
namespace {

using NameIds = std::map<std::string, uint32_t>;

uint32_t id_of(NameIds& ids, const std::string& name) { return ids.try_emplace(name, ids.size()).first->second; }

void add_series(const CollectiveSeries& series, uint32_t group, uint32_t kind, Member& member) {
  const size_t count = series.end_ns.size();
  const auto sound = [&](const std::vector<int64_t>& values, int64_t low, int64_t high) {
    return values.size() == count &&
           std::all_of(values.begin(), values.end(), [&](auto v) { return v >= low && v <= high; });
  };
  constexpr Ns kDay = kSecond * 3600 * 24;
  if (!sound(series.end_ns, -kForever, kForever) || !sound(series.length_ns, 0, kDay) ||
      !sound(series.alone_ns, 0, kDay) || !sound(series.idle_before_ns, 0, kForever) ||
      !sound(series.finding, -1, std::ssize(member.report->findings) - 1)) {
    throw UserError(fmt::format("the report of {} is damaged: its collectives make no sense", member.report->trace));
  }
  for (size_t i = 0; i < count; ++i) {
    member.attendances.push_back({series.end_ns[i], series.length_ns[i], series.alone_ns[i], series.idle_before_ns[i],
                                  static_cast<int32_t>(series.finding[i]), -1, group, kind});
  }
}

std::vector<Member> members_of(std::span<const Report> reports) {
  std::vector<Member> members;
  NameIds groups;
  NameIds kinds;
  for (const Report& report : reports) {
    for (const DeviceSummary& device : report.devices) {
      std::string label = label_of_rank(report);
      if (device.rank) {
        label = fmt::format("rank {}", *device.rank);
      } else if (report.devices.size() > 1) {
        label =
            reports.size() > 1 ? fmt::format("device {} of {}", device.id, label) : fmt::format("device {}", device.id);
      }
      const int64_t id = reports.size() > 1 ? std::ssize(members) : device.id;
      Member& member = members.emplace_back(Member{&report, &device, id, label});
      for (const CollectiveSeries& series : report.collectives) {
        if (series.device == device.id)
          add_series(series, id_of(groups, series.group), id_of(kinds, series.name), member);
      }
      std::stable_sort(member.attendances.begin(), member.attendances.end(),
                       [](const Attendance& a, const Attendance& b) { return a.end < b.end; });
    }
  }
  return members;
}

// A member's attendances in one communicator.
struct Roll {
  uint32_t member = 0;
  std::vector<uint32_t> attendances;
};

Endings endings_of(const Job& job, const Roll& roll) {
  std::vector<Ending> endings;
  endings.reserve(roll.attendances.size());
  for (const uint32_t index : roll.attendances) {
    const Attendance& attendance = job.at({roll.member, index});
    endings.push_back({attendance.end, attendance.kind});
  }
  return Endings(std::move(endings));
}

struct ClockLink {
  uint32_t reference;
  uint32_t other;
  Ns offset;
};

// Matches the rolls against the longest, and returns those that did not line up with it.
std::vector<Roll> match_with_longest(Job& job, std::vector<Roll> rolls, std::vector<ClockLink>& links, unsigned jobs) {
  const auto longest = std::max_element(rolls.begin(), rolls.end(), [](const Roll& a, const Roll& b) {
    return a.attendances.size() < b.attendances.size();
  });
  const Roll reference = std::move(*longest);
  rolls.erase(longest);
  const Endings endings = endings_of(job, reference);
  std::vector<std::optional<Alignment>> alignments(rolls.size());
  parallel_for(rolls.size(), jobs, [&](size_t i) { alignments[i] = align(endings, endings_of(job, rolls[i])); });

  std::vector<Meeting> meetings(reference.attendances.size());
  std::vector<Roll> rest;
  for (size_t i = 0; i < rolls.size(); ++i) {
    if (!alignments[i]) {
      rest.push_back(std::move(rolls[i]));
      continue;
    }
    links.push_back({reference.member, rolls[i].member, alignments[i]->offset});
    for (const auto& [ours, theirs] : alignments[i]->pairs) {
      meetings[ours].seats.push_back({rolls[i].member, rolls[i].attendances[theirs]});
    }
    alignments[i].reset();
  }
  for (size_t i = 0; i < meetings.size(); ++i) {
    if (meetings[i].seats.empty()) continue;
    meetings[i].seats.push_back({reference.member, reference.attendances[i]});
    for (const auto& seat : meetings[i].seats) {
      job.members[seat.member].attendances[seat.attendance].meeting = static_cast<int32_t>(job.meetings.size());
    }
    job.meetings.push_back(std::move(meetings[i]));
  }
  return rest;
}

// Spreads the first member's clock along the links.
void set_clock_offsets(Job& job, const std::vector<ClockLink>& links) {
  if (job.members.empty()) return;
  job.members.front().clock_offset = 0;
  for (bool spread = true; spread;) {
    spread = false;
    for (const ClockLink& link : links) {
      auto& ours = job.members[link.reference].clock_offset;
      auto& theirs = job.members[link.other].clock_offset;
      if (ours.has_value() == theirs.has_value()) continue;
      const Ns offset = ours ? *ours + link.offset : *theirs - link.offset;
      (ours ? theirs : ours) = std::clamp(offset, -kForever, kForever);
      spread = true;
    }
  }
}

}  // namespace

std::string label_of_rank(const Report& report) {
  const auto rank = report.devices.size() == 1 && report.devices[0].rank ? report.devices[0].rank : report.rank;
  return rank ? fmt::format("rank {}", *rank) : report.trace;
}

Job match_collectives(std::span<const Report> reports, unsigned jobs) {
  Job job{members_of(reports)};
  std::map<uint32_t, std::vector<Roll>> groups;
  for (uint32_t member = 0; member < job.members.size(); ++member) {
    const auto& attendances = job.members[member].attendances;
    for (uint32_t i = 0; i < attendances.size(); ++i) {
      auto& rolls = groups[attendances[i].group];
      if (rolls.empty() || rolls.back().member != member) rolls.push_back({member});
      rolls.back().attendances.push_back(i);
    }
  }
  // Where traces name no communicators, those that miss one reference may share another. Each round costs a full pass.
  constexpr int kMostRounds = 8;
  std::vector<ClockLink> links;
  for (auto& [group, rolls] : groups) {
    for (int round = 0; round < kMostRounds && rolls.size() > 1; ++round) {
      rolls = match_with_longest(job, std::move(rolls), links, jobs);
    }
  }
  set_clock_offsets(job, links);
  return job;
}

}  // namespace gapscope::ranks

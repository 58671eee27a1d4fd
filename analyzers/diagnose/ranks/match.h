#pragma once

#include <span>

#include "analyzers/report/report.h"

namespace gapscope::ranks {

// One GPU's part in one collective.
struct Attendance {
  Ns end = 0;
  Ns length = 0;
  Ns alone = 0;
  Ns idle_before = 0;
  int32_t finding = -1;
  int32_t meeting = -1;  // an index into Job::meetings, if it was matched
  uint32_t group = 0;
  uint32_t kind = 0;
};

// One GPU of the job.
struct Member {
  const Report* report = nullptr;
  const DeviceSummary* device = nullptr;
  int64_t id = 0;  // of its device in the job's report; those of several traces are numbered anew
  std::string label;
  std::vector<Attendance> attendances;  // in order of their ends
  std::optional<Ns> clock_offset;       // to the first member's clock

  std::optional<int64_t> rank() const { return device->rank ? device->rank : report->rank; }
};

// One collective, on all the members that it was found on.
struct Meeting {
  struct Seat {
    uint32_t member;
    uint32_t attendance;
  };
  std::vector<Seat> seats;
};

struct Job {
  std::vector<Member> members;  // every device of every report, in order
  std::vector<Meeting> meetings;

  const Attendance& at(const Meeting::Seat& seat) const { return members[seat.member].attendances[seat.attendance]; }
};

// "rank 3", or else the name of its trace.
std::string label_of_rank(const Report& report);

// The result does not depend on `jobs`. Throws UserError if a report's collectives are damaged.
Job match_collectives(std::span<const Report> reports, unsigned jobs);

}  // namespace gapscope::ranks

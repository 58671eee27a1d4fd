#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "probes/channel/pen.h"
#include "probes/cupti/library.h"

namespace gapscope::cupti {

// CUPTI stamps records with the wall clock, which differs from ours by an offset that changes only when it is set.
class ClockMap {
 public:
  // Takes a fresh pair of readings.
  void observe(const Library& library);
  int64_t ours(uint64_t theirs) const;

 private:
  int64_t offset_ = 0;
  int64_t earlier_offset_ = 0;
  int64_t now_ = 0;
};

// Turns CUPTI's activity records into ours. For one thread.
class Translator {
 public:
  Translator(const Library& library, rec::Channel& channel);

  // How far a buffer has been read while CUPTI still had it.
  struct Progress {
    std::vector<bool> written;        // for each record
    std::optional<uint32_t> overdue;  // the name of work in it that has not finished; 0 if that is not known
  };

  // Leaves out what began before `from`.
  void translate(std::span<uint8_t> buffer, int64_t from, const Progress& progress);

  // For the copy of a buffer that CUPTI still has.
  void translate_early(std::span<uint8_t> copy, int64_t from, Progress& progress);

  void say_overdue(uint32_t name);

  // Reports what CUPTI has dropped since the last call.
  void count_dropped();

  bool saw_graphs() const { return saw_graphs_; }

  // Says that no record of this process is still to come.
  void finish();

 private:
  struct CallName {
    uint32_t text = 0;
    bool polls = false;
  };

  // Returns the last.
  const CUpti_Activity* for_each_record(std::span<uint8_t> buffer, int64_t from, const auto& visit);
  std::optional<uint32_t> name_of_unfinished(std::span<const uint8_t> rest) const;
  void check_layout(const CUpti_Activity& activity);  // throws Unavailable
  void add_overhead(const CUpti_Activity& activity);
  // These return false for a record that is not finished.
  bool add(const CUpti_Activity& activity);
  bool add_call(const CUpti_ActivityAPI& activity, CUpti_CallbackDomain domain);
  bool add_work(const auto& activity, rec::Work work);
  void end_polling();
  uint32_t text_id(std::string_view text);
  CallName call_name(CUpti_CallbackDomain domain, CUpti_CallbackId id);

  const Library& library_;
  rec::Channel& channel_;
  rec::Pen pen_;
  ClockMap clock_;
  rec::Event self_;
  std::map<std::string, uint32_t, std::less<>> texts_;
  std::unordered_map<uint64_t, CallName> call_names_;
  std::unordered_map<const char*, uint32_t> names_by_address_;
  std::set<uint32_t> devices_;
  std::map<CUpti_ActivityKind, int> checked_;
  rec::ApiCall polling_;       // a run of the same query, kept as one call
  Progress* early_ = nullptr;  // while a copy is read
  bool saw_collective_ = false;
  bool saw_graphs_ = false;
  bool told_of_graphs_ = false;
  int64_t from_ = 0;
  int64_t latest_time_ = 0;
  int64_t complete_until_ = 0;
};

}  // namespace gapscope::cupti

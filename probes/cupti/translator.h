#pragma once

#include <map>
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

  // What has been written of each record of a buffer.
  enum class Written : uint8_t { kNothing, kThatItIsOverdue, kAll };
  using Progress = std::vector<Written>;

  // Leaves out what began before `from`.
  void translate(std::span<uint8_t> buffer, int64_t from, const Progress& progress = {});

  // For the copy of a buffer that CUPTI still has.
  void translate_early(std::span<uint8_t> copy, int64_t from, Progress& progress);

  // Reports what CUPTI has dropped since the last call.
  void count_dropped();

  // Says that no record of this process is still to come.
  void finish();

 private:
  struct CallName {
    uint32_t text = 0;
    bool polls = false;
  };

  void for_each_record(std::span<uint8_t> buffer, int64_t from, const auto& visit);
  void add(const CUpti_Activity& activity);
  void add_call(const CUpti_ActivityAPI& activity, CUpti_CallbackDomain domain);
  void add_overhead(const CUpti_Activity& activity);
  void add_work(const auto& activity, rec::Work work);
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
  std::set<uint32_t> devices_;
  rec::ApiCall polling_;      // a run of the same query, kept as one call
  Written* early_ = nullptr;  // of the record in hand, while a copy is read
  bool saw_collective_ = false;
  bool told_of_graphs_ = false;
  int64_t from_ = 0;
  int64_t latest_time_ = 0;
  int64_t complete_until_ = 0;
};

}  // namespace gapscope::cupti

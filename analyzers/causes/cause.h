// A cause is one file in definitions/. The build makes its enumerator from the file's name: file_io.cpp is
// Cause::kFileIo, and defines definitions::kFileIo.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>

#include "analyzers/causes/cause_list.h"

namespace gapscope {

#define GAPSCOPE_ENUMERATOR(name) name,
enum class Cause : uint8_t { GAPSCOPE_FOR_EACH_CAUSE(GAPSCOPE_ENUMERATOR) };
#undef GAPSCOPE_ENUMERATOR

enum class Confidence : uint8_t { kLow, kMedium, kHigh };

// All that we say about a cause or an observation in general. `explain`, the reports and the docs draw on it.
struct Topic {
  std::string_view id;
  std::string_view title;
  std::string_view meaning;
  std::string_view recognised;
  std::string_view look_alikes;
  std::string_view fix;  // where no rule in diagnose/advice knows better
};

// Where the delay arises. `explain` lists the causes in this order. No change to the program removes one of kTrace.
enum class Origin : uint8_t { kHost, kDriver, kDevice, kTrace };

// The time lost to a cause makes one finding for each culprit thread, one for each process, or just one.
enum class ChargedTo : uint8_t { kThread, kProcess, kNobody };

// The passes (diagnose/passes) that may replace the cause first given to a slice.
enum class Renamer : uint8_t {
  kStoppedWorld,  // other threads were paused too
  kAwaitedWork,   // it is how a worker makes the input that the program waits for
  kTask,          // it is part of something larger, such as a compilation
  kLog,           // the program's log says what the time was for
  kLostRecords,   // the trace is incomplete, so the gap may not be real
  kPattern,       // many gaps together show what one cannot
};

class Renamers {
 public:
  constexpr Renamers(std::initializer_list<Renamer> all = {}) {
    for (const Renamer one : all) bits_ |= 1U << static_cast<int>(one);
  }
  constexpr bool contains(Renamer one) const { return (bits_ >> static_cast<int>(one) & 1) != 0; }

 private:
  unsigned bits_ = 0;
};

struct CauseDefinition {
  Topic topic;
  Origin origin = Origin::kHost;
  ChargedTo charged_to = ChargedTo::kThread;
  Renamers renamed_by = {};  // NOLINT(readability-redundant-member-init): so a definition may leave it out

  // The evidence where the trace shows the cause outright. It may name the {launcher}, the {culprit}, its {call} and
  // the {waiter} before it.
  std::string_view seen;
  // For a cause that any thread can have: what stands before "on another thread" in a finding's title.
  std::string_view located_title;
  // What the report leads with if most of the idle time has this cause.
  std::string_view headline;

  double normal_share = 0;            // of the span: any healthy program may lose up to this much to it
  bool comes_in_swarms = false;       // it makes many tiny gaps, so no rhythm is looked for
  bool counts_however_short = false;  // even microseconds of it are not normal launch cost
  bool leads_however_short = false;   // and it also gets the unexplained time around it
  bool holds_all_threads = false;
};

namespace definitions {
#define GAPSCOPE_DECLARATION(name) extern const CauseDefinition name;
GAPSCOPE_FOR_EACH_CAUSE(GAPSCOPE_DECLARATION)
#undef GAPSCOPE_DECLARATION
}  // namespace definitions

#define GAPSCOPE_ADDRESS(name) &definitions::name,
inline constexpr const CauseDefinition* kCauseDefinitions[] = {GAPSCOPE_FOR_EACH_CAUSE(GAPSCOPE_ADDRESS)};
#undef GAPSCOPE_ADDRESS
constexpr size_t kCauseCount = std::size(kCauseDefinitions);

inline const CauseDefinition& definition_of(Cause cause) { return *kCauseDefinitions[static_cast<size_t>(cause)]; }
inline const Topic& topic_of(Cause cause) { return definition_of(cause).topic; }
inline std::string_view id_of(Cause cause) { return topic_of(cause).id; }
inline bool may_rename(Renamer renamer, Cause cause) { return definition_of(cause).renamed_by.contains(renamer); }

// Present in any healthy program.
inline bool is_routine(Cause cause) { return definition_of(cause).normal_share > 0; }

std::span<const Topic> cause_topics();

// Nothing for an id that this version does not know, as a later one's report may have.
std::optional<Cause> cause_named(std::string_view id);

constexpr std::string_view name_of(Confidence confidence) {
  return confidence == Confidence::kHigh ? "high" : confidence == Confidence::kMedium ? "medium" : "low";
}

}  // namespace gapscope

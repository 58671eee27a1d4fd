// What each thread called: CUDA, libc with stacks and paths, and CPU samples.
#include <numeric>

#include "collectors/nsys/tables.h"

namespace gapscope::nsys {
namespace {

// The stacks of one table of call chains, by chain id.
class Callchains {
 public:
  Callchains(Database& database, const std::string& table, const Ids& ids, Trace& trace) {
    std::vector<std::pair<int64_t, Frame>> by_depth;
    std::vector<Frame> frames;
    int64_t chain = 0;
    const auto close_chain = [&] {
      if (by_depth.empty()) return;
      std::sort(by_depth.begin(), by_depth.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
      frames.clear();
      for (const auto& [depth, frame] : by_depth) frames.push_back(frame);
      stacks_.emplace_back(chain, trace.stacks.intern(frames));
      by_depth.clear();
    };
    database.for_each(table, {"id", "stackDepth", "symbol", "module"}, [&](Row row) {
      if (row[0] != chain) close_chain();
      chain = row[0];
      // Addresses and markers such as "[Max depth]" are not symbols.
      const std::string& symbol = ids.text(row[2]);
      const bool resolved = !symbol.starts_with("0x") && !symbol.starts_with('[');
      by_depth.emplace_back(row[1], Frame{resolved ? ids.string(row[2]) : StringId::kEmpty, ids.string(row[3])});
    });
    close_chain();
    std::sort(stacks_.begin(), stacks_.end());
  }

  StackId operator[](int64_t chain) const {
    const auto found = std::lower_bound(stacks_.begin(), stacks_.end(), std::pair{chain, StackId{}});
    return found != stacks_.end() && found->first == chain ? found->second : StackId::kNone;
  }

 private:
  std::vector<std::pair<int64_t, StackId>> stacks_;
};

// --osrt-file-access lists the calls on files a second time, with their paths.
void attach_paths(Database& database, TraceBuilder& builder) {
  std::map<int64_t, std::pair<int64_t, StringId>> files;
  database.for_each("OSRT_FILE_ACCESS_DESCRIPTORS", {"fileAccessId", "processId", text_column("filePath")},
                    [&](Row row) {
                      if (!row.text(2).starts_with("Unknown file"))
                        files[row[0]] = {row[1], builder.intern(row.text(2))};
                    });
  if (files.empty()) return;
  for (Thread& thread : builder.trace().threads) {
    std::stable_sort(thread.os_calls.begin(), thread.os_calls.end(),
                     [](const OsCall& a, const OsCall& b) { return a.start < b.start; });
  }
  database.for_each("OSRT_FILE_ACCESS_EVENTS", {"fileAccessId", "threadId", "startedAt", "endedAt"}, [&](Row row) {
    const auto file = files.find(row[0]);
    if (file == files.end()) return;
    auto& calls = builder.thread(file->second.first, tid_of(row[1])).os_calls;
    const Ns middle = std::midpoint(row[2], row[3]);
    const auto after =
        std::partition_point(calls.begin(), calls.end(), [&](const OsCall& c) { return c.start <= middle; });
    if (after != calls.begin() && after[-1].end >= middle) after[-1].path = file->second.second;
  });
}

// The tracing of libc misses forked children, and can stop for a whole process at its first signal.
void mark_os_coverage(Trace& trace) {
  // The driver's event thread returns from poll ten times a second, so a traced process is never quiet for longer.
  constexpr Ns kLongestQuiet = 150 * kMs;
  std::map<int64_t, Ns> last_call;
  for (const Thread& thread : trace.threads) {
    for (const OsCall& call : thread.os_calls) {
      Ns& last = last_call.try_emplace(thread.pid, -kForever).first->second;
      last = std::clamp(call.end, last, kForever);
    }
  }
  for (Thread& thread : trace.threads) {
    const auto last = last_call.find(thread.pid);
    if (last != last_call.end()) thread.os_calls_known = {-kForever, last->second + kLongestQuiet};
  }
}

}  // namespace

void read_cuda_calls(Database& database, Ids& ids, TraceBuilder& builder) {
  const std::string table = "CUPTI_ACTIVITY_KIND_RUNTIME";
  database.require(table, {"start", "end", "globalTid", "nameId"});
  std::vector<std::optional<StringId>> plain_names(builder.trace().strings.size());
  database.for_each(table, {"start", "end", "globalTid", "nameId", "correlationId"}, [&](Row row) {
    auto& name = plain_names[static_cast<size_t>(ids.string(row[3]))];
    if (!name) name = builder.intern(without_api_suffixes(ids.text(row[3])));
    row.append_to(ids.thread(row[2]).cuda_calls, {{row[0], row[1]}, *name, static_cast<uint32_t>(row[4])});
  });
}

void read_os_calls(Database& database, Ids& ids, TraceBuilder& builder) {
  const Callchains stacks(database, "OSRT_CALLCHAINS", ids, builder.trace());
  database.for_each("OSRT_API", {"start", "end", "globalTid", "nameId", "callchainId"}, [&](Row row) {
    const bool marker = row[0] == row[1];
    if (marker) return;
    const StackId stack = row.is_null(4) ? StackId::kNone : stacks[row[4]];
    row.append_to(ids.thread(row[2]).os_calls, {{row[0], row[1]}, ids.string(row[3]), stack});
  });
  attach_paths(database, builder);
  mark_os_coverage(builder.trace());
}

void read_samples(Database& database, Ids& ids, TraceBuilder& builder) {
  const Callchains stacks(database, "SAMPLING_CALLCHAINS", ids, builder.trace());
  database.for_each("COMPOSITE_EVENTS", {"id", "start", "globalTid", "cpuCycles"}, [&](Row row) {
    const bool taken_at_switch = !row.is_null(3) && row[3] == 0;
    if (!taken_at_switch) ids.thread(row[2]).samples.push_back({row[1], stacks[row[0]]});
  });
}

}  // namespace gapscope::nsys

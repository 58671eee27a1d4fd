// NVTX ranges, and the pauses that nsys states: the GIL, lazy loading and its own overhead.
#include "collectors/model/cupti_kinds.h"
#include "collectors/nsys/tables.h"

namespace gapscope::nsys {
namespace {

enum NvtxType { kThreadName = 39, kPushPop = 59, kStartEnd = 60, kImportedPushPop = 70, kImportedStartEnd = 71 };

}  // namespace

void read_nvtx(Database& database, Ids& ids, TraceBuilder& builder) {
  // With --trace=python-gil, nsys writes these ranges itself, in a domain of its own.
  const StringId waiting = builder.intern("Waiting for GIL");
  const StringId holding = builder.intern("Holding GIL");
  const std::vector<Column> columns = {"start",  "end",     "eventType", "globalTid", text_column("text"),
                                       "textId", "domainId"};
  database.for_each("NVTX_EVENTS", columns, [&](Row row) {
    const int64_t type = row[2];
    const bool range = type == kPushPop || type == kStartEnd || type == kImportedPushPop || type == kImportedStartEnd;
    if (type != kThreadName && (!range || row.is_null(1))) return;
    const StringId name = row.is_null(5) ? builder.intern(row.text(4)) : ids.string(row[5]);
    Thread& thread = ids.thread(row[3]);
    if (type == kThreadName) {
      thread.name = name;
    } else if (row[6] != 0 && name == waiting) {
      row.append_to(thread.pauses, {{row[0], row[1]}, PauseKind::kGilWait});
    } else if (row[6] != 0 && name == holding) {
      row.append_to(thread.gil_holds, {row[0], row[1]});
    } else {
      row.append_to(thread.ranges, Range{{row[0], row[1]}, name});
    }
  });
}

void read_overhead(Database& database, Ids& ids) {
  for (const char* table : {"PROFILER_OVERHEAD", "CUPTI_ACTIVITY_KIND_OVERHEAD"}) {
    database.for_each(table, {"start", "end", "globalTid", "nameId"}, [&](Row row) {
      const auto kind = kind_of_overhead(ids.text(row[3]));
      if (kind && !row.is_null(2)) ids.thread(row[2]).pauses.push_back({{row[0], row[1]}, *kind, ids.string(row[3])});
    });
  }
}

}  // namespace gapscope::nsys

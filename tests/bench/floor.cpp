// The least that reading a trace with its usual library costs: one thread visits each event's times, and keeps nothing.
// Prints the number of events. usage: gapscope-floor sqlite|json FILE
#include <simdjson.h>
#include <sqlite3.h>

#include <cstdio>
#include <string>

namespace {

struct Totals {
  long events = 0;
  double checksum = 0;  // so that the reads cannot be optimised away
};

Totals step_through_sqlite(const char* file) {
  Totals totals;
  sqlite3* database = nullptr;
  sqlite3_open_v2(file, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  for (const std::string table :
       {"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_MEMCPY", "CUPTI_ACTIVITY_KIND_MEMSET",
        "CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
        "OSRT_API", "NVTX_EVENTS", "SCHED_EVENTS"}) {
    sqlite3_stmt* rows = nullptr;
    sqlite3_prepare_v2(database, ("SELECT * FROM " + table).c_str(), -1, &rows, nullptr);
    for (; rows != nullptr && sqlite3_step(rows) == SQLITE_ROW; ++totals.events) {
      totals.checksum += static_cast<double>(sqlite3_column_int64(rows, 0));
    }
    sqlite3_finalize(rows);
  }
  sqlite3_close(database);
  return totals;
}

Totals pass_over_json(const char* file) {
  Totals totals;
  const simdjson::padded_string text = simdjson::padded_string::load(file);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document = parser.iterate(text);
  const bool bare = document.type().value() == simdjson::ondemand::json_type::array;
  simdjson::ondemand::array events = bare ? document.get_array().value() : document["traceEvents"].get_array().value();
  for (auto event : events) {
    ++totals.events;
    simdjson::ondemand::object fields = event.get_object();
    for (auto field : fields) {
      double time = 0;
      const bool is_time = field.key().value() == "ts" || field.key().value() == "dur";
      if (is_time && field.value().get(time) == simdjson::SUCCESS) totals.checksum += time;
    }
  }
  return totals;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const Totals totals = std::string(argv[1]) == "json" ? pass_over_json(argv[2]) : step_through_sqlite(argv[2]);
  std::printf("%ld %g\n", totals.events, totals.checksum);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

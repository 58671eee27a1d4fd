// The stacks of --python-sampling and --python-backtrace, which nsys writes as payloads of NVTX marks.
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cstring>
#include <set>

#include "collectors/nsys/tables.h"

namespace gapscope::nsys {
namespace {

constexpr int64_t kMark = 34;

// As NVTX_PAYLOAD_SCHEMA_ENTRIES describes them.
struct PayloadHead {
  uint64_t type, schema, size, offset;
};
struct StackHead {
  uint64_t thread_state;
  uint32_t state, frame_count;
};
struct PayloadFrame {
  int64_t function, file;
  int32_t line;
};

template <typename Part>
std::optional<Part> part_at(std::string_view bytes, uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Part)) return std::nullopt;
  Part part;
  std::memcpy(&part, bytes.data() + offset, sizeof part);
  return part;
}

// nsys writes "<module>" as it would stand in HTML.
StringId unescaped(std::string name, StringPool& strings) {
  for (const auto& [entity, character] : {std::pair{"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}})
    boost::replace_all(name, entity, character);
  return strings.intern(name);
}

StackId stack_in(std::string_view payload, const std::set<int64_t>& schemas, const Ids& ids, Trace& trace) {
  const auto head = part_at<PayloadHead>(payload, 0);
  const auto stack = head && schemas.contains(head->schema) ? part_at<StackHead>(payload, head->offset) : std::nullopt;
  std::vector<Frame> frames;
  for (uint32_t i = 0; stack && i < stack->frame_count; ++i) {
    const auto frame = part_at<PayloadFrame>(payload, head->offset + sizeof(StackHead) + i * sizeof(PayloadFrame));
    if (!frame) return StackId::kNone;
    frames.push_back({unescaped(ids.text(frame->function), trace.strings),
                      {},
                      unescaped(ids.text(frame->file), trace.strings),
                      static_cast<uint32_t>(std::max(frame->line, 0)),
                      Language::kPython});
  }
  return trace.stacks.intern(frames);
}

}  // namespace

void read_python_stacks(Database& database, Ids& ids, Trace& trace) {
  std::set<int64_t> schemas;
  database.for_each("NVTX_PAYLOAD_SCHEMAS", {"schemaId", text_column("name")}, [&](Row row) {
    if (row.text(1).starts_with("Python ")) schemas.insert(row[0]);
  });
  if (schemas.empty()) return;
  bool any = false;
  std::map<std::string, StackId, std::less<>> known;
  database.for_each("NVTX_EVENTS", {"start", "eventType", "globalTid", blob_column("binaryData")}, [&](Row row) {
    if (row[1] != kMark || row.is_null(3) || !kAllTime.contains(row[0])) return;
    auto entry = known.find(row.text(3));
    if (entry == known.end()) {
      const std::string hex(row.text(3));
      entry = known.emplace(hex, stack_in(boost::algorithm::unhex(hex), schemas, ids, trace)).first;
    }
    if (entry->second == StackId::kNone) return;
    ids.thread(row[2]).sightings.push_back({{row[0], row[0] + 1}, entry->second});
    any = true;
  });
  if (!any)
    trace.capabilities.lack(Evidence::kExportedFrames,
                            "nsys export --type sqlite --include-blobs=true YOUR_REPORT.nsys-rep");
}

}  // namespace gapscope::nsys

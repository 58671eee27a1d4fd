#include "collectors/kineto/kineto.h"

#include <fmt/core.h>

#include <deque>
#include <future>

#include "collectors/kineto/assembler.h"
#include "collectors/kineto/mender.h"
#include "collectors/kineto/splitter.h"
#include "collectors/support/error.h"
#include "collectors/support/scratch_folder.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace kineto {
namespace {

// This thread cuts the text and assembles the trace, in the file's order, while others parse ahead.
void read_events(Splitter& splitter, Assembler& assembler, const LoadOptions& options) {
  struct Slot {
    std::string piece;
    Parser parser;
  };
  // Cutting and assembling take a third of the time, so more parsers than this would only wait.
  constexpr unsigned kMostParsers = 8;
  const bool parallel = options.jobs > 1;
  std::vector<Slot> slots(parallel ? std::min(options.jobs + 1, kMostParsers) : 1);
  std::deque<std::future<Batch>> pending;
  const auto assemble_oldest = [&] {
    assembler.add(pending.front().get());
    pending.pop_front();
  };
  for (size_t count = 0; splitter.next(slots[count % slots.size()].piece); ++count) {
    pending.push_back(
        std::async(parallel ? std::launch::async : std::launch::deferred,
                   [&slot = slots[count % slots.size()]] { return slot.parser.parse_events(slot.piece); }));
    if (pending.size() == slots.size()) assemble_oldest();
    options.progress("Reading events", splitter.share_read());
  }
  while (!pending.empty()) assemble_oldest();
}

Trace read_trace(const std::filesystem::path& file, const LoadOptions& options) try {
  Splitter splitter(file);
  Assembler assembler;
  read_events(splitter, assembler, options);
  std::string outline = splitter.outline();
  const Header header = Parser().parse_header(outline);
  if (header.is_report) throw FileError(file, "is a gapscope report, not a trace");
  if (!splitter.found_events())
    throw FileError(file, "is JSON, but not a PyTorch profiler trace: it has no traceEvents");
  if (!assembler.recognised()) {
    throw FileError(
        file,
        "is JSON, but none of its events is an operator, CUDA call or kernel of the PyTorch profiler. If JAX or "
        "TensorFlow wrote it, give the .xplane.pb beside it");
  }
  return std::move(assembler).finish(header, options.jobs);
} catch (const InvalidJson& error) {
  throw FileError(file, fmt::format("is damaged: it is not valid JSON ({})", error.what()));
}

// Nothing if mending does not help.
std::optional<Trace> read_mended_trace(const std::filesystem::path& file, const LoadOptions& options) try {
  ScratchFolder scratch;
  const auto copy = scratch.path() / "mended.json";
  options.progress("Repairing invalid JSON", -1);
  const Mended mended = mend(file, copy);
  if (mended.kept + mended.lost == 0) return std::nullopt;
  Trace trace = read_trace(copy, options);
  if (mended.lost > 0) {
    trace.warnings.push_back(fmt::format(
        "The profiler wrote invalid JSON. Events that could not be repaired were left out: {}.", mended.lost));
  }
  return trace;
} catch (const FileError&) {
  return std::nullopt;
}

}  // namespace
}  // namespace kineto

bool may_be_kineto_trace(std::string_view head) {
  if (head.starts_with("\xef\xbb\xbf")) head.remove_prefix(3);
  const size_t first = head.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || head[first] == '{') return true;
  // Logs begin with a bracket too.
  const size_t second = head.find_first_not_of(" \t\r\n", first + 1);
  return head[first] == '[' && (second == std::string_view::npos || head.find_first_of("{[]", second) == second);
}

bool has_keys_of_kineto_trace(std::string_view head) {
  return holds(head, "\"traceEvents\"") || holds(head, "\"deviceProperties\"") || holds(head, "\"ph\"");
}

Trace load_kineto_trace(const std::filesystem::path& file, const LoadOptions& options) try {
  return kineto::read_trace(file, options);
} catch (const FileError&) {
  // A stray quote can make the rest of the file look nested, endless or cut short.
  if (auto trace = kineto::read_mended_trace(file, options)) return std::move(*trace);
  throw;
}

}  // namespace gapscope

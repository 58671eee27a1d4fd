#include "analyzers/report/folded_stack.h"

#include <fmt/core.h>

#include "analyzers/report/phrases.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

// At either end of a run of frames from one folder.
constexpr ptrdiff_t kKeptOfRun = 2;

std::string_view folder_of(const StackFrame& frame) {
  const std::string_view file = frame.file;
  const size_t packages = file.rfind("-packages/");
  if (packages != file.npos) return file.substr(0, file.find('/', file.find('/', packages) + 1));
  return frame.line ? std::string_view() : file;
}

}  // namespace

std::vector<StackRow> folded_stack(const Actor& actor) {
  std::vector<StackRow> rows;
  for (auto frame = actor.stack.begin(); frame != actor.stack.end();) {
    const std::string_view folder = folder_of(*frame);
    const auto end = std::find_if(frame + 1, actor.stack.end(),
                                  [&](const StackFrame& next) { return folder.empty() || folder_of(next) != folder; });
    const ptrdiff_t folded = end - frame - 2 * kKeptOfRun;
    for (const auto first = frame; frame != end; ++frame) {
      if (folded > 1 && frame - first == kKeptOfRun) {
        rows.push_back({fmt::format("… {} more frames in {}", folded, base_name(folder))});
        frame += folded;
      }
      rows.push_back(
          {frame_text(*frame), frame->line && fmt::format("{}:{}", frame->file, *frame->line) == actor.location});
    }
  }
  return rows;
}

}  // namespace gapscope

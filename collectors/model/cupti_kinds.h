#pragma once

#include <array>
#include <optional>

#include "collectors/model/events.h"

namespace gapscope {

// Names copies alike whatever the source, so that runs can be compared across formats.
class CopyDescriber {
 public:
  explicit CopyDescriber(StringPool& strings)
      : copies_{strings.intern("copy"), strings.intern("copy to device"), strings.intern("copy to host"),
                strings.intern("copy on device")},
        migration_(strings.intern("page migration")) {}

  void operator()(Direction direction, GpuWork& work) const {
    work.kind = WorkKind::kCopy;
    work.direction = direction;
    work.name = copies_[static_cast<size_t>(direction)];
  }

  // `kind` is a CUpti_ActivityMemcpyKind, to which nsys adds 11 to 13 for unified-memory migrations.
  void operator()(int64_t kind, GpuWork& work) const {
    const bool to_device = kind == 1 || kind == 3 || kind == 11;
    const bool to_host = kind == 2 || kind == 4 || kind == 12;
    const bool on_device = (kind >= 5 && kind <= 8) || kind == 10 || kind == 13;
    (*this)(to_device   ? Direction::kToDevice
            : to_host   ? Direction::kToHost
            : on_device ? Direction::kOnDevice
                        : Direction::kNone,
            work);
    if (kind >= 11 && kind <= 13) {
      work.kind = WorkKind::kMigration;
      work.name = migration_;
    }
  }

 private:
  std::array<StringId, 4> copies_;
  StringId migration_;
};

// Overhead tables mix the profiler's costs with the program's own. Returns nothing for rows that explain no gap.
inline std::optional<PauseKind> kind_of_overhead(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  // "Unknown" is a kind that is newer than the profiler, such as lazy loading.
  if (name == "Unknown" || has("Command Buffer Full") || has("Command buffer full")) return std::nullopt;
  if (has("Module Loading") || has("Function Loading")) return PauseKind::kModuleLoad;
  if (has("Compiler") || has("JIT")) return PauseKind::kJitCompile;
  const bool library = name.starts_with("dlopen") || name.starts_with("dlclose");
  return library && !has("ToolsInjection") && !has("cupti") ? PauseKind::kModuleLoad : PauseKind::kProfiler;
}

}  // namespace gapscope

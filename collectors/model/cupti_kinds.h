#pragma once

#include <array>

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

}  // namespace gapscope

#include "probes/supervisor/recording_file.h"

#include <cerrno>

namespace gapscope::supervisor {

RecordingFile::RecordingFile(Descriptor file, std::optional<uint64_t> max_bytes)
    : file_(std::move(file)), max_bytes_(max_bytes.value_or(UINT64_MAX)) {
  append(rec::file_header());
}

void RecordingFile::flush() {
  if (!block_.empty()) append(block_.pack());
}

bool RecordingFile::nearly_full() const { return size_ >= max_bytes_ - max_bytes_ / 5; }

void RecordingFile::append(std::string_view bytes) {
  if (failure_.empty() && bytes.size() > max_bytes_ - size_) failure_ = "it has reached --max-size";
  for (std::string_view rest = bytes; failure_.empty() && !rest.empty();) {
    const ssize_t written = write(file_.get(), rest.data(), rest.size());
    if (written > 0) {
      rest.remove_prefix(static_cast<size_t>(written));
    } else if (errno != EINTR) {
      failure_ = std::strerror(errno);
      [[maybe_unused]] const int cut = ftruncate(file_.get(), static_cast<off_t>(size_));
    }
  }
  if (failure_.empty()) size_ += bytes.size();
}

}  // namespace gapscope::supervisor

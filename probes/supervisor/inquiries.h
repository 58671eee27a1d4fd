// Both sides of rec::Inquiry.
#pragma once

#include <optional>
#include <vector>

#include "probes/channel/channel.h"
#include "probes/outside/descriptor.h"

namespace gapscope::supervisor {

struct Question {
  int64_t duration = 0;
  bool with_source = true;
};

class Inquiries {
 public:
  explicit Inquiries(rec::Channel& channel);
  Inquiries(const Inquiries&) = delete;
  Inquiries& operator=(const Inquiries&) = delete;
  ~Inquiries() { inquiry_.answerer = 0; }

  // One that awaits its answer.
  std::optional<Question> open_question();
  void answer(outside::Descriptor recording);

 private:
  rec::Inquiry& inquiry_;
  outside::Descriptor answer_;
};

// A recording of these processes' job, made by their supervisor, which may read them where we may not. Nothing if they
// have none, or not the same one, or if it adds nothing to a look of our own.
outside::Descriptor ask_supervisor(const std::vector<uint32_t>& pids, const Question& question);

}  // namespace gapscope::supervisor

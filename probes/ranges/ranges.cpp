// Loaded by NVTX through NVTX_INJECTION64_PATH. Taking ranges here, and not through CUPTI, costs one record for each
// and works before CUDA has started.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <new>

#include "probes/channel/pen.h"
#include "probes/format/open_ranges.h"

namespace gapscope::nvtx_tool {
namespace {

using rec::OpenRange;

struct ThreadRanges : rec::RangeStack {
  rec::Pen pen;
  rec::Event self = rec::on_this_thread(0, 0);
};

// A range that may end on another thread. A slot is reused after as many later ones have started.
struct LooseRange {
  std::atomic<uint64_t> id;
  OpenRange range;
};

rec::Channel* channel = nullptr;
pthread_key_t ranges_key;
LooseRange loose_ranges[1024];
std::atomic<uint64_t> last_loose_id = 0;

ThreadRanges* own_ranges() {
  if (void* known = pthread_getspecific(ranges_key)) return static_cast<ThreadRanges*>(known);
  void* memory = std::malloc(sizeof(ThreadRanges));
  if (memory == nullptr) return nullptr;
  pthread_setspecific(ranges_key, memory);
  auto* ranges = new (memory) ThreadRanges;
  if (!channel->over)
    rec::write_once(*channel, rec::RangeStackPlace{ranges->self,
                                                   reinterpret_cast<uint64_t>(static_cast<rec::RangeStack*>(ranges))});
  return ranges;
}

void drop_ranges(void* ranges) {
  static_cast<ThreadRanges*>(ranges)->pen.put_down(*channel);
  std::free(ranges);
}

void open_range(OpenRange& range, const ThreadRanges& thread, const void* domain, const char* name) {
  range.event = thread.self;
  range.domain = domain;
  range.name_size = name != nullptr ? strnlen(name, sizeof range.name) : 0;
  std::copy_n(name, range.name_size, range.name);
  range.event.start = rec::clock_now();
}

void close_range(const OpenRange& range, ThreadRanges& thread) {
  if (!channel->recording.load(std::memory_order_relaxed)) return;
  rec::Annotation record{range.event, {range.name, range.name_size}};
  record.end = rec::clock_now();
  thread.pen.write_sparingly(*channel, record);
}

// A registered string's handle is its text. Wide strings are left unnamed.
const char* message_of(const nvtxEventAttributes_t* attributes) {
  if (attributes == nullptr) return nullptr;
  if (attributes->messageType == NVTX_MESSAGE_TYPE_ASCII) return attributes->message.ascii;
  if (attributes->messageType != NVTX_MESSAGE_TYPE_REGISTERED) return nullptr;
  return reinterpret_cast<const char*>(attributes->message.registered);
}

int push(const void* domain, const char* name) {
  ThreadRanges* thread = own_ranges();
  if (thread == nullptr) return NVTX_NO_PUSH_POP_TRACKING;
  if (thread->depth < ThreadRanges::kDeepest) open_range(thread->stack[thread->depth], *thread, domain, name);
  return thread->depth++;
}

// Each domain has a stack of its own; here they are interleaved in one.
int pop(const void* domain) {
  ThreadRanges* thread = own_ranges();
  if (thread == nullptr) return NVTX_NO_PUSH_POP_TRACKING;
  if (thread->depth > ThreadRanges::kDeepest) return --thread->depth;
  for (int level = thread->depth - 1; level >= 0; --level) {
    if (thread->stack[level].domain != domain) continue;
    close_range(thread->stack[level], *thread);
    std::copy(thread->stack + level + 1, thread->stack + thread->depth, thread->stack + level);
    return --thread->depth;
  }
  return NVTX_NO_PUSH_POP_TRACKING;
}

nvtxRangeId_t start(const char* name) {
  ThreadRanges* thread = own_ranges();
  if (thread == nullptr) return 0;
  const uint64_t id = ++last_loose_id;
  LooseRange& slot = loose_ranges[id % std::size(loose_ranges)];
  open_range(slot.range, *thread, nullptr, name);
  slot.id = id;
  return id;
}

void end(nvtxRangeId_t id) {
  LooseRange& slot = loose_ranges[id % std::size(loose_ranges)];
  ThreadRanges* thread = own_ranges();
  if (thread != nullptr && id != 0 && slot.id.compare_exchange_strong(id, 0)) close_range(slot.range, *thread);
}

struct KeptText {
  char* text;
  KeptText* next;
};

std::atomic<KeptText*> kept_texts[4096];  // lists, by hash; they only grow, and so need no lock

// The handle of a domain or a registered string is our one copy of its text. Programs ask for it again in every step:
// that must not use up their memory, and a range pushed with one handle may be popped with the next.
void* handle_of(const char* given) {
  const char* text = given != nullptr ? given : "";
  auto& list = kept_texts[std::hash<std::string_view>()(text) % std::size(kept_texts)];
  for (KeptText* kept = list; kept != nullptr; kept = kept->next) {
    if (std::strcmp(kept->text, text) == 0) return kept->text;
  }
  const size_t size = std::strlen(text) + 1;
  auto* memory = static_cast<char*>(std::malloc(sizeof(KeptText) + size));
  if (memory == nullptr) return nullptr;
  auto* kept = new (memory) KeptText{memory + sizeof(KeptText), list};
  std::memcpy(kept->text, text, size);
  while (!list.compare_exchange_weak(kept->next, kept)) {
  }
  return kept->text;
}

struct Module {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;

  template <typename Function>
  void set(unsigned id, Function* function) const {
    if (id <= size && table[id] != nullptr) *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  }
};

using Attributes = const nvtxEventAttributes_t*;

void take_core(const Module& module) {
  module.set(
      NVTX_CBID_CORE_RangePushA, +[](const char* name) { return push(nullptr, name); });
  module.set(
      NVTX_CBID_CORE_RangePushW, +[](const wchar_t*) { return push(nullptr, nullptr); });
  module.set(
      NVTX_CBID_CORE_RangePushEx, +[](Attributes what) { return push(nullptr, message_of(what)); });
  module.set(
      NVTX_CBID_CORE_RangePop, +[] { return pop(nullptr); });
  module.set(NVTX_CBID_CORE_RangeStartA, start);
  module.set(
      NVTX_CBID_CORE_RangeStartEx, +[](Attributes what) { return start(message_of(what)); });
  module.set(NVTX_CBID_CORE_RangeEnd, end);
}

void take_domains(const Module& module) {
  module.set(
      NVTX_CBID_CORE2_DomainRangePushEx, +[](void* in, Attributes what) { return push(in, message_of(what)); });
  module.set(NVTX_CBID_CORE2_DomainRangePop, pop);
  module.set(
      NVTX_CBID_CORE2_DomainRangeStartEx, +[](void*, Attributes what) { return start(message_of(what)); });
  module.set(
      NVTX_CBID_CORE2_DomainRangeEnd, +[](void*, nvtxRangeId_t id) { end(id); });
  module.set(NVTX_CBID_CORE2_DomainCreateA, handle_of);
  module.set(
      NVTX_CBID_CORE2_DomainRegisterStringA, +[](void*, const char* text) { return handle_of(text); });
}

[[gnu::constructor]] void attach_ranges() {
  rec::Channel* attached = rec::attach_channel();
  if (attached == nullptr || pthread_key_create(&ranges_key, drop_ranges) != 0) return;
  channel = attached;
  pthread_atfork(nullptr, nullptr, [] { pthread_setspecific(ranges_key, nullptr); });
}

}  // namespace

// Called once by each library of the program that holds a copy of NVTX.
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  if (channel == nullptr || callbacks == nullptr) return 0;
  if (Module core; callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &core.table, &core.size) != 0) {
    take_core(core);
  }
  if (Module more; callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &more.table, &more.size) != 0) {
    take_domains(more);
  }
  return 1;
}

}  // namespace gapscope::nvtx_tool

// Plays both the driver and CUPTI, for one launching thread: it loads the injection as the driver would, and fills
// the buffers that it is lent with the records of each step. STAND_IN in the environment picks a misbehaviour.
#include <cupti.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <mutex>
#include <set>
#include <string_view>
#include <thread>

#include "probes/channel/thread_id.h"
#include "tests/recorder/programs/gpu_step.h"

namespace {

constexpr size_t kRecordBytes = 256;
constexpr CUpti_CallbackId kLaunch = 1;
constexpr CUpti_CallbackId kSynchronize = 2;
constexpr CUpti_CallbackId kQuery = 3;
constexpr CUpti_CallbackId kGetDevice = 4;
constexpr CUpti_CallbackId kMakeCondition = 5;
constexpr CUpti_CallbackId kProfilerStart = 6;
constexpr uint32_t kCuda124 = 22;
constexpr const char* kCallNames[] = {nullptr,
                                      "cudaLaunchKernel_v7000",
                                      "cudaStreamSynchronize_ptsz_v7000",
                                      "cudaEventQuery_v3020",
                                      "cudaGetDevice_v3020",
                                      "cudaGraphConditionalHandleCreate_v12030",
                                      "cudaProfilerStart_v4000"};

const std::map<CUpti_ActivityAttribute, size_t> kDefaults = {{CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE, 3'200'000},
                                                             {CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT, 250},
                                                             {CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_PRE_ALLOCATE_VALUE, 3},
                                                             {CUPTI_ACTIVITY_ATTR_MEM_ALLOCATION_TYPE_HOST_PINNED, 0},
                                                             {CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, 0}};

struct Cupti {
  std::mutex mutex;
  std::map<CUpti_ActivityAttribute, size_t> attributes = kDefaults;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  std::set<CUpti_ActivityKind> kinds;
  std::set<CUpti_CallbackId> calls;
  uint8_t* buffer = nullptr;
  size_t size = 0;
  size_t filled = 0;
  size_t dropped = 0;

  CUpti_CallbackFunc callback = nullptr;
  void* callback_data = nullptr;
  std::atomic<bool> follows_calls = false;
  bool subscribed = false;
  bool system_ids = false;
  bool stuck = false;  // the buffer holds work that has not finished

  void deliver() {
    if (stuck) return;
    if (buffer != nullptr) complete(nullptr, 0, buffer, size, filled);
    buffer = nullptr;
    size = filled = 0;
  }

  bool wants(const CUpti_ActivityAPI& call) const { return kinds.contains(call.kind) || calls.contains(call.cbid); }
  bool wants(const auto& activity) const { return kinds.contains(activity.kind); }

  template <typename Activity>
  void add(Activity activity, bool finished = true) {
    static_assert(sizeof activity <= kRecordBytes);
    const std::lock_guard lock(mutex);
    if (!wants(activity)) return;
    if (size_t most = 0; filled + kRecordBytes > size) {
      deliver();
      request(&buffer, &size, &most);
    }
    if (buffer == nullptr) return void(++dropped);
    if (buffer[filled] != 0) std::abort();  // it was promised to be zeroed
    stuck = !finished;
    if (stuck) activity.kind = CUPTI_ACTIVITY_KIND_INVALID;
    std::memcpy(buffer + filled, &activity, sizeof activity);
    filled += kRecordBytes;
  }
};

Cupti& cupti = *new Cupti;
std::atomic<int64_t> clock_shift = 0;
uint32_t last_correlation = 0;
pid_t launching_thread = 0;
std::atomic<bool> capturing = false;

bool misbehaves(std::string_view how) {
  const char* chosen = std::getenv("STAND_IN");
  return chosen != nullptr && how == chosen;
}

uint32_t version_played() {
  if (misbehaves("cuda-12.1")) return 18;
  if (misbehaves("newer") || misbehaves("future")) return 990000;
  if (misbehaves("cuda-11.7")) return 17;
  return misbehaves("graphs-12.4") ? kCuda124 : 130000;
}

uint64_t wall_clock() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return static_cast<uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec + clock_shift);
}

uint32_t thread_id() { return cupti.system_ids ? static_cast<uint32_t>(gapscope::rec::thread_id()) : 1; }

void add_call(CUpti_CallbackId id, uint64_t start, uint64_t end) {
  ++last_correlation;

  cupti.add(CUpti_ActivityAPI{CUPTI_ACTIVITY_KIND_RUNTIME, id, start, end, 0, thread_id(), last_correlation, 0});
}

template <typename Activity>
Activity work(CUpti_ActivityKind kind, uint64_t start, uint64_t end) {
  Activity activity{};
  activity.kind = kind;
  activity.start = start;
  activity.end = end;
  activity.streamId = 7;
  activity.correlationId = last_correlation;
  return activity;
}

void add_every_other_kind(uint64_t start) {
  auto copy = work<CUpti_ActivityMemcpy5>(CUPTI_ACTIVITY_KIND_MEMCPY, start, start + 10);
  copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
  copy.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  copy.bytes = 4096;
  cupti.add(copy);
  cupti.add(work<CUpti_ActivityMemset4>(CUPTI_ACTIVITY_KIND_MEMSET, start + 10, start + 20));
  cupti.add(work<CUpti_ActivityGraphTrace>(CUPTI_ACTIVITY_KIND_GRAPH_TRACE, start + 20, start + 30));
  CUpti_ActivityOverhead loading{CUPTI_ACTIVITY_KIND_OVERHEAD,
                                 static_cast<CUpti_ActivityOverheadKind>(5 << 16),
                                 CUPTI_ACTIVITY_OBJECT_THREAD,
                                 {{0, thread_id()}},
                                 start,
                                 start + 30};
  cupti.add(loading);
  for (uint64_t i = 0; i < 10; ++i) add_call(kQuery, start + 100 + 10 * i, start + 105 + 10 * i);
  add_call(kGetDevice, start + 300, start + 310);
}

// As CUDA 12.4 does: timed as a whole, some graphs lose their times.
void add_graph(CUpti_ActivityKernel9 kernel, bool unlucky) {
  if (cupti.kinds.contains(CUPTI_ACTIVITY_KIND_GRAPH_TRACE)) {
    return cupti.add(work<CUpti_ActivityGraphTrace>(CUPTI_ACTIVITY_KIND_GRAPH_TRACE, unlucky ? 0 : kernel.start,
                                                    unlucky ? 0 : kernel.end));
  }

  auto fill = work<CUpti_ActivityMemset4>(CUPTI_ACTIVITY_KIND_MEMSET, kernel.start, kernel.start + 100);
  kernel.start += 1000;
  kernel.graphId = fill.graphId = 1;
  cupti.add(kernel);
  cupti.add(fill);
}

bool load_injection() {
  launching_thread = gapscope::rec::thread_id();
  if (misbehaves("with-thread"))
    std::thread([] {
      prctl(PR_SET_NAME, "cuda-EvtHandlr");
      pause();
    }).detach();
  cupti.subscribed = misbehaves("taken");
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  void* injection = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
  return injection != nullptr && reinterpret_cast<int (*)()>(dlsym(injection, "InitializeInjection"))() != 0;
}

// As the CUDA runtime does, through the driver's own lookup.
template <typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static const auto look_up = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(load_injection), &library);
    return reinterpret_cast<int (*)(const char*, void**)>(
        dlsym(dlopen(library.dli_fname, RTLD_NOW), "cuGetProcAddress_stand_in"));
  }();
  void* function = nullptr;
  look_up(name, &function);
  reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

}  // namespace

// By this name a stack shows that the thread waits for the GPU.
extern "C" [[gnu::noinline]] int cuStandInSynchronize(uint64_t until) {  // NOLINT(readability-identifier-naming)
  while (wall_clock() < until) {
  }
  return 0;
}

// Each name has a function of its own, as in the real driver.
extern "C" int cuGetProcAddress_stand_in(const char* name, void** function) {  // NOLINT(readability-identifier-naming)
  static const std::map<std::string_view, int (*)(uint64_t)> kFunctions = {
      {"cuStreamSynchronize", cuStandInSynchronize},
      {"cuLaunchKernel", [](uint64_t) { return 0; }},
      {"cuStreamBeginCapture", [](uint64_t) { return capturing = true, 0; }},
      {"cuStreamEndCapture", [](uint64_t) { return capturing = false, 0; }},
      {"cuProfilerStart", [](uint64_t) { return add_call(kProfilerStart, wall_clock(), wall_clock() + 1000), 0; }},
      {"cuProfilerStop", [](uint64_t) { return add_call(kGetDevice, 0, 0), 0; }}};
  *function = reinterpret_cast<void*>(kFunctions.at(name));
  return 0;
}

extern "C" void gpu_call(const char* name) { call_driver(name, uint64_t{0}); }
extern "C" int gpu_has_cupti() { return cupti.subscribed ? 1 : 0; }

// As CUDA 13 does, it leaves the record of a kernel that has not finished without its kind.
extern "C" void gpu_all_reduce(int finishes) {
  const uint64_t start = wall_clock();
  add_call(kLaunch, start, start + 500);
  auto kernel = work<CUpti_ActivityKernel9>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, start + 1000, start + 20'000);
  kernel.name = "ncclDevKernel_AllReduce_Sum_f32_RING_LL";
  cupti.add(kernel, finishes != 0);
  call_driver("cuLaunchKernel", uint64_t{99});
  call_driver("cuStreamSynchronize", finishes != 0 ? kernel.end : UINT64_MAX);
}

extern "C" void gpu_push_range(const char* name) { nvtxRangePushA(name); }

void gpu_step(int microseconds) {
  [[maybe_unused]] static const bool injected = (call_driver("cuStreamSynchronize", uint64_t{0}), load_injection());
  static int step = 0;
  ++step;
  if (step == 30 && misbehaves("clock-set")) clock_shift = -3'600'000'000'000;
  for (uint64_t handle = 1; handle <= 4; ++handle) call_driver("cuLaunchKernel", handle);
  nvtxRangePushA("step");
  const uint64_t start = wall_clock();
  const uint64_t end = start + 2000 + static_cast<uint64_t>(microseconds) * 1000;
  if (misbehaves("varied")) add_every_other_kind(start);
  add_call(kLaunch, start + 500, start + 1000);
  auto kernel = work<CUpti_ActivityKernel9>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, start + 2000, end);
  kernel.name = "_Z11step_kernelm";
  kernel.gridX = 2;
  kernel.blockX = 32;
  kernel.gridY = kernel.gridZ = kernel.blockY = kernel.blockZ = 1;
  if (misbehaves("future")) kernel.blockX = INT32_MAX;  // as if its fields had moved
  const bool unlucky = step > 20 && step <= 30;
  if (unlucky && misbehaves("untimed")) kernel.start = kernel.end = 0;
  if (misbehaves("graphs-12.4")) {
    add_graph(kernel, unlucky);
    if (step == 1) add_call(kMakeCondition, start, start + 100);
  } else if (!unlucky || !misbehaves("vanishing")) {
    cupti.add(kernel);
  }
  if (step == 30 && misbehaves("dropping")) cupti.dropped += 5;
  call_driver("cuStreamSynchronize", end);
  add_call(kSynchronize, start + 1000, wall_clock());
  nvtxRangePop();
}

GAPSCOPE_JAVA_STEP

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = reinterpret_cast<CUcontext>(&cupti);
  CUpti_CallbackData call{};
  call.callbackSite = CUPTI_API_EXIT;
  if (cupti.follows_calls) cupti.callback(cupti.callback_data, CUPTI_CB_DOMAIN_DRIVER_API, 0, &call);
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext /*context*/) { return CUDA_SUCCESS; }
CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  *event = reinterpret_cast<CUevent>(&cupti);
  return CUDA_SUCCESS;
}
extern "C" CUresult cuCtxRecordEvent(CUcontext /*context*/, CUevent /*event*/) { return CUDA_SUCCESS; }
CUresult cuEventQuery(CUevent /*event*/) { return misbehaves("resident") ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS; }

CUptiResult cuptiGetVersion(uint32_t* version) {
  *version = version_played();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
  *text = "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t* time) {
  *time = wall_clock();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char** name) {
  if (domain != CUPTI_CB_DOMAIN_RUNTIME_API || id >= std::size(kCallNames)) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = kCallNames[id];
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* data) {
  if (capturing || misbehaves("resident")) std::abort();
  if (cupti.subscribed) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  if (cupti.attributes != kDefaults || !cupti.calls.empty() || !cupti.kinds.empty() || cupti.buffer != nullptr)
    return CUPTI_ERROR_UNKNOWN;  // the last client left its own behind
  cupti.subscribed = true;
  cupti.callback = callback;
  cupti.callback_data = data;
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&cupti);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle /*handle*/, CUpti_CallbackDomain /*domain*/) {
  cupti.follows_calls = enable != 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  if (gapscope::rec::thread_id() != launching_thread || capturing) std::abort();
  const std::lock_guard lock(cupti.mutex);
  cupti.kinds.clear();
  cupti.calls.clear();
  cupti.buffer = nullptr;
  cupti.size = cupti.filled = 0;
  cupti.follows_calls = cupti.subscribed = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*handle*/) {
  cupti.subscribed = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type) {
  cupti.system_ids = type == CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetAttribute(CUpti_ActivityAttribute which, size_t* size, void* value) {
  std::memcpy(value, &cupti.attributes.at(which), *size);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute which, size_t* size, void* value) {
  std::memcpy(&cupti.attributes.at(which), value, *size);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  cupti.request = request;
  cupti.complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  const std::lock_guard lock(cupti.mutex);
  if (misbehaves("refusing")) return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  cupti.kinds.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  // A real one can crash in a launch that runs meanwhile.
  if (gapscope::rec::thread_id() != launching_thread) std::abort();
  const std::lock_guard lock(cupti.mutex);
  cupti.kinds.erase(kind);
  return CUPTI_SUCCESS;
}

extern "C" CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId id, uint8_t enable) {
  const std::lock_guard lock(cupti.mutex);
  cupti.calls.erase(id);
  if (enable != 0) cupti.calls.insert(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t /*flags*/) {
  const std::lock_guard lock(cupti.mutex);
  cupti.deliver();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t filled, CUpti_Activity** record) {
  uint8_t* next = *record == nullptr ? buffer : reinterpret_cast<uint8_t*>(*record) + kRecordBytes;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < buffer + filled ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/, size_t* dropped) {
  const std::lock_guard lock(cupti.mutex);
  *dropped = cupti.dropped;
  cupti.dropped = 0;
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

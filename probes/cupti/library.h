// The few functions of CUPTI and the driver that the probe uses, found at run time. Tests load a stand-in.
#pragma once

#include <cupti.h>

#include <stdexcept>
#include <string>

namespace gapscope::cupti {

// Why GPU activity cannot be recorded, as the end of a sentence.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

#define GAPSCOPE_CUPTI_FUNCTIONS(EACH) \
  EACH(cuptiGetVersion)                \
  EACH(cuptiGetResultString)           \
  EACH(cuptiGetTimestamp)              \
  EACH(cuptiGetCallbackName)           \
  EACH(cuptiSubscribe)                 \
  EACH(cuptiUnsubscribe)               \
  EACH(cuptiSetThreadIdType)           \
  EACH(cuptiActivityGetAttribute)      \
  EACH(cuptiActivitySetAttribute)      \
  EACH(cuptiActivityRegisterCallbacks) \
  EACH(cuptiActivityEnable)            \
  EACH(cuptiActivityDisable)           \
  EACH(cuptiActivityFlushAll)          \
  EACH(cuptiActivityGetNextRecord)     \
  EACH(cuptiActivityGetNumDroppedRecords)

struct Library {
#define GAPSCOPE_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  GAPSCOPE_CUPTI_FUNCTIONS(GAPSCOPE_DECLARE)
#undef GAPSCOPE_DECLARE
  // Null in older versions.
  using EnableCall = CUptiResult (*)(CUpti_CallbackId, uint8_t);
  EnableCall enable_runtime_call = nullptr;
  EnableCall enable_driver_call = nullptr;
  uint32_t version = 0;

  // The user's choice, else the one that the program has loaded, else one that suits the driver. Throws Unavailable.
  static Library load(const std::string& chosen);

  // Throws Unavailable unless `result` is success.
  void check(CUptiResult result, const char* what) const;

  // Empty if there is no such call.
  std::string_view call_name(CUpti_CallbackDomain domain, CUpti_CallbackId id) const;
};

struct DeviceFacts {
  std::string uuid;
  std::string name;
  uint32_t copy_engines = 0;
};

// Asks the driver, which must have finished starting. What it does not tell stays empty.
DeviceFacts describe_device(uint32_t device);

}  // namespace gapscope::cupti

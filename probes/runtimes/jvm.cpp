// Takes JVMTI's events for stop-the-world collections. An agent or a log would have to be named in
// JAVA_TOOL_OPTIONS, which the JVM announces on the program's standard error.
#include "probes/runtimes/runtimes.h"
#include "probes/runtimes/slots.h"

namespace gapscope::runtimes {
namespace {

// From jni.h and jvmti.h: slots of the function tables, then numbers of events and the bit of a capability.
constexpr size_t kGetEnv = 6;
constexpr size_t kSetEventNotificationMode = 1;
constexpr size_t kSetEventCallbacks = 121;
constexpr size_t kAddCapabilities = 141;
constexpr int kJvmtiVersion = 0x30010000;
constexpr int kFirstEvent = 50;
constexpr int kCollectionStart = 81;
constexpr int kCollectionFinish = 82;
constexpr int kCollectionEventsCapability = 31;

rec::Channel* jvm_channel = nullptr;
std::atomic<int64_t> jvm_collection_start = 0;

void on_jvm_collection_start(void* /*environment*/) { jvm_collection_start = rec::clock_now(); }

void on_jvm_collection_finish(void* /*environment*/) {
  write_collection(*jvm_channel, jvm_collection_start.exchange(0), rec::Hold::Why::kWorldCollection, "JVM");
}

// Only a Java thread that is in native code may call the JVM. In these libraries, it is one.
bool in_native_method(const LoadedObject& caller) {
  return caller.path().ends_with("/libjava.so") || caller.path().ends_with("/libnio.so");
}

void* running_jvm() {
  const auto library = LoadedObject::named("/libjvm.so");
  if (!library) return nullptr;
  const auto list = reinterpret_cast<int (*)(void**, int, int*)>(library->symbol("JNI_GetCreatedJavaVMs").data());
  void* jvm = nullptr;
  int count = 0;
  return list != nullptr && list(&jvm, 1, &count) == 0 && count == 1 ? jvm : nullptr;
}

bool take_collection_events(void* jvmti) {
  const uint32_t capabilities[4] = {1U << kCollectionEventsCapability};
  void (*callbacks[kCollectionFinish - kFirstEvent + 1])(void*) = {};
  callbacks[kCollectionStart - kFirstEvent] = on_jvm_collection_start;
  callbacks[kCollectionFinish - kFirstEvent] = on_jvm_collection_finish;
  constexpr int kEnable = 1;
  return call_slot(jvmti, kAddCapabilities, capabilities) == 0 &&
         call_slot(jvmti, kSetEventCallbacks, callbacks, static_cast<int>(sizeof callbacks)) == 0 &&
         call_slot(jvmti, kSetEventNotificationMode, kEnable, kCollectionStart, nullptr) == 0 &&
         call_slot(jvmti, kSetEventNotificationMode, kEnable, kCollectionFinish, nullptr) == 0;
}

}  // namespace

bool hook_jvm(rec::Channel& channel, const LoadedObject& caller) {
  void* jvm = in_native_method(caller) ? running_jvm() : nullptr;
  void* jvmti = nullptr;
  if (jvm == nullptr || call_slot(jvm, kGetEnv, &jvmti, kJvmtiVersion) != 0) return false;  // still starting
  jvm_channel = &channel;
  if (!take_collection_events(jvmti)) {
    rec::write_note(channel, "The JVM's collections are not recorded: it refused JVMTI's collection events.");
  }
  return true;
}

}  // namespace gapscope::runtimes

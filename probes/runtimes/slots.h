#pragma once

#include <cstddef>
#include <cstdint>

namespace gapscope::runtimes {

// Calls a method of an object that begins with a table of functions, as those of JNI, JVMTI and COM do.
// The slots are part of those interfaces' ABI, which spares the build a JDK and a .NET SDK.
template <typename... Arguments>
int32_t call_slot(void* object, size_t slot, Arguments... arguments) {
  void* const* table = *static_cast<void* const* const*>(object);
  return reinterpret_cast<int32_t (*)(void*, ...)>(table[slot])(object, arguments...);
}

}  // namespace gapscope::runtimes

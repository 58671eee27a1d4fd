// Error checks and owners for the CUDA runtime's objects, for the probe and the scenarios.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace gapscope::gpu {

inline void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(result));
}

// Why no GPU can be used, or nothing if one can. Makes no context.
inline std::string why_no_gpu() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver is installed";
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  return result == cudaSuccess ? "" : cudaGetErrorString(result);
}

template <auto Release>
struct Releaser {
  template <typename T>
  void operator()(T* object) const {
    Release(object);
  }
};

template <typename Handle, auto Release>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

template <typename T>
using DeviceArray = std::unique_ptr<T[], Releaser<cudaFree>>;
template <typename T>
using PinnedArray = std::unique_ptr<T[], Releaser<cudaFreeHost>>;
using Stream = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;

template <typename T>
DeviceArray<T> device_array(size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return DeviceArray<T>(static_cast<T*>(memory));
}

template <typename T>
PinnedArray<T> pinned_array(size_t count) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)));
  return PinnedArray<T>(static_cast<T*>(memory));
}

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  return Stream(stream);
}

inline Event make_event(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags));
  return Event(event);
}

template <typename T>
void upload(T* to, const T* from, size_t count, const Stream& stream) {
  check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyHostToDevice, stream.get()));
}

template <typename T>
void download(T* to, const T* from, size_t count, const Stream& stream) {
  check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDeviceToHost, stream.get()));
}

inline void record(const Event& event, const Stream& stream) { check(cudaEventRecord(event.get(), stream.get())); }
inline void wait_for(const Stream& stream) { check(cudaStreamSynchronize(stream.get())); }
inline void wait_for(const Event& event) { check(cudaEventSynchronize(event.get())); }

}  // namespace gapscope::gpu

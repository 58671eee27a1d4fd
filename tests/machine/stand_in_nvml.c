// Two GPUs behind an old driver, which lacks most of NVML's functions.
#include <string.h>

struct Gpu {
  const char* name;
  const char* uuid;
  const char* address;
  int has_ecc;
};

enum { kSuccess = 0, kNotSupported = 3, kNotFound = 6, kGpuCount = 2 };

static const struct Gpu kGpus[kGpuCount] = {{"Desktop GPU", "GPU-aaaa", "0000:01:00.0", 0},
                                            {"Server GPU", "GPU-bbbb", "0000:CB:00.0", 1}};

int nvmlInit_v2(void) { return kSuccess; }

int nvmlSystemGetCudaDriverVersion(int* version) {
  *version = 12040;
  return kSuccess;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const struct Gpu** gpu) {
  if (index >= kGpuCount) return kNotFound;
  *gpu = &kGpus[index];
  return kSuccess;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, const struct Gpu** gpu) {
  unsigned index = 0;
  while (index < kGpuCount && strcmp(kGpus[index].uuid, uuid) != 0) ++index;
  return nvmlDeviceGetHandleByIndex_v2(index, gpu);
}

int nvmlDeviceGetName(const struct Gpu* gpu, char* name, unsigned size) {
  memccpy(name, gpu->name, 0, size);
  return kSuccess;
}

int nvmlDeviceGetEccMode(const struct Gpu* gpu, unsigned* current, unsigned* pending) {
  *current = 1;
  *pending = 0;
  return gpu->has_ecc ? kSuccess : kNotSupported;
}

int nvmlDeviceGetPciInfo_v3(const struct Gpu* gpu, char* info) {
  memccpy(info, gpu->address, 0, 16);
  return kSuccess;
}

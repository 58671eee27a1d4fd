// Makes NVTX ranges in each of the ways that there are.
#include <nvtx3/nvToolsExt.h>

#include <thread>

int main() {
  nvtxRangePushA("plain");
  nvtxEventAttributes_t registered{.version = NVTX_VERSION, .size = sizeof registered};
  registered.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  registered.message.registered = nvtxDomainRegisterStringA(nvtxDomainCreateA("library"), "in a domain");
  nvtxDomainRangePushEx(nvtxDomainCreateA("library"), &registered);
  nvtxRangePop();
  const nvtxRangeId_t started = nvtxRangeStartA("started");
  nvtxDomainRangePop(nvtxDomainCreateA("library"));
  std::thread([&] { nvtxRangeEnd(started); }).join();
}

#include "collectors/nvprof/call_names.h"

#include <fmt/core.h>

#include <map>
#include <sstream>

namespace gapscope::nvprof {
namespace {

// Each name, less its prefix, is followed by the ids of all its versions.
constexpr const char* kRuntimeCalls =
    "GetDeviceCount 3 GetDeviceProperties 4 440 Launch 13 213 FuncGetAttributes 15 SetDevice 16 Malloc 20 "
    "MallocPitch 21 Free 22 MallocArray 23 FreeArray 24 MallocHost 25 FreeHost 26 HostAlloc 27 MemGetInfo 30 "
    "Memcpy 31 215 Memcpy2D 32 216 MemcpyToArray 33 217 Memcpy2DToArray 34 218 MemcpyFromArray 35 219 "
    "Memcpy2DFromArray 36 220 MemcpyArrayToArray 37 221 Memcpy2DArrayToArray 38 222 MemcpyToSymbol 39 223 "
    "MemcpyFromSymbol 40 224 MemcpyAsync 41 225 MemcpyToArrayAsync 42 226 MemcpyFromArrayAsync 43 227 "
    "Memcpy2DAsync 44 228 Memcpy2DToArrayAsync 45 229 Memcpy2DFromArrayAsync 46 230 MemcpyToSymbolAsync 47 231 "
    "MemcpyFromSymbolAsync 48 232 Memset 49 233 Memset2D 50 234 MemsetAsync 51 235 Memset2DAsync 52 236 "
    "ThreadSynchronize 126 StreamCreate 129 StreamDestroy 130 201 StreamSynchronize 131 239 StreamQuery 132 240 "
    "EventCreate 133 EventCreateWithFlags 134 EventRecord 135 242 EventDestroy 136 EventSynchronize 137 "
    "EventQuery 138 EventElapsedTime 139 Malloc3D 140 Malloc3DArray 141 Memset3D 142 243 Memset3DAsync 143 244 "
    "Memcpy3D 144 245 Memcpy3DAsync 145 246 StreamWaitEvent 147 247 HostRegister 152 HostUnregister 153 "
    "MemcpyPeer 160 MemcpyPeerAsync 161 Memcpy3DPeer 162 249 Memcpy3DPeerAsync 163 250 DeviceReset 164 "
    "DeviceSynchronize 165 ProfilerInitialize 170 ProfilerStart 171 ProfilerStop 172 StreamAddCallback 197 248 "
    "StreamCreateWithFlags 198 StreamCreateWithPriority 202 MallocManaged 206 LaunchKernel 211 214 "
    "MemPrefetchAsync 252 253 449 450 LaunchCooperativeKernel 269 270 LaunchCooperativeKernelMultiDevice 272 "
    "WaitExternalSemaphoresAsync 281 282 395 396 LaunchHostFunc 284 285 GraphInstantiate 310 443 GraphLaunch 311 312 "
    "StreamBeginCapture 315 316 StreamEndCapture 319 320 EventRecordWithFlags 370 371 MallocAsync 373 374 "
    "FreeAsync 375 376 MemPoolTrimTo 377 MallocFromPoolAsync 391 392 GraphInstantiateWithFlags 418 "
    "DeviceGraphMemTrim 423 LaunchKernelExC 430 431 GraphInstantiateWithParams 436 437 "
    "DeviceUnregisterAsyncNotification 466 LibraryLoadData 470 LibraryLoadFromFile 471 LibraryUnload 472 ";

constexpr const char* kDriverCalls =
    "Init 1 CtxCreate 10 235 645 CtxDestroy 11 322 CtxSynchronize 17 ModuleLoad 18 ModuleLoadData 19 "
    "ModuleLoadDataEx 20 ModuleLoadFatBinary 21 ModuleUnload 22 ModuleGetFunction 23 MemGetInfo 27 242 "
    "MemAlloc 29 243 MemAllocPitch 31 244 MemFree 33 245 MemAllocHost 37 294 MemFreeHost 38 MemHostAlloc 39 271 "
    "MemcpyHtoD 43 276 397 MemcpyDtoH 45 278 398 MemcpyDtoD 47 280 399 MemcpyDtoA 49 285 400 MemcpyAtoD 51 284 401 "
    "MemcpyHtoA 53 292 402 MemcpyAtoH 54 282 403 MemcpyAtoA 55 286 404 Memcpy2D 56 287 405 "
    "Memcpy2DUnaligned 57 288 406 Memcpy3D 58 290 407 MemcpyHtoDAsync 60 277 421 MemcpyDtoHAsync 62 279 422 "
    "MemcpyDtoDAsync 64 281 423 MemcpyHtoAAsync 66 293 419 MemcpyAtoHAsync 67 283 420 Memcpy2DAsync 68 289 424 "
    "Memcpy3DAsync 69 291 425 MemsetD8 71 249 411 MemsetD16 73 250 412 MemsetD32 75 251 413 MemsetD2D8 77 252 414 "
    "MemsetD2D16 79 253 415 MemsetD2D32 81 254 416 FuncGetAttribute 85 ArrayCreate 87 272 ArrayDestroy 89 Launch 115 "
    "LaunchGrid 116 LaunchGridAsync 117 EventCreate 118 EventRecord 119 441 EventQuery 120 EventSynchronize 121 "
    "EventDestroy 122 325 EventElapsedTime 123 StreamCreate 124 StreamQuery 125 439 StreamSynchronize 126 440 "
    "StreamDestroy 127 326 MemsetD8Async 216 428 MemsetD16Async 218 429 MemsetD32Async 220 430 "
    "MemsetD2D8Async 222 431 MemsetD2D16Async 224 432 MemsetD2D32Async 226 433 Memcpy 248 305 408 "
    "StreamWaitEvent 295 436 MemHostRegister 301 379 MemHostUnregister 302 MemcpyAsync 306 418 LaunchKernel 307 442 "
    "ProfilerStart 308 ProfilerStop 309 ProfilerInitialize 311 MemcpyPeer 318 409 MemcpyPeerAsync 319 426 "
    "Memcpy3DPeer 320 410 Memcpy3DPeerAsync 321 427 StreamAddCallback 346 437 LinkCreate 362 381 LinkAddData 363 382 "
    "LinkAddFile 364 383 LinkComplete 365 LinkDestroy 366 StreamCreateWithPriority 367 MemAllocManaged 371 "
    "BinaryFree 376 DevicePrimaryCtxRetain 386 StreamWaitValue32 458 459 659 660 MemPrefetchAsync 467 468 716 717 "
    "StreamWaitValue64 473 474 661 662 LaunchCooperativeKernel 477 478 LaunchCooperativeKernelMultiDevice 480 "
    "WaitExternalSemaphoresAsync 492 493 StreamBeginCapture 495 496 539 540 StreamEndCapture 497 498 "
    "GraphInstantiate 513 578 GraphLaunch 514 515 LaunchHostFunc 527 528 MemAddressFree 548 MemCreate 549 "
    "MemRelease 550 MemMap 551 MemUnmap 552 MemSetAccess 553 EventRecordWithFlags 587 588 MemAllocAsync 598 599 "
    "MemFreeAsync 600 601 MemPoolTrimTo 602 MemAllocFromPoolAsync 611 612 DeviceGraphMemTrim 640 "
    "GraphInstantiateWithFlags 643 LaunchKernelEx 652 653 GraphInstantiateWithParams 656 657 LibraryLoadData 678 "
    "LibraryLoadFromFile 679 LibraryUnload 680 ";

std::map<int64_t, std::string> names_by_id(const char* list, const std::string& prefix) {
  std::map<int64_t, std::string> names;
  std::istringstream words(list);
  for (std::string word, name; words >> word;) {
    if (word.front() > '9') {
      name = prefix + word;
    } else {
      names[std::stoll(word)] = name;
    }
  }
  return names;
}

}  // namespace

std::string runtime_call_name(int64_t id) {
  static const auto kNames = names_by_id(kRuntimeCalls, "cuda");
  return kNames.contains(id) ? kNames.at(id) : fmt::format("runtime call {}", id);
}

std::string driver_call_name(int64_t id) {
  static const auto kNames = names_by_id(kDriverCalls, "cu");
  return kNames.contains(id) ? kNames.at(id) : fmt::format("driver call {}", id);
}

}  // namespace gapscope::nvprof

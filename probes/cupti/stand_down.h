// The names by which the interposer and the CUPTI probe find each other. Needs no CUDA header.
#pragma once

namespace gapscope::cupti {

constexpr const char* kLibraryNames[] = {"libcupti.so.13", "libcupti.so.12"};
constexpr const char* kProbeLibrary = "libgapscope_cupti.so";
constexpr const char* kStandDown = "gapscope_stand_down";   // a function of the probe
constexpr const char* kClaimed = "gapscope_cupti_claimed";  // the interposer's flag: the program uses CUPTI itself

}  // namespace gapscope::cupti

// What the test programs do on the GPU, real or not, in a form that C++, Python, Java and C# can all call.
#pragma once

// Launches a kernel that takes this long, and waits for it.
extern "C" void gpu_step(int microseconds);

#define GAPSCOPE_JAVA_STEP \
  extern "C" void Java_Host_step(void* /*jni*/, void* /*type*/, int microseconds) { gpu_step(microseconds); }

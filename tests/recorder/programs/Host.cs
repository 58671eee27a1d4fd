// Feeds the GPU library named by GPU_LIBRARY, if there is one, while another thread has the heap collected.
// Prints when each collection was asked for and when it was over.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading;

class Host {
  delegate void Step(int microseconds);

  static readonly object[] heap = new object[1_500_000];

  static void Main() {
    string library = Environment.GetEnvironmentVariable("GPU_LIBRARY");
    Step step = microseconds => Thread.Sleep(1);
    if (library != null) {
      IntPtr function = NativeLibrary.GetExport(NativeLibrary.Load(library), "gpu_step");
      step = Marshal.GetDelegateForFunctionPointer<Step>(function);
    }
    for (int i = 0; i < heap.Length; i++) heap[i] = new int[2];
    step(1000);
    var collector = new Thread(() => {
      for (int i = 0; i < 5; i++) {
        Thread.Sleep(50);
        long before = Stopwatch.GetTimestamp();
        GC.Collect();
        Console.WriteLine($"{before} {Stopwatch.GetTimestamp()}");
      }
    });
    collector.Start();
    while (collector.IsAlive) step(1000);
  }
}

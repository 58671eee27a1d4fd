// Feeds the GPU library named by GPU_LIBRARY, if there is one, while another thread has the heap collected.
// Prints when each collection was asked for and when it was over.
public class Host {
  static native void step(int microseconds);

  static Object[] heap = new Object[1_500_000];

  public static void main(String[] arguments) throws InterruptedException {
    String library = System.getenv("GPU_LIBRARY");
    if (library != null) System.load(library);
    for (int i = 0; i < heap.length; i++) heap[i] = new int[2];
    if (library != null) step(1000);
    Thread collector = new Thread(() -> {
      for (int i = 0; i < 5; i++) {
        java.util.concurrent.locks.LockSupport.parkNanos(50_000_000);
        long before = System.nanoTime();
        System.gc();
        System.out.printf("%d %d%n", before, System.nanoTime());
      }
    });
    collector.start();
    while (library != null && collector.isAlive()) step(1000);
    collector.join();
  }
}

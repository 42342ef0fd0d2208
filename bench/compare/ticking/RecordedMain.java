/** Records one workload and prints its checksum. */
final class RecordedMain {
  public static void main(String[] args) {
    Ticks.startRecording();
    long checksum =
        switch (args.length == 1 ? args[0] : "") {
          case "server" -> Server.run();
          case "trees" -> Trees.run();
          case "gcbench" -> GcBench.run();
          case "splay" -> Splay.run();
          case "cache" -> Cache.run();
          default -> throw new IllegalArgumentException("expected the name of one workload");
        };
    Ticks.finishRecording();
    System.out.println("checksum=".concat(Long.toString(checksum)));
  }
}

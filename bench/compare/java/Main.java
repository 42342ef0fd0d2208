/** Runs one workload and prints its checksum. Each class is a port of a file in bench/workloads. */
final class Main {
  public static void main(String[] args) {
    long checksum =
        switch (args.length == 1 ? args[0] : "") {
          case "trees" -> Trees.run();
          case "gcbench" -> GcBench.run();
          case "splay" -> Splay.run();
          case "cache" -> Cache.run();
          case "tables" -> Tables.run();
          case "phases" -> Phases.run();
          default -> throw new IllegalArgumentException("expected the name of one workload");
        };
    // Not `+`, whose first use loads tens of milliseconds of method handles.
    System.out.println("checksum=".concat(Long.toString(checksum)));
  }
}

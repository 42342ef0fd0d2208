/** The shape of GCBench: top-down building stores young nodes in older ones. */
final class GcBench {
  private static final class Node {
    Node left;
    Node right;
    int unused;
    int depth;
  }

  static long run() {
    long sum = 0;
    for (int i = 0; i < 10; i++) sum += round();
    return sum;
  }

  private static long round() {
    long sum = peek(bottomUp(18));
    Node longLived = topDown(16, new Node());
    double[] array = new double[500_000];
    for (int i = 0; i < 250_000; i++) {
      /* tick */
      array[i] = 1.0 / (i + 1);
    }
    for (int depth = 4; depth <= 16; depth += 2) {
      int count = 2 * size(18) / size(depth);
      for (int i = 0; i < count; i++) sum += peek(topDown(depth, new Node()));
      for (int i = 0; i < count; i++) sum += peek(bottomUp(depth));
    }
    return sum + weigh(longLived) + (long) (array[1023] * 1048576);
  }

  private static Node topDown(int depth, Node node) {
    /* tick */
    if (depth == 0) return node;
    node.left = new Node();
    node.right = new Node();
    node.depth = depth;
    topDown(depth - 1, node.left);
    topDown(depth - 1, node.right);
    return node;
  }

  private static Node bottomUp(int depth) {
    /* tick */
    if (depth == 0) return new Node();
    Node left = bottomUp(depth - 1);
    Node right = bottomUp(depth - 1);
    Node node = new Node();
    node.left = left;
    node.right = right;
    node.depth = depth;
    return node;
  }

  private static long weigh(Node node) {
    /* tick */
    return node.left == null ? 1 : 1 + node.depth + weigh(node.left) + weigh(node.right);
  }

  private static long peek(Node node) {
    return node.depth + node.right.depth;
  }

  private static int size(int depth) {
    return (2 << depth) - 1;
  }
}

/** A splay tree of 8,000 keys under constant replacement: nearly everything survives. */
final class Splay {
  private static final int PAYLOAD_DEPTH = 5;

  /** Two Payloads, or at depth 0 two arrays: the digits and the label. */
  private record Payload(Object left, Object right) {}

  private static final class Node {
    Node left;
    Node right;
    final Payload payload;
    final long key;

    Node(Payload payload, long key) {
      this.payload = payload;
      this.key = key;
    }
  }

  static long run() {
    Random random = new Random();
    long sum = 0;
    Node root = null;
    for (int i = 0; i < 8_000; i++) root = insert(root, random.next());
    for (int i = 0; i < 200_000; i++) {
      root = insert(root, random.next());
      long key = root.key;
      for (Node node = root.left; node != null; node = node.right) key = node.key;
      Node gone = lift(root, key);
      if (gone.left != null) {
        root = lift(gone.left, key);
        root.right = gone.right;
      } else {
        root = gone.right;
      }
      sum += gone.key;
    }
    return sum + sumTree(root);
  }

  private static Payload makePayload(int depth, long key) {
    /* tick */
    if (depth == 0) {
      long[] digits = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
      long[] label = {key, key + 1, key + 2, key + 3, key + 4};
      return new Payload(digits, label);
    }
    Payload left = makePayload(depth - 1, key);
    Payload right = makePayload(depth - 1, key);
    return new Payload(left, right);
  }

  private static long sumPayload(Object payload, int depth) {
    /* tick */
    Payload pair = (Payload) payload;
    if (depth > 0) return sumPayload(pair.left, depth - 1) + sumPayload(pair.right, depth - 1);
    return ((long[]) pair.left)[9] + ((long[]) pair.right)[4];
  }

  private static Node lift(Node node, long key) {
    Node less = null;
    Node lessTail = null;
    Node more = null;
    Node moreTail = null;
    while (key != node.key) {
      if (key < node.key) {
        Node child = node.left;
        if (child != null && key < child.key) {
          node.left = child.right;
          child.right = node;
          node = child;
        }
        if (node.left == null) break;
        if (moreTail != null) moreTail.left = node;
        else more = node;
        moreTail = node;
        node = node.left;
      } else {
        Node child = node.right;
        if (child != null && key > child.key) {
          node.right = child.left;
          child.left = node;
          node = child;
        }
        if (node.right == null) break;
        if (lessTail != null) lessTail.right = node;
        else less = node;
        lessTail = node;
        node = node.right;
      }
    }
    if (lessTail != null) {
      lessTail.right = node.left;
      node.left = less;
    }
    if (moreTail != null) {
      moreTail.left = node.right;
      node.right = more;
    }
    return node;
  }

  private static Node insert(Node root, long key) {
    if (root != null) root = lift(root, key);
    Payload payload = makePayload(PAYLOAD_DEPTH, key);
    Node node = new Node(payload, key);
    if (root == null) return node;
    if (key > root.key) {
      node.left = root;
      node.right = root.right;
      root.right = null;
    } else {
      node.right = root;
      node.left = root.left;
      root.left = null;
    }
    return node;
  }

  private static long sumTree(Node node) {
    if (node == null) return 0;
    long own = node.key + sumPayload(node.payload, PAYLOAD_DEPTH);
    return own + sumTree(node.left) + sumTree(node.right);
  }
}

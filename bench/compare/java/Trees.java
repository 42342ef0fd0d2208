/** Short-lived trees, built bottom-up, beside one long-lived tree. */
final class Trees {
  private static final int MAX_DEPTH = 18;

  private record Tree(Tree left, Tree right) {}

  static long run() {
    long sum = count(make(MAX_DEPTH + 1));
    Tree longLived = make(MAX_DEPTH);
    for (int depth = 4; depth <= MAX_DEPTH; depth += 4) {
      for (int i = 1 << (MAX_DEPTH - depth + 4); i > 0; i--) sum += count(make(depth));
    }
    return sum + count(longLived);
  }

  private static Tree make(int depth) {
    /* tick */
    if (depth == 0) return new Tree(null, null);
    // `new Tree(make(), make())` would allocate the parent first.
    Tree left = make(depth - 1);
    Tree right = make(depth - 1);
    return new Tree(left, right);
  }

  private static long count(Tree tree) {
    /* tick */
    return tree.left == null ? 1 : 1 + count(tree.left) + count(tree.right);
  }
}

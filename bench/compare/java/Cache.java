/** Random stores of young cells into one large old array, among garbage. */
final class Cache {
  private static final int SLOTS = 1 << 20;

  private record Cell(Cell next, long a, long b) {}

  static long run() {
    Random random = new Random();
    long sum = 0;
    Cell[] slots = new Cell[SLOTS];
    for (int i = 0; i < SLOTS; i++) {
      /* tick */
      slots[i] = new Cell(null, i, 0);
    }
    for (int i = 0; i < 3_000_000; i++) {
      int key = (int) random.next() & (SLOTS - 1);
      sum += sumList(makeList(key));
      slots[key] = new Cell(null, key, i);
    }
    for (Cell cell : slots) {
      /* tick */
      sum += sumList(cell);
    }
    return sum;
  }

  private static Cell makeList(long key) {
    Cell head = null;
    for (int i = 0; i < 8; i++) {
      /* tick */
      head = new Cell(head, key, i);
    }
    return head;
  }

  private static long sumList(Cell cell) {
    long sum = 0;
    for (; cell != null; cell = cell.next) sum += cell.a + cell.b;
    return sum;
  }
}

/** Marsaglia's xorshift. */
final class Random {
  private int state = (int) 2463534242L;

  /** Returns 32 bits, unsigned. */
  long next() {
    int x = state;
    x ^= x << 13;
    x ^= x >>> 17;
    x ^= x << 5;
    state = x;
    return Integer.toUnsignedLong(x);
  }
}

/** A server's sessions: 1 GiB that stays live while requests rewire it and replace its parts. */
final class Server {
  private static final int COUNT = 1 << 20;

  private static final class Message {
    Message older;
    final long[] body;
    final long stamp;

    Message(Message older, long[] body, long stamp) {
      this.older = older;
      this.body = body;
      this.stamp = stamp;
    }
  }

  private static final class Session {
    Session peer;
    Message history;
    final long id;

    Session(Message history, long id) {
      this.history = history;
      this.id = id;
    }
  }

  static long run() {
    Session[] sessions = new Session[COUNT];
    for (int id = 0; id < COUNT; id++) sessions[id] = new Session(makeHistory(id), id);

    Random random = new Random();
    for (Session session : sessions) {
      Ticks.tick();
      session.peer = pick(sessions, random);
    }

    long sum = 0;
    for (int request = 0; request < 2 * COUNT; request++) {
      Session caller = pick(sessions, random);
      sum += tradeOlderMessages(caller.history, caller.peer.history);
      caller.peer = pick(sessions, random);
      sum += sumHistory(makeHistory(request), 0);
      Message history = makeHistory(request);
      pick(sessions, random).history = history;
    }

    for (Session session : sessions) sum += sumHistory(session.history, session.id);
    return sum;
  }

  private static Session pick(Session[] sessions, Random random) {
    return sessions[(int) random.next() & (COUNT - 1)];
  }

  private static Message makeHistory(long stamp) {
    Message newest = null;
    for (int i = 0; i < 8; i++) {
      Ticks.tick();
      long w = stamp + i;
      long[] body = {w, w, w, w, w, w, w, w, w, w, w};
      newest = new Message(newest, body, stamp);
    }
    return newest;
  }

  private static long tradeOlderMessages(Message ours, Message theirs) {
    Message given = ours.older;
    ours.older = theirs.older;
    theirs.older = given;
    return theirs.stamp;
  }

  private static long sumHistory(Message message, long owner) {
    long sum = 0;
    for (; message != null; message = message.older) {
      Ticks.tick();
      sum += (message.stamp ^ owner) + message.body[10];
    }
    return sum;
  }
}

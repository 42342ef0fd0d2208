#include "heap/fork_handler.h"

#include <chrono>
#include <utility>

#include "heap/heap_impl.h"
#include "platform/threads.h"

namespace tenure::internal {

// A callback may hold the lock, and be waiting for the thread that forks.
void ForkHandler::BeforeFork() {
  const auto end = Clock::now() + std::chrono::seconds(10);
  HeapLock& lock = heap_.spaces.lock;
  while (!(has_lock_ = lock.try_lock()) && HeapLock::borrowed != &lock && Clock::now() < end)
    YieldProcessor();
  if (!has_lock_) return;
  heap_.collector.cycle().StopHelpers();
  heap_.spaces.tenured.prefaulter().Stop();
}

void ForkHandler::AfterFork(bool is_child) {
  HeapLock& lock = heap_.spaces.lock;
  if (is_child) {
    is_child_ = true;
    is_settled_ = false;
    is_torn_ = is_torn_ || !has_lock_;
    lock.ForgetWaiters();
    has_lock_ ? heap_.safepoints.AfterFork() : static_cast<void>(std::construct_at(&lock));
  }
  if (has_lock_) lock.unlock();
}

void ForkHandler::SettleInChild(MutatorImpl* caller) {
  using Fork = Safepoints::Member::Fork;
  if (is_torn_) {
    heap_.checker.Fail(
        "the process forked while another thread was in a collection that did not end, so the "
        "child cannot use this heap.");
  }
  if (caller != nullptr && caller->member.fork == Fork::kUnsettled)
    caller->member.fork = Fork::kNone;
  if (caller != nullptr && caller->member.fork == Fork::kLeftRunning) {
    heap_.safepoints.Unblock(caller->member);
    heap_.roots.Unblock(caller->roots);
  }
  if (std::exchange(is_settled_, true)) return;
  heap_.spaces.old.SetInherited(true);
  for (MutatorRoots* roots : heap_.roots.mutators()) {
    Safepoints::Member& member = MutatorImpl::Of(roots->state()).member;
    if (member.fork != Fork::kUnsettled) continue;
    member.fork = Fork::kLeftRunning;
    member.buffer.DropTornTail();
    member.fixed_buffer.DropTornTail();
    member.outbox.ForgetHooked();
    roots->Forget();
    heap_.safepoints.Block(member);
    heap_.roots.Block(*roots);
  }
}

}  // namespace tenure::internal

// The four scans. They share one Forward, and differ only in which slot they give it next.
#ifndef BENCH_STUDIES_COPY_ORDER_SCANS_H_
#define BENCH_STUDIES_COPY_ORDER_SCANS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "bench/studies/copy_order/node.h"

namespace tenure::studies {

// Goes through the slots of consecutive objects, and can stop in the middle of one.
struct SlotCursor {
  static SlotCursor At(uintptr_t object_start) { return {object_start, object_start}; }

  // Null once it has reached `limit`, which is where an object ends.
  [[gnu::always_inline]] Node** Next(uintptr_t limit) {
    while (slot == object_end) {
      if (object_end == limit) return nullptr;
      slot = object_end + Node::BytesWith(0);
      object_end += reinterpret_cast<Node*>(object_end + 8)->bytes();
    }
    slot += 8;
    return reinterpret_cast<Node**>(slot - 8);
  }

  uintptr_t slot;
  uintptr_t object_end;
};

// Where the scan left a page, and where the last object that starts on the page ends.
struct UnfinishedPage {
  SlotCursor cursor;
  uintptr_t limit;
};

// Each scan copies what `*root` reaches and returns the end of the copies. It works on a copy of
// the state, which no store can alias, so that all of it stays in registers.
template <bool kPrefetches>
class Scans {
 public:
  Scans(uintptr_t from_space, size_t half_bytes, uintptr_t to_space, size_t page_bytes)
      : from_space_(from_space),
        half_bytes_(half_bytes),
        free_(to_space),
        page_bytes_(page_bytes) {}

  [[gnu::noinline]] uintptr_t Cheney(Node** root) const {
    Scans s = *this;
    constexpr size_t kLookAheadBytes = 48 * 8;
    uintptr_t scan = s.free_;
    s.Forward<false>(root);
    while (scan != s.free_) {
      const uintptr_t end = s.free_;
      uintptr_t ahead = scan + kLookAheadBytes;
      while (scan != end) {
        Node* const node = reinterpret_cast<Node*>(scan + 8);
        scan += node->bytes();
        for (; kPrefetches && ahead < std::min(scan + kLookAheadBytes, end); ahead += 8) {
          s.Prefetch(*reinterpret_cast<Node**>(ahead));
        }
        for (Node*& slot : node->slots()) s.Forward<false>(&slot);
      }
    }
    return s.free_;
  }

  // `stack` has room for every slot.
  [[gnu::noinline]] uintptr_t DepthFirst(Node** root, Node*** stack) const {
    Scans s = *this;
    Node*** top = stack;
    for (Node** slot = root;;) {
      if (s.Forward(slot) && !(*slot)->slots().empty()) {
        const std::span<Node*> children = (*slot)->slots();
        for (slot = &children.back(); slot != children.data(); --slot) *top++ = slot;
      } else if (top != stack) {
        slot = *--top;
      } else {
        return s.free_;
      }
    }
  }

  // The major scan is Cheney's, and passes again over what the minor scan has done. It runs only
  // while the page being filled has nothing left to scan.
  [[gnu::noinline]] uintptr_t Moon(Node** root) const {
    Scans s = *this;
    SlotCursor major = SlotCursor::At(s.free_);
    OpenPage page = s.OpenPageAt(s.free_);
    for (Node** slot = root; slot != nullptr; slot = major.Next(s.free_)) {
      s.MinorScan(slot, page, [](UnfinishedPage /*forgotten*/) {});
    }
    return s.free_;
  }

  // Each page keeps its own scan pointer, from which the major scan resumes. `pages` has room for
  // every page.
  [[gnu::noinline]] uintptr_t Hierarchical(Node** root, UnfinishedPage* pages) const {
    Scans s = *this;
    UnfinishedPage* pages_end = pages;
    OpenPage page = s.OpenPageAt(s.free_);
    UnfinishedPage major = {page.cursor, s.free_};
    for (Node** slot = root;;) {
      s.MinorScan(slot, page, [&](UnfinishedPage left) { *pages_end++ = left; });
      while ((slot = major.cursor.Next(major.limit)) == nullptr) {
        if (pages == pages_end) return s.free_;
        major = *pages++;
      }
    }
  }

 private:
  // The page being filled.
  struct OpenPage {
    SlotCursor cursor;
    uintptr_t end;
  };

  OpenPage OpenPageAt(uintptr_t copy) const {
    return {SlotCursor::At(copy), (copy | (page_bytes_ - 1)) + 1};
  }

  // Forwards `slot`, then scans the open page until nothing is left on it. A copy that starts on a
  // new page takes the scan there at once.
  template <class OnLeaving>
  [[gnu::always_inline]] void MinorScan(Node** slot, OpenPage& page, OnLeaving on_leaving) {
    do {
      const uintptr_t copy = free_;
      if (Forward(slot) && copy >= page.end) {
        on_leaving(UnfinishedPage{page.cursor, copy});
        page = OpenPageAt(copy);
      }
    } while ((slot = page.cursor.Next(free_)) != nullptr);
  }

  bool IsInFromSpace(const Node* node) const {
    return reinterpret_cast<uintptr_t>(node) - 8 - from_space_ < half_bytes_;
  }

  [[gnu::always_inline]] void Prefetch(Node* node) const {
    __builtin_prefetch(IsInFromSpace(node) ? &node->header() : reinterpret_cast<void*>(free_), 1);
  }

  // Updates the slot, and returns whether that made a copy.
  template <bool kPrefetchesChildren = kPrefetches>
  [[gnu::always_inline]] bool Forward(Node** slot) {
    Node* const node = *slot;
    if (!IsInFromSpace(node)) return false;
    if ((node->header() & internal::kHeaderTag) == 0) {
      *slot = reinterpret_cast<Node*>(node->header());
      return false;
    }
    if constexpr (kPrefetchesChildren) {
      for (Node* child : node->slots()) Prefetch(child);
    }
    // Word by word: three of the scans read the copy at once, and would wait for a wider store.
    const size_t bytes = node->bytes();
    char* const to = reinterpret_cast<char*>(free_);
    const char* const from = reinterpret_cast<char*>(&node->header());
    std::memcpy(to, from, 8);
    std::memcpy(to + 8, from + 8, 8);
    for (size_t i = Node::BytesWith(0); i < bytes; i += 8) {
      std::memcpy(to + i, from + i, 8);
      asm("" : "+r"(i));  // Or the compiler would call memcpy.
    }
    node->header() = free_ + 8;
    *slot = reinterpret_cast<Node*>(free_ + 8);
    free_ += bytes;
    return true;
  }

  uintptr_t from_space_;
  size_t half_bytes_;
  uintptr_t free_;
  size_t page_bytes_;
};

}  // namespace tenure::studies

#endif  // BENCH_STUDIES_COPY_ORDER_SCANS_H_

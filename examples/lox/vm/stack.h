// The state of the calls in progress: values, frames and open upvalues. All of it is roots, so it
// is written without a barrier.
#ifndef EXAMPLES_LOX_VM_STACK_H_
#define EXAMPLES_LOX_VM_STACK_H_

#include <cstddef>
#include <string>
#include <vector>

#include "examples/lox/runtime/bytecode.h"
#include "examples/lox/runtime/objects.h"
#include "tenure/heap.h"

namespace lox {

// Past either of these a program stops with "Stack overflow."
inline constexpr size_t kMaxFrames = 100'000;
inline constexpr size_t kMaxStackValues = size_t{1} << 24;

struct Frame {
  Closure* closure = nullptr;
  Value* base = nullptr;  // The callee or `this`, then the arguments, then the locals.

  // These point into non-moving objects, which `closure` keeps alive.
  Instruction* ip = nullptr;
  const Field<Value>* constants = nullptr;
};

class Stack {
 public:
  explicit Stack(tenure::Heap& heap);
  ~Stack();
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;

  // The collector sees the values below top() and the frames up to frame(). When nothing is
  // running, frame() is an empty one beneath all the others.
  Value* top() const { return top_; }
  Frame* frame() const { return frame_; }
  void set_top(Value* top) { top_ = top; }
  void set_frame(Frame* frame) { frame_ = frame; }

  // There is always room: each call reserves what the compiler says it needs.
  void Push(Value value) { *top_++ = value; }
  void Drop(size_t count) { top_ -= count; }
  Value& Peek(size_t depth) { return *(top_ - 1 - depth); }

  // Whether one more frame fits above `frame`, with `slots` values above `top`.
  bool HasRoom(const Frame* frame, const Value* top, ptrdiff_t slots) const {
    return frame + 1 != frames_.data() + frames_.size() &&
           slots <= values_.data() + values_.size() - top;
  }

  // Makes that room, which may move top() and frame(). Returns false on overflow.
  [[nodiscard]] bool Grow(size_t slots);

  // The upvalue for `slot`. May collect; returns null if the heap is full.
  [[nodiscard]] Upvalue* Capture(Value* slot);

  // Moves the captured variables from `first` upwards into their upvalues.
  void CloseUpvalues(Value* first) {
    if (open_end_ > first) [[unlikely]] {
      CloseOpenUpvalues(first);
    }
  }

  // Abandons every call. Closures that were stored elsewhere keep their variables.
  void Unwind();

  // A line for each call, innermost first, leaving out the middle of a deep stack.
  std::string Backtrace() const;

 private:
  Upvalue*& UpvalueOf(const Value* slot) { return upvalues_[slot - values_.data()]; }
  void CloseOpenUpvalues(Value* first);
  void MoveValues(size_t capacity);
  void VisitRoots(tenure::Tracer& tracer);

  tenure::Heap& heap_;
  Mutator& m_;

  std::vector<Value> values_;
  Value* top_;
  tenure::RootRange<Value> range_;

  std::vector<Frame> frames_;
  Frame* frame_;

  std::vector<Upvalue*> upvalues_;  // For each value, its open upvalue or null.
  Value* open_end_;                 // No value from here up has one.

  tenure::CallbackId callback_;
};

}  // namespace lox

#endif  // EXAMPLES_LOX_VM_STACK_H_

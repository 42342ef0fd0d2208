#include "examples/lox/vm/stack.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/lox/runtime/objects.h"
#include "tenure/heap.h"

namespace lox {
namespace {

constexpr size_t kFirstValues = 256;
constexpr size_t kFirstFrames = 16;
constexpr size_t kBacktraceFramesAtEachEnd = 32;

}  // namespace

Stack::Stack(tenure::Heap& heap)
    : heap_(heap),
      m_(heap.mutator()),
      values_(kFirstValues),
      top_(values_.data()),
      range_(m_, "stack", values_.data(), &top_),
      frames_(kFirstFrames),
      frame_(frames_.data()),
      upvalues_(kFirstValues),
      open_end_(values_.data()),
      callback_(heap.AddRootCallback(
          "calls",
          [](tenure::Tracer& tracer, void* self) { static_cast<Stack*>(self)->VisitRoots(tracer); },
          this)) {}

Stack::~Stack() { heap_.RemoveCallback(callback_); }

void Stack::VisitRoots(tenure::Tracer& tracer) {
  // A method's closure is not among the values, since `this` takes its place.
  for (Frame* frame = frames_.data(); frame <= frame_; ++frame) {
    tracer.Visit(frame->closure, "closure");
  }
  tracer.VisitRange(upvalues_.data(), open_end_ - values_.data(), "open upvalue");
}

bool Stack::Grow(size_t slots) {
  const size_t depth = frame_ - frames_.data();
  const size_t values = top_ - values_.data() + slots;
  if (depth == kMaxFrames || values > kMaxStackValues) return false;
  if (depth + 1 == frames_.size()) {
    frames_.resize(std::min(2 * depth, kMaxFrames) + 1);
    frame_ = &frames_[depth];
  }
  if (values > values_.size()) MoveValues(std::min(2 * values, kMaxStackValues));
  return true;
}

void Stack::MoveValues(size_t capacity) {
  std::vector<Value> moved(capacity);
  std::copy(values_.data(), top_, moved.data());
  const auto rebase = [&](Value*& slot) { slot = moved.data() + (slot - values_.data()); };
  for (Frame* frame = frame_; frame != frames_.data(); --frame) rebase(frame->base);
  for (Upvalue* upvalue : upvalues_) {
    if (upvalue != nullptr) rebase(upvalue->open);
  }
  rebase(open_end_);
  rebase(top_);
  range_.Rebase(moved.data());
  values_ = std::move(moved);
  upvalues_.resize(capacity);
}

Upvalue* Stack::Capture(Value* slot) {
  Upvalue*& upvalue = UpvalueOf(slot);
  if (upvalue == nullptr) {
    upvalue = m_.New<Upvalue>(slot);
    open_end_ = std::max(open_end_, slot + 1);
  }
  return upvalue;
}

void Stack::CloseOpenUpvalues(Value* first) {
  for (Value* slot = first; slot != open_end_; ++slot) {
    if (Upvalue* upvalue = std::exchange(UpvalueOf(slot), nullptr)) {
      // The value leaves the roots for an object that may be old, so here it meets the barrier.
      m_.Store(upvalue->closed, *slot);
      upvalue->open = nullptr;
    }
  }
  open_end_ = first;
}

void Stack::Unwind() {
  CloseUpvalues(values_.data());
  top_ = values_.data();
  frame_ = frames_.data();
}

std::string Stack::Backtrace() const {
  std::string text;
  const size_t depth = frame_ - frames_.data();
  for (size_t i = depth; i > 0; --i) {
    if (depth - i == kBacktraceFramesAtEachEnd && i > kBacktraceFramesAtEachEnd) {
      absl::StrAppend(&text, "... ", i - kBacktraceFramesAtEachEnd, " more ...\n");
      i = kBacktraceFramesAtEachEnd;
    }
    const String* name = frames_[i].closure->function->name;
    absl::StrAppend(&text, "[line ", frames_[i].ip->line, "] in ",
                    name == nullptr ? "script" : std::string(name->text()) + "()", "\n");
  }
  return text;
}

}  // namespace lox

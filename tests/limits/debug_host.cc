// A host that is built with other flags than the library. It passes each kind of standard container
// in the API across that boundary, and runs the inline paths against the library's state.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "tenure/heap.h"
#include "tests/support/types.h"

namespace tenure::test {
namespace {

void Expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "expected: %s\n", what);
  std::exit(1);
}

void Run(const std::string& text) {
  const absl::StatusOr<Options> options = Options{.heap_limit = 8 * kMiB}.With(text);
  Expect(options.ok() && options->ToString().find("heap_limit") != std::string::npos, "options");
  const auto created = Heap::Create(*options, LowBitHost());
  Expect(created.ok(), "a heap");
  Heap& heap = **created;
  Expect(heap.Register<Node, Words>().ok(), "types");
  Expect(!heap.Register<Node>().ok(), "a refusal");

  Mutator& m = heap.mutator();
  Local lists(m, m.NewArray<Words>(kLargeLength));
  for (size_t i = 0; i < 100 * kLargeLength; ++i) {
    Node* next = As<Node>(Elements(lists)[i % kLargeLength]);
    m.Store(lists, i % kLargeLength, Ref(m.New<Node>(next, next == nullptr ? 1 : next->value + 1)));
  }
  m.Collect();
  for (const Word list : Elements(lists)) Expect(As<Node>(list)->value == 100, "whole lists");
  Expect(heap.Verify().empty(), "no findings");

  *const_cast<Word*>(Elements(lists)[0].address()) += sizeof(Word);
  const std::vector<Finding> findings = heap.Verify();
  Expect(findings.size() == 1 && findings[0].holder == "Words", "the planted fault");
}

}  // namespace
}  // namespace tenure::test

int main() {
  for (const std::string mode : {"generational", "semispace", "marksweep"}) {
    tenure::test::Run("mode=" + mode);
    tenure::test::Run("check=1,mode=" + mode);
  }
}

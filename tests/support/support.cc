#include "tests/support/support.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

namespace tenure::test {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionSuccess;

// Never 0, which is what released memory reads as.
uint8_t PatternByte(size_t length, size_t index) { return (length + index) % 251 + 1; }

std::string ReadAndClose(int descriptor) {
  std::string text;
  char chunk[4096];
  for (ssize_t count = 0; (count = read(descriptor, chunk, sizeof(chunk))) > 0;) {
    text.append(chunk, count);
  }
  close(descriptor);
  return text;
}

AssertionResult Unexpected(const Outcome& outcome) {
  return AssertionFailure() << "the child ended with wait status " << outcome.wait_status
                            << ", after writing:\n"
                            << outcome.error_output;
}

}  // namespace

std::span<const Encoding> Encodings() {
  constexpr Word kTop = Word{0xFFFF} << 48;
  static const Encoding kEncodings[] = {
      {"LowBit", {{1, 0}}, 0, 1},
      {"LowTags", {{7, 3}, {7, 5}}, 5, 0},
      // An address with no bits added is a subnormal double.
      {"NanBoxed", {{kTop, Word{0xFFFC} << 48}, {kTop, Word{0x7FFD} << 48}}, Word{0x7FFD} << 48, 0},
  };
  return kEncodings;
}

void Require(const absl::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "set-up failed: %s\n", status.ToString().c_str());
  std::abort();
}

absl::Status CreationStatus(const std::string& options, const Host& host) {
  const absl::StatusOr<Options> parsed = Options().With(options);
  return parsed.ok() ? Heap::Create(*parsed, host).status() : parsed.status();
}

std::unique_ptr<Heap> NewHeap(const std::string& options, const Host& host,
                              const internal::Environment& environment) {
  const absl::StatusOr<Options> parsed = Options().With(options);
  Require(parsed.status());
  // The heap outlives a test's native buffers, and the faults that it plants.
  internal::Environment lenient = environment;
  lenient.skips_last_check = true;
  absl::StatusOr<std::unique_ptr<Heap>> heap = internal::CreateHeap(*parsed, host, lenient);
  Require(heap.status());
  Require((*heap)->Register<Node, Nodes, Bytes, Anchor, Buffer>());
  if (!host.reference_tags.empty()) Require((*heap)->Register<Cell, Words, Table>());
  return *std::move(heap);
}

Mutator& HeapTest::Start(const std::string& options, const Host& host,
                         const internal::Environment& environment) {
  const std::string base = BaseOptions();
  DestroyHeap();
  heap_ = NewHeap(base + (base.empty() || options.empty() ? "" : ",") + options, host, environment);
  return heap_->mutator();
}

uint64_t HeapTest::Cost(Collection collection, uint64_t Stats::*counter) {
  const uint64_t before = stats().*counter;
  heap_->mutator().Collect(collection);
  return stats().*counter - before;
}

Type HeapTest::Register(const TypeSpec& spec) {
  const absl::StatusOr<Type> type = heap_->Register(spec);
  Require(type.status());
  return *type;
}

std::string ModeTestName(const ::testing::TestParamInfo<Mode>& info) {
  return ModeName(info.param);
}

Node* NewNode(Mutator& m, int64_t value, Node* next) { return m.New<Node>(next, value); }

size_t GrowList(Mutator& m, Local<Node*>& list, size_t count) {
  for (size_t added = 0; added < count; ++added) {
    Node* node = NewNode(m, list.get() == nullptr ? 0 : list->value + 1, list);
    if (node == nullptr) return added;
    list = node;
  }
  return count;
}

Node* NewList(Mutator& m, size_t length) {
  Local<Node*> list(m);
  EXPECT_EQ(GrowList(m, list, length), length);
  return list;
}

AssertionResult IsList(const Node* list, size_t length) { return IsThinnedList(list, length, 1); }

void ThinList(Mutator& m, Node* list, size_t stride) {
  for (Node* kept = list; kept != nullptr; kept = kept->next) {
    Node* next = kept;
    for (size_t i = 0; i < stride && next != nullptr; ++i) next = next->next;
    m.Store(kept->next, next);
  }
}

Words* NewAnchorsAndHoles(Mutator& m, size_t count) {
  const Local kept(m, m.NewArray<Words>(count));
  for (size_t i = 0; i < count; ++i) {
    m.Store(kept, i, Ref(m.New<Anchor>()));
    static_cast<void>(m.New<Anchor>());
  }
  m.Collect();
  return kept;
}

AssertionResult IsThinnedList(const Node* list, size_t original_length, size_t stride) {
  for (int64_t value = static_cast<int64_t>(original_length) - 1; value >= 0; value -= stride) {
    if (list == nullptr) return AssertionFailure() << "the list ends before node " << value;
    if (list->value != value) {
      return AssertionFailure() << "node " << value << " holds " << list->value;
    }
    list = list->next;
  }
  return list == nullptr ? AssertionSuccess() : AssertionFailure() << "the list is too long";
}

bool Churn(Mutator& m, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kNodeBytes) {
    if (NewNode(m, -1) == nullptr) return false;
  }
  return true;
}

void StallUntilAskedToStop(Mutator& m) {
  while (!__atomic_load_n(&internal::StateOf(m).stop_requested, __ATOMIC_RELAXED)) sched_yield();
}

Bytes* NewPattern(Mutator& m, size_t length) {
  Bytes* bytes = m.NewArray<Bytes>(length);
  if (bytes == nullptr) return nullptr;
  const std::span<uint8_t> elements = Elements(bytes);
  for (size_t i = 0; i < length; ++i) elements[i] = PatternByte(length, i);
  return bytes;
}

AssertionResult IsPattern(const Bytes* bytes, size_t length) {
  if (bytes == nullptr) return AssertionFailure() << "it is null";
  const std::span<const uint8_t> elements = Elements(bytes);
  if (elements.size() != length) {
    return AssertionFailure() << "its length is " << elements.size() << ", not " << length;
  }
  for (size_t i = 0; i < length; ++i) {
    if (elements[i] != PatternByte(length, i)) {
      return AssertionFailure() << "byte " << i << " of " << length << " has changed";
    }
  }
  return AssertionSuccess();
}

AssertionResult IsPromoted(const Heap& heap, const Node* node, int64_t value) {
  if (heap.SpaceOf(node) != Space::kOld) return AssertionFailure() << node << " is not old";
  if (node->value != value) return AssertionFailure() << "it holds " << node->value;
  return AssertionSuccess();
}

AssertionResult IsSound(const Heap& heap) {
  const std::vector<Finding> findings = heap.Verify();
  if (!findings.empty()) return AssertionFailure() << findings.front().message;
  const uint64_t peak = heap.stats().peak_committed_bytes;
  if (peak > *heap.options().heap_limit || peak < heap.stats().committed_bytes) {
    return AssertionFailure() << "a peak of " << peak << " bytes, with "
                              << heap.options().ToString();
  }
  return AssertionSuccess();
}

AssertionResult Mentions(std::string_view text, Phrases phrases) {
  for (const std::string_view phrase : phrases) {
    if (text.find(phrase) == std::string_view::npos) {
      return AssertionFailure() << '"' << phrase << "\" is missing from: " << text;
    }
  }
  return AssertionSuccess();
}

AssertionResult IsRefusal(const absl::Status& status, Phrases phrases) {
  if (status.ok()) return AssertionFailure() << "it was accepted";
  return Mentions(std::string(status.message()), phrases);
}

// Windows has its own, in tools/cross.
#ifndef _WIN32
Outcome RunInChild(absl::FunctionRef<void()> body) {
  int ends[2];
  if (pipe(ends) != 0) Require(absl::InternalError("pipe"));
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) Require(absl::InternalError("fork"));
  if (child == 0) {
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    dup2(ends[1], STDERR_FILENO);
    body();
    std::fflush(nullptr);
    _exit(::testing::Test::HasFailure() ? 1 : 0);
  }
  close(ends[1]);
  Outcome outcome = {0, ReadAndClose(ends[0])};
  waitpid(child, &outcome.wait_status, 0);
  return outcome;
}
#endif

AssertionResult Succeeded(const Outcome& outcome) {
  return outcome.wait_status == 0 ? AssertionSuccess() : Unexpected(outcome);
}

AssertionResult Stopped(const Outcome& outcome, Phrases phrases) {
  const bool aborted = WIFSIGNALED(outcome.wait_status) && WTERMSIG(outcome.wait_status) == SIGABRT;
#ifdef ABSL_HAVE_ADDRESS_SANITIZER  // It warns first if the program stops on a fiber.
  const bool has_message = ("\n" + outcome.error_output).find("\ntenure: ") != std::string::npos;
#else
  const bool has_message = outcome.error_output.starts_with("tenure: ");
#endif
  if (!aborted || !has_message) return Unexpected(outcome);
  return Mentions(outcome.error_output, phrases);
}

std::string ReadFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY);
  if (descriptor < 0) Require(absl::NotFoundError(path));
#ifdef _WIN32
  _setmode(descriptor, O_BINARY);
#endif
  return ReadAndClose(descriptor);
}

}  // namespace tenure::test

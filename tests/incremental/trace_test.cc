// The file that the `trace` option writes.
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tests/support/support.h"

namespace tenure::test {
namespace {

// Removes one JSON value from the front of `text`. It knows no escapes, exponents or literals.
bool SkipJson(std::string_view& text) {
  const auto skip = [&](char expected) {
    text.remove_prefix(std::min(text.find_first_not_of(" \n"), text.size()));
    const bool is_there = text.starts_with(expected);
    text.remove_prefix(is_there ? 1 : 0);
    return is_there;
  };
  const auto skip_all = [&](const char* characters) {
    const size_t count = std::min(text.find_first_not_of(characters), text.size());
    text.remove_prefix(count);
    return count != 0;
  };
  const auto skip_string = [&] {
    return skip('"') && skip_all("abcdefghijklmnopqrstuvwxyz _CMTUXE") && skip('"');
  };
  if (skip('[')) {
    while (SkipJson(text)) {
      if (!skip(',')) return skip(']');
    }
    return false;
  }
  if (skip('{')) {
    while (skip_string() && skip(':') && SkipJson(text)) {
      if (!skip(',')) return skip('}');
    }
    return false;
  }
  if (text.starts_with('"')) return skip_string();
  return skip_all("0123456789") && (!skip('.') || skip_all("0123456789"));
}

// Times are in microseconds, rounded to three places.
constexpr double kRounding = 0.002;

struct Span {
  std::string name;
  double begin;
  double end;

  bool Holds(const Span& inner) const {
    return begin <= inner.begin && inner.end <= end + kRounding;
  }
};

std::vector<Span> SpansOf(const std::string& trace) {
  std::vector<Span> spans;
  const auto after = [&](size_t from, std::string_view key) {
    return trace.c_str() + trace.find(key, from) + key.size();
  };
  for (size_t at = 0; (at = trace.find(R"("ph":"X")", at + 1)) != std::string::npos;) {
    const std::string_view name = after(trace.rfind('{', at), R"("name":")");
    const double begin = std::strtod(after(at, R"("ts":)"), nullptr);
    spans.push_back({std::string(name.substr(0, name.find('"'))), begin,
                     begin + std::strtod(after(at, R"("dur":)"), nullptr)});
  }
  return spans;
}

using TracePhasesTest = ModeTest;
TENURE_TEST_IN_MODES(TracePhasesTest, Mode::kGenerational, Mode::kMarkSweep);

TEST_P(TracePhasesTest, TheTraceIsJsonWithNestedPhasesAndCounters) {
  const std::string path = testing::TempDir() + "trace.json";
  {
    Mutator& m = Start("pause_target=1us,address_space=512M,check=1,nursery=2K,trace=" + path);
    const Local list(m, NewList(m, 100));
    m.Collect();
    m.Collect(Collection::kIncremental);
    while (m.CollectFor({})) {
    }
    EXPECT_TRUE(IsSound(heap()));
  }
  const uint64_t steps = stats().incremental_steps;
  DestroyHeap();
  const std::string trace = ReadFile(path);
  std::string_view rest = trace;
  ASSERT_TRUE(SkipJson(rest) && rest == "\n") << rest;
  EXPECT_TRUE(Mentions(trace, {R"("traceEvents":[)", R"("name":"bytes in use")", R"("ph":"C")",
                               R"("old":2400,)", R"("name":"bytes committed")"}));

  const std::vector<Span> spans = SpansOf(trace);
  EXPECT_EQ(std::ranges::count(spans, "incremental step", &Span::name), steps);
  std::set<std::string> paths;
  // A span is written when it ends, so what holds it comes later.
  for (auto span = spans.begin(); span != spans.end(); ++span) {
    std::string chain = span->name;
    for (auto later = span + 1; later != spans.end(); ++later) {
      if (later->begin >= span->end - kRounding) continue;
      ASSERT_TRUE(later->Holds(*span)) << later->name << " overlaps " << span->name;
      chain.insert(0, later->name + "/");
    }
    EXPECT_TRUE(chain.starts_with("pause") || chain.starts_with("idle time")) << chain;
    paths.insert(chain);
  }
  for (const char* chain :
       {"pause/major/mark", "pause/major/sweep", "idle time/incremental step/mark",
        "idle time/incremental step/sweep"}) {
    EXPECT_TRUE(paths.contains(chain)) << chain;
  }
  EXPECT_EQ(paths.contains("pause/minor/evacuate"), generational());
}

TEST(TraceTest, PausesOfTwoMutatorsDoNotOverlap) {
  const std::string path = testing::TempDir() + "shared.json";
  {
    const std::unique_ptr<Heap> heap = NewHeap("trace=" + path);
    std::thread other([&] { (*heap->Attach())->Collect(); });
    Mutator& m = heap->mutator();
    StallUntilAskedToStop(m);
    m.Collect();
    const BlockingScope blocking(m);
    other.join();
  }
  std::vector<Span> pauses = SpansOf(ReadFile(path));
  std::erase_if(pauses, [](const Span& span) { return span.name != "pause"; });
  ASSERT_EQ(pauses.size(), 2);
  EXPECT_LE(pauses[0].end, pauses[1].begin + kRounding);
}

TEST(TraceTest, AFileThatCannotBeWrittenIsNamedWithTheCause) {
  const std::string path = testing::TempDir() + "missing/trace.json";
  EXPECT_TRUE(IsRefusal(CreationStatus("trace=" + path), {"trace=", path, "No such file"}));
  EXPECT_TRUE(IsRefusal(CreationStatus("trace=a.json,stats=a.json"), {"trace=", "same file"}));
  const Outcome outcome = RunInChild([] { NewHeap("trace=/dev/full")->mutator().Collect(); });
  EXPECT_TRUE(Succeeded(outcome));
  EXPECT_TRUE(Mentions(outcome.error_output, {"trace=/dev/full", "No space left"}));
}

}  // namespace
}  // namespace tenure::test

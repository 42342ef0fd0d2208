// The census, snapshots and paths, from C++ and from C.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <sstream>
#include <string>
#include <vector>

#include "tenure/c/interop.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

using Weak = WeakRef<kFirstFreeId, Node*>;
using Pair = Ephemeron<kFirstFreeId + 1, Node*, Node*>;

constexpr char kUnreachable[] = "unreachable: no root keeps it alive";

std::string TemporaryPath() { return testing::TempDir() + "inspect_test.out"; }

std::string Line(const std::string& type, uint64_t objects) {
  return type + " " + std::to_string(objects) + "\n";
}

std::string Counts(Mutator& m, const Namer& namer = {}) {
  std::string text;
  for (const CensusEntry& entry : TakeCensus(m, namer)) text += Line(entry.type, entry.objects);
  return text;
}

std::string SnapshotText(Mutator& m, const Namer& namer = {}) {
  Require(WriteHeapSnapshot(m, TemporaryPath(), namer));
  return ReadFile(TemporaryPath());
}

std::string CensusText(Mutator& m, const Namer& namer = {}) {
  std::remove(TemporaryPath().c_str());
  Require(AppendCensus(m, TemporaryPath(), namer));
  return ReadFile(TemporaryPath());
}

// The items of one of a snapshot's arrays. It does not undo escapes, or allow for quoted commas.
std::vector<std::string> Items(const std::string& json, const std::string& key) {
  const size_t begin = json.find("\n\"" + key + "\":[") + key.size() + 5;
  std::string items = json.substr(begin, json.find(key == "strings" ? "]}" : "]", begin) - begin);
  std::erase_if(items, [](char c) { return c == '\n' || c == '"'; });
  std::istringstream stream(items);
  std::vector<std::string> result;
  for (std::string item; std::getline(stream, item, ',');) result.push_back(item);
  return result;
}

// A snapshot's edges below "(GC roots)", one to a line and sorted.
std::string Edges(Mutator& m) {
  const std::string json = SnapshotText(m);
  const auto nodes = Items(json, "nodes");
  const auto edges = Items(json, "edges");
  const auto strings = Items(json, "strings");
  const auto name_of = [&](size_t node) { return strings.at(std::stoul(nodes.at(node + 1))); };
  const char* const types[] = {"", "element", "property", "internal", "", "", "weak"};
  std::vector<std::string> lines;
  size_t edge = 0;
  for (size_t node = 0; node < nodes.size(); node += 7) {
    for (size_t left = std::stoul(nodes[node + 4]); left > 0; --left, edge += 3) {
      const std::string type = types[std::stoul(edges.at(edge))];
      const std::string& label = edges.at(edge + 1);
      const std::string name = type == "element" ? label : strings.at(std::stoul(label));
      std::ostringstream line;
      line << name_of(node) << ' ' << type << ' ' << name.substr(0, name.find(" (")) << ' '
           << name_of(std::stoul(edges.at(edge + 2))) << '\n';
      if (node >= 14) lines.push_back(line.str());
    }
  }
  EXPECT_EQ(edge, edges.size());
  std::sort(lines.begin(), lines.end());
  std::string text;
  for (const std::string& line : lines) text += line;
  return text;
}

Namer NameEverything(const char* name) {
  return {[](const void*, void* text) { return static_cast<const char*>(text); },
          [](const void*, const void*, void* text) { return static_cast<const char*>(text); },
          const_cast<char*>(name)};
}

class InspectTest : public ModeTest {
 protected:
  Mutator& StartWithWeakTypes() {
    Mutator& m = Start("check=1");
    Require(heap().Register<Weak, Pair>());
    return m;
  }
};
TENURE_TEST_IN_EVERY_MODE(InspectTest);

TEST_P(InspectTest, AnEmptyHeap) {
  Mutator& m = Start();
  EXPECT_EQ(CensusText(m), "{\"allocated_bytes\":0,\"types\":[]}\n");
  EXPECT_EQ(Edges(m), "");
  EXPECT_EQ(WhyAlive(m, nullptr).text, "not an object of this heap");
  EXPECT_FALSE(WhyAlive(m, &m).is_reachable);
}

TEST_P(InspectTest, TheCensusCountsWhatACollectionKeepsWithoutCollecting) {
  Mutator& m = Start("check=1");
  Local list(m, NewList(m, 100));
  m.Collect();
  GrowList(m, list, 50);
  const Local large(m, m.NewArray<Nodes>(kLargeLength));
  const Local anchor(m, m.New<Anchor>(list));
  ASSERT_TRUE(Churn(m, 4 * kKiB));

  const uint64_t before = collections();
  EXPECT_EQ(Counts(m), "Nodes 1\nNode 150\nAnchor 1\n");
  const std::vector<CensusEntry> census = TakeCensus(m);
  EXPECT_EQ(census[1].bytes, 150 * kNodeBytes);
  EXPECT_EQ(census[0].bytes, internal::ObjectBytes(kLargeLength * sizeof(Word)));
  EXPECT_EQ(collections(), before);
  m.Collect();
  EXPECT_EQ(Counts(m), "Nodes 1\nNode 150\nAnchor 1\n");
  EXPECT_TRUE(IsList(list, 150));
}

TEST_P(InspectTest, CensusesAreAppendedAndSnapshotsReplace) {
  Mutator& m = Start();
  const Local list(m, NewList(m, 2));
  const std::string line =
      "{\"allocated_bytes\":48,\"types\":[{\"type\":\"Node\",\"objects\":2,\"bytes\":48}]}\n";
  EXPECT_EQ(CensusText(m), line);
  Require(AppendCensus(m, TemporaryPath()));
  EXPECT_EQ(ReadFile(TemporaryPath()), line + line);
  EXPECT_TRUE(SnapshotText(m).starts_with("{\"snapshot\":"));
}

TEST_P(InspectTest, EveryKindOfSlotIsNamed) {
  Mutator& m = Start();
  const NoCollectScope scope(m);
  Node* node = NewNode(m, 0);
  std::vector<Node*> items = {nullptr, node};
  auto* table = m.NewArray<Table>(3);
  m.Store(Elements(table)[2].value, Ref(m.New<Buffer>(&items)));
  auto* words = m.NewArray<Words>(2);
  m.Store(words, 1, Ref(table));
  Word stack[] = {Int(1), Ref(m.New<Cell>(Int(2), Ref(words)))};
  Word* top = stack + 2;
  const RootRange range(m, "stack", stack, &top);

  EXPECT_EQ(WhyAlive(m, node).text,
            "root 'stack'\n  stack[1] -> Cell\n  tail -> Words\n  [1] -> Table\n"
            "  [2].value -> Buffer\n  items[1] -> Node");
  EXPECT_EQ(Edges(m),
            "Buffer property items[1] Node\nCell property tail Words\n"
            "Table property [2].value Buffer\nWords element 1 Table\n"
            "stack property stack[1] Cell\n");
}

TEST_P(InspectTest, EveryKindOfRootIsNamed) {
  Mutator& m = Start();
  Node* pinned = m.Pin(NewNode(m, 0));
  ASSERT_TRUE(m.AddFinalizer(NewNode(m, 1), [](Mutator&, void*, void*) {}));
  Node* fiber[] = {NewNode(m, 2)};
  Node** top = fiber + 1;
  RootRange range(m, "fiber", fiber, &top);
  range.Suspend();
  const Handle handle(m, NewNode(m, 3));
  const Local local(m, NewNode(m, 4));
  Node* global = NewNode(m, 5);
  const CallbackId id = heap().AddRootCallback(
      "globals", [](Tracer& t, void* slot) { t.Visit(*static_cast<Node**>(slot), "x"); }, &global);
  m.Collect();

  EXPECT_EQ(Counts(m), "Node 6\n");
  EXPECT_EQ(WhyAlive(m, global).text, "root 'globals'\n  x -> Node");
  EXPECT_TRUE(Mentions(Edges(m), {"pin property", "finalizer queue property", "fiber property",
                                  "Handle property", "Local property", "globals property x"}));
  heap().RemoveCallback(id);
  handle.Release(m);
  m.Unpin(pinned);
}

TEST_P(InspectTest, ThePathIsAShortestOneAndRepeatsAreFolded) {
  Mutator& m = Start();
  const Local list(m, NewList(m, 100'000));
  const Local cell(m, m.New<Cell>());
  Node* last = list;
  while (last->next->next != nullptr) last = last->next;
  Node* end = last->next;
  m.Store(end->next, list);
  EXPECT_EQ(WhyAlive(m, end).text,
            "root 'Local'\n  Local[0] -> Node\n  next -> Node (99999 times)");
  m.Store(cell->tail, Ref(last));
  const Explanation why = WhyAlive(m, end);
  EXPECT_TRUE(why.is_reachable);
  EXPECT_EQ(why.text, "root 'Local'\n  Local[1] -> Cell\n  tail -> Node\n  next -> Node");
  EXPECT_EQ(WhyAlive(m, NewNode(m, 0)).text, kUnreachable);
}

TEST_P(InspectTest, AWeakReferenceKeepsNothing) {
  Mutator& m = StartWithWeakTypes();
  const Local weak(m, m.New<Weak>(NewNode(m, 0)));
  EXPECT_EQ(Counts(m), "WeakRef 1\n");
  EXPECT_EQ(WhyAlive(m, weak->Get(m)).text, kUnreachable);
  EXPECT_EQ(Edges(m), "Local property Local WeakRef\n");

  const Local list(m, NewNode(m, 2, NewNode(m, 1, weak->Get(m))));
  EXPECT_EQ(WhyAlive(m, weak->Get(m)).text,
            "root 'Local'\n  Local[1] -> Node\n  next -> Node (2 times)");
  EXPECT_TRUE(Mentions(Edges(m), {"WeakRef weak target Node\n"}));
}

TEST_P(InspectTest, AnEphemeronKeepsItsValueOnlyWhileItsKeyIsReached) {
  Mutator& m = StartWithWeakTypes();
  const NoCollectScope scope(m);
  Node* key = NewNode(m, 0);
  Node* value = NewNode(m, 1, key);
  const Local pair(m, m.New<Pair>(key, value));
  EXPECT_EQ(Counts(m), "Ephemeron 1\n");
  EXPECT_EQ(WhyAlive(m, value).text, kUnreachable);
  EXPECT_EQ(Edges(m), "Local property Local Ephemeron\n");

  Local keeper(m, key);
  EXPECT_EQ(WhyAlive(m, value).text,
            "root 'Local'\n  Local[0] -> Ephemeron\n"
            "  entry.value -> Node, while its key (Node) is alive");
  EXPECT_TRUE(Mentions(Edges(m),
                       {"Ephemeron internal 1 / part of key Node\n",
                        "Node internal 1 / part of key Node\n", "Ephemeron weak entry.key Node"}));

  keeper = NewNode(m, 2, key);
  EXPECT_EQ(WhyAlive(m, value).text,
            "root 'Local'\n  Local[1] -> Node\n  next -> Node\n"
            "  as the key for entry.value of Ephemeron -> Node");

  // Only the value is left, so the ephemeron retains nothing.
  m.Store(value->next, nullptr);
  keeper = value;
  EXPECT_TRUE(Mentions(Edges(m), {"Ephemeron weak entry.value Node\n"}));
}

TEST_P(InspectTest, AnEphemeronsLinksNameItsKeyValueAndHolder) {
  Mutator& m = StartWithWeakTypes();
  const NoCollectScope scope(m);
  struct RootPair {
    Anchor* key;
    Cell* value;
  } in_root = {m.New<Anchor>(NewNode(m, 0)), m.New<Cell>()};
  const Local key(m, in_root.key);
  const Local pair(m, m.New<Pair>(key->node, NewNode(m, 1)));
  const auto report = [](Tracer& tracer, void* slots) {
    auto& [root_key, root_value] = *static_cast<RootPair*>(slots);
    tracer.VisitEphemeron(root_key, root_value);
  };
  const CallbackId id = heap().AddRootCallback("cache", report, &in_root);

  EXPECT_EQ(WhyAlive(m, in_root.value).text,
            "root 'cache'\n  value -> Cell, while its key (Anchor) is alive");
  EXPECT_TRUE(Mentions(
      Edges(m), {"cache internal 1 / part of key Cell\n", "Anchor internal 1 / part of key Cell\n",
                 "Ephemeron internal 1 / part of key Node\n"}));
  const std::string json = SnapshotText(m);
  const auto nodes = Items(json, "nodes");
  const auto strings = Items(json, "strings");
  const auto id_of = [&](const char* name) {
    size_t node = 0;
    while (strings.at(std::stoul(nodes.at(node + 1))) != name) node += 7;
    return nodes[node + 2];
  };
  EXPECT_EQ(strings[1], "1 / part of key (Anchor @" + id_of("Anchor") + ") -> value (Cell @" +
                            id_of("Cell") + ") pair in WeakMap (table @" + id_of("cache") + ")");
  EXPECT_TRUE(strings[2].ends_with("(table @" + id_of("Ephemeron") + ")"));
  heap().RemoveCallback(id);
}

TEST_P(InspectTest, AChainOfEphemeronsIsFollowedAgainstItsOrder) {
  constexpr size_t kLength = 1000;
  Mutator& m = StartWithWeakTypes();
  const Local pairs(m, m.NewArray<Words>(kLength));
  Local key(m, NewNode(m, 0));
  for (size_t i = 0; i < kLength; ++i) {
    const Local value(m, key);
    key = NewNode(m, 0);
    const Pair* pair = m.New<Pair>(key, value);
    m.Store(pairs, i, Ref(pair));
  }
  EXPECT_EQ(Counts(m), "Ephemeron 1000\nNode 1001\nWords 1\n");
  EXPECT_TRUE(Mentions(WhyAlive(m, As<Pair>(Elements(pairs)[0])->Value(m)).text, {"(999 times)"}));
  key = nullptr;
  EXPECT_EQ(Counts(m), "Ephemeron 1000\nWords 1\n");
}

TEST_P(InspectTest, AFileThatCannotBeWrittenLeavesTheHeapUsable) {
  Mutator& m = Start("check=1");
  const Local list(m, NewList(m, 10'000));
  for (const auto write : {AppendCensus, WriteHeapSnapshot}) {
    EXPECT_TRUE(IsRefusal(write(m, "/dev/full", {}), {"'/dev/full'", "No space left"}));
    EXPECT_TRUE(IsRefusal(write(m, testing::TempDir(), {}), {"Is a directory"}));
    EXPECT_TRUE(IsRefusal(write(m, "no\nsuch/file", {}), {"no\\x0asuch/file", "No such file"}));
    EXPECT_TRUE(IsRefusal(write(m, TemporaryPath() + '\0' + "x", {}), {"\\x00x"}));
  }
  ASSERT_TRUE(Churn(m, kMiB));
  m.Collect();
  EXPECT_TRUE(IsList(list, 10'000));
  EXPECT_TRUE(IsSound(heap()));
}

TEST_P(InspectTest, ALimitCallbackCanSeeWhatFilledTheHeap) {
  Mutator& m = Start("heap_limit=2M");
  uint64_t seen = 0;
  heap().SetLimitCallback(
      [](Heap& full, size_t, void* count) {
        *static_cast<uint64_t*>(count) = TakeCensus(full.mutator()).at(0).objects;
        Require(WriteHeapSnapshot(full.mutator(), TemporaryPath()));
        return false;
      },
      &seen);
  Local<Node*> list(m);
  const size_t length = GrowList(m, list);
  EXPECT_EQ(seen, length);
  EXPECT_TRUE(IsList(list, length));
  EXPECT_TRUE(IsSound(heap()));
}

using InspectNamesTest = HeapTest;

TEST_F(InspectNamesTest, NamesStayText) {
  const struct {
    const char* name;
    std::string json;
    std::string printed;
  } cases[] = {
      {R"(a"b\c$%s)", R"("a\"b\\c$%s")", R"(a"b\c$%s)"},
      {"\n\x1b\x7f\xc2\x9b", R"("\u000a\u001b\u007f\u009b")", R"(\x0a\x1b\x7f\xc2\x9b)"},
      {"é😀", R"("\u00e9\ud83d\ude00")", "é😀"},
      // A stray byte, an overlong form, a surrogate, too high a code, and a sequence cut short.
      {"\xff\xc0\x80", R"("\\xff\\xc0\\x80")", R"(\xff\xc0\x80)"},
      {"\xed\xa0\x80", R"("\\xed\\xa0\\x80")", R"(\xed\xa0\x80)"},
      {"\xf4\x90\x80\x80", R"("\\xf4\\x90\\x80\\x80")", R"(\xf4\x90\x80\x80)"},
      {"\xe2\"z\xe2\x82", R"("\\xe2\"z\\xe2\\x82")", R"(\xe2"z\xe2\x82)"},
  };
  for (const auto& [name, json, printed] : cases) {
    Mutator& m = Start();
    const Type type = Register({.name = name, .fixed_bytes = 8, .fields = {{name, 0}}});
    const NoCollectScope scope(m);
    void* root[] = {m.Allocate(type)};
    void** top = root + 1;
    const RootRange range(m, name, root, &top);
    void* leaf = m.Allocate(type);
    m.Store(*static_cast<Field<void*>*>(root[0]), leaf);

    EXPECT_TRUE(Mentions(CensusText(m), {"{\"type\":" + json + ",\"objects\":2,"}));
    EXPECT_TRUE(Mentions(SnapshotText(m), {"\n" + json + ",\n"}));
    std::ostringstream path;
    path << "root '" << printed << "'";
    for (int i = 0; i < 2; ++i) path << "\n  " << printed << " -> " << printed;
    EXPECT_EQ(WhyAlive(m, leaf).text, path.str());
  }
}

TEST_F(InspectNamesTest, ANamerOverridesOrDeclines) {
  Mutator& m = Start();
  const Local anchor(m, m.New<Anchor>(NewNode(m, 0)));
  EXPECT_EQ(Counts(m, NameEverything("X")), "X 2\n");
  EXPECT_EQ(WhyAlive(m, anchor->node, NameEverything("X")).text,
            "root 'Local'\n  Local -> X\n  X -> X");
  EXPECT_EQ(SnapshotText(m, NameEverything(nullptr)), SnapshotText(m));
  EXPECT_EQ(Items(SnapshotText(m, NameEverything("Object")), "nodes").at(14), "8") << "native";
}

TEST_F(InspectNamesTest, ANamerMustNotAllocate) {
  const auto allocate = [](const void*, void* m) -> const char* {
    NewNode(*static_cast<Mutator*>(m), 0);
    return nullptr;
  };
  Mutator& m = Start();
  const Local node(m, NewNode(m, 0));
  const auto inspect = [&] { TakeCensus(m, {.type_name = allocate, .context = &m}); };
  EXPECT_TRUE(Stopped(RunInChild(inspect), {"callback"}));
}

TEST_P(InspectTest, CAgreesWithCpp) {
  Mutator& m = Start();
  const Local anchor(m, m.New<Anchor>(NewList(m, 3)));
  const Namer namer = NameEverything("X");
  const tenure_namer c_namer = {namer.type_name, namer.field_name, namer.context};

  std::string text;
  const auto add = [](const tenure_census_entry* entry, void* to) {
    *static_cast<std::string*>(to) += Line(entry->type, entry->objects);
  };
  EXPECT_EQ(tenure_take_census(ToC(m), nullptr, add, &text), 2);
  EXPECT_EQ(text, Counts(m));
  EXPECT_EQ(tenure_take_census(ToC(m), &c_namer, nullptr, nullptr), 1);

  const auto keep = [](const char* path, void* to) { *static_cast<std::string*>(to) = path; };
  EXPECT_TRUE(tenure_why_alive(ToC(m), anchor->node, &c_namer, keep, &text));
  EXPECT_EQ(text, WhyAlive(m, anchor->node, namer).text);
  EXPECT_FALSE(tenure_why_alive(ToC(m), nullptr, nullptr, nullptr, nullptr));

  const std::string expected = SnapshotText(m, namer) + CensusText(m, namer);
  ASSERT_TRUE(tenure_write_heap_snapshot(ToC(m), TemporaryPath().c_str(), &c_namer, nullptr));
  ASSERT_TRUE(tenure_append_census(ToC(m), TemporaryPath().c_str(), &c_namer, nullptr));
  EXPECT_EQ(ReadFile(TemporaryPath()), expected);

  tenure_error error;
  EXPECT_FALSE(tenure_write_heap_snapshot(ToC(m), "/dev/full", nullptr, &error));
  EXPECT_EQ(error.code, TENURE_ERROR_REFUSED);
  EXPECT_EQ(error.message, WriteHeapSnapshot(m, "/dev/full").message());
  EXPECT_FALSE(tenure_append_census(ToC(m), nullptr, nullptr, nullptr));
}

}  // namespace
}  // namespace tenure::test

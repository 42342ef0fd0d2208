// Describing types and values, and what an object's header says.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace tenure::test {
namespace {

struct Base {
  int32_t flags;
  Field<Node*> inherited;
};

enum class Kind : uint16_t { kEverything = 65535 };

// Uses each feature of Layout at once.
struct Everything : Base {
  static constexpr Kind kTypeId = Kind::kEverything;
  using Element = Entry;
  static auto Describe() {
    return Layout<Everything>("Everything")
        .Field("inherited", &Everything::inherited)
        .Field("pair", &Everything::pair)
        .ElementField("key", &Entry::key)
        .ElementField("value", &Entry::value);
  }
  Everything(Node* node, bool holds_node) : Base{7, node}, is_node(holds_node), either{node} {}
  void Trace(Tracer& tracer) {
    if (is_node) tracer.Visit(either.node);
  }

  Field<Word> pair[2];
  bool is_node;
  union {
    Node* node;
    Word number;
  } either;
};

using TypeTest = ModeTest;
TENURE_TEST_IN_EVERY_MODE(TypeTest);

TEST_P(TypeTest, EveryKindOfMemberIsTraced) {
  Mutator& m = Start("stress=1,check=1");
  Require(heap().Register<Everything>());
  Local object(m, m.NewArray<Everything>(3, NewNode(m, 1), true));
  const Word second = Ref(NewNode(m, 2));
  m.Store(object->pair[1], second);
  Node* key = NewNode(m, 3);
  m.Store(Elements(object)[2].key, key);
  const Word value = Ref(NewNode(m, 4));
  m.Store(Elements(object)[0].value, value);
  ASSERT_TRUE(Churn(m, 10 * kNodeBytes));
  EXPECT_EQ(TypeOf(object), 65535);
  EXPECT_EQ(object->flags, 7);
  EXPECT_EQ(object->inherited->value, 1);
  EXPECT_EQ(object->either.node, object->inherited.get());
  EXPECT_EQ(As<Node>(object->pair[1])->value, 2);
  EXPECT_EQ(Elements(object)[2].key->value, 3);
  EXPECT_EQ(As<Node>(Elements(object)[0].value)->value, 4);
}

TEST_P(TypeTest, UnionMemberThatIsNotReportedIsLeftAlone) {
  Mutator& m = Start();
  Require(heap().Register<Everything>());
  Local object(m, m.NewArray<Everything>(0, nullptr, false));
  const Word address = object->either.number = Ref(NewNode(m, 0));
  m.Collect();
  EXPECT_EQ(object->either.number, address);
  EXPECT_EQ(stats().live_bytes, sizeof(Word) + sizeof(Everything));
}

TEST_P(TypeTest, RunTimeTypeHasFieldsRecordsAndACallback) {
  Mutator& m = Start("stress=1,check=1");
  size_t traced_word = 2;
  const Type type = Register({
      .name = "Dynamic",
      .fixed_bytes = 24,
      .fields = {{"tagged", 8, SlotKind::kTagged}, {"pointer", 0}},
      .element_bytes = 16,
      .element_fields = {{"second", 8}},
      .trace =
          [](void* object, Tracer& tracer, void* index) {
            tracer.Visit(static_cast<Word*>(object)[*static_cast<size_t*>(index)]);
          },
      .trace_context = &traced_word,
  });
  Local object(m, static_cast<Word*>(m.Allocate(type, 2)));
  EXPECT_EQ(TypeOf(object), type.id());
  EXPECT_EQ(PayloadBytes(object), 56U);
  for (const int i : {0, 4, 6}) {
    Node* node = NewNode(m, i);
    m.StoreAt(reinterpret_cast<Node**>(object.get() + i), node);
  }
  Word word = Ref(NewNode(m, 1));
  m.StoreAt(object.get() + 1, word);
  word = Ref(NewNode(m, 2));
  m.StoreIn(object, object.get()[2], word);
  ASSERT_TRUE(Churn(m, 10 * kNodeBytes));
  for (const int i : {0, 1, 2, 4, 6}) EXPECT_EQ(As<Node>(object.get()[i])->value, i);
}

TEST_P(TypeTest, LengthsAreReadBackExactly) {
  Mutator& m = Start();
  const Type triples = Register({.name = "Triples", .fixed_bytes = 5, .element_bytes = 3});
  for (const size_t base : {size_t{0}, internal::kMaxSmallPayloadBytes - 9, kMiB}) {
    for (size_t length = base; length < base + 18; ++length) {
      Local bytes(m, NewPattern(m, length));
      Local odd(m, m.Allocate(triples, length / 3));
      m.Collect();
      ASSERT_TRUE(IsPattern(bytes, length));
      ASSERT_EQ(PayloadBytes(odd), 5 + length / 3 * 3);
      ASSERT_EQ(heap().SpaceOf(bytes) == Space::kLarge, length > internal::kMaxSmallPayloadBytes);
    }
  }
}

TEST_P(TypeTest, NewObjectsAreZeroOnRecycledMemory) {
  Mutator& m = Start("heap_limit=2M");
  const Type types[] = {
      Register({.name = "Movable", .fixed_bytes = 12, .element_bytes = 1}),
      Register({.name = "Fixed", .fixed_bytes = 12, .element_bytes = 1, .non_moving = true})};
  for (size_t i = 0; i < 3000; ++i) {
    const size_t length = i * 37 % 12'000;
    auto* bytes = static_cast<uint8_t*>(i % 3 == 2 ? m.NewArray<Bytes>(length + 12)
                                                   : m.Allocate(types[i % 3], length));
    ASSERT_EQ(std::count(bytes, bytes + length + 12, 0), static_cast<ptrdiff_t>(length + 12)) << i;
    std::memset(bytes, 0xFF, length + 12);
  }
}

TEST_P(TypeTest, NonMovingAndLargeObjectsStayPut) {
  Mutator& m = Start();
  Local anchor(m, m.New<Anchor>());
  Local large(m, m.NewArray<Nodes>(kLargeLength));
  Local node(m, NewNode(m, 0));
  const Word before[] = {Ref(anchor), Ref(large), Ref(node)};
  m.Collect();
  EXPECT_EQ(Ref(anchor), before[0]);
  EXPECT_EQ(Ref(large), before[1]);
  EXPECT_EQ(Ref(node) != before[2], moves());
  EXPECT_EQ(heap().SpaceOf(before), Space::kOutside);
  EXPECT_EQ(heap().SpaceOf(nullptr), Space::kOutside);
}

TEST_P(TypeTest, UserBitsStartAtZeroAndMoveWithTheObject) {
  Mutator& m = Start();
  for (const size_t length : {size_t{3}, 20 * kKiB}) {
    for (unsigned bits = 0; bits < 16; ++bits) {
      Local bytes(m, NewPattern(m, length));
      ASSERT_EQ(UserBits(bytes), 0U);
      SetUserBits(bytes, ~0U);
      SetUserBits(bytes, bits);
      for (int i = 0; i < 3; ++i) m.Collect(i < 2 ? Collection::kMinor : Collection::kMajor);
      ASSERT_EQ(UserBits(bytes), bits);
      ASSERT_EQ(TypeOf(bytes), Bytes::kTypeId);
      ASSERT_TRUE(IsPattern(bytes, length));
    }
  }
}

TEST_P(TypeTest, EveryTagSurvivesAMoveAndOtherWordsAreLeftAlone) {
  for (const Encoding& encoding : Encodings()) {
    SCOPED_TRACE(encoding.name);
    Mutator& m = Start("", encoding.host());
    const Word native = 0;
    for (const ReferenceTag& tag : encoding.tags) {
      // Bits outside the address and the mask are the host's too.
      for (const Word spare : {Word{0}, 0xFFFF'0000'0000'0007 & ~tag.mask}) {
        const Word bits = tag.pattern | spare;
        Local node(m, NewNode(m, 1));
        const std::vector<Word> others = {0, bits, Ref(&native) | bits, ~Word{0},
                                          Ref(NewNode(m, 2)) | encoding.immediate_bits};
        Local root(m, Ref(node) | bits);
        Local words(m, m.NewArray<Words>(others.size() + 1));
        m.Copy(Elements(words).data(), others.data(), others.size());
        m.Store(words, others.size(), root);
        for (int i = 0; i < 3; ++i) {
          m.Collect(i < 2 ? Collection::kMinor : Collection::kMajor);
          ASSERT_EQ(root.get(), Ref(node) | bits);
          ASSERT_EQ(Elements(words).back().get(), root.get());
          ASSERT_TRUE(std::equal(others.begin(), others.end(), Elements(words).begin()));
        }
        EXPECT_EQ(stats().live_bytes, kNodeBytes + sizeof(Word) + PayloadBytes(words));
      }
    }
  }
}

TEST(EncodingTest, TagsThatCannotWorkAreRefused) {
  const auto refused = [](const std::vector<ReferenceTag>& tags, const char* reason) {
    return IsRefusal(CreationStatus("", {.reference_tags = tags}), {"reference_tags", reason});
  };
  EXPECT_TRUE(refused({{0xF, 0}}, "mask"));
  EXPECT_TRUE(refused({{1, 0}, {Word{1} << 46, 0}}, "mask"));
  EXPECT_TRUE(refused({{1, 2}}, "pattern"));
  std::vector<ReferenceTag> many;
  for (Word tag = 0; tag < 8; ++tag) many.push_back({Word{0x1FFFF} << 47, tag << 47});
  EXPECT_TRUE(CreationStatus("", {.reference_tags = many}).ok());
  many.push_back({1, 0});
  EXPECT_TRUE(refused(many, "8"));
}

class RegisterTest : public HeapTest {
 protected:
  void SetUp() override { Start(); }

  AssertionResult Refuses(TypeSpec spec, Phrases phrases) {
    spec.name = "Faulty";
    const absl::Status status = heap().Register(spec).status();
    const AssertionResult names_the_type = IsRefusal(status, {"Faulty"});
    return names_the_type ? IsRefusal(status, phrases) : names_the_type;
  }
};

TEST_F(RegisterTest, MisplacedFieldIsRefusedByName) {
  for (const size_t offset : {size_t{4}, size_t{24}, size_t{32}, SIZE_MAX - 7}) {
    EXPECT_TRUE(Refuses({.fixed_bytes = 28, .fields = {{"stray", offset}}}, {"stray"})) << offset;
    EXPECT_TRUE(Refuses({.element_bytes = 24, .element_fields = {{"stray", offset}}}, {"stray"}));
  }
  EXPECT_TRUE(Refuses({.fixed_bytes = 8, .fields = {{"one", 0}, {"two", 0}}}, {"one", "two"}));
  EXPECT_TRUE(Refuses({.fixed_bytes = 8, .element_fields = {{"stray", 0}}}, {"stray"}));
}

TEST_F(RegisterTest, ArrayWhoseReferencesWouldBeMisalignedIsRefused) {
  EXPECT_TRUE(Refuses({.element_bytes = 12, .element_fields = {{"", 0}}}, {"element_bytes"}));
  EXPECT_TRUE(Refuses({.fixed_bytes = 4, .element_bytes = 8, .element_fields = {{"", 0}}},
                      {"fixed_bytes"}));
}

TEST_F(RegisterTest, SizeThatNoHeapCouldHoldIsRefused) {
  EXPECT_TRUE(Refuses({.fixed_bytes = SIZE_MAX}, {"fixed_bytes"}));
  EXPECT_TRUE(Refuses({.element_bytes = SIZE_MAX}, {"element_bytes"}));
}

TEST_F(RegisterTest, AlignmentIsEightOrForANonMovingTypeSixteen) {
  EXPECT_TRUE(Refuses({.fixed_bytes = 16, .alignment = 16}, {"align", "moving"}));
  for (const size_t alignment : {0, 12, 32}) {
    EXPECT_TRUE(
        Refuses({.fixed_bytes = 32, .non_moving = true, .alignment = alignment}, {"align"}));
  }
}

TEST_F(RegisterTest, TypeNeedsAName) {
  EXPECT_TRUE(IsRefusal(heap().Register({.fixed_bytes = 8}).status(), {"name"}));
}

TEST_F(RegisterTest, TaggedFieldNeedsAnEncoding) {
  Start("", Host());
  EXPECT_TRUE(IsRefusal(heap().Register<Cell>(), {"Cell", "reference_tags"}));
}

TEST_F(RegisterTest, IdThatIsTakenIsRefusedAndARefusalTakesNone) {
  EXPECT_TRUE(Refuses({.id = Node::kTypeId}, {"Node"}));
  EXPECT_TRUE(Refuses({.id = kFirstFreeId, .alignment = 3}, {"align"}));
  EXPECT_EQ(Register({.id = kFirstFreeId, .name = "Second try"}).id(), kFirstFreeId);
  EXPECT_TRUE(IsRefusal(heap().Register<Cell, Everything>(), {"Cell"}));
  EXPECT_TRUE(heap().Register<Everything>().ok());
}

TEST_F(RegisterTest, IdsAreChosenFromTheTopUntilTheyRunOut) {
  Mutator& m = heap().mutator();
  Local list(m, NewList(m, 10));
  for (int id = 65535; id > Buffer::kTypeId; --id) {
    const Type type = Register({.name = "T", .fixed_bytes = 8});
    ASSERT_EQ(type.id(), id);
    ASSERT_EQ(TypeOf(m.Allocate(type)), id);
  }
  EXPECT_TRUE(Refuses({}, {"65535"}));
  m.Collect();
  EXPECT_TRUE(IsList(list, 10));
}

TEST_F(RegisterTest, OddNamesComeBackUnchangedInFindings) {
  for (const std::string& name : {std::string("%s%n"), std::string("\"a\\b\"\n"),
                                  std::string("\xE5\x9E\x8B"), std::string(5000, 'x')}) {
    Mutator& m = Start();
    const Type type =
        Register({.name = name, .fixed_bytes = 8, .fields = {{name, 0}}, .non_moving = true});
    Local holder(m, static_cast<Node**>(m.Allocate(type)));
    *holder.get() = NewNode(m, 0);  // With no barrier.
    const std::vector<Finding> findings = heap().Verify();
    ASSERT_EQ(findings.size(), 1U);
    EXPECT_EQ(findings[0].holder, name);
    EXPECT_EQ(findings[0].field, name);
  }
}

// An aggregate of one-word fields, which inline allocation may write two at a time.
template <size_t kNumbers>
struct Row {
  static constexpr TypeId kTypeId = kFirstFreeId + kNumbers;
  static auto Describe() { return Layout<Row>("Row").Field("node", &Row::node); }
  Field<Node*> node;
  int64_t numbers[kNumbers];
};

template <int64_t... kValues>
void ExpectRowToHold(Heap& heap) {
  using Type = Row<sizeof...(kValues)>;
  Require(heap.Register<Type>());
  Mutator& m = heap.mutator();
  const Local node(m, NewNode(m, 9));
  const Local row(m, m.New<Type>(node, kValues...));
  const Local after(m, NewNode(m, 10));
  m.Collect();
  EXPECT_EQ(row->node, node.get());
  EXPECT_TRUE(std::ranges::equal(row->numbers, std::vector<int64_t>{kValues...}));
  EXPECT_EQ(after->value, 10);
  EXPECT_TRUE(IsSound(heap));
}

using ConstructionTest = HeapTest;

TEST_F(ConstructionTest, EveryWordOfASmallAggregateIsWritten) {
  Start();
  ExpectRowToHold<-1>(heap());
  ExpectRowToHold<-1, 2>(heap());
  ExpectRowToHold<-1, 2, 3>(heap());
  ExpectRowToHold<-1, 2, 3, 4, 5, 6>(heap());
  ExpectRowToHold<-1, 2, 3, 4, 5, 6, 7>(heap());
}

}  // namespace
}  // namespace tenure::test

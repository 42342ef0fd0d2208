// Every holder's space x target's space x kind of store x encoding x position on the card, with
// each card scan, on the inline path and in checking mode.
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tests/support/support.h"

namespace tenure::test {
namespace {

// kNothing is null in a pointer slot, and in a tagged one an immediate that resembles a reference.
enum Place { kFresh, kSurvivor, kPromoted, kNonMoving, kLarge, kOutside, kNothing };
constexpr const char* kPlaceNames[] = {"fresh", "survivor", "promoted", "non-moving",
                                       "large", "outside",  "nothing"};
constexpr Space kSpaces[] = {Space::kYoung, Space::kYoung,   Space::kOld,  Space::kOld,
                             Space::kLarge, Space::kOutside, Space::kYoung};

enum StoreKind { kField, kMember, kIndex, kAt, kCopy, kMove, kFill, kBarrier, kInBuffer, kRetrace };
constexpr const char* kStoreNames[] = {
    "Store(field)",           "Store(member)", "Store(index)", "StoreAt", "Copy from values",
    "Copy within the holder", "Fill",          "Barrier",      "StoreIn", "Retrace"};

// How many minor collections an object needs to reach its place.
int AgeOf(Place place) { return place == kPromoted ? 2 : place == kSurvivor ? 1 : 0; }

template <class V>
struct Holder {
  static constexpr TypeId kTypeId = kFirstFreeId;
  using Element = Field<V>;
  static auto Describe() {
    Layout<Holder> layout("Holder");
    for (size_t i = 0; i < kCardWords; ++i) layout.Field(std::string(1, 'a' + i), Member(i));
    return layout;
  }
  static Field<V> Holder::*Member(size_t i) {
    return std::array{&Holder::a, &Holder::b, &Holder::c, &Holder::d,
                      &Holder::e, &Holder::f, &Holder::g, &Holder::h}[i];
  }
  void Trace(Tracer& tracer) {
    if (buffer != nullptr) tracer.Visit(*buffer, "buffer");
  }

  Field<V> a, b, c, d, e, f, g, h;
  V* buffer;
};

// Makes a small holder one word longer than a whole number of cards, so that a row of them has a
// header at each position. No two holders' stores share a card, so none can hide another's miss.
constexpr size_t kHolderLength = 5 * kCardWords - 1;

// Which of the eight slots from `first` on is at `position` on its card.
size_t IndexAt(const void* first, size_t position) {
  return (position - Ref(first) / sizeof(Word)) % kCardWords;
}

// Runs a case at every position at once, with a holder and a target for each.
template <class V>
class Matrix {
 public:
  Matrix(Heap& heap, const Encoding& encoding)
      : heap_(heap),
        m_(heap.mutator()),
        tag_(std::is_pointer_v<V> ? 0 : encoding.reference_bits),
        immediate_(encoding.immediate_bits),
        movable_holder_(AddType(Holder<V>::Describe().spec(), false)),
        fixed_holder_(AddType(Holder<V>::Describe().spec(), true)),
        movable_target_(AddType({.name = "Target", .element_bytes = sizeof(Word)}, false)),
        fixed_target_(AddType({.name = "Target", .element_bytes = sizeof(Word)}, true)) {}

  void RunAll() {
    for (int holder = kFresh; holder <= kOutside; ++holder) {
      for (int target = kFresh; target <= kNothing; ++target) {
        for (int store = kField; store <= kRetrace; ++store) {
          if (holder == kOutside && store != kAt) continue;  // The others need an object.
          SCOPED_TRACE(::testing::Message()
                       << kStoreNames[store] << ", holder " << kPlaceNames[holder] << ", target "
                       << kPlaceNames[target]);
          holder_place_ = static_cast<Place>(holder);
          target_place_ = static_cast<Place>(target);
          store_ = static_cast<StoreKind>(store);
          ASSERT_NO_FATAL_FAILURE(Run());
        }
      }
    }
    // A store into a native buffer dirties the card of its owner's header.
    EXPECT_EQ(old_header_positions_, 0xFFU);
  }

 private:
  Type AddType(TypeSpec spec, bool non_moving) {
    spec.id = kAnyTypeId;
    spec.non_moving = non_moving;
    if (non_moving) spec.name.insert(0, "Fixed");
    const absl::StatusOr<Type> type = heap_.Register(spec);
    Require(type.status());
    return *type;
  }

  void Run() {
    for (Holder<V>*& holder : holders_) {
      // A dead holder can still be traced, so it must give up its buffer.
      if (holder != nullptr) std::exchange(holder, nullptr)->buffer = nullptr;
    }
    native_slots_ = {};
    for (int age = 2; age >= 0; --age) {
      if (AgeOf(holder_place_) == age && holder_place_ != kOutside) NewHolders();
      if (AgeOf(target_place_) == age) NewTargets();
      if (age > 0) m_.Collect(Collection::kMinor);
    }
    for (size_t i = 0; i < kCardWords; ++i) {
      ASSERT_EQ(heap_.SpaceOf(holders_[i]), kSpaces[holder_place_]);
      ASSERT_EQ(heap_.SpaceOf(targets_[i]), kSpaces[target_place_]);
      stored_[i] = Ref(targets_[i]) | tag_;
      if (target_place_ == kNothing) {
        stored_[i] = std::is_pointer_v<V> ? 0 : Ref(targets_[i]) | immediate_;
      }
      Store(i, std::bit_cast<V>(stored_[i]));
    }
    targets_ = {};  // Only the slots keep them now.
    for (int age = 1; age <= 3; ++age) {
      m_.Collect(age < 3 ? Collection::kMinor : Collection::kMajor);
      ASSERT_TRUE(IsSound(heap_)) << "after collection " << age;
      for (size_t i = 0; i < kCardWords; ++i) {
        ASSERT_TRUE(HoldsItsTarget(i, age)) << "position " << i << ", after collection " << age;
      }
    }
  }

  void NewHolders() {
    for (Holder<V>*& holder : holders_) {
      holder = static_cast<Holder<V>*>(
          m_.Allocate(holder_place_ == kNonMoving ? fixed_holder_ : movable_holder_,
                      holder_place_ == kLarge ? kLargeLength : kHolderLength));
    }
  }

  void NewTargets() {
    for (size_t i = 0; i < kCardWords; ++i) {
      targets_[i] = target_place_ == kOutside
                        ? &native_targets_[i]
                        : static_cast<Word*>(m_.Allocate(
                              target_place_ == kNonMoving ? fixed_target_ : movable_target_,
                              target_place_ == kLarge ? kLargeLength : 1));
      *targets_[i] = serials_[i] = ++last_serial_;
    }
  }

  // Stores into the slot at `position` on its card, and notes where that slot is.
  void Store(size_t position, V value) {
    offsets_[position] = kNative;
    V& native = native_slots_[position];
    if (holder_place_ == kOutside) {
      stack_top_ = native_slots_.data() + kCardWords;
      return m_.StoreAt(&native, value);
    }
    Holder<V>* holder = holders_[position];
    const auto member = Holder<V>::Member(IndexAt(&holder->a, position));
    const size_t index = kCardWords + IndexAt(Elements(holder).data(), position);
    Field<V>* slot = store_ <= kMember ? &(holder->*member) : &Elements(holder)[index];
    stack_top_ = native_slots_.data();
    if (store_ < kInBuffer) {
      offsets_[position] = Ref(slot) - Ref(holder);
    } else {
      holder->buffer = &native;
      if (heap_.SpaceOf(holder) == Space::kOld) old_header_positions_ |= 1U << IndexAt(holder, 1);
    }
    switch (store_) {
      case kField:
        return m_.Store(*slot, value);
      case kMember:
        return m_.Store(holder, member, value);
      case kIndex:
        return m_.Store(holder, index, value);
      case kAt:
        return m_.StoreAt(slot->address(), value);
      case kCopy:
        return m_.Copy(slot, &value, 1);
      case kMove:
        // From the card after, so the store that puts it there does not dirty this one.
        m_.Store(slot[kCardWords], value);
        m_.Copy(slot, slot + kCardWords, kCardWords + 1);
        return;
      case kFill:
        return m_.Fill(slot, 1, value);
      case kBarrier:
        *const_cast<V*>(slot->address()) = value;
        return m_.Barrier(slot->address());
      case kInBuffer:
        return m_.StoreIn(holder, native, value);
      case kRetrace:
        native = value;
        return m_.Retrace(holder);
    }
  }

  AssertionResult HoldsItsTarget(size_t i, int collections) const {
    const V* slot = offsets_[i] == kNative
                        ? &native_slots_[i]
                        : reinterpret_cast<const V*>(Ref(holders_[i]) + offsets_[i]);
    const auto word = std::bit_cast<Word>(*slot);
    const bool was_young = target_place_ <= kSurvivor;
    auto failure = [&] { return ::testing::AssertionFailure() << As<void>(word) << ' '; };
    if ((word != stored_[i]) != was_young) return failure() << (was_young ? "is stale" : "changed");
    if (target_place_ == kNothing) return ::testing::AssertionSuccess();
    const Word* target = As<Word>(word);
    if (word != (Ref(target) | tag_)) return failure() << "lost its tag";
    const bool promoted = was_young && AgeOf(target_place_) + collections >= 2;
    if (heap_.SpaceOf(target) != (promoted ? Space::kOld : kSpaces[target_place_])) {
      return failure() << "is in the wrong space";
    }
    if (*target != serials_[i]) return failure() << "is another object";
    return ::testing::AssertionSuccess();
  }

  template <class T>
  using PerPosition = std::array<T, kCardWords>;
  static constexpr size_t kNative = SIZE_MAX;

  Heap& heap_;
  Mutator& m_;
  const Word tag_;
  const Word immediate_;
  const Type movable_holder_, fixed_holder_, movable_target_, fixed_target_;

  Place holder_place_ = kFresh;
  Place target_place_ = kFresh;
  StoreKind store_ = kField;
  Word last_serial_ = 0;
  unsigned old_header_positions_ = 0;
  PerPosition<size_t> offsets_ = {};
  PerPosition<Word> stored_ = {}, serials_ = {}, native_targets_ = {};

  PerPosition<Holder<V>*> holders_ = {};
  PerPosition<Word*> targets_ = {};
  PerPosition<V> native_slots_ = {};  // The holders' buffers, or else a stack.
  Holder<V>** holders_end_ = holders_.data() + kCardWords;
  Word** targets_end_ = targets_.data() + kCardWords;
  V* stack_top_ = native_slots_.data();
  RootRange<Holder<V>*> holder_roots_{m_, "holders", holders_.data(), &holders_end_};
  RootRange<Word*> target_roots_{m_, "targets", targets_.data(), &targets_end_};
  RootRange<V> stack_{m_, "stack", native_slots_.data(), &stack_top_};
};

// Whether to use the portable card scan, and whether to check.
class MatrixTest : public HeapTest, public ::testing::WithParamInterface<std::tuple<bool, bool>> {
 protected:
  template <class V>
  void RunMatrix(const Encoding& encoding) {
    SCOPED_TRACE(encoding.name);
    const auto [portable, check] = GetParam();
    Start(check ? "nursery=64K,check=1" : "nursery=64K", encoding.host(),
          {.portable_card_scan = portable});
    Matrix<V>(heap(), encoding).RunAll();
  }
};

INSTANTIATE_TEST_SUITE_P(, MatrixTest, ::testing::Combine(::testing::Bool(), ::testing::Bool()),
                         [](const auto& info) {
                           return std::string(std::get<0>(info.param) ? "Portable" : "Vector") +
                                  (std::get<1>(info.param) ? "Checked" : "Inline");
                         });

TEST_P(MatrixTest, EveryStoreOfAPointerKeepsItsTarget) {
  RunMatrix<Word*>({"no tags", {}, 0, 0});
  RunMatrix<Word*>(Encodings().back());  // The host's tags must not be applied to a pointer.
}

TEST_P(MatrixTest, EveryStoreOfATaggedValueKeepsItsTarget) {
  for (const Encoding& encoding : Encodings()) RunMatrix<Word>(encoding);
}

}  // namespace
}  // namespace tenure::test

// The C++ types that programs construct. Each struct takes two references, and keeps them in the
// payload words `kArgumentWords`.
#ifndef TENURE_TESTS_MODEL_TYPES_H_
#define TENURE_TESTS_MODEL_TYPES_H_

#include <cstddef>

#include "tenure/heap.h"
#include "tests/model/native_slots.h"
#include "tests/model/word.h"

namespace tenure::model {

struct Pair {
  static constexpr TypeId kTypeId = 1;
  static constexpr size_t kArgumentWords[] = {0, 1};
  static auto Describe() {
    return Layout<Pair>("Pair").Field("first", &Pair::first).Field("second", &Pair::second);
  }
  Field<void*> first;
  Field<void*> second;
};

// Random stores leave `next` alone, so chains of these can grow long.
struct Link {
  static constexpr TypeId kTypeId = 2;
  static constexpr size_t kItemWord = 0;
  static constexpr size_t kNextWord = 1;
  static constexpr size_t kArgumentWords[] = {kItemWord, kNextWord};
  static auto Describe() {
    return Layout<Link>("Link").Field("item", &Link::item).Field("next", &Link::next);
  }
  Field<void*> item;
  Field<void*> next;
};

struct Vector {
  static constexpr TypeId kTypeId = 3;
  static constexpr size_t kArgumentWords[] = {0, 1};
  static auto Describe() { return Layout<Vector>("Vector").Field("ends", &Vector::ends); }
  using Element = Field<void*>;
  Field<void*> ends[2];
};

struct alignas(16) Anchored {
  static constexpr TypeId kTypeId = 4;
  static constexpr size_t kArgumentWords[] = {0, 1};
  static constexpr bool kNonMoving = true;
  static auto Describe() { return Layout<Anchored>("Anchored").Field("ends", &Anchored::ends); }
  Field<void*> ends[2];
};

// One word past the largest small object.
struct Big {
  static constexpr TypeId kTypeId = 5;
  static constexpr size_t kArgumentWords[] = {0, 1022};
  static auto Describe() {
    return Layout<Big>("Big").Field("first", &Big::first).Field("last", &Big::last);
  }
  Big(void* first, void* last) : first(first), last(last) {}
  Field<void*> first;
  Word raw[1021] = {};
  Field<void*> last;
};

// Only its trace callback knows of the first argument.
struct Variant {
  static constexpr TypeId kTypeId = 6;
  static constexpr size_t kArgumentWords[] = {Traced::kEitherWord, Traced::kWords};
  static auto Describe() { return Layout<Variant>("Variant").Field("listed", &Variant::listed); }
  Variant(void* either, void* listed) : traced{nullptr, 1, either}, listed(listed) {}
  void Trace(Tracer& tracer) { traced.Trace(tracer); }
  Traced traced;
  Field<void*> listed;
};

using EarlyWeakRef = WeakRef<7, void*, Clear::kBeforeRevival>;
using LateWeakRef = WeakRef<8, void*, Clear::kAfterRevival>;
using WeakPair = Ephemeron<9, void*, void*>;

// The second argument is a tagged value.
struct Box {
  static constexpr TypeId kTypeId = 10;
  static constexpr size_t kArgumentWords[] = {0, 1};
  static auto Describe() {
    return Layout<Box>("Box").Field("pointer", &Box::pointer).Field("value", &Box::value);
  }
  Field<void*> pointer;
  Field<Word> value;
};

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_TYPES_H_

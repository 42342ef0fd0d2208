// Ready-made weak objects. The embedder gives each an id, and registers it like its own types:
//
//   using WeakValue = tenure::WeakRef<kWeakValueType, Value>;
//   heap->Register<WeakValue>();
//   WeakValue* weak = m.New<WeakValue>(target, Nil());  // The second is the cleared value.
//
// For weak tables, report edges from a trace callback: see Tracer::VisitWeak and VisitEphemeron.
#ifndef TENURE_WEAK_H_
#define TENURE_WEAK_H_

#include <bit>
#include <cstdint>

#include "tenure/field.h"
#include "tenure/layout.h"
#include "tenure/mutator.h"
#include "tenure/tracer.h"

namespace tenure {

template <auto kId, SlotValue V, Clear kWhen = Clear::kBeforeRevival>
class WeakRef {
 public:
  static constexpr auto kTypeId = kId;
  static auto Describe() { return Layout<WeakRef>("WeakRef"); }

  explicit WeakRef(V target, V cleared = {}) : target_(target), cleared_(cleared) {}

  V Get(const Mutator& mutator) const { return mutator.LoadWeak(target_, cleared_); }
  void Trace(Tracer& tracer) { tracer.VisitWeak(target_, cleared_, kWhen, "target"); }

 private:
  V target_;
  V cleared_;
};

// Holds its value for as long as something else holds its key.
template <auto kId, SlotValue K, SlotValue V>
class Ephemeron {
 public:
  static constexpr auto kTypeId = kId;
  static auto Describe() { return Layout<Ephemeron>("Ephemeron"); }

  Ephemeron(K key, V value, K cleared_key = {}, V cleared_value = {})
      : key_(key), value_(value), cleared_key_(cleared_key), cleared_value_(cleared_value) {}

  K Key(const Mutator& mutator) const { return mutator.LoadWeak(key_, cleared_key_); }
  V Value(const Mutator& mutator) const {
    const bool is_dying = std::bit_cast<uint64_t>(Key(mutator)) != std::bit_cast<uint64_t>(key_);
    return is_dying ? cleared_value_ : mutator.LoadWeak(value_, cleared_value_);
  }
  // Does nothing once the key has died. Never collects.
  void SetValue(Mutator& mutator, V value) {
    if (HasKey(mutator)) mutator.StoreIn(this, value_, value);
  }
  void Trace(Tracer& tracer) {
    tracer.VisitEphemeron(key_, value_, cleared_key_, cleared_value_, "entry");
  }

 private:
  bool HasKey(const Mutator& mutator) const {
    return std::bit_cast<uint64_t>(Key(mutator)) != std::bit_cast<uint64_t>(cleared_key_);
  }

  K key_;
  V value_;
  K cleared_key_;
  V cleared_value_;
};

}  // namespace tenure

#endif  // TENURE_WEAK_H_

// Values and tables shaped like Lua's: two words to a value, and nodes in a malloc'ed buffer.
#ifndef TESTS_HOSTS_LUA_TABLE_H_
#define TESTS_HOSTS_LUA_TABLE_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "tenure/heap.h"

namespace tenure::test::lua {

// kDead marks a node whose entry has gone. The tags from kString on are references, and type ids.
enum Tag : uint64_t { kNil, kDead, kInteger, kString = 100, kTable, kClosure, kUpvalue };

struct String {
  static constexpr Tag kTypeId = kString;
  static auto Describe() { return Layout<String>("LuaString"); }
  using Element = char;
};

struct Value {
  static Value Integer(int64_t integer) { return {kInteger, std::bit_cast<void*>(integer)}; }

  bool is_reference() const { return tag >= kString; }
  // Strings are values, and never leave a weak table.
  bool can_die() const { return tag > kString; }
  // The collector clears the word, and knows nothing of the tag.
  bool is_cleared() const { return is_reference() && word == nullptr; }

  int64_t integer() const { return std::bit_cast<int64_t>(word); }
  std::string_view text() const {
    return {Elements(As<String>()).data(), Elements(As<String>()).size()};
  }
  template <class T>
  T* As() const {
    return static_cast<T*>(word);
  }

  bool operator==(const Value& other) const {
    return tag == other.tag && (tag == kString ? text() == other.text() : word == other.word);
  }

  void Trace(Tracer& tracer, const char* name) {
    if (is_reference()) tracer.Visit(word, name);
  }

  Tag tag = kNil;
  void* word = nullptr;
};

// An integer may look like an address, so only a reference goes through the barrier.
inline void StoreValue(Mutator& m, const void* owner, Value& slot, Value value) {
  slot.tag = value.tag;
  if (value.is_reference()) return m.StoreIn(owner, slot.word, value.word);
  slot.word = value.word;
}

enum Weakness : uint8_t { kStrong = 0, kWeakKeys = 1, kWeakValues = 2, kAllWeak = 3 };

// Open addressing. Nothing here allocates from the heap, so nothing collects.
class Table {
 public:
  struct Node {
    bool is_live() const { return key.tag > kDead && !key.is_cleared() && !value.is_cleared(); }
    Value key;
    Value value;
  };

  static constexpr Tag kTypeId = kTable;
  static auto Describe() { return Layout<Table>("LuaTable"); }

  Table(int64_t id, Weakness weakness) : id_(id), weakness_(weakness) {}

  int64_t id() const { return id_; }

  // As setmetatable may, at any time.
  void SetWeakness(Mutator& m, Weakness weakness) {
    weakness_ = weakness;
    m.Retrace(this);
  }

  Value Get(Mutator& m, Value key) const {
    if (capacity_ == 0) return {};
    const Node entry = Load(m, Probe(m, key));
    return entry.is_live() ? entry.value : Value{};
  }

  // A nil value removes the entry.
  void Set(Mutator& m, Value key, Value value) {
    if (used_ >= capacity_ / 4 * 3) Rehash(m);
    Node& node = Probe(m, key);
    if (value.tag == kNil) {
      if (node.key.tag != kNil) node = kTombstone;
      return;
    }
    if (node.key.tag == kNil) ++used_;
    StoreValue(m, this, node.key, key);
    StoreValue(m, this, node.value, value);
  }

  std::vector<Node> Entries(const Mutator& m) const {
    std::vector<Node> entries;
    for (const Node& node : nodes()) {
      if (const Node entry = Load(m, node); entry.is_live()) entries.push_back(entry);
    }
    return entries;
  }

  // Lua clears a weak value before its target's finalizer runs, and a weak key only afterwards.
  void Trace(Tracer& tracer) {
    for (Node& node : nodes()) {
      if (node.key.tag == kNil) continue;
      if (!node.is_live()) node = kTombstone;  // Lets go of the half that was not cleared.
      const bool weak_key = (weakness_ & kWeakKeys) != 0 && node.key.can_die();
      const bool weak_value = (weakness_ & kWeakValues) != 0 && node.value.can_die();
      if (weak_key && !weak_value && node.value.is_reference()) {
        tracer.VisitEphemeron(node.key.word, node.value.word, nullptr, nullptr, "node");
        continue;
      }
      if (weak_key) {
        tracer.VisitWeak(node.key.word, nullptr, Clear::kAfterRevival, "key");
      } else {
        node.key.Trace(tracer, "key");
      }
      if (weak_value) {
        tracer.VisitWeak(node.value.word, nullptr, Clear::kBeforeRevival, "value");
      } else {
        node.value.Trace(tracer, "value");
      }
    }
  }

  size_t Release() {
    const size_t bytes = nodes().size_bytes();
    std::free(nodes_);
    return bytes;
  }

 private:
  static constexpr Node kTombstone = {{kDead}, {}};

  static Value Load(const Mutator& m, const Value& slot) {
    return slot.can_die() ? Value{slot.tag, m.LoadWeak(slot.word, nullptr)} : slot;
  }

  // An entry may be dead before the collector has cleared its slots.
  static Node Load(const Mutator& m, const Node& node) {
    return {Load(m, node.key), Load(m, node.value)};
  }

  static size_t Hash(Mutator& m, Value key) {
    if (key.tag == kString) return std::hash<std::string_view>()(key.text());
    return key.can_die() ? m.IdentityHash(key.word) : key.integer();
  }

  std::span<Node> nodes() const { return {nodes_, capacity_}; }

  // The node that has `key`, or the empty one where it belongs.
  Node& Probe(Mutator& m, Value key) const {
    for (size_t i = Hash(m, key);; ++i) {
      Node& node = nodes_[i & (capacity_ - 1)];
      if (node.key.tag == kNil || (node.is_live() && Load(m, node.key) == key)) return node;
    }
  }

  void Rehash(Mutator& m) {
    const std::vector<Node> entries = Entries(m);
    m.AddExternalBytes(-static_cast<ptrdiff_t>(Release()));
    used_ = entries.size();
    capacity_ = std::bit_ceil(2 * used_ + 4);
    nodes_ = static_cast<Node*>(std::calloc(capacity_, sizeof(Node)));
    if (nodes_ == nullptr) std::abort();
    m.AddExternalBytes(nodes().size_bytes());
    for (const Node& entry : entries) Probe(m, entry.key) = entry;
    m.Retrace(this);  // One barrier for all those plain stores.
  }

  int64_t id_;
  Node* nodes_ = nullptr;
  size_t capacity_ = 0;
  size_t used_ = 0;  // Tombstones too.
  uint64_t weakness_;
};

}  // namespace tenure::test::lua

#endif  // TESTS_HOSTS_LUA_TABLE_H_

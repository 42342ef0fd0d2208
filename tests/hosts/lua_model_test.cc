// Random programs, run on the Lua-shaped host and on a model of it that never collects.
// Pass --gtest_random_seed=N for other programs.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/hosts/lua_host.h"

namespace tenure::test::lua {
namespace {

// A value without an address: an integer, a string's digits or an object's id.
using Name = std::pair<Tag, int64_t>;
using Names = std::set<Name>;

Name NameOf(Value value) {
  if (value.can_die()) return {value.tag, IdOf(value)};
  return {value.tag,
          value.tag == kString ? std::stoll(std::string(value.text())) : value.integer()};
}

bool IsIn(const Names& names, Name name) { return name.first <= kString || names.contains(name); }

using Variable = std::shared_ptr<Name>;  // Shared by a slot and the closures that capture it.

struct Object {
  Weakness weakness = kStrong;
  std::map<Name, Name> entries = {};
  Variable upvalue = nullptr;
  Names doubtful = {};  // Weak values that were unreachable while this table was out of sight.
};

class RandomProgram {
 public:
  RandomProgram(const std::string& options, uint64_t seed) : random_(seed), lua_(options) {
    Pushed(lua_.NewTable(), Object{});  // Slot 0 stays, so there is always one to pick.
    lua_.SetFinalizer([this](size_t slot) { Finalize(slot); });
  }

  void Step() {
    const size_t a = Pick(lua_.top());
    const size_t b = Pick(lua_.top());
    const size_t c = Pick(lua_.top());
    const size_t choice = Pick(100);
    if (choice < 15) {
      const auto weakness = static_cast<Weakness>(Pick(4));
      Pushed(lua_.NewTable(weakness), Object{.weakness = weakness});
    } else if (choice < 20) {
      Pushed(lua_.NewClosure(a), Object{.upvalue = stack_[a]});
    } else if (choice < 24) {
      Pushed(lua_.NewString(std::to_string(Pick(8))));
    } else if (choice < 28) {
      Pushed(lua_.Push(Pick(3) == 0 ? Value{} : Value::Integer(Pick(8))));
    } else if (choice < 31) {
      lua_.PopTo(a + 1);
      stack_.resize(a + 1);
    } else if (choice < 36) {
      lua_[a] = lua_[b];
      *stack_[a] = *stack_[b];
    } else if (choice < 40) {
      if (lua_[a].can_die() && marked_.insert(*stack_[a]).second) lua_.MarkForFinalization(a);
    } else if (choice < 42) {
      lua_.m().Collect(Collection::kMinor);
    } else if (choice < 47) {
      if (choice == 42) lua_.m().Collect(Collection::kIncremental);
      for (size_t steps = Pick(16); steps > 0; --steps) lua_.m().CollectFor({});
    } else if (choice < 80) {
      Write(a, b, c);
    } else {
      Read(a, b);
    }
  }

  // Finalizers run only here and no step reads a weak value, so whatever is reachable now has been
  // since the last call, whenever the heap collected in between.
  void CollectAndCompare() {
    reachable_ = Reach({}, false);
    const Names may_live = Reach(marked_, true);
    lua_.Collect();
    ASSERT_TRUE(IsSound(lua_.heap()));
    for (size_t i = 0; i < stack_.size(); ++i) ASSERT_EQ(NameOf(lua_[i]), *stack_[i]);

    const std::map<Name, Value> real = RealObjects();
    for (const auto& [name, value] : real) ASSERT_TRUE(IsIn(may_live, name)) << name.second;
    const Names with_revived = Reach({}, false, &reachable_);
    // A queued finalizer is a root, so a table that it held may be revived only in a later round.
    for (const Name& name : may_live) {
      Object& object = objects_[name];
      if (with_revived.contains(name) || (object.weakness & kWeakValues) == 0) continue;
      for (const auto& [key, value] : object.entries) {
        if (!IsIn(reachable_, value)) object.doubtful.insert(value);
      }
    }
    for (const Name& name : with_revived) {
      SCOPED_TRACE("object " + std::to_string(name.second));
      ASSERT_TRUE(real.contains(name));
      if (name.first == kTable) {
        CompareTable(*real.at(name).As<Table>(), objects_[name], with_revived);
      } else {
        EXPECT_EQ(NameOf(State::GetUpvalue(real.at(name))), *objects_[name].upvalue);
      }
    }
  }

  // Drops everything, after which every finalizer must run and every buffer be freed.
  void Finish() {
    EXPECT_GT(revivals_, 0);
    EXPECT_GT(cleared_, 0);
    EXPECT_EQ(lua_.heap().stats().incremental_steps != 0,
              lua_.heap().options().mode != Mode::kSemispace);
    stack_.clear();
    reachable_.clear();
    lua_.PopTo(0);
    while (lua_.Collect() != 0) continue;
    EXPECT_TRUE(marked_.empty());
    EXPECT_EQ(lua_.heap().stats().external_bytes, 0u);
    EXPECT_EQ(lua_.heap().stats().live_bytes, 0u);
  }

 private:
  size_t Pick(size_t count) { return random_() % count; }

  void Pushed(size_t slot, std::optional<Object> object = {}) {
    stack_.push_back(std::make_shared<Name>(NameOf(lua_[slot])));
    if (object) objects_[*stack_.back()] = *std::move(object);
  }

  void Write(size_t holder, size_t key, size_t value) {
    if (lua_[holder].tag == kClosure) {
      lua_.SetUpvalue(lua_[holder], lua_[value]);
      *objects_[*stack_[holder]].upvalue = *stack_[value];
    } else if (lua_[holder].tag == kTable && lua_[key].tag != kNil) {
      lua_.Set(holder, lua_[key], lua_[value]);
      std::map<Name, Name>& entries = objects_[*stack_[holder]].entries;
      entries[*stack_[key]] = *stack_[value];
      if (lua_[value].tag == kNil) entries.erase(*stack_[key]);
    }
  }

  void Read(size_t holder, size_t key) {
    if (!lua_[holder].can_die()) return;
    const Object& object = objects_[*stack_[holder]];
    if (object.upvalue != nullptr) {
      Pushed(lua_.Push(State::GetUpvalue(lua_[holder])));
      EXPECT_EQ(*stack_.back(), *object.upvalue);
    } else if ((object.weakness & kWeakValues) == 0) {
      const Value value = lua_.Get(holder, lua_[key]);
      const auto entry = object.entries.find(*stack_[key]);
      EXPECT_EQ(NameOf(value), entry == object.entries.end() ? Name{} : entry->second);
      if (value.tag != kNil) Pushed(lua_.Push(value));
    }
  }

  void Finalize(size_t slot) {
    const Name name = NameOf(lua_[slot]);
    EXPECT_EQ(marked_.erase(name), 1u) << name.second << " was finalized twice";
    EXPECT_FALSE(reachable_.contains(name)) << name.second << " was finalized while reachable";
    if (stack_.empty() || Pick(2) == 0) return;
    // It only fills a nil slot, so that nothing becomes unreachable meanwhile.
    for (size_t i = 0; i < stack_.size(); ++i) {
      if (lua_[i].tag != kNil) continue;
      lua_[i] = lua_[slot];
      *stack_[i] = name;
      ++revivals_;
      return;
    }
  }

  // What the stack and `found` keep alive. A table with weak values is sure to keep a key only if
  // the value is in `sure_values`, which defaults to the result, or if `all_keys` is set.
  Names Reach(Names found, bool all_keys, const Names* sure_values = nullptr) {
    if (sure_values == nullptr) sure_values = &found;
    const auto add = [&](Name name) {
      if (name.first > kString) found.insert(name);
    };
    for (const Variable& variable : stack_) add(*variable);
    for (size_t before = 0; std::exchange(before, found.size()) != found.size();) {
      for (const Name& name : found) {
        const Object& object = objects_[name];
        if (object.upvalue != nullptr) add(*object.upvalue);
        for (const auto& [key, value] : object.entries) {
          if (object.weakness == kStrong) add(key), add(value);
          if (object.weakness == kWeakKeys && IsIn(found, key)) add(value);
          const bool is_sure = IsIn(*sure_values, value) && !object.doubtful.contains(value);
          if (object.weakness == kWeakValues && (all_keys || is_sure)) add(key);
        }
      }
    }
    return found;
  }

  // All that the stack leads to, weakly or not.
  std::map<Name, Value> RealObjects() {
    std::map<Name, Value> found;
    std::vector<Value> work(&lua_[0], &lua_[0] + lua_.top());
    while (!work.empty()) {
      const Value value = work.back();
      work.pop_back();
      if (!value.can_die() || !found.emplace(NameOf(value), value).second) continue;
      if (value.tag == kClosure) {
        work.push_back(State::GetUpvalue(value));
        continue;
      }
      for (const Table::Node& node : value.As<Table>()->Entries(lua_.m())) {
        work.insert(work.end(), {node.key, node.value});
      }
    }
    return found;
  }

  void CompareTable(const Table& table, Object& object, const Names& with_revived) {
    std::map<Name, Name> real;
    for (const Table::Node& node : table.Entries(lua_.m())) {
      EXPECT_TRUE(real.emplace(NameOf(node.key), NameOf(node.value)).second);
    }
    cleared_ += std::erase_if(object.entries, [&](const auto& entry) {
      const bool may_go = ((object.weakness & kWeakKeys) && !IsIn(with_revived, entry.first)) ||
                          ((object.weakness & kWeakValues) && !IsIn(reachable_, entry.second)) ||
                          object.doubtful.contains(entry.second);
      return may_go && !real.contains(entry.first);
    });
    object.doubtful.clear();
    EXPECT_EQ(real, object.entries);
  }

  std::mt19937_64 random_;
  std::vector<Variable> stack_;
  std::map<Name, Object> objects_;
  Names marked_;     // For finalization.
  Names reachable_;  // Before the last finalizers ran.
  int revivals_ = 0;
  int cleared_ = 0;
  State lua_;  // Last, since closing it runs finalizers.
};

TEST_P(LuaTest, RandomProgramMatchesTheModel) {
  const int seed = GTEST_FLAG_GET(random_seed);
  std::printf("--gtest_random_seed=%d\n", seed);
  std::fflush(stdout);  // The checker aborts.
  // So short a target makes each step a few objects, and the program runs between them.
  const char* steps = std::get<Mode>(GetParam()) == Mode::kSemispace ? "" : ",pause_target=1us";
  RandomProgram program(options() + steps + ",seed=" + std::to_string(static_cast<unsigned>(seed)),
                        seed);
  for (int round = 0; round < (stressed() ? 100 : 400) && !HasFailure(); ++round) {
    for (int i = 0; i < 100; ++i) program.Step();
    program.CollectAndCompare();
  }
  program.Finish();
}

}  // namespace
}  // namespace tenure::test::lua

// Lua's semantics, one at a time.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/hosts/lua_host.h"

namespace tenure::test::lua {
namespace {

Value Int(int64_t integer) { return Value::Integer(integer); }

INSTANTIATE_TEST_SUITE_P(, LuaTest, LuaTest::Params(), LuaTest::Name);

void Age(State& lua) {
  for (int i = 0; i < 3; ++i) lua.Collect(Collection::kMinor);
}

TEST_P(LuaTest, OnlyTheTagMakesAReference) {
  State lua(options());
  const size_t strong = lua.NewTable();
  const size_t weak = lua.NewTable(kWeakValues);
  const size_t target = lua.NewTable();
  const Value address = {kInteger, lua[target].word};
  lua.Set(weak, Int(1), lua[target]);
  lua.Set(strong, address, address);
  lua[target] = address;
  lua.Collect();
  EXPECT_EQ(lua.Count(weak), 0u);
  EXPECT_EQ(lua[target], address);
  EXPECT_EQ(lua.Get(strong, address), address);
}

TEST_P(LuaTest, AnOldTableKeepsYoungKeysAndValuesAsItGrows) {
  State lua(options());
  const size_t table = lua.NewTable();
  Age(lua);
  for (int i = 0; i < 100; ++i) {
    const size_t key = lua.NewTable();
    const size_t value = lua.NewString(std::to_string(i));
    lua.Set(table, lua[key], lua[value]);
    lua.Set(table, Int(i), lua[key]);
    lua.PopTo(key);
    if (i % 7 == 0) lua.Collect(Collection::kMinor);
  }
  Age(lua);
  ASSERT_TRUE(IsSound(lua.heap()));
  for (int i = 0; i < 100; ++i) {
    EXPECT_EQ(lua.Get(table, lua.Get(table, Int(i))).text(), std::to_string(i));
  }
}

TEST_P(LuaTest, BuffersDriveCollectionAndAreReleased) {
  State lua(options());
  uint64_t peak = 0;
  uint64_t total = 0;
  // The tables themselves would never fill a nursery.
  for (int round = 0; round < (stressed() ? 20 : 1000); ++round) {
    const size_t table = lua.NewTable();
    const uint64_t before = lua.heap().stats().external_bytes;
    for (int i = 0; i < 1600; ++i) lua.Set(table, Int(i), Int(i));
    total += lua.heap().stats().external_bytes - before;
    peak = std::max(peak, lua.heap().stats().external_bytes);
    lua.PopTo(table);
  }
  EXPECT_LT(peak, total / 2);
  lua.Collect();
  EXPECT_EQ(lua.heap().stats().external_bytes, 0u);
}

TEST_P(LuaTest, UpvaluesFollowTheStackAndThenClose) {
  State lua(options());
  const size_t first = lua.Push({});
  const size_t second = lua.Push({});
  const size_t local = lua.NewString("open");
  for (const size_t slot : {first, second}) {
    const size_t closure = lua.NewClosure(local);
    lua[slot] = lua[closure];
  }
  const auto old_address = reinterpret_cast<uintptr_t>(&lua[local]);
  while (reinterpret_cast<uintptr_t>(&lua[local]) == old_address) lua.NewTable();
  Age(lua);
  EXPECT_EQ(State::GetUpvalue(lua[first]).text(), "open");

  for (const char* text : {"set while open", "set when closed"}) {
    const size_t string = lua.NewString(text);
    lua.SetUpvalue(lua[first], lua[string]);
    if (string != local) {
      EXPECT_EQ(lua[local].text(), text);
    }
    lua.PopTo(local);
    Age(lua);
    ASSERT_TRUE(IsSound(lua.heap()));
    EXPECT_EQ(State::GetUpvalue(lua[second]).text(), text);
  }
}

TEST_P(LuaTest, WeakTablesLoseDeadObjectsButNotStrings) {
  for (const Weakness weakness : {kStrong, kWeakKeys, kWeakValues, kAllWeak}) {
    SCOPED_TRACE(static_cast<int>(weakness));
    State lua(options());
    const size_t table = lua.NewTable();
    const size_t kept = lua.NewTable();
    const size_t dead = lua.NewTable();
    const size_t other_dead = lua.NewTable();
    const size_t string = lua.NewString("s");
    lua.Set(table, lua[kept], lua[kept]);
    lua.Set(table, lua[string], lua[string]);
    lua.Set(table, lua[dead], Int(1));
    lua.Set(table, Int(2), lua[other_dead]);
    Age(lua);
    lua.table(table).SetWeakness(lua.m(), weakness);
    lua.PopTo(dead);
    lua.Collect();
    const size_t again = lua.NewString("s");
    EXPECT_EQ(lua.Get(table, lua[again]), lua[again]);
    EXPECT_EQ(lua.Get(table, lua[kept]), lua[kept]);
    EXPECT_EQ(lua.Get(table, Int(2)).tag, weakness & kWeakValues ? kNil : kTable);
    EXPECT_EQ(lua.Count(table), 4u - std::popcount<unsigned>(weakness));
  }
}

TEST_P(LuaTest, ACycleOfEphemeronsLivesByOneKey) {
  State lua(options());
  const size_t table = lua.NewTable(kWeakKeys);
  const size_t head = lua.NewTable();
  for (int i = 0; i < 50; ++i) {
    const size_t next = lua.NewTable();
    lua.Set(table, lua[next - 1], lua[next]);
  }
  lua.Set(table, lua[lua.top() - 1], lua[head]);
  lua.PopTo(head + 1);
  lua.Collect();
  EXPECT_EQ(lua.Count(table), 51u);
  lua.PopTo(head);
  lua.Collect();
  EXPECT_EQ(lua.Count(table), 0u);
}

TEST_P(LuaTest, WeakValuesClearBeforeAFinalizerAndWeakKeysAfter) {
  // Under stress the object may already be old.
  for (const Collection collection : {Collection::kMinor, Collection::kMajor}) {
    if (stressed() && collection == Collection::kMinor) continue;
    State lua(options());
    const size_t keys = lua.NewTable(kWeakKeys);
    const size_t values = lua.NewTable(kWeakValues);
    const size_t revived = lua.Push({});
    const size_t object = lua.NewTable();
    const size_t property = lua.NewString("property");
    lua.Set(keys, lua[object], lua[property]);
    lua.Set(values, Int(1), lua[object]);
    lua.MarkForFinalization(object);
    lua.SetFinalizer([&](size_t slot) {
      EXPECT_EQ(lua.Count(values), 0u);
      EXPECT_EQ(lua.Count(keys), 1u);
      lua[revived] = lua[slot];
    });
    lua.PopTo(object);
    ASSERT_EQ(lua.Collect(collection), 1u);

    EXPECT_EQ(lua.Collect(), 0u);
    EXPECT_EQ(lua.Get(keys, lua[revived]).text(), "property");
    lua[revived] = {};
    EXPECT_EQ(lua.Collect(), 0u);
    EXPECT_EQ(lua.Count(keys), 0u);
  }
}

TEST_P(LuaTest, AFinalizerMayAllocateAndMarkItsObjectAgain) {
  State lua(options());
  const size_t object = lua.NewTable();
  int runs = 0;
  lua.SetFinalizer([&](size_t slot) {
    EXPECT_EQ(lua.Count(slot), static_cast<size_t>(runs));
    const size_t string = lua.NewString("run");
    lua.Set(slot, Int(++runs), lua[string]);
    EXPECT_EQ(lua.Get(slot, Int(1)).text(), "run");
    if (runs < 3) lua.MarkForFinalization(slot);
  });
  lua.MarkForFinalization(object);
  lua.PopTo(object);
  for (const size_t expected : {1, 1, 1, 0}) EXPECT_EQ(lua.Collect(), expected);
  EXPECT_EQ(lua.heap().stats().external_bytes, 0u);
}

TEST_P(LuaTest, FinalizersRunInReverseOrderOfMarkingAndOnClose) {
  std::vector<int64_t> order;
  {
    State lua(options());
    lua.SetFinalizer([&](size_t slot) {
      lua.NewTable();
      order.push_back(IdOf(lua[slot]));
    });
    for (int i = 0; i < 5; ++i) lua.NewTable();
    for (const size_t slot : {3, 1, 2, 0, 4}) lua.MarkForFinalization(slot);
    lua.PopTo(2);
    EXPECT_EQ(lua.Collect(), 3u);
  }
  EXPECT_EQ(order, (std::vector<int64_t>{4, 2, 3, 0, 1}));
}

}  // namespace
}  // namespace tenure::test::lua

#include "bench/studies/copy_order/copier.h"

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "bench/studies/copy_order/graph.h"
#include "bench/studies/copy_order/library.h"
#include "bench/studies/copy_order/walks.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenure::studies {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

// Checks that the nodes which `root` reaches are the graph's, each once. Returns their keys, in
// order of address.
std::vector<uint64_t> CheckedLayout(const Graph& graph, Node* root) {
  std::map<uint64_t, Node*> by_key;
  std::map<Node*, uint64_t> by_address;
  for (std::vector<Node*> work = {root}; !work.empty();) {
    Node* const node = work.back();
    work.pop_back();
    const auto [known, is_new] = by_key.emplace(node->key, node);
    EXPECT_EQ(known->second, node) << "two copies of " << node->key;
    if (!is_new) continue;
    by_address[node] = node->key;
    std::vector<uint32_t> children;
    for (Node* child : node->slots()) {
      children.push_back(child != nullptr ? child->key : Graph::kNull);
      if (child != nullptr) work.push_back(child);
    }
    EXPECT_TRUE(std::equal(children.begin(), children.end(), graph.children(node->key).begin(),
                           graph.children(node->key).end()))
        << "the children of " << node->key;
  }
  std::vector<uint64_t> keys;
  keys.reserve(by_address.size());
  for (const auto& [node, key] : by_address) keys.push_back(key);
  return keys;
}

std::vector<uint64_t> CopiedLayout(Graph& graph, Order order, Copier::Tuning tuning) {
  Copier copier(graph.bytes(), tuning);
  Node* const original = graph.Build([&](size_t slots) { return copier.Allocate(slots); });
  Node* const root = copier.Collect(original, order);
  std::vector<uint64_t> keys = CheckedLayout(graph, root);
  // To-space holds exactly these nodes, so none was left behind and no garbage was copied.
  size_t bytes = 0;
  for (const uint64_t key : keys) bytes += Node::BytesWith(graph.children(key).size());
  EXPECT_EQ(copier.used_bytes(), bytes);
  EXPECT_EQ(CheckedLayout(graph, copier.Collect(root, order)), keys);
  return keys;
}

// With sharing, cycles, nulls, garbage, and nodes that are bigger than a page.
Graph RandomGraph(unsigned seed) {
  constexpr uint32_t kNodes = 300;
  std::mt19937 random(seed);
  Graph graph;
  for (uint32_t node = 0; node < kNodes; ++node) {
    std::vector<uint32_t> children(node % 50 == 0 ? 40 : random() % 4);
    for (uint32_t& child : children) child = random() % 5 == 0 ? Graph::kNull : random() % kNodes;
    graph.Add(children);
  }
  return graph;
}

//            0
//       1         2
//     3   4     5     6
//    7 8 9 10 11 12 13 14     Four nodes fill a page.
std::vector<uint64_t> SmallTreeLayout(Order order) {
  Graph graph = Graph::Tree(15 * Node::BytesWith(2), 2);
  return CopiedLayout(graph, order, {.page_bytes = 4 * Node::BytesWith(2)});
}

TEST(CopierTest, CheneyCopiesLevelByLevel) {
  EXPECT_THAT(SmallTreeLayout(Order::kCheney),
              ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14));
}

TEST(CopierTest, DepthFirstCopiesInPreorder) {
  EXPECT_THAT(SmallTreeLayout(Order::kDepthFirst),
              ElementsAre(0, 1, 3, 7, 8, 4, 9, 10, 2, 5, 11, 12, 6, 13, 14));
}

// 4 opens the second page, so its children follow it. The major scan then finds 5, whose child 11
// opens the third page. That leaves 12 to the major scan, after 6 and its children, and 7 and 8.
constexpr uint64_t kPageByPage[] = {0, 1, 2, 3, 4, 9, 10, 5, 11, 6, 13, 14, 7, 8, 12};

TEST(CopierTest, MoonScansThePageBeingFilledFirst) {
  EXPECT_THAT(SmallTreeLayout(Order::kMoon), ElementsAreArray(kPageByPage));
}

TEST(CopierTest, HierarchicalResumesEachPageWhereItLeftOff) {
  EXPECT_THAT(SmallTreeLayout(Order::kHierarchical), ElementsAreArray(kPageByPage));
}

TEST(CopierTest, EveryOrderYieldsAnIsomorphicGraph) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Graph graph = RandomGraph(seed);
    for (const Order order : kOrders) {
      SCOPED_TRACE(testing::Message() << OrderName(order) << ", seed " << seed);
      EXPECT_EQ(CopiedLayout(graph, order, {128, true}), CopiedLayout(graph, order, {128, false}));
    }
  }
}

TEST(CopierTest, TheLibraryCopiesInCheneysOrder) {
  Graph graph = RandomGraph(1);
  Library library(graph);
  library.Build();
  library.Collect();
  EXPECT_EQ(CheckedLayout(graph, library.root()), CopiedLayout(graph, Order::kCheney, {}));
}

TEST(CopierTest, TraversalVisitsEveryNodeOfEachShape) {
  for (Graph graph : {Graph::List(5000), Graph::Lists(5000, 7), Graph::Tree(5000, 8)}) {
    Copier copier(graph.bytes(), {});
    const Walked walked = Traverse(graph.Build([&](size_t n) { return copier.Allocate(n); }));
    EXPECT_EQ(walked, (Walked{graph.nodes(), graph.nodes() * (graph.nodes() - 1) / 2}));
  }
}

}  // namespace
}  // namespace tenure::studies

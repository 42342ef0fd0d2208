// The file is JSON with three flat arrays: the nodes, then the edges of each node in turn, then the
// strings that both refer to. Counts come before what they count, so the graph is read three times
// rather than copied: to find the nodes, to count their edges, and to write those.
#include "inspect/snapshot.h"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "core/object.h"
#include "inspect/escape.h"
#include "inspect/object_set.h"
#include "inspect/reachability.h"

namespace tenure::internal {
namespace {

// As Node 20 writes it. Some readers assume these positions.
constexpr char kMeta[] =
    R"({"node_fields":["type","name","id","self_size","edge_count","trace_node_id",)"
    R"("detachedness"],"node_types":[["hidden","array","string","object","code","closure",)"
    R"("regexp","number","native","synthetic","concatenated string","sliced string","symbol",)"
    R"("bigint","object shape","wasm object"],"string","number","number","number","number",)"
    R"("number"],"edge_fields":["type","name_or_index","to_node"],"edge_types":[["context",)"
    R"("element","property","internal","hidden","shortcut","weak"],"string_or_number","node"],)"
    R"("trace_function_info_fields":["function_id","name","script_name","script_id","line",)"
    R"("column"],"trace_node_fields":["id","function_info_index","count","size","children"],)"
    R"("sample_fields":["timestamp_us","last_assigned_id"],)"
    R"("location_fields":["object_index","script_id","line","column"]})";
constexpr size_t kNodeFields = 7;
enum class NodeType { kObject = 3, kNative = 8, kSynthetic = 9 };
enum class LinkType { kElement = 1, kProperty = 2, kInternal = 3, kWeak = 6 };

// Node 0 leads to "(GC roots)", as in V8. The objects follow, and then a node for each root's name.
constexpr size_t kGcRootsNode = 1;
constexpr size_t kFirstObjectNode = 2;

// V8 gives odd ids to what is in its heap.
size_t IdOf(size_t node) { return 2 * node + 1; }

// An edge as the file has it.
struct Link {
  LinkType type;
  size_t name_or_index;
  size_t node;
};

class StringTable {
 public:
  // Leaves the next `count` indices to strings that the caller writes itself, before json().
  void Skip(size_t count) { size_ += count; }

  // For a string that is unlikely to come again, and so is not worth remembering.
  size_t Append(std::string_view text) {
    absl::StrAppend(&json_, ",\n", JsonString(text));
    return size_++;
  }

  size_t Intern(std::string_view text) {
    const auto [entry, is_new] =
        indices_.try_emplace(absl::string_view(text.data(), text.size()), size_);
    if (is_new) Append(text);
    return entry->second;
  }

  // Each string follows a comma.
  const std::string& json() const { return json_; }

 private:
  absl::flat_hash_map<std::string, size_t> indices_;
  std::string json_;
  size_t size_ = 1;  // V8 never uses string 0.
};

class SnapshotWriter {
 public:
  SnapshotWriter(const ObjectGraph& graph, OutputFile& file)
      : graph_(graph),
        file_(file),
        objects_(FindReachable(graph, [](const Arrival&) { return true; })),
        link_counts_(objects_.size()) {
    objects_.Number();
  }

  void Write() {
    CountLinks();
    strings_.Skip(ephemerons_.size());
    GatherRoots();
    size_t links = 1 + roots_.size();
    for (const size_t count : link_counts_) links += count;
    for (const Root& root : roots_) links += root.links.size();

    file_.Write(R"({"snapshot":{"meta":)", kMeta, R"(,"node_count":)", RootNode(roots_.size()),
                R"(,"edge_count":)", links, R"(,"trace_function_count":0},)", "\n");
    WriteNodes();
    WriteLinks();
    file_.Write(R"("trace_function_infos":[],"trace_tree":[],"samples":[],"locations":[],)", "\n");
    WriteStrings();
  }

 private:
  struct Root {
    size_t name;
    std::vector<Link> links;
  };

  // One whose key is alive. It has two links of one name, from its holder and from its key, by
  // which DevTools knows to charge the value to the key. The names are long and all different, so
  // they are made only as they are written: the nth ephemeron's is string n, counting from 1.
  struct Ephemeron {
    Address key;
    Address value;
    size_t holder_node;
  };

  size_t NodeOf(Address object) const { return kFirstObjectNode + objects_.NumberOf(object); }
  size_t RootNode(size_t root) const { return kFirstObjectNode + objects_.size() + root; }

  // A weak edge may point at an object that is garbage already.
  bool IsShown(const Edge& edge) const {
    return edge.kind == Edge::Kind::kStrong || objects_.Contains(edge.target);
  }
  bool HasLiveKey(const Edge& edge) const {
    return edge.kind == Edge::Kind::kEphemeronValue && objects_.Contains(edge.key);
  }

  Link EphemeronLink(size_t ephemeron) const {
    return {LinkType::kInternal, ephemeron + 1, NodeOf(ephemerons_[ephemeron].value)};
  }

  // Edges must come here once each, in the order that CountLinks met them.
  Link LinkFor(const Edge& reported) {
    if (HasLiveKey(reported)) return EphemeronLink(next_ephemeron_++);
    const Edge edge = graph_.Renamed(reported);
    const bool is_strong = edge.kind == Edge::Kind::kStrong;
    const bool is_element = edge.index != kNotAnElement;
    if (is_strong && is_element && edge.field.empty() && edge.member.empty()) {
      return {LinkType::kElement, edge.index, NodeOf(edge.target)};
    }
    constexpr size_t kCommonIndices = 1024;
    const std::string name = edge.SlotName();
    return {
        is_strong ? LinkType::kProperty : LinkType::kWeak,
        is_element && edge.index >= kCommonIndices ? strings_.Append(name) : strings_.Intern(name),
        NodeOf(edge.target)};
  }

  // Roots of one name need not be reported together, so their links are kept.
  void GatherRoots() {
    absl::flat_hash_map<size_t, size_t> root_of_name;
    graph_.ForEachEdge(ObjectGraph::kRoots, [&](const Edge& edge) {
      if (!IsShown(edge)) return;
      const size_t name = strings_.Intern(edge.root);
      const size_t root = root_of_name.try_emplace(name, roots_.size()).first->second;
      if (root == roots_.size()) roots_.push_back({name, {}});
      if (HasLiveKey(edge)) ephemerons_[next_ephemeron_].holder_node = RootNode(root);
      roots_[root].links.push_back(LinkFor(edge));
    });
  }

  void CountLinks() {
    size_t number = 0;
    const auto note_ephemeron = [&](const Edge& edge) {
      if (!HasLiveKey(edge)) return;
      ephemerons_by_key_.emplace_back(edge.key, ephemerons_.size());
      ephemerons_.push_back({edge.key, edge.target, kFirstObjectNode + number});
      ++link_counts_[objects_.NumberOf(edge.key)];
    };
    graph_.ForEachEdge(ObjectGraph::kRoots, note_ephemeron);  // GatherRoots sets their holders.
    objects_.ForEach([&](Address object) {
      graph_.ForEachEdge(object, [&](const Edge& edge) {
        if (IsShown(edge)) ++link_counts_[number];
        note_ephemeron(edge);
      });
      ++number;
      return true;
    });
    std::sort(ephemerons_by_key_.begin(), ephemerons_by_key_.end());
  }

  void WriteNodes() {
    size_t node = 0;
    const auto write = [&](NodeType type, size_t name, size_t bytes, size_t links) {
      file_.Write(node == 0 ? R"("nodes":[)" : ",", static_cast<int>(type), ",", name, ",",
                  IdOf(node), ",", bytes, ",", links, ",0,0\n");
      ++node;
    };
    write(NodeType::kSynthetic, strings_.Intern(""), 0, 1);
    write(NodeType::kSynthetic, strings_.Intern("(GC roots)"), 0, roots_.size());
    objects_.ForEach([&](Address object) {
      const std::string_view type = graph_.TypeName(object);
      // DevTools takes an object called Object for JavaScript's, and renames it after its fields.
      write(type == "Object" ? NodeType::kNative : NodeType::kObject, strings_.Intern(type),
            Object::FromReference(object).bytes(), link_counts_[node - kFirstObjectNode]);
      return file_.ok();
    });
    for (const Root& root : roots_) write(NodeType::kSynthetic, root.name, 0, root.links.size());
    file_.Write("],\n");
  }

  void WriteLinks() {
    const char* prefix = R"("edges":[)";
    const auto write = [&](const Link& link) {
      file_.Write(std::exchange(prefix, ","), static_cast<int>(link.type), ",", link.name_or_index,
                  ",", link.node * kNodeFields, "\n");
    };
    write({LinkType::kElement, 1, kGcRootsNode});
    for (size_t i = 0; i < roots_.size(); ++i) write({LinkType::kElement, i + 1, RootNode(i)});
    auto keyed = ephemerons_by_key_.begin();
    objects_.ForEach([&](Address object) {
      graph_.ForEachEdge(object, [&](const Edge& edge) {
        if (IsShown(edge)) write(LinkFor(edge));
      });
      for (; keyed != ephemerons_by_key_.end() && keyed->first == object; ++keyed) {
        write(EphemeronLink(keyed->second));
      }
      return file_.ok();
    });
    for (const Root& root : roots_) {
      for (const Link& link : root.links) write(link);
    }
    file_.Write("],\n");
  }

  void WriteStrings() {
    const auto describe = [&](Address object) {
      return absl::StrCat("(", Printable(graph_.TypeName(object)), " @", IdOf(NodeOf(object)), ")");
    };
    file_.Write(R"("strings":["<dummy>")");
    for (const auto& [key, value, holder_node] : ephemerons_) {
      if (!file_.ok()) return;
      // DevTools looks for V8's very words.
      file_.Write(",\n", JsonString(absl::StrCat("1 / part of key ", describe(key), " -> value ",
                                                 describe(value), " pair in WeakMap (table @",
                                                 IdOf(holder_node), ")")));
    }
    file_.Write(strings_.json(), "]}\n");
  }

  const ObjectGraph& graph_;
  OutputFile& file_;
  ObjectSet objects_;
  std::vector<size_t> link_counts_;  // By an object's number.
  std::deque<Ephemeron> ephemerons_;
  std::vector<std::pair<Address, size_t>> ephemerons_by_key_;
  size_t next_ephemeron_ = 0;
  std::vector<Root> roots_;
  StringTable strings_;
};

}  // namespace

void WriteSnapshot(const ObjectGraph& graph, OutputFile& file) {
  SnapshotWriter(graph, file).Write();
}

}  // namespace tenure::internal

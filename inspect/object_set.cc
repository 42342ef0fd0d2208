#include "inspect/object_set.h"

#include <algorithm>
#include <bit>
#include <memory>

namespace tenure::internal {

bool ObjectSet::Insert(Address reference) {
  std::unique_ptr<Chunk>& chunk = chunks_[ChunkOf(reference)];
  if (chunk == nullptr) {
    chunk = std::make_unique<Chunk>();
    chunk_order_.push_back(ChunkOf(reference));
  }
  if (chunk->bits().Test(BitOf(reference))) return false;
  chunk->bits().Set(BitOf(reference));
  ++size_;
  return true;
}

bool ObjectSet::Contains(Address reference) const {
  const auto chunk = chunks_.find(ChunkOf(reference));
  return chunk != chunks_.end() && chunk->second->bits().Test(BitOf(reference));
}

void ObjectSet::Number() {
  std::sort(chunk_order_.begin(), chunk_order_.end());
  size_t number = 0;
  for (const Address begin : chunk_order_) {
    Chunk& chunk = *chunks_.at(begin);
    chunk.first_number = number;
    for (size_t word = 0; word < kChunkWords; ++word) {
      chunk.members_before_word[word] = number - chunk.first_number;
      number += std::popcount(chunk.words[word]);
    }
  }
}

size_t ObjectSet::NumberOf(Address member) const {
  Chunk& chunk = *chunks_.at(ChunkOf(member));
  const size_t bit = BitOf(member);
  return chunk.first_number + chunk.members_before_word[bit / Bitmap::kBitsPerWord] +
         chunk.bits().Count(RoundDown(bit, Bitmap::kBitsPerWord), bit);
}

void ObjectSet::ForEach(absl::FunctionRef<bool(Address member)> visit) const {
  for (const Address begin : chunk_order_) {
    const Bitmap bits = chunks_.at(begin)->bits();
    for (size_t bit = 0; (bit = bits.FindSet(bit, kChunkBits)) < kChunkBits; ++bit) {
      if (!visit(begin + bit * kWordBytes)) return;
    }
  }
}

}  // namespace tenure::internal

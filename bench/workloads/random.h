// Marsaglia's xorshift, which every port reproduces bit for bit.
#ifndef BENCH_WORKLOADS_RANDOM_H_
#define BENCH_WORKLOADS_RANDOM_H_

#include <cstdint>

namespace tenure::bench {

class Random {
 public:
  uint32_t Next() {
    state_ ^= state_ << 13;
    state_ ^= state_ >> 17;
    state_ ^= state_ << 5;
    return state_;
  }

 private:
  uint32_t state_ = 2463534242U;
};

}  // namespace tenure::bench

#endif  // BENCH_WORKLOADS_RANDOM_H_

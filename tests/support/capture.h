// The fixture of tests that capture CUDA graphs.
#ifndef MATC_TESTS_CAPTURE_H
#define MATC_TESTS_CAPTURE_H

#include <chrono>
#include <optional>
#include <thread>

#include "support/driver.h"
#include "support/harness.h"

namespace matc_test {

// The driver tells of a graph's destruction in its own time, and matc acts in a later call.
inline bool comes_down_to(uint64_t live_tensors) {
  for (int tries = 0; tries < 5000; tries++) {
    if (sync() == MC_OK && mc_stats().live_tensors == live_tensors) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

class Capture : public Behaviour {
 protected:
  void SetUp() override {
    Behaviour::SetUp();
    SKIP_UNLESS(on_cuda(), "the executor is not CUDA");
    live_tensors_ = mc_stats().live_tensors;
    scope_.emplace();
  }

  void TearDown() override {
    if (scope_) {
      scope_.reset();
      EXPECT_TRUE(comes_down_to(live_tensors_));
    }
    Behaviour::TearDown();
  }

 private:
  uint64_t live_tensors_ = 0;
  std::optional<Scope> scope_;
};

// Runs `body` once, so that it is warm, and then captures it.
inline Graph warm_graph(const Stream &stream, const std::function<void()> &body) {
  body();
  return {stream, body};
}

}  // namespace matc_test

#endif

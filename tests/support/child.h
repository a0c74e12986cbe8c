// For tests that need a process of their own: a cold cache, a setting, stderr, or the exit status.
// The test starts itself again, and is_child() tells the two apart.
#ifndef MATC_TESTS_CHILD_H
#define MATC_TESTS_CHILD_H

#include <string>
#include <vector>

namespace matc_test {

bool is_child();

struct Outcome {
  int status;          // the exit status, or -1 after a signal
  std::string output;  // stdout and stderr
};

// Runs a command with these NAME=value settings.
Outcome run_program(const std::vector<std::string> &settings,
                    const std::vector<std::string> &command);

// Runs the current test in a new process, with these NAME=value settings, and fails the test unless
// that exits with 0. Returns its stdout and stderr.
std::string run_child(const std::vector<std::string> &settings = {});

size_t occurrences(const std::string &text, const std::string &part);

// An empty folder for compiled kernels, which goes when this does.
class FreshCache {
 public:
  FreshCache();
  FreshCache(const FreshCache &) = delete;
  FreshCache &operator=(const FreshCache &) = delete;
  ~FreshCache();
  std::string setting() const { return "MATC_CACHE_DIR=" + folder_; }
  const std::string &folder() const { return folder_; }
  // All of its files, one after another.
  std::string contents() const;

 private:
  std::string folder_;
};

}  // namespace matc_test

#endif

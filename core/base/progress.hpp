#pragma once

#include <functional>
#include <string>

namespace llmx {

struct Progress {
  std::string task;
  double done = 0, total = 0;  // total is 0 when it is not known
};
using ProgressListener = std::function<void(const Progress&)>;

}  // namespace llmx

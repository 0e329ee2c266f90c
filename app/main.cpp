#include "app/cli/commands.hpp"
#include "app/platform/desktop/process.hpp"

int main(int argc, char** argv) {
  llmx::platform::tune_allocator(/*kept_megabytes=*/64);
  return llmx::cli::run({argv + std::min(argc, 1), argv + argc});
}

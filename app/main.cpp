#include "app/cli/commands.hpp"
#include "app/platform/process.hpp"

int main(int argc, char** argv) {
  llmx::platform::tune_allocator();
  return llmx::cli::run(argc, argv);
}

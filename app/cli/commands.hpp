#pragma once

#include "app/cli/options.hpp"

/// One file each. A command prints its result, and throws an Error when it cannot.
namespace llmx::cli {

void tokenize(const Invocation& invocation);
void predict(const Invocation& invocation);
void trace(const Invocation& invocation);
void train(const Invocation& invocation);
void eval(const Invocation& invocation);
void compare(const Invocation& invocation);
void code(const Invocation& invocation);
void bench(const Invocation& invocation);
void check(const Invocation& invocation);
void sweep(const Invocation& invocation);
void dose(const Invocation& invocation);
void prune(const Invocation& invocation);
void heads(const Invocation& invocation);
void merge(const Invocation& invocation);
void prompts(const Invocation& invocation);
void act(const Invocation& invocation);
void save(const Invocation& invocation);
void deck(const Invocation& invocation);
void render(const Invocation& invocation);
void open_window(const Invocation& invocation);

/// Parses the command line, runs the command, and gives the exit status.
int run(int argc, char** argv);

}  // namespace llmx::cli

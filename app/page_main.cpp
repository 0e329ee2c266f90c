#include "app/page/page.hpp"

int main() { llmx::start_page(); }

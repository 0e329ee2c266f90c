#include <windows.h>

#include <tlhelp32.h>

#include "tests/support/support.hpp"

namespace llmx::testing {

long threads_now() {
  const std::shared_ptr<void> snapshot(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0), &CloseHandle);
  THREADENTRY32 thread{.dwSize = sizeof thread};
  long count = 0;
  for (BOOL found = Thread32First(snapshot.get(), &thread); found != FALSE;
       found = Thread32Next(snapshot.get(), &thread))
    count += thread.th32OwnerProcessID == GetCurrentProcessId() ? 1 : 0;
  return count;
}

}  // namespace llmx::testing

// Stands in for ffmpeg.exe: it writes the number of bytes that it read into the file that its last argument names.
#include <fcntl.h>
#include <io.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>

int wmain(int count, wchar_t** words) {
  _setmode(0, _O_BINARY);
  std::array<char, 65536> piece{};
  long long total = 0;
  for (int size = 0; (size = _read(0, piece.data(), piece.size())) > 0;) total += size;
  const std::wstring_view target = words[count - 1];
  if (target.find(L"refused") != std::wstring_view::npos) {
    std::fputs("no such encoder", stderr);
    return 3;
  }
  std::ofstream(std::filesystem::path(target.substr(target.find(L':') + 1))) << total;
  return 0;
}

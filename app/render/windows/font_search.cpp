#include "app/render/system_fonts.hpp"

#include <dwrite.h>
#include <wrl/client.h>

#include <mutex>

namespace llmx {
namespace {

using Microsoft::WRL::ComPtr;

/// Those that Windows writes its own interface in, which are tried before the rest.
constexpr std::array kInterfaceFamilies = {L"Segoe UI",   L"Microsoft YaHei", L"Yu Gothic",       L"Malgun Gothic",
                                           L"Nirmala UI", L"Leelawadee UI",   L"Segoe UI Symbol", L"Segoe UI Emoji"};

std::optional<FontFile> file_of(IDWriteFont& font) {
  ComPtr<IDWriteFontFace> face;
  ComPtr<IDWriteFontFile> file;
  ComPtr<IDWriteFontFileLoader> loader;
  ComPtr<IDWriteLocalFontFileLoader> local;
  UINT32 files = 1;
  const void* key = nullptr;
  UINT32 key_size = 0;
  std::array<wchar_t, 1024> path{};
  if (FAILED(font.CreateFontFace(&face)) || FAILED(face->GetFiles(&files, &file)) || FAILED(file->GetLoader(&loader)) ||
      FAILED(loader.As(&local)) || FAILED(file->GetReferenceKey(&key, &key_size)) ||
      FAILED(local->GetFilePathFromKey(key, key_size, path.data(), path.size()))) {
    return std::nullopt;
  }
  return FontFile{path.data(), static_cast<int>(face->GetIndex())};
}

std::optional<FontFile> find_in_family(IDWriteFontCollection& fonts, UINT32 index, char32_t point) {
  ComPtr<IDWriteFontFamily> family;
  ComPtr<IDWriteFont> font;
  BOOL has = FALSE;
  if (FAILED(fonts.GetFontFamily(index, &family)) ||
      FAILED(family->GetFirstMatchingFont(DWRITE_FONT_WEIGHT_NORMAL, DWRITE_FONT_STRETCH_NORMAL,
                                          DWRITE_FONT_STYLE_NORMAL, &font)) ||
      FAILED(font->HasCharacter(point, &has)) || has == FALSE) {
    return std::nullopt;
  }
  return file_of(*font.Get());
}

ComPtr<IDWriteFontCollection> installed_fonts() {
  ComPtr<IDWriteFactory> factory;
  ComPtr<IDWriteFontCollection> fonts;
  if (SUCCEEDED(DWriteCreateFactory(DWRITE_FACTORY_TYPE_SHARED, __uuidof(IDWriteFactory),
                                    reinterpret_cast<IUnknown**>(factory.GetAddressOf()))))
    factory->GetSystemFontCollection(&fonts, FALSE);
  return fonts;
}

}  // namespace

std::optional<FontFile> find_system_font(char32_t point) {
  // DirectWrite has one list of fonts for the whole process. Wine's is not guarded against two threads, such as the
  // window's and an export's, and is read anew from the files unless it is held.
  static std::mutex searching;
  const std::scoped_lock lock(searching);
  static const ComPtr<IDWriteFontCollection> fonts = installed_fonts();
  if (fonts == nullptr) return std::nullopt;
  for (const wchar_t* name : kInterfaceFamilies) {
    UINT32 index = 0;
    BOOL exists = FALSE;
    fonts->FindFamilyName(name, &index, &exists);
    if (auto found = exists != FALSE ? find_in_family(*fonts.Get(), index, point) : std::nullopt) return found;
  }
  for (UINT32 index = 0; index < fonts->GetFontFamilyCount(); ++index) {
    if (auto found = find_in_family(*fonts.Get(), index, point)) return found;
  }
  return std::nullopt;
}

}  // namespace llmx

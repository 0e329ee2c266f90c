#pragma once

#include <bit>
#include <map>
#include <unordered_map>

#include "app/render/mesh.hpp"
#include "app/render/typeface.hpp"

struct FT_LibraryRec_;
struct FT_FaceRec_;

namespace llmx {

/// Keeps pictures of glyphs on a few large textures.
class GlyphAtlas {
 public:
  struct Sprite {
    TextureId texture = 0;
    Rect part;  // of the texture
    Rect rect;  // in pixels, from the glyph's origin. It is empty for a space.
  };

  explicit GlyphAtlas(TextureStore& store);
  ~GlyphAtlas();
  GlyphAtlas(const GlyphAtlas&) = delete;
  GlyphAtlas& operator=(const GlyphAtlas&) = delete;

  const Sprite& get(const Typeface& typeface, unsigned glyph, float em);
  /// Call it once a frame is on screen. It starts afresh when many sizes have piled up, as while a window is resized.
  void drop_unused();

 private:
  /// Glyphs are put down in rows, from the top left.
  struct Page {
    TextureId texture;
    int side;
    int x = 0, y = 0, row_height = 0;
  };

  struct Key {
    const Typeface* typeface;
    float em;
    unsigned glyph;
    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept {
      return std::hash<const Typeface*>()(key.typeface) + std::size_t{65537} * std::bit_cast<std::uint32_t>(key.em) +
             key.glyph;
    }
  };

  FT_FaceRec_* face_for(const Typeface& typeface);
  Coverage rasterize(const Typeface& typeface, unsigned glyph, float em);
  Sprite place(const Image& picture);

  TextureStore& store_;
  std::shared_ptr<FT_LibraryRec_> library_;  // it owns the faces
  std::map<const Typeface*, FT_FaceRec_*> faces_;
  std::vector<Page> pages_;
  std::unordered_map<Key, Sprite, KeyHash> sprites_;
};

}  // namespace llmx

#include <glad/glad.h>

#include "app/render/rasterizer.hpp"
#include "app/ui/renderer.hpp"

namespace llmx {
namespace {

class ProcessorRenderer : public Renderer {
 public:
  TextureStore& textures() override { return rasterizer_; }
  bool uses_processor() const override { return true; }

  void draw(Mesh frame, const std::vector<Rect>& regions, const Color& paper, const Picture& picture) override {
    image_.width = picture.width;
    image_.height = picture.height;
    image_.pixels.resize(static_cast<std::size_t>(picture.width) * picture.height);
    for (Vertex& vertex : frame.vertices) vertex.position = vertex.position * picture.density;
    for (Mesh::Batch& batch : frame.batches) batch.clip = picture.pixels_of(batch.clip);

    for_each_line(regions, picture, [&](int, int, std::span<Pixel> line) { std::ranges::fill(line, to_pixel(paper)); });
    rasterizer_.draw(frame, image_);
    glBindTexture(GL_TEXTURE_2D, picture.texture);
    for_each_line(regions, picture, [&](int x, int y, std::span<Pixel> line) {
      glTexSubImage2D(GL_TEXTURE_2D, 0, x, picture.height - 1 - y, static_cast<GLsizei>(line.size()), 1, GL_RGBA,
                      GL_UNSIGNED_BYTE, line.data());
    });
  }

 private:
  void for_each_line(const std::vector<Rect>& regions, const Picture& picture,
                     const std::function<void(int x, int y, std::span<Pixel>)>& visit) {
    for (const Rect& region : regions) {
      const Rect part = picture.pixels_of(region);
      if (part.empty()) continue;
      const auto x = static_cast<int>(part.x);
      for (auto y = static_cast<int>(part.y); y < static_cast<int>(part.bottom()); ++y) {
        visit(x, y,
              std::span(image_.pixels)
                  .subspan(static_cast<std::size_t>(y) * image_.width + x, static_cast<std::size_t>(part.w)));
      }
    }
  }

  Rasterizer rasterizer_;
  Image image_;
};

}  // namespace

std::unique_ptr<Renderer> make_processor_renderer() { return std::make_unique<ProcessorRenderer>(); }

}  // namespace llmx

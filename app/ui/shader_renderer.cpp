#include <glad/glad.h>

#include <bit>
#include <unordered_map>

#include "app/platform/window.hpp"
#include "app/ui/renderer.hpp"
#include "core/base/error.hpp"

namespace llmx {

std::string_view shader_file(std::string_view name);  // made by the build

namespace {

/// Objects of OpenGL end with the window's context, so nothing here deletes a program or a buffer.
GLuint link_program(const char* vertex_file, const char* fragment_file, std::string_view definitions = "") {
  const GLuint program = glCreateProgram();
  std::array<char, 512> log{};
  GLint succeeded = GL_FALSE;
  for (const auto& [stage, file] :
       {std::pair<GLenum, const char*>{GL_VERTEX_SHADER, vertex_file}, {GL_FRAGMENT_SHADER, fragment_file}}) {
    const std::string source = fmt::format("{}{}{}", platform::Window::shader_header(), definitions, shader_file(file));
    const char* text = source.c_str();
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &succeeded);
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    if (succeeded == GL_FALSE) throw Error("{}: {}", file, log.data());
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  glGetProgramiv(program, GL_LINK_STATUS, &succeeded);
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  if (succeeded == GL_FALSE) throw Error("{}: {}", fragment_file, log.data());
  return program;
}

class HeatmapProgram {
 public:
  explicit HeatmapProgram(std::string_view definitions)
      : program_(link_program("heatmap.vert", "heatmap.frag", definitions)) {}

  GLuint name() const { return program_; }

  void set(const Shading& shading) const {
    const auto set_color = [](GLint uniform, const Color& color) {
      glUniform4f(uniform, color.r, color.g, color.b, color.a);
    };
    const ColorScale& scale = shading.scale;
    glUniform1f(gain_, shading.gain);
    glUniform1f(limit_, scale.limit);
    glUniform1f(root_, scale.root());
    set_color(negative_, scale.negative);
    set_color(zero_, scale(0));
    set_color(positive_, scale.positive);
    glUniform4fv(mask_, 1, shading.mask.data());
    set_color(masked_, shading.masked);
  }

 private:
  GLint find(const char* uniform) const { return glGetUniformLocation(program_, uniform); }

  GLuint program_;
  GLint gain_ = find("gain"), limit_ = find("limit"), root_ = find("root");
  GLint negative_ = find("negative"), zero_ = find("zero"), positive_ = find("positive");
  GLint mask_ = find("mask"), masked_ = find("masked");
};

/// OpenGL takes a place in a buffer as a pointer.
const void* buffer_offset(std::size_t bytes) { return std::bit_cast<const void*>(bytes); }

class ShaderRenderer : public Renderer, private TextureStore {
 public:
  ShaderRenderer() {
    GLuint layout = 0;
    glGenVertexArrays(1, &layout);
    glBindVertexArray(layout);
    for (const GLenum target : {GL_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER}) {
      GLuint buffer = 0;
      glGenBuffers(1, &buffer);
      glBindBuffer(target, buffer);
    }
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    glEnableVertexAttribArray(2);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(Vertex), buffer_offset(offsetof(Vertex, position)));
    glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, sizeof(Vertex), buffer_offset(offsetof(Vertex, uv)));
    glVertexAttribPointer(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(Vertex), buffer_offset(offsetof(Vertex, color)));
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    if (is_llvmpipe_) warm_up();
  }

  TextureStore& textures() override { return *this; }

  bool uses_processor() const override { return is_llvmpipe_; }
  bool can_draw_on_window() const override { return is_llvmpipe_ && !platform::Window::forgets_picture(); }

  void draw(Mesh frame, const std::vector<Rect>& regions, const Color& paper, const Picture& picture) override {
    glBindFramebuffer(GL_FRAMEBUFFER, picture.framebuffer);
    glViewport(0, 0, picture.width, picture.height);
    glEnable(GL_SCISSOR_TEST);
    glClearColor(paper.r, paper.g, paper.b, 1);
    for (const Rect& region : regions) {
      if (set_clip(region, picture)) glClear(GL_COLOR_BUFFER_BIT);
    }

    upload(frame);
    for (const GLuint program : {heatmap_.name(), attention_.name(), color_program_, image_program_}) {
      glUseProgram(program);
      glUniform2f(glGetUniformLocation(program, "screen"), picture.width / picture.density,
                  picture.height / picture.density);
    }
    for (const Mesh::Batch& batch : frame.batches) {
      if (!set_clip(batch.clip, picture)) continue;
      prepare(batch, frame.vertices[batch.first_vertex].color);
      glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(batch.indices), GL_UNSIGNED_INT,
                     buffer_offset(batch.first_index * sizeof(GLuint)));
    }
    glDisable(GL_SCISSOR_TEST);
  }

 private:
  /// The driver compiles each way of drawing when it is first used, which would stall a frame in mid-flight.
  void warm_up() {
    const TextureId texture = create(Matrix(Matrix::Zero(3, 3)));
    const TextureId square = create(Matrix(Matrix::Zero(4, 4)));  // sides that are powers of two are another way
    const Rect pixel{0, 0, 1, 1};
    Mesh mesh;
    for (const TextureId values : {texture, square}) {
      for (const bool from_zero : {false, true}) {
        for (const Pixel tint : {0xFFFFFFFFU, 0x80FFFFFFU})
          mesh.add_values(values, {.scale = {.zero = {1, 1, 1, 1}, .from_zero = from_zero}}, pixel, pixel, tint);
      }
    }
    draw(std::move(mesh), {}, {}, {.width = 1, .height = 1});
    destroy(texture);
    destroy(square);
  }

  /// Chooses the program, its uniforms and its texture.
  void prepare(const Mesh::Batch& batch, Pixel tint) const {
    bool is_opaque = false;
    if (const auto& shading = batch.shading) {
      const bool is_plain = shading->mask == Shading().mask && shading->scale.root() == 0;
      const HeatmapProgram& program = is_plain ? heatmap_ : attention_;
      glUseProgram(program.name());
      program.set(*shading);
      is_opaque = to_color(tint).a == 1 && shading->scale.zero.a == 1;
    } else {
      glUseProgram(batch.texture == kNoTexture ? color_program_ : image_program_);
    }
    (is_opaque ? glDisable : glEnable)(GL_BLEND);
    if (batch.texture != kNoTexture) glBindTexture(GL_TEXTURE_2D, names_.at(batch.texture));
  }

  /// False if it holds no pixel.
  static bool set_clip(const Rect& clip, const Picture& picture) {
    const Rect part = picture.pixels_of(clip);
    if (part.empty()) return false;
    glScissor(static_cast<GLint>(part.x), picture.height - static_cast<GLint>(part.bottom()),
              static_cast<GLsizei>(part.w), static_cast<GLsizei>(part.h));
    return true;
  }

  /// WebGL cannot count indices from a batch's first vertex, so here they count from the mesh's.
  static void upload(const Mesh& frame) {
    std::vector<GLuint> indices(frame.indices.size());
    for (const Mesh::Batch& batch : frame.batches) {
      for (std::size_t at = batch.first_index; at < batch.first_index + batch.indices; ++at)
        indices[at] = batch.first_vertex + frame.indices[at];
    }
    glBufferData(GL_ARRAY_BUFFER, std::ssize(std::as_bytes(std::span(frame.vertices))), frame.vertices.data(),
                 GL_STREAM_DRAW);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, std::ssize(std::as_bytes(std::span(indices))), indices.data(),
                 GL_STREAM_DRAW);
  }

  /// Leaves it bound.
  TextureId add_texture(GLint filter) {
    GLuint& name = names_[++last_id_];
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    for (const GLenum use : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER}) glTexParameteri(GL_TEXTURE_2D, use, filter);
    for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
    return last_id_;
  }

  TextureId create(Image image) override {
    const TextureId texture = add_texture(GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, image.width, image.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 image.pixels.data());
    return texture;
  }

  TextureId create(Matrix values) override {
    const TextureId texture = add_texture(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R32F, static_cast<GLsizei>(values.cols()), static_cast<GLsizei>(values.rows()), 0,
                 GL_RED, GL_FLOAT, values.data());
    return texture;
  }

  void write(TextureId texture, int x, int y, const Image& part) override {
    glBindTexture(GL_TEXTURE_2D, names_.at(texture));
    glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, part.width, part.height, GL_RGBA, GL_UNSIGNED_BYTE, part.pixels.data());
  }

  void destroy(TextureId texture) override {
    glDeleteTextures(1, &names_.at(texture));
    names_.erase(texture);
  }

  /// Mesa's software driver. It shows a frame by copying it, so the window keeps the last one.
  bool is_llvmpipe_ = std::string_view(reinterpret_cast<const char*>(glGetString(GL_RENDERER))).starts_with("llvmpipe");
  GLuint color_program_ = link_program("shape.vert", "color.frag");
  GLuint image_program_ = link_program("shape.vert", "image.frag");
  HeatmapProgram heatmap_{""}, attention_{"#define ATTENTION\n"};
  /// OpenGL uses a name again. An id never comes back, so a frame with the same ids has the same textures.
  std::unordered_map<TextureId, GLuint> names_;
  TextureId last_id_ = 0;
};

}  // namespace

std::unique_ptr<Renderer> make_shader_renderer() { return std::make_unique<ShaderRenderer>(); }

}  // namespace llmx

#include "app/render/painter.hpp"

#include <imgui_internal.h>

namespace llmx {
namespace {

class ElementPainter {
 public:
  ElementPainter(const Element& element, ImDrawList& list, Fonts& fonts, HeatmapTextures& textures)
      : element_(element),
        list_(list),
        fonts_(fonts),
        textures_(textures),
        scale_(fonts.scale()),
        low_(snap(element.rect.x, element.rect.y)),
        high_(snap(element.rect.right(), element.rect.bottom())) {}

  void operator()(const Box& box) const {
    if (element_.rect.w <= 0 || element_.rect.h <= 0) return;
    // A hairline never falls between two pixels.
    const ImVec2 high{std::max(high_.x, low_.x + 1), std::max(high_.y, low_.y + 1)};
    const float radius = box.radius * scale_;
    const float width = stroke_pixels(box, scale_);
    if (box.fill.a > 0) list_.AddRectFilled(low_, high, pixel(box.fill), radius);
    if (box.stroke.a <= 0) return;
    if (box.dashed) {
      for (const Rect& dash : dashes_around(Rect::between(low_.x, low_.y, high.x, high.y), width, scale_))
        list_.AddRectFilled({dash.x, dash.y}, {dash.right(), dash.bottom()}, pixel(box.stroke));
    } else {
      list_.AddRect(low_, high, pixel(box.stroke), radius, 0, width);
    }
  }

  void operator()(const Text& text) const {
    const std::string shown = fonts_.drawable(text.text);
    ImFont* font = fonts_.font(text.face);
    const float size = fonts_.line_pixels(text.size, text.face);
    const float ascent = font->GetFontBaked(size)->Ascent;
    const float baseline = Text::kBaseline * text.size;
    const Rect& rect = element_.rect;
    const auto write = [&](ImVec2 at) {
      list_.AddText(font, size, at, pixel(text.color), shown.data(), shown.data() + shown.size());
    };
    if (!text.vertical) {
      write({low_.x, std::round((rect.y + baseline) * scale_) - ascent});
      return;
    }
    // Written level, in a corner where ImGui will not cull it, and then turned.
    const ImVec2 corner = ImTrunc(list_.GetClipRectMin());
    const ImVec2 origin{std::round((rect.x + baseline) * scale_) - ascent, high_.y};
    const int first = list_.VtxBuffer.Size;
    write(corner);
    for (int i = first; i < list_.VtxBuffer.Size; ++i) {
      ImVec2& at = list_.VtxBuffer[i].pos;
      at = {origin.x + (at.y - corner.y), origin.y - (at.x - corner.x)};
    }
  }

  void operator()(const Path& path) const {
    const auto trace = [&] {
      for (const Vec2 point : path.points) list_.PathLineTo(inside(point.x, point.y));
    };
    if (path.fill.a > 0) {
      trace();
      list_.PathFillConvex(pixel(path.fill));
    }
    if (path.stroke.a > 0) {
      trace();
      list_.PathStroke(pixel(path.stroke), 0, path.width * scale_);
    }
  }

  /// A strip of quads, with a column of transparent vertices on either side to smooth its edges.
  void operator()(const Ribbon& ribbon) const {
    constexpr int kSegments = 24;
    const ImU32 color = pixel(ribbon.color);
    const ImU32 clear = color & ~IM_COL32_A_MASK;
    const ImVec2 white = list_._Data->TexUvWhitePixel;
    const float length = scale_ * (ribbon.horizontal ? element_.rect.w : element_.rect.h);
    const float breadth = scale_ * (ribbon.horizontal ? element_.rect.h : element_.rect.w);
    if (length < 1 || breadth <= 0) return;
    list_.PrimReserve(kSegments * 18, (kSegments + 1) * 4);
    const unsigned base = list_._VtxCurrentIdx;
    for (int i = 0; i <= kSegments; ++i) {
      const float along = 1.0F * i / kSegments;
      const auto fringe = [&](float from, float to) {
        return std::hypot(1.0F, 6 * along * (1 - along) * (to - from) * breadth / length) / breadth;
      };
      const float start = mix(ribbon.from_start, ribbon.to_start, ease(along));
      const float end = mix(ribbon.from_end, ribbon.to_end, ease(along));
      const std::array across = {start - fringe(ribbon.from_start, ribbon.to_start), start, end,
                                 end + fringe(ribbon.from_end, ribbon.to_end)};
      for (std::size_t j = 0; j < across.size(); ++j) {
        list_.PrimWriteVtx(ribbon.horizontal ? inside(along, across[j]) : inside(across[j], along), white,
                           j == 0 || j == 3 ? clear : color);
      }
    }
    for (unsigned corner = 0; corner < kSegments * 4; ++corner) {
      if (corner % 4 == 3) continue;
      for (const unsigned offset : {0, 1, 5, 0, 5, 4})
        list_.PrimWriteIdx(static_cast<ImDrawIdx>(base + corner + offset));
    }
  }

  void operator()(const Heatmap& heatmap) const {
    if (high_.x <= low_.x || high_.y <= low_.y || heatmap.grid.rows() * heatmap.grid.cols() == 0) return;
    const HeatmapTextures::Texture texture = textures_.get(heatmap, high_.x - low_.x, high_.y - low_.y);
    list_.AddImage(texture.id, low_, high_, {0, 0}, texture.end, pixel({1, 1, 1, 1}));
  }

 private:
  ImVec2 snap(float x, float y) const { return {std::round(x * scale_), std::round(y * scale_)}; }
  ImVec2 inside(float x, float y) const {
    return {(element_.rect.x + x * element_.rect.w) * scale_, (element_.rect.y + y * element_.rect.h) * scale_};
  }
  ImU32 pixel(const Color& color) const { return to_pixel(color.faded(element_.opacity)); }

  const Element& element_;
  ImDrawList& list_;
  Fonts& fonts_;
  HeatmapTextures& textures_;
  float scale_;
  ImVec2 low_, high_;
};

}  // namespace

GuiContext::GuiContext() : context_(ImGui::CreateContext()) {
  ImGui::SetCurrentContext(context_);
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.LogFilename = nullptr;
  io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
}

bool is_painted(const Element& element) {
  return element.opacity >= 0.004F && !element.clip.intersect(element.rect.inset(-2)).empty();
}

float stroke_pixels(const Box& box, float scale) {
  const float width = std::max(1.0F, std::round(box.stroke_width * scale * 2) / 2);
  return box.dashed || box.stroke_width == 1 ? std::floor(width) : width;
}

std::vector<Rect> dashes_around(const Rect& rect, float width, float scale) {
  const float dash = std::max(1.0F, std::round(3 * scale));
  std::vector<Rect> dashes;
  for (int i = 0; 2 * dash * i < rect.w; ++i) {
    for (const float y : {rect.y, rect.bottom() - width})
      dashes.push_back({rect.x + 2 * dash * i, y, std::min(dash, rect.w - 2 * dash * i), width});
  }
  for (int i = 0; 2 * dash * i < rect.h; ++i) {
    for (const float x : {rect.x, rect.right() - width})
      dashes.push_back({x, rect.y + 2 * dash * i, width, std::min(dash, rect.h - 2 * dash * i)});
  }
  return dashes;
}

void paint(const Drawing& drawing, ImDrawList& list, Fonts& fonts, HeatmapTextures& textures) {
  const float scale = fonts.scale();
  for (const Element& element : drawing.elements) {
    if (!is_painted(element)) continue;
    const Rect& clip = element.clip;
    const bool clipped = clip != kEverywhere;

    if (clipped) {
      list.PushClipRect({std::round(clip.x * scale), std::round(clip.y * scale)},
                        {std::round(clip.right() * scale), std::round(clip.bottom() * scale)}, true);
    }
    std::visit(ElementPainter(element, list, fonts, textures), element.shape);
    if (clipped) list.PopClipRect();
  }
}

}  // namespace llmx

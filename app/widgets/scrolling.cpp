#include "app/widgets/scrolling.hpp"

#include "app/drawing/transforms.hpp"

namespace llmx {
namespace {

/// An area that shows `shown` of `length`, from `at` on.
struct Scrollbar {
  float at, shown, length;
  std::function<Action(float)> to;
};

void draw_scrollbar(Canvas& canvas, const std::string& id, const Rect& track, const Scrollbar& bar) {
  if (bar.length <= bar.shown) return;
  const bool is_level = track.w > track.h;
  const float size = std::max(bar.shown / bar.length, 0.05F);
  const float start = bar.at / (bar.length - bar.shown) * (1 - size);
  if (is_level) canvas.box(id + "/rail", track, {canvas.theme.border, {}, 3});
  canvas.box(id + "/thumb", track.part(is_level ? Rect{start, 0, size, 1} : Rect{0, start, 1, size}),
             {is_level ? canvas.theme.accent : canvas.theme.frame, {}, is_level ? 3.0F : 2.0F});
  Control& control = canvas.control(id + "/scrollbar", is_level ? track.inset(0, -4) : track.inset(-3, 0));
  control.on_drag = [=](const Pointer& pointer) {
    const float share = is_level ? (pointer.at.x - track.x) / track.w : (pointer.at.y - track.y) / track.h;
    return bar.to(share * bar.length - bar.shown / 2);
  };
  control.on_nudge = [bar](int direction) { return bar.to(bar.at + 96.0F * direction); };
  control.value = percent(bar.at / (bar.length - bar.shown));
}

/// How far an area must move on to show all of `rect`, or else its start.
Vec2 way_to(const Rect& rect, const Rect& area) {
  const auto along = [](float start, float end, float first, float last) {
    if (end <= last + kGap && start >= first - kGap) return 0.0F;
    return start < first ? start - first - kGap : std::min(end - last + kGap, start - first);
  };
  return {along(rect.x, rect.right(), area.x, area.right()), along(rect.y, rect.bottom(), area.y, area.bottom())};
}

/// It may lie in an area within this one, which moves too.
void add_reveal(Control& control, const Action& move) {
  control.reveal = [inner = control.reveal, move](AppState& state) {
    if (inner) inner.edit(state);
    move.edit(state);
  };
}

}  // namespace

void draw_rows(Canvas& canvas, const std::string& id, const Rect& area, const Scroll& scroll, std::size_t count,
               float height, const std::function<void(Canvas&, std::size_t, const Rect&)>& draw_row) {
  draw_scrolled(canvas, id, area, scroll, [&](Canvas& page, const Rect& room) {
    const auto first = static_cast<std::size_t>(std::max(0.0F, (area.y - room.y) / height));
    for (std::size_t at = first; at < count && room.y + height * at < area.bottom(); ++at)
      draw_row(page, at, {room.x, room.y + height * at, room.w, height});
    return height * count;
  });
}

void draw_scrolled(Canvas& canvas, const std::string& id, const Rect& area, const Scroll& scrolling,
                   const std::function<float(Canvas&, const Rect&)>& contents) {
  Canvas trial = canvas.blank();
  const float height = contents(trial, area);
  const float most = std::max(0.0F, height - area.h);
  const float scroll = std::round(std::clamp(scrolling.at, 0.0F, most));
  const auto scroll_to = [=](float to) { return scrolling.to(std::clamp(to, 0.0F, most)); };

  const std::size_t first_control = canvas.drawing.controls.size();
  canvas.control(id, area).on_slide = [=](Vec2 by) { return by.y != 0 ? scroll_to(scroll - by.y) : Action(); };
  draw_scrollbar(canvas, id, {area.right() + (canvas.is_narrow ? 3.0F : 6.0F), area.y, 4, area.h},
                 {scroll, area.h, height, scroll_to});
  {
    const auto inside = canvas.clipped(area.inset(-5, 0));
    contents(canvas, area.moved(0, -scroll));
  }
  for (Control& control : std::span(canvas.drawing.controls).subspan(first_control)) {
    control.on_wheel = [=](const Pointer& pointer) { return scroll_to(scroll - kWheelStep * pointer.wheel); };
    if (const float way = way_to(control.whole, area).y; way != 0) add_reveal(control, scroll_to(scroll + way));
  }
}

void draw_panned(Canvas& canvas, const std::string& id, const Rect& area, const Pan& pan, Drawing wide, Vec2 size) {
  Rect view = area;
  if (size.x > area.w) view.h -= kPanBarRoom;
  if (size.y > view.h) view.w -= kPanBarRoom;
  const auto inside = [=](Vec2 to) {
    return Vec2{std::round(std::clamp(to.x, 0.0F, std::max(0.0F, size.x - view.w))),
                std::round(std::clamp(to.y, 0.0F, std::max(0.0F, size.y - view.h)))};
  };
  const Vec2 at = inside(pan.at);
  const auto pan_to = [=](Vec2 to) { return inside(to) == at ? Action() : pan.to(inside(to)); };

  canvas.control(id + "/pan", area).on_slide = [=](Vec2 by) { return pan_to(at - by); };
  draw_scrollbar(canvas, id + "/across", {view.x, view.bottom() + 5, view.w, 6},
                 {at.x, view.w, size.x, [=](float x) { return pan_to({x, at.y}); }});
  draw_scrollbar(canvas, id + "/down", {view.right() + 5, view.y, 4, view.h},
                 {at.y, view.h, size.y, [=](float y) { return pan_to({at.x, y}); }});
  wide = magnified(std::move(wide), 1, at * -1);
  for (Control& control : wide.controls) {
    if (const Action move = pan_to(at + way_to(control.whole, view))) add_reveal(control, move);
  }
  canvas.append(clipped_to(std::move(wide), view.inset(-2, 0)));
}

}  // namespace llmx

// What a screen reader gets, and what weak eyes need.

#include "app/commands/commands.hpp"
#include "app/drawing/html.hpp"
#include "app/export/export.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/guide.hpp"
#include "app/views/screen_html.hpp"
#include "core/math/random.hpp"
#include "tests/app/layout_sweep.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("access");

namespace {

struct Listener : Sweep {
  void go_to(const char* stop) {
    perform([=](AppState& edited) { guide::open(edited, stop); });
    session.advance(10);
  }
  Drawing drawing() { return draw_screen({state(), results()}, theme, screen.fonts(), {1366, 768}); }
  std::string html() { return screen_html({state(), results()}, drawing()); }
};

/// Empty if its tags close in order, and are all among those that we write.
std::string fault_in_tags(std::string_view html) {
  const std::set<std::string_view> known = {"p",  "ul", "li",    "b",    "i",    "code", "math",    "mi",
                                            "mn", "mo", "mtext", "mrow", "msub", "msup", "msubsup", "msqrt"};
  std::vector<std::string_view> open;
  for (std::size_t at = html.find('<'); at != std::string_view::npos; at = html.find('<', at + 1)) {
    const std::string_view tag = html.substr(at + 1, html.find('>', at) - at - 1);
    if (known.contains(tag)) {
      open.push_back(tag);
    } else if (!open.empty() && tag.starts_with('/') && tag.substr(1) == open.back()) {
      open.pop_back();
    } else {
      return std::string(tag) + " is out of place";
    }
  }
  return open.empty() ? "" : "a tag is left open";
}

/// Each text against the boxes and cells that lie under its middle. A control that is switched off is exempt.
void check_contrast(const Drawing& drawing, const Theme& theme, const std::string& place, Faults& faults) {
  const auto over = [](const Color& below, const Color& top, float opacity) {
    return top.a == 0 ? below : mix(below, {top.r, top.g, top.b, 1}, top.a * opacity);
  };
  for (const Element& element : drawing.elements) {
    const Text* text = std::get_if<Text>(&element.shape);
    if (text == nullptr || !is_visible(element)) continue;
    const auto owner = std::ranges::find(drawing.controls, element.id.substr(0, element.id.rfind('/')), &Control::id);
    if (owner != drawing.controls.end() && owner->is_disabled) continue;
    const Vec2 point = element.rect.intersect(element.clip).centre();
    Color paper = theme.panel;
    for (const Element& under : std::span(drawing.elements.data(), &element)) {
      if (!under.rect.contains(point) || !under.clip.contains(point) || under.layer > element.layer) continue;
      if (const Box* box = std::get_if<Box>(&under.shape)) paper = over(paper, box->fill, under.opacity);
      if (const Heatmap* cells = std::get_if<Heatmap>(&under.shape)) {
        const float value = cells->grid.at(under.rect.row_at(point, cells->grid.rows()),
                                           under.rect.column_at(point, cells->grid.cols()));
        paper = over(paper, cells->scale(cells->gain * value), under.opacity);
      }
    }
    const float ratio = contrast(paper, over(paper, text->color, element.opacity));
    if (ratio < (text->size >= 24 ? 3 : 4.5F))
      faults.add(fmt::format("contrast: {} :: {:.1f}", element.id, ratio), place);
  }
}

}  // namespace

TEST_CASE("mathematics becomes MathML, and text stays text") {
  CHECK(inline_html("mixed by ~W~^{O}, of *size* d_{k}") ==
        "mixed by <math><msup><mi>W</mi><mi>O</mi></msup></math>, of <b>size</b> "
        "<math><msub><mi>d</mi><mi>k</mi></msub></math>");
  CHECK(formula_html("softmax(~QK~^{T} / √~d~_{k})") ==
        "<math><mi>softmax</mi><mo>(</mo><mi>Q</mi><msup><mi>K</mi><mi>T</mi></msup><mo>/</mo>"
        "<msqrt><msub><mi>d</mi><mi>k</mi></msub></msqrt><mo>)</mo></math>");
  CHECK(inline_html(formula_markup("\\frac{1}{x_i^2}", false)) ==
        "<math><mfrac><mn>1</mn><msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup></mfrac></math>");
  CHECK(paragraphs_html("One\n- a\n- b") == "<p>One</p><ul><li>a</li><li>b</li></ul>");
  CHECK(inline_html(literal("<b>&*")) == "&lt;b&gt;&amp;*");
  CHECK(html_attribute("title", "\"><") == R"( title="&quot;&gt;&lt;")");

  const std::vector<std::string> pieces = {"*", "~",  "`", "_{", "^{", "}",    "<",  ">",   "&",
                                           "a", "12", " ", "√",  "头", "\n- ", "\\", "\xE2"};
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string markup;
    for (int at = 0; at < 10; ++at) markup += random.pick(pieces);
    const std::string fault = fault_in_tags(paragraphs_html(markup) + formula_html(markup));
    if (!fault.empty()) FAIL(fault, " in ", markup);
  }
}

TEST_CASE_FIXTURE(Listener,
                  "a stop has its words, its question and its verdict, and does not give the prediction away") {
  go_to("puzzle");
  CHECK_HAS(html(), R"(data-news>A puzzle</h2>)");
  CHECK_HAS(html(), "Which word comes after “yesterday the cats near the dog”?");
  CHECK(html().find("Which word comes") < html().find(R"(<button data-id="question/choice3")"));
  CHECK(html().find("likeliest") == std::string::npos);
  perform(click(drawing(), "question/choice3"));
  CHECK_HAS(html(), R"(<div data-id="question/result" data-news><p><b>Right.)");
  CHECK_HAS(html(), R"(aria-pressed="true">were</button>)");
}

TEST_CASE_FIXTURE(Listener, "tables are tables, sliders have their values, and a heatmap says where each word looks") {
  go_to("mixing");
  perform(Action(actions::set_gain, {0, 1}, 0.5F));
  CHECK_HAS(html(), R"(aria-label="Gain of head 0.1" aria-valuetext="0.50")");
  CHECK_HAS(html(), R"(<th scope="col">were</th></tr><tr><th scope="row">plural</th>)");
  CHECK_HAS(html(), R"(<td><button data-id="w_o0/cell0.7")");
  CHECK_HAS(html(), R"(data-id="likeliest" data-news hidden>Next word: “were”, )" +
                        percent(run().prediction.top[0].probability));

  perform(guide::leave);
  seek(lesson().end_of("project"));
  for (int head = 0; head < 4; ++head) {
    Index key = 0;
    const float share = run().shown_layer().patterns[head].row(run().length() - 1).maxCoeff(&key);
    CHECK_HAS(html(), fmt::format(R"(<th scope="row">{}</th><td>{}</td><td>{}</td></tr></table>)",
                                  run().tokens.back().label, xml_text(run().tokens[key].label), percent(share)));
    CHECK_HAS(html(), fmt::format(">Mute, head {}</button>", head));
  }

  perform(command_named("export_file").action);
  CHECK(html().starts_with(R"(<div data-id="dialog" role="dialog")"));
  CHECK_HAS(html(), ">SVG</button>");
  CHECK(html().find("Mute") == std::string::npos);
}

TEST_CASE_FIXTURE(Listener,
                  "everywhere in Learn and Explore, each control has a name and all text has a contrast of 4.5") {
  sizes = {{1366, 768}, {390, 844}};
  also_check = [&](const Drawing& shown, const std::string& place) {
    check_contrast(shown, theme, place, faults);
    const std::string text = screen_html({state(), results()}, shown);
    for (const char* nameless : {"\"></button>", "\"></span>", "aria-label=\"\"", "aria-label=\":"}) {
      if (const std::size_t at = text.find(nameless); at != std::string::npos)
        faults.add("no name: " + text.substr(text.rfind("data-id", at), 40), place);
    }
  };
  const auto check_at_rest = [&](const std::string& label) {
    session.advance(10);
    check_screen(label);
  };

  share_real_models();
  for (const Page& stop : lesson().stops()) {
    perform([&](AppState& edited) { guide::open(edited, stop.id); });
    check_at_rest(std::string(stop.id));
    perform([](AppState& edited) { guide::answer(edited, 1); });
    check_at_rest(std::string(stop.id) + ", answered");
  }
  perform(guide::leave);
  check_side_beats("Explore");
  for (auto rest = lesson().next_rest(lesson().start_of(kFirstStep)); rest; rest = lesson().next_rest(*rest)) {
    seek(*rest);
    check_at_rest(std::string(rest->beat));
  }
  perform(map_actions::open);
  check_at_rest("map");
  finish();
}

TEST_CASE_FIXTURE(Harness, "the students' handout as HTML has pictures, tables and formulas, and no notes") {
  perform([](AppState& edited) { adopt(edited, read_scene_file("attention-10", *edited.lesson)); });
  const auto deck = state().deck.current;
  export_file(session, {.path = folder / "handout.html", .subject = kStudentHandout});
  const std::string html = read_bytes(folder / "handout.html");
  for (const char* part : {R"(<html lang="en">)", "<h1>", "<h2>1  ", "<img alt=", R"(<th scope="row">)", "<math>"})
    CHECK_HAS(html, part);
  for (const char* part : {"<button", "<script", "<input"}) CHECK(html.find(part) == std::string::npos);
  for (const Slide& slide : deck->slides)
    CHECK((slide.notes.size() < 30 || html.find(xml_text(slide.notes.substr(0, 30))) == std::string::npos));
  CHECK_REFUSED(export_file(session, {.path = folder / "one.html", .subject = kStageAlone}), "is written as HTML");
}

TEST_SUITE_END();

#include "app/formats/scene_file.hpp"
#include "app/measurements/measurements.hpp"
#include "app/state/chat.hpp"
#include "app/state/presenting.hpp"
#include "app/state/tuning.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/layout_checks.hpp"
#include "tests/support/checkpoint_copy.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("reply");

namespace {

void check_at_desk_and_in_room(Harness& harness) {
  Offscreen screen(64, 64, 1);
  Faults faults;
  for (const Action& change : {Action(presenting::start), Action(presenting::stop)}) {
    harness.perform(change);
    for (const Vec2 pixels : {Vec2{1280, 720}, Vec2{1024, 768}, Vec2{1920, 1080}}) {
      const float scale = screen_scale(harness.state(), pixels).pixels;
      screen.fonts().set_scale(scale);
      const Vec2 size = pixels * (1 / scale);
      check_layout(
          draw_screen({harness.state(), harness.results()}, harness.theme, screen.fonts(), size), size, 1,
          /*moving=*/false,
          fmt::format("{}, {}, {}", harness.state().scene.moment.beat, harness.state().presentation.is_on, pixels.y),
          faults);
    }
  }
  CHECK_MESSAGE(faults.report().empty(), faults.report());
}

}  // namespace

TEST_CASE("a direction's slider changes the reply, which explains itself, and all of it is kept in a scene") {
  Harness harness;
  harness.seek(harness.lesson().end_of("directions"));
  Offscreen screen(1366, 768, 1);
  const auto writing = [&] { return *harness.results()[kReply]; };
  const std::vector<TokenId> as_trained = writing().plain.ids;
  REQUIRE_FALSE(as_trained.empty());
  CHECK_FALSE(writing().parting());

  // The sandbox opens on a head that decides its top word.
  const Drawing drawing = harness.draw(screen);
  for (const Control& slider : drawing.controls) {
    if (slider.id.starts_with("direction") && slider.id.find('/') == std::string::npos &&
        std::isdigit(slider.id.back()) != 0)
      harness.perform(slider.on_drag({slider.rect.left_middle()}));
  }
  const Interventions turned = harness.run().interventions;
  REQUIRE_FALSE(turned.edits.empty());
  CHECK(turned.edits[0].scale == kMinGain);
  CHECK(writing().plain.ids == as_trained);
  REQUIRE(writing().parting() == 0U);
  CHECK(writing().now.ids[0] == harness.run().prediction.top[0].id);
  const Choice choice = *harness.results()[kChoice];
  CHECK(choice.words[0].now == doctest::Approx(harness.run().prediction.top[0].probability));
  CHECK(choice.words[1].plain == doctest::Approx(harness.run().plain_prediction.top[0].probability));

  harness.perform(assign(&View::reply_word, std::pair(1, 0)));
  CHECK(harness.results()[kChoice]->words[0].id == as_trained[0]);
  CHECK(harness.results()[kChoice]->heads.at(0).first == harness.run().head_id(harness.run().head));

  harness.perform(assign(&View::looked_up, "qzxqzx"));
  CHECK_HAS(harness.results()[kLookup].error, "not one token");
  write_scene(harness.folder / "scene.json", harness.state().scene, nullptr, harness.lesson());
  const Scene kept =
      read_scene_file((harness.folder / "scene.json").string(), harness.lesson()).deck.slides.at(0).scene;
  CHECK(kept.inputs.interventions == turned);
  CHECK(kept.view == harness.state().scene.view);

  harness.perform(Action(actions::set_text, "after the rain , the keys", TextOrigin::user));
  CHECK(harness.run().interventions == turned);
  harness.perform(click(harness.draw(screen), "reset"));
  CHECK(harness.run().interventions == Interventions());
}

TEST_CASE("a model with a template opens as a chat, which goes on over turns and is kept in a scene") {
  const CheckpointCopy copy("gpt2-tiny");
  copy.patch("config.json", R"({"n_positions": 240})");
  copy.edit_tensors([](Tensors& tensors) {
    LoadedTensor& places = tensors.at("transformer.wpe.weight");
    places = {{240, places.shape[1]}, places.values.replicate(10, 1)};
  });
  write_atomically(copy.path() / "chat_template.jinja",
                   "{% for m in messages %}[{{ m.role }}]{{ m.content }}\n{% endfor %}[me]");
  Harness harness;
  Offscreen screen(1366, 768, 1);
  harness.perform(assign(&View::reply_length, 3));
  harness.perform(Action(actions::open_source, copy.path().string()));
  const auto say = [&](const std::string& text) {
    harness.perform(click(harness.draw(screen), "chat/box"));
    harness.perform(harness.draw(screen).text_box->on_change(text));
    const TextBox box = harness.draw(screen).text_box.value_or(TextBox());
    harness.perform(box.on_leave);
    harness.perform(box.on_enter);
  };
  const auto text_read = [&] { return harness.run().model->vocabulary.decode(harness.run().trace.prompt.ids); };
  say("one two");
  CHECK(text_read() == "[user]one two\n[me]");
  const auto word =
      std::ranges::find(harness.run().text, TokenSource::text, &Token::source) - harness.run().text.begin();
  harness.perform(actions::swap_word(harness.run(), word, "*six*"));
  CHECK(harness.run().input.text == "*six* two");
  const std::string reply = trimmed(harness.run().model->vocabulary.decode(harness.results()[kReply]->now.ids));
  say("three");
  harness.perform(Action(chat::set_system_prompt, "Be"));
  CHECK(text_read() == fmt::format("[system]Be\n[user]*six* two\n[assistant]{}\n[user]three\n[me]", reply));

  const std::string last_but_one = fmt::format("strip/token{}", harness.run().length() - 2);
  CHECK_FALSE(contains(harness.draw(screen).controls, last_but_one, &Control::id));
  harness.perform(chat::toggle_template);
  CHECK(contains(harness.draw(screen).controls, last_but_one, &Control::id));
  harness.perform(chat::toggle_template);
  harness.perform(Action(actions::set_gain, {1, 1}, 0));
  for (const char* beat : {"views", "layers", "all-heads", "project", "directions", "steering"}) {
    harness.seek(harness.lesson().end_of(beat));
    check_at_desk_and_in_room(harness);
  }
  write_scene(harness.folder / "scene.json", harness.state().scene, nullptr, harness.lesson());
  CHECK(read_scene_file((harness.folder / "scene.json").string(), harness.lesson())
            .deck.slides.at(0)
            .scene.inputs.input == harness.run().input);

  harness.perform(Action(actions::open_source, fixture("gpt2-tiny").string()));
  CHECK(harness.results().run.error.empty());
  CHECK_FALSE(harness.run().input.chat);
}

TEST_CASE("a steering outlasts its text, a fit moves the gains, and undo takes each back") {
  Harness harness(two_layer_state());
  Offscreen screen(1366, 768, 1);
  harness.seek(harness.lesson().end_of("steering"));
  const Interventions before = harness.run().interventions;
  const lab::PromptsPtr pairs = lab::read_prompts(fixture("steering-pairs.csv").string());
  harness.perform(Action(tuning::steer, pairs));
  REQUIRE_FALSE(harness.run().interventions.edits.empty());
  const Control slider = control(harness.draw(screen), "steer/strength");
  harness.perform(slider.on_drag({slider.rect.right_middle()}));
  harness.perform(Action(actions::set_text, "a dog", TextOrigin::user));
  CHECK(harness.run().interventions.edits.at(0).scale == kMaxStrength);
  const Cost cost = harness.results()[kCost]->value_or(Cost());
  CHECK(cost.now != cost.plain);
  for (int step = 0; step < 3; ++step) harness.perform(Action::History::undo);
  CHECK(harness.run().interventions == before);

  harness.perform(Action(actions::replace_prompts, pairs));
  harness.perform(click(harness.draw(screen), "fit/wrong"));
  const std::shared_ptr<const lab::Fit> fit = harness.state().window.fit;
  REQUIRE((fit && fit->is_done()));
  CHECK(harness.run().interventions == fit->applied_to(before));
  CHECK(contains(harness.draw(screen).controls, "fit/gain0", &Control::id));
  harness.perform(Action(tuning::steer, pairs));
  check_at_desk_and_in_room(harness);
  harness.perform(Action::History::undo);
  harness.perform(Action::History::undo);
  CHECK(harness.run().interventions == before);
}

TEST_CASE("a click of a deck moves a direction's gain") {
  AppState state = first_state();
  Scene turned = state.scene;
  const Site site = Site::of_direction({0, 1}, 0);
  turned.inputs.interventions.set_site_gain(site, -2);
  presenting::replace_deck(state,
                           share(Deck{"", {{.scene = state.scene, .script = {cue_between(state.scene, turned)}}}}));
  presenting::next(state);
  presenting::advance_gains(state, 0.8F);
  CHECK(state.scene.inputs.interventions.site_gain(site) == -0.5F);
  presenting::advance_gains(state, 1);
  CHECK(state.scene.inputs.interventions == turned.inputs.interventions);
}

TEST_SUITE_END();

#include "app/state/actions.hpp"

#include "app/state/chat.hpp"
#include "app/state/guide.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/state/tuning.hpp"
#include "core/sandbox/curriculum.hpp"

namespace llmx::actions {
namespace {

/// Gains, answers, results and errors belong to the weights that they were about.
void leave_model(AppState& state) {
  if (state.window.notice && state.window.notice->is_error) state.window.notice.reset();
  if (state.scene.inputs.interventions != Interventions()) state.notify("messages.new_model_so").offers_undo = true;
  state.scene.inputs.interventions = {};
  state.scene.inputs.input.decoder_ids.clear();
  state.scene.inputs.input.chat.reset();
  state.playback.writing.reset();
  state.scene.answers.clear();
  if (const auto tryout = std::exchange(state.window.tryout, std::nullopt))
    state.scene.view.sampling = tryout->sampling;
  state.scene.group_input.reset();
  state.scene.view.enlarged.reset();
  state.scene.view.versus.reset();
  state.scene.view.reply_word.reset();
  state.scene.view.direction_search.clear();
  state.scene.view.looked_up.clear();
  state.scene.view.dials.clear();
  state.scene.view.inspected.clear();
  LabView& lab = state.scene.lab;
  lab.sweep().heads.clear();
  lab.sweep().neurons.clear();
  for (std::vector<Site>* sites : {&lab.sweep().receivers, &lab.setup.ablated, &lab.group()}) sites->clear();
  lab.trail.clear();
  lab.shown.clear();
  lab.compared = nullptr;
  lab.scan = nullptr;
  lab.scan_window = 0;
  lab.pauses_scan = false;
  lab.acts = false;
  state.work.watching.reset();
  tuning::stop(state);
  state.work.experiment = nullptr;
  // The text stays, so that the two models can be compared on it.
  if (state.scene.inputs.input.origin == TextOrigin::measured) state.scene.inputs.input.origin = TextOrigin::listed;
}

/// A sandbox can read only the words of its task.
void open_on_example(AppState& state, const Model& model, const sandbox::History& history) {
  Inputs& inputs = state.scene.inputs;
  const bool is_chosen = !inputs.model.is_sandbox() || inputs.model.recipe.task == history.recipe.task;
  if (is_chosen && inputs.input.origin == TextOrigin::opening && !history.recipe.task.is_language() &&
      !history.example.ids.empty())
    inputs.input.text = sandbox::text_of(model.vocabulary, history.example.ids);
}

/// A run's text from its tokens, with `word` in place of those from `first` to `end`.
std::string respell(const Run& run, std::size_t first, std::size_t end, const std::string& word) {
  const Vocabulary& vocabulary = run.model->vocabulary;
  const Prompt& prompt = run.trace.prompt;
  const std::span ids(prompt.text());
  const auto spell = [&](std::size_t from, std::size_t to) {
    std::string text;
    for (std::size_t at = from, plain = from; at <= to; ++at) {
      if (at < to && !run.text[at].special) continue;
      text += vocabulary.decode(ids.subspan(plain, at - plain));
      plain = at + 1;
      if (at == to) break;
      // The tokens around the text come back by themselves.
      const bool is_mask = ids[at] == run.config().mask_token;
      if (static_cast<Index>(at) + 1 == prompt.second_sentence) {
        text += kPairSeparator.substr(0, kPairSeparator.size() - 1);  // the next word brings its own space
      } else if (is_mask || (at > 0 && (at + 1 < ids.size() || run.config().is_causal(0)))) {
        text += (is_mask ? " " : "") + vocabulary.token_text(ids[at]);
      }
    }
    return text;
  };
  const bool spaced = run.text[first].special || vocabulary.token_text(ids[first]).starts_with(' ');
  const auto own = std::ranges::find(run.text, TokenSource::text, &Token::source);
  const auto after =
      std::find_if(own, run.text.end(), [](const Token& token) { return token.source != TokenSource::text; });
  std::string text =
      spell(own - run.text.begin(), first) + (spaced ? " " : "") + word + spell(end, after - run.text.begin());
  if (text.starts_with(' ') && !run.input.text.starts_with(' ')) text.erase(0, 1);
  return text;
}

}  // namespace

void set_gain(AppState& state, const HeadId& head, float gain) {
  state.scene.inputs.interventions.set_gain(head, std::round(std::clamp(gain, 0.0F, kMaxGain) * 100) / 100);
  // Whoever has started to experiment keeps the sentence that they see.
  if (state.scene.inputs.input.origin == TextOrigin::opening && state.scene.inputs.model.is_sandbox())
    state.scene.inputs.input.origin = TextOrigin::listed;
}

void set_site_gain(AppState& state, const Site& site, float gain) {
  state.scene.inputs.interventions.set_site_gain(site, std::round(std::clamp(gain, kMinGain, kMaxGain) * 100) / 100);
  state.scene.view.reply_word.reset();
  if (state.scene.inputs.input.origin == TextOrigin::opening) state.scene.inputs.input.origin = TextOrigin::listed;
}

void reset_gains(AppState& state) {
  state.scene.inputs.interventions.reset_gains();
  std::erase_if(state.scene.inputs.interventions.edits, std::mem_fn(&Edit::suits_any_text));
  tuning::stop(state);
}

void toggle_mute(AppState& state, const HeadId& head) {
  set_gain(state, head, state.scene.inputs.interventions.gain(head) == 0 ? 1 : 0);
}

bool is_solo(const Interventions& interventions, const HeadId& head, int heads) {
  for (HeadId other = head.sibling(0); other.index < heads; ++other.index) {
    if ((interventions.gain(other) == 0) == (other == head)) return false;
  }
  return heads > 1;
}

void toggle_solo(AppState& state, const HeadId& head, int heads) {
  const float others = is_solo(state.scene.inputs.interventions, head, heads) ? 1 : 0;
  for (HeadId other = head.sibling(0); other.index < heads; ++other.index) {
    if (other != head) set_gain(state, other, others);
  }
  if (state.scene.inputs.interventions.gain(head) == 0) set_gain(state, head, 1);
}

void select(AppState& state, const HeadId& head) {
  state.work.wants_active_head = false;
  state.scene.inputs.layer = head.block;
  state.scene.inputs.head = head.index;
  state.scene.inputs.stack = head.stack;
}

void show_layer(AppState& state, int layer) { select(state, {layer, state.scene.inputs.head}); }

Action choose_head(const HeadId& head, const sandbox::HeadRole* role) {
  for (const int skill : role != nullptr ? role->broken_skills() : std::vector<int>()) {
    if (role->demonstrations.at(skill)) return Action(demonstrate, *role, skill);
  }
  return [head](AppState& state) { select(state, head); };
}

void enlarge(AppState& state, const TensorRef& matrix) {
  if (state.scene.shows_map()) {
    return map_actions::fly_to(
        state, {.part = MapPart::matrix, .head = {matrix.layer, std::max(0, matrix.head)}, .tensor = matrix.tensor});
  }
  show_layer(state, matrix.layer);
  state.scene.view.enlarged = Enlargement{matrix};
}

void demonstrate(AppState& state, const sandbox::HeadRole& role, int skill) {
  select(state, role.head);
  if (const auto& example = role.demonstrations.at(skill)) set_text(state, example->text, TextOrigin::measured);
}

void set_text(AppState& state, std::string text, TextOrigin origin) {
  if (origin == TextOrigin::user) state.window.own_text = text;
  Input& input = state.scene.inputs.input;
  input = {.text = std::move(text), .bos = input.bos, .origin = origin, .chat = input.chat};
  state.scene.inputs.token.reset();
  state.playback.writing.reset();
  state.scene.view.token_scroll = 0;
  state.scene.view.swap.reset();
  state.scene.view.linked.reset();
  state.scene.view.reply_word.reset();
  state.scene.view.versus.reset();
  state.work.wants_active_head = origin == TextOrigin::user;
  state.scene.view.inspected.clear();
}

Action swap_word(const Run& run, std::size_t at, const std::string& word) {
  std::size_t first = at;
  std::size_t end = at + 1;
  const auto is_joined = [&](std::size_t next) {
    return run.text[next].continues_word() && run.text[next].source == run.text[next - 1].source;
  };
  while (first > 0 && is_joined(first)) --first;
  while (end < run.text.size() && is_joined(end)) ++end;
  return [text = respell(run, first, end, word)](AppState& state) { set_text(state, text, TextOrigin::user); };
}

bool can_write_on(const Run& run) {
  constexpr std::size_t kLongest = 64;
  if (!run.config().has_encoder() || !run.config().predicts() || run.written.size() >= kLongest) return false;
  return !contains(run.model->vocabulary.end_tokens, run.prediction.top[0].id);
}

Action append_token(const Run& run, TokenId id) {
  const Config& config = run.config();
  if (config.has_encoder() || run.input.chat) {
    return [input = run.input, written = run.input.chat ? run.input.decoder_ids : run.trace.prompt.ids,
            id](AppState& state) {
      state.scene.inputs.input = input;
      if (input.origin != TextOrigin::user) state.scene.inputs.input.origin = TextOrigin::listed;
      state.scene.inputs.input.decoder_ids = written;
      state.scene.inputs.input.decoder_ids.push_back(id);
      state.scene.inputs.token.reset();
      ++state.scene.view.draws;
    };
  }
  if (config.output != Output::next_token) {
    const auto mask = static_cast<std::size_t>(run.output_row);
    if (config.output != Output::masked_token || run.text[mask].id != config.mask_token ||
        !run.model->vocabulary.tokenizer)
      return {};
    return [text = respell(run, mask, mask + 1, trimmed(run.model->vocabulary.token_text(id)))](AppState& state) {
      set_text(state, text, TextOrigin::user);
      ++state.scene.view.draws;
    };
  }
  return [input = run.input, id, text = run.model->vocabulary.token_text(id)](AppState& state) {
    set_text(state, input.text + text, TextOrigin::user);
    state.scene.inputs.input.ids = input.ids;
    if (state.scene.inputs.input.ids) state.scene.inputs.input.ids->push_back(id);
    ++state.scene.view.draws;
  };
}

void replace_prompts(AppState& state, const lab::PromptsPtr& prompts) {
  const auto usual = [](const lab::PromptsPtr& set) { return set ? lab::usual_metric(*set) : lab::Metric::logit_diff; };
  if (usual(prompts) != usual(state.scene.inputs.prompts)) state.scene.lab.setup.metric = usual(prompts);
  state.scene.inputs.prompts = prompts;
}

void open_source(AppState& state, const std::string& source) {
  guide::leave(state);
  const ModelChoice& now = state.scene.inputs.model;
  state.work.opening = source == now.source && !now.revision.empty() && is_hub_id(source) ? source + "@main" : source;
}

void change_revision(AppState& state, const std::string& revision) {
  if (revision == state.scene.inputs.model.revision) return;
  state.scene.inputs.model.revision = revision;
  LabView& lab = state.scene.lab;  // the heads are the same, so only what was measured goes
  lab.shown.clear();
  lab.trail.clear();
  lab.compared = nullptr;
  lab.scan = nullptr;
  state.work.experiment = nullptr;
}

void change_model(AppState& state, const std::string& source, bool speaks_sandbox) {
  state.work.opening.reset();
  if (source == state.scene.inputs.model.source) return;
  leave_model(state);
  state.scene.inputs.model.source = source;
  state.scene.inputs.model.revision.clear();
  state.scene.inputs.model.edits = source == worked::kSource ? state.window.own_weights : WeightEdits();
  if (const lab::ShippedSet* set =
          state.scene.inputs.prompts ? lab::find_shipped_set(state.scene.inputs.prompts->name) : nullptr;
      set != nullptr && (set->reader == lab::ModelKind::sandbox) != speaks_sandbox)
    replace_prompts(state, nullptr);
  select(state, {});
  if (state.scene.shows_map()) state.scene.screen = MapView();
  if (open_map(state) && !state.scene.shows_map()) state.window.covered[0] = MapView();
  if (state.scene.inputs.model.is_worked()) return set_text(state, worked::kSentence, TextOrigin::listed);
  state.work.wants_active_head = true;
  // A pretrained model reads anything, so it takes over what the user has typed.
  if (speaks_sandbox || state.scene.inputs.input.origin != TextOrigin::user || state.scene.inputs.input.ids) {
    set_text(state, (speaks_sandbox ? kSandboxExamples[0] : kPretrainedExamples[0]).text, TextOrigin::opening);
  }
}

void fit_to_model(AppState& state, const Model& model) {
  const Config& config = model.config();
  if (config.has_encoder() && state.scene.inputs.stack == Stack::main)
    select(state, config.head(std::clamp(state.scene.inputs.layer, 0, config.depth() - 1), state.scene.inputs.head));
  if (model.sandbox) return open_on_example(state, model, *model.sandbox);
  const lab::ModelKind reader = lab::reader_of(model);
  const bool stands_in = state.scene.inputs.input.origin != TextOrigin::user &&
                         state.scene.inputs.input.text == kPretrainedExamples[0].text;
  const bool is_opening = state.scene.inputs.input.origin == TextOrigin::opening;
  if (stands_in && is_opening && model.vocabulary.chat) return chat::begin(state, {});
  if (!stands_in || reader <= lab::ModelKind::decoder) return;
  const Input asked = std::exchange(
      state.scene.inputs.input,
      example_input(model, examples_for(reader)[0], state.scene.inputs.input.bos, state.scene.inputs.input.origin));
  if (!asked.decoder_ids.empty()) state.scene.inputs.input.decoder_ids = asked.decoder_ids;
}

void give_up_opening(AppState& state, const Results& results) {
  if (std::exchange(state.work.opening, std::nullopt)) return;
  if (state.scene.stop()) return state.work.agreed_download.clear();  // it offers its model again
  // The scene itself named the model, as at the start or after an undo: fall back on what is shown.
  const ModelPtr& shown = results.model.model;
  state.scene.inputs.model.revision.clear();
  change_model(state, shown ? shown->name : kSandboxSource, !shown || shown->sandbox);
}

void resize(AppState& state, sandbox::Recipe recipe) {
  if (state.scene.inputs.model.d_k_follows) recipe.d_k = sandbox::default_d_k(recipe.heads, recipe.d_model);
  const int widest = sandbox::kMaxConcatWidth / recipe.heads;
  const bool too_wide = recipe.d_k > widest;
  recipe.d_k = std::min(recipe.d_k, widest);
  if (recipe.heads * recipe.d_k != recipe.d_model) recipe.output_projection = true;
  const sandbox::Recipe& before = state.scene.inputs.model.recipe;
  if (recipe.until == before.until && recipe != before) recipe.until = 0;  // another model has not been stopped
  if (recipe.task != before.task && state.scene.inputs.model.is_sandbox()) {
    set_text(state, kSandboxExamples[0].text, TextOrigin::opening);
    replace_prompts(state, nullptr);
  }
  if (recipe != before) {
    leave_model(state);
    if (state.scene.inputs.model.training == Training::previewing)
      map_actions::follow_growth(state, 1.0 * recipe.d_model / state.scene.inputs.model.recipe.d_model);
    state.scene.inputs.model.recipe = recipe;
    if (state.scene.inputs.model.training != Training::previewing)
      state.scene.inputs.model.training = Training::automatic;
    select(state, {std::min(state.scene.inputs.layer, recipe.layers - 1),
                   std::min(state.scene.inputs.head, recipe.heads - 1)});
  }
  if (too_wide) {
    state.notify("messages.heads_together_may",
                 {{"most", sandbox::kMaxConcatWidth}, {"heads", recipe.heads}, {"widest", widest}});
  }
}

void adopt_recipe(AppState& state, const sandbox::Recipe& recipe) {
  state.scene.inputs.model.d_k_follows = recipe.d_k == sandbox::default_d_k(recipe.heads, recipe.d_model);
  resize(state, recipe);
}

void apply_preset(AppState& state, const Preset& preset) {
  change_model(state, kSandboxSource, true);
  const sandbox::Recipe& now = state.scene.inputs.model.recipe;
  adopt_recipe(state, {.heads = preset.heads,
                       .d_model = preset.d_model,
                       .d_k = preset.d_k,
                       .layers = preset.layers,
                       .seed = now.seed,
                       .steps = now.task.is_language() ? sandbox::Recipe().steps : now.steps,
                       .task = now.task});
  if (!preset.shapes_only) state.scene.inputs.model.training = Training::requested;
}

void teach(AppState& state, const sandbox::Task& task) {
  guide::leave(state);
  change_model(state, kSandboxSource, true);
  adopt_recipe(state, sandbox::usual_recipe(task));
  state.scene.inputs.model.recipe.task = task;  // an equal one may have lacked its contents
  state.scene.inputs.model.training = Training::requested;
  seek(state, state.lesson->end_of("training"));
}

void train_on(AppState& state) {
  resize(state, state.scene.inputs.model.recipe.whole());
  state.scene.inputs.model.training = Training::requested;
}

void seek(AppState& state, Moment moment) {
  navigate(state, Place::steps);
  set_moment(state, moment);
  state.scene.view.enlarged.reset();
}

void set_moment(AppState& state, Moment moment) {
  if (state.scene.moment.beat != moment.beat) {
    state.scene.view.dials.clear();
    state.window.stage_pan = {};
  }
  if (std::exchange(state.scene.moment, moment).step == moment.step) return;
  state.scene.view.lesson_scroll = 0;
  end_tryout(state);
}

void open_step(AppState& state, int step) {
  seek(state, state.lesson->start_of(step));
  state.scene.view.inspected.clear();
  next_beat(state);
}

void open_beat(AppState& state, const Moment& beat) {
  seek(state, state.lesson->within(beat, 0));
  next_beat(state);
}

void toggle_code(AppState& state) {
  state.scene.view.code = !state.scene.view.code;
  while (state.scene.shows_lab() || state.scene.shows_slide() || state.scene.stop()) close_screen(state);
}

void scale_text(AppState& state, int direction) {
  const auto at = std::ranges::lower_bound(kTextSizes, state.settings.text_size) - kTextSizes.begin();
  state.settings.text_size = kTextSizes.at(std::clamp<Index>(at + direction, 0, kTextSizes.size() - 1));
}

void toggle_play(AppState& state) {
  if (state.scene.stop()) return guide::next(state);
  if (state.scene.compare()) {
    state.scene.compare()->playing = !state.scene.compare()->playing;
    if (state.scene.compare()->time >= 1) state.scene.compare()->time = 0;
    return;
  }
  if (state.scene.shows_map()) return map_actions::toggle_play(state);
  if (std::exchange(state.playback.until, std::nullopt)) return;
  const Lesson& lesson = *state.lesson;
  seek(state, lesson.next_rest(state.scene.moment) ? state.scene.moment : lesson.start_of(kFirstStep));
  state.playback.until = lesson.at(kLastStep, 1);
}

void next_beat(AppState& state) {
  if (state.scene.stop()) return guide::next(state);
  // Pressed while a beat plays, it skips the rest of that beat.
  seek(state, state.playback.until ? state.scene.moment.beat_end() : state.scene.moment);
  state.playback.until = state.lesson->next_rest(state.scene.moment);
  if (state.settings.reduced_motion) seek(state, state.playback.until.value_or(state.scene.moment));
}

void previous_beat(AppState& state) {
  if (state.scene.stop()) return guide::previous(state);
  seek(state, state.lesson->previous_rest(state.scene.moment).value_or(state.lesson->start_of(kFirstStep)));
}

}  // namespace llmx::actions

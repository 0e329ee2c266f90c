#include "app/state/actions.hpp"

#include <fmt/format.h>

namespace llmx::actions {
namespace {

/// Gains and answers belong to the weights that they were set for.
void leave_model(Scene& scene) {
  if (scene.interventions != Interventions())
    scene.notice = {"This is a new model, so every gain is back at 1 and every switch is on.", false, true};
  scene.interventions = {};
  scene.input.decoder_ids.clear();
  scene.writing.reset();
  scene.answers.clear();
  scene.group_input.reset();
  scene.view.enlarged.reset();
  scene.view.inspected.clear();
  scene.lab.group.clear();
  scene.lab.compared = nullptr;
  scene.lab.operates = false;
  if (scene.input.origin == TextOrigin::measured) scene.input.origin = TextOrigin::opening;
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
  std::string text = spell(0, first) + (spaced ? " " : "") + word + spell(end, ids.size());
  if (text.starts_with(' ') && !run.input.text.starts_with(' ')) text.erase(0, 1);
  return text;
}

}  // namespace

void set_gain(Scene& scene, const HeadId& head, float gain) {
  scene.interventions.set_gain(head, std::round(std::clamp(gain, 0.0F, kMaxGain) * 100) / 100);
  if (scene.invitation == Invitation::drag) scene.invitation = Invitation::begin;
  // Whoever has started to experiment keeps the sentence that they see.
  if (scene.input.origin == TextOrigin::opening && scene.model.is_sandbox()) scene.input.origin = TextOrigin::listed;
}

void toggle_mute(Scene& scene, const HeadId& head) {
  set_gain(scene, head, scene.interventions.gain(head) == 0 ? 1 : 0);
}

bool is_solo(const Interventions& interventions, const HeadId& head, int heads) {
  for (HeadId other = head.sibling(0); other.index < heads; ++other.index) {
    if ((interventions.gain(other) == 0) == (other == head)) return false;
  }
  return heads > 1;
}

void toggle_solo(Scene& scene, const HeadId& head, int heads) {
  const float others = is_solo(scene.interventions, head, heads) ? 1 : 0;
  for (HeadId other = head.sibling(0); other.index < heads; ++other.index) {
    if (other != head) set_gain(scene, other, others);
  }
  if (scene.interventions.gain(head) == 0) set_gain(scene, head, 1);
}

void select(Scene& scene, const HeadId& head) {
  scene.layer = head.block;
  scene.head = head.index;
  scene.stack = head.stack;
}

void show_layer(Scene& scene, int layer) { select(scene, {layer, scene.head}); }

Action choose_head(const Results& results, const HeadId& head) {
  const lab::HeadRole* role = results.role(head.block, head.index);
  for (const int skill : role != nullptr ? role->broken_skills() : std::vector<int>()) {
    if (role->demonstrations.at(skill)) return [role = *role, skill](Scene& scene) { demonstrate(scene, role, skill); };
  }
  return [head](Scene& scene) { select(scene, head); };
}

void enlarge(Scene& scene, const TensorRef& matrix) {
  show_layer(scene, matrix.layer);
  scene.view.enlarged = Enlargement{matrix};
}

void demonstrate(Scene& scene, const lab::HeadRole& role, int skill) {
  select(scene, role.head);
  if (const auto& example = role.demonstrations.at(skill)) set_text(scene, example->text, TextOrigin::measured);
}

void set_text(Scene& scene, std::string text, TextOrigin origin) {
  if (origin == TextOrigin::user) scene.own_text = text;
  scene.input = {std::move(text), std::nullopt, scene.input.bos, origin};
  scene.token.reset();
  scene.writing.reset();
  scene.view.token_scroll = 0;
  scene.view.swap.reset();
  scene.view.inspected.clear();
}

Action swap_word(const Run& run, std::size_t at, const std::string& word) {
  std::size_t first = at;
  std::size_t end = at + 1;
  while (first > 0 && run.text[first].continues_word()) --first;
  while (end < run.text.size() && run.text[end].continues_word()) ++end;
  return [text = respell(run, first, end, word)](Scene& scene) { set_text(scene, text, TextOrigin::user); };
}

bool can_write_on(const Run& run) {
  constexpr std::size_t kLongest = 64;
  if (!run.config().has_encoder() || !run.config().predicts() || run.written.size() >= kLongest) return false;
  return std::ranges::count(run.model->vocabulary.end_tokens, run.prediction.top[0].id) == 0;
}

Action append_token(const Run& run, TokenId id) {
  const Config& config = run.config();
  if (config.has_encoder()) {
    return [input = run.input, written = run.trace.prompt.ids, id](Scene& scene) {
      scene.input = input;
      if (input.origin != TextOrigin::user) scene.input.origin = TextOrigin::listed;
      scene.input.decoder_ids = written;
      scene.input.decoder_ids.push_back(id);
      scene.token.reset();
      ++scene.view.draws;
    };
  }
  if (config.output != Output::next_token) {
    const auto mask = static_cast<std::size_t>(run.output_row);
    if (config.output != Output::masked_token || run.text[mask].id != config.mask_token ||
        !run.model->vocabulary.tokenizer)
      return {};
    return [text = respell(run, mask, mask + 1, trimmed(run.model->vocabulary.token_text(id)))](Scene& scene) {
      set_text(scene, text, TextOrigin::user);
      ++scene.view.draws;
    };
  }
  return [input = run.input, id, text = run.model->vocabulary.token_text(id)](Scene& scene) {
    set_text(scene, input.text + text, TextOrigin::user);
    scene.input.ids = input.ids;
    if (scene.input.ids) scene.input.ids->push_back(id);
    ++scene.view.draws;
  };
}

void replace_prompts(Scene& scene, const lab::PromptsPtr& prompts) {
  const auto usual = [](const lab::PromptsPtr& set) { return set ? lab::usual_metric(*set) : lab::Metric::logit_diff; };
  if (usual(prompts) != usual(scene.prompts)) scene.lab.metric = usual(prompts);
  scene.prompts = prompts;
}

void change_model(Scene& scene, const std::string& source, bool speaks_sandbox) {
  scene.opening.reset();
  if (source == scene.model.source) return;
  leave_model(scene);
  scene.model.source = source;
  scene.model.revision.clear();
  if (const lab::ShippedSet* set = scene.prompts ? lab::find_shipped_set(scene.prompts->name) : nullptr;
      set != nullptr && (set->reader == lab::Reader::sandbox) != speaks_sandbox)
    replace_prompts(scene, nullptr);
  select(scene, {});
  // A pretrained model reads anything, so it takes over what the user has typed.
  if (speaks_sandbox || scene.input.origin != TextOrigin::user || scene.input.ids) {
    set_text(scene, (speaks_sandbox ? kSandboxExamples : kPretrainedExamples)[0].text, TextOrigin::opening);
  }
}

void fit_to_model(Scene& scene, const Model& model) {
  const Config& config = model.config();
  if (config.has_encoder() && scene.stack == Stack::main)
    select(scene, config.head(std::clamp(scene.layer, 0, config.layers - 1), scene.head));
  const lab::Reader reader = lab::reader_of(model);
  const bool stands_in = scene.input.origin != TextOrigin::user && scene.input.text == kPretrainedExamples[0].text;
  if (!stands_in || reader <= lab::Reader::decoder) return;
  const Input asked =
      std::exchange(scene.input, example_input(model, examples_for(reader)[0], scene.input.bos, scene.input.origin));
  if (!asked.decoder_ids.empty()) scene.input.decoder_ids = asked.decoder_ids;
}

void give_up_opening(Scene& scene, const Results& results) {
  if (std::exchange(scene.opening, std::nullopt)) return;
  // The scene itself named the model, as at the start or after an undo: fall back on what is shown.
  const ModelPtr& shown = results.model.model;
  scene.model.revision.clear();
  change_model(scene, shown ? shown->name : kSandboxSource, !shown || shown->sandbox);
}

void resize(Scene& scene, sandbox::Recipe recipe) {
  if (scene.model.d_k_follows) recipe.d_k = sandbox::default_d_k(recipe.heads, recipe.d_model);
  const int widest = sandbox::kMaxConcatWidth / recipe.heads;
  const bool too_wide = recipe.d_k > widest;
  recipe.d_k = std::min(recipe.d_k, widest);
  if (recipe.heads * recipe.d_k != recipe.d_model) recipe.output_projection = true;
  if (recipe != scene.model.recipe) {
    leave_model(scene);
    scene.model.recipe = recipe;
    if (scene.model.training != Training::previewing) scene.model.training = Training::automatic;
    select(scene, {std::min(scene.layer, recipe.layers - 1), std::min(scene.head, recipe.heads - 1)});
  }
  if (too_wide) {
    scene.notice = {fmt::format("The heads together may be {} columns wide, so each of {} heads gets at most {}.",
                                sandbox::kMaxConcatWidth, recipe.heads, widest)};
  }
}

void adopt_recipe(Scene& scene, const sandbox::Recipe& recipe) {
  scene.model.d_k_follows = recipe.d_k == sandbox::default_d_k(recipe.heads, recipe.d_model);
  resize(scene, recipe);
}

void apply_preset(Scene& scene, const Preset& preset) {
  change_model(scene, kSandboxSource, true);
  adopt_recipe(scene, {preset.heads, preset.d_model, preset.d_k, preset.layers, true, scene.model.recipe.seed});
  if (!preset.shapes_only) scene.model.training = Training::requested;
}

void seek(Scene& scene, Moment moment) {
  if (moment.step != scene.moment.step) scene.view.lesson_scroll = 0;
  if (moment.step != 5) scene.invitation = Invitation::none;
  scene.moment = moment;
  scene.compare.reset();
  scene.lab.open = false;
  scene.play_until.reset();
  scene.view.enlarged.reset();
}

void open_step(Scene& scene, int step) {
  seek(scene, {step, 0});
  scene.view.inspected.clear();
  next_beat(scene);
}

void toggle_code(Scene& scene) {
  scene.view.code = !scene.view.code;
  scene.lab.open = false;
}

void scale_text(Scene& scene, int direction) {
  const auto at = std::ranges::lower_bound(kTextSizes, scene.settings.text_size) - kTextSizes.begin();
  scene.settings.text_size = kTextSizes.at(std::clamp<Index>(at + direction, 0, kTextSizes.size() - 1));
}

void toggle_play(Scene& scene) {
  if (scene.compare) {
    scene.compare->playing = !scene.compare->playing;
    if (scene.compare->time >= 1) scene.compare->time = 0;
    return;
  }
  if (std::exchange(scene.play_until, std::nullopt)) return;
  seek(scene, scene.moment.next_rest() ? scene.moment : Moment{kFirstStep, 0});
  scene.play_until = Moment{kLastStep, 1};
}

void next_beat(Scene& scene) {
  // Pressed while a beat plays, it skips the rest of that beat.
  seek(scene, scene.play_until ? scene.moment.beat_end() : scene.moment);
  scene.play_until = scene.moment.next_rest();
  if (scene.settings.reduced_motion) seek(scene, scene.play_until.value_or(scene.moment));
}

void previous_beat(Scene& scene) { seek(scene, scene.moment.previous_rest().value_or(Moment{kFirstStep, 0})); }

}  // namespace llmx::actions

#include <filesystem>

#include "app/state/chat.hpp"
#include "app/views/shell/panels.hpp"
#include "core/sandbox/language.hpp"

namespace llmx {
namespace {

Action open(const std::string& source) { return Action(actions::open_source, source); }

void ask_to_remove_models(AppState& state) {
  state.ask("window.remove_downloaded_models", state.words().plain("window.frees_browser_storage"),
            {{"remove", "window.remove_them", [](AppState& edited) { edited.effects.emplace_back(RemoveModels()); }}});
}

/// As pasted from a file manager or a browser.
std::string clean_source(std::string source) {
  source.erase(0, source.find_first_not_of(" \t\"'"));
  source.erase(source.find_last_not_of(" \t\n\"'") + 1);
  for (const std::string_view prefix : {"file://", "https://huggingface.co/"}) {
    if (source.starts_with(prefix)) source.erase(0, prefix.size());
  }
  return source;
}

void add_words(const Words& say, Menu& menu, const sandbox::WordClass& word_class,
               const std::function<Action(const std::string&)>& use, const std::string& current = "") {
  menu.add({say(fmt::format("window.words.{}", word_class.name))});
  for (const std::string_view word : word_class.words) {
    menu.add({literal(word), "", use(std::string(word)), word == current, true});
  }
}

void add_unseen_examples(Menu& menu, const Model& model) {
  constexpr int kListed = 6;
  if (sandbox::skills_of(model).empty()) return;
  const sandbox::SkillTest test(model, kListed);
  for (auto probe = test.probes().begin(); probe != test.probes().end(); ++probe) {
    const bool is_last_of_text = probe + 1 == test.probes().end() || probe[1].text != probe->text;
    if (const std::string text = is_last_of_text ? test.prompt_of(*probe) : ""; !text.empty())
      menu.add({literal(excerpt(text, 90)), "", Action(actions::set_text, text, TextOrigin::listed)});
  }
}

std::vector<sandbox::WordClass> word_classes_of(const Model& model) {
  if (!model.worked) return model.speaks_language() ? sandbox::word_classes() : std::vector<sandbox::WordClass>();
  const auto words = [](std::size_t first, std::size_t end) {
    return std::vector(worked::kWords.begin() + first, worked::kWords.begin() + end);
  };
  return {{"nouns", mapped(worked::kNouns, [](TokenId id) { return worked::kWords.at(id); })},
          {"times", words(8, 10)},
          {"small words", words(10, 12)},
          {"is, are, was, were", words(0, 4)}};
}

}  // namespace

std::string file_size_text(std::uint64_t bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 1000 ? fmt::format("{:.0f} MB", std::ceil(megabytes)) : fmt::format("{:.1f} GB", megabytes / 1000);
}

namespace {

std::string needs_of(const Words& say, const KnownModel& known, bool is_here) {
  std::string needs =
      is_here ? say("window.on_this_computer") : say("window.mb_download", {{"megabytes", known.megabytes}});
  if (known.is_large())
    needs = say(is_here ? "window.here_in_memory" : "window.download_and_memory",
                {{"size", file_size_text(known.megabytes * std::uint64_t{1'000'000})}});
  return known.is_gated && !is_here ? say("window.with_licence", {{"needs", Markup(needs)}}) : needs;
}

}  // namespace

std::string model_name(const Words& say, const std::string& source) {
  if (source == kSandboxSource) return say("window.sandbox");
  if (source == worked::kSource) return say("window.worked");
  if (const KnownModel* known = find_known_model(source)) return known->name;
  const std::filesystem::path path(source);
  return literal((path.has_filename() ? path : path.parent_path()).filename().string());
}

Menu model_menu(const AppState& state, const Abilities& host, const std::vector<CachedModel>& downloaded) {
  const Words& say = state.words();
  Menu menu;
  menu.add({say("window.worked"), say("window.constructed_check_paper"), open(worked::kSource),
            state.scene.inputs.model.is_worked()});
  const WeightEdits& own = state.window.own_weights;
  if (state.scene.inputs.model.is_worked() && !own.empty() && state.scene.inputs.model.edits != own)
    menu.add({say("window.worked_my_weights"), say.count(std::ssize(own), "edit"),
              [own](AppState& edited) { edited.scene.inputs.model.edits = own; }});
  menu.add({say("window.sandbox"), say("window.trained_here_seconds"), open(kSandboxSource),
            state.scene.inputs.model.is_sandbox()});
  menu.add({say("window.train_own"), "", Action(actions::seek, state.lesson->end_of("training"))});
  for (std::string_view kind; const KnownModel& known : kKnownModels) {
    if (!host.has_folders && (known.is_large() || known.is_gated)) continue;
    if (std::exchange(kind, known.kind) != known.kind) menu.add({say(std::string("window.models.") + known.kind)});
    menu.add({say("window.model_and_use",
                  {{"name", known.name}, {"use", Markup(say(std::string("window.good_for.") + known.use))}}),
              needs_of(say, known, contains(downloaded, known.id, &CachedModel::id)), open(known.id),
              state.scene.inputs.model.source == known.id});
  }
  for (bool is_first = true; const CachedModel& other : downloaded) {
    if (find_known_model(other.id) != nullptr) continue;
    if (std::exchange(is_first, false))
      menu.add({say(host.has_folders ? "window.also_hugging_face" : "window.also_browser")});
    menu.add({literal(excerpt(other.id, 60)), file_size_text(other.bytes), open(other.id),
              state.scene.inputs.model.source == other.id});
  }
  menu.prompt = say("window.folder_hugging_face");
  if (!host.has_folders) {
    menu.add({say("window.remove_models"), "", ask_to_remove_models});
    menu.prompt = say("window.id_hub_site");
  }
  menu.on_submit = [](const std::string& typed) {
    return clean_source(typed).empty() ? Action() : open(clean_source(typed));
  };
  return menu;
}

Menu example_menu(const AppState& state, const ModelPtr& model) {
  const Words& say = state.words();
  Menu menu;
  if (!model) return menu;
  const bool is_chat = state.scene.inputs.input.chat.has_value();
  std::span<const Example> examples = is_chat ? kChatExamples : examples_for(lab::reader_of(*model));
  if (model->sandbox && !model->speaks_language()) {
    examples = {};
    add_unseen_examples(menu, *model);
  }
  for (const Example& example : model->worked ? kWorkedExamples : examples) {
    const auto showcase = example.showcase && example.showcase->model == model->name ? example.showcase : std::nullopt;
    const std::string asks = say(std::string("window.example.") + example.asks);
    const auto use = [input = example_input(*model, example, state.scene.inputs.input.bos, TextOrigin::listed),
                      showcase](AppState& edited) {
      if (edited.scene.inputs.input.chat) chat::start_again(edited);
      actions::set_text(edited, input.text, input.origin);
      edited.scene.inputs.input.decoder_ids = input.decoder_ids;
      if (!showcase) return;
      actions::select(edited, showcase->head);
      actions::seek(edited, edited.lesson->end_of(showcase->beat));
    };
    menu.add(
        {literal(example.text),
         showcase ? say("window.example_in_head", {{"asks", Markup(asks)}, {"head", showcase->head.name()}}) : asks,
         use, example.text == state.scene.inputs.input.text});
  }
  if (!state.window.own_text.empty()) {
    menu.add({literal(state.window.own_text), say("window.your_own"),
              Action(actions::set_text, state.window.own_text, TextOrigin::user),
              state.window.own_text == state.scene.inputs.input.text});
  }
  const bool takes_begin_token =
      !is_chat && !model->sandbox && model->config().is_causal(0) && model->vocabulary.begin_token;
  if (takes_begin_token || model->vocabulary.chat) menu.add({say("window.input")});
  if (model->vocabulary.chat)
    menu.add({say("window.chat.on"), "", is_chat ? chat::end : Action(chat::begin, {}), is_chat});
  if (takes_begin_token)
    menu.add({say("window.put_beginning_text"), "", assign(&Input::bos, !state.scene.inputs.input.bos),
              state.scene.inputs.input.bos});
  return menu;
}

Menu preset_menu(const AppState& state) {
  const Words& say = state.words();
  const sandbox::Recipe now = state.scene.inputs.model.recipe;
  Menu menu{{{say("window.train_in_seconds")}}};
  for (const Preset& preset : kPresets) {
    if (preset.shapes_only && !(&preset - 1)->shapes_only) menu.add({say("window.their_shapes_random")});
    std::string sizes = fmt::format("{} × {} = {}", preset.heads, preset.d_k, preset.heads * preset.d_k);
    if (preset.heads * preset.d_k != preset.d_model) sizes += fmt::format(" → {}", preset.d_model);
    const bool current = state.scene.inputs.model.is_sandbox() && now.heads == preset.heads && now.d_k == preset.d_k &&
                         now.d_model == preset.d_model && now.layers == preset.layers;
    menu.add({say(std::string("window.preset.") + preset.name), sizes, Action(actions::apply_preset, preset), current});
    if (preset.real_model != nullptr)
      menu.add({"      " + say("window.open_real", {{"model", Markup(model_name(say, preset.real_model))}}), "",
                open(preset.real_model)});
  }
  if (!state.scene.inputs.model.is_sandbox()) return menu;
  const auto vary = [&](const std::string& title, int sandbox::Recipe::* field, int first, int last) {
    menu.add({title});
    for (int value = first; value <= last; ++value) {
      sandbox::Recipe recipe = now;
      recipe.*field = value;
      menu.add({std::to_string(value), "", Action(actions::resize, recipe), recipe == now, true});
    }
  };
  vary(say("window.blocks"), &sandbox::Recipe::layers, 1, sandbox::kMaxLayers);
  vary(say("window.seed_another_one"), &sandbox::Recipe::seed, 0, 7);
  return menu;
}

Menu word_menu(const Words& say, const std::shared_ptr<const Run>& run, std::size_t at) {
  const Token& token = run->text[at];
  const auto follow = [at, head = run->head_id(run->head)](AppState& state) {
    state.scene.inputs.token = static_cast<int>(at);
    if (head.stack > Stack::encoder) actions::select(state, {0, head.index, Stack::encoder});
  };
  Menu menu{{{say("window.follow_this_token"), say("window.id", {{"id", token.id}}), follow}}};
  const Config& config = run->config();
  if (token.source == TokenSource::chat_template) menu.add({say("window.chat.fold"), "", chat::toggle_template});
  if (token.source != TokenSource::text) return menu;
  if ((token.special && token.id != config.mask_token) || !run->model->vocabulary.tokenizer) return menu;
  const auto swap = [run, at](const std::string& word) { return actions::swap_word(*run, at, word); };
  menu.prompt = say("window.another_word_then");
  menu.on_submit = swap;
  if (config.output == Output::masked_token && config.mask_token && !token.special)
    menu.add({say("window.mask_this_word"), say("window.first_mask_one"),
              swap(run->model->vocabulary.token_text(*config.mask_token))});
  if (!run->model->sandbox && !run->model->worked) return menu;

  if (token.unknown) menu.add({say("window.model_does_not"), "", open(kKnownModels[0].id)});
  for (const sandbox::WordClass& word_class : word_classes_of(*run->model)) {
    if (token.unknown || contains(word_class.words, token.label)) add_words(say, menu, word_class, swap, token.label);
  }
  return menu;
}

Menu playback_menu(const Words& say, const Settings& settings) {
  Menu menu{{{say("window.speed")}}};
  for (const float speed : {0.5F, 0.75F, 1.0F, 1.5F, 2.0F, 3.0F}) {
    menu.add({fmt::format("{}×", speed), "", assign(&Settings::speed, speed), speed == settings.speed, true});
  }
  menu.add({say("window.reduce_motion"), say("window.still_pictures_only"),
            assign(&Settings::reduced_motion, !settings.reduced_motion), settings.reduced_motion});
  return menu;
}

Menu known_words_menu(const Words& say, const Model& model) {
  Menu menu;
  const auto append = [](const std::string& word) -> Action {
    return [word](AppState& state) {
      actions::set_text(state, state.scene.inputs.input.text + " " + word, TextOrigin::user);
    };
  };
  for (const sandbox::WordClass& word_class : word_classes_of(model)) add_words(say, menu, word_class, append);
  return menu;
}

}  // namespace llmx

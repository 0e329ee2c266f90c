#include "app/state/lab/lab_actions.hpp"

#include <fmt/format.h>
#include "app/state/chat.hpp"
#include "app/state/deck.hpp"
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/results/result_csv.hpp"
#include "core/lab/weights/head_edits.hpp"

namespace llmx::lab_actions {
namespace {

Action ask_to_write(FileWriter writing) {
  return Action(request_file, {.kind = FileRequest::Kind::write, .writing = share(std::move(writing))});
}

std::string name_for(const lab::ExperimentResult& result) {
  const lab::ExperimentSpec& spec = result.spec;
  return fmt::format(
      "{}-{}",
      spec.as<lab::Sweep>() != nullptr ? std::string(name_of(spec.ablation, lab::kAblationNames)) : spec.name(),
      fs::path(spec.prompts->name).stem().string());
}

/// Empty unless the text has a header. Further along a row, "good" and "clean" are only answers.
std::optional<Table> parse_pasted_table(const std::string& text) {
  const std::string first_cell = utf8::to_lower(trimmed(text.substr(0, text.find_first_of("\t\n"))));
  const bool is_json = first_cell.starts_with('{') || first_cell.starts_with("[{") || first_cell == "[";
  const std::string key = has_header(text, "sentence_good") ? "sentence_good" : "prompt";
  if (!is_json && first_cell != "clean" && first_cell != "good" && !has_header(text, key)) return std::nullopt;
  Table table = parse_any_table(text, "The pasted text", {{key}});
  lab::map_columns(table, {}, "The pasted text");
  return table;
}

/// Makes `edited` the Lab's set. It takes the place of `earlier` in its draft, if that has one.
void type_prompts(AppState& state, lab::PromptSet edited, const lab::PromptsPtr& earlier) {
  TypedPrompts typed = state.window.typed_prompts;
  if (!earlier || typed.prompts != earlier) typed = {new_draft_name(), nullptr};
  state.scene.inputs.prompts = typed.prompts = share(std::move(edited));
  keep_typed(state, typed);
}

}  // namespace

void open_page(AppState& state, const std::string& page) {
  navigate(state, Place::lab);
  state.scene.view.enlarged.reset();
  state.scene.view.inspected.clear();
  state.scene.view.code = state.deck.shows_panel = false;
  state.scene.lab.turn_to(page);
  state.scene.lab.shown.erase("heads");  // that page measures by itself
  state.scene.lab.scroll = 0;
}

void toggle(AppState& state) {
  state.work.wants_sweep = !state.scene.shows_lab();
  if (!state.scene.shows_lab()) return open_page(state, state.scene.lab.page);
  state.scene.view.enlarged.reset();
  close_screen(state);
}

void toggle_in_group(AppState& state, const HeadId& head) {
  const std::vector<HeadId> heads = state.scene.lab.group_heads();
  std::vector<Site>& group = state.scene.lab.group();
  // The group's heads share one gain, and one that leaves it goes back to 1.
  const float gain = heads.empty() ? 1 : state.scene.inputs.interventions.gain(heads.front());
  const bool joins = std::erase(group, Site::of(head)) == 0;
  if (joins) group.insert(std::ranges::lower_bound(group, Site::of(head)), Site::of(head));
  actions::set_gain(state, head, joins ? gain : 1);
}

std::optional<std::size_t> row_on_screen(const AppState& state, const lab::PromptSet& prompts) {
  const Table& table = prompts.table;
  const auto column = std::ranges::find(table.columns, prompts.holds_sentences() ? "good" : "prompt");
  if (column != table.columns.end()) {
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      if (chat::is_on_screen(state.scene.inputs.input, table.rows[row][column - table.columns.begin()])) return row;
    }
  }
  return std::nullopt;
}

void read_a_prompt(AppState& state, const lab::PromptSet& prompts) {
  if (prompts.table.rows.empty() || trimmed(prompts.text_of(0)).empty() || row_on_screen(state, prompts)) return;
  chat::read_prompt(state, prompts.text_of(0));
}

void use_prompts(AppState& state, const lab::PromptsPtr& prompts) {
  actions::replace_prompts(state, prompts);
  state.scene.lab.scroll = 0;
  read_a_prompt(state, *prompts);
}

void keep_typed(AppState& state, const TypedPrompts& typed) {
  state.window.typed_prompts = typed;
  if (typed.prompts) state.window.files.unkept_prompts[typed.name] = typed;
}

FileRequest request_to_read(const lab::PromptFile& file) {
  return {.path = file.path, .prompt_options = file.options, .encoding = file.options.encoding};
}

Action reread(const lab::PromptFile& file, const std::function<void(lab::PromptOptions&)>& change) {
  lab::PromptOptions options = file.options;
  change(options);
  return Action(request_file, request_to_read({file.path, options, {}}));
}

Action set_join(const lab::PromptsPtr& prompts, lab::Join join) {
  // Whether the spaces around a cell count is decided when its file is read.
  if (const auto& file = prompts->file; file && is_file(file->path))
    return reread(*file, [join](lab::PromptOptions& options) { options.join = join; });
  return [prompts, join](AppState& state) {
    lab::PromptSet changed = *prompts;
    changed.join = join;
    if (prompts == state.window.typed_prompts.prompts) return type_prompts(state, std::move(changed), prompts);
    state.scene.inputs.prompts = share(std::move(changed));
  };
}

std::vector<std::string> columns_to_edit(const lab::PromptSet& prompts) {
  if (prompts.holds_sentences()) return {"good", "bad", "group", "position"};
  const auto text_or_ids = [&](const std::string& side) {
    return !prompts.table.has(side) && prompts.table.has(side + "_id") ? side + "_id" : side;
  };
  return {"prompt", text_or_ids("answer"), text_or_ids("wrong"), "corrupted", "group", "position"};
}

Action edit_prompts(const lab::PromptsPtr& prompts, std::function<void(Table&)> change) {
  return [prompts, change = std::move(change)](AppState& state) {
    lab::PromptSet edited{.name = kEditedPrompts, .table = prompts->table, .join = prompts->join};
    edited.table.lines.clear();
    edited.table.notes.clear();
    change(edited.table);
    type_prompts(state, std::move(edited), prompts);
  };
}

std::string cell_id(std::size_t row, const std::string& column) {
  // A column of the user's may have the name of anything else in the row.
  const bool is_ours = column.empty() || contains(lab::kMappableColumns, column);
  return fmt::format("prompts/{}/{}{}", row, is_ours ? "" : "own/", column);
}

Action add_row(const lab::PromptsPtr& prompts) {
  if (prompts->table.rows.size() >= kMostTableRows) return {};
  return [prompts](AppState& state) {
    edit_prompts(prompts, [](Table& table) { table.rows.emplace_back(table.columns.size()); }).edit(state);
    state.scene.lab.scroll = 1e9;
    state.window.editing = cell_id(prompts->table.rows.size(), columns_to_edit(*prompts)[0]);
  };
}

Action paste_prompts(const lab::PromptsPtr& prompts, std::string text) {
  std::erase(text, '\r');
  try {
    if (text.size() > kTableFileLimit)
      throw Error("The clipboard holds more than {} MiB. Save it as a file, and split it.", kTableFileLimit >> 20U);
    if (const std::optional<Table> whole = parse_pasted_table(text)) {
      const auto pasted = share(lab::PromptSet{.name = kEditedPrompts, .table = *whole});
      return [pasted](AppState& state) {
        use_prompts(state, pasted);
        keep_typed(state, {new_draft_name(), pasted});
      };
    }
    const auto cells = parse_pasted_cells(text);
    if (cells.empty()) return {};
    if (cells.size() + prompts->table.rows.size() > kMostTableRows)
      throw Error("A set holds at most {} rows. Paste fewer.", kMostTableRows);
    return edit_prompts(prompts, [cells, columns = columns_to_edit(*prompts)](Table& table) {
      for (const std::vector<std::string>& row : cells) {
        table.rows.emplace_back(table.columns.size());
        for (std::size_t at = 0; at < std::min(row.size(), columns.size()); ++at)
          table.set(table.rows.size() - 1, columns[at], row[at]);
      }
    });
  } catch (const Error& error) {
    return [error_text = std::string(error.what())](AppState& state) { state.window.notice = {error_text, true}; };
  }
}

Action mark_tokens(const lab::PromptsPtr& prompts, std::size_t row, const std::string& column,
                   const std::string& cell) {
  if (prompts->table.cell(row, column) == cell) return {};
  return edit_prompts(prompts, [=](Table& table) { table.set(row, column, cell); });
}

void read_corpus(AppState& state, const lab::Corpus& corpus) {
  LabView& view = state.scene.lab;
  if (!state.scene.shows_lab() || !view.shows(MeasuredOn::text)) open_page(state, "corpus");
  view.corpus = corpus;
  ++view.corpus_openings;
  view.scan = nullptr;
  view.pauses_scan = false;
}

void show_scan(AppState& state, const lab::ScanPtr& scan) {
  open_page(state, "corpus");
  state.scene.lab.scan = scan;
  state.scene.lab.measure = HeadMeasure::induction_in_text;
}

Action save_text(const std::string& name, const std::string& extension,
                 std::function<std::string(const Compute&)> make) {
  return ask_to_write(
      {name, extension, [make = std::move(make)](const fs::path& path, const HubSettings&, const Compute& compute) {
         write_atomically(path, make(compute));
       }});
}

Action export_figure(const std::string& id) {
  return [id](AppState& state) {
    state.window.files.exporting.subject = id;
    state.window.files.shows_export = true;
  };
}

Action save_prompts(const lab::PromptsPtr& prompts) {
  const auto note_saved = [prompts](AppState& state) {
    std::erase_if(state.window.files.unkept_prompts,
                  [&](const auto& entry) { return entry.second.prompts == prompts; });
  };
  return ask_to_write({fs::path(prompts->name).stem().string(), "csv",
                       [prompts](const fs::path& path, const HubSettings&, const Compute&) {
                         write_atomically(path, table_csv(prompts->table));
                       },
                       note_saved});
}

void leave_prompts_safely(AppState& state, const std::function<void(AppState&)>& leave) {
  const auto& unkept = state.window.files.unkept_prompts;
  if (unkept.empty()) return leave(state);
  const std::string which = unkept.size() == 1
                                ? state.words().plain("messages.prompts_you_typed")
                                : state.words().plain("messages.sets_of_prompts", {{"count", unkept.size()}});
  state.ask("messages.save_prompts_first", state.words().plain("messages.not_saved_no", {{"which", which}}),
            {{"save", "messages.save_as_csv", save_prompts(unkept.rbegin()->second.prompts).edit},
             {"discard", "messages.close_without_saving", leave}});
}

Action save_results(const lab::ResultPtr& result, const std::string& extension) {
  return ask_to_write(
      {name_for(*result), extension,
       [result](const fs::path& path, const HubSettings&, const Compute&) { lab::write_results(path, *result); }});
}

Action save_per_prompt(const lab::ResultPtr& result) {
  return ask_to_write(
      {name_for(*result) + "-per-prompt", "csv", [result](const fs::path& path, const HubSettings&, const Compute&) {
         lab::write_per_prompt_csv(path, *result);
       }});
}

Action save_weights(const std::shared_ptr<const lab::WeightsReport>& weights, const std::string& extension) {
  return ask_to_write({"weights", extension, [weights](const fs::path& path, const HubSettings&, const Compute&) {
                         lab::write_weights_report(path, *weights);
                       }});
}

Action save_model(const ModelPtr& model, const Interventions& interventions, const std::string& name) {
  return ask_to_write({name, "", [=](const fs::path& path, const HubSettings& hub, const Compute& compute) {
                         save_damped(*model, interventions, path, hub, compute);
                       }});
}

}  // namespace llmx::lab_actions

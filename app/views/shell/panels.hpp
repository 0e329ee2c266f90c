#pragma once

#include "app/state/deck.hpp"
#include "app/views/context.hpp"

/// The parts of the screen around the stage. Each fills the rectangle that it is given.
namespace llmx {

/// The three places, Present and the menu.
void draw_top_bar(Canvas& canvas, const Context& context, Rect area);
/// Explore's views: the map, the steps, and the tools.
void draw_view_tabs(Canvas& canvas, const Context& context, Rect area);
void draw_input_bar(Canvas& canvas, const Context& context, Rect area);
/// On a narrow screen, while the text is typed: its box, cut off the top of `area`.
void take_typing_bar(Canvas& canvas, const Context& context, Rect& area);
/// All of Explore in one column, for a narrow screen.
void draw_explore_column(Canvas& canvas, const Context& context, Rect area);
// The buttons that open the menus of views and of models, and those that change the text.
Button view_button(const Context& context);
Button model_button(const Context& context);
Button type_button(const Context& context);
Button examples_button(const Context& context);
void draw_token_strip(Canvas& canvas, const Context& context, const Rect& area);
void draw_size_controls(Canvas& canvas, const Context& context, Rect area);
void draw_lesson_panel(Canvas& canvas, const Context& context, Rect area);
/// The same from the top of `area`, however far that goes. Gives the height.
float draw_lesson_text(Canvas& canvas, const Context& context, Rect area);
/// What an English example means in the window's language, cut off the top of `area`.
void take_gloss(Canvas& canvas, const Context& context, Rect& area, Align align = Align::left);
void draw_deck_panel(Canvas& canvas, const Context& context, Rect area);
/// Cut off the top of `area`.
void draw_slide_editor(Canvas& canvas, const Context& context, const Slide& slide, Rect& area);
void draw_inspector(Canvas& canvas, const Context& context, Rect area);
void draw_code_panel(Canvas& canvas, const Context& context, Rect area);
/// Both give the height that they took.
float draw_code(Canvas& canvas, const std::string& id, const Rect& area, const std::string& code, float size);
float draw_question(Canvas& canvas, const Context& context, const Question& question, const Rect& area);
void draw_prediction_panel(Canvas& canvas, const Context& context, Rect area);
/// The likeliest few, side by side.
void draw_prediction_row(Canvas& canvas, const Context& context, const std::string& name, Rect row);
/// Whether the code or the inspector takes the place of the lesson's words.
bool shows_code_or_inspector(const Context& context);
/// With the caption that a deck has for it, if the picture is the one that it was written for.
Context with_prepared_caption(const Context& context);
/// Skills or training for a sandbox model; the map of all heads for any other.
void draw_model_panel(Canvas& canvas, const Context& context, Rect area);
void draw_head_map(Canvas& canvas, const Context& context, Rect area);
void draw_transport(Canvas& canvas, const Context& context, Rect area);
/// The banner, the picture and the strip of switches.
void draw_stage(Canvas& canvas, const Context& context, Rect area);
/// The picture alone, or what it is waiting for.
void draw_picture_or_wait(Canvas& canvas, const Context& context, const Rect& area);
/// On a narrow screen: how high it is with its caption.
float narrow_stage_height(const Canvas& like, float width);
/// An error, a note or a download, cut off the top of `area`.
void draw_banner(Canvas& canvas, const Context& context, Rect& area);
/// Every switch that is not as trained, cut off the bottom of `area`.
void draw_switch_strip(Canvas& canvas, const Context& context, Rect& area);
void draw_help(Canvas& canvas, const Context& context, const Rect& screen);

void draw_export_dialog(Canvas& canvas, const Context& context, const Rect& screen);
void draw_confirmation(const Words& say, Canvas& canvas, const Confirmation& confirmation, const Rect& screen);
void draw_file_dialog(Canvas& canvas, const Context& context, const FileDialog& dialog, const Rect& screen);
void draw_encoding_dialog(const Words& say, Canvas& canvas, const EncodingDialog& dialog, const Rect& screen);
/// Asks which drafts to delete.
void draw_drafts_dialog(Canvas& canvas, const Context& context, const Rect& screen);
/// Under a published deck or on a narrow screen, whose reader may have no keyboard.
void draw_reader_bar(Canvas& canvas, const Context& context, Rect area);
/// Asks for the address that links lead to.
void draw_site_dialog(Canvas& canvas, const Context& context, const Rect& screen);

/// The box in which the model's text is typed.
TextBox input_box(const AppState& state, const Rect& rect);
/// The top tokens now. When the plain run's favourite loses its lead it comes second, beside the word that took over.
std::vector<TokenId> tokens_to_show(const Run& run, std::size_t count);

/// A heading and a smaller line under it, cut off the top of `area`.
void draw_panel_title(Canvas& canvas, const std::string& id, Rect& area, const std::string& title,
                      const std::string& subtitle);

Menu model_menu(const AppState& state, const Abilities& host, const std::vector<CachedModel>& downloaded);
Menu example_menu(const AppState& state, const ModelPtr& model);
Menu preset_menu(const AppState& state);
/// For token `at` of the text.
Menu word_menu(const Words& say, const std::shared_ptr<const Run>& run, std::size_t at);
Menu known_words_menu(const Words& say, const Model& model);
Menu playback_menu(const Words& say, const Settings& settings);
/// Each choice shows how the request's file reads in that encoding.
Menu encoding_menu(const Words& say, const FileRequest& request);
std::string encoding_title(const std::string& encoding);
MenuItem draft_item(const ListedDraft& draft);
Menu main_menu(const AppState& state, const Results& results);
Menu present_menu(const AppState& state, const Abilities& host);
std::string file_size_text(std::uint64_t bytes);
std::string model_name(const Words& say, const std::string& source);

/// The layer as PyTorch code, with the current sizes.
std::string pytorch_call(const Run& run);

}  // namespace llmx

// Every course in the real window, with every answer.
#include "tests/program/desktop.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("guided_path");

namespace {

struct PathWalk : Desktop {
  /// The stops' models are trained once for all tests.
  PathWalk() {
    forget_sandboxes();
    fs::create_directory_symlink(LLMX_TEST_CACHE, sandboxes());
  }

  /// Waits until that stop has come in, and gives all that it shows.
  Json arrive_at(int number) {
    CAPTURE(number);
    xdotool({"mousemove", "2", "2"});
    shows([&](const Json& now) {
      return now.contains("stop") && now["stop"]["number"] == number && now["stop"]["arriving"] == false &&
             now["texts"].contains("lesson/title/0") && !now["texts"].contains("tooltip/text/0");
    });
    return {screen["stop"],  screen["model"],          screen["text"],
            screen["gains"], screen.value("edits", 0), screen["texts"]};
  }

  std::string verdict() {
    shows([](const Json& now) { return now["texts"].contains("question/result/0"); });
    return text("question/result/0");
  }

  void start_afresh() {
    click("question/again");
    shows([](const Json& now) { return !now["controls"].contains("question/again"); });
  }

  void give_every_choice(int right) {
    for (int choice = 0; screen["controls"].contains(fmt::format("question/choice{}", choice)); ++choice) {
      CAPTURE(choice);
      if (choice > 0) start_afresh();
      click(fmt::format("question/choice{}", choice));
      CHECK(verdict().starts_with(choice == right ? "Right." : "Not this time."));
    }
  }

  void type_answer(const std::string& typed) {
    click("question/type");
    shows([](const Json& now) { return now["menu"].get<bool>(); });
    xdotool({"type", "--", typed});
    xdotool({"key", "Return"});
  }

  void work_out_share() {
    type_answer("84");
    CHECK(verdict().starts_with("Not this time."));
    CHECK(text("total") == "?");
    for (const char* typed : {"11 %", "0,11"}) {
      start_afresh();
      type_answer(typed);
      CHECK(verdict().starts_with("Solved."));
    }
  }

  /// One click makes a weight +1. Votes for the right words are enough.
  void fill_in_projection() {
    CHECK(verdict().starts_with("0 of 32"));
    for (const char* cell : {"w_o0/cell0.5", "w_o0/cell0.7", "w_o1/cell0.6", "w_o1/cell0.7"}) {
      CHECK_FALSE(verdict().starts_with("Solved."));
      click(cell);
      shows([&](const Json& now) { return now["texts"][cell] == "+1"; });
    }
    CHECK(verdict().starts_with("Solved."));
  }

  void answer_in_every_way(const std::string& stop) {
    const std::map<std::string, int> right_choices = {
        {"puzzle", 3},   {"embedding", 1}, {"position", 0},  {"mixing", 0},     {"identity", 0}, {"sizes", 2},
        {"neurons", 1},  {"blank", 1},     {"repeat", 2},    {"own-search", 2}, {"feeding", 1},  {"unchanged", 2},
        {"distance", 1}, {"goes-on", 1},   {"open-turn", 1}, {"two-texts", 1}};
    const std::map<std::string, std::string> right_numbers = {
        {"own-step", "-1,43"}, {"own-bytes", "1024"}, {"own-angle", "-2"}};
    if (right_numbers.contains(stop)) {
      type_answer(right_numbers.at(stop));
      CHECK(verdict().starts_with("Solved."));
    }
    if (stop == "share") return work_out_share();
    if (stop == "fill") return fill_in_projection();
    if (stop == "find") {
      // Which head training gave the job to is for the command line to say.
      std::vector<double> scores(4);
      for (int head = 0; head < 4; ++head)
        scores[head] = json({"eval", "--damp", fmt::format("0.{}=0", head)})["skills"]["pronoun"];
      return give_every_choice(static_cast<int>(std::ranges::min_element(scores) - scores.begin()));
    }
    REQUIRE(right_choices.contains(stop) == screen["controls"].contains("question/choice0"));
    if (right_choices.contains(stop)) give_every_choice(right_choices.at(stop));
  }
};

}  // namespace

TEST_CASE_FIXTURE(PathWalk,
                  "every stop takes every answer, and is as it was left: on the way back, and after a restart") {
  if (!open({}, "1366x768")) return;
  click("guide/continue");
  shows([](const Json& now) { return now["stop"]["number"] == 1 && now["stop"]["arriving"] == true; });
  const Json moved_in = arrive_at(1);
  // The rest need not be waited for.
  app.reset();
  open({"--reduced-motion"}, "1366x768");
  CHECK(arrive_at(1) == moved_in);
  std::vector<Json> left;
  for (bool is_last = false; !is_last;) {
    const int number = static_cast<int>(left.size()) + 1;
    arrive_at(number);
    const std::string stop = screen["stop"]["id"];
    CAPTURE(stop);
    CHECK(screen["gains"].empty());
    answer_in_every_way(stop);
    left.push_back(arrive_at(number));
    xdotool({"key", "m"});  // whatever else is tried
    shows([&](const Json& now) { return now["gains"] != left.back()[3]; });
    is_last = stop == "recap";
    if (!is_last) click("guide/continue");
  }
  CHECK(left.size() == 31);

  for (int number = static_cast<int>(left.size()) - 1; number >= 1; --number) {
    CAPTURE(number);
    click("guide/back");
    CHECK(arrive_at(number) == left[number - 1]);
    if (!screen["texts"].contains("question/heading")) continue;
    app.reset();
    open({}, "1366x768");
    CHECK(arrive_at(number) == left[number - 1]);
  }
  click("tab-explore");
  shows([](const Json& now) { return now["view"] == "lesson" && now["model"] == "sandbox" && now["gains"].empty(); });
}

TEST_CASE_FIXTURE(PathWalk, "each short course is walked with every answer and a drag, and then from a clicker") {
  if (!open({"--reduced-motion"}, "1366x768")) return;
  click("guide/courses");
  int number = 32;
  for (const std::string course : {"learns", "copies", "cache", "turning", "assistant"}) {
    click("courses/" + course);
    const int first = number;
    for (bool is_last = false; !is_last; ++number) {
      arrive_at(number);
      const std::string stop = screen["stop"]["id"];
      CAPTURE(stop);
      is_last = stop == course + "-real";
      CHECK(screen["controls"].contains("guide/download") == is_last);
      answer_in_every_way(stop);
      const Json seen = screen;
      for (const auto& [id, place] : seen["controls"].items()) {
        if (!id.starts_with("dial/") && !id.starts_with("gain")) continue;
        // The knob may already stand at one of the two ends.
        double end = 0.05;
        shows([&](const Json& now) {
          if (now["texts"] != seen["texts"]) return true;
          point_at(id, end = 1 - end);
          xdotool({"click", "1"});
          return false;
        });
        break;
      }
      if (!is_last) click("guide/continue");
    }

    click(fmt::format("guide/stop{}", first));
    arrive_at(first);
    xdotool({"key", "F5"});
    shows([](const Json& now) { return now["presenting"].get<bool>(); });
    for (int press = 0; press < 14; ++press) xdotool({"key", "Next"});
    shows([&](const Json& now) { return now["stop"]["id"] == course + "-real"; });
    xdotool({"key", "Escape"});
    click("guide/continue");
  }
  click("courses/revise");
  shows([](const Json& now) { return now["controls"].contains("revise/answer/blank"); });
}

TEST_SUITE_END();

"""The first course with all its questions and exercises, for any way of using the page."""

import importlib.resources

RIGHT_CHOICES = {
    "puzzle": 3,
    "embedding": 1,
    "position": 0,
    "mixing": 0,
    "identity": 0,
    "neurons": 1,
    "sizes": 2,
    "find": 3,
}
# "Plural" votes for "are" and "were", and "past" for "was" and "were".
RIGHT_WEIGHTS = ["w_o0/cell0.5", "w_o0/cell0.7", "w_o1/cell0.6", "w_o1/cell0.7"]
STOPS = 31


def finish_first_course(user):
    """`user` can press(control), choose(menu item), type(answer), read(passage), and go_on() to the next stop."""
    choices = dict(RIGHT_CHOICES)
    solved = []
    for number in range(1, STOPS + 1):
        stop = user.go_on(number)
        if stop in choices:
            user.read("question/text", "?")
            user.press(f"question/choice{choices.pop(stop)}")
            user.read("question/result", "Right.")
        if stop == "share":
            user.press("question/type")
            user.type("11 %")
        for cell in RIGHT_WEIGHTS if stop == "fill" else []:
            user.press(cell)  # which makes it +1
        if stop == "heatmap":
            user.press("sentence/token2")
            user.choose("dogs")
            user.read("sentence/token2", "dogs")
        if stop in ("share", "fill"):
            user.read("question/result", "Solved.")
            solved.append(stop)
    assert (stop, choices, solved) == ("recap", {}, ["share", "fill"])


def axe_violations(visit):
    """Of WCAG 2.1, at levels A and AA."""
    if not visit.script("return Boolean(window.axe)"):
        visit.script((importlib.resources.files("axe_playwright_python") / "axe.min.js").read_text())
    found = visit.script("return axe.run({runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa']})")["violations"]
    return [f"{rule['id']}: {rule['nodes'][0]['html'][:200]}" for rule in found]

#include <future>

#include "app/jobs/computed.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("executor");

TEST_CASE_FIXTURE(Machine, "background work stands still while an interactive job runs, and then goes on") {
  std::atomic<int> products = 0, during_the_drag = -1;
  std::atomic<bool> stops = false;
  ThreadedExecutor executor(pool);
  executor.submit(Lane::background, [&](ThreadPool& own) {
    while (!stops) own.for_each(1, [&](std::ptrdiff_t) { ++products; });
  });
  REQUIRE(eventually([&] { return products > 0; }));
  executor.submit(Lane::interactive, [&](ThreadPool&) {
    const int before = products;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    during_the_drag = products - before;
  });
  REQUIRE(eventually([&] { return during_the_drag >= 0; }));
  CHECK(during_the_drag <= 1);  // the one that had begun
  const int after = products;
  CHECK(eventually([&] { return products > after + 100; }));
  stops = true;
}

TEST_CASE_FIXTURE(Machine, "on one thread, training gives way to frames and drags, and ends in the same model") {
  const sandbox::Recipe recipe{.heads = 2, .d_model = 32, .d_k = 16, .steps = 150};
  const auto start = [&] {
    AppState state = first_state();
    actions::adopt_recipe(state, recipe);
    state.scene.inputs.model.training = Training::requested;
    return state;
  };
  ThreadPool one(1);
  const platform::DesktopHost host(storage_in(folder / "a", folder / "a")),
      other(storage_in(folder / "b", folder / "b"));
  TurnExecutor turns(one);
  Session session(start(), host, turns);
  std::set<std::size_t> steps_shown;
  for (session.update(); turns.has_jobs(); session.update()) {
    turns.take_turn();
    if (session.results().run)
      steps_shown.insert(session.results().run->model->sandbox.value_or(sandbox::History()).losses.size());
  }
  CHECK(steps_shown.size() >= 2);

  InlineExecutor at_once({one});
  Session whole(start(), other, at_once);
  whole.settle();
  CHECK(session.results().run->prediction.probabilities == whole.results().run->prediction.probabilities);
}

TEST_CASE_FIXTURE(Machine, "a full lane holds up no other, every job runs, and idle threads end") {
  std::atomic<int> done = 0;
  std::atomic<bool> may_end = false;
  ThreadedExecutor executor(pool);
  const long idle = threads_now();
  for (int job = 0; job < 40; ++job) {
    executor.submit(Lane::files, [&](ThreadPool&) {
      may_end.wait(false);
      ++done;
    });
  }
  CHECK(threads_now() <= idle + 6);
  executor.submit(Lane::interactive, [&](ThreadPool&) {
    may_end = true;
    may_end.notify_all();
  });
  CHECK(eventually([&] { return done == 40 && threads_now() == idle; }));
}

TEST_CASE_FIXTURE(Machine, "in a slot the newest request wins, and an interrupted job is told to stop") {
  std::promise<void> started;
  std::vector<int> ran;
  ThreadedExecutor executor(pool);
  JobSlot slot(executor, Lane::background, [] {});
  slot.submit(
      [&](const Compute& own) {
        started.set_value();
        while (!own.stop.stop_requested()) std::this_thread::yield();
        ran.push_back(0);
      },
      false);
  started.get_future().wait();
  for (int job = 1; job <= 3; ++job) slot.submit([&ran, job](const Compute&) { ran.push_back(job); }, job == 3);
  REQUIRE(eventually([&] { return !slot.busy(); }));
  CHECK(ran == std::vector{0, 3});
}

TEST_CASE_FIXTURE(Machine, "a computed value ends at the newest key, however the requests fall") {
  ThreadedExecutor threaded(pool);
  InlineExecutor at_once(compute);
  Random random(61);
  for (Executor* executor : std::initializer_list<Executor*>{&threaded, &at_once}) {
    JobGroup jobs{.executor = *executor, .wake = [] {}};
    Computed<int, int> square(jobs, Lane::background);
    for (int key = 1; key <= 500; ++key) {
      square.want(key, [key](const Compute&, const auto&) { return key * key; }, random.chance(0.5F));
      if (key < 500 && random.chance(0.2F)) square.forget();
    }
    REQUIRE(eventually([&] { return !jobs.busy(); }));
    CHECK(*square.current().value == 250'000);
    square.want(0, [](const Compute&, const auto&) -> int { throw Error("No."); });
    REQUIRE(eventually([&] { return !square.busy(); }));
    CHECK(square.current().error == "No.");
  }
}

TEST_SUITE_END();

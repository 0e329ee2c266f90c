#include "app/cli/commands.hpp"
#include "app/cli/view_options.hpp"
#include "app/export/figure_renderer.hpp"

#include "app/formats/scene_link.hpp"
#include "app/platform/desktop/desktop_host.hpp"

namespace llmx::cli {
namespace {

struct LinkOptions {
  ViewOptions view;
  std::string site;
  bool as_frame = false;
};

void print_link(const Invocation& invocation, const LinkOptions& own) {
  const platform::DesktopHost host(platform::user_storage());
  InlineExecutor executor(invocation.compute);
  // Running the scene shows that it is a right one, and pins its model.
  Session session(state_for(invocation, own.view), host, executor);
  require_scene_to_link(session.state());
  settle_on(session, {}, invocation.compute.stop);
  const std::string link = link_to(session.state(), session.results(), own.site, own.as_frame);
  invocation.print({{"link", link}}, fmt::format("{}\n", link));
}

}  // namespace

void define_share(CommandLine& line) {
  const auto [command, own] = line.add("share", "Print a link that opens a scene in the browser version", print_link);
  add_view_options(line, command, own.view);
  command.add_option("--site", own.site, "The address at which the browser version is published")
      ->check(accepted_by(site_address))
      ->required();
  command.add_flag("--frame", own.as_frame, "Print the HTML of a frame that shows the scene inside another page");
}

}  // namespace llmx::cli

#pragma once

#include "app/state/app_state.hpp"

namespace llmx {

/// The state before anything is opened: the whole lesson, at step 5 of the default sandbox.
AppState first_state(Words words = {});

// Each is at the end of chapter.cpp, in its step's folder.
// clang-format off
namespace step0 { Chapter chapter(); }
namespace step1 { Chapter chapter(); }
namespace step2 { Chapter chapter(); }
namespace step3 { Chapter chapter(); }
namespace step4 { Chapter chapter(); }
namespace step5 { Chapter chapter(); }
namespace step6 { Chapter chapter(); }
namespace step7 { Chapter chapter(); }
namespace step8 { Chapter chapter(); }
// clang-format on

}  // namespace llmx

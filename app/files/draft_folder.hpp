#pragma once

#include "app/state/deck.hpp"
#include "app/state/model_bundle.hpp"

namespace llmx {

/// The folder of decks' unsaved changes, which several windows may share.
class DraftFolder {
 public:
  struct Draft {
    std::string path, title;
    std::string deck_path;  // the file that it is a draft of, if any
  };
  struct Contents {
    std::string own;            // the open deck's draft, if it has one
    std::vector<Draft> others;  // newest first
  };

  explicit DraftFolder(fs::path folder) : folder_(std::move(folder)) {}

  /// A draft that another window has changed meanwhile is left to it: this writes a new one, and removes none.
  void write(const Deck& deck, const ModelBundle& bundle);
  void remove(const Deck& deck);
  /// `deck` may be null.
  Contents list(const Deck* deck) const;

 private:
  struct Own {
    fs::path path;
    std::string checksum;
  };
  Own& own_file(const Deck& deck);

  fs::path folder_;
  std::map<std::string, Own> own_;  // by Deck::draft_name
};

}  // namespace llmx

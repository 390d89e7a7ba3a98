#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

/// What may be typed after one command path.
struct Completions {
  std::string path;
  Strings words;  ///< Subcommands, or the choices of a positional argument.
  Strings flags = {"--help"};
  StringMap values;  ///< For each flag that takes one: its choices, or nothing for a file name.
};

void collectCompletions(const Command& command, const std::string& path, std::vector<Completions>& all) {
  Completions here{path};
  for (const Command& subcommand : command.subcommands) {
    here.words.push_back(subcommand.name);
    collectCompletions(subcommand, path + " " + subcommand.name, all);
  }
  for (const Option& option : command.options) {
    if (option.isPositional()) {
      here.words.insert(here.words.end(), option.choices.begin(), option.choices.end());
      continue;
    }
    for (const std::string& flag : split(option.names, ',')) {
      here.flags.push_back(flag);
      if (option.takesValue()) here.values[flag] = join(option.choices, " ");
    }
  }
  all.push_back(std::move(here));
}

/// A function that both shells can run: given the words so far, the previous one and the current one, it prints the
/// candidates, or nothing where a file name fits. Longer paths come first, so they match first.
std::string candidatesFunction(const Command& root) {
  std::vector<Completions> all;
  collectCompletions(root, "", all);
  std::string script = "_davit_candidates() {\n  case \" $1 \" in\n";
  for (const auto& [path, words, flags, values] : all) {
    script += fmt::format("    '{} '*)\n      case \"$2:$3\" in\n", path);
    for (const auto& [flag, choices] : values) script += fmt::format("        {}:*) echo '{}' ;;\n", flag, choices);
    script += fmt::format("        *:-*) echo '{}' ;;\n        *) echo '{}' ;;\n      esac ;;\n", join(flags, " "),
                          join(words, " "));
  }
  return script + "  esac\n}\n";
}

constexpr std::string_view kBashHook = R"sh(
_davit() {
  local current=${COMP_WORDS[COMP_CWORD]} candidates
  candidates=$(_davit_candidates "${COMP_WORDS[*]:1:COMP_CWORD-1}" "${COMP_WORDS[COMP_CWORD-1]}" "$current")
  COMPREPLY=($(compgen -W "$candidates" -- "$current"))
}
complete -o default -F _davit davit
)sh";

constexpr std::string_view kZshHook = R"sh(
_davit() {
  local -a candidates
  candidates=($(_davit_candidates "${(j: :)words[2,CURRENT-1]}" "${words[CURRENT-1]}" "${words[CURRENT]}"))
  if (( $#candidates )); then compadd -a candidates; else _files; fi
}
if [[ $funcstack[1] == _davit ]]; then _davit "$@"; else compdef _davit davit; fi
)sh";

}  // namespace

Command completionCommand(const Command& root) {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .summary = "Print a script that completes davit's commands and flags",
          .examples =
              "source <(davit completion bash)\n"
              "davit completion zsh > \"${fpath[1]}/_davit\"",
          .options = {{.names = "SHELL",
                       .help = "The shell to write it for",
                       .target = shell.get(),
                       .choices = {"bash", "zsh"},
                       .required = true}},
          .run = [shell, &root]() -> Result<int> {
            const bool isZsh = *shell == "zsh";
            printResult(fmt::format("{}{}{}", isZsh ? "#compdef davit\n" : "", candidatesFunction(root),
                                    isZsh ? kZshHook : kBashHook));
            return 0;
          }};
}

}  // namespace davit::cli

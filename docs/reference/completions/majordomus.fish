# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_majordomus_global_optspecs
    string join \n json C= offline color= h/help V/version
end

function __fish_majordomus_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_majordomus_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_majordomus_using_subcommand
    set -l cmd (__fish_majordomus_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c majordomus -n "__fish_majordomus_needs_command" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_needs_command" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_needs_command" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_needs_command" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_needs_command" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_needs_command" -s V -l version -d 'Print version'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "demo" -d 'Watch two workers meet a refusal, a collision and its resolution, in a scratch team'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "init" -d 'Write a short policy.toml if there is none, install the hooks, and say what the board will publish'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "install" -d 'Install the pre-commit and pre-push hooks, beside any that are there'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "uninstall" -d 'Remove the hooks, put back what they chained, and withdraw this clone from the board'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "doctor" -d 'Prove the set-up: the policy, the hooks in each worktree, the remote and the board'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "collisions" -d 'List the changes of others that git will not be able to merge with this checkout\'s'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "context" -d 'Show the briefing: the four facts, the next command, the other workers and unheld work'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "start" -d 'Announce this session and take its claims; run again, it adds to them'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "check" -d 'Judge a change: by default the new commits, with staged, unstaged and untracked work'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "finish" -d 'Check, run the gate, record a receipt, release the claims and close the session'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "update" -d 'Bring in the trunk, or the branch that this work is bound for, keeping staged and unstaged work as it is'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "claim" -d 'Add paths or identifiers to this session\'s claims'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "release" -d 'Give up some of this session\'s claims, or with no argument all of them'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "board" -d 'Show who works on what, and what nobody holds'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "ask" -d 'Put a question or a request on the board, to all or to one session or person'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "review" -d 'Ask everybody for a review of a branch'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "take" -d 'Take an ask, a review, a handover, a task or an issue; of several who try, one gets it'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "handover" -d 'Offer this branch\'s work, with its paths, tasks and numbers, for another worker to take'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "answer" -d 'Answer an ask or a review, which closes it; the asker is told'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "decline" -d 'Say on the board why this session takes none of the unheld work'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "tasks" -d 'Workplans, and what their tasks wait for'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "await" -d 'Block until a branch is green or has landed, the trunk moves, a path is free, a task has ended or it is your turn to land'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "wait" -d 'Wait for checks, a merge, a workflow run, a tag or a release on GitHub or Gitea, for an exact commit'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "inspect" -d 'Look once at checks, a merge, a workflow run, a tag or a release on GitHub or Gitea, for an exact commit'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "mcp" -d 'Serve the commands as MCP tools on stdin and stdout'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "cockpit" -d 'Serve a live, read-only page of the sessions, their collisions and the tasks'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "handbook" -d 'Print how workers keep together under this policy, or keep that in a file'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "site" -d 'Write the handbook, the tasks and their graph as static pages'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "explain" -d 'Explain a rule, with this repository\'s bounds, or list them all'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "schema" -d 'Print the JSON Schema of policy.toml, or of what a command prints with --json'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "completions" -d 'Print the completion script for a shell'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "man" -d 'Print the man page'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "hook" -d 'What git\'s hooks and coding agents\' hooks call'
complete -c majordomus -n "__fish_majordomus_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c majordomus -n "__fish_majordomus_using_subcommand demo" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand demo" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand demo" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand demo" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand demo" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand init" -l announce -d 'How a session opens under the new policy' -r -f -a "explicit\t'By `majordomus start`'
auto\t'By the first commit, or an agent\'s first edit'"
complete -c majordomus -n "__fish_majordomus_using_subcommand init" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand init" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand init" -l local -d 'For one person: keep the policy and the board in this clone, change no tracked file, and never write to the remote'
complete -c majordomus -n "__fish_majordomus_using_subcommand init" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand init" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand init" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c majordomus -n "__fish_majordomus_using_subcommand install" -l agent -d 'Instead, add the hooks and the MCP server to this coding agent\'s project settings; may be repeated' -r -f -a "claude\t''
codex\t''
gemini\t''
cursor\t''
copilot\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand install" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand install" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand install" -l git-config -d 'Register in git\'s configuration (git 2.54 or later), where no hook manager or core.hooksPath interferes'
complete -c majordomus -n "__fish_majordomus_using_subcommand install" -l headless -d 'With --agent, also let it call the MCP tools without asking; `finish` runs the gate'
complete -c majordomus -n "__fish_majordomus_using_subcommand install" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand install" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand install" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand uninstall" -l agent -d 'Instead, take the hooks and the MCP server out of this coding agent\'s project settings; may be repeated' -r -f -a "claude\t''
codex\t''
gemini\t''
cursor\t''
copilot\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand uninstall" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand uninstall" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand uninstall" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand uninstall" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand uninstall" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand doctor" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand doctor" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand doctor" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand doctor" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand collisions" -l diff -d 'Show the conflicting lines of both sides and their base: for one branch or work id, or if empty for all' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand collisions" -l format -d 'How to print them; in a job of GitHub Actions the default is github, which also writes the job\'s summary' -r -f -a "text\t'For a terminal'
github\t'As GitHub Actions annotations'"
complete -c majordomus -n "__fish_majordomus_using_subcommand collisions" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand collisions" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand collisions" -l all -d 'Compare every piece of unlanded work with every other, and say which can land in any order'
complete -c majordomus -n "__fish_majordomus_using_subcommand collisions" -l idle -d 'With `--all`: list idle work too, and cut no list short'
complete -c majordomus -n "__fish_majordomus_using_subcommand collisions" -l exit-status -d 'Exit with 1 if there are any'
complete -c majordomus -n "__fish_majordomus_using_subcommand collisions" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand collisions" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand collisions" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c majordomus -n "__fish_majordomus_using_subcommand context" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand context" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand context" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand context" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand context" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand start" -l path -d 'A file or folder to claim' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand start" -l id -d 'An identifier to reserve, such as adr:0007' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand start" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand start" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand start" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand start" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand start" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand check" -l range -d 'Judge what B adds to A, for CI: task rules, duplicate identifiers and migrations, with no session' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand check" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand check" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand check" -l staged -d 'Judge only what is staged, as pre-commit does'
complete -c majordomus -n "__fish_majordomus_using_subcommand check" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand check" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand check" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand finish" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand finish" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand finish" -l abandon -d 'Close the session with no check, gate or receipt'
complete -c majordomus -n "__fish_majordomus_using_subcommand finish" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand finish" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand finish" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand update" -l from -d 'Bring in this branch or commit instead' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand update" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand update" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand update" -l resolve -d 'On a conflict, go on and leave it in the files as git does, for you to resolve. It then exits with 1'
complete -c majordomus -n "__fish_majordomus_using_subcommand update" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand update" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand update" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand claim" -l id -d 'An identifier to reserve, such as adr:0007' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand claim" -l next -d 'Reserve the next free identifier of this series' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand claim" -l take-over -d 'Take the claims from whoever holds them, who is told this reason' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand claim" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand claim" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand claim" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand claim" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand claim" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand release" -l id -d 'A reserved identifier' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand release" -l item -d 'An ask, review, task or issue that you took' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand release" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand release" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand release" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand release" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand release" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand board" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand board" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand board" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand board" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand board" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand ask" -l to -d 'Whom to ask: a session, a git user name, or the start of an e-mail address' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand ask" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand ask" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand ask" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand ask" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand ask" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand review" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand review" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand review" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand review" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand review" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand take" -l take-over -d 'Take it from whoever holds it, who is told this reason' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand take" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand take" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand take" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand take" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand take" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand handover" -l to -d 'Whom it is for: a session, a git user name, or the start of an e-mail address' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand handover" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand handover" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand handover" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand handover" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand handover" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand answer" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand answer" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand answer" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand answer" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand answer" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand decline" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand decline" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand decline" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand decline" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand decline" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and not __fish_seen_subcommand_from list check graph help" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and not __fish_seen_subcommand_from list check graph help" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and not __fish_seen_subcommand_from list check graph help" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and not __fish_seen_subcommand_from list check graph help" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and not __fish_seen_subcommand_from list check graph help" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and not __fish_seen_subcommand_from list check graph help" -f -a "list" -d 'List the tasks of the workplans and of Backlog.md, and what each waits for'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and not __fish_seen_subcommand_from list check graph help" -f -a "check" -d 'Show every task warning at its line, with the edit that clears it'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and not __fish_seen_subcommand_from list check graph help" -f -a "graph" -d 'Draw the open waits and what they wait on, as Mermaid or DOT'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and not __fish_seen_subcommand_from list check graph help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from list" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from list" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from list" -l needs-human -d 'Only tasks that wait on a person'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from list" -l waiting -d 'Only tasks that wait'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from list" -l ready -d 'Only tasks that anyone may take now'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from list" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from list" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from check" -l format -d 'How to print the warnings' -r -f -a "text\t'For a terminal'
github\t'As GitHub Actions annotations'"
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from check" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from check" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from check" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from check" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from check" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from graph" -l format -d 'The language to print' -r -f -a "mermaid\t'As GitHub and GitLab draw it in Markdown'
dot\t'For Graphviz'"
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from graph" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from graph" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from graph" -l needs-human -d 'Only human gates, what they wait on and what they hold up'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from graph" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from graph" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from graph" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the tasks of the workplans and of Backlog.md, and what each waits for'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from help" -f -a "check" -d 'Show every task warning at its line, with the edit that clears it'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from help" -f -a "graph" -d 'Draw the open waits and what they wait on, as Mermaid or DOT'
complete -c majordomus -n "__fish_majordomus_using_subcommand tasks; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l green -d 'Until this branch\'s tip has a receipt from `finish` and a clean worktree, or is seen to land' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l landed -d 'Until this branch\'s own work is on the trunk: merged, squashed or rebased. It also takes the id of a piece of work' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l free -d 'Until no other live session claims this path' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l task -d 'Until this task or workplan is done, cancelled, finished or archived on the trunk' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l resume -d 'Go on with the wait that gave this handle, missing nothing that happened meanwhile' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l timeout -d 'Seconds, or a duration such as 5m; 0 checks once. Unless the policy says otherwise: 100s, and at most 45s over MCP' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l trunk-moved -d 'Until the local or the remote trunk differs from where it stood when the wait began'
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l turn -d 'Until nothing that collides with this checkout\'s work lands before it'
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand await" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l forge -d 'The kind of server [default: git config majordomus.forge, else github]' -r -f -a "github\t''
gitea\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l repo -d 'The repository [default: on GitHub, GH_REPO or gh\'s default; else the trunk\'s remote]' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l head -d 'The expected commit: its id, whole or short, or a local revision such as HEAD' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l pr -d 'The pull request, for checks-terminal and pr-merged' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l check -d 'For checks-terminal: a check or commit status to require; may be repeated' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l run-id -d 'The workflow run, for workflow-terminal' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l tag -d 'The tag, for tag-target and release-assets' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l asset -d 'For release-assets: an asset to require; may be repeated' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l rest-page-size -d 'Items on each REST page, 1 to 100; lower it if the forge fails on large pages [default: 100]' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l deadline -d 'When to give up, in ISO 8601 with a zone, such as 2030-01-31T17:00:00Z' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l timeout -d 'Instead of a deadline, how long to wait: seconds, or a duration such as 10m' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l interval -d 'The time between two looks: seconds, or a duration such as 1m [default: 30]' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l state -d 'The file through which a later call resumes this wait [default: one in the git folder]' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l all-workflows -d 'For checks-terminal: require every Actions run and job of the head'
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l newest-runs -d 'With all workflows: ignore a run that a newer one of the same workflow and event replaced'
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l exit-status -d 'Exit 0 only for satisfied, 124 for timed-out and waiting, and 1 for any other result'
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand wait" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l forge -d 'The kind of server [default: git config majordomus.forge, else github]' -r -f -a "github\t''
gitea\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l repo -d 'The repository [default: on GitHub, GH_REPO or gh\'s default; else the trunk\'s remote]' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l head -d 'The expected commit: its id, whole or short, or a local revision such as HEAD' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l pr -d 'The pull request, for checks-terminal and pr-merged' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l check -d 'For checks-terminal: a check or commit status to require; may be repeated' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l run-id -d 'The workflow run, for workflow-terminal' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l tag -d 'The tag, for tag-target and release-assets' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l asset -d 'For release-assets: an asset to require; may be repeated' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l rest-page-size -d 'Items on each REST page, 1 to 100; lower it if the forge fails on large pages [default: 100]' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l all-workflows -d 'For checks-terminal: require every Actions run and job of the head'
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l newest-runs -d 'With all workflows: ignore a run that a newer one of the same workflow and event replaced'
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l exit-status -d 'Exit 0 only for satisfied, 124 for timed-out and waiting, and 1 for any other result'
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand inspect" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c majordomus -n "__fish_majordomus_using_subcommand mcp" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand mcp" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand mcp" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand mcp" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand mcp" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand cockpit" -l port -d 'The port on 127.0.0.1; 0 picks a free one' -r
complete -c majordomus -n "__fish_majordomus_using_subcommand cockpit" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand cockpit" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand cockpit" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand cockpit" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand cockpit" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand handbook" -l into -d 'Keep it as a marked block in FILE, such as AGENTS.md, and leave the rest alone' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand handbook" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand handbook" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand handbook" -l check -d 'Write nothing, and exit 1 if the block is stale; without --into, check every block'
complete -c majordomus -n "__fish_majordomus_using_subcommand handbook" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand handbook" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand handbook" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand site" -l out -d 'The folder to write to; other files in it are left alone' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand site" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand site" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand site" -l with-board -d 'Publish the board too: names, hosts, branches, intents, claims and asks'
complete -c majordomus -n "__fish_majordomus_using_subcommand site" -l force -d 'Replace files of the same names that majordomus did not write'
complete -c majordomus -n "__fish_majordomus_using_subcommand site" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand site" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand site" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand explain" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand explain" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand explain" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand explain" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand explain" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand schema" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand schema" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand schema" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand schema" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand schema" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand completions" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand completions" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand completions" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand completions" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand completions" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand man" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand man" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand man" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand man" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand man" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -f -a "pre-commit" -d 'Judge what is being committed'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -f -a "pre-push" -d 'Judge the refs that git names on stdin'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -f -a "agent" -d 'Answer the hook that a coding agent describes on stdin'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -f -a "settle" -d 'Wait until this clone\'s background work is done'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -f -a "job"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -f -a "pushed"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -f -a "mcp-watcher"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and not __fish_seen_subcommand_from pre-commit pre-push agent settle job pushed mcp-watcher help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pre-commit" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pre-commit" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pre-commit" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pre-commit" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pre-commit" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pre-push" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pre-push" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pre-push" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pre-push" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pre-push" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from agent" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from agent" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from agent" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from agent" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from agent" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from settle" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from settle" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from settle" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from settle" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from settle" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from job" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from job" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from job" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from job" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from job" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pushed" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pushed" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pushed" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pushed" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from pushed" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from mcp-watcher" -s C -d 'Run as if started in DIR' -r -F
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from mcp-watcher" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from mcp-watcher" -l json -d 'Print one JSON object on stdout, for refusals and errors too'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from mcp-watcher" -l offline -d 'Do not use the network; what needs it is unverified'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from mcp-watcher" -s h -l help -d 'Print help'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "pre-commit" -d 'Judge what is being committed'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "pre-push" -d 'Judge the refs that git names on stdin'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "agent" -d 'Answer the hook that a coding agent describes on stdin'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "settle" -d 'Wait until this clone\'s background work is done'
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "job"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "pushed"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "mcp-watcher"
complete -c majordomus -n "__fish_majordomus_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "demo" -d 'Watch two workers meet a refusal, a collision and its resolution, in a scratch team'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "init" -d 'Write a short policy.toml if there is none, install the hooks, and say what the board will publish'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "install" -d 'Install the pre-commit and pre-push hooks, beside any that are there'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "uninstall" -d 'Remove the hooks, put back what they chained, and withdraw this clone from the board'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "doctor" -d 'Prove the set-up: the policy, the hooks in each worktree, the remote and the board'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "collisions" -d 'List the changes of others that git will not be able to merge with this checkout\'s'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "context" -d 'Show the briefing: the four facts, the next command, the other workers and unheld work'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "start" -d 'Announce this session and take its claims; run again, it adds to them'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "check" -d 'Judge a change: by default the new commits, with staged, unstaged and untracked work'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "finish" -d 'Check, run the gate, record a receipt, release the claims and close the session'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "update" -d 'Bring in the trunk, or the branch that this work is bound for, keeping staged and unstaged work as it is'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "claim" -d 'Add paths or identifiers to this session\'s claims'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "release" -d 'Give up some of this session\'s claims, or with no argument all of them'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "board" -d 'Show who works on what, and what nobody holds'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "ask" -d 'Put a question or a request on the board, to all or to one session or person'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "review" -d 'Ask everybody for a review of a branch'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "take" -d 'Take an ask, a review, a handover, a task or an issue; of several who try, one gets it'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "handover" -d 'Offer this branch\'s work, with its paths, tasks and numbers, for another worker to take'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "answer" -d 'Answer an ask or a review, which closes it; the asker is told'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "decline" -d 'Say on the board why this session takes none of the unheld work'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "tasks" -d 'Workplans, and what their tasks wait for'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "await" -d 'Block until a branch is green or has landed, the trunk moves, a path is free, a task has ended or it is your turn to land'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "wait" -d 'Wait for checks, a merge, a workflow run, a tag or a release on GitHub or Gitea, for an exact commit'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "inspect" -d 'Look once at checks, a merge, a workflow run, a tag or a release on GitHub or Gitea, for an exact commit'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "mcp" -d 'Serve the commands as MCP tools on stdin and stdout'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "cockpit" -d 'Serve a live, read-only page of the sessions, their collisions and the tasks'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "handbook" -d 'Print how workers keep together under this policy, or keep that in a file'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "site" -d 'Write the handbook, the tasks and their graph as static pages'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "explain" -d 'Explain a rule, with this repository\'s bounds, or list them all'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "schema" -d 'Print the JSON Schema of policy.toml, or of what a command prints with --json'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "completions" -d 'Print the completion script for a shell'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "man" -d 'Print the man page'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "hook" -d 'What git\'s hooks and coding agents\' hooks call'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and not __fish_seen_subcommand_from demo init install uninstall doctor collisions context start check finish update claim release board ask review take handover answer decline tasks await wait inspect mcp cockpit handbook site explain schema completions man hook help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and __fish_seen_subcommand_from tasks" -f -a "list" -d 'List the tasks of the workplans and of Backlog.md, and what each waits for'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and __fish_seen_subcommand_from tasks" -f -a "check" -d 'Show every task warning at its line, with the edit that clears it'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and __fish_seen_subcommand_from tasks" -f -a "graph" -d 'Draw the open waits and what they wait on, as Mermaid or DOT'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "pre-commit" -d 'Judge what is being committed'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "pre-push" -d 'Judge the refs that git names on stdin'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "agent" -d 'Answer the hook that a coding agent describes on stdin'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "settle" -d 'Wait until this clone\'s background work is done'
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "job"
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "pushed"
complete -c majordomus -n "__fish_majordomus_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "mcp-watcher"

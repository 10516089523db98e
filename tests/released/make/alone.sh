# shellcheck shell=bash
# A clone without a remote, whose own files are the only board.

git init -q one && cd one || exit
policy >policy.toml
git add . && git commit -qm Begin
majordomus install
git worktree add -q ../side -b side
majordomus start 'Main work' --path held --id adr:0001
majordomus ask 'Who knows the parser?'

cd ../side || exit
majordomus start 'Side work' --path side
majordomus claim --next adr
save side 1
majordomus finish
majordomus start 'More side work' --path beside
pack one side

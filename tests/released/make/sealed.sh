# shellcheck shell=bash
# A board that is half moved. The old ref holds the seal, and the clone that sealed it lost power before
# it wrote the new one. From 0.2.0 on.

larger_origin
person ann
git switch -qc draft
majordomus take T1
majordomus claim draft --next adr
save draft/a 1
majordomus ask 'Who knows the parser?'
settle

cd ../seed || exit
printf '[board]\nref = "refs/majordomus/newer"\n' >>policy.toml
git commit -qam 'Move the board'
git push -q origin main

mkdir ../origin.git/hooks
cat >../origin.git/hooks/update <<'.'
#!/bin/sh
[ "$1" = refs/majordomus/newer ] || exit 0
touch ../stopped
while [ -e ../stopped ]; do sleep 0.05; done
.
chmod +x ../origin.git/hooks/update
person sealer
majordomus start 'Work after the move' --path later &
eventually test -e ../stopped
kill -KILL $!
rm -r ../origin.git/hooks

document >"$HOME/seal.json"
holds "$HOME/seal.json" moved_to trunk board
holds .git/majordomus/board-*.json adopt
pack origin.git ann sealer
rm ../stopped
settle

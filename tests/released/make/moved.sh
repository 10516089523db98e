# shellcheck shell=bash
# A board that has moved. One clone has yet to hear of that, and a claim was given up at the new place. From 0.2.0 on.

larger_origin
person ann
majordomus start 'Work before the move' --path kept
person bob
majordomus start 'Work through the move' --path released
settle

cd ../seed || exit
printf '[board]\nref = "refs/majordomus/newer"\n' >>policy.toml
git commit -qam 'Move the board'
git push -q origin main

cd ../bob || exit
git pull -q
majordomus claim later
majordomus release released
settle

git -C ../origin.git show refs/majordomus/newer:board.json >"$HOME/board.json"
holds "$HOME/board.json" moved_from
pack origin.git ann

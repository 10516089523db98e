# shellcheck shell=bash
# A clone that has seen the trunk move past the bound, and whose `update` met a conflict.

origin
member one
git switch -qc topic
majordomus start 'Reword the greeting' --path README --path notes
echo ours >README && git commit -qam 'Reword here'
echo theirs >../seed/README && git -C ../seed commit -qam 'Reword there'
git -C ../seed tag v1.2.0 && git -C ../seed push -q origin main v1.2.0
advance 6
exits 1 majordomus update
settle
ls .git/majordomus/{conflict,trunk,refs}-*.json
pack origin.git one

# shellcheck shell=bash
# The footprints of work that was never pushed, the clone that published them, and a clone that has fetched them.
# From 0.2.0 on.

larger_origin
ln -s first link
printf '[board]\nannounce = "auto"\n' >>policy.toml
git add . && git commit -qm 'Open sessions unasked' && git push -q origin main

# Its worker never typed a command, so the name of the branch is private.
person ann
git switch -qc private-plan
commit_change cart 10 committed
git rm -q old
git mv docs manual
ln -sf second link
echo private >added
git add -A
git commit -qm 'Change whole files'
git switch -qc private-sequel
commit_change cart 30 stacked
change cart 20 uncommitted
majordomus check
settle

person fay
git switch -qc hotfix --no-track origin/release/1.2
majordomus start 'Fix the release'
commit_change cart 35 hotfix
settle

# Unpushed work on top of a pushed branch.
person bob
git switch -qc tax
commit_change cart 5 pushed
git push origin tax
settle
git switch -qc more-tax
commit_change cart 25 stacked
settle

# It has been told of its collision on line 10.
person watcher
git switch -qc discount
majordomus context
settle
commit_change cart 10 discount 2>"$HOME/told"
grep -F 'warning[collision]' "$HOME/told"
settle

cat .git/majordomus/footprints/* >"$HOME/footprints.json"
holds "$HOME/footprints.json" private-plan private-sequel lines added deleted binary renamed_to release/1.2
grep -F '"parent":"tax"' "$HOME/footprints.json"
pack origin.git ann watcher

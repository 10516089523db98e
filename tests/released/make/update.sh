# shellcheck shell=bash
# Two updates that were killed after they had rewritten the files: one just before HEAD moved, and one just after.
# From 0.2.0 on.

# killed_when STATE: kills an update of this clone when git's move of the branch reaches that state.
killed_when() {
    cat >.git/hooks/reference-transaction <<HOOK
#!/bin/sh
[ "\$1" = $1 ] && grep -q refs/heads/ || exit 0
kill -KILL "\$(cat "$HOME/pid")"
exit 1
HOOK
    chmod +x .git/hooks/reference-transaction
    # shellcheck disable=SC2016
    exits 137 sh -c 'echo $$ >"$HOME/pid"; exec majordomus update'
    eventually test ! -e .git/HEAD.lock
    rm .git/hooks/reference-transaction
    holds .git/majordomus-update/journal.json from to originals
}

larger_origin
for side in before after; do
    member $side
    git switch -qc topic
    majordomus start "Work $side" --path $side
    save $side 1
    change cart 10 staged && git add cart
    change cart 20 unstaged
    echo untracked >untracked
    settle
done

cd ../seed || exit
change cart 1 trunk
git rm -q old
write new/file 1
git add . && git commit -qm 'Change the trunk' && git push -q origin main

cd ../before || exit
killed_when prepared
cd ../after || exit
killed_when committed
pack origin.git before after

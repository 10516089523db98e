# shellcheck shell=bash disable=SC2154
# A clone that could not push for a while, and so has queued every kind of operation.

# topic SESSION BRANCH: that session claims and commits a file on a new branch.
topic() {
    git switch -qc "$2" origin/main
    as "$1" majordomus start "Work on $2" --path "$2"
    as "$1" save "$2" 1
    settle
}

origin
clone two
at 100
majordomus start 'Work under a fast clock' --path ahead
at 0
as asker majordomus start 'Ask around'
question=$(as asker majordomus ask 'Which port?' --json | field id)
before=$(git -C ../origin.git rev-parse refs/majordomus/board)

member one
majordomus start 'Published work' --path restored --path released
topic lander whole
as lander git push origin whole
topic merged part
topic deleted scrap
topic returned first
topic returned second
git switch -q main
for worktree in side removed; do
    git worktree add -q "../$worktree" -b "$worktree"
    majordomus -C "../$worktree" start "Work in $worktree" --path "$worktree"
done
settle

# The board is rewound to before this clone's first write, and the host turns every push away.
git -C ../origin.git update-ref refs/majordomus/board "$before"
mkdir ../origin.git/hooks && ln -s /bin/false ../origin.git/hooks/pre-receive
exits 1 majordomus doctor
git switch -qc topic
majordomus --offline start 'Unpublished work' --path started --id adr:0007
majordomus --offline claim claimed contested --next adr
majordomus --offline release released
majordomus --offline take T1
majordomus --offline ask 'Who knows the parser?'
majordomus --offline answer "$question" 'Port 8080'
git switch -qc moved
save started 1
majordomus --offline review
as idler majordomus --offline start 'Look around'
as idler majordomus --offline decline 'Only reading'
(cd ../side && save side 1 && majordomus --offline finish)

git -C ../origin.git update-ref refs/heads/main whole
git branch -f main part
git branch -D scrap second
git worktree remove ../removed
majordomus context && settle

rm -r ../origin.git/hooks
holds .git/majordomus/board-*.json start claim release heartbeat finish ask take answer decline close restore probe \
    landed landed_in_part branch_deleted worktree_removed
[ "$release" != 0.1.0 ] || holds .git/majordomus/board-*.json aside
pack origin.git one side

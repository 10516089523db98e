# shellcheck shell=bash
# A clone that could not push for a while, with the kinds of operation that concern records of work. The scene
# `unpublished` has the other kinds. From 0.2.0 on.

# propose BRANCH TASK: a session of that name takes the task, pushes a commit on a new branch, and finishes.
propose() {
    git switch -qc "$1" --no-track origin/main
    as "$1" majordomus take "$2"
    as "$1" majordomus claim "$1"
    as "$1" save "$1" 1
    as "$1" git push origin "$1"
    as "$1" majordomus finish
    settle
}

larger_origin
printf '[rules]\ncollision = "refuse"\n' >>policy.toml
git commit -qam 'Refuse collisions' && git push -q origin main
person two
majordomus take T5
majordomus claim theirs
git switch -qc theirs
commit_change cart 10 theirs
git push origin theirs
settle

person one
propose squashed T1
propose closed T2
propose misnamed T3
git switch -qc lexer --no-track origin/main
as giver majordomus take T4
as giver majordomus claim lexer --next adr
as giver save lexer/a 1
as giver git push origin lexer
git switch -qc mine --no-track origin/main
majordomus start 'Work of one' --path mine
settle
exits 1 commit_change cart 10 mine
settle

mkdir ../origin.git/hooks && ln -s /bin/false ../origin.git/hooks/pre-receive
majordomus claim cart --take-over 'Mine lands first'
git commit -qam 'Change the same line'
exits 1 majordomus doctor

git switch -q lexer
as giver majordomus --offline handover 'The lexer is half done' --to two@

git switch -qc dropped --no-track origin/main
as quitter majordomus --offline start 'A dead end' --path dropped
as quitter save dropped 1
as quitter majordomus --offline finish --abandon

git switch -qc hotfix --no-track origin/release/1.2
as fixer majordomus --offline start 'Fix the release' --path docs
as fixer commit_change docs 1 hotfix

git switch -q mine
majordomus --offline take T5 --take-over 'Its worker has gone'
majordomus --offline claim theirs/part --take-over 'It is urgent'

git branch -m misnamed renamed
git switch -q renamed
as misnamed save misnamed 1
git switch -q mine

mv ../origin.git/hooks ../hooks-away
squash squashed
mv ../hooks-away ../origin.git/hooks
git -C ../origin.git branch -D closed
majordomus context && settle

rm -r ../origin.git/hooks
holds .git/majordomus/board-*.json handover rename end_work landed vanished take_over accepted abandon topic release/1.2
pack origin.git one

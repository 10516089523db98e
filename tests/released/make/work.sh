# shellcheck shell=bash
# A board with a record of work in every state, work for an exempt branch, a handover and a take-over. From 0.2.0 on.

# begin BRANCH TASK: takes the task, the folder of the branch's name and the next number, and commits in that folder.
begin() {
    git switch -qc "$1" --no-track origin/main
    majordomus take "$2"
    majordomus claim "$1" --next adr
    save "$1/a" 1
}

propose() {
    git push origin "$@"
    settle
}

larger_origin

person ann
begin draft T1
settle

# In review, with a receipt and a request for review. It has another name on the remote.
person bob
begin parse T2
save parse/b 1
propose parse:parser
majordomus review
majordomus finish

# In review, and another clone has pushed on top.
person cy
begin print T3
propose print
majordomus finish
person dee
git switch -q print
majordomus start 'Help with printing' --path print
save print/b 1
propose print
majordomus finish

person eve
begin shipped T4
propose shipped
majordomus finish
squash shipped
git fetch -q
begin closed T5
propose closed
majordomus finish
git -C ../origin.git branch -D closed
git switch -qc dropped --no-track origin/main
majordomus start 'A dead end' --path dropped
save dropped 1
majordomus finish --abandon
majordomus context
settle

person fay
git switch -qc hotfix --no-track origin/release/1.2
majordomus start 'Fix the release' --path cart
commit_change cart 10 hotfix
propose hotfix

person gus
begin lexer T6
propose lexer
majordomus handover 'The lexer is half done'

person hal
majordomus start 'Polish one file' --path notes
majordomus claim draft/taken --take-over 'It is urgent'
majordomus ask 'Is the draft ready?' --to ann@
settle

clone reader
majordomus board --json >../said/board.json
document >"$HOME/board.json"
holds "$HOME/board.json" open in-review landed gone abandoned target patches ahead pushed pushed_as continued tasks ids \
    except taken_over targets offered person tip receipts generation decided
pack origin.git ann bob fay said

# shellcheck shell=bash
# A board with every field filled, the clone of a worker who has news on it, and one whose MCP server has ended.

# serve: runs an MCP server in this checkout until descriptor 4 is closed.
serve() {
    exec 4> >(majordomus mcp)
    echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"client","version":"1"}}}' >&4
    eventually shows "\"name\":\"${PWD##*/}\",[^}]*\"mcp\":true"
}
shows() { settle && document | grep -q "$1"; }

at -3
origin
clone late
advance 6
member sleeper
majordomus start 'Forgotten work' --path old
at 0

cd "$ROOT/late" || exit
exits 1 majordomus start 'Work on an old checkout'

member lander
git switch -qc small
majordomus start 'A small change' --path small
save small 1
git push origin small && settle
git -C ../origin.git update-ref refs/heads/main small
majordomus context && settle
majordomus start 'More on the same branch'

member maker
majordomus start 'Retry uploads — «twice»' --path src/upload --path 'odd name\.txt' --id adr:0001
majordomus take T1
git switch -qc upload
save src/upload/a 1 && save src/upload/b 1
git push origin upload && settle
majordomus review

member finisher
git switch -qc search
majordomus start 'Add search' --path src/search --path adr --id adr:0002
save src/search/a 1 && save adr/0002-search.md 1 && save outside 1
git push origin search && settle
majordomus finish

clone asker
majordomus start 'Write the guide' --path guide/told --path guide/untold
majordomus ask 'Who knows the parser?'
majordomus ask 'Is the limit final?' --to maker
answered=$(majordomus ask 'Which port?' --json | field id)
majordomus -C ../maker answer "$answered" 'Port 8080'
majordomus -C ../lander claim guide/told --take-over 'The first reason'
majordomus decline 'Busy with the guide'
majordomus -C ../lander claim guide/untold --take-over 'The second reason'

clone fallen
majordomus start 'Work without a server'
serve
exec 4>&-
eventually shows fell_back
settle

clone served
majordomus start 'Work through a server'
serve

clone reader
majordomus board --json >../said/board.json
document >"$HOME/board.json"
holds "$HOME/board.json" branch earlier_branches spent mcp fell_back behind late paths ids taken declined notices \
    work patch commits landed touched finished ended_because settled to answers commit writes
pack origin.git asker fallen said
cd ../served || exit
exec 4>&-
eventually shows '"name":"served",[^}]*"fell_back"'
settle

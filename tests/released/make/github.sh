# shellcheck shell=bash
# The state of a GitHub wait of each kind: in the git folder, in the user's state folder, and in a named file.

# pause DIGIT ARGUMENT...: one round of a wait for the commit that is forty of DIGIT.
pause() {
    majordomus wait --repo acme/app --timeout 0 --head "$(printf '%040d' 0 | tr 0 "$1")" "${@:2}"
}

exec 4< <(python3 "${BASH_SOURCE[0]%.sh}.py")
server=$!
read -r GITHUB_API_URL <&4
export GITHUB_API_URL

pause a workflow-terminal --run-id 2
git init -q one && cd one || exit
pause a checks-terminal --pr 7 --all-workflows
pause b pr-merged --pr 7
pause a release-assets --tag v1 --asset app.tar --state release.json
pause a tag-target --tag limited --state limited.json
kill "$server"
pack one .home/.local
